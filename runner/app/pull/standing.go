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

// A standing is what a forge has of the branch.
type standing struct {
	remote  git.Remote
	pull    forge.Pull // the open one; or else one that was merged with all of the branch; or none
	base    string
	commits []git.Entry // that are left to propose
}

// standing changes nothing on the forge. It refuses a branch that has nothing new since its pull request was closed.
func (p Proposal) standing(ctx context.Context, c *forgeclient.Client, settings config.Forge) (s standing, err error) {
	s.remote, err = p.repo.Remote(ctx, settings.Remote)
	if err != nil {
		return s, err
	}
	s.remote.Site = c.Address.URL
	s.remote.Variable = c.Variable
	repository, err := c.Repository(ctx) // a wrong token or address is found before anything is pushed
	if err != nil {
		return s, err
	}
	s.base = cmp.Or(settings.Base, repository.DefaultBranch)
	var open bool
	s.pull, open, err = c.OpenPull(ctx, p.Run.Branch, s.base)
	if forge.CodeOf(err) == forge.NotFound { // so Gitea says of an empty repository too
		return s, fmt.Errorf(`%s takes no pull requests; switch them on there, or if it is empty, "git push %s %s"`, c.Address, s.remote.Name, s.base)
	} else if err != nil {
		return s, err
	}
	s.base = cmp.Or(s.pull.Base, s.base)
	s.commits, err = p.beyond(ctx, c, s.remote, s.base)
	if err != nil || open || len(s.commits) == 0 {
		return s, err
	}
	s.pull, err = p.ended(ctx, c, s.remote, settings.Base)
	switch s.pull.State {
	case forge.Closed:
		return s, refusef("%s was closed with all of %s, so nothing was pushed; reopen it there, or land more work to get a new one", s.pull.URL, p.Run.Branch)
	case forge.Merged:
		s.base, s.commits = s.pull.Base, nil
	}
	return s, err
}

// beyond returns the commits of the branch that the forge's base lacks.
func (p Proposal) beyond(ctx context.Context, c *forgeclient.Client, remote git.Remote, base string) ([]git.Entry, error) {
	if base == p.Run.Branch {
		return nil, fmt.Errorf(`%s cannot be merged into itself; name another branch with --base`, base)
	}
	tip, err := c.Branch(ctx, base)
	if forge.CodeOf(err) == forge.NotFound {
		return nil, fmt.Errorf(`%s has no branch %q to merge into; push it with "git push %s %[2]s", or name another with --base`, c.Address, base, remote.Name)
	}
	if err == nil {
		err = remote.Fetch(ctx, tip)
	}
	if err != nil {
		return nil, err
	}
	return p.repo.History.Between(ctx, tip, p.Commit)
}

// ended returns a pull request that had all of the branch, a merged one first; or none. One into another base than is named does not count.
func (p Proposal) ended(ctx context.Context, c *forgeclient.Client, remote git.Remote, named string) (found forge.Pull, _ error) {
	all, err := c.Pulls(ctx, forge.Filter{State: forge.Closed, Head: p.Run.Branch})
	for _, old := range all {
		// Others may have added commits. A forge that no longer has the head cannot show that it had ours.
		if cmp.Or(named, old.Base) != old.Base || remote.Fetch(ctx, old.Commit) != nil {
			continue
		}
		if had, err := p.repo.History.Contains(ctx, old.Commit, p.Commit); err != nil {
			return forge.Pull{}, err
		} else if had && old.State == forge.Merged {
			return old, nil
		} else if had && found.Number == 0 {
			found = old
		}
	}
	return found, err
}
