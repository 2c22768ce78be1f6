package fleet

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/loop/loop/runner/internal/schedule"

	"github.com/loop/loop/runner/internal/attempt"
	"github.com/loop/loop/runner/internal/sys/git"
	"github.com/loop/loop/runner/state"
)

// Settings say where a run finds its workers.
type Settings struct {
	Server           Server
	Remote           string // An empty name means origin, or the only remote.
	Label            string
	HeartbeatTimeout time.Duration // A worker that is silent for longer is given up.
	Folder           string        // This is the folder of the run's journal.
}

// Callbacks are how a dispatcher reaches the run, besides those of its attempts' environment. Each may be called from any goroutine.
type Callbacks struct {
	// TaskState returns what the journal says of a task.
	TaskState func(task string) TaskState
	// Record journals all of the events or none.
	Record func(...state.Event) error
	// Denied says why a task may take no turn now. If it may, nothing is reserved for it.
	Denied func(task string, aside state.Phase) schedule.Denial
}

// TaskState is the part of the run's state that a posting depends on.
type TaskState struct {
	Work    state.Work
	Posting state.Posting
	Tip     string
}

// A Dispatcher has workers take the turns of a run's attempts. It is safe for concurrent use.
type Dispatcher struct {
	Callbacks
	settings   Settings
	attemptEnv *attempt.Env
	conn       Conn
	remote     git.Remote
	run        string
	queue      string
	key        privateKey
	cleanups   sync.WaitGroup

	warnedNoCost sync.Map // The keys are the names of agents.

	mu             sync.Mutex
	workerOf       map[string]string // The keys are the ids of postings.
	serverDown     bool
	serverChanged  time.Time // The server last went down or came back then.
	warnedNoWorker bool      // It is cleared when a worker takes a posting.
}

// Dial checks the remote, and connects to the server. The dispatcher's callbacks must be set before the first attempt.
func Dial(ctx context.Context, s Settings, w *attempt.Env) (_ *Dispatcher, err error) {
	d := &Dispatcher{settings: s, attemptEnv: w, run: readRemoteRecord(s.Folder).run, workerOf: map[string]string{}}
	d.remote, err = Remote(ctx, w.Repo, s.Remote)
	if err != nil {
		return nil, err
	}
	d.queue, err = Queue(ctx, w.Repo, s.Label)
	if err != nil {
		return nil, err
	}
	d.key, err = loadOrCreateKey(filepath.Join(s.Folder, "key"))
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

// RemoteChanged reports whether the run's last postings went through another remote, so that they cannot go on.
func (d *Dispatcher) RemoteChanged() bool {
	return readRemoteRecord(d.settings.Folder).remote != d.remote.Name
}

// RecordRemote records which remote is used, so that whoever comes after a crash can sweep it.
func (d *Dispatcher) RecordRemote() error {
	return remoteRecord{remote: d.remote.Name, run: d.run}.write(d.settings.Folder)
}

// Terminate ends a posting that will not be resumed. If the server is down, its worker still learns of that from the sweep.
func (d *Dispatcher) Terminate(ctx context.Context, posting string) {
	_ = d.conn.Terminate(ctx, posting)
}

// WaitForCleanup waits until the refs of the postings that have ended are removed.
func (d *Dispatcher) WaitForCleanup() { d.cleanups.Wait() }

// Close disconnects from the server. A posting that is still open goes on.
func (d *Dispatcher) Close() { d.conn.Close() }

// notef journals a note for a person. If the journal cannot take it, the next event reports that.
func (d *Dispatcher) notef(format string, args ...any) {
	_ = d.Record(state.Noted{Text: fmt.Sprintf(format, args...)})
}

func (d *Dispatcher) warnNoCost(agent string) {
	if _, warned := d.warnedNoCost.LoadOrStore(agent, true); !warned {
		d.notef("the workers' agent %s reports no cost, so go by the other caps", agent)
	}
}

// observeServer takes the outcome of a call to the server, and notes when the server goes down or comes back.
func (d *Dispatcher) observeServer(err error) {
	if errors.Is(err, context.Canceled) {
		return
	}
	down := errors.Is(err, ErrUnreachable)
	d.mu.Lock()
	changed := down != d.serverDown
	d.serverDown = down
	if changed {
		d.serverChanged = time.Now()
	}
	d.mu.Unlock()
	switch {
	case changed && down:
		d.notef("Temporal at %s does not answer; turns go on, and the run waits for it", d.settings.Server.Address)
	case changed:
		d.notef("Temporal answers again")
	}
}

// reconnectTime is how long workers may need to find a server that has come back.
const reconnectTime = 10 * time.Second

func (d *Dispatcher) workersAreReconnecting() bool {
	d.mu.Lock()
	defer d.mu.Unlock()
	return time.Since(d.serverChanged) < reconnectTime
}

// setWorker records which worker has a posting. An empty name means that none has it any longer.
func (d *Dispatcher) setWorker(posting, worker string) {
	d.mu.Lock()
	defer d.mu.Unlock()
	delete(d.workerOf, posting)
	if worker != "" {
		d.workerOf[posting] = worker
		d.warnedNoWorker = false
	}
}

// hasWorker reports whether any worker but the excluded ones is at work for this run, or asking for work.
// If the server cannot say, it assumes so.
func (d *Dispatcher) hasWorker(ctx context.Context, excluded map[string]bool) bool {
	idle, err := d.conn.IdleWorkers(ctx, d.queue)
	if err != nil {
		return true
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	known := slices.AppendSeq(idle, maps.Values(d.workerOf))
	return slices.ContainsFunc(known, func(name string) bool { return !excluded[name] })
}

// warnIfNoWorker notes that nobody is there to take a posting. It does so once for all the postings that wait.
func (d *Dispatcher) warnIfNoWorker(ctx context.Context) {
	if d.workersAreReconnecting() || d.hasWorker(ctx, nil) {
		return
	}
	d.mu.Lock()
	warned := d.warnedNoWorker
	d.warnedNoWorker = true
	d.mu.Unlock()
	if warned {
		return
	}
	command := "loop worker --temporal " + d.settings.Server.Address
	if d.settings.Label != "" {
		command += " --label " + d.settings.Label
	}
	d.notef(`no worker is free on the queue %s, so the run waits; start one in a clone of this repository, with "%s"`, d.queue, command)
}
