package specs

import (
	"regexp"
	"slices"
	"strings"

	"github.com/loop/loop/specs/internal/markdown"
	"github.com/loop/loop/specs/internal/purpose"
)

var (
	sentenceBreak = regexp.MustCompile(`[.;!?]\s|[。；]`)
	// saysPasses matches what follows a command. "Pass" with an object, as in "pass the result on", does not count.
	saysPasses = regexp.MustCompile(`(?i)\b(?:pass(?:es|ing)?(?:\W*$|\W+(?:and|with|without|on|in|for|before|after|again|locally|cleanly|too)\b|\s*[,(])|` +
		`succeeds?|successful(?:ly)?|(?:is|are|stays?|remains?|all|be) (?:green|clean)|(?:no|zero|without) (?:new )?(?:errors|warnings)|` +
		`exits? (?:with )?0|fix (?:any|all))|通过|通ること|成功|통과`)
	saysNotToPass = regexp.MustCompile(`(?i)\b(?:not|never|if|unless|fails?|cannot)\b|n't\b|失败|失敗`)
	runsLead      = regexp.MustCompile(`(?i)^(?:[-*+] |\[.\] |\d+[.)] |[*_]+)*(?:run|verify|validate|validation)\b`)
)

// checkClues has a part of each of those words, which is quicker to look for.
var checkClues = strings.Fields("pass succe green clean error warning exit fix run verif valid 通 成功 통과")

// takeChecks gives a task, whatever its kind, the well-known test, lint and build commands that it says must pass.
func (t *Task) takeChecks() {
	// The text of a finding is a model's or a stranger's, and so names nothing to run.
	if t.Kind == Manual || t.Finding != "" || !strings.Contains(t.Text, "`") || !containsFold(t.Text, checkClues...) {
		return
	}
	var commands []string
	inFence := false
	lines := strings.Split(t.Text, "\n")
	for i, line := range lines {
		line = strings.TrimSpace(line)
		if strings.HasPrefix(line, "```") || strings.HasPrefix(line, "~~~") {
			inFence = !inFence
		}
		next := strings.TrimSpace(lines[min(i+1, len(lines)-1)])
		isToFail := expectedLead.MatchString(next) && saysFailure.MatchString(next)
		if !inFence && !isToFail && strings.Contains(line, "`") {
			commands = appendNew(commands, commandsToPass(line)...)
		}
	}
	commands = slices.DeleteFunc(commands, func(command string) bool {
		return slices.Contains(t.Test.Commands, command) || t.Test.MustFail && purpose.Of(command) == purpose.Tests
	})
	commands = commands[:min(len(commands), maxCommands)]
	if t.Kind == Check && len(t.Test.Commands) == 0 && !t.Test.MustFail && !t.Test.RunsSuite && t.Test.Text == "" {
		t.Test.Commands = appendNew(nil, commands...) // They settle it, so that it needs no agent.
		return
	}
	t.Test.Checks = appendNew(nil, commands...)
}

// commandsToPass returns the commands of a line that it says must pass. To run a linter or a build is to say so, but a test may be meant to fail.
func commandsToPass(line string) []string {
	var commands []string
	prose := markdown.Prose(line)
	start := 0
	for _, end := range append(sentenceBreak.FindAllStringIndex(prose, -1), []int{len(line), len(line)}) {
		clause, words := line[start:end[0]], prose[start:end[0]]
		start = end[1]
		_, afterCommand, _ := strings.Cut(words, "`")
		mustPass := saysPasses.MatchString(afterCommand)
		if !mustPass && !runsLead.MatchString(words) || saysNotToPass.MatchString(words) {
			continue
		}
		for _, command := range verifyingCommands(clause) {
			if mustPass || purpose.Of(command) == purpose.Checks {
				commands = append(commands, command)
			}
		}
	}
	return commands
}
