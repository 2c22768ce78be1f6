// Package exception finds what in a change needs approval: tests that were there and
// are no longer as they were, and whatever alters how tests run.
//
// It goes by text alone, and runs nothing. Whether an exception is justified is for a reviewer to say.
package exception

import (
	"path"
	"slices"
	"strings"

	"github.com/loop/loop/runner/internal/lazy"
	"github.com/loop/loop/runner/internal/scenario"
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
	Untested bool     // it has no tests yet, so a new file cannot hide any
}

// Concerns reports whether a change to a file may be an exception, so that it is worth reading.
func (p Project) Concerns(file string) bool {
	return p.IsTest(file) || settingsOf(file) != nil || isProgram.MatchString(file)
}

var (
	isProgram = lazy.Compile(`\.(?:go|py|rs|[cm]?[jt]sx?)$`)
	isData    = lazy.Compile(`(?:^|/)(?:testdata|fixtures|__fixtures__)/|\.(?:txt|out|json|ya?ml|toml|csv|xml|html|md)$`)
	// What a file has that is no test, and helps some: with assertions of its own, or with their set-up.
	helpsTests = lazy.Compile(`\btesting\.TB?\b|(?m)^(?:import|from) pytest\b|\bfrom ["'](?:vitest|@jest/globals)["']|\bexpect\.extend\(`)
	// All of pytest's files share one process, so what one does on loading holds for the others.
	patchesModule = lazy.Compile(`(?m)(?:^|^\S.*; *)(\w+(?:\.\w+)+ *=[^=]|setattr\(|sys\.modules\[.*\] *=[^=]|[\w.]*patch.*\.start\(\)).*`)
)

// In returns the exceptions in a change to one file.
func (p Project) In(f File) []state.Exception {
	if found := p.InSettings(f); len(found) > 0 {
		return found
	}
	before, after := string(f.Before), string(f.After)
	for _, patch := range patchesModule.FindAllString(after, -1) {
		if p.IsTest(f.Path) && path.Ext(f.Path) == ".py" && !p.Untested && !strings.Contains(before, patch) {
			return []state.Exception{{Kind: state.ExceptSettings, Subject: f.Path, Detail: "this holds for other tests too: " + short(patch)}}
		}
	}
	e := state.Exception{Kind: state.ExceptRewritten, Subject: f.Path}
	switch {
	case f.Before == nil:
	case !p.IsTest(f.Path) && (!isProgram.MatchString(f.Path) || !helpsTests.MatchString(before+"\n"+after)):
		e.Detail = weakening(InlineTests(f.Path, f.Before), InlineTests(f.Path, f.After))
	case scenario.IsFeature(f.Path):
		e.Detail = weakening(provingScenarios(before), provingScenarios(after))
	case !IsSnapshot(f.Path) && !isData.MatchString(f.Path):
		e.Detail = weakening(before, after)
	case before != after:
		e.Detail = "tests may compare with it"
	}
	switch {
	case e.Detail == "":
		return nil
	case f.After == nil:
		e.Kind, e.Detail = state.ExceptRemoved, "the file is deleted"
	case IsSnapshot(f.Path):
		e.Kind = state.ExceptSnapshot
	}
	return []state.Exception{e}
}

// InSettings returns the exception for a change that alters how tests run, if it is one.
func (p Project) InSettings(f File) []state.Exception {
	read := settingsOf(f.Path)
	if read == nil || f.Before == nil && (p.Untested || path.Ext(f.Path) == ".go" && !p.IsTest(f.Path)) || f.After == nil && path.Ext(f.Path) == ".go" {
		return nil
	}
	before, after := read(p, f.Before), read(p, f.After)
	if slices.Equal(before, after) {
		return nil
	}
	differs := slices.DeleteFunc(slices.Concat(after, before), func(line string) bool { return slices.Contains(before, line) && slices.Contains(after, line) })
	return []state.Exception{{Kind: state.ExceptSettings, Subject: f.Path, Detail: "this differs: " + short(strings.Join(differs, " "))}}
}

// IsSnapshot reports whether a file holds output that a test compares with.
func IsSnapshot(file string) bool {
	return slices.Contains([]string{".snap", ".golden", ".ambr"}, path.Ext(file)) || strings.Contains("/"+file, "/__snapshots__/")
}

var rustTests = lazy.Compile(`(?m)^\s*#\[(?:cfg\(test\)|(?:\w+::)?test\b)`)

// InlineTests returns the part of a source file that is its tests: in Rust, by convention, all from the first on.
func InlineTests(file string, src []byte) string {
	if at := rustTests.FindIndex(src); at != nil && path.Ext(file) == ".rs" {
		return string(src[at[0]:])
	}
	return ""
}

func short(text string) string {
	if runes := []rune(strings.Join(strings.Fields(text), " ")); len(runes) > 160 {
		return string(runes[:160]) + "…"
	}
	return strings.Join(strings.Fields(text), " ")
}
