package proof

import (
	"errors"
	"strings"

	"github.com/loop/loop/runner/internal/toolchain"
	"github.com/loop/loop/runner/state"
	"github.com/loop/loop/specs"
)

// A Diff is two trees, and the paths at which they differ.
type Diff struct {
	Before, After toolchain.Tree
	Paths         []string
}

func (d Diff) read(path string) (File, error) {
	before, errBefore := d.Before.Read(path)
	after, errAfter := d.After.Read(path)
	return File{Path: path, Before: before, After: after}, errors.Join(errBefore, errAfter)
}

// A Change is the files of some work, sorted. This, and not the task's title, decides which proof it needs.
type Change struct {
	// Source has the files whose code differs in more than comments and layout.
	Source []File
	// Tests has the code of its tests.
	Tests []File
}

// Sort reads a change. Whatever is neither source nor a test is a document, a setting or an asset.
func (r Rules) Sort(t specs.Task, d Diff) (Change, error) {
	var c Change
	for _, path := range d.Paths {
		isTest := r.IsTestFile(t, path)
		if !toolchain.MayBeCode(path) {
			continue
		}
		f, err := d.read(path)
		switch {
		case err != nil:
			return Change{}, err
		case isTest:
			c.Tests = append(c.Tests, f)
		case ChangesCode(f):
			c.Source = append(c.Source, f)
		}
	}
	return c, nil
}

// ChangesCode reports whether a file is code, and differs in more than its comments, its layout and its inline tests.
func ChangesCode(f File) bool {
	if !toolchain.IsCode(f.Path, f.Before) && !toolchain.IsCode(f.Path, f.After) {
		return false
	}
	before, _ := toolchain.SplitInlineTests(f.Path, f.Before)
	after, _ := toolchain.SplitInlineTests(f.Path, f.After)
	return !toolchain.NotationOf(f.Path).Same(before, after)
}

// ChangesTests reports whether the tests or the data in a file differ in more than comments and layout.
func ChangesTests(f File) bool {
	before, after := string(f.Before), string(f.After)
	if toolchain.MayHaveInlineTests(f.Path) && !toolchain.IsTestFile(f.Path) {
		_, before = toolchain.SplitInlineTests(f.Path, f.Before)
		_, after = toolchain.SplitInlineTests(f.Path, f.After)
	}
	return before != after && (isData(f.Path) || !toolchain.NotationOf(f.Path).Same(before, after))
}

// NoRed returns the exception for source that no failing test has shown to be needed.
func NoRed(source []File) state.Exception {
	var paths []string
	for _, f := range source {
		paths = append(paths, f.Path)
	}
	return state.Exception{Kind: state.ExceptNoRed, Subject: short(strings.Join(paths, ", ")), Detail: "no test fails without this change"}
}

// Manual returns the exception for a step that an agent has left to a person.
func Manual(step string) state.Exception {
	return state.Exception{Kind: state.ExceptManual, Subject: strings.Join(strings.Fields(step), " ")}
}
