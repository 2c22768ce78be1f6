package attempt

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/loop/loop/runner/internal/sys/git"
	"github.com/loop/loop/runner/internal/sys/leak"
	"github.com/loop/loop/runner/internal/sys/pool"
	"github.com/loop/loop/runner/internal/toolchain"
	"github.com/loop/loop/runner/state"
)

// ErrWorktreeLost says that a turn could not be saved, and will be taken again.
var ErrWorktreeLost = errors.New("the turn's worktree is gone")

// saveStep saves a turn that was cut off, or a person's edits. A turn that ends in this process saves itself.
var saveStep = step{
	isDue: func(a *attempt) bool { return a.Work.Unsaved != "" },
	run: func(ctx context.Context, a *attempt) error {
		_, err := saver{a: a, given: a.Work.Head}.save(ctx)
		return err
	},
}

// A saver turns what a turn has left in its worktree into a commit under refs/loop.
type saver struct {
	a *attempt
	// given is the commit against which the turn's changes are counted.
	given string
}

// save reports whether it has refused the turn, because a move of HEAD or a full disk has put its changes in doubt.
func (s saver) save(ctx context.Context) (refused bool, err error) {
	a := s.a
	defer func() {
		if a.Work.Unsaved == "" {
			diskMarkOf(a).remove()
		}
	}()
	if a.Work.Phase == state.PhaseReview { // A reviewer's edits count neither as work nor as progress towards its goal.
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
	saved, err := s.commit(ctx, work)
	if err != nil {
		return false, err
	}
	return saved.Refusal != nil, a.record(saved)
}

// commit makes the turn's commit, and returns the event that tells of it.
func (s saver) commit(ctx context.Context, work git.Work) (state.TurnSaved, error) {
	a := s.a
	withIgnored, ignored, err := s.withIgnoredWork(ctx, work)
	if err != nil {
		return state.TurnSaved{}, err
	}
	work.Tree = withIgnored
	work, err = s.concealSecrets(ctx, work)
	if err != nil {
		return state.TurnSaved{}, err
	}
	changes, err := a.Repo.Changes(s.given, work.Tree)
	if err != nil {
		return state.TurnSaved{}, err
	}
	saved := state.TurnSaved{Of: a.of, Same: len(changes) == 0, Touched: s.touched(changes), Ignored: ignored}
	if work.Move != "" {
		saved.Refusal, err = s.accountForMove(ctx, work)
		if err != nil {
			return state.TurnSaved{}, err
		}
	}
	tree := work.Tree
	if before := diskMarkOf(a).cutShort(a.Work, changes); len(before) > 0 {
		var notice state.Refusal
		tree, notice, err = s.undoCutShort(ctx, tree, before)
		if err != nil {
			return state.TurnSaved{}, err
		}
		unanswered := cmp.Or(saved.Refusal, &a.Work.Refusal)
		saved.Refusal = withEarlier(notice, *unanswered)
		saved.Undone = true
	}
	saved.Commit, err = a.trees.commitWork(ctx, "turn", tree, a.Work.Head)
	return saved, err
}

// concealSecrets returns what a turn has left, with placeholders for the secrets that it wrote. So
// none is ever in a commit, even one that only keeps the turn or takes it to another machine.
func (s saver) concealSecrets(ctx context.Context, work git.Work) (git.Work, error) {
	var err error
	work.Tree, err = leak.Conceal(ctx, s.a.Repo, s.given, work.Tree)
	if err != nil || work.Move == "" {
		return work, err
	}
	work.Left, err = leak.Conceal(ctx, s.a.Repo, s.given, work.Left)
	return work, err
}

const maxTouched = 50

// touched leaves out the files that most tasks change, and that would keep them all apart.
func (s saver) touched(changes []git.Change) []string {
	var files []string
	for _, c := range changes {
		if len(files) < maxTouched && !toolchain.IsManifest(c.Path) && !s.a.trees.isLeftOut(c) {
			files = append(files, c.Path)
		}
	}
	return files
}

// accountForMove keeps the files of a turn that moved HEAD as it left them, and returns the turn's refusal if its work is in doubt.
func (s saver) accountForMove(ctx context.Context, work git.Work) (*state.Refusal, error) {
	a := s.a
	left, err := a.trees.commitWork(ctx, "left", work.Left, a.Work.Head)
	if err != nil {
		return nil, err
	}
	a.logf("%s; only the turn's own changes are saved, and the files as it left them are in %s", work.Move, a.trees.refOf("left", left))
	if !work.Doubtful {
		return nil, nil
	}
	refusal := &state.Refusal{
		Reason: work.Move,
		Detail: "The worktree is back on the task's own commit, " +
			"with those of your changes that could be told apart from what git brought or took away. " +
			fmt.Sprintf("Check that none is missing: \"git show %.12s:PATH\" prints a file as you left it. ", left) +
			"Do not reset, merge, rebase or check out other commits; loop does the merging.",
	}
	if len(work.Dropped) > 0 {
		patch, err := s.droppedPatch(ctx, work)
		if err != nil {
			return nil, err
		}
		refusal.Reason += fmt.Sprintf(", and the changes to %.300s could not be carried back", strings.Join(work.Dropped, ", "))
		refusal.Detail += "\n\nThis is how the files that you left differ. Make your own part of it again, and leave the rest:\n\n" + patch
	}
	a.logf("refused: %s", refusal.Reason)
	return refusal, nil
}

const maxDroppedPatchBytes = 16 << 10

// droppedPatch returns the changes that could not be carried back, since the next turn may be on a machine that lacks their commit.
func (s saver) droppedPatch(ctx context.Context, work git.Work) (string, error) {
	repo := s.a.Repo
	files := map[string]git.File{}
	for _, name := range work.Dropped {
		file, err := repo.File(work.Left, name)
		if err != nil {
			return "", err
		}
		files[name] = file
	}
	tree, err := repo.Overlay(ctx, work.Tree, files)
	if err != nil {
		return "", err
	}
	return repo.Diff(ctx, work.Tree, tree, "", maxDroppedPatchBytes)
}

// undoCutShort returns a turn's tree with some files as they were before it, and what the next turn is to be told.
// It also keeps the tree as it was, so that nothing is lost.
func (s saver) undoCutShort(ctx context.Context, tree string, before map[string]git.File) (string, state.Refusal, error) {
	a := s.a
	left, err := a.trees.commitWork(ctx, "left", tree, a.Work.Head)
	if err != nil {
		return "", state.Refusal{}, err
	}
	sound, err := a.Repo.Overlay(ctx, tree, before)
	if err != nil {
		return "", state.Refusal{}, err
	}
	files := strings.Join(slices.Sorted(maps.Keys(before)), ", ")
	notice := state.Refusal{
		Reason: fmt.Sprintf("a full disk may have cut files short, so the last turn's changes to %.2000s were undone", files),
		Detail: "The rest of that turn's work is in place. Make those changes again, and finish the task. " +
			fmt.Sprintf("\"git show %.12s:PATH\" prints a file as you left it, but its end may be missing.", left),
	}
	a.logf("%s; the files as it left them are in %s", notice.Reason, a.trees.refOf("left", left))
	return sound, notice, nil
}

// withEarlier adds to a notice the refusal that the next turn has still to answer.
func withEarlier(notice, earlier state.Refusal) *state.Refusal {
	if earlier.Exists() {
		notice.Detail = strings.TrimSpace(fmt.Sprintf("%s\n\nBefore that, %s.\n\n%s", notice.Detail, earlier.Reason, earlier.Detail))
	}
	return &notice
}
