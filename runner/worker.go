package runner

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/loop/loop/runner/config"
	"github.com/loop/loop/runner/internal/agent"
	"github.com/loop/loop/runner/internal/fleet"
	"github.com/loop/loop/runner/internal/store/journal"
	"github.com/loop/loop/runner/internal/sys/git"
	"github.com/loop/loop/runner/internal/sys/leak"
	"github.com/loop/loop/runner/internal/sys/proc"
	"github.com/loop/loop/runner/kit"
)

// WorkerOptions say for which runs a worker takes turns, and with what.
type WorkerOptions struct {
	Dir    string        // a folder in a clone of the runs' repository
	Config config.Config // the worker's own agents, tools, set-up and sandbox; Jobs is how many attempts it takes at once
	Cache  string        // a folder outside the repository, for worktrees
	Kit    kit.Kit
	Server fleet.Server // the server that remote.Temporal returns
	Remote string       // the git remote that commits travel through; "" is origin, or the only one
	Labels []string     // the labels that a run may ask for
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
	ctx = leak.WithSecrets(ctx, o.Dir, o.Config)
	w, err := newWorkerEnv(ctx, o)
	if err != nil {
		return err
	}
	defer w.toolbox.Close()
	worker := &fleet.Worker{Env: w, Repo: w.repo, Name: fleet.WorkerName(w.repo), Logf: w.say}
	worker.Remote, err = fleet.Remote(ctx, w.repo, o.Remote)
	if err != nil {
		return err
	}
	queues, err := workerQueues(ctx, w.repo, o.Labels)
	if err != nil {
		return err
	}
	lock, err := journal.Lock(ctx, w.records, lockPatience)
	if errors.Is(err, journal.ErrLive) {
		return fmt.Errorf("a worker is at work in %s already; give that one more jobs with -j, or start this one in another clone", w.repo.Root)
	}
	if err != nil {
		return err
	}
	defer lock.Close()
	owner := proc.OwnerOf(w.records)
	ctx = owner.Own(ctx)
	owner.EndAll()
	defer owner.EndAll()
	allowSleep := proc.KeepAwake(ctx)
	defer allowSleep()

	worker.Conn, err = o.Server.Dial(ctx, worker.Name)
	if err != nil {
		return err
	}
	defer worker.Conn.Close()
	worker.Agent, err = w.open(ctx)
	if err != nil {
		return err
	}
	worker.NoCost = agent.Describe(o.Config, worker.Agent).NoCost
	if warning := sandboxWarning(o.Config); warning != "" {
		w.say("%s", warning)
	}
	err = worker.Serve(ctx, queues, o.Config.Jobs, func() {
		w.say("worker %s is ready: agent %s, %d at a time, on %s", worker.Name, worker.Agent, o.Config.Jobs, strings.Join(queues, " and "))
	})
	return errors.Join(err, w.close(context.WithoutCancel(ctx)))
}

// workerQueues returns the queue of the runs that ask for no label, and one for each label.
func workerQueues(ctx context.Context, repo *git.Repo, labels []string) ([]string, error) {
	labels = append([]string{""}, labels...)
	slices.Sort(labels)
	var queues []string
	for _, label := range slices.Compact(labels) {
		queue, err := fleet.Queue(ctx, repo, label)
		if err != nil {
			return nil, err
		}
		queues = append(queues, queue)
	}
	return queues, nil
}
