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

// A guess is what a task's words say of its kind.
type guess struct {
	kind      Kind
	mustFail  bool
	runsSuite bool
	reason    string
}

func (t *Task) guess() {
	g := guessKind(t)
	t.Kind, t.KindReason, t.Test.MustFail = g.kind, g.reason, t.Test.MustFail || g.mustFail
	t.Test.RunsSuite = g.runsSuite && t.Test.Text == "" && !t.Test.MustFail
}

// The words are what a guess goes by.
type words struct {
	Title, Text string
	Files       []string
	Test        Test
	title       string // in lower case, with inline code blanked out
	heading     string // the nearest above it, in lower case
	runsTests   bool   // it names a test that is more than a linter
}

// A kindRule gives a kind where it fits. The first that does decides.
type kindRule struct {
	kind   Kind
	reason string
	fits   func(w *words) bool
}

var kindRules = []kindRule{
	{Manual, "its title says that a person does it", func(w *words) bool { return manualTitle.in(w.title) || foreignManual.in(w.title) }},
	{Manual, "its title publishes the work", func(w *words) bool { return publishesTitle.in(w.title) }},
	{Check, "its title only commits, which a landing does", func(w *words) bool { return commitsTitle.in(w.title) }},
	{Check, "its title only runs or verifies something", func(w *words) bool {
		return checkTitle.in(w.title) || checkpointTitle.in(w.title) && !checkpointFeature.MatchString(w.title) ||
			verifiesTests.in(w.title) || rerunsTest.in(w.title) || foreignCheck.in(w.title) && !foreignWriting.in(w.title)
	}},
	{Check, "its title runs a command that tests or checks", func(w *words) bool { return runsCommand.in(w.title) && len(verifyingCommands(w.Title)) > 0 }},
	{Tests, "its test is marked red", func(w *words) bool { return w.Test.MustFail }},
	{Tests, "its title only writes tests", func(w *words) bool {
		return (testsTitle.in(w.title) || writesTests.in(w.title) || foreignTests.in(w.title)) && !notOnlyTests.MatchString(w.title) && !w.namesProgram()
	}},
	{Chore, "its title is about refactoring", func(w *words) bool { return strings.HasPrefix(w.title, "refactor ") }},
	{Tests, "it names only test files", func(w *words) bool { return w.titleNamesAll() && w.namesOnly(testFile) }},
	{Tests, "it is about tests, under a heading for them", func(w *words) bool {
		return testsHeading.in(w.heading) && aboutTests.in(w.title) && !w.namesProgram() && !notOnlyTests.MatchString(w.title)
	}},
	{Chore, "its title is about documents, set-up or refactoring", func(w *words) bool { return choreTitle.in(w.title) }},
	{Code, "it names a test", func(w *words) bool { return w.runsTests }},
	{Chore, "its title is about documents, set-up or refactoring", func(w *words) bool {
		return moreChores.in(w.title) && !writesTestsToo.MatchString(w.Text) || foreignChore.in(w.title)
	}},
	{Chore, "it says that it has no test", func(w *words) bool {
		test := strings.ToLower(w.Test.Text)
		return test != "" && (noTest.MatchString(test) || lintOnly.in(test) && !strings.Contains(test, "test"))
	}},
	{Chore, "it names only documents, styles or settings", func(w *words) bool {
		return w.namesOnly(inertFile) && (w.titleNamesAll() || strings.Contains(w.Text, "Files:")) && !handlesData.in(w.title)
	}},
	{Chore, "it stands under a heading for documents", func(w *words) bool { return docsHeading.in(w.heading) && !w.namesProgram() }},
}

func (w *words) namesOnly(files *regexp.Regexp) bool {
	return len(w.Files) > 0 && !slices.ContainsFunc(w.Files, func(file string) bool { return !files.MatchString(file) })
}

// titleNamesAll tells the files that a task is about from those that its text only mentions.
func (w *words) titleNamesAll() bool {
	return !slices.ContainsFunc(w.Files, func(file string) bool { return !strings.Contains(w.Title, file) })
}

// namesProgram reports whether it is to change code: where a task lists its files, and one is neither a test nor a document.
func (w *words) namesProgram() bool {
	return strings.Contains(w.Text, "Files:") && slices.ContainsFunc(w.Files, func(file string) bool { return !testFile.MatchString(file) && !inertFile.MatchString(file) })
}

const longestGuessed = 300 // bytes of a title

func guessKind(t *Task) guess {
	w := &words{Title: t.Title, Text: t.Text, Files: t.Files, Test: t.Test}
	w.title = strings.ToLower(markdown.Prose(t.Title[:min(len(t.Title), longestGuessed)]))
	w.title = w.title[len(titleLead.FindString(w.title)):]
	w.runsTests = len(t.Test.Paths)+len(t.Test.Scenarios) > 0 || slices.ContainsFunc(t.Test.Commands, func(c string) bool { return !lintOnly.in(c) })
	w.heading = strings.ToLower(t.Group[:min(len(t.Group), longestGuessed)])
	for _, r := range kindRules {
		if !r.fits(w) {
			continue
		}
		g := guess{kind: r.kind, reason: r.reason}
		if r.kind == Check || r.kind == Tests {
			g.mustFail = failingTitle.MatchString(w.title) || r.kind == Check && expectsFailure.MatchString(w.title) && !endsGreen.MatchString(w.title)
			g.runsSuite = r.kind == Check && namesTests.MatchString(w.title)
		}
		return g
	}
	return guess{kind: Code, reason: "nothing says otherwise"}
}
