package pool

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/loop/loop/runner/internal/git"
	"github.com/loop/loop/runner/internal/judge"
	"github.com/loop/loop/runner/internal/proc"
	"github.com/loop/loop/runner/internal/testrun"
	"github.com/loop/loop/runner/state"
)

// neverWork is what tools leave behind even where no .gitignore says so.
var neverWork = []string{"node_modules/", ".venv/", ".tox/", "*.egg-info/", "__pycache__/", ".pytest_cache/"}

// dependencies survive between commits. Those that may as well be a project's own folders do so only if git ignores them.
var dependencies = []string{"node_modules/", ".venv/", ".tox/", "*.egg-info/", "venv/", "vendor/", "target/"}

// A Slot is one worktree. It belongs to its holder.
type Slot struct {
	Dir string

	pool    *Pool
	owner   string // guarded by the pool's lock
	used    bool   // by this owner
	setUpAt string // the commit for which set-up still holds; "" if it must run again
}

// Run runs commands on the commit that the slot was prepared at.
func (s *Slot) Run(ctx context.Context, commands []string, log io.Writer) (testrun.Reports, error) {
	return testrun.Bench{Dir: s.Dir, Limit: s.pool.Limit, Log: log}.Run(ctx, commands)
}

// Prepare puts the slot at a commit, set up. Ignored files stay only if the same holder left them.
func (s *Slot) Prepare(ctx context.Context, commit string, log io.Writer) error {
	stale, err := s.needsSetup(commit)
	if err != nil {
		return err
	}
	w, sound := s.pool.Repo.Worktree(s.Dir)
	if sound {
		if err = w.Checkout(ctx, commit, neverWork); err == nil && (stale || !s.used) {
			err = w.RemoveIgnored(ctx, dependencies)
		}
	}
	if !sound || err != nil && ctx.Err() == nil { // whatever is wrong with it, a new one is right
		if w, err = s.pool.Repo.AddWorktree(ctx, s.Dir, commit); err == nil {
			stale, err = len(s.pool.Setup) > 0, w.Checkout(ctx, commit, nil)
		}
	}
	if s.used = err == nil; err != nil || !stale {
		return err
	}
	s.setUpAt = ""
	if err := s.setUp(ctx, log); err != nil {
		return err
	}
	// What set-up made beside dependencies may come from the sources, and holds for this commit alone.
	visible, errVisible := w.Disown(ctx, neverWork)
	made, errMade := w.Untracked(ctx, slices.Concat(neverWork, dependencies))
	if err = errors.Join(errVisible, errMade); err == nil && visible+len(made) == 0 {
		s.setUpAt = commit
	}
	return err
}

// needsSetup reports whether set-up has not run here yet, or ran for other dependencies.
func (s *Slot) needsSetup(commit string) (bool, error) {
	if len(s.pool.Setup) == 0 || s.setUpAt == "" {
		return len(s.pool.Setup) > 0, nil
	}
	return s.pool.manifestsDiffer(s.setUpAt, commit)
}

func (p *Pool) manifestsDiffer(a, b string) (bool, error) {
	changes, err := p.Repo.Changes(a, b)
	return slices.ContainsFunc(changes, func(c git.Change) bool { return judge.IsManifest(c.Path) }), err
}

// A SetupError is a set-up command that failed.
type SetupError struct {
	Command, Output string
}

func (e *SetupError) Error() string {
	return fmt.Sprintf("the set-up command `%s` fails: %s", e.Command, proc.LastLine(e.Output))
}

// Refusal returns the error as a judgement.
func (e *SetupError) Refusal() *state.Refusal {
	return &state.Refusal{Reason: fmt.Sprintf("the set-up command `%s` fails", e.Command), Detail: e.Output}
}

func (s *Slot) setUp(ctx context.Context, log io.Writer) error {
	for _, command := range s.pool.Setup {
		fmt.Fprintf(log, "$ %s\n", command)
		var output proc.Excerpt
		status, err := proc.Run(ctx, proc.Command{
			Args: []string{"sh", "-c", command}, Dir: s.Dir, Env: []string{"CI=1"}, Stdout: io.MultiWriter(&output, log), Limit: s.pool.Limit,
		})
		if err != nil {
			return fmt.Errorf("the set-up command `%s`: %w", command, err)
		}
		if status != 0 {
			return &SetupError{command, cmp.Or(output.String(), fmt.Sprintf("exit status %d", status))}
		}
	}
	return nil
}

// Snapshot returns the tree of the worktree at dir, or "" if that is gone.
func Snapshot(ctx context.Context, repo *git.Repo, dir string) (string, error) {
	w, ok := repo.Worktree(dir)
	if !ok {
		return "", nil
	}
	return w.Snapshot(ctx, neverWork)
}
