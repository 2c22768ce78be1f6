package policy

import (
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

// A judge follows one request through its calls, as a shell would, and runs none of them.
type judge struct {
	Policy
	scope   scope
	verdict verdict

	functions map[string]*syntax.Stmt // the body of each function by its name; nil while that function runs
	repeats   int                     // how often the body of a loop or a function has been judged
	stdin     string                  // the here-document of the current call
	depth     int                     // how many scripts enclose the current one
}

func (p Policy) newJudge(dir string) *judge {
	home, _ := os.UserHomeDir()
	s := scope{dir: p.Dir, variables: map[string]string{"HOME": home, "TMPDIR": os.TempDir(), "IFS": " \t\n"}}
	for _, variable := range p.Env {
		name, value, _ := strings.Cut(variable, "=")
		s.variables[name] = value
	}
	j := &judge{
		Policy:    p,
		scope:     s,
		verdict:   verdict{task: p.Task, tests: s.wordsOfEach(p.Commands), allowed: s.wordsOfEach(p.Allow)},
		functions: map[string]*syntax.Stmt{},
	}
	if dir != "" {
		j.changeFolder(dir)
	}
	return j
}

func parse(text string) (*syntax.File, error) {
	return syntax.NewParser().Parse(strings.NewReader(text), "")
}

func (j *judge) script(text string) {
	file, err := parse(text)
	if err != nil || j.depth == maxDepth {
		j.verdict.deny(Denial{What: text, Reason: Unreadable})
		return
	}
	j.depth++
	syntax.Walk(file, j.visit)
	j.depth--
}

func (j *judge) subshell(statements ...*syntax.Stmt) {
	j.scope.inSubshell(func() {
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
			j.assign(n.Name.Value, j.scope.assigned(n))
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

func (j *judge) assign(name, value string) {
	j.scope.variables[name] = value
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
		j.call(j.scope.words(call.Args...))
	}
}

func (j *judge) redirect(r *syntax.Redirect) {
	target := strings.Join(j.scope.words(r.Word), " ")
	switch r.Op {
	case syntax.Hdoc, syntax.DashHdoc:
		j.stdin, _ = expand.Document(j.scope.expansion(r.Hdoc), r.Hdoc) // A shell with no text to read is denied.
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
