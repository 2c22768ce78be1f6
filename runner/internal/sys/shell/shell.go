// Package shell reads shell commands without running them.
//
// It knows the shell's grammar, and nothing of test runners.
package shell

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// A Word is one argument, and where it stands in the command.
type Word struct {
	Text       string // It has no quotes, and is empty if only the shell can tell.
	Start, End int
}

// A Call is one program with its arguments.
type Call struct {
	Words     []Word
	Start     int               // The call starts here, with any variables that are set for it.
	Dir       string            // The "cd" calls before it lead here, from where the command starts.
	Variables map[string]string // These are set for this call alone.
	Captured  bool              // The call stands in a $(…).
}

// Program returns the name that the call runs.
func (c Call) Program() string { return c.Words[0].Text }

// Args returns the texts of all its words.
func (c Call) Args() []string {
	args := make([]string, len(c.Words))
	for i, w := range c.Words {
		args[i] = w.Text
	}
	return args
}

// A Command is a parsed shell command.
type Command struct {
	Calls []Call // It has every call but "cd", in order.
	// Straight says that the calls are joined by && alone, so that the last runs
	// once, its output is the command's, and so is its exit status.
	Straight bool
	// Plain says that nothing in it reads, hides or inverts what a call gives: it has
	// no pipe, file for output, "!", "||" or condition, except within a $(…).
	Plain     bool
	functions []string
}

// Parse reads a command as sh would.
func Parse(text string) (Command, error) {
	file, err := syntax.NewParser().Parse(strings.NewReader(text), "")
	if err != nil {
		return Command{}, fmt.Errorf("%q is not a shell command: %w", text, err)
	}
	c := Command{Straight: len(file.Stmts) == 1 && isStraight(file.Stmts[0]), Plain: isPlain(file.Stmts...)}
	dir := "."
	capturedTo := 0
	syntax.Walk(file, func(node syntax.Node) bool {
		switch n := node.(type) {
		case *syntax.FuncDecl:
			c.functions = append(c.functions, n.Name.Value)
		case *syntax.CallExpr:
			call := Call{Start: int(n.Pos().Offset()), Dir: dir, Variables: map[string]string{}}
			call.Captured = call.Start < capturedTo
			for _, a := range n.Assigns {
				if a.Value != nil {
					call.Variables[a.Name.Value] = literal(a.Value.Parts)
				}
			}
			for _, w := range n.Args {
				call.Words = append(call.Words, Word{literal(w.Parts), int(w.Pos().Offset()), int(w.End().Offset())})
			}
			if len(call.Words) == 2 && call.Program() == "cd" {
				dir = path.Join(dir, call.Words[1].Text)
			} else if len(call.Words) > 0 {
				c.Calls = append(c.Calls, call)
			}
		case *syntax.CmdSubst:
			c.Straight = false
			capturedTo = max(capturedTo, int(n.End().Offset()))
		}
		return true
	})
	return c, nil
}

func isStraight(s *syntax.Stmt) bool {
	diverts := func(r *syntax.Redirect) bool { return r.Op != syntax.DplOut || r.Word.Lit() != "1" }
	if s.Negated || s.Background || slices.ContainsFunc(s.Redirs, diverts) {
		return false
	}
	switch cmd := s.Cmd.(type) {
	case *syntax.CallExpr, *syntax.DeclClause:
		return true
	case *syntax.BinaryCmd:
		return cmd.Op == syntax.AndStmt && isStraight(cmd.X) && isStraight(cmd.Y)
	}
	return false
}

func isPlain(stmts ...*syntax.Stmt) bool {
	return !slices.ContainsFunc(stmts, func(s *syntax.Stmt) bool { return !isPlainStatement(s) })
}

func isPlainStatement(s *syntax.Stmt) bool {
	diverts := func(r *syntax.Redirect) bool { return r.Op != syntax.DplOut && r.Op != syntax.RdrIn }
	if s.Negated || s.Background || slices.ContainsFunc(s.Redirs, diverts) {
		return false
	}
	switch cmd := s.Cmd.(type) {
	case *syntax.CallExpr, *syntax.DeclClause:
		return true
	case *syntax.BinaryCmd:
		return cmd.Op == syntax.AndStmt && isPlain(cmd.X, cmd.Y)
	case *syntax.Subshell:
		return isPlain(cmd.Stmts...)
	case *syntax.Block:
		return isPlain(cmd.Stmts...)
	case *syntax.TimeClause:
		return cmd.Stmt != nil && isPlain(cmd.Stmt)
	}
	return false
}

func literal(parts []syntax.WordPart) string {
	var text strings.Builder
	for _, part := range parts {
		switch p := part.(type) {
		case *syntax.Lit:
			text.WriteString(strings.ReplaceAll(p.Value, `\'`, "'"))
		case *syntax.SglQuoted:
			text.WriteString(p.Value)
		case *syntax.DblQuoted:
			inner := literal(p.Parts)
			if inner == "" && len(p.Parts) > 0 {
				return ""
			}
			text.WriteString(inner)
		default:
			return ""
		}
	}
	return text.String()
}

var builtins = strings.Fields(`: . [ alias break cd command continue echo eval exec exit export false getopts hash kill printf pwd
	read readonly return set shift source test times trap true type ulimit umask unset wait`)

// Programs returns the programs that must be on PATH for the command to run.
// It cannot tell those of a command that changes its own PATH, and gives none then.
func Programs(text string) ([]string, error) {
	c, err := Parse(text)
	if err != nil || strings.Contains(text, "PATH=") {
		return nil, err
	}
	var programs []string
	for _, call := range c.Calls {
		name := call.Program()
		if name == "." || name == "source" || name == "eval" {
			break
		}
		local := strings.Contains(name, "/") && !path.IsAbs(name) // A task may yet write it.
		inShell := slices.Contains(builtins, name) || slices.Contains(c.functions, name)
		if name != "" && !local && !inShell {
			programs = append(programs, name)
		}
	}
	return programs, nil
}
