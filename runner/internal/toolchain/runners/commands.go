package runners

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/loop/loop/runner/internal/sys/shell"
	"github.com/loop/loop/runner/internal/toolchain"
)

// Known reports whether a command names a runner that is read test by test, or a package's
// test script. What is behind make or a shell script shows only once it runs.
func Known(command string) bool {
	command = Unmasked(command)
	c, _ := shell.Parse(command)
	named := invocations(c, command)
	return len(named) > 0 && watchable(c, named)
}

// maxTogetherBytes keeps a command well below the size that a system allows for one argument.
const maxTogetherBytes = 16 << 10

// Combine returns as few commands as possible that run the given ones in order, and pass only if those all do.
func Combine(commands []string) []string {
	var joined []string
	for _, command := range commands {
		step := "( " + Unmasked(command) + "\n)"
		if last := len(joined) - 1; last >= 0 && len(joined[last])+len(step) < maxTogetherBytes {
			joined[last] += " && " + step
		} else {
			joined = append(joined, step)
		}
	}
	return joined
}

// HoldsTests reports whether a known runner would look for tests in a file.
func HoldsTests(file string) bool {
	return slices.ContainsFunc(knownRunners, func(r runner) bool { return r.owns(file) })
}

var (
	looseScriptTest = regexp.MustCompile(`(?:^|/)(?:test(?:-[^/]*)?|[^/]*[_-]test)\.[cm]?[jt]s$`)
	loosePythonTest = regexp.MustCompile(`(?:^|/)test[^/]*\.py$`)
)

// RanAsTests reports whether a file has a name that tests share with other code, such as test.py, and tests among the sorted ids.
func RanAsTests(file string, ids []string) bool {
	first, _ := slices.BinarySearch(ids, file+"::")
	if first == len(ids) || !strings.HasPrefix(ids[first], file+"::") {
		return false
	}
	isInClass := strings.Count(ids[first], "::") > 1 // A doctest has no class.
	return looseScriptTest.MatchString(file) || loosePythonTest.MatchString(file) && isInClass
}

var testLike = regexp.MustCompile(`(?i)test|check|verif|smoke|spec|lint|valid`)

// Scripts returns the files of the project that a command runs. Those that are
// named like tests, or run bare for their exit status, are its tests. One that is
// given arguments or whose output is read, as in "./tool -h | grep usage", is under test.
func Scripts(command string) (tests, underTest []string) {
	c, _ := shell.Parse(command)
	for _, call := range c.Calls {
		files, bare := scriptsOf(call.Args()[shell.Unwrap(call.Args()):])
		for _, file := range files {
			file, _, _ = strings.Cut(file, "::")
			if file == "" || strings.HasPrefix(file, "-") || path.IsAbs(file) {
				continue
			}
			file = path.Join(call.Dir, file)
			if bare && c.Straight || testLike.MatchString(file) {
				tests = append(tests, file)
			} else {
				underTest = append(underTest, file)
			}
		}
	}
	return tests, underTest
}

// scriptsOf returns the files that one call runs, and whether it gives them no arguments.
func scriptsOf(args []string) (files []string, bare bool) {
	for _, r := range knownRunners {
		scripts, takesScripts := r.(scriptRunner)
		if !takesScripts {
			continue
		}
		if words := r.match(args); words > 0 {
			return slices.DeleteFunc(args[words:], func(arg string) bool { return !scripts.isScript(arg) }), true
		}
	}
	switch {
	case toolchain.IsInterpreter(args[0]):
		endsOptions := func(arg string) bool { return arg == "-c" || arg == "-m" || !strings.HasPrefix(arg, "-") }
		if i := 1 + slices.IndexFunc(args[1:], endsOptions); i > 0 {
			return args[i : i+1], i == len(args)-1
		}
	case strings.Contains(args[0], "/"):
		return args[:1], len(args) == 1
	}
	return nil, false
}

// SelfContained reports whether a command is a test in itself, and needs no test
// file: it looks at a program's output or at a file.
func SelfContained(command string) bool {
	c, _ := shell.Parse(command)
	tests, underTest := Scripts(command)
	looks := len(c.Calls) > 0 && slices.Contains([]string{"grep", "rg", "test", "[", "diff", "cmp"}, c.Calls[len(c.Calls)-1].Program())
	return len(tests) == 0 && (looks || len(underTest) > 0)
}

// Prefixes returns how the calls in a command begin: a known runner up to its
// arguments, so that it can be narrowed, and any other call whole.
func Prefixes(command string) []string {
	c, _ := shell.Parse(command)
	var prefixes []string
	for _, call := range c.Calls {
		last := len(call.Words)
		if in, known := asInvocation(call, command); known {
			last = in.words
		}
		prefixes = append(prefixes, command[call.Start:call.Words[last-1].End])
	}
	return prefixes
}
