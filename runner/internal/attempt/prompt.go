package attempt

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/loop/loop/runner/internal/agent"
	"github.com/loop/loop/runner/state"
	"github.com/loop/loop/specs"
)

// Bounds that keep a prompt short. What they cut is in the worktree to be read.
const (
	longestExcerpt = 6000  // bytes
	allExcerpts    = 24000 // bytes
	mostFiles      = 12    // of one dependency
)

// brief says what the task is, what it cites, and what it builds on.
func (a *attempt) brief() (string, error) {
	var b strings.Builder
	b.WriteString("You are building one task in a git worktree of your own. Other tasks are being built elsewhere: do only this one. Do not commit. ")
	if a.Rules.Document != "" {
		fmt.Fprintf(&b, "The task comes from %s; leave that document alone. ", a.Rules.Document)
	}
	fmt.Fprintf(&b, "Only the files that you leave count, and they are tested without you. If you cannot go on without a person's decision, "+
		"write your question to %s and stop; the answer comes with your next turn.\n\n# The task\n\n%s\n",
		filepath.Join(a.Private(a.Task.ID), agent.QuestionFile), a.Task.Text)

	room := allExcerpts
	for _, e := range a.Task.Cited {
		text := e.Text
		if most := min(room, longestExcerpt); len(text) > most {
			text = text[:strings.LastIndexByte(text[:most], '\n')+1] + "[the rest is in the document]"
		}
		room = max(0, room-len(text))
		fmt.Fprintf(&b, "\n# From %s\n\n%s\n", e.Source, text)
	}

	if len(a.Dependencies) > 0 {
		b.WriteString("\n# Done before this task\n\n")
	}
	for _, d := range a.Dependencies {
		files, err := a.changedBy(d)
		if err != nil {
			return "", err
		}
		fmt.Fprintf(&b, "- Task %s: %s%s\n", d.ID, d.Title, files)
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

func (a *attempt) changedBy(d Dependency) (string, error) {
	if d.Commit == "" {
		return "", nil
	}
	changes, err := a.Repo.ChangesOf(d.Commit)
	var files []string
	for _, c := range changes {
		if c.Path != a.Rules.Document {
			files = append(files, c.Path)
		}
	}
	if len(files) > mostFiles {
		files = append(files[:mostFiles], fmt.Sprintf("and %d more", len(files)-mostFiles))
	}
	if len(files) == 0 {
		return "", err
	}
	return " (changed " + strings.Join(files, ", ") + ")", err
}

const (
	askRed = `# Now: write the tests

Write the tests for this task, and not its code. They must fail today because the behaviour is missing: by an assertion, or by using a name that the task will add. A syntax error, a missing library or a skipped test does not count. If the task makes an existing test wrong, correct that test now: after this turn, every test file is frozen.`
	askTests = `# Now: write the tests

Write the tests that this task asks for. Only changes to test files are kept, and the tests are to pass on the code as it is. If one fails because the code is at fault, leave it failing.`
	askGreen = `# Now: make the tests pass

Write the code for this task, so that its tests pass and no other test breaks. Meet the task itself, not only the cases that are tested. Test files are frozen: any change to one, and any new one, is dropped.`
	askChore = `# Now: do the task

No test may break. Changes to existing test files are dropped, unless the task names them.`
	askFix = `# Now: get it ready to land

Your worktree holds the work so far, together with the tasks that have landed. Mend what is described below, and keep the other tasks' work intact. Test files are frozen, except to resolve a conflict.`
)

// request says what this turn is for, and what was wrong with the last one.
func (a *attempt) request() string {
	w := a.Work
	var b strings.Builder
	switch {
	case w.Phase == state.PhaseFix:
		b.WriteString(askFix)
	case a.Task.Kind == specs.Tests:
		b.WriteString(askTests)
	case w.Phase == state.PhaseRed:
		b.WriteString(askRed)
	case w.Red.Commit != "":
		fmt.Fprintf(&b, "%s\n\nAt present: %s", askGreen, w.Red.Summary)
	default:
		b.WriteString(askChore)
	}
	b.WriteString("\n\n")
	if commands := a.commands(); len(commands) > 0 && !slices.Equal(commands, a.Rules.Suite) {
		fmt.Fprintf(&b, "The task's test:\n\n%s\n", indent(strings.Join(commands, "\n")))
	}
	fmt.Fprintf(&b, "The whole suite:\n\n%s", indent(strings.Join(a.Rules.Suite, "\n")))
	if w.Refusal.Reason != "" {
		fmt.Fprintf(&b, "\n# What went wrong\n\n%s.\n", w.Refusal.Reason)
	}
	if w.Refusal.Detail != "" {
		b.WriteString("\n" + indent(w.Refusal.Detail))
	}
	for _, message := range a.steering.Unread {
		fmt.Fprintf(&b, "\n# New from the person who runs this\n\n%s\n", message)
	}
	return b.String()
}

// indent makes a Markdown code block that its content cannot close.
func indent(text string) string {
	return "    " + strings.ReplaceAll(text, "\n", "\n    ") + "\n"
}
