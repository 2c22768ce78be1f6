package runners

import (
	"path"
	"slices"
	"strings"

	"github.com/loop/loop/runner/internal/sys/shell"
)

// Narrow returns commands that run the tests at the given paths, through the
// project's own runner. Where that cannot be done for a path, it takes the suite.
func Narrow(suite, paths []string) []string {
	var all []invocation
	for _, command := range suite {
		all = append(all, chainedRunners(Unmasked(command))...)
	}
	for _, r := range knownRunners {
		isNamed := slices.ContainsFunc(all, func(in invocation) bool { return in.runner == r })
		if implied, ok := r.(impliedRunner); ok && !isNamed {
			all = append(all, implied.impliedCalls(suite, paths)...)
		}
	}
	shares := make([][]string, len(all))
	for _, p := range paths {
		i := invocationFor(all, p)
		if i < 0 {
			return suite
		}
		shares[i] = append(shares[i], p)
	}
	var commands []string
	for i, in := range all {
		if len(shares[i]) > 0 {
			commands = append(commands, in.runner.narrow(in, shares[i]))
		}
	}
	if len(commands) == 0 || slices.Contains(commands, "") {
		return suite
	}
	return commands
}

func isMake(call shell.Call) bool {
	args := call.Args()
	return slices.Contains([]string{"make", "gmake"}, path.Base(args[shell.Unwrap(args)]))
}

// invocationFor returns which invocation runs the tests at a path: the one in the nearest folder. It is -1 if that is not clear.
func invocationFor(all []invocation, p string) int {
	file := fileOf(p)
	best := -1
	depth := -1
	unclear := false
	for i, in := range all {
		_, inside := within(in.Dir, file)
		isFolder := path.Ext(file) == ""
		if !inside || !isFolder && !in.runner.owns(file) {
			continue
		}
		switch d := len(strings.TrimPrefix(in.Dir, ".")); {
		case d > depth:
			best = i
			depth = d
			unclear = false
		case d == depth && (in.runner != all[best].runner || in.runner.hook().selectsFiles):
			unclear = true
		}
	}
	if unclear {
		return -1
	}
	return best
}

// Trim takes out of each command the test files and folders that hold none of the
// written files, as long as one is left. The others may be for a later task to write.
func Trim(commands, written []string) []string {
	trimmed := slices.Clone(commands)
	for i, command := range commands {
		for _, in := range slices.Backward(chainedRunners(command)) {
			targets := in.targets()
			others := slices.DeleteFunc(slices.Clone(targets), func(t target) bool {
				file := path.Join(in.Dir, t.file)
				return slices.ContainsFunc(written, func(w string) bool { return file == "." || strings.HasPrefix(w+"/", file+"/") })
			})
			if len(others) == len(targets) {
				continue
			}
			for _, t := range slices.Backward(others) {
				trimmed[i] = trimmed[i][:in.Words[t.first-1].End] + trimmed[i][in.Words[t.last].End:]
			}
		}
	}
	return trimmed
}

// A target is a file or a folder of tests, and the words of a call that name it.
type target struct {
	file        string
	first, last int
}

func (in invocation) targets() []target {
	if lister, ok := in.runner.(targetLister); ok {
		return lister.targets(in)
	}
	return in.operandTargets()
}

func (in invocation) operandTargets() []target {
	var targets []target
	for _, n := range in.operands() {
		targets = append(targets, target{strings.TrimSuffix(fileOf(in.Words[n].Text), "..."), n, n})
	}
	return targets
}

// fileSelector is the variable by which a command narrows unittest and JavaScript's runners, wherever they stand
// in a script. Arguments would go to the script's last step. [Terminal.Type] gives the form that needs no hook.
const fileSelector = "LOOP_TEST_FILES"

// selecting returns the call with the variable that has the hooks run only these paths, or "".
func (in invocation) selecting(paths []string) string {
	files := make([]string, len(paths))
	for i, p := range paths {
		files[i] = fileOf(p)
		if strings.ContainsAny(files[i], "*|") {
			return ""
		}
	}
	start := in.Start
	if _, narrowed := in.Variables[fileSelector]; narrowed {
		start = in.Words[0].Start // The last of a repeated variable wins.
	}
	variable := fileSelector + "=" + shell.Quote(strings.Join(files, "|"))
	return in.before(start) + variable + " " + in.command[start:in.Words[len(in.Words)-1].End]
}
