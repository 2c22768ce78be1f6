package git

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
)

// Work is what a worktree's holder has changed against the commit that it was given.
type Work struct {
	// Tree is that commit's, with the holder's own changes. It has nothing that came or went with a move of HEAD.
	Tree string
	// Left is the tree of the files as the holder left them.
	Left string
	// Move says in a clause how HEAD left the line of the given commit, or is "" if it did not.
	Move string
	// Doubtful says that Tree may not be what the holder meant, so that it must not be judged before the holder has seen it.
	Doubtful bool
	// Dropped has the files whose changes could not be told from the move's. Tree lacks those changes.
	Dropped []string
	// Forced has the new files that the holder has added although git ignores them. Neither tree has them.
	Forced []string
}

// Work returns what the holder has changed since the last checkout. Its files are taken as by [Worktree.Snapshot].
func (w Worktree) Work(ctx context.Context, skip []string) (Work, error) {
	h := holderOf(w)
	head, err := h.head(ctx)
	if err != nil {
		return Work{}, err
	}
	log, logged := h.moves(w.base())
	head = h.originOfFiles(head, log, logged)
	l := h.history(w.base(), log)
	op := h.operation()
	index, err := h.index(ctx)
	if err != nil {
		return Work{}, err
	}
	if err := h.restoreSparseFiles(ctx, index.hidden); err != nil {
		return Work{}, err
	}
	stayed := op.name == "" && l.isOnGiven(head)
	var untracked []string
	if stayed {
		untracked, err = h.untracked(index)
		if err != nil {
			return Work{}, err
		}
	}
	forced, err := h.forced(ctx, skip)
	if err != nil {
		return Work{}, err
	}
	left, err := stagerOf(w).snapshot(ctx, skip, untracked)
	if err != nil {
		return Work{}, err
	}

	c := &rebaser{holderHistory: l, repo: w.repo, work: Work{Tree: left, Left: left, Forced: forced}}
	switch {
	case op.name != "":
		c.work.Move = "a " + op.name + " was left half done"
		c.work.Doubtful = true
		err = c.undo(ctx, op, cmp.Or(head, w.base()), index.unmerged)
	case len(l.ancestryOf(head).bases) == 0:
		err = c.rebaseFromNearest(ctx)
	case stayed:
		err = c.checkReturnedHead(ctx, head)
	default:
		c.work.Move = fmt.Sprintf("HEAD was moved to %.10s, off the line of the commit that the turn was given", head)
		err = c.rebase(ctx, head)
	}
	if isGitFailure(err) { // The holder's objects are damaged, or its histories cannot be merged.
		return c.giveUp()
	}
	slices.Sort(c.work.Dropped)
	c.work.Dropped = slices.Compact(c.work.Dropped)
	c.work.Doubtful = c.work.Doubtful || len(c.work.Dropped) > 0
	return c.work, err
}

// untracked returns the files of the given commit that are still there, and that the holder has taken out of
// its index, as "git rm --cached" does. They then count as new files, and so leave the tree if git ignores them.
func (h holder) untracked(index holderIndex) (untracked []string, err error) {
	if index.tracked == nil {
		return nil, nil
	}
	files, err := h.w.repo.Changes(emptyTree.String(), h.w.base())
	for _, file := range files {
		if index.tracked[file.Path] {
			continue
		}
		if _, err := os.Lstat(filepath.Join(h.w.Dir, file.Path)); err == nil {
			untracked = append(untracked, file.Path)
		}
	}
	return untracked, err
}

// originOfFiles returns the commit that the holder's files were last checked out from, or "" if that is unknown.
// It takes the results of [holder.head] and [holder.moves].
func (h holder) originOfFiles(head string, log []headMove, logged bool) string {
	switch {
	case h.linked && !logged: // Nothing shows a move, so the files count as they are.
		return h.w.base()
	case head != "":
		return head
	case len(log) > 0: // An unborn branch has the files of the last commit that HEAD was at.
		return log[len(log)-1].to
	case h.linked, !h.isReinitialized() && !exists(h.gitDir, "logs", "HEAD"): // HEAD has been at no other commit.
		return h.w.base()
	}
	return ""
}
