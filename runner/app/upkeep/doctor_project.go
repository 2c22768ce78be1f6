package upkeep

import (
	"context"
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/loop/loop/runner/internal/proof"
	"github.com/loop/loop/runner/internal/sys/git"
	"github.com/loop/loop/runner/internal/sys/pool"
	"github.com/loop/loop/runner/internal/sys/secrets"
	"github.com/loop/loop/runner/internal/toolchain"
	"github.com/loop/loop/runner/internal/toolchain/results"
	"github.com/loop/loop/runner/internal/toolchain/runners"
)

const doctorSlot = "doctor"

// checkProject does what a run's baseline would, on the user's last commit. Only what has run is reported as passed.
func (d *doctor) checkProject(ctx context.Context, worktrees *pool.Pool) {
	slot := worktrees.Hold(doctorSlot, "")
	defer worktrees.Release(doctorSlot)
	if !d.checkSetup(ctx, worktrees, slot) {
		d.skip("set-up must work first", "tests", "checks", "format", "hook")
		return
	}
	d.checkTests(ctx, worktrees, slot)
	worktrees.Release(doctorSlot) // What follows gets a worktree without the files that the tests have left.
	d.checkChecks(ctx, worktrees)
	d.checkFormatters(ctx, worktrees)
	switch {
	case d.settings.Worktrees.SkipHooks:
		d.skip("the settings land without it", "hook")
	case d.hook == git.Hook{}:
		d.report("hook", nil, "there is no pre-commit hook")
	default:
		d.report("hook", worktrees.CheckHook(ctx, d.hook, doctorSlot, d.head, io.Discard), "%s runs in a worktree", d.hook.Path)
	}
}

func (d *doctor) checkSetup(ctx context.Context, worktrees *pool.Pool, slot *pool.Slot) bool {
	dropped, err := slot.PrepareFirst(ctx, d.head, d.project.Suite.Texts(), io.Discard)
	if setup, failed := errors.AsType[*pool.SetupError](err); failed {
		err = withOutput(setup.Reason+`; mend it, or set "setup" under "test" in loop.yaml`, setup.Output)
	}
	commands, errCommands := worktrees.SetupCommands(d.head)
	if err := errors.Join(err, errCommands); err != nil {
		d.fail("setup", err)
		return false
	}
	var ran []string
	for _, command := range commands {
		if missing := slot.MissingForSetup(command); missing != "" {
			d.skip(command+": "+missing+" is not there yet", "setup")
		} else {
			ran = append(ran, command)
		}
	}
	switch {
	case len(ran) > 0:
		d.report("setup", nil, "%s", strings.Join(ran, "; "))
	case len(commands) == 0 && len(dropped) == 0:
		d.report("setup", nil, "none is needed")
	}
	for _, failure := range dropped {
		d.Report(Finding{"setup", Warning, failure.Error() + "; the suite runs without it, so it is left out"})
	}
	return true
}

func (d *doctor) checkTests(ctx context.Context, worktrees *pool.Pool, slot *pool.Slot) {
	if len(d.project.Suite) == 0 {
		if err := toolchain.CheckUntested(d.repo.Root); err != nil {
			d.fail("tests", err)
		} else {
			d.skip("there is no test runner yet; a run takes the one that a task sets up", "tests")
		}
		return
	}
	reports, err := d.runSuite(ctx, worktrees, slot)
	paths, errPaths := d.repo.Paths(d.head)
	if err := errors.Join(err, errPaths); err != nil {
		d.fail("tests", err)
		return
	}
	reports = slices.DeleteFunc(reports, func(r results.Report) bool {
		if proof.NamesWrongPath(r, nil, paths) {
			text := r.Command + ": " + r.MissingPath + " is not there, which stops a run unless one of its tasks names that"
			d.Report(Finding{"tests", Warning, text})
			return true
		}
		otherFaults := slices.ContainsFunc(r.Faults, func(f results.Fault) bool { return f.Kind != results.NoTests })
		isEmpty := len(r.Tests) == 0 && r.Has(results.NoTests) && !otherFaults
		if isEmpty {
			d.skip(r.Command+": there are no tests yet", "tests")
		}
		return isEmpty
	})
	if len(reports) > 0 {
		d.reportTests(ctx, reports, paths)
	}
}

// runSuite runs the suite, and what fails in it again, and returns the reports of the commands that can run yet.
func (d *doctor) runSuite(ctx context.Context, worktrees *pool.Pool, slot *pool.Slot) (results.Reports, error) {
	reports, err := slot.Run(ctx, d.project.Suite.Texts(), io.Discard)
	if err != nil {
		return nil, err
	}
	trial := pool.Trial{Owner: doctorSlot, Base: d.head, Commit: d.head, Log: io.Discard, Excused: pool.ExcuseAll}
	rechecked, err := worktrees.Recheck(ctx, trial, reports)
	if err != nil {
		return nil, err
	}
	return d.skipAbsent("tests", rechecked.Reports)
}

func (d *doctor) reportTests(ctx context.Context, reports results.Reports, paths []string) {
	var commands []string
	for _, r := range reports {
		commands = append(commands, r.Command)
	}
	baseline, refusal := proof.Baseline(reports, nil, paths)
	errMasked := runners.CheckSuite(reports, d.repo.At(d.head))
	switch {
	case errMasked != nil:
		d.fail("tests", errMasked)
	case refusal != nil:
		const advice = `, in a fresh worktree of your last commit; commit what is missing, or see "test" and "worktrees" in loop.yaml`
		d.fail("tests", withOutput(refusal.Reason+advice, refusal.Detail))
	case len(baseline.Failing) > 0:
		d.Report(Finding{"tests", Warning, reports.Hinted(results.Failure(baseline.Failing) + " already, which is blamed on no task")})
	case baseline.ByExitStatus:
		d.report("tests", nil, "%s: passed, by exit status", strings.Join(commands, "; "))
	default:
		d.report("tests", nil, "%s: %d passed", strings.Join(commands, "; "), baseline.Passed)
	}
	for _, command := range commands {
		if runners.Unmasked(command) != command {
			text := "as written, `" + command + "` can pass although a test fails. loop counts that failure, but your CI may not"
			d.Report(Finding{"tests", Warning, text})
		}
	}
	if hint := secrets.Hint(ctx, d.settings.Keys()); hint != "" && len(baseline.Failing) > 0 {
		d.Report(Finding{"tests", Warning, hint})
	}
}

// skipAbsent reports the commands that cannot run yet, and returns the reports of the others.
func (d *doctor) skipAbsent(check string, reports results.Reports) (results.Reports, error) {
	ran, absent, err := proof.SplitAbsent(reports, nil, proof.Trees{Commit: d.repo.At(d.head), Checkout: toolchain.OnDisk(d.repo.Root)})
	for _, command := range absent {
		d.skip(command+": what it runs is not there yet", check)
	}
	return ran, err
}

func (d *doctor) checkChecks(ctx context.Context, worktrees *pool.Pool) {
	commands, err := proof.WithChanged(d.project.Checks.Texts(), nil)
	if len(commands) == 0 && err == nil {
		d.skip("there is no lint, type, format or build check to run", "checks")
		return
	}
	var reports results.Reports
	if err == nil {
		reports, err = d.try(ctx, worktrees, commands)
	}
	if err == nil {
		reports, err = d.skipAbsent("checks", reports)
	}
	if err != nil {
		d.fail("checks", err)
		return
	}
	d.reportEach("checks", reports, "it holds no landing until it passes")
}

// checkFormatters tries each formatter on one file.
func (d *doctor) checkFormatters(ctx context.Context, worktrees *pool.Pool) {
	paths, err := d.repo.Paths(d.head)
	var commands []string
	for _, formatter := range d.project.Formatters {
		i := slices.IndexFunc(paths, func(file string) bool { return toolchain.IsSource(file) && formatter.Takes(file) })
		if formatter.Command == "" || i < 0 {
			continue
		}
		calls, errCalls := formatter.Calls(paths[i : i+1])
		commands = append(commands, calls...)
		err = errors.Join(err, errCalls)
	}
	var reports results.Reports
	if err == nil {
		reports, err = d.try(ctx, worktrees, commands)
	}
	if err != nil {
		d.fail("format", err)
		return
	}
	d.reportEach("format", reports, "files may land unformatted")
}

func (d *doctor) try(ctx context.Context, worktrees *pool.Pool, commands []string) (results.Reports, error) {
	r, err := worktrees.Try(ctx, pool.Trial{Owner: doctorSlot, Base: d.head, Commit: d.head, Commands: commands, Log: io.Discard})
	return r.Reports, err
}

// reportEach warns of each command that fails, with what follows from that.
func (d *doctor) reportEach(check string, reports results.Reports, consequence string) {
	var passed []string
	for _, r := range reports {
		if r.Passed() {
			passed = append(passed, r.Command)
			continue
		}
		text := results.Reports{r}.Hinted("`" + r.Command + "` fails already, so " + consequence)
		d.Report(Finding{check, Warning, withOutput(text, r.Output).Error()})
	}
	if len(passed) > 0 {
		d.report(check, nil, "%s", strings.Join(passed, "; "))
	}
}

func withOutput(text, output string) error {
	lines := strings.Split(strings.TrimSpace(output), "\n")
	return errors.New(text + "\n" + strings.Join(lines[max(0, len(lines)-8):], "\n"))
}
