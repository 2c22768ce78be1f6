package attempt

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/loop/loop/runner/internal/sys/git"
	"github.com/loop/loop/runner/internal/sys/pool"
	"github.com/loop/loop/runner/internal/toolchain"
	"github.com/loop/loop/runner/state"
)

// ErrWorktreeLost says that a turn could not be saved, and will be taken again.
var ErrWorktreeLost = errors.New("the turn's worktree is gone")

// save turns the work of the last turn into a commit under refs/loop.
// It reports whether it refused the turn, because a move of HEAD or a full disk has put its changes in doubt.
func (a *attempt) save(ctx context.Context) (refused bool, err error) {
	defer func() {
		if a.Work.Unsaved == "" {
			a.diskMark().remove()
		}
	}()
	if a.Work.Phase == state.PhaseReview { // its edits are no work, and no progress towards its goal
		return false, a.record(state.TurnSaved{Of: a.of, Commit: a.Work.Head, Same: a.Work.Goal.Due})
	}
	work, err := pool.Work(ctx, a.Repo, a.Work.Unsaved)
	if err != nil {
		return false, err
	}
	if work.Tree == "" {
		lost := fmt.Errorf("%w: %s", ErrWorktreeLost, a.Work.Unsaved)
		return false, errors.Join(a.record(state.TurnSaved{Of: a.of}), lost)
	}
	work, err = a.concealed(ctx, work)
	if err != nil {
		return false, err
	}
	changes, err := a.Repo.Changes(cmp.Or(a.handed, a.Work.Head), work.Tree)
	if err != nil {
		return false, err
	}
	saved := state.TurnSaved{Of: a.of, Same: len(changes) == 0, Touched: a.touched(changes)}
	if work.Move != "" {
		saved.Refusal, err = a.accountForMove(ctx, work)
		if err != nil {
			return false, err
		}
	}
	tree := work.Tree
	if before := a.cutShort(changes); len(before) > 0 {
		var notice *state.Refusal
		tree, notice, err = a.undoCutShort(ctx, tree, before)
		if err != nil {
			return false, err
		}
		saved.Refusal = withEarlier(notice, *cmp.Or(saved.Refusal, &a.Work.Refusal))
		saved.Undone = true
	}
	saved.Commit, err = a.keep(ctx, "turn", tree, a.workMessage(), a.Work.Head)
	if err != nil {
		return false, err
	}
	return saved.Refusal != nil, a.record(saved)
}

// accountForMove keeps the files of a turn that moved HEAD as it left them, and returns the turn's refusal if its work is in doubt.
func (a *attempt) accountForMove(ctx context.Context, work git.Work) (*state.Refusal, error) {
	left, err := a.keep(ctx, "left", work.Left, a.workMessage(), a.Work.Head)
	if err != nil {
		return nil, err
	}
	fmt.Fprintf(a.log, "%s; only the turn's own changes are saved, and the files as it left them are in %s\n", work.Move, a.Spec.Keep(a.Task.ID, "left", left))
	if !work.Doubtful {
		return nil, nil
	}
	refusal := &state.Refusal{
		Reason: work.Move,
		Detail: "The worktree is back on the task's own commit, with those of your changes that could be told apart from what git brought or took away. " +
			fmt.Sprintf("Check that none is missing: \"git show %.12s:PATH\" prints a file as you left it. ", left) +
			"Do not reset, merge, rebase or check out other commits; loop does the merging.",
	}
	if len(work.Dropped) > 0 {
		patch, err := a.droppedPatch(ctx, work)
		if err != nil {
			return nil, err
		}
		refusal.Reason += fmt.Sprintf(", and the changes to %.300s could not be carried back", strings.Join(work.Dropped, ", "))
		refusal.Detail += "\n\nThis is how the files that you left differ. Make your own part of it again, and leave the rest:\n\n" + patch
	}
	fmt.Fprintf(a.log, "refused: %s\n", refusal.Reason)
	return refusal, nil
}

const maxDroppedPatchBytes = 16 << 10

// droppedPatch returns the changes that could not be carried back, since the next turn may be on a machine that lacks their commit.
func (a *attempt) droppedPatch(ctx context.Context, work git.Work) (string, error) {
	files := map[string]git.File{}
	for _, path := range work.Dropped {
		file, err := a.Repo.File(work.Left, path)
		if err != nil {
			return "", err
		}
		files[path] = file
	}
	tree, err := a.Repo.Overlay(ctx, work.Tree, files)
	if err != nil {
		return "", err
	}
	return a.Repo.Diff(ctx, work.Tree, tree, "", maxDroppedPatchBytes)
}

const maxTouched = 50

// touched leaves out the files that most tasks change, and that would keep them all apart.
func (a *attempt) touched(changes []git.Change) (files []string) {
	for _, c := range changes {
		if len(files) < maxTouched && !toolchain.IsManifest(c.Path) && !a.notTheAgents(c) {
			files = append(files, c.Path)
		}
	}
	return files
}
