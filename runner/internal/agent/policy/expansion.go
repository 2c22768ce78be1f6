package policy

import (
	"io"
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"
)

// words expands as the shell would, but for globs, and runs nothing.
func (s *scope) words(words ...*syntax.Word) []string {
	var all []string
	for _, word := range words {
		fields, err := expand.Fields(s.expansion(word), word)
		if err != nil {
			fields = []string{unknown}
		}
		all = append(all, fields...)
	}
	return all
}

// expansion returns how to expand a word, which may be nil.
func (s *scope) expansion(word *syntax.Word) *expand.Config {
	return &expand.Config{
		Env:       environment{scope: s, defaulted: defaultedIn(word)},
		ProcSubst: func(*syntax.ProcSubst) (string, error) { return unknown, nil },
		CmdSubst: func(w io.Writer, c *syntax.CmdSubst) error {
			_, err := io.WriteString(w, outputOf(c))
			return err
		},
	}
}

// outputOf returns what is known of a substitution's output: that of mktemp is a path.
func outputOf(c *syntax.CmdSubst) string {
	if len(c.Stmts) == 1 {
		if call, ok := c.Stmts[0].Cmd.(*syntax.CallExpr); ok && len(call.Args) > 0 && call.Args[0].Lit() == "mktemp" {
			return unknown + "/tmp"
		}
	}
	return unknown
}

// defaultedIn returns the variables that a word has a default for, as in ${PYTHON:-python3}.
func defaultedIn(word *syntax.Word) []string {
	if word == nil {
		return nil
	}
	var names []string
	syntax.Walk(word, func(node syntax.Node) bool {
		p, ok := node.(*syntax.ParamExp)
		if !ok || p.Exp == nil || p.Param == nil {
			return true
		}
		if p.Exp.Op == syntax.DefaultUnset || p.Exp.Op == syntax.DefaultUnsetOrNull {
			names = append(names, p.Param.Value)
		}
		return true
	})
	return names
}

// An environment has the variables for one word. One that is not known counts as unset if the word has a default for it.
type environment struct {
	scope     *scope
	defaulted []string
}

func (e environment) Get(name string) expand.Variable {
	if among(name, "@ *") && e.scope.params != nil {
		return expand.Variable{Set: true, Kind: expand.Indexed, List: e.scope.params}
	}
	value := e.scope.lookUp(name)
	_, assigned := e.scope.variables[name]
	takesDefault := value == unknown && !assigned && slices.Contains(e.defaulted, name)
	if value == "" || takesDefault {
		return expand.Variable{}
	}
	return expand.Variable{Set: true, Kind: expand.String, Str: value}
}

func (environment) Each(func(string, expand.Variable) bool) {}

// lookUp knows the turn's variables and the script's own. Those of loop's environment may be secrets, which a denial would quote.
func (s *scope) lookUp(name string) string {
	value, known := s.variables[name]
	position, _ := strconv.Atoi(name)
	switch {
	case position > 0 && position <= len(s.params):
		return s.params[position-1]
	case name == "PWD":
		return s.dir
	case known:
		return value
	case strings.HasPrefix(name, "HOME "): // This is how package expand asks for ~user, before it asks the system.
		return ""
	}
	return unknown
}
