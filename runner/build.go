package runner

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/loop/loop/runner/config"
	"github.com/loop/loop/runner/internal/schedule"
	"github.com/loop/loop/runner/internal/sys/awake"
	"github.com/loop/loop/runner/internal/sys/proc"
	"github.com/loop/loop/runner/internal/sys/sandbox"
	"github.com/loop/loop/runner/internal/sys/secrets"
	"github.com/loop/loop/runner/state"
)

// build does what is open: the baseline, the branch, and then the tasks.
func (r *run) build(ctx context.Context) error {
	if !r.hasWork() {
		return errors.Join(r.refreshBranch(ctx), r.removeWorktrees(ctx))
	}
	if err := r.checkDisk(); err != nil {
		return err
	}
	awake.Start()
	allowSleep := proc.KeepAwake(ctx)
	defer allowSleep()
	settings := r.tasks.Config
	r.alerts.start(ctx, settings.Notify, r.site.repo.Root)

	started := state.RunStarted{Agent: settings.Agent, Jobs: settings.Jobs, Attempts: settings.Attempts, Only: r.tasks.Selected()}
	if err := r.events.record(started); err != nil {
		return err
	}
	if warning := sandboxWarning(settings); warning != "" {
		if err := r.events.note("%s", warning); err != nil {
			return err
		}
	}
	if err := r.prepareBranch(ctx); err != nil {
		return err
	}
	if err := newExecutor(r).serve(ctx); err != nil {
		return err
	}
	return r.removeWorktrees(ctx)
}

// sandboxWarning returns "" if there is a sandbox, or the settings want none.
func sandboxWarning(settings config.Config) string {
	if err := sandbox.Check(); err != nil && !settings.Sandbox.Off {
		return fmt.Sprintf("there is no sandbox, so tests can write wherever you can: %v", err)
	}
	return ""
}

// prepareBranch takes the user's documents in, and takes the baseline.
// The branch moves only after that, so a broken environment leaves no trace on it.
func (r *run) prepareBranch(ctx context.Context) error {
	baseline := baseliner{briefs: r.briefs, env: r.env, events: r.events, log: r.env.Log(BaselineLog)}
	start := r.branch.tips.Start
	if r.options.Update {
		var err error
		start, err = baseline.update(ctx, start, r.branch.tips.Head)
		if err != nil {
			return err
		}
	}
	if err := r.noteOmissions(ctx, start); err != nil {
		return err
	}
	set, err := r.branch.takeInSpec(ctx, start)
	if err != nil {
		return err
	}
	err = baseline.take(ctx, set.Commit)
	hasFailures := err != nil || len(r.tasks.State.Baseline.Failing) > 0
	if hint := secrets.Hint(ctx, r.tasks.Config.Keys()); hint != "" && hasFailures {
		err = errors.Join(err, r.events.note("%s", hint))
	}
	if err != nil {
		return err
	}
	if err := r.branch.move(ctx, set.Commit, "start"); err != nil {
		return err
	}
	return r.events.record(set)
}

// refreshBranch does what needs no agent and no test: it takes the user's
// documents in, as after a last tick by hand, and does what people have asked for.
func (r *run) refreshBranch(ctx context.Context) error {
	if r.branch.tips.IsMerged() && !r.tasks.HasGitEffects() {
		return nil
	}
	set, err := r.branch.takeInSpec(ctx, r.branch.tips.Start)
	if err != nil {
		return err
	}
	if err := r.branch.move(ctx, set.Commit, "take in the spec"); err != nil {
		return err
	}
	set.Untested = set.Commit != r.tasks.State.Tip
	if err := r.events.record(set); err != nil {
		return err
	}
	return newExecutor(r).repeat(ctx, schedule.CatchUp{})
}

// removeWorktrees does so once every task has ended.
func (r *run) removeWorktrees(ctx context.Context) error {
	if slices.ContainsFunc(r.tasks.State.Nodes, func(t *state.Task) bool { return !t.Finished() }) {
		return nil
	}
	ctx = context.WithoutCancel(ctx)
	folder := r.env.Agents.Folder
	if err := errors.Join(r.env.Agents.Remove(ctx), r.env.Judges.Remove(ctx), removeSpecFolder(folder)); err != nil {
		return r.events.note("the worktrees in %s could not be removed: %v", folder, err)
	}
	return nil
}

// finish records how the run has ended, and returns the error that its caller is to get.
func (r *run) finish(ctx context.Context, err error) error {
	err = errors.Join(r.explain(err), r.branch.seeCheckoutAgain(context.WithoutCancel(ctx)))
	outcome := r.tasks.Outcome()
	isUnfinished := outcome != state.Finished || r.branch.lacksRebuild(r.tasks.State.Tip)
	switch {
	case ctx.Err() != nil && isUnfinished && !r.alerts.isIdle:
		outcome = state.Interrupted
		err = nil
	case err != nil:
		outcome = state.Stopped
	}
	events := append(r.alerts.stop(outcome, err), state.RunEnded{Outcome: outcome})
	errEnd := r.events.record(events...)
	if err != nil {
		return err
	}
	return r.explain(errEnd)
}
