package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"time"

	"github.com/loop/loop/runner/internal/attempt"
	"github.com/loop/loop/runner/internal/git"
	"github.com/loop/loop/runner/internal/landing"
	"github.com/loop/loop/runner/state"
	"github.com/loop/loop/specs"
)

func awaitsTick(t *state.Task) bool { return t.Attested && !t.Done() }
func awaitsWorktree(t *state.Task) bool {
	return t.Awaiting == state.AwaitingRetry && t.Work.Taken == ""
}

// tend does in git what input has asked for: sub-tasks in the document, attested
// ticks, and worktrees for people. It moves the branch, so no landing may be under way.
func (r *run) tend(ctx context.Context, busy func(task string) bool) error {
	if err := r.writeSubTasks(ctx); err != nil {
		return err
	}
	for _, t := range r.state.Tasks {
		var err error
		switch {
		case busy(t.ID):
		case awaitsTick(t):
			var landed state.TaskLanded
			if landed, err = r.landing(t.ID).Attest(ctx); err == nil {
				err = r.land(ctx, landed)
			}
		case awaitsWorktree(t):
			err = r.handOver(ctx, t)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (r *run) writeSubTasks(ctx context.Context) error {
	if len(r.state.SubTasks) == 0 || r.document == "" {
		return nil
	}
	tip := r.state.Tip
	file, errFile := r.repo.File(tip, r.document)
	content, errContent := r.repo.Read(tip, r.document)
	grown := r.withSubTasks(content)
	if err := errors.Join(errFile, errContent); err != nil || len(grown) == len(content) {
		return err
	}
	file, err := r.repo.Store(ctx, grown, file)
	if err != nil {
		return err
	}
	commit, err := r.specCommit(ctx, tip, map[string]git.File{r.document: file})
	if err == nil {
		err = r.moveBranch(ctx, tip, commit, "add sub-tasks")
	}
	if err != nil {
		return err
	}
	return r.record(state.BranchSet{Commit: commit, Companions: r.state.Companions})
}

// handOver gives a person a worktree of their own. loop never resets or removes it.
func (r *run) handOver(ctx context.Context, t *state.Task) error {
	if dir := t.Work.Unsaved; dir != "" && Owner(dir) != "" { // it was retried, and their edits are still only there
		return r.record(state.TaskTaken{TaskStarted: r.opening(r.task(t.ID)), Worktree: dir})
	}
	dir := filepath.Join(r.workshop.Agents.Folder+takenSuffix, fmt.Sprintf("%s-%d", t.ID, time.Now().UnixMilli()))
	commit := cmp.Or(t.Work.Head, r.state.Tip)
	w, err := r.repo.AddWorktree(ctx, dir, commit)
	if err == nil {
		err = errors.Join(w.Checkout(ctx, commit, nil), os.WriteFile(ownerFile(dir), []byte(r.repo.Root), 0o600))
	}
	if err != nil {
		return r.record(state.TaskWaiting{Of: state.Of{Task: t.ID}, Reason: "its worktree could not be made: " + err.Error()})
	}
	return r.record(state.TaskTaken{TaskStarted: r.opening(r.task(t.ID)), Worktree: dir})
}

func (r *run) opening(t specs.Task) state.TaskStarted {
	phase, step := attempt.Opening(t.Kind)
	return state.TaskStarted{Of: state.Of{Task: t.ID}, Base: r.state.Tip, Phase: phase, Step: step, Failing: r.state.Baseline.Failing}
}

func (r *run) landing(id string) landing.Landing {
	return landing.Landing{
		Repo: r.repo, Judges: r.workshop.Judges, Log: io.MultiWriter(r.workshop.Log(id), r.workshop.Log(id+"."+string(state.PhaseGreen))),
		Spec: r.name, Rules: r.rules(), Task: r.task(id), Work: r.state.Task(id).Work, Tip: r.state.Tip,
	}
}

// land journals the intent, moves the branch, and journals that.
func (r *run) land(ctx context.Context, landed state.TaskLanded) error {
	if err := r.record(state.LandingBegun{Of: landed.Of, Commit: landed.Commit}); err != nil {
		return err
	}
	if err := r.moveBranch(context.WithoutCancel(ctx), r.state.Tip, landed.Commit, "land task "+landed.Task); err != nil {
		return err
	}
	return r.record(landed)
}
