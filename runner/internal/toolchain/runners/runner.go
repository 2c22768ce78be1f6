// Package runners knows the test runners, each in a file of its own: how a command calls one, how such a
// call is narrowed to some tests, which hook records it, and how that record is read.
//
// It starts no process, and it must not know what a result proves.
package runners

import (
	"regexp"
	"strings"
	"sync"
)

// knownRunners is the one list of the runners. To add a runner, write its file and name it here.
// A call belongs to the first one that matches it.
var knownRunners = []runner{
	goTest{},
	pytest{},
	unittest{},
	vitest,
	jest,
	mocha{},
	nodeTest{},
	packageScript{},
	cargo{},
	maven{},
	gradle{},
}

// A runner is a test program whose results can be read test by test.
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
	hook() hook
	// read adds the results of one call to a report that has no others.
	read(c call, r *report)
}

// A hook is how the calls of a runner are recorded, however it is started. Either it has a script for
// the shim, or it is among the files that every Python or Node is made to load.
type hook struct {
	// recorder is the name under which the hook records a call.
	// It is "" for a runner that only starts others, which record their own calls.
	recorder string
	// shimmed has the programs that get a shim on PATH, which runs the script or puts the hooks' variables back.
	shimmed []string
	// programs is a shell pattern for the names of the programs that the script is for.
	programs string
	// script runs in the shim, with the program's arguments and the functions of hooks/shim.sh.
	// It records the call and exits, or else it ends and leaves the program to run as it is.
	script string
	// start answers the script before a call, with the arguments to run, or with none if the call runs no tests.
	start func(root, hooksDir string, args []string) ([]string, error)
	// next answers the script after each round of a call, with the arguments of another round, or with none.
	next func(c call, args []string) ([]string, error)
	// selectsFiles is set if the hook narrows a run by [fileSelector], so that the call's own arguments stay in force.
	selectsFiles bool
	// notInstalled is a regular expression for what is printed in the place of a run if the runner is missing.
	notInstalled string
}

// A runner may implement any of these interfaces too.
type (
	// A targetLister has calls whose operands are not simply the paths of tests.
	targetLister interface {
		targets(in invocation) []target
	}
	// An impliedRunner can run its tests even where the suite does not name it.
	impliedRunner interface {
		impliedCalls(suite, paths []string) []invocation
	}
	// A scriptRunner is given files that count as the test scripts of a command. See [Scripts].
	scriptRunner interface {
		isScript(arg string) bool
	}
	// A buildTool may have work left after its tests, which it leaves out if they fail.
	buildTool interface {
		endsWithItsTests(in invocation) bool
	}
	// A terminalRunner is narrowed by a hook, and can be given arguments to the same effect. See [Terminal.Type].
	terminalRunner interface {
		// typed returns the call's words with arguments that select the named tests, or "".
		typed(t Terminal, in invocation, names []string) string
	}
)

// recordedAs returns the runner whose hook records under a name, or nil.
func recordedAs(recorder string) runner {
	for _, r := range knownRunners {
		if recorder != "" && r.hook().recorder == recorder {
			return r
		}
	}
	return nil
}

// notInstalled matches what is printed in the place of any runner that is missing.
var notInstalled = sync.OnceValue(func() *regexp.Regexp {
	var patterns []string
	for _, r := range knownRunners {
		if pattern := r.hook().notInstalled; pattern != "" {
			patterns = append(patterns, pattern)
		}
	}
	return regexp.MustCompile(strings.Join(patterns, "|"))
})
