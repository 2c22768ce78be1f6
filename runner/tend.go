package runner

import (
	"cmp"
	"context"
	"errors"
	"io"
	"os"
	"time"

	"github.com/loop/loop/runner/internal/landing"
	"github.com/loop/loop/runner/internal/store"
	"github.com/loop/loop/runner/internal/sys/git"
	"github.com/loop/loop/runner/state"
	"github.com/loop/loop/specs"
)

func awaitsTick(t *state.Task) bool {
	return (t.Attested || t.Carrier != "" && !t.Finished()) && !t.Done()
}

func awaitsWorktree(t *state.Task) bool {
	return t.Awaiting == state.AwaitingRetry && t.Work.Taken == ""
}

// tend does in git what input has asked for: additions to the document, attested ticks, and worktrees
// for people; and it writes the results of a blocked verification. It moves the branch, so no landing may be under way.
func (r *run) tend(ctx context.Context, busy func(task string) bool) error {
	if err := r.amend(ctx); err != nil {
		return err
	}
	if err := r.writeFailedResults(ctx); err != nil {
		return err
	}
	for _, t := range r.state.Nodes {
		var err error
		switch {
		case busy(t.ID):
		case awaitsTick(t):
			var landed state.TaskLanded
			landed, err = r.landing(t.ID).Attest(ctx)
			if err == nil {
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

func (r *run) amend(ctx context.Context) error {
	if len(r.state.SubTasks)+len(r.state.Findings)+len(r.state.Comments) == 0 || !r.commitsDocument() {
		return nil
	}
	tip := r.state.Tip
	file, errFile := r.repo.File(tip, r.document)
	content, errContent := r.repo.Read(tip, r.document)
	grown := r.amended(content)
	if err := errors.Join(errFile, errContent); err != nil || len(grown) == len(content) {
		return err
	}
	file, err := r.repo.Store(ctx, grown, file)
	if err != nil {
		return err
	}
	tree, err := r.repo.Overlay(ctx, tip, map[string]git.File{r.document: file})
	if err != nil {
		return err
	}
	return r.commitPapers(ctx, tree, r.name.SpecMessage())
}

// commitPapers moves the branch on to a tree that differs from it only in the spec's documents, if at all.
func (r *run) commitPapers(ctx context.Context, tree, message string) error {
	tip := r.state.Tip
	if changes, err := r.repo.Changes(tip, tree); err != nil || len(changes) == 0 {
		return err
	}
	commit, err := r.repo.Commit(ctx, tree, message, tip)
	if err == nil {
		err = r.moveBranch(ctx, tip, commit, "amend the spec")
	}
	if err != nil {
		return err
	}
	return r.record(state.BranchSet{Commit: commit, Companions: r.state.Companions})
}

// handOver gives a person a worktree of their own. loop never resets or removes it.
func (r *run) handOver(ctx context.Context, t *state.Task) error {
	if dir := t.Work.Unsaved; dir != "" && Owner(dir) != "" { // it was retried, and their edits are still only there
		return r.record(state.TaskTaken{TaskStarted: r.opening(t.ID), Worktree: dir})
	}
	dir := r.workshop.TakenWorktree(t.ID, time.Now())
	commit := cmp.Or(t.Work.Head, r.state.Tip)
	err := r.workshop.Agents.Give(ctx, dir, commit)
	if err == nil {
		err = os.WriteFile(ownerFile(dir), []byte(r.repo.Root), 0o600)
	}
	if err != nil {
		return r.record(state.TaskWaiting{Of: state.Of{Task: t.ID}, Reason: "its worktree could not be made: " + err.Error()})
	}
	return r.record(state.TaskTaken{TaskStarted: r.opening(t.ID), Worktree: dir})
}

func (r *run) opening(id string) state.TaskStarted {
	in := r.input(id)
	phase, step := in.Opening()
	return state.TaskStarted{Of: state.Of{Task: id}, Base: r.state.Tip, Phase: phase, Step: step, Failing: r.state.Baseline.Failing, Owed: in.Work.Owed}
}

func (r *run) landing(id string) *landing.Landing {
	in, t := r.input(id), r.state.Task(id)
	in.Task.Kind = cmp.Or(specs.Kind(t.Work.Kind), in.Task.Kind)
	in.Task.Text = r.task(id).Text
	if !r.commitsDocument() {
		in.Rules.Document = ""
	}
	return &landing.Landing{
		Format: r.spec.Options, With: r.batchOf(t), Carrier: t.Carrier, Record: r.workshop.Record,
		Debts: r.state.Debts, Earlier: r.state.EarlierTests(), Hidden: store.UnsealHidden(r.workshop.Sealed(id)), Attempts: in.Attempts,
		Repo: r.repo, Judges: r.workshop.Judges, Hook: r.hook, Log: io.MultiWriter(r.workshop.Log(store.TaskLog(id)), r.workshop.Log(store.PhaseLog(id, state.PhaseGreen))),
		Spec: r.name, Rules: in.Rules, Node: t.Node, Task: in.Task, Rework: in.Rework, Papers: r.papers(t), Work: in.Work, Tip: r.state.Tip,
	}
}
