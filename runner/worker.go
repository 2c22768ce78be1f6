package runner

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/loop/loop/runner/config"
	"github.com/loop/loop/runner/internal/agent"
	"github.com/loop/loop/runner/internal/fleet"
	"github.com/loop/loop/runner/internal/store"
	"github.com/loop/loop/runner/internal/store/journal"
	"github.com/loop/loop/runner/internal/sys/git"
	"github.com/loop/loop/runner/internal/sys/leak"
	"github.com/loop/loop/runner/internal/sys/pool"
	"github.com/loop/loop/runner/internal/sys/proc"
	"github.com/loop/loop/runner/internal/sys/sandbox"
	"github.com/loop/loop/runner/kit"
)

// WorkerOptions say for which runs a worker takes turns, and with what.
type WorkerOptions struct {
	Dir    string        // in a clone of the runs' repository
	Config config.Config // its agents, tools, set-up and sandbox hold here, and Jobs is how many attempts at once
	Cache  string        // a folder outside the repository, for worktrees
	Kit    kit.Kit
	Server fleet.Server // from remote.Temporal
	Remote string       // the git remote that commits travel through; "" is origin, or the only one
	Labels []string     // that a run may ask for
	// Announce, if set, is shown the worker's own agents, before any consent is asked for. Budgets are the runs'.
	Announce func([]AgentTerms)
	// Consent is as for a run. It is called at the start, and later for what a task brings, one call at a time.
	Consent func([]Command) error
	// Say, if set, is told what the worker does, a line at a time.
	Say func(string)
}

// workerName stands where a spec's name would, for a worker's lock and worktrees. So "loop clean" leaves a live one alone.
const workerName = "_worker"

// Work takes turns for any run of the repository that has a [Fleet], until ctx ends.
// It then cuts its turns off and hands them in, so that other workers go on from there.
func Work(ctx context.Context, o WorkerOptions) error {
	ctx = leak.Know(ctx, o.Dir, o.Config)
	w, err := newOutfit(ctx, o)
	if err != nil {
		return err
	}
	defer w.toolbox.Close()
	hand := &fleet.Hand{Outfit: w, Repo: w.repo, Name: fleet.Name(w.repo), Say: w.say}
	hand.Remote, err = fleet.Remote(ctx, w.repo, o.Remote)
	if err != nil {
		return err
	}
	var queues []string
	for _, label := range slices.Compact(slices.Sorted(slices.Values(append([]string{""}, o.Labels...)))) {
		queue, err := fleet.Queue(ctx, w.repo, label)
		queues = append(queues, queue)
		if err != nil {
			return err
		}
	}
	lock, err := journal.Lock(ctx, w.records, 2*time.Second)
	if errors.Is(err, journal.ErrLive) {
		return fmt.Errorf("a worker is at work in %s already; give that one more jobs with -j, or start this one in another clone", w.repo.Root)
	} else if err != nil {
		return err
	}
	defer lock.Close()
	owner := proc.OwnerOf(w.records)
	ctx = owner.Own(ctx)
	owner.EndAll()
	defer owner.EndAll()
	allowSleep := proc.KeepAwake(ctx)
	defer allowSleep()

	hand.Conn, err = o.Server.Dial(ctx, hand.Name)
	if err != nil {
		return err
	}
	defer hand.Conn.Close()
	hand.Agent, err = w.open(ctx)
	if err != nil {
		return err
	}
	hand.NoCost = agent.Describe(o.Config, hand.Agent).NoCost
	if why := sandbox.Check(); why != nil && !o.Config.Sandbox.Off {
		w.say("there is no sandbox, so tests can write wherever you can: %v", why)
	}
	err = hand.Serve(ctx, queues, o.Config.Jobs, func() {
		w.say("worker %s is ready: agent %s, %d at a time, on %s", hand.Name, hand.Agent, o.Config.Jobs, strings.Join(queues, " and "))
	})
	return errors.Join(err, w.close(context.WithoutCancel(ctx)))
}

func newOutfit(ctx context.Context, o WorkerOptions) (*outfit, error) {
	if o.Server.Dial == nil || o.Cache == "" {
		return nil, errors.New("a worker needs a Server and a Cache folder")
	}
	if err := o.Config.Validate(); err != nil {
		return nil, err
	}
	repo, err := git.Open(ctx, o.Dir)
	if err != nil {
		return nil, err
	}
	if err := repo.CheckUsable(ctx); err != nil {
		return nil, err
	}
	o.Config.Test, err = pool.RelativeTest(ctx, repo, o.Config.Test)
	if err != nil {
		return nil, err
	}
	_, errSigning := repo.CheckSigning(ctx)
	_, errLFS := repo.CheckLFS(ctx)
	cache, errCache := filepath.Abs(o.Cache)
	w := &outfit{WorkerOptions: o, repo: repo, records: filepath.Join(store.Runs(repo), workerName), folder: filepath.Join(store.Cache(cache, repo), workerName)}
	w.toolbox.Kit = o.Kit
	var saying sync.Mutex
	w.say = func(format string, args ...any) {
		saying.Lock()
		defer saying.Unlock()
		if o.Say != nil {
			o.Say(fmt.Sprintf(format, args...))
		}
	}
	return w, errors.Join(errSigning, errLFS, errCache)
}

// close removes the worktrees. All that counts of them is with the runs.
func (w *outfit) close(ctx context.Context) (err error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, b := range w.benches {
		err = errors.Join(err, b.remove(ctx))
	}
	return err
}
