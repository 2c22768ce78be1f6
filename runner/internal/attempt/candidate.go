package attempt

import (
	"context"
	"errors"
	"slices"

	"github.com/loop/loop/runner/internal/proof"
	"github.com/loop/loop/runner/internal/sys/git"
	"github.com/loop/loop/runner/internal/toolchain"
	"github.com/loop/loop/runner/state"
)

// A candidate is the work so far, as it would land.
type candidate struct {
	commit string
	// empty says that it changes nothing in this phase.
	empty bool
	// dropped has the files that never land, and whose edits may have been meant.
	dropped []string
}

// candidate leaves out what never lands, and takes some changes back.
func (t *trees) candidate(ctx context.Context, undo ...[]git.Change) (candidate, error) {
	w := t.in.Work
	all, errAll := t.repo.Changes(w.Ground(), w.Head)
	inPhase, errInPhase := t.repo.Changes(w.Start, w.Head)
	if err := errors.Join(errAll, errInPhase); err != nil {
		return candidate{}, err
	}
	before := map[string]git.File{}
	for _, change := range slices.Concat(undo...) {
		before[change.Path] = change.From
	}
	c := candidate{empty: len(slices.DeleteFunc(inPhase, t.isLeftOut)) == 0}
	for _, change := range all {
		if !t.isLeftOut(change) {
			continue
		}
		before[change.Path] = change.From
		if t.isWorthTelling(change) {
			c.dropped = append(c.dropped, change.Path)
		}
	}
	tree, err := t.repo.Overlay(ctx, w.Head, before)
	if err != nil {
		return candidate{}, err
	}
	c.commit, err = t.commitWork(ctx, "work", tree, w.Parents...)
	return c, err
}

// testEdits are the changes to tests since some were frozen.
type testEdits struct {
	all []git.Change
	// weakening has those that take something away from a frozen test.
	weakening []git.Change
	// unformatted has the frozen tests as their agent wrote them. They are not edits, and land as they were formatted for red.
	unformatted []git.Change
}

func (t *trees) testEdits(ctx context.Context) (testEdits, error) {
	w := t.in.Work
	if !w.IsFrozen() {
		return testEdits{}, nil
	}
	changes, err := t.changesSinceRed()
	if err != nil {
		return testEdits{}, err
	}
	isFrozen := func(c git.Change) bool {
		return slices.Contains(w.Red.Files, c.Path) && !toolchain.MayHaveInlineTests(c.Path)
	}
	changes = slices.DeleteFunc(changes, func(c git.Change) bool {
		isTest := isFrozen(c) || t.in.isTestFile(c.Path)
		return !isTest || slices.Contains(w.Conflicts, c.Path) || t.isLeftOut(c)
	})
	formatted, err := t.formatted(ctx, slices.DeleteFunc(slices.Clone(changes), func(c git.Change) bool { return !slices.Contains(w.Red.Files, c.Path) }))
	if err != nil {
		return testEdits{}, err
	}
	var edits testEdits
	for _, c := range changes {
		file, isRed := formatted[c.Path]
		if isRed && file == c.From {
			edits.unformatted = append(edits.unformatted, c)
			continue
		}
		edits.all = append(edits.all, c)
		before, errBefore := t.repo.Content(c.From)
		after, errAfter := t.repo.Content(file)
		if err := errors.Join(errBefore, errAfter); err != nil {
			return testEdits{}, err
		}
		if isRed && proof.MayWeaken(proof.File{Path: c.Path, Before: before, After: after}) {
			edits.weakening = append(edits.weakening, c)
		}
	}
	return edits, nil
}

// changesSinceRed compares the work with its red commit. A file that other tasks have changed meanwhile is compared with its merged version.
func (t *trees) changesSinceRed() ([]git.Change, error) {
	w := t.in.Work
	sinceRed, errRed := t.repo.Changes(w.Red.Commit, w.Head)
	sinceMerge, errMerge := t.repo.Changes(w.Start, w.Head)
	others, errOthers := t.repo.Changes(w.Base, w.Ground())
	shared := pathsOf(others)
	sinceRed = slices.DeleteFunc(sinceRed, func(c git.Change) bool { return slices.Contains(shared, c.Path) })
	sinceMerge = slices.DeleteFunc(sinceMerge, func(c git.Change) bool { return !slices.Contains(shared, c.Path) })
	return slices.Concat(sinceRed, sinceMerge), errors.Join(errRed, errMerge, errOthers)
}

// forTurn returns the commit that a turn is given. Unless the turn goes on from the last, it has the frozen tests as they will be judged.
func (t *trees) forTurn(ctx context.Context, goesOn bool) (string, error) {
	w := t.in.Work
	if w.Phase == state.PhaseRed || w.Head == w.Start || goesOn {
		return t.withOwed(ctx, w.Head)
	}
	changes, err := t.repo.Changes(w.Start, w.Head)
	if err != nil {
		return "", err
	}
	if len(changes) == 0 {
		return t.withOwed(ctx, w.Start)
	}
	edits, err := t.testEdits(ctx)
	if err != nil {
		return "", err
	}
	c, err := t.candidate(ctx, edits.unformatted, slices.DeleteFunc(edits.weakening, t.in.definesSteps))
	if err != nil {
		return "", err
	}
	return t.withOwed(ctx, c.commit)
}

// checkResolution refuses conflict markers, and a test file whose resolution drops or weakens one side.
func (t *trees) checkResolution(commit string) (*state.Refusal, error) {
	w := t.in.Work
	for _, file := range w.Conflicts {
		resolved, err := t.repo.Read(commit, file)
		if err != nil {
			return nil, err
		}
		if proof.Unresolved(resolved) {
			return &state.Refusal{Reason: file + " still has conflict markers"}, nil
		}
		if !t.in.isTestFile(file) || len(w.Parents) < 2 { // After a move, the landing compares the tests with the branch's.
			continue
		}
		base, errBase := t.repo.Read(w.Base, file)
		ours, errOurs := t.repo.Read(w.Parents[0], file)
		theirs, errTheirs := t.repo.Read(w.Parents[1], file)
		if err := errors.Join(errBase, errOurs, errTheirs); err != nil {
			return nil, err
		}
		if line := proof.DroppedLine(base, resolved, ours, theirs); line != "" {
			return &state.Refusal{
				Reason: "the resolution of " + file + " drops a line of a test",
				Detail: "Keep what both sides added. This is missing:\n" + line,
			}, nil
		}
		// What the other side has rewritten was approved. The landing compares the result with that side.
		theirsOnlyAdds := !proof.MayWeaken(proof.File{Path: file, Before: base, After: theirs})
		if w.IsFrozen() && theirsOnlyAdds && proof.MayWeaken(proof.File{Path: file, Before: ours, After: resolved}) {
			return &state.Refusal{Reason: "the resolution of " + file + " changes a frozen test"}, nil
		}
	}
	return nil, nil
}
