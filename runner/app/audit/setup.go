package audit

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/loop/loop/runner/internal/sys/pool"
	"github.com/loop/loop/runner/internal/sys/proc"
	"github.com/loop/loop/runner/internal/sys/sandbox"
)

// replayAll gets consent, and replays the landings that hold so far. They run side by side, in worktrees that it then removes.
func replayAll(ctx context.Context, s *subject, o Options) (err error) {
	claims := slices.DeleteFunc(slices.Clone(s.claims), func(c *claim) bool { return c.entry().Verdict != Holds })
	var commands []string
	for _, c := range claims {
		commands = append(commands, c.commands()...)
	}
	if len(commands) == 0 {
		return nil
	}
	slices.Sort(commands)
	worktrees := pool.New(s.repo, "", poolName, o.Config)
	setup, err := setupCommands(worktrees, s.tip, claims)
	if err != nil {
		return err
	}
	shown := slices.Concat(sandbox.Exemptions(o.Config.Sandbox, s.repo.Root), setup, slices.Compact(commands))
	if err := proc.AskConsent(o.Consent, shown); err != nil {
		return err
	}

	worktrees.Folder, err = os.MkdirTemp("", "loop-audit-")
	if err != nil {
		return err
	}
	defer func() {
		errWorktrees := worktrees.Remove(context.WithoutCancel(ctx))
		errFolder := os.RemoveAll(worktrees.Folder)
		err = errors.Join(err, errWorktrees, errFolder)
	}()
	if err := checkEnvironment(ctx, worktrees, claims); err != nil {
		return err
	}

	r := replayer{subject: s, executor: newExecutor(worktrees, s.claims)}
	jobs, jobCtx := errgroup.WithContext(ctx)
	jobs.SetLimit(max(1, o.Config.Jobs))
	for _, c := range claims {
		jobs.Go(func() error {
			if err := r.replay(jobCtx, c); err != nil {
				return fmt.Errorf("cannot replay %.12s: %w", c.commit.ID, err)
			}
			return nil
		})
	}
	return jobs.Wait()
}

// setupCommands returns all that set-up runs on the commits on which claims are replayed.
func setupCommands(worktrees *pool.Pool, tip string, claims []*claim) ([]string, error) {
	commits := []string{tip}
	for _, c := range claims {
		commits = append(commits, c.commit.ID, c.base(), c.evidence.Red, c.evidence.FailsOn, c.evidence.Strength.Commit)
	}
	var all []string
	for _, commit := range commits {
		if commit == "" {
			continue
		}
		commands, err := worktrees.SetupCommands(commit)
		if err != nil {
			return nil, err
		}
		unseen := slices.DeleteFunc(slices.Clone(commands), func(command string) bool { return slices.Contains(all, command) })
		all = append(all, unseen...)
	}
	return all, nil
}

// checkEnvironment finds what would make every proof seem false.
// It settles the set-up as a run does, on the latest landing that names a suite.
func checkEnvironment(ctx context.Context, worktrees *pool.Pool, claims []*claim) error {
	if _, err := worktrees.Repo.CheckLFS(ctx); err != nil {
		return err
	}
	for _, c := range slices.Backward(claims) {
		if len(c.evidence.Suite) > 0 {
			return settleSetup(ctx, worktrees, c.commit.ID, c.evidence.Suite)
		}
	}
	return nil
}

func settleSetup(ctx context.Context, worktrees *pool.Pool, commit string, suite []string) error {
	if setup, err := worktrees.SetupCommands(commit); len(setup) == 0 || err != nil {
		return err
	}
	slot := worktrees.Hold(commit, "")
	defer worktrees.Release(commit)
	_, err := slot.PrepareFirst(ctx, commit, suite, io.Discard)
	return err
}
