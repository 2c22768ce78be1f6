package git

import (
	"context"
	"fmt"
	"strings"
)

// A similarity counts the files in which a branch differs from the given commit, by which of the two the work agrees with.
type similarity struct {
	branch, tip string
	asBranch    int
	asGiven     int
	hasContent  bool // The work has one of the branch's files, and does not merely lack some that the branch lacks.
}

func (l similarity) lead() int { return l.asBranch - l.asGiven }

// isClear reports whether an ordinary turn on the given commit would hardly leave such files.
func (l similarity) isClear() bool { return l.hasContent && l.asBranch > 2*l.asGiven }

// rebaseFromNearest handles a holder whose history does not say where its files came from, as when it has replaced
// its .git. They count as they are, unless they are at least as near to one of the user's branches as to the given commit.
func (c *rebaser) rebaseFromNearest(ctx context.Context) error {
	nearest, err := c.nearestBranch(ctx)
	if err != nil || nearest.tip == "" {
		return err
	}
	c.work.Move = fmt.Sprintf("git's history was lost, and the files look like those of %s, not of the commit that the turn was given", nearest.branch)
	c.work.Doubtful = !nearest.isClear()
	return c.applyOnto(ctx, nearest.tip, c.given, nil)
}

// nearestBranch returns the zero similarity if the work is nearest to the given commit.
func (c *rebaser) nearestBranch(ctx context.Context) (nearest similarity, err error) {
	refs, err := lenderOf(c.w).listRefs(ctx, false)
	if err != nil {
		return similarity{}, err
	}
	seen := map[string]bool{c.given: true}
	for line := range strings.Lines(refs) {
		ref := strings.Fields(line)
		if len(ref) < 2 || seen[ref[0]] || c.w.objects.commit(ref[0]) == nil {
			continue
		}
		seen[ref[0]] = true
		l, err := c.similarityTo(ref[1], ref[0])
		if err != nil {
			return similarity{}, err
		}
		isCandidate := l.asBranch > 0 && l.lead() >= 0
		if isCandidate && (nearest.tip == "" || l.lead() > nearest.lead()) {
			nearest = l
		}
	}
	return nearest, nil
}

func (c *rebaser) similarityTo(branch, tip string) (similarity, error) {
	changes, err := c.repo.Changes(c.given, tip)
	if err != nil {
		return similarity{}, err
	}
	l := similarity{branch: branch, tip: tip}
	for _, change := range changes {
		if change.From.IsSubmodule() || change.To.IsSubmodule() { // A checkout does not move a submodule.
			continue
		}
		file, err := c.repo.File(c.work.Tree, change.Path)
		if err != nil {
			return similarity{}, err
		}
		switch file {
		case change.To:
			l.asBranch++
			l.hasContent = l.hasContent || file != File{}
		case change.From:
			l.asGiven++
		}
	}
	return l, nil
}
