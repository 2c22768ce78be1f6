package proof

import (
	"regexp"
	"slices"
	"strings"

	"github.com/loop/loop/runner/internal/proof/lines"
	"github.com/loop/loop/runner/state"
)

// Unfinished returns an exception for each file in which the change leaves work for later, or adds a test that never runs.
func (w Written) Unfinished() []state.Exception {
	return slices.Concat(w.search(state.ExceptUnfinished, w.Code, leavesWork), w.search(state.ExceptUnfinished, w.Tests, skipsNewTest))
}

var (
	// reminder matches a comment. The word must lead it or have a colon, since a product may be about to-do items.
	reminder = regexp.MustCompile(`^\W*(?:TODO|FIXME|XXX)\b|\b(?:TODO|FIXME)[:(]|(?i)^\W*(?:todo|fixme|stub)(?:[:(]|\W*$)` +
		`|\bin a (?:real|full|production) (?:implementation|app)|\b(?:placeholder|stub|dummy) implementation`)
	aboutTodoItems = regexp.MustCompile(`^\W*TODO (?:list|item|app|entr)`)
	notImplemented = regexp.MustCompile(`(?i)\bnot[ _](?:yet[ _])?implemented|\bunimplemented\b|\bimplement me\b`)
	givesUp        = regexp.MustCompile(givingUp)
	stubCall       = regexp.MustCompile(`\b(?:todo|unimplemented)!\(|\b(?:raise|throw(?: new)?) NotImplemented(?:Error|Exception)\b|\bTODO\("`)
	// todoMessage matches an error whose message is a reminder. In lower case and before a colon, the word is a package's name.
	todoMessage = regexp.MustCompile(givingUp + `(?:.*["']TODO["':!]|[\w (!]*["'](?i:todo(?:["'!]|:? implement)))`)
)

const givingUp = `\b(?:throw|raise|panic|Errorf|errors\.New|Err|bail|echo|die)\b`

func leavesWork(f lines.File, l *lines.Line) string {
	isReminder := reminder.MatchString(l.Comment) && !aboutTodoItems.MatchString(l.Comment)
	saysSo := (notImplemented.MatchString(l.Text) || todoMessage.MatchString(l.Text)) && givesUp.MatchString(l.Code)
	switch {
	case isReminder, strings.HasPrefix(strings.ToLower(strings.TrimLeft(l.Comment, "/#* ")), "not implemented"):
		return "leaves work for later"
	case (saysSo || stubCall.MatchString(l.Code)) && !isAbstract(f, l):
		return "is a stub"
	}
	return ""
}

var (
	abstractMarker = regexp.MustCompile(`^@(?:abc\.)?abstract`)
	abstractClass  = regexp.MustCompile(`^class (?:Base|Abstract)\w*|^class \w+(?:Base\b|\(.*\b(?:ABC|ABCMeta|Protocol)\b)`)
)

// isAbstract reports whether a line is in a method that is there only for others to override.
func isAbstract(f lines.File, l *lines.Line) bool {
	for above := l; above != nil; above = above.Parent {
		if abstractClass.MatchString(above.Code) || abstractMarker.MatchString(f.Neighbour(above, -1).Code) {
			return true
		}
	}
	return false
}

var (
	// skipAbove matches what stands above the test that it skips.
	skipAbove = regexp.MustCompile(`^(?:@(?:pytest\.mark\.|unittest\.)?skip\b|@(?:pytest\.mark\.)?xfail(?:$|\((?:\)|reason))|@(?:Disabled|Ignore)\b|#\[ignore\b)`)
	// skipInHead matches the first line of a test that is skipped.
	skipInHead = regexp.MustCompile(`^(?:await )?(?:(?:t\.)?(?:test|it|describe|suite)(?:\.\w+)*\.(?:skip|todo)\b[.(](?:"|each)|x(?:it|test|describe)\(` +
		`|(?:t\.)?(?:test|it|describe|suite)\("+, ?\{[^}]*\b(?:skip|todo): ?(?:true|"))`)
	// skipWithin matches a call that skips the test which it is in.
	skipWithin = regexp.MustCompile(`^(?:func Test\w*\(.*\{ )?(?:t\.Skip(?:f|Now)?|pytest\.skip|self\.skipTest|(?:t|this|ctx|context)\.(?:skip|todo))\(`)
	testHead   = regexp.MustCompile(`^(?:func Test|(?:async )?def test|(?:await )?(?:t\.)?(?:test|it|Run)\()`)
)

// skipsNewTest leaves an old test to the exception "skipped".
func skipsNewTest(f lines.File, l *lines.Line) string {
	const what = "skips a new test"
	switch {
	case skipAbove.MatchString(l.Text) && (!l.IsBlank() || l.Text[0] == '#'):
		test := f.Neighbour(l, 1)
		for strings.HasPrefix(test.Code, "@") {
			test = f.Neighbour(test, 1)
		}
		if test.IsChanged {
			return what
		}
	case skipInHead.MatchString(l.Code):
		start := strings.IndexByte(l.Code, '"')
		title := l.Text[max(0, start) : len(l.Code)-len(strings.TrimLeft(l.Code[max(0, start):], `"`))]
		if title == "" || !slices.ContainsFunc(f.Removed, func(old *lines.Line) bool { return strings.Contains(old.Text, title) }) {
			return what
		}
	case skipWithin.MatchString(l.Code):
		test := l.Parent
		if testHead.MatchString(l.Code) {
			test = l
		}
		if test != nil && test.IsChanged && testHead.MatchString(test.Code) {
			return what
		}
	}
	return ""
}
