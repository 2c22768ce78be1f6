package proof

import (
	"bytes"
	"regexp"
	"slices"
	"strings"

	"github.com/loop/loop/runner/internal/toolchain"
	"github.com/loop/loop/runner/state"
	"github.com/loop/loop/specs"
)

// An exception is a part of a change that needs approval: a test that is no longer as it was, or anything that
// alters how tests run. It is found by text alone. Whether it is justified is for a reviewer to say.

// A File is one that a change touches. Its content is nil on the side where it does not exist.
type File struct {
	Path          string
	Before, After []byte
}

// A Project is what must be known of a project in order to find the exceptions in its changes.
type Project struct {
	IsTest func(path string) bool
	// Commands are the commands that run its tests.
	Commands []string
	// Untested is set if it has no tests yet, so that nothing which is added can hide any.
	Untested bool
	// NewlyTested has the folders that had no tests, and gain a suite of their own. Within those it counts as untested.
	NewlyTested []string
	// Change is the whole of which a file's change is a part. Tests may follow a renaming in its source, if IsAsked reports true for the names.
	Change
	IsAsked func(name string) bool
	// NamesTests says that the suite's results would show it if a test that has moved no longer ran.
	NamesTests bool
	// TrustsRows lets any line be added to a list, and to the end of a test. The first release did, and an audit must pass its landings.
	TrustsRows bool

	reached toolchain.Reached
}

// Project returns how a task's changes are read for exceptions.
func (r Rules) Project(t specs.Task) Project {
	return Project{
		IsTest:     func(file string) bool { return r.IsTestFile(t, file) },
		Commands:   slices.Concat(r.Suite, r.Checks, r.Each, ownCommands(t), t.Test.Checks),
		Untested:   len(r.Baseline.Tests) == 0 && !r.Baseline.ByExitStatus,
		NamesTests: len(r.Baseline.Tests) > 0 && !r.Baseline.ByExitStatus,
		IsAsked:    func(name string) bool { return mentions(strings.ToLower(t.Text), strings.ToLower(name)) },
	}
}

// Between returns the project with the files that its commands reach, before and after a change.
func (p Project) Between(before, after toolchain.Tree) (Project, error) {
	var err error
	p.reached, err = toolchain.Reach(p.Commands, before, after)
	return p, err
}

// settingsOf returns the reader for a file, or nil if it has no say in how tests run.
// A script that is a test is read as one, so that it may be added to.
func (p Project) settingsOf(file string) toolchain.SettingsReader {
	if read := p.reached.MakefileOf(file); read != nil {
		return read
	}
	if read := toolchain.SettingsOf(file); read != nil {
		return read
	}
	if read := p.reached.ScriptOf(file); read != nil && !p.IsTest(file) {
		return read
	}
	return nil
}

func (p Project) hasNoTestsAround(file string) bool {
	return p.Untested || slices.ContainsFunc(p.NewlyTested, func(dir string) bool { return strings.HasPrefix(file, dir+"/") })
}

// Concerns reports whether a change to a file may be an exception, so that it is worth reading.
func (p Project) Concerns(file string) bool {
	return p.IsTest(file) || p.settingsOf(file) != nil || toolchain.IsSource(file)
}

var dataExtension = regexp.MustCompile(`\.(?:txt|out|json|ya?ml|toml|csv|xml|html|md)$`)

// isData reports whether tests may compare with a file, so that any change to it matters.
func isData(file string) bool {
	return toolchain.IsSnapshot(file) || toolchain.IsFixture(file) || dataExtension.MatchString(file)
}

// In returns the exceptions in a change to one file.
func (p Project) In(f File) []state.Exception {
	if found := p.InSettings(f); len(found) > 0 {
		return found
	}
	if patch := p.newSharedPatch(f); patch != "" {
		return []state.Exception{{Kind: state.ExceptSettings, Subject: f.Path, Detail: "this holds for other tests too: " + short(patch)}}
	}
	e := state.Exception{Kind: state.ExceptRewritten, Subject: f.Path, Detail: p.weakeningIn(f)}
	switch {
	case e.Detail == "", f.After == nil && p.hasMoved(f):
		return nil
	case f.After == nil:
		e.Kind = state.ExceptRemoved
		e.Detail = "the file is deleted"
	case toolchain.IsSnapshot(f.Path):
		e.Kind = state.ExceptSnapshot
	}
	return []state.Exception{e}
}

// newSharedPatch returns a line that a test file gains and that acts on the tests of other files, or "".
func (p Project) newSharedPatch(f File) string {
	for _, patch := range toolchain.SharedPatches(f.Path, string(f.After)) {
		if p.IsTest(f.Path) && !p.hasNoTestsAround(f.Path) && !bytes.Contains(f.Before, []byte(patch)) {
			return patch
		}
	}
	return ""
}

// weakeningIn says how a change may make the tests in a file prove less, or returns "".
func (p Project) weakeningIn(f File) string {
	before := string(f.Before)
	after := string(f.After)
	switch {
	case f.Before == nil:
		return ""
	case !p.IsTest(f.Path) && (!toolchain.IsSource(f.Path) || !toolchain.HelpsTests(before+"\n"+after)):
		_, before = toolchain.SplitInlineTests(f.Path, f.Before)
		_, after = toolchain.SplitInlineTests(f.Path, f.After)
	case toolchain.IsFeature(f.Path):
		before = provingScenarios(before)
		after = provingScenarios(after)
	case isData(f.Path) && (f.After == nil || !onlyGainsLines(before, after)):
		return "tests may compare with it"
	case isData(f.Path) && !toolchain.IsSource(f.Path):
		return ""
	}
	change := p.weakening(f.Path, before, after, nil)
	if change == "" {
		return ""
	}
	if r := refactoringIn(p.Source, p.IsAsked); p.weakening(f.Path, r.unnamed(before), r.unnamed(after), r.moved) == "" {
		return ""
	}
	return change
}

// WrittenWithCode returns the exception for data that a test compares with, and that was written once the
// tests were frozen. It may be whatever the code happens to give. A new fixture is a new test's own.
func (p Project) WrittenWithCode(f File) []state.Exception {
	if !p.IsTest(f.Path) || f.After == nil || !toolchain.IsSnapshot(f.Path) && (f.Before == nil || !isData(f.Path)) {
		return nil
	}
	return []state.Exception{{Kind: state.ExceptSnapshot, Subject: f.Path, Detail: "written together with the code"}}
}

// InSettings returns the exception for a change that alters how tests run, if it is one.
func (p Project) InSettings(f File) []state.Exception {
	read := p.settingsOf(f.Path)
	isNew := f.Before == nil
	isLocal := toolchain.SettingsApplyToItself(f.Path)
	if read == nil || isLocal && f.After == nil {
		return nil
	}
	before := read(p.Commands, f.Before)
	after := read(p.Commands, f.After)
	after = slices.DeleteFunc(after, func(line string) bool {
		constrainsNewFile := isLocal && isNew && toolchain.IsComment(line)
		return constrainsNewFile || toolchain.AddsTests(line) && !slices.Contains(before, line)
	})
	onlyAdds := isNew || !slices.ContainsFunc(before, func(line string) bool { return !slices.Contains(after, line) })
	if slices.Equal(before, after) || onlyAdds && p.hasNoTestsAround(f.Path) {
		return nil
	}
	isInBoth := func(line string) bool { return slices.Contains(before, line) && slices.Contains(after, line) }
	differs := slices.DeleteFunc(slices.Concat(after, before), isInBoth)
	return []state.Exception{{Kind: state.ExceptSettings, Subject: f.Path, Detail: "this differs: " + short(strings.Join(differs, " "))}}
}
