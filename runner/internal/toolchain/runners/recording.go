package runners

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/loop/loop/runner/internal/sys/proc"
	"github.com/loop/loop/runner/internal/sys/shell"
	"github.com/loop/loop/runner/internal/toolchain"
	"github.com/loop/loop/runner/internal/toolchain/results"
)

// A Command is a test command that is about to be run.
type Command struct {
	Text string
	// Root is the folder in which it runs, without symbolic links.
	Root string
	// Scratch is an empty folder for the hooks and their records.
	Scratch string
	// Env has the variables that it is given, beyond this program's own.
	Env []string
	// Log gets the part of the output that a person would read.
	Log io.Writer
	// Reports are globs, from Root, of the JUnit files that it may write.
	Reports []string
	// Tracked has the paths of the commit in Root, if they are known. They may spare a search of that folder.
	Tracked []string
	// GoOn has a runner exit with 0 after failed tests, so that the command's later steps run. See [MayHideMore].
	GoOn bool
}

// A Recording is a command with its hooks in place. The caller runs Script in a
// shell, with Env added and its output sent to Stdout, and then asks for the report.
type Recording struct {
	Script string
	Env    []string
	Stdout io.Writer

	command  Command
	parsed   shell.Command
	named    []invocation
	watch    watch
	junit    junitFiles
	output   *output
	excerpt  proc.Excerpt
	readable io.Writer
}

// An Exit is how a command ended.
type Exit struct {
	Status int
	// Limit says which limit of time or memory ended the command. It is nil if the command ended by itself.
	Limit       error
	OutOfMemory bool
}

// Record writes the hooks for a command into its scratch folder.
func Record(c Command) (*Recording, error) {
	fmt.Fprintf(c.Log, "$ %s\n", c.Text)
	rec := &Recording{Script: Unmasked(c.Text), command: c}
	if rec.Script != c.Text {
		fmt.Fprintln(c.Log, "(run so that a failed test fails the command)")
	}
	rec.parsed, _ = shell.Parse(rec.Script)
	rec.readable = io.MultiWriter(&rec.excerpt, c.Log)
	rec.watch = watch{root: c.Root, scratch: c.Scratch, tracked: c.Tracked, env: c.Env}
	rec.junit = watchJUnit(c.Root, c.Scratch, slices.Concat(c.Reports, usualReports(rec.parsed)))
	rec.output = newOutput(rec.readable, c.Root, rec.watch.mark())
	rec.Stdout = rec.readable
	// Without CI, some runners watch for changes, or write a missing snapshot and pass.
	rec.Env = []string{"CI=1", "PYTHONDONTWRITEBYTECODE=1", "NO_COLOR=1", junitVariable + "=" + rec.junit.own}

	named := invocations(rec.parsed, rec.Script)
	if !watchable(rec.parsed, named) {
		return rec, nil
	}
	variables, err := rec.watch.install(rec.parsed)
	if err != nil {
		return nil, err
	}
	rec.named = named
	rec.Script = rec.watch.script(rec.Script, named)
	rec.Env = slices.Concat(rec.Env, variables, []string{goOnSetting(c.GoOn)})
	rec.Stdout = rec.output
	return rec, nil
}

// Report reads what the command showed, once it has ended. Whatever it adds to the log goes through mask.
func (rec *Recording) Report(exit Exit, mask func(string) string) results.Report {
	rec.output.flush()
	calls := rec.watch.calls()
	for i := range calls {
		calls[i].output = rec.excerpt.String()
		calls[i].show = func(text string) { _, _ = io.WriteString(rec.readable, mask(text)) }
	}
	r := newReport(rec.command.Text)
	r.readCalls(calls, exit.Limit != nil)
	if exit.OutOfMemory {
		fmt.Fprintf(rec.readable, "\nloop ended the command, which %v\n", exit.Limit)
	}
	r.Output = rec.excerpt.String()

	runnersFailures := len(r.Failing())
	r.addUnseen(rec.junit.read(r))
	rec.output.addTAP(&r, calls)
	r.othersFail = len(r.Failing()) > runnersFailures
	for i := range r.Tests { // A parameter may be a path, and the next run is in another worktree.
		r.Tests[i].ID = strings.ReplaceAll(r.Tests[i].ID, rec.command.Root+string(filepath.Separator), "")
	}
	if last, found := rec.finalRunner(); found && r.Runner == "" {
		r.neverRan(last)
	}
	r.explain(exit, calls, rec.command.GoOn)
	return r.Report
}

// finalRunner returns the runner that is the command's last call, if there is one.
func (rec *Recording) finalRunner() (invocation, bool) {
	if len(rec.named) == 0 {
		return invocation{}, false
	}
	last := rec.named[len(rec.named)-1]
	return last, last.Start == rec.parsed.Calls[len(rec.parsed.Calls)-1].Start
}

// lookupEnv returns the value that a variable has for a command which is given env.
func lookupEnv(env []string, name string) string {
	for _, variable := range slices.Backward(env) {
		if value, found := strings.CutPrefix(variable, name+"="); found {
			return value
		}
	}
	return os.Getenv(name)
}

// usualReports returns globs of the JUnit files that a command's programs write without being asked.
func usualReports(c shell.Command) []string {
	var globs []string
	for _, call := range c.Calls {
		args := call.Args()
		for _, glob := range toolchain.Reports(args[shell.Unwrap(args)]) {
			globs = append(globs, path.Join(call.Dir, glob))
		}
	}
	return globs
}

// neverRan is for a command that was to end in a runner. What stopped it earlier is no failed test.
func (r *report) neverRan(in invocation) {
	if isPackageScript(in) {
		return
	}
	r.Runner = in.runner.name()
	if noRunner.MatchString(r.Output) {
		r.Faults = append(r.Faults, results.Fault{Kind: results.MissingProgram, ID: r.ID(), Summary: proc.LastLine(r.Output)})
	}
}

var (
	noRunner = regexp.MustCompile(pythonLacksProgram + "|" + cargoLacksProgram + "|" + nodeLacksProgram)
	// Make does not pass on the shell's status.
	noProgram = regexp.MustCompile(`(?m)^g?make.*\*\*\* .*Error 127$`)
	notFound  = regexp.MustCompile(`(?m)(\S+): (?:command not found|not found|No such file or directory)$`)
)

// explain makes sure that a command which went wrong has a fault or a failed test to show for it.
// If its runners all exited with 0, the failure is another step's, whatever they reported.
func (r *report) explain(exit Exit, calls []call, wentOn bool) {
	status := exit.Status
	allEnded := len(calls) > 0 && !slices.ContainsFunc(calls, func(c call) bool { return !c.ended })
	r.Hooked = allEnded && r.Runner == runnersOf(calls)
	sawEveryFailure := allEnded && !r.othersFail
	allPassed := sawEveryFailure && !slices.ContainsFunc(calls, func(c call) bool { return c.status != 0 })
	fault := results.Fault{Kind: results.Exited, ID: r.ID(), Summary: fmt.Sprintf("`%s` exits with status %d", r.Command, status)}
	switch {
	case exit.OutOfMemory:
		// That a runner left its report unfinished is only an effect, and must not hide the cause.
		r.Faults = slices.DeleteFunc(r.Faults, func(f results.Fault) bool {
			return f.ID == r.ID() || f.Kind == results.Exited || f.Kind == results.NoTests
		})
		fault.Kind = results.OutOfMemory
		fault.Summary = fmt.Sprintf("`%s` %v", r.Command, exit.Limit)
	case exit.Limit != nil:
		fault.Kind = results.TimedOut
		fault.Summary = fmt.Sprintf("`%s` %v", r.Command, exit.Limit)
	case !r.Passed() && (status == 0 || !allPassed):
		r.Stopped = status != 0
		if r.Stopped && sawEveryFailure && wentOn {
			r.noteLaterStep(status)
		}
		return
	case status == 0 && r.Runner != "" && len(r.Tests) == 0:
		fault = r.noTests()
	case status == 0:
		return
	case (status == 126 || status == 127 || noProgram.MatchString(r.Output)) && !missesOwnScript(r.Output):
		reason := cmp.Or(notFound.FindString(r.Output), proc.LastLine(r.Output))
		fault.Kind = results.MissingProgram
		fault.Summary = fmt.Sprintf("`%s` needs a program that is missing: %s", r.Command, reason)
	case r.Runner == "" && noRunner.MatchString(r.Output):
		fault.Kind = results.MissingProgram
		fault.Summary = fmt.Sprintf("`%s` needs a program that is missing: %s", r.Command, noRunner.FindString(r.Output))
	}
	r.addFaults(fault)
}

// noteLaterStep is for a command that fails though its runners were made to exit with 0. While there are no tests,
// a step such as "go vet" may fail for want of code, so then it is a fault that a baseline can excuse.
func (r *report) noteLaterStep(status int) {
	what := fmt.Sprintf("another step exits with status %d", status)
	if len(r.Tests) > 0 {
		r.noteBesides(what)
		return
	}
	fault := r.noTests()
	fault.ID += " (and another step fails)"
	fault.Summary += ", and " + what
	r.addFaults(fault)
}

func (r *report) noTests() results.Fault {
	return results.Fault{Kind: results.NoTests, ID: results.NoTestsID(r.Command), Summary: fmt.Sprintf("`%s` ran no tests", r.Command)}
}

// missesOwnScript reports whether what the shell did not find is a file of the project.
func missesOwnScript(output string) bool {
	m := notFound.FindStringSubmatch(output)
	return m != nil && strings.Contains(m[1], "/") && !path.IsAbs(m[1]) && !slices.ContainsFunc(strings.Split(m[1], "/"), toolchain.IsDependencyFolder)
}
