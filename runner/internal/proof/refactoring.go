package proof

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/loop/loop/runner/internal/toolchain"
	"github.com/loop/loop/runner/internal/toolchain/syntax"
)

// A refactoring is what a change does to the declarations of the source. Tests may follow it without approval.
type refactoring struct {
	// gone and brought have the names that the source no longer declares, and those that it newly does.
	gone, brought []string
	// moved has the names that another file declares now.
	moved []string
}

// refactoringIn reads the source of a change. A renaming counts only if isAsked reports true for both names.
func refactoringIn(source []File, isAsked func(name string) bool) refactoring {
	var left, arrived []string
	for _, f := range source {
		notation := toolchain.NotationOf(f.Path)
		before, after := declared(notation.Parse(string(f.Before))), declared(notation.Parse(string(f.After)))
		left = append(left, Without(before, after)...)
		arrived = append(arrived, Without(after, before)...)
	}
	slices.Sort(left)
	slices.Sort(arrived)
	isNotAsked := func(name string) bool { return !isAsked(name) }
	return refactoring{
		gone:    slices.DeleteFunc(Without(left, arrived), isNotAsked),
		brought: slices.DeleteFunc(Without(arrived, left), isNotAsked),
		moved:   Among(left, arrived),
	}
}

// declared returns, sorted, the names of a file's functions, types, methods and constants.
func declared(statements []syntax.Statement) []string {
	var names []string
	for _, s := range statements {
		names = append(names, s.Assigns()...)
		if name := s.Declares(); name != "" {
			names = append(names, name)
		}
		if s.HasBlock() && slices.ContainsFunc(s.Outer, holdsDeclarations.MatchString) {
			names = append(names, declared(s.Groups[len(s.Groups)-1].Items)...)
		}
	}
	slices.Sort(names)
	return names
}

var (
	anyName    = regexp.MustCompile(`[\pL\pN_$]+`)
	testPrefix = regexp.MustCompile(`^(?:[tT]est|Example|Benchmark|Fuzz)_?`)
)

// unnamed returns the source of tests with one word for all the names of a renaming, also where a test is called after one.
func (r refactoring) unnamed(src string) string {
	if len(r.gone) == 0 {
		return src
	}
	names := slices.Concat(r.gone, r.brought)
	return anyName.ReplaceAllStringFunc(src, func(word string) string {
		if slices.Contains(names, word) {
			return "Renamed"
		}
		lead := testPrefix.FindString(word)
		for _, name := range names {
			if end := len(lead) + len(name); lead != "" && end <= len(word) && strings.EqualFold(word[len(lead):end], name) {
				return lead + "Renamed" + word[end:]
			}
		}
		return word
	})
}

// hasMoved reports whether a new test file is a deleted one under another name. The change must add
// nothing to any test, since an empty one could take the place of one that no longer runs where it has gone.
func (p Project) hasMoved(deleted File) bool {
	keeps := func(path string, before, after []byte) bool {
		return p.weakeningIn(File{Path: path, Before: before, After: after}) == ""
	}
	isMove := func(from, to File) bool {
		isPair := from.After == nil && to.Before == nil && path.Ext(from.Path) == path.Ext(to.Path)
		return isPair && keeps(to.Path, from.Before, to.After) && keeps(to.Path, to.After, from.Before)
	}
	successors := 0
	for _, f := range p.Tests {
		switch {
		case isMove(deleted, f):
			successors++
		case f.After == nil, f.Before != nil && keeps(f.Path, f.After, f.Before):
		case !slices.ContainsFunc(p.Tests, func(from File) bool { return isMove(from, f) }):
			return false
		}
	}
	return p.NamesTests && successors == 1
}

// Renamed returns those of the tests that are gone which run under one of some new ids: in another
// file, or after a renaming in the source. Whether they still check the same shows in their files.
func (p Project) Renamed(gone, added []string) []string {
	if len(gone) == 0 {
		return nil
	}
	r := refactoringIn(p.Source, p.IsAsked)
	name := func(id string) string { return r.unnamed(id[strings.LastIndex(id, "::")+1:]) }
	successors := map[string]int{}
	for _, id := range added {
		successors[name(id)]++
	}
	var renamed []string
	for _, id := range gone {
		if successors[name(id)] > 0 {
			successors[name(id)]--
			renamed = append(renamed, id)
		}
	}
	return renamed
}
