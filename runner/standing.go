package runner

import (
	"context"

	"github.com/loop/loop/runner/internal/agent/standing"
)

// readStandingRules takes them from the user's checkout, since a worktree lacks those that are uncommitted or ignored.
func (r *run) readStandingRules(ctx context.Context) error {
	files, err := r.repo.Checkout.Files(ctx)
	if err != nil {
		return err
	}
	r.ruleFiles = standing.Read(r.repo.Root, append(files, r.documents...))
	for name, content := range r.ruleFiles {
		r.ruleFiles[name] = r.mask.Text(content)
	}
	return nil
}
