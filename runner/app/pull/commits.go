package pull

import (
	"context"
	"fmt"
	"slices"

	"github.com/loop/loop/runner/internal/branch"
	"github.com/loop/loop/runner/internal/branch/history"
	"github.com/loop/loop/runner/internal/sys/git"
	"github.com/loop/loop/runner/internal/sys/leak"
	"github.com/loop/loop/runner/state"
)

// checkCommits refuses to publish what the user has taken out of their own branch, or keeps out of git.
func (p Proposal) checkCommits(commits []git.Entry) error {
	name := history.SpecNamed(p.Run.Spec)
	if found := commitsIn(p.Run.Checkout.Dropped, commits); len(found) > 0 {
		return refusef("%s, so nothing was pushed\n  to build without that: %s\n  to take that back:     git merge %.10s",
			branch.DescribeDropped(name, found), branch.DroppedRemedy(name, p.Spec.Path, found[0].ID), found[0].ID)
	}
	for _, c := range commits {
		if len(p.ignored) == 0 || name.Trailers(c.Message).First("Kind") != "spec" {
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
	rebased := commitsIn(p.Run.Checkout.Rebased, commits)
	if len(rebased) == 0 {
		return nil
	}
	return []string{fmt.Sprintf("It has your commits up to %s as they were before you rebased them.", rebased[0])}
}

// commitsIn returns the commits of some that are also in list.
func commitsIn(some []state.Commit, list []git.Entry) []state.Commit {
	listed := map[string]bool{}
	for _, c := range list {
		listed[c.Commit] = true
	}
	return slices.DeleteFunc(slices.Clone(some), func(c state.Commit) bool { return !listed[c.ID] })
}

// checkNoLeak refuses to publish commits with a secret. A person may have made one, or the secret was not set when the work landed.
func (p Proposal) checkNoLeak(ctx context.Context, commits []git.Entry) error {
	leaks, err := leak.InCommits(ctx, p.repo, commits)
	if len(leaks) > 0 {
		return refusef("nothing was pushed, because the commits of %s hold a secret: %s\n"+
			"  Take it out of the branch's history, or replace the secret with a new one, and ask again", p.Run.Branch, leaks)
	}
	return err
}
