package git

import (
	"context"
	"fmt"
	"strings"
)

// A likeness counts the files in which a branch differs from the given commit, by which of the two the work agrees with.
type likeness struct {
	branch, tip string
	asBranch    int
	asGiven     int
	hasContent  bool // the work has one of the branch's files, and does not merely lack some that the branch lacks
}

func (l likeness) lead() int { return l.asBranch - l.asGiven }

// isClear reports whether an ordinary turn on the given commit would hardly leave such files.
func (l likeness) isClear() bool { return l.hasContent && l.asBranch > 2*l.asGiven }

// carryFromNearest is for a holder whose history does not say where its files came from, as when it has replaced
// its .git. They count as they are, unless they are at least as near to one of the user's branches as to the given commit.
func (c *carrier) carryFromNearest(ctx context.Context) error {
	nearest, err := c.nearestBranch(ctx)
	if err != nil || nearest.tip == "" {
		return err
	}
	c.work.Move = fmt.Sprintf("git's history was lost, and the files look like those of %s, not of the commit that the turn was given", nearest.branch)
	c.work.Doubtful = !nearest.isClear()
	return c.transplant(ctx, nearest.tip, c.given, nil)
}

// nearestBranch returns the zero likeness if the work is nearest to the given commit.
func (c *carrier) nearestBranch(ctx context.Context) (nearest likeness, err error) {
	refs, err := c.w.refsToLend(ctx, false)
	if err != nil {
		return likeness{}, err
	}
	seen := map[string]bool{c.given: true}
	for line := range strings.Lines(refs) {
		ref := strings.Fields(line)
		if len(ref) < 2 || seen[ref[0]] || c.w.objects.commit(ref[0]) == nil {
			continue
		}
		seen[ref[0]] = true
		l, err := c.likenessTo(ref[1], ref[0])
		if err != nil {
			return likeness{}, err
		}
		if l.asBranch > 0 && l.lead() >= 0 && (nearest.tip == "" || l.lead() > nearest.lead()) {
			nearest = l
		}
	}
	return nearest, nil
}

func (c *carrier) likenessTo(branch, tip string) (likeness, error) {
	changes, err := c.repo.Changes(c.given, tip)
	if err != nil {
		return likeness{}, err
	}
	l := likeness{branch: branch, tip: tip}
	for _, change := range changes {
		if change.From.IsSubmodule() || change.To.IsSubmodule() { // no checkout moves one
			continue
		}
		file, err := c.repo.File(c.work.Tree, change.Path)
		if err != nil {
			return likeness{}, err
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
