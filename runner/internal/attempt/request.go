package attempt

import (
	"fmt"
	"strings"

	"github.com/loop/loop/runner/internal/branch"
	"github.com/loop/loop/runner/internal/toolchain"
	"github.com/loop/loop/runner/state"
	"github.com/loop/loop/specs"
)

// An ask is what a turn is for, and the rules by which it is judged. Those hold whatever the prompts say.
type ask struct{ purpose, rules string }

const notRed = "A syntax error, a missing library or a skipped test does not count."

var (
	askRed = ask{"write the tests", "The tests must fail today because the behaviour is missing: " +
		"by an assertion, or by using a name that the task will add. " + notRed +
		" If the task makes an existing test wrong, correct that test now: after this turn, every test file is frozen."}
	askTests = ask{"write the tests", "Only changes to test files are kept, and the tests are to pass on the code as it is. " +
		"If one fails because the code is at fault, leave it failing."}
	askFailing = ask{"write the tests", "Only changes to test files are kept. Later tasks make them pass, so they may fail today, " +
		"by an assertion or by using a name that those will add. " + notRed}
	askGreen = ask{"make the tests pass", "Write the code, so that the task's tests pass and no other test breaks. " +
		"Test files are frozen: any change to one, and any new one, is dropped, unless the task cannot pass without it and it is approved."}
	askChore = ask{"do the task", "No test may break."}
	askSteps = ask{"make the scenarios pass", "Define the steps that are undefined or pending, in _test.go files, " +
		"and write the code for this task. With your steps and without your code, the scenarios must still fail. " +
		"All other test files are frozen: any change to one, and any new one, is dropped."}
	askCheck = ask{"make the check pass", "Your worktree holds the tasks that have landed, and this check fails on it. " +
		"Do not weaken the check, and do not fake what it looks for."}
	askRework = ask{"answer the rejection", "Your worktree holds the tasks that have landed. " +
		"Make the change that the person asks for, with a test where one can show it. No test may break."}
	askFix = ask{"get it ready to land", "Your worktree holds the work so far, together with the tasks that have landed. " +
		"Test files are frozen, except to resolve a conflict or with approval."}
)

// promptSections returns the sections of the prompts that a turn of the work goes by.
func (in Input) promptSections() []string {
	if in.Work.Phase == state.PhaseReview && in.role().review.hasOwnSection {
		return []string{string(state.PhaseReview), in.Task.ID}
	}
	return []string{string(in.Work.Phase)}
}

// ask chooses what a turn of the work is for.
func (p prompter) ask() ask {
	in := p.in
	w := in.Work
	withRed := func(k ask) ask { return ask{k.purpose, k.rules + "\n\nAt present: " + w.Red.Summary} }
	switch {
	case w.Phase == state.PhaseReview:
		return in.role().review.ask(p)
	case in.Rework && len(w.Conflicts) == 0:
		return askRework
	case in.Task.Kind == specs.Check && len(w.Conflicts) == 0:
		return askCheck
	case in.hasUndefinedSteps():
		return withRed(askSteps)
	case w.Phase == state.PhaseFix:
		return askFix
	case in.Task.Kind == specs.Tests && (in.Task.Test.MustFail || in.Others):
		return askFailing
	case in.Task.Kind == specs.Tests:
		return askTests
	case w.Phase == state.PhaseRed:
		return askRed
	case in.hasRed():
		return withRed(askGreen)
	}
	return askChore
}

// phrase puts the instruction of some sections between an ask's heading and its rules.
func (p prompter) phrase(k ask, sections ...string) string {
	return fmt.Sprintf("# Now: %s\n\n%s\n\n%s", k.purpose, p.in.Prompts.Instruction(sections...), k.rules)
}

// objective returns the goal of a turn.
func (p prompter) objective(k ask) string { return fmt.Sprintf("%s (%s)", k.purpose, p.in.Task.Title) }

// request says what this turn is for, and what was wrong with the last one.
func (p prompter) request() (string, error) {
	w := p.in.Work
	terminal := terminalOf(p.turn)
	var b strings.Builder
	b.WriteString(terminal.Retype(p.phrase(p.ask(), p.in.promptSections()...)) + "\n\n")
	b.WriteString(p.aboutTests(terminal))
	if len(w.Owed) > 0 {
		b.WriteString("\nAn earlier task wrote these tests. Each lands with the first task that makes it pass; " +
			"of what fails in them, do only what is this task's, and put tests of your own in other files:\n\n")
		b.WriteString(indent(branch.OwedPaths(w.Owed)...))
	}
	if scenarios := p.in.Task.Test.Scenarios; len(scenarios) > 0 {
		b.WriteString("\nThe task's scenarios, which keep these titles in a .feature file or behind \"Scenario:\" in a test's comment:\n\n")
		b.WriteString(indent(scenarios...))
	}
	if w.Phase != state.PhaseReview {
		checks, err := p.aboutChecks(terminal)
		if err != nil {
			return "", err
		}
		b.WriteString(checks + p.aboutProject())
	}
	if w.Refusal.Exists() {
		fmt.Fprintf(&b, "\n# What went wrong\n\n%s.\n", terminal.Retype(w.Refusal.Reason))
	}
	if w.Refusal.Detail != "" {
		b.WriteString("\n" + indent(w.Refusal.Detail))
	}
	for _, message := range p.steering.Unread {
		fmt.Fprintf(&b, "\n# New from the person who runs this\n\n%s\n", message)
	}
	return b.String(), nil
}

// aboutProject tells an agent what loop makes of the commands that it adds to the project.
func (p prompter) aboutProject() string {
	rules := p.in.Rules
	var b strings.Builder
	if len(rules.Suite) == 0 {
		b.WriteString("\nThe project has no test runner yet. " + toolchain.SuiteDetectionHelp + "\n")
	}
	if len(rules.Suite) == 0 && p.in.Work.Phase == state.PhaseRed {
		b.WriteString("So add a runner in this turn, with its settings and the libraries that the tests need. That needs no approval.\n")
	}
	if rules.Given.Checks == nil && len(rules.Checks) == 0 {
		b.WriteString("\nAny lint, type, format or build script that you add must pass before the task lands.\n")
	}
	if len(p.trees.project.FormatCommands()) > 0 {
		b.WriteString("\nThe project's formatter is run on your files for you.\n")
	}
	return b.String()
}
