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

// IsTestFile reports whether a file is part of the tests: by convention, by the settings, or because the task's test names it.
func (r Rules) IsTestFile(t specs.Task, file string) bool {
	if file == r.Document {
		return false
	}
	isByConvention := toolchain.IsTestFile(file) && !slices.Contains(r.namesakes, file)
	if isByConvention || runners.RanAsTests(file, r.Baseline.Tests) || matchesAny(r.TestFiles, file) {
		return true
	}
	if t.Test.RunsPlan {
		t.Test.Commands = r.Commands(t, nil)
	}
	t.Test.Commands = slices.Concat(t.Test.Commands, r.Suite) // A script that runs the suite is part of the tests.
	return matchesAny(namedFiles(t), file)
}

// ForChange returns rules by which a file of a change is not a test if it is only named like one.
func (r Rules) ForChange(d Diff) (Rules, error) {
	r.namesakes = nil
	for _, file := range d.Paths {
		if !toolchain.MayBeNamesake(file) {
			continue
		}
		isUsed, err := d.isUsedAsTest(file)
		if err != nil {
			return r, err
		}
		if !isUsed {
			r.namesakes = append(r.namesakes, file)
		}
	}
	return r, nil
}

// isUsedAsTest reports whether a file has tests for a runner, or is data that a test names.
func (d Diff) isUsedAsTest(file string) (bool, error) {
	f, err := d.read(file)
	if err != nil || toolchain.DeclaresTests(file, f.Before) || toolchain.DeclaresTests(file, f.After) {
		return true, err
	}
	if toolchain.MayBeCode(file) && !toolchain.IsFixture(file) {
		return false, nil
	}
	if f.Before != nil {
		return toolchain.TestsMention(d.Before, file)
	}
	if isForProduct, err := d.CodeMentions(file); isForProduct || err != nil {
		return false, err
	}
	return toolchain.TestsMention(d.After, file)
}

// CodeMentions reports whether the product's code that a change writes names a file.
func (d Diff) CodeMentions(file string) (bool, error) {
	for _, other := range d.Paths {
		isPage := slices.Contains([]string{".html", ".css", ".scss"}, path.Ext(other))
		if !toolchain.MayBeCode(other) && !isPage || toolchain.IsTestFile(other) {
			continue
		}
		content, err := d.After.Read(other)
		if err != nil || mentions(string(content), path.Base(file)) {
			return err == nil, err
		}
	}
	return false, nil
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
