package runners

import (
	"cmp"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/loop/loop/runner/internal/sys/printed"
	"github.com/loop/loop/runner/internal/toolchain"
	"github.com/loop/loop/runner/internal/toolchain/results"
)

// neverRan is for a command that was to end in a runner. What stopped it earlier is not a failed test.
func (r *report) neverRan(in invocation) {
	if in.isWrapper() {
		return
	}
	r.Runner = in.runner.name()
	if notInstalled().MatchString(r.Output) {
		r.Faults = append(r.Faults, results.Fault{Kind: results.MissingProgram, ID: r.ID(), Summary: printed.LastLine(r.Output)})
	}
}

var (
	// noProgram matches make's words for a missing program, since make does not pass on the shell's status.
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
	fault := r.exitFault(fmt.Sprintf("`%s` exits with status %d", r.Command, status))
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
		fault = r.noTestsFault()
	case status == 0:
		return
	case lacksProgram(status, r.Output):
		reason := cmp.Or(notFound.FindString(r.Output), printed.LastLine(r.Output))
		fault.Kind = results.MissingProgram
		fault.Summary = fmt.Sprintf("`%s` needs a program that is missing: %s", r.Command, reason)
	case r.Runner == "" && notInstalled().MatchString(r.Output):
		fault.Kind = results.MissingProgram
		fault.Summary = fmt.Sprintf("`%s` needs a program that is missing: %s", r.Command, notInstalled().FindString(r.Output))
	}
	r.addFaults(fault)
}

// noteLaterStep is for a command that fails though its runners were made to exit with 0. While there are no tests,
// a step such as "go vet" may fail for want of code, so then it is a fault that a baseline can excuse.
func (r *report) noteLaterStep(status int) {
	what := fmt.Sprintf("another step exits with status %d", status)
	if len(r.Tests) > 0 {
		r.noteOtherFailure(what)
		return
	}
	fault := r.noTestsFault()
	fault.ID += " (and another step fails)"
	fault.Summary += ", and " + what
	r.addFaults(fault)
}

// lacksProgram reports whether a command failed because the shell could not run a program that is not the project's own.
func lacksProgram(status int, output string) bool {
	cannotRun := status == 126 || status == 127 || noProgram.MatchString(output)
	return cannotRun && !missesOwnScript(output)
}

// missesOwnScript reports whether what the shell did not find is a file of the project.
func missesOwnScript(output string) bool {
	m := notFound.FindStringSubmatch(output)
	if m == nil {
		return false
	}
	return strings.Contains(m[1], "/") && !path.IsAbs(m[1]) && !slices.ContainsFunc(strings.Split(m[1], "/"), toolchain.IsDependencyFolder)
}
