package attempt

import (
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/loop/loop/runner/internal/git"
	"github.com/loop/loop/runner/internal/judge"
	"github.com/loop/loop/runner/state"
	"github.com/loop/loop/specs"
)

// judgeWork judges a green or a fix turn, with the frozen files put back.
func (a *attempt) judgeWork(ctx context.Context) error {
	a.heading("judging the work")
	c, err := a.candidate(ctx)
	if err != nil {
		return err
	}
	green, refusal, err := a.examine(ctx, c)
	if err != nil {
		return err
	}
	if refusal == nil && (len(c.restored) == 0 || a.Work.Red.Commit != "") {
		return a.record(state.GreenSeen{Of: a.of, Green: green, Dropped: c.restored})
	}
	// Without a red, nothing would show that the task is whole without the edits that were dropped.
	if dropped := "its edits to frozen tests were dropped: " + strings.Join(c.restored, ", "); refusal == nil {
		refusal = &state.Refusal{Reason: dropped}
	} else if len(c.restored) > 0 {
		refusal.Reason += "; " + dropped
	}
	if a.testsAreInTheWay(c) {
		return a.reopen(c, refusal)
	}
	return a.refuse(refusal)
}

// testsAreInTheWay reports whether a fix that failed had to change frozen tests,
// as when two tasks gave their test helpers one name. No further fix could succeed.
func (a *attempt) testsAreInTheWay(c candidate) bool {
	w := a.Work
	isTest := func(file string) bool { return a.Rules.IsTestFile(a.Task, file) }
	return w.Red.Commit != "" && len(w.Parents) > 1 && !w.Reopened && (len(c.restored) > 0 || slices.ContainsFunc(w.Conflicts, isTest))
}

// reopen starts the task again on the tip that was merged in, where its tests must be red anew.
func (a *attempt) reopen(c candidate, why *state.Refusal) error {
	fmt.Fprintf(a.log, "back to red: %s\n", why.Reason)
	lesson := state.Refusal{Detail: why.Detail, Reason: fmt.Sprintf(
		"Your tests did not fit those of other tasks (%s). The worktree now has those tasks and none of your work, which is in commit %.12s", why.Reason, c.commit)}
	return a.record(state.TestsReopened{Of: a.of, Base: a.Work.Parents[1], Lesson: lesson})
}

func (a *attempt) examine(ctx context.Context, c candidate) (state.Green, *state.Refusal, error) {
	w := a.Work
	green := state.Green{Commit: c.commit, Proof: state.Checked, Commands: a.commands()}
	if w.Red.Commit != "" {
		green.Proof = state.RedGreen
	} else if a.Task.Kind == specs.Tests {
		green.Proof = state.Covered
	}
	if refusal, err := a.checkResolution(c.commit); refusal != nil || err != nil {
		return green, refusal, err
	}
	reports, refusal, err := a.test(ctx, c.commit, green.Commands)
	if refusal != nil || err != nil {
		return green, refusal, err
	}
	files, err := a.testFiles(c.commit, w.Red.Files)
	green.ByExitStatus = reports.ByExitStatus()
	green.Tests, refusal = a.Rules.Green(reports, slices.Concat(w.Red.Tests, w.Green.Tests), files, w.Red.By == state.ByBuild)
	if green.Excused = reports.Failing(); refusal == nil && w.Red.Commit == "" {
		refusal = a.Rules.Checked(a.Task, reports)
	}
	if refusal == nil && c.empty && w.Phase == state.PhaseGreen {
		refusal = &state.Refusal{Reason: "nothing was changed"}
	}
	return green, refusal, err
}

// A candidate is the work so far, as it would land.
type candidate struct {
	commit   string
	empty    bool     // it changes nothing in this phase
	restored []string // frozen files that a turn of this phase changed
}

func (a *attempt) candidate(ctx context.Context) (candidate, error) {
	c := candidate{empty: true}
	changes, err := a.Repo.Changes(a.Work.Start, a.Work.Head)
	if err != nil {
		return c, err
	}
	undo := map[string]git.File{}
	for _, change := range changes {
		switch {
		case a.notTheAgents(change):
			undo[change.Path] = change.From
		case a.frozen(change):
			if undo[change.Path] = change.From; a.Work.Paid { // before that, it differs only by formatting
				c.restored = append(c.restored, change.Path)
			}
		default:
			c.empty = false
		}
	}
	tree, err := a.Repo.Overlay(ctx, a.Work.Head, undo)
	if err != nil {
		return c, err
	}
	c.commit, err = a.keep(ctx, "work", tree, a.workMessage(), a.Work.Parents...)
	return c, err
}

// frozen reports whether a change is one to the tests that this phase may not make.
// After red that is any. A task without red may add test files, and change those
// that its text names, unless they are its own test.
func (a *attempt) frozen(c git.Change) bool {
	switch {
	case !a.Rules.IsTestFile(a.Task, c.Path), slices.Contains(a.Work.Conflicts, c.Path):
		return false
	case a.Work.Red.Commit != "":
		return true
	case c.From == git.File{}:
		return false
	}
	return len(judge.NamedByTest(a.Task, c.Path)) > 0 || !strings.Contains(a.Task.Text, path.Base(c.Path))
}

// checkResolution refuses conflict markers, and a test file whose resolution drops one side.
func (a *attempt) checkResolution(commit string) (*state.Refusal, error) {
	for _, file := range a.Work.Conflicts {
		resolved, err := a.Repo.Read(commit, file)
		if err != nil {
			return nil, err
		}
		if judge.Unresolved(resolved) {
			return &state.Refusal{Reason: file + " still has conflict markers"}, nil
		}
		if !a.Rules.IsTestFile(a.Task, file) {
			continue
		}
		base, errBase := a.Repo.Read(a.Work.Base, file)
		ours, errOurs := a.Repo.Read(a.Work.Parents[0], file)
		theirs, errTheirs := a.Repo.Read(a.Work.Parents[1], file)
		if err := errors.Join(errBase, errOurs, errTheirs); err != nil {
			return nil, err
		}
		if line := judge.DroppedLine(base, resolved, ours, theirs); line != "" {
			return &state.Refusal{Reason: "the resolution of " + file + " drops a line of a test", Detail: "Keep what both sides added. This is missing:\n" + line}, nil
		}
	}
	return nil, nil
}
