package git

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
)

// A rebaser puts a holder's work back onto the commit that it was given, without what a move of HEAD did. Each step changes work.Tree.
type rebaser struct {
	*holderHistory
	repo *Repo
	work Work
}

// rebase brings the work from the history of head back onto the given commit.
func (c *rebaser) rebase(ctx context.Context, head string) error {
	if c.isOnGiven(head) {
		return nil
	}
	d := c.ancestryOf(head)
	if err := c.fetch(ctx, d.bases...); err != nil {
		return err
	}
	from, conflicts, err := c.mergeAll(ctx, d.bases)
	if err != nil {
		return err
	}
	// Commits that the holder made before it checked out something else went with that move.
	onto := c.given
	departure := c.lastMove(func(m headMove) bool { return c.isOnGiven(m.from) && !c.isOnGiven(m.to) })
	if departure != nil && departure.action == "checkout" && !slices.Contains(d.own, departure.from) {
		onto = departure.from
	}
	if err := c.fetch(ctx, onto); err != nil {
		return err
	}
	moved, stayed, err := c.compareFiles(from)
	if err != nil {
		return err
	}
	onlyResets := c.lastMove(func(m headMove) bool { return m.action != "reset" && !strings.HasPrefix(m.action, "commit") }) == nil
	if onlyResets && stayed && !moved { // "git reset --soft" and "--mixed" leave the files alone.
		c.work.Move = ""
		return nil
	}
	return c.applyOnto(ctx, from, onto, conflicts)
}

// compareFiles looks at the files in which the given commit and another tree differ. It reports
// whether the work has any as the other tree does, and whether it has any as the given commit does.
func (c *rebaser) compareFiles(other string) (moved, stayed bool, err error) {
	changes, err := c.repo.Changes(c.given, other)
	if err != nil {
		return false, false, err
	}
	for _, change := range changes {
		if change.From.IsSubmodule() || change.To.IsSubmodule() { // A checkout does not move a submodule.
			continue
		}
		file, err := c.repo.File(c.work.Tree, change.Path)
		if err != nil {
			return false, false, err
		}
		moved = moved || file == change.To
		stayed = stayed || file == change.From && file != File{}
	}
	return moved, stayed, nil
}

// checkReturnedHead handles a HEAD that ends on the given commit, or on the holder's own on top of that.
// It may have come back without its files, or without the holder's commits.
func (c *rebaser) checkReturnedHead(ctx context.Context, head string) error {
	back := c.lastMove(func(m headMove) bool { return !c.isOnGiven(m.from) })
	if back != nil && back.action == "reset" {
		bases := c.ancestryOf(back.from).bases
		if err := c.fetch(ctx, bases...); err != nil {
			return err
		}
		from, conflicts, err := c.mergeAll(ctx, bases)
		if err != nil {
			return err
		}
		moved, _, err := c.compareFiles(from)
		if err != nil {
			return err
		}
		if moved {
			c.work.Move = fmt.Sprintf("HEAD was moved to %.10s, and came back without its files", back.from)
			c.work.Doubtful = true
			return c.applyOnto(ctx, from, c.given, conflicts)
		}
	}

	away := c.lastMove(func(m headMove) bool { return m.action == "checkout" && m.from != c.given && c.isOnGiven(m.from) })
	if away == nil || head != c.given {
		return nil
	}
	if changes, err := c.repo.Changes(c.given, c.work.Tree); err != nil || len(changes) > 0 {
		return err
	}
	if err := c.fetch(ctx, away.from); err != nil {
		return err
	}
	c.work.Move = fmt.Sprintf("all of the turn's changes were in the commit %.10s, from which HEAD was moved away", away.from)
	c.work.Doubtful = true
	return c.applyOnto(ctx, c.given, away.from, nil)
}

// undo takes a half-done operation out of the work, and then rebases that from where the operation began.
func (c *rebaser) undo(ctx context.Context, op operation, head string, unmerged []string) error {
	if err := c.fetch(ctx, head, op.merged, op.picked, op.origin, op.autostash); err != nil {
		return err
	}
	applied, conflicts, err := c.resultOf(ctx, op, head)
	if err != nil {
		return err
	}
	before := cmp.Or(op.origin, head)
	if err := c.applyOnto(ctx, applied, cmp.Or(op.autostash, before), append(conflicts, unmerged...)); err != nil {
		return err
	}
	if op.origin != "" { // The moves of the rebase itself are undone by now.
		start := slices.IndexFunc(c.log, func(m headMove) bool { return m.from == op.origin && strings.HasSuffix(m.action, "(start)") })
		c.log = c.log[:max(start, 0)]
	}
	return c.rebase(ctx, before)
}

// resultOf returns the tree that an operation itself makes of head.
func (c *rebaser) resultOf(ctx context.Context, op operation, head string) (tree string, conflicts []string, err error) {
	if op.merged != "" {
		return c.mergeAll(ctx, []string{head, op.merged})
	}
	if op.picked == "" {
		return head, nil, nil
	}
	parents, err := c.repo.Parents(op.picked)
	if err != nil {
		return "", nil, err
	}
	parent := append(parents, emptyTree.String())[0]
	if op.reverses {
		return mergeFrom(ctx, c.repo, op.picked, head, parent)
	}
	return mergeFrom(ctx, c.repo, parent, head, op.picked)
}

// giveUp returns the work of a holder whose changes cannot be rebased at all.
func (c *rebaser) giveUp() (Work, error) {
	work := Work{Left: c.work.Left, Move: cmp.Or(c.work.Move, "HEAD was moved, and the history of that cannot be read"), Doubtful: true}
	changes, err := c.repo.Changes(c.given, work.Left)
	if err != nil {
		return Work{}, err
	}
	for _, change := range changes {
		work.Dropped = append(work.Dropped, change.Path)
	}
	work.Tree, err = c.repo.Tree(c.given)
	return work, err
}
