package specs

import (
	"regexp"
	"slices"
	"strings"

	"github.com/loop/loop/specs/internal/markdown"
)

// A Kind says what a task does, and so how it can be proved.
type Kind string

// The kinds of task. A reader guesses one, and a "Kind:" field overrides the guess.
const (
	Code   Kind = "code"   // changes behaviour, test first
	Tests  Kind = "tests"  // only writes tests
	Chore  Kind = "chore"  // documentation, set-up, refactoring
	Check  Kind = "check"  // only runs something
	Manual Kind = "manual" // a person does it
)

var kinds = []Kind{Code, Tests, Chore, Check, Manual}

// These match lower-case text. They are narrow on purpose: any other kind asks
// for less proof than Code, and "Validate the input" or "Run jobs in parallel" is code.
var (
	manualTitle = regexp.MustCompile(`^(?:manually (?:test|check|verify|review)|manual (?:test|check|qa|verification|review|walk|step)|` +
		`by hand\b|(?:get|obtain) .*(?:approval|sign-off)$)`)
	checkTitle = regexp.MustCompile(`^(?:(?:final |full )?verification(?:$|\s*[:,—–+(]| hand-off| run\b| and evidence)|full (?:gate|suite|check)|` +
		`(?:run|execute|verify|confirm|check)(?: that)?(?: the| all)*(?: full| whole| entire)?(?: test| unit| integration)? ` +
		`(?:suite|tests|gates|checks|linters?|testing plan)(?:$|\s*[,:(]| once| and\b| pass| fail| still))`)
	testsTitle = regexp.MustCompile(`^(?:red\s*[:—–]|(?:(?:write|add|extend|land) )?(?:the |an? )?(?:[\w-]+ ){0,2}` +
		`(?:tests(?:$|\s*[:(,—]| for\b| over\b)|(?:failing|regression|integration|unit|negative) test\b))`)
	notOnlyTests = regexp.MustCompile(`^(?:make|fix|run|skip|list|find|filter|discover|report|count|parse|show|move|remove|delete|rename)\b|` +
		`\b(?:and|with|plus) (?:[\w-]+ ){0,2}tests?\b`)
	choreTitle = regexp.MustCompile(`^(?:document (?:the|how|all|each|every|` + "`" + `)|documentation\b|docs\b|readme\b|changelog\b|refactor\b|scaffold\b|bump\b|` +
		`(?:capability|user|operator|cli|api) docs?\b|decision(?: record|-\d)|` +
		`(?:update|write|add|extend|rewrite) (?:the |an? )?(?:[\w-]+ )?(?:readme|docs|documentation|changelog|guide|licen[cs]e)(?:$|[ ,:.](?:md|with|for|and|to|section|file)))`)
	noTest   = regexp.MustCompile(`^(?:n/a|none\b|no test|not applicable|—$)`)
	lintOnly = regexp.MustCompile(`markdownlint|^make lint$|docs:build`)
)

func guessKind(t Task) Kind {
	title, test := strings.ToLower(markdown.Prose(t.Title)), strings.ToLower(t.Test.Text)
	lintsOnly := lintOnly.MatchString(test) && len(t.Test.Paths) == 0 &&
		!slices.ContainsFunc(t.Test.Commands, func(c string) bool { return !lintOnly.MatchString(c) })
	switch {
	case manualTitle.MatchString(title):
		return Manual
	case checkTitle.MatchString(title):
		return Check
	case t.Test.MustFail, testsTitle.MatchString(title) && !notOnlyTests.MatchString(title):
		return Tests
	case noTest.MatchString(test), lintsOnly, choreTitle.MatchString(title):
		return Chore
	}
	return Code
}
