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
	// dropped has the files whose edits it leaves out.
	dropped []string
}

func undoNothing(git.Change) bool { return false }

// candidate leaves out what never lands, and those of this phase's changes for which undo reports true.
func (t *trees) candidate(ctx context.Context, undo func(git.Change) bool) (candidate, error) {
	w := t.in.Work
	all, errAll := t.repo.Changes(w.Ground(), w.Head)
	changes, errChanges := t.repo.Changes(w.Start, w.Head)
	if err := errors.Join(errAll, errChanges); err != nil {
		return candidate{}, err
	}
	c := candidate{empty: true}
	before := map[string]git.File{}
	for _, change := range changes {
		switch {
		case t.isIgnored(change):
		case undo(change):
			before[change.Path] = change.From
			c.dropped = append(c.dropped, change.Path)
		default:
			c.empty = false
		}
	}
	for _, change := range all {
		if !t.isIgnored(change) {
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

// editsTests reports whether a change is one to tests after some were frozen. A conflict's resolution is none.
func (t *trees) editsTests(c git.Change) bool {
	w := t.in.Work
	isRed := slices.Contains(w.Red.Files, c.Path) && !toolchain.MayHaveInlineTests(c.Path)
	return w.IsFrozen() && (isRed || t.in.isTestFile(c.Path)) && !slices.Contains(w.Conflicts, c.Path) && !t.isIgnored(c)
}

// testEdits returns this phase's changes to tests, and those of them that take something away from a frozen one.
func (t *trees) testEdits(ctx context.Context) (all, weakening []git.Change, err error) {
	w := t.in.Work
	all, err = t.repo.Changes(w.Start, w.Head)
	if err != nil {
		return nil, nil, err
	}
	all = slices.DeleteFunc(all, func(c git.Change) bool { return !t.editsTests(c) })
	frozen := slices.DeleteFunc(slices.Clone(all), func(c git.Change) bool { return !slices.Contains(w.Red.Files, c.Path) })
	formatted, err := t.formatted(ctx, frozen)
	if err != nil {
		return nil, nil, err
	}
	for _, c := range frozen {
		before, errBefore := t.repo.Read(w.Red.Commit, c.Path)
		after, errAfter := t.repo.Content(formatted[c.Path])
		if err := errors.Join(errBefore, errAfter); err != nil {
			return nil, nil, err
		}
		if proof.MayWeaken(proof.File{Path: c.Path, Before: before, After: after}) {
			weakening = append(weakening, c)
		}
	}
	return slices.DeleteFunc(all, func(c git.Change) bool { return formatted[c.Path] == c.From && c.From != git.File{} }), weakening, nil
}

// among returns a function that reports whether a change is one of some.
func among(some []git.Change) func(git.Change) bool {
	return func(c git.Change) bool { return slices.Contains(some, c) }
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
	_, weakening, err := t.testEdits(ctx)
	if err != nil {
		return "", err
	}
	c, err := t.candidate(ctx, among(slices.DeleteFunc(weakening, t.in.definesSteps)))
	if err != nil {
		return "", err
	}
	return t.withOwed(ctx, c.commit)
}

// checkResolution refuses conflict markers, and a test file whose resolution drops one side.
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
		if !t.in.isTestFile(file) {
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
	}
	return nil, nil
}
