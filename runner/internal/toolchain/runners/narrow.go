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
		all = append(all, recognise(Unmasked(command))...)
	}
	if !slices.ContainsFunc(all, func(in invocation) bool { return in.runner == goTest{} }) {
		all = append(all, impliedGoTests(suite, paths)...)
	}
	shares := make([][]string, len(all))
	for _, p := range paths {
		i := taker(all, p)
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

// impliedGoTests returns a call for the Go tests among paths, which need nothing but their module's folder.
// That is taken to be the one in which the suite's own command runs.
func impliedGoTests(suite, paths []string) []invocation {
	var implied []invocation
	commands := []string{"go test"}
	for _, command := range suite {
		if c, _ := shell.Parse(Unmasked(command)); c.Straight && len(c.Calls) > 0 {
			if last := c.Calls[len(c.Calls)-1]; isMake(last) {
				commands = append(commands, "cd "+shell.Quote(path.Join(last.Dir, optionValue(last.Args(), "-C")))+" && go test")
			}
		}
	}
	if slices.ContainsFunc(paths, func(p string) bool { return goTest{}.owns(fileOf(p)) }) {
		for _, command := range commands {
			implied = append(implied, recognise(command)...)
		}
	}
	return implied
}

func isMake(call shell.Call) bool {
	args := call.Args()
	return slices.Contains([]string{"make", "gmake"}, path.Base(args[shell.Unwrap(args)]))
}

// taker returns which invocation runs the tests at a path: the one in the nearest folder. It is -1 if that is not clear.
func taker(all []invocation, p string) int {
	file := fileOf(p)
	best := -1
	depth := -1
	unclear := false
	for i, in := range all {
		if _, inside := within(in.Dir, file); !inside || !in.runner.owns(file) && path.Ext(file) != "" {
			continue
		}
		switch d := len(strings.TrimPrefix(in.Dir, ".")); {
		case d > depth:
			best = i
			depth = d
			unclear = false
		case d == depth && (in.runner != all[best].runner || selectsByHook(in.runner)):
			unclear = true
		}
	}
	if unclear {
		return -1
	}
	return best
}

// selectsByHook reports whether a runner is narrowed by a variable, so that its own arguments stay in force.
func selectsByHook(r runner) bool {
	return slices.Contains([]runner{packageScript{}, unittest{}, mocha{}, nodeTest{}}, r)
}

func fileOf(p string) string {
	file, _, _ := strings.Cut(p, "::")
	return file
}

// Trim takes out of each command the test files and folders that hold none of the
// written files, as long as one is left. The others may be for a later task to write.
func Trim(commands, written []string) []string {
	trimmed := slices.Clone(commands)
	for i, command := range commands {
		for _, in := range slices.Backward(recognise(command)) {
			targets := in.targets()
			others := slices.DeleteFunc(slices.Clone(targets), func(t target) bool {
				file := path.Join(in.Dir, t.file)
				return slices.ContainsFunc(written, func(w string) bool { return file == "." || strings.HasPrefix(w+"/", file+"/") })
			})
			for _, t := range slices.Backward(others) {
				if len(others) < len(targets) {
					trimmed[i] = trimmed[i][:in.Words[t.first-1].End] + trimmed[i][in.Words[t.last].End:]
				}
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
	if in.runner == (cargo{}) {
		return cargoTargets(in.Args())
	}
	if in.runner == (maven{}) || in.runner == (gradle{}) { // Their operands are goals.
		return nil
	}
	if in.runner == (unittest{}) && slices.Contains(in.Args(), "discover") {
		return nil // Its operands are a folder and a pattern.
	}
	var targets []target
	for _, n := range in.operands() {
		targets = append(targets, target{strings.TrimSuffix(fileOf(in.Words[n].Text), "..."), n, n})
	}
	return targets
}

// within returns p as seen from dir, in a form that is never taken for an option.
func within(dir, p string) (string, bool) {
	if dir == "." {
		return "./" + p, true
	}
	rest, inside := strings.CutPrefix(p+"/", dir+"/")
	return "./" + strings.TrimSuffix(rest, "/"), inside
}

// quoteGlob makes p a word in which the shell expands a star, and nothing else.
func quoteGlob(p string) string {
	parts := strings.Split(p, "*")
	for i, part := range parts {
		parts[i] = shell.Quote(part)
	}
	return strings.Join(parts, "*")
}
