package shell

import (
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// A Role is what a call is there for, in a command that tests something.
type Role int

// The roles are in order, from the one whose failure matters least.
const (
	Housekeeping Role = iota // It prints or tidies up.
	Subject                  // It is looked at, and may be meant to fail.
	Unknown                  // It counts as the test if it is the last step that does any work.
	Test
)

// Unmask returns a command that fails whenever its tests do. It undoes what hides their exit status:
// a pipe such as "| tee log", a "|| true", a later step, a condition and a loop. Any other command is returned as it is.
func Unmask(text string, roleOf func(args []string) Role) string {
	file, err := syntax.NewParser().Parse(strings.NewReader(text), "")
	if err != nil || len(file.Stmts) == 0 || strings.Contains(text, "<<") { // A here-document lies outside its statement.
		return text
	}
	u := unmasker{text: text, roleOf: roleOf}
	return u.splice(0, len(text), file.Stmts, u.sequence(file.Stmts, true, false))
}

// HidesByOrder reports whether a command goes on after a failed test, so that a later step gives its exit status.
func HidesByOrder(text string, roleOf func(args []string) Role) bool {
	return strings.Contains(Unmask(text, roleOf), returnStatus)
}

type unmasker struct {
	text   string
	roleOf func(args []string) Role
}

func startOf(s *syntax.Stmt) int { return int(s.Pos().Offset()) }

// endOf is where a statement ends, before any semicolon.
func endOf(s *syntax.Stmt) int {
	if s.Semicolon.IsValid() && !s.Background {
		return int(s.Semicolon.Offset())
	}
	return int(s.End().Offset())
}

func (u unmasker) source(s *syntax.Stmt) string { return u.text[startOf(s):endOf(s)] }

// splice returns a part of the text, with other text in the place of some statements.
func (u unmasker) splice(from, to int, stmts []*syntax.Stmt, replacement string) string {
	return u.text[from:startOf(stmts[0])] + replacement + u.text[endOf(stmts[len(stmts)-1]):to]
}

func callsIn(s *syntax.Stmt) [][]string {
	var calls [][]string
	syntax.Walk(s, func(node syntax.Node) bool {
		call, isCall := node.(*syntax.CallExpr)
		if isCall && len(call.Args) > 0 {
			calls = append(calls, argsOf(call))
		}
		return !isCall
	})
	return calls
}

func argsOf(call *syntax.CallExpr) []string {
	var args []string
	for _, word := range call.Args {
		args = append(args, literal(word.Parts))
	}
	return args
}

// role returns the highest role among a statement's calls.
func (u unmasker) role(s *syntax.Stmt) Role {
	role := Housekeeping
	for _, args := range callsIn(s) {
		if !onlyShows(args) {
			role = max(role, u.roleOf(args))
		}
	}
	return role
}

// counts reports whether a statement's failure is the command's. Last says that no later step does any work.
func (u unmasker) counts(s *syntax.Stmt, last bool) bool {
	role := u.role(s)
	return role == Test || role == Unknown && last
}

const (
	noteStatus   = "; loop_status=$((${loop_status:-0} | $?))"
	returnStatus = "\n(exit $loop_status)"
)

// sequence rewrites statements that run one after another, and perhaps repeatedly, so that a later one hides no failure.
func (u unmasker) sequence(stmts []*syntax.Stmt, last, repeats bool) string {
	lastWorker := -1
	for i, s := range stmts {
		if u.role(s) > Housekeeping {
			lastWorker = i
		}
	}
	var spliced strings.Builder
	var noted []string
	hidden := false
	for i, s := range stmts {
		isLast := last && i == lastWorker
		rewritten := u.statement(s, isLast)
		if i > 0 {
			spliced.WriteString(u.text[endOf(stmts[i-1]):startOf(s)])
		}
		spliced.WriteString(rewritten)
		isFinal := i == len(stmts)-1
		switch {
		case s.Background:
			noted = append(noted, rewritten)
		case u.counts(s, isLast):
			noted = append(noted, rewritten+noteStatus)
			hidden = hidden || repeats || !isFinal
		case i == lastWorker:
			noted = append(noted, rewritten+noteStatus)
		case !isFinal || strings.TrimSpace(rewritten) != "exit 0":
			noted = append(noted, rewritten)
		}
	}
	if !hidden || strings.Contains(u.text, "$?") { // Whoever reads the status deals with it.
		return spliced.String()
	}
	return strings.Join(noted, "\n") + returnStatus
}

func (u unmasker) statement(s *syntax.Stmt, last bool) string {
	if s.Negated || s.Background {
		return u.source(s)
	}
	around := func(stmts []*syntax.Stmt, repeats bool) string {
		if len(stmts) == 0 {
			return u.source(s)
		}
		return u.splice(startOf(s), endOf(s), stmts, u.sequence(stmts, last, repeats))
	}
	switch cmd := s.Cmd.(type) {
	case *syntax.BinaryCmd:
		return u.binary(s, cmd, last)
	case *syntax.Subshell:
		return around(cmd.Stmts, false)
	case *syntax.Block:
		return around(cmd.Stmts, false)
	case *syntax.ForClause:
		endsEarly := slices.ContainsFunc(callsIn(s), func(args []string) bool { return args[0] == "break" || args[0] == "exit" })
		return around(cmd.Do, !endsEarly)
	case *syntax.IfClause:
		return u.conditional(s, cmd)
	case *syntax.CallExpr:
		return u.nestedShell(s, cmd)
	}
	return u.source(s)
}

// conditional rewrites an "if" that asks whether tests pass, and fails in neither case.
func (u unmasker) conditional(s *syntax.Stmt, cmd *syntax.IfClause) string {
	if len(cmd.Cond) != 1 || u.role(cmd.Cond[0]) != Test || u.mayFailOnPurpose(s) {
		return u.source(s)
	}
	tests := cmd.Cond[0]
	if _, isCall := tests.Cmd.(*syntax.CallExpr); !isCall {
		return u.source(s)
	}
	noted := "{ " + u.text[tests.Cmd.Pos().Offset():endOf(tests)] + "; loop_tests=$?; (exit $loop_tests); }"
	return "{ " + u.text[startOf(s):tests.Cmd.Pos().Offset()] + noted + u.text[endOf(tests):endOf(s)] + " && (exit $loop_tests); }"
}

// mayFailOnPurpose reports whether a statement deals with a failure itself.
func (u unmasker) mayFailOnPurpose(s *syntax.Stmt) bool {
	return slices.ContainsFunc(callsIn(s), fails) || strings.Contains(u.source(s), "$?")
}

func (u unmasker) binary(s *syntax.Stmt, cmd *syntax.BinaryCmd, last bool) string {
	switch cmd.Op {
	case syntax.AndStmt:
		left := u.statement(cmd.X, last && u.role(cmd.Y) == Housekeeping)
		return left + u.text[endOf(cmd.X):startOf(cmd.Y)] + u.statement(cmd.Y, last) + u.text[endOf(cmd.Y):endOf(s)]
	case syntax.OrStmt:
		if !u.counts(cmd.X, last) {
			return u.source(s)
		}
		if u.role(cmd.Y) == Housekeeping && !slices.ContainsFunc(callsIn(cmd.Y), fails) {
			return strings.TrimSpace(u.statement(cmd.X, last))
		}
		if u.role(cmd.X) == Test && u.role(cmd.Y) != Test && !u.mayFailOnPurpose(cmd.Y) { // It only reports the failure.
			return u.statement(cmd.X, last) + u.text[endOf(cmd.X):startOf(cmd.Y)] + "{ " + u.text[startOf(cmd.Y):endOf(s)] + "; false; }"
		}
		return u.statement(cmd.X, last) + u.text[endOf(cmd.X):endOf(s)]
	default:
		return u.pipeline(s, last)
	}
}

// fails reports whether a call is there to end in failure.
func fails(args []string) bool {
	leaves := args[0] == "exit" || args[0] == "return"
	return args[0] == "false" || leaves && !slices.Equal(args[1:], []string{"0"})
}

func stagesOf(s *syntax.Stmt) []*syntax.Stmt {
	if cmd, isBinary := s.Cmd.(*syntax.BinaryCmd); isBinary && (cmd.Op == syntax.Pipe || cmd.Op == syntax.PipeAll) {
		return append(stagesOf(cmd.X), stagesOf(cmd.Y)...)
	}
	return []*syntax.Stmt{s}
}

// pipeline takes off the stages that only show output, which lets a runner be read test by test.
// If others remain, the first stage's failure counts too.
func (u unmasker) pipeline(s *syntax.Stmt, last bool) string {
	stages := stagesOf(s)
	head := stages[0]
	if !u.counts(head, last) {
		return u.source(s)
	}
	for len(stages) > 1 && u.isNeedless(stages[len(stages)-1]) {
		stages = stages[:len(stages)-1]
	}
	first := strings.TrimSpace(u.statement(head, last))
	if len(stages) == 1 {
		return first
	}
	final := stages[len(stages)-1]
	if u.role(head) != Test && slices.ContainsFunc(callsIn(final), asserts) {
		return u.text[startOf(s):endOf(final)]
	}
	// This is "set -o pipefail" for any sh. The last cat keeps a reader that stops early from breaking the pipe.
	readers := u.text[startOf(stages[1]):endOf(final)]
	return "{ loop_first=$( { { (" + first + "\n) 3>&- 4>&-; echo $? >&3; } " + strings.TrimSpace(u.text[endOf(head):startOf(stages[1])]) +
		" { " + readers + "\nloop_last=$?; cat >/dev/null; exit $loop_last; } 3>&- >&4; } 3>&1 ) && (exit $loop_first); } 4>&1"
}

// isNeedless reports whether a stage of a pipeline does no more than show its input, or copy it to a log that nothing here reads.
func (u unmasker) isNeedless(stage *syntax.Stmt) bool {
	call, isCall := stage.Cmd.(*syntax.CallExpr)
	if !isCall || len(call.Args) == 0 || len(stage.Redirs) > 0 {
		return false
	}
	args := argsOf(call)
	isRead := func(file string) bool {
		if strings.HasPrefix(file, "-") {
			return false
		}
		return file == "" || path.Ext(file) == ".xml" || strings.Count(u.text, file) > 1
	}
	return onlyShows(args) && (args[0] != "tee" || !slices.ContainsFunc(args[1:], isRead))
}

func onlyShows(args []string) bool {
	hidesLines := args[0] == "grep" && len(args) > 1 && slices.Contains([]string{"-v", "-vE", "-Ev", "-vF", "-Fv", "-vi", "-iv"}, args[1])
	return hidesLines || slices.Contains([]string{"tee", "tail", "head", "cat", "less", "more"}, args[0])
}

func asserts(args []string) bool {
	return !onlyShows(args) && slices.Contains([]string{"grep", "egrep", "rg", "diff", "cmp", "jq", "test", "["}, args[0])
}

// nestedShell rewrites the command that is given to a shell, as in "sh -c 'make test | tail'".
func (u unmasker) nestedShell(s *syntax.Stmt, call *syntax.CallExpr) string {
	args := argsOf(call)
	at := inlineScript(args)
	if at < 0 || strings.Contains(args[at], `\`) { // Its escapes are not resolved.
		return u.source(s)
	}
	inner := Unmask(args[at], u.roleOf)
	if inner == args[at] {
		return u.source(s)
	}
	word := call.Args[at]
	return u.text[startOf(s):word.Pos().Offset()] + Quote(inner) + u.text[word.End().Offset():endOf(s)]
}

// inlineScript returns which argument is the command that a shell is to run, or -1.
func inlineScript(args []string) int {
	if len(args) < 3 || !slices.Contains([]string{"sh", "bash", "dash", "zsh"}, path.Base(args[0])) {
		return -1
	}
	if strings.HasPrefix(args[1], "-") && strings.HasSuffix(args[1], "c") {
		return 2
	}
	return -1
}
