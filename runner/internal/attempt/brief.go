package attempt

import (
	"fmt"
	"strings"

	"github.com/loop/loop/runner/internal/schedule"

	"github.com/loop/loop/runner/internal/agent"
	"github.com/loop/loop/runner/internal/store"
	"github.com/loop/loop/runner/state"
	"github.com/loop/loop/specs"
)

// These bounds keep a prompt short. What they cut is in the worktree to be read.
const (
	maxExcerptBytes     = 6000
	maxAllExcerptsBytes = 32000
	maxListedFiles      = 12
)

// A prompter writes what the agent of one turn is told. It runs nothing, and records nothing.
type prompter struct {
	in       *Input
	trees    *trees
	steering schedule.Steering
	agent    agent.Agent
	turn     agent.Turn
}

// place returns how to tell the agent of a file in its private folder, or "" if it cannot reach that.
func (p prompter) place(file string) string { return agent.Place(p.agent, p.turn.Private, file) }

// brief says what the task is, what it cites, and what it builds on.
func (p prompter) brief() (string, error) {
	rules, err := p.standingRules()
	if err != nil {
		return "", err
	}
	dependencies, err := p.aboutDependencies()
	if err != nil {
		return "", err
	}
	return p.introduction() + quoteTask(p.in.Task) + p.aboutPlannedFiles() + rules + dependencies + p.aboutNotes() + quoteEarlier(p.steering.Earlier) + p.aboutEarlierAttempts(), nil
}

// briefAside is the brief of a turn that is not part of the work.
func (p prompter) briefAside() (string, error) {
	if p.turn.Phase == state.PhasePlan {
		return p.aboutPlanning(), nil
	}
	rules, err := p.standingRules()
	return "You are looking at one task of a project, in a git worktree of your own. Do not commit.\n" + quoteTask(p.in.Task) + rules, err
}

const (
	aboutQuestions = "If you cannot go on without a person's decision, write your question to %s and stop; " +
		"the answer comes with your next turn.\n"
	aboutExceptions = "\nAdding to tests needs no approval, and nor does following a renaming that the task asks for. " +
		"A reviewer must approve any of these: removing or skipping a test, or changing what one expects; " +
		"a snapshot written with the code; a TODO or a stub; switching a lint or type check off; a change to how tests run; no change at all%s. " +
		`If the task calls for one of them, go ahead, and write {"reason": "…"} to %s.` + "\n"
	aboutOnlyTests = `If the task asks for nothing but tests, write them, and put {"kind": "tests", "reason": "…"} in that file.` + "\n"
	aboutHandOver  = "If a step is plainly a person's, such as one in a service's dashboard, do the rest and leave that one. " +
		`Write {"kind": "manual", "reason": "what the person is to do"} to %s.` + "\n"
)

// introduction says where the agent is, and how it can ask for something.
func (p prompter) introduction() string {
	document, companions := p.in.Rules.Document, p.in.Companions
	isReview := p.in.Work.Phase == state.PhaseReview
	var b strings.Builder
	if isReview {
		fmt.Fprintf(&b, "You are reviewing the work that was done for %s, in a git worktree that has all of it. ", document)
	} else {
		b.WriteString("You are building one task in a git worktree of your own. " +
			"Other tasks are being built elsewhere: do only this one. Do not commit. ")
		if document != "" {
			fmt.Fprintf(&b, "The task comes from %s; leave that document alone. ", document)
		}
		if len(companions) > 0 {
			fmt.Fprintf(&b, "With it belong %s. ", strings.Join(companions[:min(len(companions), maxListedFiles)], ", "))
		}
		b.WriteString("Only the files that you leave count, unless git ignores them, and they are tested without you. ")
	}
	if place := p.place(store.Question); place != "" {
		fmt.Fprintf(&b, aboutQuestions, place)
	}
	return b.String() + p.aboutPleas()
}

// aboutPleas tells the agent what it can ask for, as far as that would be granted.
func (p prompter) aboutPleas() string {
	in, place := p.in, p.place(store.Exception)
	if place == "" {
		return ""
	}
	var b strings.Builder
	if in.Work.Phase != state.PhaseReview {
		noRed := ""
		if in.Task.Kind == specs.Tests || in.Task.Kind == specs.Code && !in.isStrict() {
			noRed = "; a change to code that no test fails without"
		}
		fmt.Fprintf(&b, aboutExceptions, noRed, place)
	}
	if in.Task.Kind == specs.Code && in.mayBeOnlyTests() && in.Work.Phase == state.PhaseRed {
		b.WriteString(aboutOnlyTests)
	}
	if in.role().mayHandOver && !in.isStrict() {
		fmt.Fprintf(&b, aboutHandOver, place)
	}
	return b.String()
}

func (p prompter) aboutDependencies() (string, error) {
	if len(p.in.Dependencies) == 0 {
		return "", nil
	}
	var b strings.Builder
	b.WriteString("\n# Done before this task\n\n")
	for _, d := range p.in.Dependencies {
		files, err := p.trees.filesOf(d)
		if err != nil {
			return "", err
		}
		if len(files) > maxListedFiles {
			files = append(files[:maxListedFiles], fmt.Sprintf("and %d more", len(files)-maxListedFiles))
		}
		fmt.Fprintf(&b, "- Task %s: %s", d.ID, d.Title)
		if len(files) > 0 {
			fmt.Fprintf(&b, " (changed %s)", strings.Join(files, ", "))
		}
		b.WriteString("\n")
	}
	return b.String(), nil
}

func quoteEarlier(lines []state.Line) string {
	if len(lines) == 0 {
		return ""
	}
	return "\n# Said earlier\n" + quoteLines(lines, "You asked")
}

// quoteLines quotes a conversation, with some words before each of the agent's lines.
func quoteLines(lines []state.Line, agentSaid string) string {
	var b strings.Builder
	for _, line := range lines {
		who := "A person said"
		if line.From == state.FromAgent {
			who = agentSaid
		}
		fmt.Fprintf(&b, "\n%s:\n\n%s", who, indent(line.Text))
	}
	return b.String()
}

// quoteTask quotes a task, and what it cites.
func quoteTask(task specs.Task) string {
	var b strings.Builder
	fmt.Fprintf(&b, "\n# The task\n\n%s\n", task.Text)
	room := maxAllExcerptsBytes
	for _, e := range task.Cited {
		if room == 0 {
			break
		}
		text := e.Text
		if limit := min(room, maxExcerptBytes); len(text) > limit {
			text = cutAtLine(text, limit) + "\n[the rest is in the document]"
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

// withRemark puts a remark, if there is one, in brackets after some text.
func withRemark(text, remark string) string {
	if remark == "" {
		return text
	}
	return text + " (" + remark + ")"
}

// indent makes a Markdown code block that its content cannot close.
func indent(lines ...string) string {
	return "    " + strings.ReplaceAll(strings.Join(lines, "\n"), "\n", "\n    ") + "\n"
}
