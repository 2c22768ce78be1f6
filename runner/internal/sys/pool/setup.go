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

	"github.com/loop/loop/runner/internal/sys/disk"
	"github.com/loop/loop/runner/internal/sys/git"
	"github.com/loop/loop/runner/internal/sys/printed"
	"github.com/loop/loop/runner/internal/sys/proc"
	"github.com/loop/loop/runner/internal/toolchain"
	"github.com/loop/loop/runner/internal/toolchain/results"
	"github.com/loop/loop/runner/state"
)

// A SetupError says that a worktree cannot be made ready at a commit, which may be that commit's fault.
type SetupError struct {
	Reason, Output string
	command        string // This set-up command failed, if any did.
}

func (e *SetupError) Error() string { return e.Reason + ": " + printed.LastLine(e.Output) }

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
		mayDrop := p.setup == nil && len(suite) > 0
		if !failed || failure.command == "" || !mayDrop {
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
	if slices.ContainsFunc(reports, func(r results.Report) bool { return len(r.Faults) > 0 }) {
		return nil, dropped[0]
	}
	s.used = false // What the suite left is not to stay.
	return dropped, s.Prepare(ctx, commit, log)
}

// setUp runs those commands of a stamp that are due, and saves the stamp.
func (s *Slot) setUp(ctx context.Context, w git.Worktree, due setupScope, st stamp, log io.Writer) error {
	var had stamp
	w.LoadState(stampName, &had)
	before, err := buildFingerprint(ctx, w) // What has survived in a build folder may be the tests' work.
	if err != nil {
		return err
	}
	st.Builds = had.Builds || before == ""
	if err := w.SaveState(stampName, stamp{Commands: st.Commands, Machine: st.Machine, Sources: had.Sources, Builds: st.Builds}); err != nil {
		return err
	}
	var serves bool
	noticing := proc.WithDaemonCheck(ctx, &serves)
	var failure error
	next := had.Installs
	if due == setupGenerate {
		st.Installs = had.Installs
		st.Install = had.Install
		st.Sources = had.Sources
		failure = removeGenerated(s.Dir, had.Generated)
	} else {
		next, failure = s.install(noticing, w, &st, before, log)
	}
	if failure == nil && st.generates() {
		failure = s.generate(noticing, w, &st, st.Commands[next:], log)
	}
	if errors.Is(failure, disk.ErrFull) || errors.Is(failure, disk.ErrFilled) { // What it installed may be cut short.
		return errors.Join(failure, w.SaveState(stampName, stamp{}))
	}
	if serves || due == setupGenerate && had.Start == processID {
		st.Start = processID
	}
	visible, err := w.ExcludeUntracked(ctx, toolchain.Leftovers()) // This is needed after a failure too, since an agent may be sent here to mend it.
	if failure != nil {
		return failure
	}
	if err != nil {
		return err
	}
	after, errAfter := buildFingerprint(ctx, w)
	edited, errEdited := w.Edited(ctx)
	made, errMade := leftBySetup(ctx, w)
	if err := errors.Join(errAfter, errEdited, errMade); err != nil {
		return err
	}
	st.Builds = after != "" && (st.Builds || after != before)
	st.Fleeting = st.Builds || edited || visible > 0
	st.Made = made
	if st.Installs == 0 || len(s.pool.inputs) > 0 {
		st.Sources = toolchain.BuiltPackages(s.Dir, made)
	}
	return w.SaveState(stampName, st)
}

// install runs the first commands of a stamp, as far as they seem only to install, and returns how many those are.
// It notes them in the stamp if they did no more than that. The argument before is the earlier [buildFingerprint].
func (s *Slot) install(ctx context.Context, w git.Worktree, st *stamp, before string, log io.Writer) (int, error) {
	count := slices.IndexFunc(st.Commands, func(command string) bool { return !toolchain.IsInstall(command) })
	if count < 0 {
		count = len(st.Commands)
	}
	if args := toolchain.OwnEnvironment(s.Dir, st.Commands); args != nil {
		if _, _, err := s.execute(ctx, args, s.testEnv(), log); err != nil {
			return 0, err
		}
	}
	if err := s.runSetup(ctx, st.Commands[:count], log); err != nil || count == 0 {
		return count, err
	}
	made, errMade := leftBySetup(ctx, w)
	paths, errPaths := s.pool.Repo.Paths(s.commit)
	if err := errors.Join(errMade, errPaths); err != nil {
		return count, err
	}
	st.Install = toolchain.ExamineInstall(s.Dir, st.Commands[:count], paths, made)
	st.Sources = toolchain.BuiltPackages(s.Dir, made)
	if st.Install.Script != "" {
		if len(s.pool.inputs) == 0 {
			fmt.Fprintf(log, "(set-up runs for every commit, since %s may read any file; test.setup_inputs can name those that it reads)\n",
				st.Install.Script)
		}
		return count, nil
	}
	if count < len(st.Commands) { // The others can run without these only if all that these did outlasts a checkout.
		after, errAfter := buildFingerprint(ctx, w)
		edited, errEdited := w.Edited(ctx)
		if err := errors.Join(errAfter, errEdited); err != nil || edited || after != before {
			return count, err
		}
	}
	st.Installs = count
	return count, nil
}

// generate runs the commands that follow the install, and notes in the stamp what they add to the dependencies.
// If they change what was installed, the two parts can no longer be told apart.
func (s *Slot) generate(ctx context.Context, w git.Worktree, st *stamp, commands []string, log io.Writer) error {
	if st.Installs == 0 {
		return s.runSetup(ctx, commands, log)
	}
	installed, errBefore := listDependencies(ctx, w)
	if err := s.runSetup(ctx, commands, log); err != nil {
		return err
	}
	now, errAfter := listDependencies(ctx, w)
	added, intact := now.addedSince(installed)
	isListed := errBefore == nil && errAfter == nil // A server may remove files meanwhile, and a folder may be unreadable.
	if !intact || !isListed {
		st.Installs = 0
	}
	st.Generated = added
	return nil
}

// buildFingerprint returns a fingerprint of the untracked files that are no dependencies, or "" if there are none.
func buildFingerprint(ctx context.Context, w git.Worktree) (string, error) {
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
		if missing := s.MissingForSetup(command); missing != "" {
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

// MissingForSetup returns what a command of set-up needs, if that is missing because its project is yet to be written.
// Elsewhere a missing file is a fault, which running the command will show.
func (s *Slot) MissingForSetup(command string) string {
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
	var excerpt printed.Excerpt
	stopWatching := s.watchDisk()
	status, err = proc.Run(ctx, proc.Command{
		Args: args, Dir: s.Dir, Env: env, Stdout: io.MultiWriter(&excerpt, log), Limit: s.pool.Limit, Idle: s.pool.idle,
	})
	if errFilled := stopWatching(); errFilled != nil {
		err = errFilled
	}
	output = excerpt.String()
	if status != 0 && err == nil {
		return cmp.Or(output, fmt.Sprintf("exit status %d", status)), status, disk.Probe(output, s.Dir, s.temp)
	}
	return output, status, err
}
