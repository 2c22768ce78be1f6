package pool

import (
	"context"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"github.com/loop/loop/runner/internal/sys/git"
	"github.com/loop/loop/runner/internal/sys/proc"
	"github.com/loop/loop/runner/internal/toolchain"
	"github.com/loop/loop/runner/state"
)

// A HookTrial is a run of the pre-commit hook, with what Commit changes staged on Base.
type HookTrial struct {
	Hook         git.Hook
	Owner        string
	Branch       string // The worktree seems to be on this branch.
	Base, Commit string
	Log          io.Writer
}

// A HookResult is what a hook did.
type HookResult struct {
	Refusal  *state.Refusal
	Rewrites map[string]git.File // The hook has rewritten these files, which were staged before or by it.
	// MissingProgram is set, along with Refusal, if the hook could not run some program. It is equal for the same fault in any worktree.
	MissingProgram string
}

// Unusable returns the refusal as a fault of the environment, with what to do about it.
func (r HookResult) Unusable(hook git.Hook) error {
	if r.MissingProgram != "" {
		return unusable(hook, errors.New("it needs a program that is missing"), r.Refusal.Detail)
	}
	return unusable(hook, errors.New("it fails with nothing staged"), r.Refusal.Detail)
}

// TryHook runs a hook. It is an error if a worktree does not have that.
func (p *Pool) TryHook(ctx context.Context, t HookTrial) (r HookResult, err error) {
	unready, err := p.withSlot(ctx, Trial{Owner: t.Owner, Base: t.Base, Commit: t.Commit, Log: t.Log}, func(s *Slot) (err error) {
		r, err = s.runHook(ctx, t)
		return err
	})
	if unready != nil {
		r.Refusal = unready
	}
	return r, err
}

// CheckHook runs a hook on a commit with nothing staged. One that fails so would refuse every task, so the error says what to do.
func (p *Pool) CheckHook(ctx context.Context, hook git.Hook, owner, commit string, log io.Writer) error {
	r, err := p.TryHook(ctx, HookTrial{Hook: hook, Owner: owner, Branch: "loop/" + owner, Base: commit, Commit: commit, Log: log})
	if r.Refusal != nil && err == nil {
		return r.Unusable(hook)
	}
	return err
}

func unusable(hook git.Hook, why error, output string) error {
	lines := strings.Split(output, "\n")
	return fmt.Errorf("the pre-commit hook %s cannot run in a worktree: %w\n\n    %s\n\n"+
		`In loop.yaml, have "setup" under "test" make what it needs, or list that as "copy" under "worktrees"; "hooks: false" there lands without it`,
		hook.Path, why, strings.Join(lines[max(0, len(lines)-15):], "\n    "))
}

// cannotRun matches a shell's complaint with the program's name, and without the line number before that.
var cannotRun = regexp.MustCompile(`(?i)[^\s:]+: (?:(?:command )?not found|no such file|permission denied)`)

func (s *Slot) runHook(ctx context.Context, t HookTrial) (r HookResult, err error) {
	repo := s.pool.Repo
	w, sound := repo.Worktrees.Open(s.Dir)
	if !sound {
		return r, errors.New("set-up has broken the worktree " + s.Dir)
	}
	err = w.StageForHook(ctx, t.Hook, t.Branch, t.Base)
	if errors.Is(err, git.ErrHookMissing) {
		return r, unusable(t.Hook, err, "It is not committed, and set-up does not make it.")
	}
	if err != nil {
		return r, err
	}
	fmt.Fprintf(t.Log, "$ %s\n", t.Hook.Path)
	output, status, errRun := s.execute(ctx, t.Hook.Command(), append(s.Env(), "NO_COLOR=1"), t.Log)
	staged, err := w.Staged(ctx, t.Commit)
	switch {
	case errors.Is(errRun, proc.ErrTimeout):
		return HookResult{Refusal: &state.Refusal{Reason: "the pre-commit hook " + errRun.Error(), Detail: output}}, err
	case errRun != nil:
		return r, errRun
	case err != nil:
		return r, err
	case status == 126 || status == 127:
		r.MissingProgram = fmt.Sprint(status, cannotRun.FindAllString(strings.ReplaceAll(output, s.Dir, ""), -1))
		r.Refusal = &state.Refusal{Reason: "the pre-commit hook fails on a program that it cannot run", Detail: output}
		return r, nil
	case status != 0:
		r.Refusal = &state.Refusal{Reason: "the pre-commit hook fails", Detail: output}
	}
	tree, err := w.Snapshot(ctx, toolchain.Leftovers())
	if err != nil {
		return r, err
	}
	own, errOwn := repo.Changes(t.Base, t.Commit)
	changes, errChanges := repo.Changes(t.Commit, tree)
	r.Rewrites = map[string]git.File{}
	for _, c := range changes {
		if slices.Contains(staged, c.Path) || slices.ContainsFunc(own, func(o git.Change) bool { return o.Path == c.Path }) {
			r.Rewrites[c.Path] = c.To
		}
	}
	return r, errors.Join(errOwn, errChanges)
}
