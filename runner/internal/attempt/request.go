package attempt

import (
	"fmt"
	"slices"
	"strings"

	"github.com/loop/loop/runner/internal/branch"
	"github.com/loop/loop/runner/internal/toolchain"
	"github.com/loop/loop/runner/state"
	"github.com/loop/loop/specs"
)

// An ask is what a turn is for, and the rules by which it is judged. Those hold whatever the prompts say.
type ask struct{ purpose, rules string }

const (
	howToFail = "by an assertion, or by using a name that %s will add. A syntax error, a missing library or a skipped test does not count."
	ownTests  = "Where it changes what the code does, add tests that fail without your change and pass with it"
	mayAdd    = "The tests that failed are frozen. You may add tests, and they must pass. "
	frozen    = mayAdd + "Any other edit to a frozen test is undone, unless you give a reason or the task cannot pass without it; then it needs approval."
	mayAmend  = mayAdd + "Any other edit to a frozen test needs approval."
)

var (
	askOnlyRed = ask{"write the tests", "Write the task's tests and stop: the next turn is for the code. They must fail today, " +
		fmt.Sprintf(howToFail, "the task") + " If the task makes an existing test wrong, correct that test now."}
	askRed = ask{"write the tests, or do a task that needs none", "If the task changes what the code does: " + askOnlyRed.rules +
		"\n\nIf it changes no behaviour, as with documents, settings or a refactoring: Do all of it now."}
	askRedAgain = ask{"write the tests", "Your worktree has your work so far, and its code may stay. The task's tests are run without that code, " +
		"and must fail then, " + fmt.Sprintf(howToFail, "the task")}
	askTests = ask{"write the tests", "The tests are to pass. Change the code only where the task asks for that. " +
		"If one fails because the code is at fault, leave it failing."}
	askFailing = ask{"write the tests", "Do not write the code that they test: later tasks do. " +
		"So a test of what is still missing is to fail, " + fmt.Sprintf(howToFail, "a later task") +
		" If any fails, the suite and the checks are run without your tests."}
	askGreen  = ask{"make the tests pass", "Write the code, so that the task's tests pass and no other test breaks. " + frozen}
	askChange = ask{"do the task", "Do all of the task in this turn. " + ownTests + ". No test may break."}
	askOwed   = ask{"do the task", "Do all of the task in this turn. " + ownTests + ", unless the earlier task's tests below show that. " +
		"No test may break."}
	askSteps = ask{"make the scenarios pass", "Define the steps that are undefined or pending, in _test.go files, " +
		"and write the code for this task. With your steps and without your code, the scenarios must still fail. Leave the scenarios as they are."}
	askCheck = ask{"make the check pass", "Your worktree holds the tasks that have landed, and this check fails on it. " +
		"Do not weaken the check, and do not fake what it looks for."}
	askRework = ask{"answer the rejection", "Your worktree holds the tasks that have landed. " +
		"Make the change that the person asks for, with a test where one can show it. No test may break."}
	askMend = ask{"finish the task", "Your worktree has your work so far, and its tests pass. Mend what is described below. " +
		"If some of that is mistaken or is meant, say why as a reason, which the reviewer will read."}
	askFix = ask{"get it ready to land", "Your worktree holds the work so far, together with the tasks that have landed."}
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
	case w.Refusal.Code.IsOfGreenWork() && w.IsFrozen():
		return ask{askMend.purpose, askMend.rules + " " + mayAmend}
	case w.Refusal.Code == state.RefusedDoubted:
		return askMend
	case in.Rework && len(w.Conflicts) == 0:
		return askRework
	case in.Task.Kind == specs.Check && len(w.Conflicts) == 0:
		return askCheck
	case in.hasUndefinedSteps():
		return withRed(askSteps)
	case w.Phase == state.PhaseFix && w.IsFrozen():
		return ask{askFix.purpose, askFix.rules + " " + frozen + " To resolve a conflict is not such an edit."}
	case w.Phase == state.PhaseFix:
		return askFix
	case w.IsFrozen() && !in.isOnlyTests():
		return withRed(askGreen)
	case in.isOnlyTests() && (in.Task.Test.MustFail || in.Others || in.Task.Kind != specs.Tests):
		return askFailing
	case in.isOnlyTests():
		return askTests
	case w.Phase == state.PhaseRed && p.hasRefusedCode():
		return askRedAgain
	case w.Phase == state.PhaseRed && in.isStrict():
		return askOnlyRed
	case w.Phase == state.PhaseRed && len(w.Owed) > 0:
		return ask{askRed.purpose, askRed.rules + " Do the same if the earlier task's tests below already test what it asks for."}
	case w.Phase == state.PhaseRed:
		return askRed
	case in.countsOnOwed():
		return askOwed
	case in.Task.Kind == specs.Code:
		return ask{askChange.purpose, "No test fails for want of this task so far. " + askChange.rules + " If it is done already, say so as a reason."}
	}
	return askChange
}

// hasRefusedCode reports whether the worktree has code from an earlier turn, which was sent back for its tests.
func (p prompter) hasRefusedCode() bool {
	source, _ := p.trees.source() // The judgement reads the same files, and reports any error.
	refusal := p.in.Work.Refusal
	return len(source) > 0 && refusal.Exists() && refusal.Code != state.RefusedIgnored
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
		b.WriteString("\nAn earlier task wrote these tests ahead of their code. Each file lands with the first task that makes it pass. " + p.aboutOwed() + "\n\n")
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
		b.WriteString(checks + p.aboutProject() + p.aboutFooting())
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

// aboutOwed says what the task is to do about the owed tests.
func (p prompter) aboutOwed() string {
	switch in := p.in; {
	case in.isOnlyTests():
		return "You may add to them:"
	case in.countsOnOwed() && slices.Equal(in.testCommands(), branch.OwedCommands(in.Work.Owed)) && !in.Others:
		return "No other task is left to do that, so all of them must pass now:"
	}
	return "Of what fails in them, do only what is this task's. Leave them as they are, " +
		"and put tests of your own in other files, which must run without these:"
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
	if outputs := p.trees.suiteOutputs(); len(outputs) > 0 {
		fmt.Fprintf(&b, "\nThe suite writes %s anew at every run, so that never lands.\n", strings.Join(outputs[:min(len(outputs), maxListedFiles)], ", "))
	}
	if len(p.trees.project.FormatCommands()) > 0 {
		b.WriteString("\nThe project's formatter is run on your files for you.\n")
	}
	return b.String()
}
