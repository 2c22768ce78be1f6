package runners

import (
	"maps"
	"slices"
	"strings"

	"github.com/loop/loop/runner/internal/sys/shell"
	"github.com/loop/loop/runner/internal/toolchain"
	"github.com/loop/loop/runner/internal/toolchain/results"
)

// goOnVariable tells the hooks of [Command.GoOn].
const goOnVariable = "LOOP_GO_ON"

func goOnSetting(goOn bool) string {
	if goOn {
		return goOnVariable + "=1"
	}
	return goOnVariable + "="
}

// MayHideMore reports whether the command's failures may have kept something else from running, or from showing.
// If they are all excused, only another run with [Command.GoOn] shows whether the rest is sound.
func MayHideMore(r results.Report, tree toolchain.Tree) (bool, error) {
	if !r.Stopped || r.Runner == "" {
		return false, nil
	}
	reached, err := toolchain.Reach([]string{r.Command}, tree)
	if err != nil {
		return false, err
	}
	return r.MayFailAfterTests || !isOneRunner(r.Command, slices.Collect(maps.Keys(reached.Lines()))), nil
}

// isOneRunner reports whether all the work of a command, given the lines that it reaches, is one call of a known runner.
func isOneRunner(command string, lines []string) bool {
	call, isOne := onlyCall(Unmasked(command))
	if !isOne {
		return false
	}
	if isKnownRunner(call) {
		return endsWithItsTests(call)
	}
	// With an option, such as --workspaces, it may run more than one recipe or script.
	hasOptions := slices.ContainsFunc(call.Args(), func(arg string) bool { return strings.HasPrefix(arg, "-") })
	lines = slices.DeleteFunc(lines, func(line string) bool { return line == command || line == "" })
	if hasOptions || len(lines) != 1 || !startsOtherSteps(call) {
		return false
	}
	call, isOne = onlyCall(stepOf(lines[0]))
	return isOne && isKnownRunner(call) && endsWithItsTests(call)
}

// onlyCall returns the call that does all the work of a step. A step with a variable has none, since a loop or make may repeat it with other values.
func onlyCall(step string) (shell.Call, bool) {
	calls := workingCalls(step)
	if len(calls) != 1 || strings.Contains(step, "$") {
		return shell.Call{}, false
	}
	return calls[0], true
}

// endsWithItsTests reports whether a call of a known runner has nothing left to do once its tests have failed.
func endsWithItsTests(call shell.Call) bool {
	in, _ := asInvocation(call, "")
	if tool, ok := in.runner.(buildTool); ok {
		return tool.endsWithItsTests(in)
	}
	return true
}

func isKnownRunner(call shell.Call) bool {
	in, known := asInvocation(call, "")
	return known && !in.isWrapper()
}

// workingCalls returns the calls of a command that do more than print, tidy up or work out an argument.
func workingCalls(command string) []shell.Call {
	c, _ := shell.Parse(command)
	return slices.DeleteFunc(c.Calls, func(call shell.Call) bool { return call.Captured || roleOf(call.Args()) == shell.Housekeeping })
}
