package attempt

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/loop/loop/runner/internal/proof"
	"github.com/loop/loop/runner/internal/sys/git"
	"github.com/loop/loop/runner/state"
	"github.com/loop/loop/specs"
)

// judgeWork judges a green or a fix turn, with the frozen files put back.
func (a *attempt) judgeWork(ctx context.Context) error {
	if refused, err := a.refuseLeaks(ctx); refused || err != nil {
		return err
	}
	if judged, err := a.stepsWereWritten(ctx); judged || err != nil {
		return err
	}
	a.heading("judging the work")
	c, err := a.candidate(ctx, nil)
	if err != nil {
		return err
	}
	green, refusal, err := a.examine(ctx, c)
	if err != nil || a.stop.Outcome == Blocked {
		return err
	}
	var dropped []string
	for _, edit := range c.restored {
		dropped = append(dropped, edit.Path)
	}
	needed := refusal != nil
	if len(dropped) > 0 && !needed {
		needed, err = a.needsItsEdits(ctx, c)
	}
	if refusal != nil && a.testsAreInTheWay(c) {
		return a.reopen(c, refusal)
	}
	amended := false
	if len(dropped) > 0 && needed && err == nil {
		amended, err = a.amend(ctx, c)
	}
	switch {
	case amended || err != nil:
		return err
	case refusal == nil:
		return a.record(state.GreenSeen{Of: a.of, Green: green, Dropped: dropped})
	case len(dropped) > 0:
		refusal.Reason += "; its edits to frozen tests were dropped: " + strings.Join(dropped, ", ")
	}
	return a.refuse(refusal)
}

// testsAreInTheWay reports whether a fix that failed had to change frozen tests,
// as when two tasks gave their test helpers one name. No further fix could succeed.
func (a *attempt) testsAreInTheWay(c candidate) bool {
	w := a.Work
	isTest := func(file string) bool { return a.Rules.IsTestFile(a.Task, file) }
	return w.Red.Commit != "" && !w.Red.Owed && len(w.Parents) > 1 && !w.Reopened && (len(c.restored) > 0 || slices.ContainsFunc(w.Conflicts, isTest))
}

// reopen starts the task again on the tip that was merged in, where its tests must be red anew.
func (a *attempt) reopen(c candidate, why *state.Refusal) error {
	fmt.Fprintf(a.log, "back to red: %s\n", why.Reason)
	lesson := state.Refusal{Detail: why.Detail, Reason: fmt.Sprintf(
		"Your tests did not fit those of other tasks (%s). The worktree now has those tasks and none of your work, which is in commit %.12s", why.Reason, c.commit)}
	return a.record(state.TestsReopened{Of: a.of, Base: a.Work.Parents[1], Lesson: lesson, Former: c.commit})
}

func (a *attempt) examine(ctx context.Context, c candidate) (state.Green, *state.Refusal, error) {
	w := a.Work
	green := state.Green{Commit: c.commit, Proof: state.Checked, Commands: a.commands()}
	if w.Red.Commit != "" {
		green.Proof = state.RedGreen
	}
	if refusal, err := a.checkResolution(c.commit); refusal != nil || err != nil {
		return green, refusal, err
	}
	if a.alreadyVerified(c.commit) {
		fmt.Fprintf(a.log, "the testing plan has just passed on these files, in %s\n", a.Verified.By)
		return green, nil, nil
	}
	commit := c.commit
	var err error
	switch {
	case a.Task.Kind == specs.Check && a.Task.Test.MustFail:
		green, err = a.examineFailure(ctx, c)
		return green, nil, err
	case a.Task.Kind == specs.Check: // so owed tests fall due, as far as it runs them
		commit, err = a.withOwed(ctx, commit)
		if err != nil {
			return green, nil, err
		}
	}
	wanted := slices.Concat(w.Red.Tests, w.Green.Tests)
	r, err := a.test(ctx, commit, green.Commands, wanted...)
	if r.Refusal == nil && err == nil && a.Task.Test.RunsPlan {
		r.Refusal, err = a.judgePlan(c, r.Reports)
	}
	if r.Refusal != nil || err != nil {
		return green, r.Refusal, err
	}
	files, err := a.testFiles(c.commit, w.Red.Files)
	green.ByExitStatus = r.Reports.ByExitStatus()
	green.Excused = r.Reports.Failing()
	var refusal *state.Refusal
	green.Tests, refusal = a.Rules.Green(r.Reports, wanted, files, w.Red.By.IsUnnamed())
	switch {
	case refusal != nil && a.getsPartOfTheWay(c, r.Reports):
		return state.Green{Commit: c.commit, Proof: state.Checked}, nil, err
	case refusal == nil && w.Red.Commit == "":
		refusal = a.Rules.Checked(a.Task, r.Reports)
	}
	if refusal == nil && c.empty && (a.needsAWord() || w.Phase == state.PhaseGreen && !a.mayAsk() && len(w.Asked) == 0) {
		refusal = &state.Refusal{Reason: "nothing was changed"}
	}
	return green, refusal, err
}

// A candidate is the work so far, as it would land.
type candidate struct {
	commit   string
	empty    bool         // it changes nothing in this phase
	restored []git.Change // of frozen files that a turn of this phase changed
}

// candidate puts back what is frozen, but for the files to keep.
func (a *attempt) candidate(ctx context.Context, keep func(file string) bool) (candidate, error) {
	c := candidate{empty: true}
	changes, err := a.Repo.Changes(a.Work.Start, a.Work.Head)
	if err != nil {
		return c, err
	}
	undo := map[string]git.File{}
	var edits []git.Change
	for _, change := range changes {
		switch {
		case a.notTheAgents(change):
			undo[change.Path] = change.From
		case a.frozen(change) && (keep == nil || !keep(change.Path)):
			undo[change.Path] = change.From
			if a.Work.Paid {
				edits = append(edits, change)
			}
		default:
			c.empty = false
		}
	}
	tidied, err := a.formatted(ctx, edits)
	if err != nil {
		return c, err
	}
	c.restored = slices.DeleteFunc(edits, func(edit git.Change) bool { return tidied[edit.Path] == edit.From })
	tree, err := a.Repo.Overlay(ctx, a.Work.Head, undo)
	if err != nil {
		return c, err
	}
	c.commit, err = a.keep(ctx, "work", tree, a.workMessage(), a.Work.Parents...)
	return c, err
}

// frozen reports whether a change is one to the tests after red. Without a red nothing is
// frozen, and a landing finds what such a change needs approval for.
func (a *attempt) frozen(c git.Change) bool {
	isTest := a.Rules.IsTestFile(a.Task, c.Path) || a.owed[c.Path] != git.File{}
	return a.Work.Red.Commit != "" && isTest && !slices.Contains(a.Work.Conflicts, c.Path)
}

// checkResolution refuses conflict markers, and a test file whose resolution drops one side.
func (a *attempt) checkResolution(commit string) (*state.Refusal, error) {
	for _, file := range a.Work.Conflicts {
		resolved, err := a.Repo.Read(commit, file)
		if err != nil {
			return nil, err
		}
		if proof.Unresolved(resolved) {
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
		if line := proof.DroppedLine(base, resolved, ours, theirs); line != "" {
			return &state.Refusal{Reason: "the resolution of " + file + " drops a line of a test", Detail: "Keep what both sides added. This is missing:\n" + line}, nil
		}
	}
	return nil, nil
}
