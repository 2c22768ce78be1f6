package fleet

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/loop/loop/runner/internal/attempt"
	"github.com/loop/loop/runner/internal/sys/git"
	"github.com/loop/loop/runner/state"
)

// Settings say where a run finds its workers.
type Settings struct {
	Server   Server
	Remote   string // "" is the usual one
	Label    string
	Patience time.Duration // with a worker that is silent
	Folder   string        // of the run's journal
}

// A Desk is how a dispatcher reaches the run, beside the callbacks of its workshop. Each of these may be called from any goroutine.
type Desk struct {
	// Standing returns how a task stands in the journal.
	Standing func(task string) Standing
	// Record journals events, all or none.
	Record func(...state.Event) error
	// Denied says why a task may take no turn now, and promises nothing if it may.
	Denied func(task string, aside state.Phase) attempt.Denial
}

// Standing is what a posting goes by.
type Standing struct {
	Work    state.Work
	Posting state.Posting
	Tip     string
}

// A Dispatcher has workers take the turns of a run's attempts. It is safe for concurrent use.
type Dispatcher struct {
	Desk
	settings Settings
	workshop *attempt.Workshop
	conn     Conn
	remote   git.Remote
	run      string
	queue    string
	key      key
	tidying  sync.WaitGroup

	mu         sync.Mutex
	busy       map[string]string // the worker of each posting
	away       bool              // the server is, and that has been said
	back       time.Time         // when it last came back
	saidNobody bool              // since a worker last took a posting
	saidNoCost sync.Map          // by agent
}

// Dial checks the remote, and connects to the server. The Desk must be set before the first attempt.
func Dial(ctx context.Context, s Settings, w *attempt.Workshop) (_ *Dispatcher, err error) {
	d := &Dispatcher{settings: s, workshop: w, run: trailIn(s.Folder).run, busy: map[string]string{}}
	d.remote, err = Remote(ctx, w.Repo, s.Remote)
	if err != nil {
		return nil, err
	}
	d.queue, err = Queue(ctx, w.Repo, s.Label)
	if err != nil {
		return nil, err
	}
	d.key, err = keyIn(filepath.Join(s.Folder, "key"))
	if err != nil {
		return nil, err
	}
	d.conn, err = s.Server.Dial(ctx, "run-"+d.run)
	if err != nil {
		return nil, err
	}
	if err := d.conn.Host(d.run); err != nil {
		d.conn.Close()
		return nil, err
	}
	return d, nil
}

// Moved reports whether the run's last postings went through another remote, so that they cannot go on.
func (d *Dispatcher) Moved() bool { return trailIn(d.settings.Folder).remote != d.remote.Name }

// Begin notes the remote, so that whoever comes after a crash can sweep it.
func (d *Dispatcher) Begin() error {
	return os.WriteFile(filepath.Join(d.settings.Folder, remoteFile), []byte(d.remote.Name+"\n"+d.run), 0o600)
}

// Recall ends a posting that will not be taken up again. If the server is away, its worker still learns of that from the sweep.
func (d *Dispatcher) Recall(ctx context.Context, posting string) { _ = d.conn.End(ctx, posting) }

// Settle waits until the refs of the postings that have ended are removed.
func (d *Dispatcher) Settle() { d.tidying.Wait() }

// Close hangs up. A posting that is still open goes on without it.
func (d *Dispatcher) Close() { d.conn.Close() }

// note is for a person. If the journal cannot take it, the next event says so.
func (d *Dispatcher) note(format string, args ...any) {
	_ = d.Record(state.Noted{Text: fmt.Sprintf(format, args...)})
}

func (d *Dispatcher) sayNoCost(agent string) {
	if _, said := d.saidNoCost.LoadOrStore(agent, true); !said {
		d.note("the workers' agent %s reports no cost, so go by the other caps", agent)
	}
}

// saw takes in the outcome of a call, and says when the server has gone and come back.
func (d *Dispatcher) saw(err error) {
	if errors.Is(err, context.Canceled) {
		return
	}
	away := errors.Is(err, ErrUnreachable)
	d.mu.Lock()
	changed := away != d.away
	d.away = away
	if changed {
		d.back = time.Now()
	}
	d.mu.Unlock()
	if changed && away {
		d.note("Temporal at %s does not answer; turns go on, and the run waits for it", d.settings.Server.Address)
	} else if changed {
		d.note("Temporal answers again")
	}
}

// reconnecting is how long workers may need to find a server that has come back.
const reconnecting = 10 * time.Second

func (d *Dispatcher) justBack() bool {
	d.mu.Lock()
	defer d.mu.Unlock()
	return time.Since(d.back) < reconnecting
}

// engage notes which worker has a posting, or with "" that none has any longer.
func (d *Dispatcher) engage(posting, worker string) {
	d.mu.Lock()
	defer d.mu.Unlock()
	delete(d.busy, posting)
	if worker != "" {
		d.busy[posting] = worker
		d.saidNobody = false
	}
}

// anyWorker reports whether one is known, apart from some: at work for this run, or asking for work.
func (d *Dispatcher) anyWorker(ctx context.Context, but map[string]bool) bool {
	idle, err := d.conn.Idle(ctx, d.queue)
	d.mu.Lock()
	defer d.mu.Unlock()
	return err != nil || slices.ContainsFunc(slices.AppendSeq(idle, maps.Values(d.busy)), func(name string) bool { return !but[name] })
}

// sayIfNobody tells of a posting that nobody is there to take, once for all that wait.
func (d *Dispatcher) sayIfNobody(ctx context.Context) {
	if d.justBack() || d.anyWorker(ctx, nil) {
		return
	}
	d.mu.Lock()
	said := d.saidNobody
	d.saidNobody = true
	d.mu.Unlock()
	if call := []string{"loop worker --temporal", d.settings.Server.Address}; !said {
		if d.settings.Label != "" {
			call = append(call, "--label", d.settings.Label)
		}
		d.note(`no worker is free on the queue %s, so the run waits; start one in a clone of this repository, with "%s"`, d.queue, strings.Join(call, " "))
	}
}
