// Package shell reads shell commands without running them.
//
// It knows the shell's grammar, and nothing of test runners.
package shell

import (
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// A Word is one argument, and where it stands in the command.
type Word struct {
	Text       string // without quotes; "" where only the shell can tell
	Start, End int
}

// A Call is one program with its arguments.
type Call struct {
	Words     []Word
	Start     int               // of the call, with any variables that are set for it
	Dir       string            // where the "cd" calls before it lead, from where the command starts
	Variables map[string]string // that are set for it
	Captured  bool              // it stands in a $(…)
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
	Calls []Call // every call but "cd", in order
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
	c := Command{Straight: len(file.Stmts) == 1 && straight(file.Stmts[0]), Plain: plain(file.Stmts...)}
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

func straight(s *syntax.Stmt) bool {
	diverts := func(r *syntax.Redirect) bool { return r.Op != syntax.DplOut || r.Word.Lit() != "1" }
	if s.Negated || s.Background || slices.ContainsFunc(s.Redirs, diverts) {
		return false
	}
	switch cmd := s.Cmd.(type) {
	case *syntax.CallExpr, *syntax.DeclClause:
		return true
	case *syntax.BinaryCmd:
		return cmd.Op == syntax.AndStmt && straight(cmd.X) && straight(cmd.Y)
	}
	return false
}

func plain(stmts ...*syntax.Stmt) bool {
	return !slices.ContainsFunc(stmts, func(s *syntax.Stmt) bool {
		diverts := func(r *syntax.Redirect) bool { return r.Op != syntax.DplOut && r.Op != syntax.RdrIn }
		if s.Negated || s.Background || slices.ContainsFunc(s.Redirs, diverts) {
			return true
		}
		switch cmd := s.Cmd.(type) {
		case *syntax.CallExpr, *syntax.DeclClause:
			return false
		case *syntax.BinaryCmd:
			return cmd.Op != syntax.AndStmt || !plain(cmd.X, cmd.Y)
		case *syntax.Subshell:
			return !plain(cmd.Stmts...)
		case *syntax.Block:
			return !plain(cmd.Stmts...)
		case *syntax.TimeClause:
			return cmd.Stmt == nil || !plain(cmd.Stmt)
		}
		return true
	})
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
		local := strings.Contains(name, "/") && !path.IsAbs(name) // a task may yet write it
		if name != "" && !local && !slices.Contains(builtins, name) && !slices.Contains(c.functions, name) {
			programs = append(programs, name)
		}
	}
	return programs, nil
}

// Quote makes text one word of a command, whatever is in it.
func Quote(text string) string {
	safe := func(r rune) bool {
		return r >= 'a' && r <= 'z' || r >= 'A' && r <= 'Z' || r >= '0' && r <= '9' || strings.ContainsRune("_-./:", r)
	}
	if text != "" && strings.TrimFunc(text, safe) == "" {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}

// Join makes a command of a program and its arguments.
func Join(args []string) string {
	words := make([]string, len(args))
	for i, arg := range args {
		words[i] = Quote(arg)
	}
	return strings.Join(words, " ")
}

// Fill puts files, given from where the command starts, in the place of a mark. Each becomes one
// word that is no option. The mark must be a word of its own, since within one no quoting is safe.
func Fill(command, mark string, files []string) (string, error) {
	const hole = "LOOP_FILES_GO_HERE"
	if !strings.Contains(command, mark) {
		return command, nil
	}
	text := strings.ReplaceAll(command, mark, hole)
	file, err := syntax.NewParser().Parse(strings.NewReader(text), "")
	if err != nil {
		return "", fmt.Errorf("%q is not a shell command: %w", command, err)
	}
	var filled strings.Builder
	dir := "."
	end := 0
	holes := strings.Count(text, hole)
	for node := range syntax.Preorder(file) {
		if call, ok := node.(*syntax.CallExpr); ok && len(call.Args) == 2 && literal(call.Args[0].Parts) == "cd" {
			dir = path.Join(dir, literal(call.Args[1].Parts))
		}
		if w, ok := node.(*syntax.Word); ok && literal(w.Parts) == hole && int(w.Pos().Offset()) >= end {
			filled.WriteString(text[end:w.Pos().Offset()] + arguments(dir, files))
			end = int(w.End().Offset())
			holes = holes - 1
		}
	}
	if holes > 0 {
		return "", fmt.Errorf("%s stands within a word of `%s`; make it an argument of its own", mark, command)
	}
	return filled.String() + text[end:], nil
}

func arguments(dir string, files []string) string {
	words := make([]string, len(files))
	for i, file := range files {
		if rel, err := filepath.Rel(dir, file); err == nil {
			file = filepath.ToSlash(rel)
		}
		if strings.HasPrefix(file, "-") {
			file = "./" + file
		}
		words[i] = Quote(file)
	}
	return strings.Join(words, " ")
}
