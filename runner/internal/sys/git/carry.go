package git

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing/filemode"
)

// A carrier takes what a move of HEAD did out of a holder's work. Each step changes work.Tree.
type carrier struct {
	*lineage
	repo *Repo
	work Work
}

// carry brings the work from the history of head back onto the given commit.
func (c *carrier) carry(ctx context.Context, head string) error {
	if c.onLine(head) {
		return nil
	}
	d := c.descent(head)
	if err := c.fetch(ctx, d.bases...); err != nil {
		return err
	}
	from, conflicts, err := c.mergeAll(ctx, d.bases)
	if err != nil {
		return err
	}
	// Commits that the holder made before it checked out something else went with that move.
	onto := c.given
	departure := c.lastMove(func(m headMove) bool { return c.onLine(m.from) && !c.onLine(m.to) })
	if departure != nil && departure.action == "checkout" && !slices.Contains(d.own, departure.from) {
		onto = departure.from
	}
	if err := c.fetch(ctx, onto); err != nil {
		return err
	}
	moved, stayed, err := c.evidence(from)
	if err != nil {
		return err
	}
	onlyResets := c.lastMove(func(m headMove) bool { return m.action != "reset" && !strings.HasPrefix(m.action, "commit") }) == nil
	if onlyResets && stayed && !moved { // "git reset --soft" and "--mixed" leave the files alone
		c.work.Move = ""
		return nil
	}
	return c.transplant(ctx, from, onto, conflicts)
}

// evidence looks at the files in which the given commit and another tree differ. It reports
// whether the work has any as the other tree does, and whether it has any as the given commit does.
func (c *carrier) evidence(other string) (moved, stayed bool, err error) {
	changes, err := c.repo.Changes(c.given, other)
	if err != nil {
		return false, false, err
	}
	for _, change := range changes {
		if change.From.IsSubmodule() || change.To.IsSubmodule() { // no checkout moves one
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

// checkDetour is for a HEAD that ends on the line. It may have come back without its files, or without the holder's commits.
func (c *carrier) checkDetour(ctx context.Context, head string) error {
	back := c.lastMove(func(m headMove) bool { return !c.onLine(m.from) })
	if back != nil && back.action == "reset" {
		bases := c.descent(back.from).bases
		if err := c.fetch(ctx, bases...); err != nil {
			return err
		}
		from, conflicts, err := c.mergeAll(ctx, bases)
		if err != nil {
			return err
		}
		moved, _, err := c.evidence(from)
		if err != nil {
			return err
		}
		if moved {
			c.work.Move = fmt.Sprintf("HEAD was moved to %.10s, and came back without its files", back.from)
			c.work.Doubtful = true
			return c.transplant(ctx, from, c.given, conflicts)
		}
	}

	away := c.lastMove(func(m headMove) bool { return m.action == "checkout" && m.from != c.given && c.onLine(m.from) })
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
	return c.transplant(ctx, c.given, away.from, nil)
}

// undo takes a half-done operation out of the work, and then carries that back from where the operation began.
func (c *carrier) undo(ctx context.Context, op operation, head string, unmerged []string) error {
	if err := c.fetch(ctx, head, op.merged, op.picked, op.origin, op.autostash); err != nil {
		return err
	}
	applied, conflicts, err := c.outcome(ctx, op, head)
	if err != nil {
		return err
	}
	before := cmp.Or(op.origin, head)
	if err := c.transplant(ctx, applied, cmp.Or(op.autostash, before), append(conflicts, unmerged...)); err != nil {
		return err
	}
	if op.origin != "" { // the moves of the rebase itself are undone by now
		start := slices.IndexFunc(c.log, func(m headMove) bool { return m.from == op.origin && strings.HasSuffix(m.action, "(start)") })
		c.log = c.log[:max(start, 0)]
	}
	return c.carry(ctx, before)
}

// outcome returns the tree that an operation itself makes of head.
func (c *carrier) outcome(ctx context.Context, op operation, head string) (tree string, conflicts []string, err error) {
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
		return c.mergeTrees(ctx, op.picked, head, parent)
	}
	return c.mergeTrees(ctx, parent, head, op.picked)
}

// transplant applies what the work changes against from to onto. A file that
// conflicts there, or that is tainted by an earlier conflict, stays as onto has it.
func (c *carrier) transplant(ctx context.Context, from, onto string, tainted []string) error {
	own, err := c.ownChanges(ctx, from, onto)
	if err != nil {
		return err
	}
	merged, conflicts, err := c.mergeTrees(ctx, from, onto, own)
	if err != nil {
		return err
	}
	restored := map[string]File{}
	for _, path := range slices.Concat(conflicts, tainted) {
		restored[path], err = c.repo.File(onto, path)
		if err != nil {
			return err
		}
		left, err := c.repo.File(c.work.Tree, path)
		if err != nil {
			return err
		}
		if left != restored[path] || left == (File{}) {
			c.work.Dropped = append(c.work.Dropped, path)
		}
	}
	c.work.Tree, err = c.repo.Overlay(ctx, merged, restored)
	return err
}

// ownChanges returns the work's tree without what differs from from only because of the move: the
// submodules that stayed where they were, and the new files that onto ignores, such as its build's output.
func (c *carrier) ownChanges(ctx context.Context, from, onto string) (string, error) {
	changes, err := c.repo.Changes(from, c.work.Tree)
	if err != nil {
		return "", err
	}
	links, err := c.w.objects.entries(c.given, filemode.Submodule)
	if err != nil {
		return "", err
	}
	reverted := map[string]File{}
	var added []string
	for _, change := range changes {
		switch {
		case (change.From.IsSubmodule() || change.To.IsSubmodule()) && change.To == links[change.Path]:
			reverted[change.Path] = change.From
		case change.From == File{}:
			added = append(added, change.Path)
		}
	}
	ignored, err := c.ignoredIn(ctx, onto, added)
	if err != nil {
		return "", err
	}
	forced, err := c.ignoredIn(ctx, c.work.Tree, ignored) // no move has uncovered these, so they were added on purpose
	if err != nil {
		return "", err
	}
	slices.Sort(forced)
	for _, path := range without(ignored, forced) {
		reverted[path] = File{}
	}
	return c.repo.Overlay(ctx, c.work.Tree, reverted)
}

// ignoredIn returns those of some paths that the .gitignore files of a commit or a tree match.
func (c *carrier) ignoredIn(ctx context.Context, commit string, paths []string) ([]string, error) {
	if len(paths) == 0 {
		return nil, nil
	}
	all, err := c.repo.Paths(commit)
	if err != nil {
		return nil, err
	}
	folder, err := os.MkdirTemp("", "loop-ignore-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(folder)
	for _, name := range all {
		if path.Base(name) != ".gitignore" || !filepath.IsLocal(name) {
			continue
		}
		rules, err := c.repo.Read(commit, name)
		if err != nil {
			return nil, err
		}
		if err := writeText(filepath.Join(folder, name), string(rules)); err != nil {
			return nil, err
		}
	}
	check := c.w.call("./" + strings.Join(paths, "\x00./") + "\x00").with("GIT_WORK_TREE=" + folder) // with "./", no name is taken for magic
	check.dir = folder
	out, err := check.raw(ctx, "check-ignore", "--no-index", "-z", "--stdin")
	if saysNo(err) {
		return nil, nil
	}
	ignored := fields(out)
	for i, name := range ignored {
		ignored[i] = strings.TrimPrefix(name, "./")
	}
	return ignored, err
}

// giveUp returns the work of a holder whose changes cannot be carried back at all.
func (c *carrier) giveUp() (Work, error) {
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

// mergeAll returns a commit that merges some, with the files that conflict.
func (c *carrier) mergeAll(ctx context.Context, commits []string) (merged string, conflicts []string, err error) {
	merged = commits[0]
	for _, next := range commits[1:] {
		tree, more, err := c.repo.merge(ctx, "--allow-unrelated-histories", merged, next)
		if err != nil {
			return "", nil, err
		}
		conflicts = append(conflicts, more...)
		merged, err = c.scratchCommit(ctx, tree, merged, next)
		if err != nil {
			return "", nil, err
		}
	}
	return merged, conflicts, nil
}

// mergeTrees merges two trees or commits from a chosen base. "git merge-tree" takes that as an option only from git 2.40 on.
func (c *carrier) mergeTrees(ctx context.Context, base, ours, theirs string) (tree string, conflicts []string, err error) {
	base, err = c.scratchCommit(ctx, base)
	if err != nil {
		return "", nil, err
	}
	ours, err = c.scratchCommit(ctx, ours, base)
	if err != nil {
		return "", nil, err
	}
	theirs, err = c.scratchCommit(ctx, theirs, base)
	if err != nil {
		return "", nil, err
	}
	return c.repo.merge(ctx, ours, theirs)
}

// scratchCommit makes a commit that only serves a merge, and so is never signed.
func (c *carrier) scratchCommit(ctx context.Context, tree string, parents ...string) (string, error) {
	args := []string{"commit-tree", "--no-gpg-sign", "-m", "Carry a turn's changes back", tree + "^{tree}"}
	for _, parent := range parents {
		args = append(args, "-p", parent)
	}
	return c.repo.git(ctx, args...)
}
