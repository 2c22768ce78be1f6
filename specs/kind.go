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

// done is where a noun ends its phrase: "Docs: the flags" is about docs, and "Docs endpoint" is not.
const done = `(?:$|\s*[:,+&(—–]| (?:and|for)\b)`

// These match lower-case text. They are narrow on purpose: any other kind asks
// for less proof than Code, and "Validate the input" or "Run jobs in parallel" is code.
var (
	manualTitle = regexp.MustCompile(`^(?:manually (?:test|check|verify|review)|by hand\b|(?:get|obtain) (?:the )?(?:\S+ )?(?:approval|sign-off)$|` +
		`manual (?:test(?:ing)?|check|qa|verification|review|walk-?through|step)(?:` + done + `| (?:of|on|in)\b))`)
	checkTitle = regexp.MustCompile(`^(?:(?:(?:final |full )?verification(?: hand-off| run)?|full (?:gates?|suite|check)(?: from the repo root)?|` +
		`(?:run|execute|verify|confirm|check)(?: that)?(?: the| all)*(?: full| whole| entire)?(?: test| unit| integration)? ` +
		`(?:suite|tests|gates|checks|linters?|testing plan)(?: once| still)?(?: pass(?:es)?| fails?)?)` +
		`(?:$|\s*\(|(?:\s*[:,+—–]| and\b).*\b(?:suite|testing plan|evidence|gates?|matrix|reviews|lint)\b))`)
	testsTitle = regexp.MustCompile(`^(?:red\s*[:—–]|` +
		`(?:(?:write|add|extend|land) (?:the |an? )?(?:[\w-]+ ){0,2}tests|` +
		`(?:(?:write|add) (?:the |an? )?|the |[\w-]+ (?:[\w-]+ )?(?:unit|integration|regression) )?(?:tests|` + testSort + `(?: [\w-]+)? tests?))` +
		`(?:` + done + `| over\b))`)
	notOnlyTests = regexp.MustCompile(`\b(?:and|with|plus|for|to|in|of) (?:[\w-]+ ){0,2}tests?` + done + `|\btests? and (?:the )?(?:impl|code|fix)`)
	failingTitle = regexp.MustCompile(`^red\s*[:—–]|\bfailing (?:[\w-]+ ){0,2}tests?\b|\b(?:tests|them) fail$`)
	choreTitle   = regexp.MustCompile(`^(?:document (?:the|how|all|each|every|` + "`" + `)|refactor\b|scaffold (?:the|an?|` + "`" + `)|` +
		`bump .*(?:version|dependenc|to v?\d)|decision-\d|` +
		`(?:(?:capability|user|operator|cli|api) docs?|documentation|docs|readme|changelog|decision record)` + done + `|` +
		`(?:update|write|add|extend|rewrite) (?:the |an? )?(?:[\w-]+ )?(?:readme|docs|documentation|changelog|guide|licen[cs]e)` +
		`(?:\.md| file| section)?(?:` + done + `| (?:with|to)\b))`)
	noTest   = regexp.MustCompile(`^(?:n/a\b|not applicable|—$|(?:none|no tests?)(?: needed)?(?:$|\s*[,;:(—–]))`)
	lintOnly = regexp.MustCompile(`markdownlint|^make lint$|docs:build`)
)

const testSort = `(?:failing|regression|integration|unit|negative|e2e|end-to-end|contract|parity)`

// guessKind also says whether the title has the task's tests end red.
func guessKind(t Task) (kind Kind, mustFail bool) {
	title, test := strings.ToLower(markdown.Prose(t.Title)), strings.ToLower(t.Test.Text)
	runsTests := len(t.Test.Paths) > 0 || slices.ContainsFunc(t.Test.Commands, func(c string) bool { return !lintOnly.MatchString(c) })
	lintsOnly := lintOnly.MatchString(test) && !strings.Contains(test, "test")
	switch {
	case manualTitle.MatchString(title):
		return Manual, false
	case checkTitle.MatchString(title):
		return Check, failingTitle.MatchString(title)
	case t.Test.MustFail, testsTitle.MatchString(title) && !notOnlyTests.MatchString(title):
		return Tests, failingTitle.MatchString(title)
	case choreTitle.MatchString(title), !runsTests && (noTest.MatchString(test) || lintsOnly):
		return Chore, false
	}
	return Code, false
}
