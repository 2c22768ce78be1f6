package runners

import (
	"regexp"
	"slices"
	"strings"

	"github.com/loop/loop/runner/internal/sys/shell"
)

// A Terminal is where an agent types commands. None of the hooks that [Record] installs is there.
type Terminal struct {
	// Dir is the worktree.
	Dir string
	// JUnit is where a command may write its report.
	JUnit string
}

// A Typed is a command that needs no hook.
type Typed struct {
	Command string
	// Only names the test files or scenarios that count, if the command runs others too.
	Only []string
}

const junitVariable = "LOOP_JUNIT"

var (
	junitUse    = regexp.MustCompile(`\$` + junitVariable + `\b|\$\{` + junitVariable + `\}`)
	selectorUse = regexp.MustCompile(`(?:` + fileSelector + `|` + scenarioSelector + `)=(?:'[^']*'|\\'|[^\s'])*\s+`)
	quotedInUse = regexp.MustCompile("`[^`\n]*(?:" + fileSelector + "|" + scenarioSelector + ")=[^`\n]*`")
)

// Env returns the variables that the project's scripts may expect of loop.
func (t Terminal) Env() []string { return []string{junitVariable + "=" + t.JUnit} }

// Type returns a command that runs the same tests without loop's hooks, or else the fewest that include them.
func (t Terminal) Type(command string) Typed {
	var typed Typed
	c, _ := shell.Parse(command)
	for _, call := range slices.Backward(c.Calls) {
		names := strings.FieldsFunc(call.Variables[fileSelector]+"|"+call.Variables[scenarioSelector], func(r rune) bool { return r == '|' })
		if len(names) == 0 {
			continue
		}
		variables := selectorUse.ReplaceAllString(command[call.Start:call.Words[0].Start], "")
		end := call.Words[len(call.Words)-1].End
		words := t.narrowed(call, command, names)
		if words == "" {
			words = command[call.Words[0].Start:end]
			typed.Only = names
		}
		command = command[:call.Start] + variables + words + command[end:]
	}
	// Agents are often denied a command with a variable in it. A path that needs quoting is left to the variable.
	if shell.Quote(t.JUnit) == t.JUnit {
		command = junitUse.ReplaceAllString(command, t.JUnit)
	}
	typed.Command = command
	return typed
}

// Retype rewrites the commands that a message has in backticks.
func (t Terminal) Retype(message string) string {
	for _, quoted := range quotedInUse.FindAllString(message, -1) {
		message = strings.Replace(message, quoted, "`"+t.Type(strings.Trim(quoted, "`")).Command+"`", 1)
	}
	return message
}

// narrowed returns a call's words with arguments that select the named tests, or "".
func (t Terminal) narrowed(call shell.Call, command string, names []string) string {
	in, known := asInvocation(call, command)
	if !known {
		return ""
	}
	if r, ok := in.runner.(terminalRunner); ok {
		return r.typed(t, in, names)
	}
	return ""
}
