package pull

import (
	"cmp"
	"context"
	"fmt"

	"github.com/loop/loop/runner/config"
	"github.com/loop/loop/runner/forge"
	"github.com/loop/loop/runner/internal/forgeclient"
	"github.com/loop/loop/runner/internal/sys/git"
)

// A remoteState is what a forge has of the branch.
type remoteState struct {
	remote  git.Remote
	pull    forge.Pull // This is the open pull request, or else one that was merged with all of the branch, or zero.
	base    string
	commits []git.Entry // These commits are left to propose.
}

// readRemote reads what the forge has, and changes nothing there.
// It refuses a branch that has nothing new since its pull request was closed.
func (p Proposal) readRemote(ctx context.Context, c *forgeclient.Client, settings config.Forge) (s remoteState, err error) {
	s.remote, err = p.repo.Remote(ctx, settings.Remote)
	if err != nil {
		return s, err
	}
	s.remote.Site = c.Address.URL
	s.remote.Variable = c.Variable
	repository, err := c.Repository(ctx) // This finds a wrong token or address before anything is pushed.
	if err != nil {
		return s, err
	}
	s.base = cmp.Or(settings.Base, repository.DefaultBranch)
	var open bool
	s.pull, open, err = c.OpenPull(ctx, p.Run.Branch, s.base)
	if forge.CodeOf(err) == forge.NotFound { // Gitea says this of an empty repository too.
		return s, fmt.Errorf(`%s takes no pull requests; switch them on there, or if it is empty, "git push %s %s"`,
			c.Address, s.remote.Name, s.base)
	}
	if err != nil {
		return s, err
	}
	s.base = cmp.Or(s.pull.Base, s.base)
	s.commits, err = p.commitsAhead(ctx, c, s.remote, s.base)
	if err != nil || open || len(s.commits) == 0 {
		return s, err
	}
	s.pull, err = p.closedPull(ctx, c, s.remote, settings.Base)
	switch s.pull.State {
	case forge.Closed:
		return s, refusef("%s was closed with all of %s, so nothing was pushed; reopen it there, or land more work to get a new one",
			s.pull.URL, p.Run.Branch)
	case forge.Merged:
		s.base = s.pull.Base
		s.commits = nil
	}
	return s, err
}

// commitsAhead returns the commits of the branch that the forge's base lacks.
func (p Proposal) commitsAhead(ctx context.Context, c *forgeclient.Client, remote git.Remote, base string) ([]git.Entry, error) {
	if base == p.Run.Branch {
		return nil, fmt.Errorf(`%s cannot be merged into itself; name another branch with --base`, base)
	}
	tip, err := c.Branch(ctx, base)
	if forge.CodeOf(err) == forge.NotFound {
		return nil, fmt.Errorf(`%s has no branch %q to merge into; push it with "git push %s %[2]s", or name another with --base`,
			c.Address, base, remote.Name)
	}
	if err != nil {
		return nil, err
	}
	if err := remote.Fetch(ctx, tip); err != nil {
		return nil, err
	}
	return p.repo.History.Between(ctx, tip, p.Commit)
}

// closedPull returns a pull request that had all of the branch, a merged one first; or none.
// If a base is named, one into another base does not count.
func (p Proposal) closedPull(ctx context.Context, c *forgeclient.Client, remote git.Remote, named string) (found forge.Pull, _ error) {
	all, err := c.Pulls(ctx, forge.Filter{State: forge.Closed, Head: p.Run.Branch})
	for _, old := range all {
		if named != "" && named != old.Base {
			continue
		}
		// Others may have added commits. A forge that no longer has the head cannot show that it had ours.
		if err := remote.Fetch(ctx, old.Commit); err != nil {
			continue
		}
		had, err := p.repo.History.Contains(ctx, old.Commit, p.Commit)
		if err != nil {
			return forge.Pull{}, err
		}
		if had && old.State == forge.Merged {
			return old, nil
		}
		if had && found.Number == 0 {
			found = old
		}
	}
	return found, err
}
