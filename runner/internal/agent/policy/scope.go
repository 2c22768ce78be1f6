package policy

import (
	"maps"
	"path/filepath"
	"slices"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"

	"github.com/loop/loop/runner/internal/toolchain"
)

// A scope is what is known of the shell's state at one point of a script.
type scope struct {
	dir       string // the working directory; it may begin with unknown
	variables map[string]string
	params    []string // the arguments of the current function; nil if they are not known
}

// inSubshell undoes what judging does to the folder and the variables.
func (s *scope) inSubshell(check func()) {
	dir := s.dir
	variables := maps.Clone(s.variables)
	check()
	s.dir, s.variables = dir, variables
}

// wordsOfEach returns the words of the first call in each text.
func (s *scope) wordsOfEach(texts []string) [][]string {
	var calls [][]string
	for _, text := range texts {
		file, err := parse(text)
		if err != nil || len(file.Stmts) == 0 {
			continue
		}
		if call, ok := file.Stmts[0].Cmd.(*syntax.CallExpr); ok && len(call.Args) > 0 {
			calls = append(calls, s.words(call.Args...))
		}
	}
	return calls
}

func (s *scope) assigned(a *syntax.Assign) string {
	if a.Append || a.Array != nil {
		return unknown
	}
	value, err := expand.Literal(s.expansion(a.Value), a.Value)
	if err != nil {
		return unknown
	}
	return value
}

// shift follows a plain shift. After any other, the arguments are not known.
func (s *scope) shift(args []string) {
	if len(args) == 1 && len(s.params) > 0 {
		s.params = s.params[1:]
	} else {
		s.params = nil
	}
}

// locate returns where a path leads from the working directory. The result begins with unknown if only the shell can tell.
func (s *scope) locate(path string) string {
	if !filepath.IsAbs(path) && !isUnknown(path) {
		path = s.dir + string(filepath.Separator) + path // Join would drop a link that comes before "..".
	}
	if isUnknown(path) {
		return unknown
	}
	return resolve(path)
}

// locateEntry is like locate, but follows no link at the end of the path.
func (s *scope) locateEntry(path string) string {
	dir, name := filepath.Split(path)
	if name == "" || name == ".." || isUnknown(path) {
		return s.locate(path)
	}
	return filepath.Join(s.locate(dir), name)
}

// isProfile reports whether a file is one that a shell reads to find a toolchain.
func (s *scope) isProfile(file string) bool {
	path := s.locate(file)
	return slices.ContainsFunc(toolchain.Profiles(), func(profile string) bool { return resolve(expandHome("~/"+profile)) == path })
}
