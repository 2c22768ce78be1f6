package testrun

import (
	"maps"
	"slices"
	"strings"

	"github.com/loop/loop/runner/internal/shell"
	"github.com/loop/loop/runner/internal/toolchain"
)

// goOnVariable tells the hooks of [Bench.GoOn].
const goOnVariable = "LOOP_GO_ON"

func (b Bench) goOnSetting() string {
	if b.GoOn {
		return goOnVariable + "=1"
	}
	return goOnVariable + "="
}

// MayHideMore reports whether the command's failures may have kept something else from running, or from showing.
// If they are all excused, only another run with [Bench.GoOn] shows whether the rest is sound.
func (r Report) MayHideMore(tree toolchain.Tree) (bool, error) {
	if !r.stopped || r.Runner == "" {
		return false, nil
	}
	reached, err := toolchain.Reach([]string{r.Command}, tree)
	if err != nil {
		return false, err
	}
	return r.hasGoMain || !isOneRunner(r.Command, slices.Collect(maps.Keys(reached.Lines()))), nil
}

// isOneRunner reports whether all the work of a command, given the lines that it reaches, is one call of a known runner.
func isOneRunner(command string, lines []string) bool {
	calls := workingCalls(Unmasked(command))
	if len(calls) != 1 {
		return false
	}
	if isKnownRunner(calls[0]) {
		return true
	}
	// With an option, such as --workspaces, it may run more than one recipe or script.
	hasOptions := slices.ContainsFunc(calls[0].Args(), func(arg string) bool { return strings.HasPrefix(arg, "-") })
	lines = slices.DeleteFunc(lines, func(line string) bool { return line == command || line == "" })
	if hasOptions || len(lines) != 1 || !leadsOn(calls[0]) {
		return false
	}
	calls = workingCalls(stepOf(lines[0]))
	return len(calls) == 1 && isKnownRunner(calls[0])
}

func isKnownRunner(call shell.Call) bool {
	in, known := invoked(call, "")
	return known && !isPackageScript(in)
}

// workingCalls returns the calls of a command that do more than print, tidy up or work out an argument.
func workingCalls(command string) []shell.Call {
	c, _ := shell.Parse(command)
	return slices.DeleteFunc(c.Calls, func(call shell.Call) bool { return call.Captured || roleOf(call.Args()) == shell.Housekeeping })
}
