package attempt

import (
	"context"
	"slices"
	"strings"

	"github.com/loop/loop/runner/internal/proof"
	"github.com/loop/loop/runner/internal/schedule"
	"github.com/loop/loop/runner/internal/sys/git"
	"github.com/loop/loop/runner/state"
)

var moveStep = step{
	isDue: func(a *attempt) bool { return a.Move != nil && a.Move.Number > a.Work.Moves },
	run:   moveWork,
}

// moveWork puts the work so far on the base that it is to have. That takes no turn, unless the two conflict.
// Nothing of the old base stays in the work's history, since that may be a version of a prerequisite that never lands.
func moveWork(ctx context.Context, a *attempt) error {
	if hasBaseLanded(a) {
		return a.record(state.BaseLanded{Of: a.of})
	}
	base, conflicts, err := a.trees.baseOn(ctx, a.Move.Footing)
	if err != nil {
		return err
	}
	if len(conflicts) > 0 {
		a.out = Output{Outcome: schedule.TooEarly, Reason: "the work that it needs has conflicts in " + strings.Join(conflicts, ", ")}
		return nil
	}
	a.heading("moving onto %.10s%s", base, describeEarly(a.Move.Footing))
	e, err := mover{a: a, base: base}.move(ctx)
	if err != nil {
		return err
	}
	return a.record(e)
}

func describeEarly(f state.Footing) string {
	if len(f.Early) == 0 {
		return ""
	}
	return ", which has the green work of " + strings.Join(f.EarlyTasks(), ", ")
}

// hasBaseLanded reports whether work that began early can stay where it is, as if it had begun on the branch.
func hasBaseLanded(a *attempt) bool {
	w, to := a.Work, a.Move
	if w.Behind || to.IsChanged || len(to.Footing.Early) > 0 {
		return false
	}
	if w.Base != w.Footing.Early[0].Commit { // A base that loop has put together never lands.
		return false
	}
	return a.Repo.History.IsNearAncestor(w.Base, to.Footing.Tip) // If it lies further back, a move does no harm.
}

// baseOn returns a commit that has the tip and the work of the early prerequisites, or else the files in which those conflict.
func (t *trees) baseOn(ctx context.Context, f state.Footing) (base string, conflicts []string, err error) {
	if len(f.Early) == 1 {
		p := f.Early[0]
		changes, err := t.repo.Changes(p.Ground, f.Tip)
		if err != nil {
			return "", nil, err
		}
		if !slices.ContainsFunc(changes, func(c git.Change) bool { return c.Path != t.in.Rules.Document }) {
			return p.Commit, nil, t.repo.Refs.Set(ctx, t.refOf("base", p.Commit), p.Commit)
		}
	}
	base = f.Tip
	for _, p := range f.Early {
		tree, conflicts, err := t.repo.Carry(ctx, p.Ground, p.Commit, base)
		if len(conflicts) > 0 || err != nil {
			return "", conflicts, err
		}
		base, err = t.commitWork(ctx, "base", tree, base, p.Commit)
		if err != nil {
			return "", nil, err
		}
	}
	return base, nil, nil
}

// A mover works out what becomes of a task's work on a new base.
type mover struct {
	a    *attempt
	base string
}

// move keeps the tests frozen if they still fail there. Otherwise tests and code are separated and judged anew.
func (m mover) move(ctx context.Context) (state.WorkMoved, error) {
	w := m.a.Work
	if w.Head == w.Ground() {
		return m.event(m.base, nil), nil
	}
	if w.IsFrozen() {
		e, err := m.moveFrozen(ctx)
		if e.Red.Commit != "" || err != nil {
			return e, err
		}
	}
	edits, err := m.a.trees.testEdits(ctx)
	if err != nil {
		return state.WorkMoved{}, err
	}
	return m.moveHead(ctx, edits.weakening)
}

// event returns the move of work whose tests are not frozen.
func (m mover) event(head string, conflicts []string) state.WorkMoved {
	a, w := m.a, m.a.Work
	e := state.WorkMoved{
		Of: a.of, Footing: a.Move.Footing, Base: m.base, Head: head, Phase: w.Phase, Step: state.StepJudge,
		Conflicts: conflicts, Failing: a.failingAtTip, Owed: a.Move.Owed, Anew: a.Move.IsChanged,
	}
	firstPhase, firstStep := a.Opening()
	if w.IsFrozen() || w.Phase == state.PhaseFix {
		e.Phase = firstPhase
	}
	if w.Step == state.StepTurn && firstStep == state.StepTurn {
		e.Step = state.StepTurn
	}
	if len(conflicts) > 0 {
		e.Step = state.StepTurn
		e.Lesson.Reason = "it conflicts with the tasks before it in " + strings.Join(conflicts, ", ")
		e.Lesson.Detail = "Resolve each conflict so that both sides keep their meaning, and remove the markers."
	}
	return e
}

// moveHead carries the work over, with some changes taken back.
func (m mover) moveHead(ctx context.Context, undo []git.Change) (state.WorkMoved, error) {
	t, w := m.a.trees, m.a.Work
	work := w.Green.Commit
	if w.Step != state.StepLand {
		c, err := t.candidate(ctx, undo)
		if err != nil {
			return state.WorkMoved{}, err
		}
		work = c.commit
	}
	tree, conflicts, err := t.repo.Carry(ctx, w.Ground(), work, m.base)
	if err != nil {
		return state.WorkMoved{}, err
	}
	for _, file := range w.Conflicts { // The markers of an earlier conflict may still be there.
		content, err := t.repo.Read(tree, file)
		if err != nil {
			return state.WorkMoved{}, err
		}
		if proof.Unresolved(content) && !slices.Contains(conflicts, file) {
			conflicts = append(conflicts, file)
		}
	}
	if len(conflicts) > 0 && m.a.Move.IsChanged {
		return m.moveWithout(ctx, work, tree, conflicts)
	}
	head, err := t.commitWork(ctx, "turn", tree, m.base)
	return m.event(head, conflicts), err
}

// maxRedoBytes bounds the patch that shows an agent what it has to do again.
const maxRedoBytes = 24_000

// moveWithout leaves the files that conflict as the new base has them, and keeps the agent's own changes to them for its next turns.
// A merged file would hold lines of a prerequisite's version that must not land, and git does not always mark those.
func (m mover) moveWithout(ctx context.Context, work, merged string, conflicts []string) (state.WorkMoved, error) {
	t := m.a.trees
	conflicts, err := m.withRenameSources(ctx, work, conflicts)
	if err != nil {
		return state.WorkMoved{}, err
	}
	theirs := map[string]git.File{}
	for _, file := range conflicts {
		theirs[file], err = t.repo.File(m.base, file)
		if err != nil {
			return state.WorkMoved{}, err
		}
	}
	tree, err := t.repo.Overlay(ctx, merged, theirs)
	if err != nil {
		return state.WorkMoved{}, err
	}
	patch, err := m.patchLeftOut(ctx, work, tree, conflicts)
	if err != nil {
		return state.WorkMoved{}, err
	}
	head, err := t.commitWork(ctx, "turn", tree, m.base)
	e := m.event(head, conflicts)
	e.Lesson.Detail = "Those files no longer have your changes."
	e.Redo = state.Redo{From: m.a.Work.Ground(), To: work, Patch: patch}
	e.Redo.BeyondTests = slices.ContainsFunc(conflicts, func(file string) bool { return !m.a.isTestFile(file) })
	return e, err
}

// withRenameSources adds to some conflicts the names that those files had before the work renamed them.
// git names such a conflict by the old name only once the new one is gone.
func (m mover) withRenameSources(ctx context.Context, work string, conflicts []string) ([]string, error) {
	removed := map[string]git.File{}
	for _, file := range conflicts {
		removed[file] = git.File{}
	}
	rest, err := m.a.Repo.Overlay(ctx, work, removed)
	if err != nil {
		return nil, err
	}
	_, more, err := m.a.Repo.Carry(ctx, m.a.Work.Ground(), rest, m.base)
	all := slices.Concat(conflicts, more)
	slices.Sort(all)
	return slices.Compact(all), err
}

// patchLeftOut returns what the work has changed in the files that conflict, and in those that the moved tree lacks, as after a rename.
func (m mover) patchLeftOut(ctx context.Context, work, moved string, conflicts []string) (string, error) {
	repo, ground := m.a.Repo, m.a.Work.Ground()
	changes, err := repo.Changes(ground, work)
	if err != nil {
		return "", err
	}
	leftOut := map[string]git.File{}
	for _, change := range changes {
		now, err := repo.File(moved, change.Path)
		if err != nil {
			return "", err
		}
		isGone := now == (git.File{}) && now != change.To
		if isGone || slices.Contains(conflicts, change.Path) {
			leftOut[change.Path] = change.To
		}
	}
	own, err := repo.Overlay(ctx, ground, leftOut)
	if err != nil {
		return "", err
	}
	return repo.Diff(ctx, ground, own, "", maxRedoBytes)
}

// moveFrozen returns an event without a Red if the frozen tests conflict on the new base, or do not fail there as they should.
func (m mover) moveFrozen(ctx context.Context) (state.WorkMoved, error) {
	a, w := m.a, m.a.Work
	red, err := m.moveRed(ctx, w.Base, w.Red.Commit)
	if red == "" || err != nil {
		return state.WorkMoved{}, err
	}
	e, err := m.moveHead(ctx, nil)
	if err != nil || slices.ContainsFunc(e.Conflicts, a.isTestFile) {
		return state.WorkMoved{}, err
	}
	e.Phase = state.PhaseGreen
	if was := w.Unamended; was != nil {
		e.Unamended, err = m.moveRed(ctx, was.Base, was.Red.Commit)
		if err != nil {
			return state.WorkMoved{}, err
		}
	}
	e.Red = w.Red
	e.Red.Commit = red
	e.Red, err = m.seeRedAgain(ctx, e)
	return e, err
}

// moveRed returns a red commit that stands on the new base, or "" if its tests conflict there.
func (m mover) moveRed(ctx context.Context, from, red string) (string, error) {
	t := m.a.trees
	tree, conflicts, err := t.repo.Carry(ctx, from, red, m.base)
	if len(conflicts) > 0 || err != nil {
		return "", err
	}
	return t.commit(ctx, "red", tree, t.in.Spec.RedMessage(t.in.Task), m.base)
}

// seeRedAgain judges the frozen tests as they would be after a move. It returns the zero Red if they are not red there.
func (m mover) seeRedAgain(ctx context.Context, e state.WorkMoved) (state.Red, error) {
	in := m.a.Input
	in.Work.Apply(e)
	in.Work.Phase = state.PhaseRed // The tests' output belongs in the log of that phase.
	moved := m.a.newAttempt(in)
	if err := moved.refresh(ctx); err != nil {
		return state.Red{}, err
	}
	tests, err := moved.trees.testFiles(e.Red.Commit, e.Red.Files)
	if err != nil {
		return state.Red{}, err
	}
	s := separation{commit: e.Red.Commit, tests: tests, unseparated: e.Red.Unseparated}
	red, refusal, err := moved.tester.seeRed(ctx, s, e.Red.Commands)
	if refusal != nil {
		m.a.logf("its tests are no longer red: %s", refusal.Reason)
		return state.Red{}, err
	}
	return red, err
}
