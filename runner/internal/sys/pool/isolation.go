package pool

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/loop/loop/runner/internal/sys/git"
	"github.com/loop/loop/runner/internal/sys/proc"
	"github.com/loop/loop/runner/internal/sys/secrets"
	"github.com/loop/loop/runner/internal/toolchain"
)

// A checkoutCache caches what a pool knows of the user's checkout.
type checkoutCache struct {
	mu    sync.Mutex
	known *toolchain.Checkout
}

// checkoutRoots returns the user's checkout and, if that is a linked worktree, the main one.
func (p *Pool) checkoutRoots() []string {
	roots := []string{p.Repo.Root}
	if filepath.Base(p.Repo.Common) == ".git" {
		roots = append(roots, filepath.Dir(p.Repo.Common))
	}
	return slices.Compact(roots)
}

func (p *Pool) readCheckout(ctx context.Context) (toolchain.Checkout, error) {
	p.checkout.mu.Lock()
	defer p.checkout.mu.Unlock()
	if p.checkout.known != nil {
		return *p.checkout.known, nil
	}
	var tracked []string
	head, err := p.Repo.Resolve(ctx, "HEAD")
	if err == nil && head != "" { // A checkout without a commit tracks nothing.
		tracked, err = p.Repo.Paths(head)
		if err != nil {
			return toolchain.Checkout{}, err
		}
	}
	if err := ctx.Err(); err != nil {
		return toolchain.Checkout{}, err
	}
	p.checkout.known = new(toolchain.NewCheckout(p.checkoutRoots(), tracked))
	return *p.checkout.known, nil
}

// An inheritedEnv is what a slot's processes get from the user's checkout and environment.
type inheritedEnv struct {
	checkout                      toolchain.Checkout
	testVariables, agentVariables []string // Tests and agents may see these variables of loop's own environment.
}

// isolate gives the slot what its variables need in order to keep its processes to its own files.
func (s *Slot) isolate(ctx context.Context) (err error) {
	s.checkout, err = s.pool.readCheckout(ctx)
	if err != nil {
		return err
	}
	s.testVariables = variablesWhere(os.Environ(), func(name string) bool { return !secrets.IsKey(ctx, name) })
	s.agentVariables = variablesWhere(s.testVariables, proc.NoSecrets(ctx))
	if !s.pool.forAgents() { // In an agent's worktree, the new links would pass for its work.
		if err := s.worktree(nil).RedirectLinks(); err != nil {
			return err
		}
	}
	return s.worktree(nil).WriteEnvFiles()
}

func (s *Slot) worktree(inherited []string) toolchain.Worktree {
	return toolchain.Worktree{Dir: s.Dir, State: s.Dir + git.StateSuffix, Temp: s.temp, Checkout: s.checkout, Inherited: inherited}
}

func variablesWhere(env []string, wanted func(name string) bool) []string {
	return slices.DeleteFunc(slices.Clone(env), func(variable string) bool {
		name, _, _ := strings.Cut(variable, "=")
		return !wanted(name)
	})
}

// builtName names the saved commit at which a worktree's build folders were made.
const builtName = "built"

// invalidateBuilds keeps what was built at a worktree's last commit from counting for its new one.
func (p *Pool) invalidateBuilds(ctx context.Context, w git.Worktree, commit string) error {
	var last string
	w.LoadState(builtName, &last)
	if last == commit {
		return nil
	}
	paths, err := p.Repo.Paths(commit)
	if err != nil {
		return err
	}
	changed := paths // The last commit may be unknown, or pruned.
	if changes, err := p.Repo.Changes(last, commit); last != "" && err == nil {
		changed = nil
		for _, c := range changes {
			changed = append(changed, c.Path)
		}
	}
	touched, err := toolchain.ForgetBuilds(w.Dir, paths, changed)
	if err != nil {
		return err
	}
	if touched {
		// That brings the index up to date, or else the next checkout would write those files again.
		if _, err := w.Edited(ctx); err != nil {
			return err
		}
	}
	return w.SaveState(builtName, commit)
}
