package proof

import (
	"regexp"
	"slices"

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

var anyName = regexp.MustCompile(`[\pL\pN_$]+`)

// unnamed returns the source of tests with one word for all the names of a renaming.
func (r refactoring) unnamed(src string) string {
	return anyName.ReplaceAllStringFunc(src, func(name string) string {
		if len(r.gone) > 0 && (slices.Contains(r.gone, name) || slices.Contains(r.brought, name)) {
			return "renamed"
		}
		return name
	})
}
