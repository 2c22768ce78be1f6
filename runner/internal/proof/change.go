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

// Source returns the files of a change whose code differs in more than comments and layout. Whatever is neither among
// them nor a test is a document, a setting or an asset. This, and not the task's title, decides which proof is needed.
func (r Rules) Source(t specs.Task, d Diff) ([]File, error) {
	var source []File
	for _, path := range d.Paths {
		if r.IsTestFile(t, path) || !toolchain.MayBeCode(path) {
			continue
		}
		f, err := d.read(path)
		if err != nil {
			return nil, err
		}
		if ChangesCode(f) {
			source = append(source, f)
		}
	}
	return source, nil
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

// OnlyLayout reports whether two versions of a file of code differ in nothing but comments and layout.
func OnlyLayout(f File) bool {
	return !isData(f.Path) && toolchain.NotationOf(f.Path).Same(string(f.Before), string(f.After))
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
