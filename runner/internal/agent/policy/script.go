package policy

import (
	"maps"
	"os"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"
)

// unknown stands in a word for what only the shell can tell, such as a command's output.
const unknown = "…"

// maxDepth bounds scripts within scripts, which a variable can make endless.
const maxDepth = 16

// A judge follows one request through its calls, and keeps what is to be denied.
type judge struct {
	Policy
	tests, allowed [][]string // the words of Policy.Commands and Policy.Allow

	dir       string // where the call at hand runs; it may begin with unknown
	variables map[string]string
	functions map[string]*syntax.Stmt // the body is nil while the function runs
	params    []string                // the arguments of the function at hand; nil if they are not known
	calls     [][]string              // the call at hand, after those that lead to it
	repeats   int                     // how often a loop's or a function's body has been judged
	stdin     string                  // the here-document of the call at hand
	lenient   bool                    // within a call that is allowed whatever it runs, only publishing is denied
	depth     int

	denial *Denial
}

func (p Policy) newJudge(dir string) *judge {
	home, _ := os.UserHomeDir()
	j := &judge{Policy: p, dir: p.Dir, variables: map[string]string{"HOME": home, "TMPDIR": os.TempDir(), "IFS": " \t\n"}}
	for _, variable := range p.Env {
		name, value, _ := strings.Cut(variable, "=")
		j.variables[name] = value
	}
	j.functions = map[string]*syntax.Stmt{}
	j.tests = j.wordsOfEach(p.Commands)
	j.allowed = j.wordsOfEach(p.Allow)
	if dir != "" {
		j.changeFolder(dir)
	}
	return j
}

// deny keeps the first denial, unless a later one is harder to lift.
func (j *judge) deny(d Denial) {
	switch {
	case j.lenient && !d.Firm():
	case j.denial == nil, d.Firm() && !j.denial.Firm(), d.Reason == Publishes && j.denial.Reason != Publishes:
		j.denial = &d
	}
}

func parse(text string) (*syntax.File, error) {
	return syntax.NewParser().Parse(strings.NewReader(text), "")
}

// wordsOfEach returns the words of the first call in each text.
func (j *judge) wordsOfEach(texts []string) [][]string {
	var calls [][]string
	for _, text := range texts {
		file, err := parse(text)
		if err != nil || len(file.Stmts) == 0 {
			continue
		}
		if call, ok := file.Stmts[0].Cmd.(*syntax.CallExpr); ok && len(call.Args) > 0 {
			calls = append(calls, j.words(call.Args...))
		}
	}
	return calls
}

func (j *judge) script(text string) {
	file, err := parse(text)
	if err != nil || j.depth == maxDepth {
		j.deny(Denial{What: text, Reason: Unreadable})
		return
	}
	j.depth++
	syntax.Walk(file, j.visit)
	j.depth--
}

// inSubshell undoes what judging does to the folder and the variables.
func (j *judge) inSubshell(judge func()) {
	dir := j.dir
	variables := maps.Clone(j.variables)
	judge()
	j.dir, j.variables = dir, variables
}

func (j *judge) subshell(statements ...*syntax.Stmt) {
	j.inSubshell(func() {
		for _, s := range statements {
			syntax.Walk(s, j.visit)
		}
	})
}

// visit judges one node, and reports whether its children are still to be visited.
func (j *judge) visit(node syntax.Node) bool {
	switch n := node.(type) {
	case *syntax.Subshell:
		j.subshell(n.Stmts...)
		return false
	case *syntax.CmdSubst:
		j.subshell(n.Stmts...)
		return false
	case *syntax.ProcSubst:
		j.subshell(n.Stmts...)
		return false
	case *syntax.FuncDecl:
		j.declare(n)
		return false
	case *syntax.ForClause:
		if list, ok := n.Loop.(*syntax.WordIter); ok {
			j.forEach(list, n.Do)
			return false
		}
	case *syntax.Assign:
		if n.Name != nil && !n.Naked {
			j.assign(n.Name.Value, j.assigned(n))
		}
	case *syntax.Stmt:
		if n.Background {
			j.subshell(&syntax.Stmt{Cmd: n.Cmd, Redirs: n.Redirs})
			return false
		}
		j.statement(n)
	}
	return true
}

func (j *judge) assigned(a *syntax.Assign) string {
	if a.Append || a.Array != nil {
		return unknown
	}
	value, err := expand.Literal(j.expansion(a.Value), a.Value)
	if err != nil {
		return unknown
	}
	return value
}

func (j *judge) assign(name, value string) {
	j.variables[name] = value
	if slices.Contains(gitLocations, name) {
		j.writeWithGit(value)
	}
}

func (j *judge) statement(s *syntax.Stmt) {
	j.stdin = ""
	for _, r := range s.Redirs {
		j.redirect(r)
	}
	if call, ok := s.Cmd.(*syntax.CallExpr); ok {
		j.call(j.words(call.Args...))
	}
}

func (j *judge) redirect(r *syntax.Redirect) {
	target := strings.Join(j.words(r.Word), " ")
	switch r.Op {
	case syntax.Hdoc, syntax.DashHdoc:
		j.stdin, _ = expand.Document(j.expansion(r.Hdoc), r.Hdoc) // A shell with no text to read is denied.
	case syntax.WordHdoc:
		j.stdin = target
	case syntax.RdrIn:
		j.call([]string{"cat", target})
	case syntax.DplIn, syntax.DplOut:
		if namesFile := strings.Trim(target, "0123456789-") != ""; namesFile {
			j.output(target)
		}
	default:
		j.output(target)
	}
}
