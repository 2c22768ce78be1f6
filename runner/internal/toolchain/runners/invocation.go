package runners

import (
	"path"
	"slices"
	"strings"

	"github.com/loop/loop/runner/internal/sys/shell"
)

// An invocation is a call of a known runner in a command.
type invocation struct {
	shell.Call
	runner  runner
	command string
	// program is the index of the word that names the runner, or what launches it.
	program int
	// words is how many of the call's first words invoke the runner.
	words int
}

// isWrapper reports whether the call only starts other runners, as "npm test" does.
func (in invocation) isWrapper() bool { return in.runner.hook().recorder == "" }

// asInvocation returns a call as one of a known runner, if it is one.
func asInvocation(call shell.Call, command string) (invocation, bool) {
	args := call.Args()
	first := shell.Unwrap(args)
	starts := []int{first}
	if launched := first + launcher(args[first:]); launched > first {
		starts = append(starts, launched)
	}
	for _, start := range starts {
		for _, r := range knownRunners {
			if words := r.match(args[start:]); words > 0 {
				return invocation{Call: call, runner: r, command: command, program: start, words: start + words}, true
			}
		}
	}
	return invocation{}, false
}

func invocations(c shell.Command, command string) []invocation {
	var all []invocation
	for _, call := range c.Calls {
		if in, known := asInvocation(call, command); known {
			all = append(all, in)
		}
	}
	return all
}

// chainedRunners returns the runners in a chain of &&, where it is certain in which folder each runs.
func chainedRunners(command string) []invocation {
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
	for _, other := range slices.Backward(chainedRunners(in.command)) {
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
		isWord := args[i] != "" && !strings.HasPrefix(args[i], "-")
		if isWord && !isValue && !slices.Contains(args[:i], "-args") {
			operands = append(operands, i)
		}
	}
	return operands
}

// options returns the call's arguments as they were written, less its operands. At worst, one that stays runs more tests.
func (in invocation) options() string {
	var kept strings.Builder
	operands := in.operands()
	for i := in.words; i < len(in.Words); i++ {
		if !slices.Contains(operands, i) {
			kept.WriteString(" " + in.command[in.Words[i].Start:in.Words[i].End])
		}
	}
	return kept.String()
}

// whole returns the command up to the end of the call.
func (in invocation) whole() string { return in.before(in.Words[len(in.Words)-1].End) }

// wordsUpTo returns the call as it was written, from its first word up to the one at end.
func (in invocation) wordsUpTo(end int) string {
	return in.command[in.Words[0].Start:in.Words[end-1].End]
}

// launcher returns how many words are "uv run" or the like, or 0.
func launcher(args []string) int {
	if len(args) > 2 && args[1] == "run" && slices.Contains([]string{"uv", "poetry", "pdm", "pipenv"}, path.Base(args[0])) {
		return 2
	}
	return 0
}
