package ui

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/loop/loop/runner"
	"github.com/loop/loop/runner/state"
	"github.com/loop/loop/ui/internal/say"
)

// Event writes one line for an event, given the state that it led to. Mere bookkeeping gets none.
func (p Printer) Event(record state.Record, run *state.Run) {
	var id string
	var word span
	var text string
	if e, ofTask := record.Event.(state.TaskEvent); ofTask {
		id = e.TaskID()
		word, text = taskEvent(e, cmp.Or(run.Task(id), &state.Task{}), run)
	} else {
		word, text = runEvent(record.Event, run)
	}
	if word.text != "" {
		p.line(faint.of("%s  ", record.Time.Format(time.TimeOnly)), bold.of("%3s  ", id), word.padded(9), plain.of("%s", text))
	}
}

func runEvent(event state.Event, run *state.Run) (word span, text string) {
	switch e := event.(type) {
	case state.RunStarted:
		open := len(run.Tasks) - run.Count(state.Landed) - run.Count(state.Ticked)
		return bold.of("run"), fmt.Sprintf("%s: %s open, agent %s, %d at a time, onto %s", run.Spec, say.Count(open, "task"), e.Agent, e.Jobs, run.Branch)
	case state.Noted:
		return yellow.of("note"), e.Text
	case state.BaselineTaken:
		return bold.of("baseline"), baseline(e.Baseline)
	case state.RunEnded:
		if e.Outcome == state.Interrupted {
			return yellow.of("stopped"), "every turn is saved"
		}
	}
	return span{}, ""
}

func baseline(b state.Baseline) string {
	var parts, failing []string
	for _, id := range b.Failing {
		if !strings.HasPrefix(id, "no tests: ") {
			failing = append(failing, id)
		}
	}
	if b.Passed > 0 {
		parts = append(parts, say.Count(b.Passed, "test")+" passed")
	}
	if len(failing) > 0 {
		parts = append(parts, "failing already, and blamed on no task: "+say.Some(failing, 4))
	}
	if b.ByExitStatus {
		parts = append(parts, "the suite passed by exit status")
	}
	if len(parts) == 0 {
		return "there are no tests yet"
	}
	return strings.Join(parts, "; ")
}

func taskEvent(event state.TaskEvent, t *state.Task, run *state.Run) (word span, text string) {
	switch e := event.(type) {
	case state.TaskStarted:
		return cyan.of("start"), cmp.Or(t.Round, t.Title)
	case state.TurnStarted:
		text = map[state.Phase]string{state.PhaseRed: "writing the tests", state.PhaseGreen: "making the change", state.PhaseFix: "repairing"}[t.Work.Phase]
		if t.Work.Failures > 0 {
			text += fmt.Sprintf(", attempt %d of %d", t.Work.Failures+1, run.Attempts)
		}
		return faint.of("agent"), text
	case state.RedSeen:
		return red.of("red"), fmt.Sprintf("%s (by %s)", e.Red.Summary, strings.ReplaceAll(string(e.Red.By), "-", " "))
	case state.GreenSeen:
		return green.of("green"), passed(e)
	case state.WorkRefused:
		return yellow.of("refused"), e.Refusal.Reason
	case state.LandingRefused:
		return yellow.of("fix"), e.Refusal.Reason
	case state.TestsReopened:
		return yellow.of("restart"), "its frozen tests do not fit what has landed, so they are written again"
	case state.TaskLanded:
		if e.Recovered {
			return green.of("landed"), fmt.Sprintf("%.7s, found in git", e.Commit)
		}
		text = fmt.Sprintf("%.7s %s in %s", e.Commit, say.Proof(e.Proof, e.ByExitStatus), say.Elapsed(t.Started, t.Ended))
		if t.Usage != (state.Usage{}) {
			text += ", " + say.Usage(t.Usage)
		}
		if t.Open {
			return (bold + ";" + green).of("landed"), text
		}
		return (bold + ";" + green).of("landed"), fmt.Sprintf("%s (%d of %d)", text, run.Count(state.Landed)+run.Count(state.Ticked), len(run.Tasks))
	case state.TaskStumbled:
		return yellow.of("error"), e.Error
	case state.TaskBlocked:
		return (bold + ";" + red).of("blocked"), e.Reason
	case state.TaskWaiting:
		return (bold + ";" + yellow).of("waiting"), t.Reason
	case state.InputHandled:
		return cyan.of("input"), fmt.Sprintf("%s: %.200s → %s", e.Sender, e.Text, e.Reply)
	case state.TaskYielded:
		return yellow.of("held"), cmp.Or(t.Reason, "until its sub-tasks are done, or the run is resumed")
	case state.TaskTaken:
		return yellow.of("taken"), e.Worktree
	case state.TaskReset:
		return yellow.of("restart"), e.Reason
	}
	return span{}, ""
}

func passed(e state.GreenSeen) string {
	text := "it has no test of its own, so the suite decides"
	switch g := e.Green; {
	case g.ByExitStatus:
		text = "its test passed by exit status"
	case len(g.Tests) > 0:
		text = say.Count(len(g.Tests), "test") + " passed"
	case len(g.Commands) > 0:
		text = "its tests passed"
	}
	if len(e.Green.Excused) > 0 {
		text += ", but for what failed at the baseline: " + say.Some(e.Green.Excused, 4)
	}
	if len(e.Dropped) > 0 {
		text += "; dropped its edits to " + say.Some(e.Dropped, 4)
	}
	return text
}

// Commands shows in full what a run would execute, and marks what is new since the last consent.
func (p Printer) Commands(commands []runner.Command) {
	sourceWidth, again := 0, false
	for _, c := range commands {
		sourceWidth, again = max(sourceWidth, len(sourceOf(c))), again || c.Agreed
	}
	p.line(bold.of("These commands will run, as will the tests and code that the agent writes:"))
	for _, c := range commands {
		source, mark := sourceOf(c), ""
		if again && !c.Agreed {
			mark = "  (new)"
		}
		for line := range strings.SplitSeq(c.Text, "\n") {
			// Nothing may be hidden here, so even a colour code shows.
			p.line(faint.of("  %s", source).padded(sourceWidth+4), plain.of("%s", strings.ReplaceAll(line, "\x1b", `\e`)), yellow.of("%s", mark))
			source, mark = "", ""
		}
	}
}

func sourceOf(c runner.Command) string { return strings.TrimSpace(c.Source + " " + c.Task) }
