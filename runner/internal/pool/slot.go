package pool

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"

	"github.com/loop/loop/runner/internal/git"
	"github.com/loop/loop/runner/internal/judge"
	"github.com/loop/loop/runner/internal/proc"
	"github.com/loop/loop/runner/internal/testrun"
	"github.com/loop/loop/runner/state"
)

// dependencyFolders survive between commits, as does whatever set-up made.
var dependencyFolders = []string{"node_modules/", ".venv/", "venv/", ".tox/", "/target/"}

// neverWork is what tools leave behind even where no .gitignore says so.
var neverWork = []string{"node_modules/", ".venv/", ".tox/", "__pycache__/", ".pytest_cache/"}

// A Slot is one worktree. It belongs to its holder.
type Slot struct {
	Dir string

	pool    *Pool
	owner   string // guarded by the pool's lock
	used    bool   // by this owner
	setUpAt string // the commit at which set-up last passed
}

// Test prepares the slot at a commit and runs commands there.
func (s *Slot) Test(ctx context.Context, commit string, commands []string, log io.Writer) (testrun.Reports, error) {
	if err := s.Prepare(ctx, commit, log); err != nil {
		return nil, err
	}
	return testrun.Bench{Dir: s.Dir, Limit: s.pool.Limit, Log: log}.Run(ctx, commands)
}

// Prepare puts the slot at a commit. Ignored files stay only if the same holder left them.
func (s *Slot) Prepare(ctx context.Context, commit string, log io.Writer) error {
	stale, err := s.needsSetup(commit)
	if err != nil {
		return err
	}
	w, sound := s.pool.Repo.Worktree(s.Dir)
	switch {
	case !sound:
	case s.used && !stale:
		err = w.Checkout(ctx, commit, dependencyFolders)
	default:
		err = w.Scrub(ctx, commit, dependencyFolders)
	}
	if !sound || err != nil && ctx.Err() == nil { // whatever is wrong with it, a new one is right
		if w, err = s.pool.Repo.AddWorktree(ctx, s.Dir, commit); err == nil {
			stale, err = len(s.pool.Setup) > 0, w.Scrub(ctx, commit, nil)
		}
	}
	if s.used = err == nil; err != nil || !stale {
		return err
	}
	s.setUpAt = ""
	if err := s.setUp(ctx, log); err != nil {
		return err
	}
	if err = w.KeepUntracked(ctx); err == nil {
		s.setUpAt = commit
	}
	return err
}

// needsSetup reports whether set-up has not run here yet, or ran for other dependencies.
func (s *Slot) needsSetup(commit string) (bool, error) {
	if len(s.pool.Setup) == 0 || s.setUpAt == "" {
		return len(s.pool.Setup) > 0, nil
	}
	return ManifestsDiffer(s.pool.Repo, s.setUpAt, commit)
}

// ManifestsDiffer reports whether two commits declare or lock different dependencies.
func ManifestsDiffer(repo *git.Repo, a, b string) (bool, error) {
	changes, err := repo.Changes(a, b)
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
