package pull

import (
	"fmt"
	"slices"

	"github.com/loop/loop/runner/internal/branch"
	"github.com/loop/loop/runner/internal/branch/history"
	"github.com/loop/loop/runner/internal/sys/git"
	"github.com/loop/loop/runner/state"
)

// checkCommits refuses to publish what the user has taken out of their own branch, or keeps out of git.
func (p Proposal) checkCommits(commits []git.Entry) error {
	name := history.SpecNamed(p.Run.Spec)
	if found := among(p.Run.Checkout.Dropped, commits); len(found) > 0 {
		return refusef("%s, so nothing was pushed\n  to build without that: %s\n  to take that back:     git merge %.10s",
			branch.DescribeDropped(name, found), branch.DroppedRemedy(name, p.Spec.Path, found[0].ID), found[0].ID)
	}
	for _, c := range commits {
		if len(p.ignored) == 0 || name.Trailers(c.Message).One("Kind") != "spec" {
			continue
		}
		changes, err := p.repo.ChangesOf(c.Commit)
		if err != nil {
			return err
		}
		for _, change := range changes {
			if slices.Contains(p.ignored, change.Path) && change.To != (git.File{}) {
				return refusef("git ignores %s, but an earlier run committed it in %.10s, so nothing was pushed\n  to build without that: %s",
					change.Path, c.Commit, branch.DroppedRemedy(name, p.Spec.Path, c.Commit))
			}
		}
	}
	return nil
}

// rebaseWarnings warns of a commit that the user has since rebased.
func (p Proposal) rebaseWarnings(commits []git.Entry) []string {
	rebased := among(p.Run.Checkout.Rebased, commits)
	if len(rebased) == 0 {
		return nil
	}
	return []string{fmt.Sprintf("It has your commits up to %s as they were before you rebased them.", rebased[0])}
}

// among returns those of some commits that are in a list.
func among(some []state.Commit, list []git.Entry) []state.Commit {
	listed := map[string]bool{}
	for _, c := range list {
		listed[c.Commit] = true
	}
	return slices.DeleteFunc(slices.Clone(some), func(c state.Commit) bool { return !listed[c.ID] })
}
