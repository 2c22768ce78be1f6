package pool

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/loop/loop/runner/internal/disk"
	"github.com/loop/loop/runner/internal/git"
	"github.com/loop/loop/runner/internal/proc"
	"github.com/loop/loop/runner/internal/toolchain"
	"github.com/loop/loop/runner/internal/toolchain/testrun"
	"github.com/loop/loop/runner/state"
)

// A SetupError says that a worktree cannot be made ready at a commit, which may be that commit's fault.
type SetupError struct {
	Reason, Output string
	command        string // that failed, if that is why
}

func (e *SetupError) Error() string { return e.Reason + ": " + proc.LastLine(e.Output) }

// Refusal returns the error as a judgement.
func (e *SetupError) Refusal() *state.Refusal {
	return &state.Refusal{Reason: e.Reason, Detail: e.Output}
}

// SetupCommands returns what set-up runs on a commit.
func (p *Pool) SetupCommands(commit string) ([]string, error) {
	if p.setup != nil {
		return p.setup, nil
	}
	project, err := toolchain.Detect(p.Repo.At(commit), toolchain.Given{})
	var commands []string
	for _, step := range project.Setup {
		if !slices.Contains(p.Skipped, step.Command) {
			commands = append(commands, step.Command)
		}
	}
	return commands, err
}

// PrepareFirst is [Slot.Prepare] for a pool that nobody else uses yet. What was detected is only a guess:
// a command that fails is taken out of the pool's set-up, and returned, if a suite shows that it can run without it.
func (s *Slot) PrepareFirst(ctx context.Context, commit string, suite []string, log io.Writer) (dropped []*SetupError, err error) {
	p := s.pool
	for {
		err = s.Prepare(ctx, commit, log)
		failure, failed := errors.AsType[*SetupError](err)
		if !failed || failure.command == "" || p.setup != nil || len(suite) == 0 {
			break
		}
		dropped = append(dropped, failure)
		p.Skipped = append(p.Skipped, failure.command)
	}
	if err != nil || len(dropped) == 0 {
		return nil, err
	}
	reports, err := s.Run(ctx, suite, log)
	if err != nil {
		return nil, err
	}
	if slices.ContainsFunc(reports, func(r testrun.Report) bool { return len(r.Faults) > 0 }) {
		return nil, dropped[0]
	}
	s.used = false // what the suite left is not to stay
	return dropped, s.Prepare(ctx, commit, log)
}

// setUp runs the commands of a stamp, and leaves that.
func (s *Slot) setUp(ctx context.Context, w git.Worktree, st stamp, log io.Writer) error {
	var had stamp
	w.Recall(stampName, &had)
	before, err := built(ctx, w) // what has survived in a build folder, which may be the tests' work
	if err != nil {
		return err
	}
	st.Builds = had.Builds || before == ""
	if err := w.Remember(stampName, stamp{Commands: st.Commands, Machine: st.Machine, Sources: had.Sources, Builds: st.Builds}); err != nil {
		return err
	}
	var serves bool
	failure := s.runSetup(proc.Noticing(ctx, &serves), st.Commands, log)
	if serves {
		st.Start = thisStart
	}
	visible, err := w.Disown(ctx, toolchain.Leftovers()) // also after a failure, which an agent may be sent here to mend
	if err := cmp.Or(failure, err); err != nil {
		return err
	}
	after, errAfter := built(ctx, w)
	edited, errEdited := w.Edited(ctx)
	made, errMade := w.Strays(ctx)
	if err := errors.Join(errAfter, errEdited, errMade); err != nil {
		return err
	}
	// What set-up did beside installing dependencies may come from the sources, and holds for this commit alone.
	if st.Builds = after != "" && (st.Builds || after != before); st.Builds || edited || visible > 0 {
		st.Commit = ""
	}
	st.Made = slices.DeleteFunc(made, func(name string) bool {
		return toolchain.IsScratch(filepath.Base(name))
	})
	st.Sources = toolchain.CopiedPackages(s.Dir, st.Made)
	return w.Remember(stampName, st)
}

// built returns a fingerprint of the untracked files that are no dependencies, or "" if there are none.
func built(ctx context.Context, w git.Worktree) (string, error) {
	files, err := w.Untracked(ctx, slices.Concat(toolchain.Leftovers(), toolchain.Dependencies()))
	if len(files) == 0 {
		return "", err
	}
	for i, name := range files {
		files[i] = filepath.Join(w.Dir, name)
	}
	return fingerprint(files), err
}

func (s *Slot) runSetup(ctx context.Context, commands []string, log io.Writer) error {
	for _, command := range commands {
		fmt.Fprintf(log, "$ %s\n", command)
		if missing := s.Awaited(command); missing != "" {
			fmt.Fprintf(log, "(not run: %s is not there yet)\n", missing)
			continue
		}
		output, status, err := s.execute(ctx, []string{"sh", "-c", command}, s.testEnv(), log)
		if err != nil {
			return fmt.Errorf("the set-up command `%s`: %w", command, err)
		}
		if status != 0 {
			return &SetupError{fmt.Sprintf("the set-up command `%s` fails", command), output, command}
		}
	}
	return nil
}

// Awaited returns what a command of set-up needs, if that is missing because its project is yet to be written.
// Elsewhere a missing file is a fault, which running the command will show.
func (s *Slot) Awaited(command string) string {
	tree := toolchain.OnDisk(s.Dir) // It has no errors.
	missing, _ := toolchain.Missing(tree, command)
	if missing == "" {
		return ""
	}
	inCheckout, _ := toolchain.Missing(toolchain.OnDisk(s.pool.Repo.Root), command)
	tested, _ := toolchain.HasTests(tree)
	if inCheckout != "" && (!tested || strings.HasPrefix(command, "cd ")) {
		return missing
	}
	return ""
}

// execute runs a program in the slot. A failure for want of space is an error.
func (s *Slot) execute(ctx context.Context, args, env []string, log io.Writer) (output string, status int, err error) {
	var excerpt proc.Excerpt
	stopWatching := s.watchDisk()
	status, err = proc.Run(ctx, proc.Command{Args: args, Dir: s.Dir, Env: env, Stdout: io.MultiWriter(&excerpt, log), Limit: s.pool.Limit, Idle: s.pool.idle})
	err = cmp.Or(stopWatching(), err)
	output = excerpt.String()
	if status != 0 && err == nil {
		return cmp.Or(output, fmt.Sprintf("exit status %d", status)), status, disk.Probe(output, s.Dir, s.temp)
	}
	return output, status, err
}
