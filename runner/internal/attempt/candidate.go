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
	// dropped has the edits that a turn of this phase made to frozen files.
	dropped []git.Change
}

// candidate puts the frozen files back, except those for which keep, if there is one, reports true.
func (t *trees) candidate(ctx context.Context, keep func(file string) bool) (candidate, error) {
	w := t.in.Work
	changes, err := t.repo.Changes(w.Start, w.Head)
	if err != nil {
		return candidate{}, err
	}
	c := candidate{empty: true}
	undo := map[string]git.File{}
	var edits []git.Change
	for _, change := range changes {
		switch {
		case t.isIgnored(change):
			undo[change.Path] = change.From
		case t.isFrozen(change.Path) && (keep == nil || !keep(change.Path)):
			undo[change.Path] = change.From
			if w.Paid {
				edits = append(edits, change)
			}
		default:
			c.empty = false
		}
	}
	formatted, err := t.formatted(ctx, edits)
	if err != nil {
		return candidate{}, err
	}
	c.dropped = slices.DeleteFunc(edits, func(edit git.Change) bool { return formatted[edit.Path] == edit.From })
	tree, err := t.repo.Overlay(ctx, w.Head, undo)
	if err != nil {
		return candidate{}, err
	}
	c.commit, err = t.commitWork(ctx, "work", tree, w.Parents...)
	return c, err
}

// isFrozen reports whether a file holds tests that may not change after red. Without a red nothing is
// frozen, and the landing finds what such a change needs approval for.
func (t *trees) isFrozen(file string) bool {
	return t.in.hasRed() && t.isTest(file) && !slices.Contains(t.in.Work.Conflicts, file)
}

// forTurn returns the commit that a turn is given. Unless the turn goes on from the last, it has the frozen files as they will be judged.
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
	c, err := t.candidate(ctx, func(file string) bool { return t.in.hasUndefinedSteps() && toolchain.MayHoldSteps(file) })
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
