package attempt

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/loop/loop/runner/internal/proof"
	"github.com/loop/loop/runner/internal/sys/git"
	"github.com/loop/loop/runner/internal/sys/pool"
	"github.com/loop/loop/runner/state"
)

const maxIgnored = 200

// withIgnoredWork returns a turn's tree with the files that git ignores and that look like work, and the names of those.
// They are saved with the turn, so that no stop can lose them, and are never judged or landed for as long as git ignores them.
func (s saver) withIgnoredWork(ctx context.Context, work git.Work) (tree string, ignored []string, err error) {
	a := s.a
	worktree, isThere := a.Repo.Worktrees.Open(a.Work.Unsaved)
	if !isThere {
		return "", nil, ErrWorktreeLost
	}
	changes, err := a.Repo.Changes(a.Work.Ground(), work.Tree)
	if err != nil {
		return "", nil, err
	}
	diff := proof.Diff{After: a.Repo.At(work.Tree), Paths: pathsOf(changes)}
	written, errWritten := pool.IgnoredWork(ctx, a.Repo, worktree, work.Tree, func(file string) bool {
		isNamed, _ := diff.CodeMentions(file) // The judgement reads the same files, and reports any error.
		return isNamed
	})
	ignored, errEarlier := worktree.IgnoredAmong(ctx, a.Work.Ignored)
	if err := errors.Join(errWritten, errEarlier); err != nil {
		return "", nil, err
	}
	files := map[string]git.File{}
	for _, name := range slices.Concat(work.Forced, written) {
		if a.Rules.Baseline.Rewrites[name] != "" || slices.Contains(ignored, name) || len(ignored) == maxIgnored {
			continue
		}
		file, err := worktree.Store(ctx, name)
		if err != nil {
			return "", nil, err
		}
		if file != (git.File{}) {
			files[name] = file
			ignored = append(ignored, name)
		}
	}
	tree, err = a.Repo.Overlay(ctx, work.Tree, files)
	return tree, ignored, err
}

// refuseIgnored sends back by name the work that git ignores. The agent could not always know, so the first time uses no attempt.
func refuseIgnored(_ context.Context, a *attempt) (bool, error) {
	files := proof.Without(a.Work.Ignored, a.Work.Explained)
	if len(files) == 0 {
		return false, nil
	}
	refusal := state.Refusal{
		Code:   state.RefusedIgnored,
		Reason: fmt.Sprintf("git ignores %.2000s, and such a file never lands", strings.Join(files, ", ")),
		Detail: "All your work is in place. If such a file is part of it, move it, or change .gitignore so that it does not match. " +
			"Otherwise delete it. If you only give a reason, the task lands without it.",
	}
	a.logf("refused: %s", refusal.Reason)
	return true, a.record(state.WorkRefused{Of: a.of, Refusal: refusal, Blameless: a.Work.Refusal.Code != state.RefusedIgnored})
}
