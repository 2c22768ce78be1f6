package pull

import (
	"context"

	"github.com/loop/loop/runner/internal/sys/git"
	"github.com/loop/loop/runner/internal/sys/leak"
)

// checkNoLeak refuses to publish commits with a secret. A person may have made one, or the secret was not set when the work landed.
func (p Proposal) checkNoLeak(ctx context.Context, commits []git.Entry) error {
	leaks, err := leak.InCommits(ctx, p.repo, commits)
	if len(leaks) > 0 {
		return refusef("nothing was pushed, because the commits of %s hold a secret: %s\n"+
			"  Take it out of the branch's history, or replace the secret with a new one, and ask again", p.Run.Branch, leaks)
	}
	return err
}
