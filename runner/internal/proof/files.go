package proof

import (
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/loop/loop/runner/internal/toolchain"
	"github.com/loop/loop/runner/internal/toolchain/runners"
	"github.com/loop/loop/specs"
)

// IsTestFile reports whether a file is part of the tests, by convention, by the
// settings, or because the task's test names it.
func (r Rules) IsTestFile(t specs.Task, file string) bool {
	if file == r.Document {
		return false
	}
	if toolchain.IsTestFile(file) || runners.RanAsTests(file, r.Baseline.Tests) || matchesAny(r.TestFiles, file) {
		return true
	}
	if t.Test.RunsPlan {
		t.Test.Commands = r.Commands(t, nil)
	}
	t.Test.Commands = slices.Concat(t.Test.Commands, r.Suite) // A script that runs the suite is part of the tests.
	return matchesAny(namedFiles(t), file)
}

// NamedByTest returns those of the files that a task's test names.
func NamedByTest(t specs.Task, files ...string) []string {
	named := namedFiles(t)
	return slices.DeleteFunc(slices.Clone(files), func(file string) bool { return !matchesAny(named, file) })
}

func namedFiles(t specs.Task) []string {
	var files []string
	for _, p := range t.Test.Paths {
		file, _, _ := strings.Cut(p, "::")
		files = append(files, path.Clean(file))
	}
	for _, command := range ownCommands(t) {
		tests, _ := runners.Scripts(command)
		files = append(files, tests...)
	}
	return files
}

func matchesAny(globs []string, file string) bool {
	return slices.ContainsFunc(globs, func(glob string) bool { return glob == file || doublestar.MatchUnvalidated(glob, file) })
}

// ownCommands returns what a task names as its test, itself or by a row.
func ownCommands(t specs.Task) []string { return slices.Concat(t.Test.Commands, t.Test.RowCommands) }
