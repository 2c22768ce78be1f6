package attempt

import (
	"fmt"
	"strings"

	"github.com/loop/loop/runner/internal/agent"
	"github.com/loop/loop/runner/internal/branch"
	"github.com/loop/loop/runner/internal/store"
	"github.com/loop/loop/runner/state"
	"github.com/loop/loop/specs"
)

// Bounds that keep a prompt short. What they cut is in the worktree to be read.
const (
	longestExcerpt = 6000  // bytes
	allExcerpts    = 32000 // bytes
	mostFiles      = 12    // of one dependency
)

// brief says what the task is, what it cites, and what it builds on.
func (a *attempt) brief(t agent.Turn) (string, error) {
	var b strings.Builder
	if a.Work.Phase == state.PhaseReview {
		fmt.Fprintf(&b, "You are reviewing the work that was done for %s, in a git worktree that has all of it. ", a.Rules.Document)
	} else {
		b.WriteString("You are building one task in a git worktree of your own. Other tasks are being built elsewhere: do only this one. Do not commit. ")
		if a.Rules.Document != "" {
			fmt.Fprintf(&b, "The task comes from %s; leave that document alone. ", a.Rules.Document)
		}
		if len(a.Companions) > 0 {
			fmt.Fprintf(&b, "With it belong %s. ", strings.Join(a.Companions[:min(len(a.Companions), mostFiles)], ", "))
		}
		b.WriteString("Only the files that you leave count, and they are tested without you. ")
	}
	private := a.Private(a.Task.ID)
	if place := a.place(private, store.Question); place != "" {
		fmt.Fprintf(&b, "If you cannot go on without a person's decision, write your question to %s and stop; the answer comes with your next turn.\n", place)
	}
	if place := a.place(private, store.Exception); place != "" && a.Work.Phase != state.PhaseReview {
		fmt.Fprintf(&b, aboutExceptions, place)
	}
	task, err := a.taskAndRules(t)
	if err != nil {
		return "", err
	}
	b.WriteString(task)

	if len(a.Dependencies) > 0 {
		b.WriteString("\n# Done before this task\n\n")
	}
	for _, d := range a.Dependencies {
		files, err := a.changedBy(d)
		if err != nil {
			return "", err
		}
		if len(files) > mostFiles {
			files = append(files[:mostFiles], fmt.Sprintf("and %d more", len(files)-mostFiles))
		}
		fmt.Fprintf(&b, "- Task %s: %s%s\n", d.ID, d.Title, strings.TrimSuffix(" (changed "+strings.Join(files, ", ")+")", " (changed )"))
	}
	if len(a.steering.Earlier) > 0 {
		b.WriteString("\n# Said earlier\n")
	}
	for _, line := range a.steering.Earlier {
		who := "A person said"
		if line.From == state.FromAgent {
			who = "You asked"
		}
		fmt.Fprintf(&b, "\n%s:\n\n%s", who, indent(line.Text))
	}
	return b.String(), nil
}

const aboutExceptions = `
A reviewer must approve any of these: amending a frozen test; removing, skipping or rewriting a test that was there; a snapshot written with the code; a change to how tests run; no change at all; code that no failing test can show. If the task calls for one, make the change and write {"reason": "…"} to %s. If the task is no code but a chore, or only tests, add "kind": "chore" or "tests".
`

// briefAside is the brief of a turn that is no part of the work.
func (a *attempt) briefAside(t agent.Turn) (string, error) {
	task, err := a.taskAndRules(t)
	return "You are looking at one task of a project, in a git worktree of your own. Do not commit.\n" + task, err
}

// taskAndRules is what every turn is told, whatever it is for.
func (a *attempt) taskAndRules(t agent.Turn) (string, error) {
	rules, err := a.standingRules(t)
	return a.theTask() + rules, err
}

// theTask quotes the task, and what it cites.
func (a *attempt) theTask() string {
	var b strings.Builder
	fmt.Fprintf(&b, "\n# The task\n\n%s\n", a.Task.Text)
	room := allExcerpts
	for _, e := range a.Task.Cited {
		text := e.Text
		if room == 0 {
			break
		}
		if most := min(room, longestExcerpt); len(text) > most {
			text = cutAtLine(text, most) + "\n[the rest is in the document]"
		}
		room = max(0, room-len(text))
		fmt.Fprintf(&b, "\n# From %s\n\n%s\n", e.Source, text)
	}
	return b.String()
}

// cutAtLine returns as much of text as fits, up to the end of a line unless that loses half of it.
func cutAtLine(text string, maxBytes int) string {
	if len(text) <= maxBytes {
		return text
	}
	if end := strings.LastIndexByte(text[:maxBytes], '\n'); end > maxBytes/2 {
		return text[:end]
	}
	return strings.ToValidUTF8(text[:maxBytes], "")
}

func (a *attempt) changedBy(d Dependency) ([]string, error) {
	if d.Commit == "" {
		return nil, nil
	}
	changes, err := a.Repo.ChangesOf(d.Commit)
	var files []string
	for _, c := range changes {
		if c.Path != a.Rules.Document {
			files = append(files, c.Path)
		}
	}
	return files, err
}

// An ask is what a turn is for, and the rules by which it is judged. Those hold whatever the prompts say.
type ask struct{ now, rules string }

const noRed = "A syntax error, a missing library or a skipped test does not count."

var (
	askRed = ask{"write the tests", "The tests must fail today because the behaviour is missing: by an assertion, or by using a name that the task will add. " + noRed +
		" If the task makes an existing test wrong, correct that test now: after this turn, every test file is frozen."}
	askTests   = ask{"write the tests", "Only changes to test files are kept, and the tests are to pass on the code as it is. If one fails because the code is at fault, leave it failing."}
	askFailing = ask{"write the tests", "Only changes to test files are kept. Later tasks make them pass, so they may fail today, by an assertion or by using a name that those will add. " + noRed}
	askGreen   = ask{"make the tests pass", "Write the code, so that the task's tests pass and no other test breaks. " +
		"Test files are frozen: any change to one, and any new one, is dropped, unless the task cannot pass without it and it is approved."}
	askChore = ask{"do the task", "No test may break."}
	askSteps = ask{"make the scenarios pass", "Define the steps that are undefined or pending, in _test.go files, and write the code for this task. " +
		"With your steps and without your code, the scenarios must still fail. All other test files are frozen: any change to one, and any new one, is dropped."}
	askCheck  = ask{"make the check pass", "Your worktree holds the tasks that have landed, and this check fails on it. Do not weaken the check, and do not fake what it looks for."}
	askRework = ask{"answer the rejection", "Your worktree holds the tasks that have landed. Make the change that the person asks for, with a test where one can show it. No test may break."}
	askFix    = ask{"get it ready to land", "Your worktree holds the work so far, together with the tasks that have landed. Test files are frozen, except to resolve a conflict or with approval."}
)

// sections returns those of the prompts that a turn of the work goes by. A review after the last task has its own too.
func (a *attempt) sections() []string {
	if a.Work.Phase == state.PhaseReview && a.Role == state.RoleReview {
		return []string{string(state.PhaseReview), a.Task.ID}
	}
	return []string{string(a.Work.Phase)}
}

// phrase puts the instruction of the sections between an ask's heading and its rules.
func (a *attempt) phrase(k ask, sections ...string) string {
	return fmt.Sprintf("# Now: %s\n\n%s\n\n%s", k.now, a.Prompts.Instruction(sections...), k.rules)
}

func (a *attempt) ask() ask {
	w := a.Work
	withRed := func(k ask) ask { return ask{k.now, k.rules + "\n\nAt present: " + w.Red.Summary} }
	switch {
	case w.Phase == state.PhaseReview:
		return a.askReview()
	case a.Rework && len(w.Conflicts) == 0:
		return askRework
	case a.Task.Kind == specs.Check && len(w.Conflicts) == 0:
		return askCheck
	case a.stepsAreOpen():
		return withRed(askSteps)
	case w.Phase == state.PhaseFix:
		return askFix
	case a.Task.Kind == specs.Tests && (a.Task.Test.MustFail || a.Others):
		return askFailing
	case a.Task.Kind == specs.Tests:
		return askTests
	case w.Phase == state.PhaseRed:
		return askRed
	case w.Red.Commit != "":
		return withRed(askGreen)
	}
	return askChore
}

// request says what this turn is for, and what was wrong with the last one.
func (a *attempt) request(t agent.Turn) (string, error) {
	w := a.Work
	terminal := terminalOf(t)
	var b strings.Builder
	b.WriteString(terminal.Retype(a.phrase(a.ask(), a.sections()...)) + "\n\n")
	b.WriteString(a.aboutTests(terminal))
	if len(w.Owed) > 0 {
		fmt.Fprintf(&b, "\nAn earlier task wrote these tests. Each lands with the first task that makes it pass; of what fails in them, do only what is this task's, and put tests of your own in other files:\n\n%s", indent(strings.Join(branch.OwedPaths(w.Owed), "\n")))
	}
	if len(a.Task.Test.Scenarios) > 0 {
		fmt.Fprintf(&b, "\nThe task's scenarios, which keep these titles in a .feature file or behind \"Scenario:\" in a test's comment:\n\n%s", indent(strings.Join(a.Task.Test.Scenarios, "\n")))
	}
	if w.Phase != state.PhaseReview {
		checks, err := a.aboutChecks(terminal)
		if err != nil {
			return "", err
		}
		b.WriteString(checks + a.aboutProject())
	}
	if w.Refusal.Reason != "" {
		fmt.Fprintf(&b, "\n# What went wrong\n\n%s.\n", terminal.Retype(w.Refusal.Reason))
	}
	if w.Refusal.Detail != "" {
		b.WriteString("\n" + indent(w.Refusal.Detail))
	}
	for _, message := range a.steering.Unread {
		fmt.Fprintf(&b, "\n# New from the person who runs this\n\n%s\n", message)
	}
	return b.String(), nil
}

// indent makes a Markdown code block that its content cannot close.
func indent(text string) string {
	return "    " + strings.ReplaceAll(text, "\n", "\n    ") + "\n"
}
