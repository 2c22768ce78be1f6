// Package runners knows the test runners, each in a file of its own: how a command calls one, how such a
// call is narrowed to some tests, which hook records it, and how that record is read.
//
// It starts no process, and it must not know what a result proves.
package runners

import (
	"slices"
	"strings"

	"github.com/loop/loop/runner/internal/sys/shell"
)

// A runner is a test program whose results can be read test by test.
// A new one is one more entry in runners and in recorders, and a hook.
type runner interface {
	name() string
	// match returns how many of a call's first words invoke this runner, or 0.
	match(args []string) int
	// owns reports whether the runner's convention names a file as one of tests.
	owns(file string) bool
	// isSwitch reports whether an option is known to take no value.
	isSwitch(option string) bool
	// narrow returns a command for just these paths, or "". The suite is the project's own call of the runner.
	narrow(suite invocation, paths []string) string
	// read adds the results of one call to a report that has no others.
	read(c call, r *report)
}

var runners = []runner{goTest{}, pytest{}, unittest{}, vitest, jest, mocha{}, nodeTest{}, packageScript{}, cargo{}, maven{}, gradle{}}

// An invocation is a call of a known runner in a command.
type invocation struct {
	shell.Call
	runner  runner
	command string
	program int // the word that names the runner, or what launches it
	words   int // that invoke the runner
}

func invoked(call shell.Call, command string) (invocation, bool) {
	args := call.Args()
	first := shell.Unwrap(args)
	starts := []int{first}
	if launched := first + launcher(args[first:]); launched > first {
		starts = append(starts, launched)
	}
	for _, start := range starts {
		for _, r := range runners {
			if words := r.match(args[start:]); words > 0 {
				return invocation{call, r, command, start, start + words}, true
			}
		}
	}
	return invocation{}, false
}

func invocations(c shell.Command, command string) []invocation {
	var all []invocation
	for _, call := range c.Calls {
		if in, known := invoked(call, command); known {
			all = append(all, in)
		}
	}
	return all
}

// recognise returns the runners in a chain of &&, where it is certain in which folder each runs.
func recognise(command string) []invocation {
	if c, _ := shell.Parse(command); c.Straight {
		return invocations(c, command)
	}
	return nil
}

// watchable reports whether a failed test is a failure of the command. In "! go test" it is not.
func watchable(c shell.Command, named []invocation) bool {
	return c.Plain && !slices.ContainsFunc(named, func(in invocation) bool { return in.Captured })
}

// before returns the command up to an offset in the call, less the runners that come earlier.
func (in invocation) before(end int) string {
	text := in.command[:end]
	for _, other := range slices.Backward(recognise(in.command)) {
		if other.Start < in.Start {
			_, rest, _ := strings.Cut(text[other.Words[len(other.Words)-1].End:], "&&")
			text = text[:other.Start] + strings.TrimLeft(rest, " ")
		}
	}
	return text
}

// head returns the command up to the runner's first argument.
func (in invocation) head() string { return in.before(in.Words[in.words-1].End) }

// operands returns which words are the paths of tests. One that may be an option's value is not.
func (in invocation) operands() []int {
	var operands []int
	args := in.Args()
	for i := in.words; i < len(args); i++ {
		previous := args[i-1]
		isValue := strings.HasPrefix(previous, "-") && !strings.Contains(previous, "=") && !in.runner.isSwitch(previous)
		if !strings.HasPrefix(args[i], "-") && !isValue && args[i] != "" && !slices.Contains(args[:i], "-args") {
			operands = append(operands, i)
		}
	}
	return operands
}

// options returns the call's arguments as they were written, less its operands. At worst, one that stays runs more tests.
func (in invocation) options() string {
	var kept strings.Builder
	for i, operands := in.words, in.operands(); i < len(in.Words); i++ {
		if !slices.Contains(operands, i) {
			kept.WriteString(" " + in.command[in.Words[i].Start:in.Words[i].End])
		}
	}
	return kept.String()
}

// hasOption reports whether any of the options is among args, with or without "=value".
func hasOption(args []string, options ...string) bool {
	return slices.ContainsFunc(args, func(arg string) bool {
		name, _, _ := strings.Cut(arg, "=")
		return slices.Contains(options, name)
	})
}

// optionValue returns the value of the first such option, or "".
func optionValue(args []string, option string) string {
	for i, arg := range args {
		if value, is := strings.CutPrefix(arg, option+"="); is {
			return value
		} else if arg == option && i+1 < len(args) {
			return args[i+1]
		}
	}
	return ""
}
