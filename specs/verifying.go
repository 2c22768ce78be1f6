package specs

import (
	"slices"
	"strings"

	"github.com/loop/loop/specs/internal/lazy"
	"github.com/loop/loop/specs/internal/markdown"
)

var (
	// Other tools' documents have no field for a test, and are full of commands that are none.
	verifies   = lazy.Compile(`^(?:cd \S+ && )?(?:[A-Z_]+=\S+ )*(?:go|cargo|uv|poetry|python3?|pytest|npx|npm|pnpm|yarn|bun|deno|node|make|just|task|dotnet|swift|mvn|\./mvnw|gradle|\./gradlew|mix|bundle|rspec|jest|vitest|ruff|mypy|tsc|eslint|golangci-lint|openspec|sh|bash|\./\S+)\b`)
	testsWord  = lazy.Compile(`test|jest|rspec`)
	checksWord = lazy.Compile(`test|jest|rspec|lint|check|vet|tsc|mypy|pyright|build|compile|clippy|validate|verify`)
	doesMore   = lazy.Compile(`watch|--ui\b|[\s:](?:install|add|get|init|new|create|publish|deploy|dev|serve|start)(?:[\s:]|$)|--fix|--update|\s-u\b|[|;<>]|&$|\s\.\.\.`)
	runLead    = lazy.Compile(`(?i)^[*_]*(?:run|verify|test|check|validat(?:e|ion)|运行|验证|実行|検証)[*_]*\s*[:：]`)
	expected   = lazy.Compile(`(?i)^[*_]*(?:expected|预期|期待)[*_]*\s*[:：]`)
	failure    = lazy.Compile(`\bFAIL|(?i:^\W*\pL+\W+(?:\w+ )?fail)|失败|失敗`)
)

func isVerifying(command string) bool {
	return verifies.MatchString(command) && checksWord.MatchString(command) && !doesMore.MatchString(command) && !placeholder.MatchString(command)
}

// verifyingCommands returns the inline code of a text that runs tests or checks, and changes nothing.
func verifyingCommands(text string) (commands []string) {
	for _, span := range markdown.Spans(text) {
		if isVerifying(span.Code) && (strings.Contains(span.Code, " ") || span.Code == "pytest") && len(commands) < mostCommands {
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
		return (t.Kind == Code || t.Kind == Tests) && !testsWord.MatchString(command) || failing[command] && t.Kind == Chore
	})
	if t.Kind != Code && len(commands) > 0 && !slices.ContainsFunc(commands, func(command string) bool { return !failing[command] }) {
		t.Test.MustFail = true
	}
	if t.Kind != Manual {
		t.Test.Commands = commands
	}
}
