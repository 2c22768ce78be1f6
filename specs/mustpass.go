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
	// "Pass" with an object, as in "pass the result on", says nothing of how a command ends.
	saysPasses = regexp.MustCompile(`(?i)\b(?:(?:must|should|has to|needs to) pass\b|` +
		`pass(?:es|ing)?(?:[^\w\x60]*$|\s*[,(:]|\W+(?:and|with|without|on|in|for|before|after|again|locally|cleanly|too)\b)|` +
		`succeeds?|successfully|(?:is|are|stays?|remains?|all|be) (?:green|clean)|(?:no|zero|without) (?:new )?(?:errors|warnings)|` +
		`exits? (?:with )?0|fix (?:any|all))|\x60 (?:green|clean)\b|通过|通ること|成功|통과`)
	// No agent can change a check, so a sentence with any of these words gives none.
	raisesDoubt = regexp.MustCompile(`(?i)\b(?:not|never|if|unless|fails?|cannot|will|would|later|after task|until|optional(?:ly)?|` +
		`replace|remove|delete|instead|to see|(?:in|from|inside) the [\w./-]+ (?:folder|directory))\b|n't\b|失败|失敗`)
	ifItFails = regexp.MustCompile(`(?i)\bif (?:it|they|any|anything) fails?\b`)
	runsLead  = regexp.MustCompile(`(?i)^[*_]*(?:run|verify|validate|validation)\b`)
	itemLead  = regexp.MustCompile(`^\s*(?:[-*+] |\[.\] |\d+[.)] )*`)
	onlyCode  = regexp.MustCompile("^`[^`]+`$")
	inFolder  = regexp.MustCompile("(?i)\\b(?:in|from|inside) (?:the )?`(\\w[\\w./-]*?)(?:/`|` (?:folder|directory))")
)

// checkClues has a part of each of those words, which is quicker to look for.
var checkClues = strings.Fields("pass succe green clean error warning exit fix run verif valid 通 成功 통과")

// takeChecks gives a task, whatever its kind, the well-known test, lint and build commands that it says must pass.
func (t *Task) takeChecks() {
	// The text of a finding is a model's or a stranger's, and so names nothing to run.
	if t.Kind == Manual || t.Finding != "" || !mayNameChecks(t.Text) {
		return
	}
	var commands []string
	inFence := false
	inList := false // The line before the list has said that its commands must pass.
	lines := strings.Split(t.Text, "\n")
	for i, line := range lines {
		line = strings.TrimSpace(line[len(itemLead.FindString(line)):])
		if strings.HasPrefix(line, "```") || strings.HasPrefix(line, "~~~") {
			inFence = !inFence
		}
		next := strings.TrimSpace(lines[min(i+1, len(lines)-1)])
		isToFail := expectedLead.MatchString(next) && saysFailure.MatchString(next)
		switch {
		case inFence || isToFail || line == "":
		case inList && onlyCode.MatchString(line):
			commands = appendNew(commands, verifyingCommands(line)...)
		default:
			inList = strings.HasSuffix(line, ":") && saysPasses.MatchString(line) && !raisesDoubt.MatchString(line)
			commands = appendNew(commands, commandsToPass(line)...)
		}
	}
	commands = slices.DeleteFunc(commands, func(command string) bool {
		return slices.Contains(t.Test.Commands, command) || (t.Test.MustFail || t.Kind == Tests) && purpose.Of(command) == purpose.Tests
	})
	commands = commands[:min(len(commands), maxCommands)]
	if t.Kind == Check && len(t.Test.Commands) == 0 && !t.Test.MustFail && !t.Test.RunsSuite && t.Test.Text == "" {
		t.Test.Commands = appendNew(nil, commands...) // They settle it, so that it needs no agent.
		return
	}
	t.Test.Checks = appendNew(nil, commands...)
}

// mayNameChecks is a quick test before the slow patterns: a line must have code and a clue, or end as one before a list does.
func mayNameChecks(text string) bool {
	for line := range strings.Lines(text) {
		mayName := strings.Contains(line, "`") || strings.HasSuffix(strings.TrimSpace(line), ":")
		if mayName && containsFold(markdown.Prose(line), checkClues...) {
			return true
		}
	}
	return false
}

// commandsToPass returns the commands of a line that it says must pass. To run a linter or a build is to say so, but a test may be meant to fail.
func commandsToPass(line string) []string {
	var commands []string
	prose := markdown.Prose(line)
	start := 0
	for _, end := range append(sentenceBreak.FindAllStringIndex(prose, -1), []int{len(line), len(line)}) {
		clause, words := line[start:end[0]], prose[start:end[0]]
		start = end[1]
		if !strings.Contains(words, "`") {
			continue
		}
		mustPass := saysPasses.MatchString(words)
		if !mustPass && !runsLead.MatchString(words) || raisesDoubt.MatchString(ifItFails.ReplaceAllString(words, "")) {
			continue
		}
		lead := ""
		if folder := inFolder.FindStringSubmatch(clause); folder != nil {
			lead = "cd " + folder[1] + " && "
		}
		for _, command := range verifyingCommands(clause) {
			if mustPass || purpose.Of(command) == purpose.Checks {
				commands = append(commands, lead+command)
			}
		}
	}
	return commands
}
