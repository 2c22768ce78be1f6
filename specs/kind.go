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
	Code   Kind = "code"   // The task changes behaviour, test first.
	Tests  Kind = "tests"  // The task only writes tests.
	Chore  Kind = "chore"  // The task is documentation, set-up or refactoring.
	Check  Kind = "check"  // The task only runs something.
	Manual Kind = "manual" // A person does the task.
)

var kinds = []Kind{Code, Tests, Chore, Check, Manual}

// A kindGuess is what a task's words say of its kind.
type kindGuess struct {
	kind      Kind
	mustFail  bool
	runsSuite bool
	reason    string
}

func (t *Task) setGuessedKind() {
	g := guessKind(t)
	t.Kind = g.kind
	t.KindReason = g.reason
	t.Test.MustFail = t.Test.MustFail || g.mustFail
	t.Test.RunsSuite = g.runsSuite && t.Test.Text == "" && !t.Test.MustFail
}

// A taskWording holds what the guess of a task's kind goes by.
type taskWording struct {
	Title, Text string
	Files       []string
	Test        Test
	title       string // This is the title in lower case, with inline code blanked out.
	heading     string // This is the nearest heading above the task, in lower case.
	runsTests   bool   // The task names a test that is more than a linter.
}

// A kindRule gives a kind where it fits. The first that does decides.
type kindRule struct {
	kind   Kind
	reason string
	fits   func(w *taskWording) bool
}

var kindRules = []kindRule{
	{Manual, "its title says that a person does it", func(w *taskWording) bool { return matchesAny(w.title, manualTitle, foreignManual) }},
	{Manual, "its title is about a service's own pages, or trying the product by hand", func(w *taskWording) bool {
		return matchesAny(w.title, inServiceConsole, triesByHand) && !buildsTitle.MatchString(w.title) || entersInConsole.matches(w.title)
	}},
	{Manual, "its title publishes the work", func(w *taskWording) bool { return publishesTitle.matches(w.title) }},
	{Chore, "its title begins as the commit of a chore does", func(w *taskWording) bool { return chorePrefix.matches(w.Title) }},
	{Check, "its title only commits, which a landing does", func(w *taskWording) bool { return commitsTitle.matches(w.title) }},
	{Check, "its title only runs or verifies something", (*taskWording).onlyVerifies},
	{Check, "its title runs a command that tests or checks", (*taskWording).runsVerifyingCommand},
	{Tests, "its test is marked red", func(w *taskWording) bool { return w.Test.MustFail }},
	{Tests, "its title only writes tests", func(w *taskWording) bool {
		return matchesAny(w.title, testsTitle, writesTests, foreignTests) && !w.doesMoreThanTests()
	}},
	{Chore, "its title is about refactoring", func(w *taskWording) bool { return refactorsTitle.matches(w.title) }},
	{Tests, "it names only test files", func(w *taskWording) bool { return w.titleNamesAll() && w.namesOnly(testFile) }},
	{Tests, "it is about tests, under a heading for them", func(w *taskWording) bool {
		return testsHeading.matches(w.heading) && aboutTests.matches(w.title) && !w.doesMoreThanTests()
	}},
	{Chore, "its title is about documents, set-up or refactoring", func(w *taskWording) bool { return choreTitle.matches(w.title) }},
	{Code, "it names a test", func(w *taskWording) bool { return w.runsTests }},
	{Chore, "its title is about documents, set-up or refactoring", func(w *taskWording) bool {
		return matchesAny(w.title, moreChores, upkeepTitle) && !writesTestsToo.MatchString(w.Text) || foreignChore.matches(w.title)
	}},
	{Chore, "it says that it has no test", (*taskWording).saysNoTest},
	{Chore, "it names only documents, styles or settings", (*taskWording).changesOnlyInertFiles},
	{
		Chore, "it stands under a heading for documents",
		func(w *taskWording) bool { return docsHeading.matches(w.heading) && !w.namesProgram() },
	},
}

func (w *taskWording) onlyVerifies() bool {
	isCheckpoint := checkpointTitle.matches(w.title) && !checkpointFeature.MatchString(w.title)
	isForeignCheck := foreignCheck.matches(w.title) && !foreignWriting.matches(w.title)
	return isCheckpoint || isForeignCheck || matchesAny(w.title, checkTitle, verifiesTests, rerunsTest)
}

func (w *taskWording) runsVerifyingCommand() bool {
	return runsCommand.matches(w.title) && len(verifyingCommands(w.Title)) > 0
}

func (w *taskWording) doesMoreThanTests() bool {
	return notOnlyTests.MatchString(w.title) || w.namesProgram()
}

func (w *taskWording) saysNoTest() bool {
	test := strings.ToLower(w.Test.Text)
	onlyLints := lintOnly.matches(test) && !strings.Contains(test, "test")
	return noTest.MatchString(test) || onlyLints
}

func (w *taskWording) changesOnlyInertFiles() bool {
	if !w.namesOnly(inertFile) || handlesData.matches(w.title) {
		return false
	}
	return w.titleNamesAll() || strings.Contains(w.Text, "Files:")
}

func (w *taskWording) namesOnly(files *regexp.Regexp) bool {
	return len(w.Files) > 0 && !slices.ContainsFunc(w.Files, func(file string) bool { return !files.MatchString(file) })
}

// titleNamesAll tells the files that a task is about from those that its text only mentions.
func (w *taskWording) titleNamesAll() bool {
	return !slices.ContainsFunc(w.Files, func(file string) bool { return !strings.Contains(w.Title, file) })
}

// namesProgram reports whether the task lists its files, and one of them is neither a test nor a document.
func (w *taskWording) namesProgram() bool {
	isSource := func(file string) bool { return !testFile.MatchString(file) && !inertFile.MatchString(file) }
	return strings.Contains(w.Text, "Files:") && slices.ContainsFunc(w.Files, isSource)
}

// maxGuessedBytes is how much of a title or a heading the guess looks at.
const maxGuessedBytes = 300

// titleWords returns the start of a title in lower case, with inline code blanked out, and without what leads up to its first word.
func titleWords(title string) string {
	plain := strings.ToLower(markdown.Prose(title[:min(len(title), maxGuessedBytes)]))
	return plain[len(titleLead.FindString(plain)):]
}

func guessKind(t *Task) kindGuess {
	w := &taskWording{Title: t.Title, Text: t.Text, Files: t.Files, Test: t.Test}
	w.title = titleWords(t.Title)
	isTest := func(command string) bool { return !lintOnly.matches(command) }
	w.runsTests = len(t.Test.Paths) > 0 || len(t.Test.Scenarios) > 0 || slices.ContainsFunc(t.Test.Commands, isTest)
	w.heading = strings.ToLower(t.Group[:min(len(t.Group), maxGuessedBytes)])
	for _, r := range kindRules {
		if !r.fits(w) {
			continue
		}
		g := kindGuess{kind: r.kind, reason: r.reason}
		if r.kind == Check || r.kind == Tests {
			checksForRed := r.kind == Check && expectsFailure.MatchString(w.title) && !endsGreen.MatchString(w.title)
			g.mustFail = failingTitle.MatchString(w.title) || checksForRed
			g.runsSuite = r.kind == Check && namesTests.MatchString(w.title)
		}
		return g
	}
	return kindGuess{kind: Code, reason: "nothing says otherwise"}
}
