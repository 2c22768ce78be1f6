package proof

// This file finds what in a change needs approval: tests that were there and
// are no longer as they were, and whatever alters how tests run.
//
// It goes by text alone, and runs nothing. Whether an exception is justified is for a reviewer to say.

import (
	"regexp"
	"slices"
	"strings"

	"github.com/loop/loop/runner/internal/toolchain"
	"github.com/loop/loop/runner/state"
)

// A File is one that a change touches. Its content is nil on the side where it does not exist.
type File struct {
	Path          string
	Before, After []byte
}

// A Project is what must be known of one to read its changes.
type Project struct {
	IsTest   func(path string) bool
	Commands []string // that run its tests
	Untested bool     // it has no tests yet, so nothing that is added can hide any
	// NewlyTested has the folders that had no tests, and gain a suite of their own. The same holds within those.
	NewlyTested []string

	reached toolchain.Reached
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
	before := string(f.Before)
	after := string(f.After)
	for _, patch := range toolchain.SharedPatches(f.Path, after) {
		if p.IsTest(f.Path) && !p.hasNoTestsAround(f.Path) && !strings.Contains(before, patch) {
			return []state.Exception{{Kind: state.ExceptSettings, Subject: f.Path, Detail: "this holds for other tests too: " + short(patch)}}
		}
	}
	e := state.Exception{Kind: state.ExceptRewritten, Subject: f.Path}
	switch {
	case f.Before == nil:
	case !p.IsTest(f.Path) && (!toolchain.IsSource(f.Path) || !toolchain.HelpsTests(before+"\n"+after)):
		e.Detail = weakening(toolchain.InlineTests(f.Path, f.Before), toolchain.InlineTests(f.Path, f.After))
	case toolchain.IsFeature(f.Path):
		e.Detail = weakening(provingScenarios(before), provingScenarios(after))
	case !isData(f.Path):
		e.Detail = weakening(before, after)
	case before != after:
		e.Detail = "tests may compare with it"
	}
	switch {
	case e.Detail == "":
		return nil
	case f.After == nil:
		e.Kind = state.ExceptRemoved
		e.Detail = "the file is deleted"
	case toolchain.IsSnapshot(f.Path):
		e.Kind = state.ExceptSnapshot
	}
	return []state.Exception{e}
}

// InSettings returns the exception for a change that alters how tests run, if it is one.
func (p Project) InSettings(f File) []state.Exception {
	read := p.settingsOf(f.Path)
	isNew := f.Before == nil
	isLocal := toolchain.SettingsApplyToItself(f.Path)
	switch {
	case read == nil:
		return nil
	case isLocal && f.After == nil, isLocal && isNew && !p.IsTest(f.Path):
		return nil
	}
	before := read(p.Commands, f.Before)
	after := read(p.Commands, f.After)
	after = slices.DeleteFunc(after, func(line string) bool { return toolchain.AddsTests(line) && !slices.Contains(before, line) })
	onlyAdds := isNew || !slices.ContainsFunc(before, func(line string) bool { return !slices.Contains(after, line) })
	if slices.Equal(before, after) || onlyAdds && p.hasNoTestsAround(f.Path) {
		return nil
	}
	differs := slices.DeleteFunc(slices.Concat(after, before), func(line string) bool { return slices.Contains(before, line) && slices.Contains(after, line) })
	return []state.Exception{{Kind: state.ExceptSettings, Subject: f.Path, Detail: "this differs: " + short(strings.Join(differs, " "))}}
}

func short(text string) string {
	if runes := []rune(strings.Join(strings.Fields(text), " ")); len(runes) > 160 {
		return string(runes[:160]) + "…"
	}
	return strings.Join(strings.Fields(text), " ")
}
