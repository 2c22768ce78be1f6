package specs

import (
	"regexp"
	"slices"
	"strings"

	"github.com/loop/loop/specs/internal/markdown"
	"github.com/loop/loop/specs/internal/purpose"
)

var (
	runLead  = regexp.MustCompile(`(?i)^[*_]*(?:run|verify|test|check|validat(?:e|ion)|运行|验证|実行|検証)[*_]*\s*[:：]`)
	expected = regexp.MustCompile(`(?i)^[*_]*(?:expected|预期|期待)[*_]*\s*[:：]`)
	failure  = regexp.MustCompile(`\bFAIL|(?i:^\W*\pL+\W+(?:\w+ )?fail)|失败|失敗`)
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
		if isCall && len(commands) < mostCommands && isVerifying(span.Code) && !strings.Contains(span.Code, Changed) {
			commands = appendNew(commands, span.Code)
		}
	}
	return commands
}

const mostCommands = 20

// takeCommands gives a task the commands that it says to run. For a check that is any. For other tasks they stand behind
// "Run:" or "Verify:"; one that needs a red takes only those that run tests.
func (t *Task) takeCommands(body []markdown.Line) {
	first, _, _ := strings.Cut(t.Text, "\n")
	var commands, latest []string
	if t.Kind == Check {
		commands = verifyingCommands(first)
	}
	failing := map[string]bool{}
	for i, l := range body {
		switch led := runLead.MatchString(l.Text); {
		case l.Kind == markdown.Fence:
			if l.Opens && i > 0 && runLead.MatchString(body[i-1].Text) && i+2 < len(body) && isVerifying(strings.TrimSpace(body[i+1].Text)) && strings.Contains(body[i+2].Text, "```") {
				latest = []string{strings.TrimSpace(body[i+1].Text)}
				commands = append(commands, latest...)
			}
		case led || t.Kind == Check && !expected.MatchString(l.Text):
			latest = verifyingCommands(l.Text)
			commands = append(commands, latest...)
		case expected.MatchString(l.Text):
			for _, command := range latest {
				failing[command] = failure.MatchString(l.Text)
			}
			latest = nil
		}
	}
	commands = slices.DeleteFunc(appendNew(nil, commands[:min(len(commands), mostCommands)]...), func(command string) bool {
		return (t.Kind == Code || t.Kind == Tests) && purpose.Of(command) != purpose.Tests || failing[command] && t.Kind == Chore
	})
	if t.Kind != Code && len(commands) > 0 && !slices.ContainsFunc(commands, func(command string) bool { return !failing[command] }) {
		t.Test.MustFail = true
	}
	if t.Kind != Manual {
		t.Test.Commands = commands
	}
}
