package specs

import (
	"regexp"
	"slices"
	"strings"

	"github.com/loop/loop/specs/internal/markdown"
	"github.com/loop/loop/specs/internal/purpose"
)

var (
	runLead      = regexp.MustCompile(`(?i)^[*_]*(?:run|verify|test|check|validat(?:e|ion)|运行|验证|実行|検証)[*_]*\s*[:：]`)
	expectedLead = regexp.MustCompile(`(?i)^[*_]*(?:expected|预期|期待)[*_]*\s*[:：]`)
	saysFailure  = regexp.MustCompile(`\bFAIL|(?i:^\W*\pL+\W+(?:\w+ )?fail)|失败|失敗`)
)

// isVerifying reports whether a command only tests or checks. That is asked of every command that
// no field calls a test, since documents are full of commands that are none.
func isVerifying(command string) bool {
	p := purpose.Of(strings.ReplaceAll(command, Changed, "files"))
	return (p == purpose.Tests || p == purpose.Checks) && !placeholder.MatchString(strings.ReplaceAll(command, Changed, ""))
}

// verifyingCommands returns the inline code of a text that runs tests or checks, and changes nothing.
func verifyingCommands(text string) (commands []string) {
	for _, span := range markdown.Spans(text) {
		isCall := strings.Contains(span.Code, " ") || span.Code == "pytest"
		if !isCall || strings.Contains(span.Code, Changed) {
			continue
		}
		if len(commands) < maxCommands && isVerifying(span.Code) {
			commands = appendNew(commands, span.Code)
		}
	}
	return commands
}

const maxCommands = 20

// takeCommands gives a task the commands that it says to run. A check takes every verifying command in its text.
// Other tasks take those after "Run:" or "Verify:", and a task that needs a red takes only those that run tests.
func (t *Task) takeCommands(body []markdown.Line) {
	commands, failing := t.commandsToRun(body)
	needsRed := t.Kind == Code || t.Kind == Tests
	commands = slices.DeleteFunc(commands, func(command string) bool {
		if needsRed {
			return purpose.Of(command) != purpose.Tests
		}
		return t.Kind == Chore && failing[command]
	})
	allFail := len(commands) > 0 && !slices.ContainsFunc(commands, func(command string) bool { return !failing[command] })
	if t.Kind != Code && allFail {
		t.Test.MustFail = true
	}
	if t.Kind != Manual {
		t.Test.Commands = commands
	}
}

// commandsToRun returns the verifying commands of a task, and which of them an "Expected:" line says will fail.
func (t *Task) commandsToRun(body []markdown.Line) (commands []string, failing map[string]bool) {
	if t.Kind == Check {
		first, _, _ := strings.Cut(t.Text, "\n")
		commands = verifyingCommands(first)
	}
	failing = map[string]bool{}
	var latest []string
	for i, l := range body {
		switch {
		case l.Kind == markdown.Fence:
			if command, found := fencedRunCommand(body, i); found {
				latest = []string{command}
				commands = append(commands, command)
			}
		case runLead.MatchString(l.Text), t.Kind == Check && !expectedLead.MatchString(l.Text):
			latest = verifyingCommands(l.Text)
			commands = append(commands, latest...)
		case expectedLead.MatchString(l.Text):
			for _, command := range latest {
				failing[command] = saysFailure.MatchString(l.Text)
			}
			latest = nil
		}
	}
	return appendNew(nil, commands[:min(len(commands), maxCommands)]...), failing
}

// fencedRunCommand returns the command in a fence of one line that opens at body[i], below a line such as "Run:".
func fencedRunCommand(body []markdown.Line, i int) (string, bool) {
	if !body[i].Opens || i == 0 || i+2 >= len(body) {
		return "", false
	}
	command := strings.TrimSpace(body[i+1].Text)
	return command, runLead.MatchString(body[i-1].Text) && strings.Contains(body[i+2].Text, "```") && isVerifying(command)
}
