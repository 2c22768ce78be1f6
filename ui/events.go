package ui

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/loop/loop/runner/state"
	"github.com/loop/loop/ui/internal/say"
)

// Event writes one line for an event, given the state that it led to.
// Mere bookkeeping gets no line, each line of an agent's notes gets its own, and a start is followed by the pauses that still hold.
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
	write := func(word span, text string) {
		width := 3
		for _, t := range run.Nodes[max(0, len(run.Nodes)-8):] { // The longest ids are among the last.
			width = max(width, len(t.ID))
		}
		p.line(faint.of("%s  ", record.Time.Format(time.TimeOnly)), bold.of("%*s  ", width, id), word.padded(9), plain.of("%s", text))
	}
	if word.text != "" {
		write(word, text)
	}
	if ended, ok := record.Event.(state.TurnEnded); ok {
		for _, note := range ended.Notes {
			write(faint.of("agent"), "notes: "+note)
		}
	}
	// A paused run could otherwise wait for an hour without saying why.
	if _, begins := record.Event.(state.RunStarted); begins {
		for _, agent := range slices.Sorted(maps.Keys(run.Pauses)) {
			if pause := run.Pauses[agent]; pause.Until.After(record.Time) {
				p.Event(state.Record{Time: record.Time, Event: state.AgentPaused{Agent: agent, Pause: pause}}, run)
			}
		}
	}
}

func runEvent(event state.Event, run *state.Run) (word span, text string) {
	switch e := event.(type) {
	case state.RunStarted:
		open := len(run.Tasks) - run.Count(state.Landed) - run.Count(state.Ticked)
		text = fmt.Sprintf("%s: %s open, agent %s, %d at a time, onto %s",
			run.Spec, say.Count(open, "task"), cmp.Or(e.Agent, "of each worker"), e.Jobs, run.Branch)
		if steps := run.Order.Steps; steps != (state.Steps{}) {
			text += "; " + say.Gain(steps)
		}
		return bold.of("run"), text
	case state.OrderPlanned:
		return describeOrder(e)
	case state.Noted:
		return yellow.of("note"), e.Text
	case state.JournalLost:
		return yellow.of("note"), e.Reason
	case state.AgentPaused:
		if p := e.Pause; p.Cause != "" {
			return yellow.of("paused"), fmt.Sprintf("%s, until %s (%s: %s)", e.Agent, p.Until.Local().Format(time.DateTime), p.Cause, p.Detail)
		}
	case state.BaselineTaken:
		return bold.of("baseline"), describeBaseline(e.Baseline)
	case state.RebuildStarted:
		return bold.of("rebuild"), fmt.Sprintf("building %.7s from nothing, in a new worktree", e.Commit)
	case state.RebuildEnded:
		if e.Failure.Exists() {
			return red.of("failed"), "built from nothing, " + e.Failure.Reason
		}
		return green.of("rebuilt"), fmt.Sprintf("%.7s passes its set-up, tests and checks", e.Commit)
	case state.RunEnded:
		if e.Outcome == state.Interrupted {
			return yellow.of("stopped"), "every turn is saved"
		}
	}
	return span{}, ""
}

func describeBaseline(b state.Baseline) string {
	var parts []string
	failing := b.FailingTests()
	if b.Passed > 0 {
		parts = append(parts, say.Count(b.Passed, "test")+" passed")
	}
	if len(failing) > 0 {
		parts = append(parts, "failing already, and blamed on no task: "+say.List(failing, 4))
	}
	if len(b.Flaky) > 0 {
		parts = append(parts, "flaky: "+say.List(b.Flaky, 4))
	}
	if b.ByExitStatus {
		parts = append(parts, "the suite passed by exit status")
	}
	if len(parts) == 0 {
		parts = append(parts, "there are no tests yet")
	}
	if len(b.Absent) > 0 {
		parts = append(parts, "waiting for a task to create: "+say.List(b.Absent, 4))
	}
	if len(b.Broken) > 0 {
		parts = append(parts, "tests of landed tasks that fail already, and hold no landing: "+say.List(b.Broken, 4))
	}
	if len(b.Checks) > 0 {
		parts = append(parts, "checks that hold every landing: "+say.List(b.Checks, 6))
	}
	if len(b.FailingChecks) > 0 {
		parts = append(parts, "checks that fail already, and hold no landing until they pass: "+say.List(b.FailingChecks, 6))
	}
	return strings.Join(parts, "; ")
}

// describeDenials names the last of a turn's denials, and counts the others.
func describeDenials(denials []state.Denial) string {
	last := len(denials) - 1
	text, _ := say.Denial(denials[last])
	if last > 0 {
		text += fmt.Sprintf(` (and %d more; see "loop status")`, last)
	}
	return text
}

var phaseActivities = map[state.Phase]string{
	state.PhaseRed:    "writing the tests",
	state.PhaseGreen:  "making the change",
	state.PhaseFix:    "repairing",
	state.PhaseReview: "reviewing",
	state.PhaseHidden: "writing hidden tests",
	state.PhasePlan:   "working out what each task needs",
}

func describeTurn(e state.TurnStarted, t *state.Task, run *state.Run) string {
	text := phaseActivities[cmp.Or(e.Aside, t.Work.Phase)]
	if t.Work.Failures > 0 {
		text += fmt.Sprintf(", attempt %d of %d", t.Work.Failures+1, run.Attempts)
	}
	if e.Goal.Continuation > 0 {
		text += ", " + say.Continuation(e.Goal)
	}
	if who := strings.TrimSpace(e.Agent + " " + e.Model); e.Agent != "" && who != run.Agent {
		text += " (" + who + ")"
	}
	if e.Fresh {
		text += ", in a fresh conversation"
	}
	return text
}

func taskEvent(event state.TaskEvent, t *state.Task, run *state.Run) (word span, text string) {
	switch e := event.(type) {
	case state.TaskStarted:
		if t.Rejection != "" {
			return cyan.of("start"), "answering the rejection"
		}
		return cyan.of("start"), describeStart(e, cmp.Or(t.Round, t.Title))
	case state.AttemptPosted:
		if p := e.Posting; p.ID != "" && p.Worker != "" && p.Heard == 0 {
			return cyan.of("worker"), p.Worker
		}
	case state.TurnStarted:
		return faint.of("agent"), describeTurn(e, t, run)
	case state.TurnEnded:
		if len(e.Denials) > 0 {
			return yellow.of("denied"), describeDenials(e.Denials)
		}
	case state.RedSeen:
		return red.of("red"), fmt.Sprintf("%s (by %s)", e.Red.Summary, strings.ReplaceAll(string(e.Red.By), "-", " "))
	case state.PlanVerified:
		return bold.of("verified"), say.Verification(e.Verification)
	case state.FindingsAdded:
		var titles []string
		for _, f := range e.Findings {
			titles = append(titles, fmt.Sprintf("%s %.80s", f.ID, f.Title))
		}
		return yellow.of("findings"), strings.Join(titles, "; ")
	case state.ReworkLanded:
		return green.of("reworked"), fmt.Sprintf("%.7s", e.Commit)
	case state.GreenSeen:
		if e.Green.Proof == state.RedOnly {
			return red.of("red"), e.Red.Summary + "; owed: " + say.List(e.Red.Files, 4)
		}
		if t.Work.Red.Owed && e.Green.Proof == state.Checked {
			return yellow.of("partly"), "owed tests still fail, and other tasks are to come"
		}
		if !t.IsTask() { // The line for its landing says that it passed.
			return span{}, ""
		}
		return green.of("green"), describeGreen(e)
	case state.WorkRefused:
		return yellow.of("refused"), e.Refusal.Reason
	case state.TurnSaved:
		if e.Refusal != nil {
			return yellow.of("refused"), e.Refusal.Reason
		}
	case state.LandingRefused:
		return yellow.of("fix"), e.Refusal.Reason
	case state.TestsReopened:
		return yellow.of("restart"), "its frozen tests do not fit what has landed, so they are written again"
	case state.TaskLanded:
		return landingEvent(e, t, run)
	case state.TaskStumbled:
		return yellow.of("error"), e.Error
	case state.TaskBlocked:
		return boldRed.of("blocked"), e.Reason
	case state.TaskWaiting:
		if e.Awaiting == state.AwaitingAgent { // The pause has a line of its own.
			return span{}, ""
		}
		return boldYellow.of("waiting"), t.Reason
	case state.InputHandled:
		return cyan.of("input"), fmt.Sprintf("%s: %.200s → %s", e.Sender, e.Text, e.Reply)
	case state.TaskDropped:
		return yellow.of("%s", e.Status), "by " + e.By
	case state.TaskTaken:
		return yellow.of("taken"), e.Worktree
	case state.TaskReset:
		return yellow.of("restart"), e.Reason
	}
	return footingEvent(event)
}

func landingEvent(e state.TaskLanded, t *state.Task, run *state.Run) (word span, text string) {
	landed := "landed"
	if !t.IsTask() {
		landed = t.Standing()
	}
	if e.Recovered {
		return green.of("%s", landed), fmt.Sprintf("%.7s, found in git", e.Commit)
	}
	text = fmt.Sprintf("%.7s %s in %s", e.Commit, say.Proof(t), say.Elapsed(t.Started, t.Ended))
	if len(e.Paid) > 0 {
		text += ", paying " + say.List(e.Paid, 3)
	}
	if len(e.Flaky) > 0 {
		text += "; flaky: " + say.List(e.Flaky, 3)
	}
	if t.Usage != (state.Usage{}) {
		text += ", " + say.Usage(t.Usage)
	}
	if len(e.Brings) > 0 {
		text += "; it brings " + say.List(e.Brings, 6)
	}
	if len(e.ChecksFailing) > 0 {
		text += "; not held to " + say.List(e.ChecksFailing, 4)
	}
	if t.Open || !t.IsTask() {
		return boldGreen.of("%s", landed), strings.TrimSuffix(text, " in ")
	}
	return boldGreen.of("landed"), fmt.Sprintf("%s (%d of %d)", text, run.Count(state.Landed)+run.Count(state.Ticked), len(run.Tasks))
}

func proofEvent(event state.TaskEvent) (word span, text string) {
	switch e := event.(type) {
	case state.RedWaived:
		return faint.of("no red"), "it has no failing test of its own, and goes on to the change"
	case state.ExceptionsRaised:
		return yellow.of("needs"), "approval for " + strings.Join(say.Exceptions(e.Exceptions), "; ")
	case state.ExceptionsDecided:
		if e.Refusal.Exists() {
			return yellow.of("refused"), e.Refusal.Reason
		}
		return green.of("approved"), e.By
	case state.WorkExamined:
		if e.Lesson.Exists() {
			return yellow.of("doubted"), strings.Join(say.Exceptions(e.Examination.Doubts), "; ")
		}
		if len(e.Examination.Strength.Mutants) > 0 {
			return faint.of("strength"), say.Strength(e.Examination.Strength)
		}
	case state.WorkReviewed:
		return reviewEvent(e)
	case state.HiddenJudged:
		return faint.of("hidden"), cmp.Or(e.Fault, "the hidden tests are red")
	case state.FlakySeen:
		return yellow.of("flaky"), say.List(e.Tests, 4)
	}
	return span{}, ""
}

func reviewEvent(e state.WorkReviewed) (word span, text string) {
	switch {
	case e.Refusal.Exists():
		return yellow.of("refused"), e.Refusal.Reason
	case !e.Review.IsApproval():
		return yellow.of("review"), "no verdict came, so it is " + say.NotReviewed
	case e.Approver != "":
		return green.of("approved"), e.Approver + ", with its exceptions"
	}
	return green.of("approved"), "review by " + e.Review.By
}

func describeGreen(e state.GreenSeen) string {
	text := "it has no test of its own, so the suite decides"
	switch g := e.Green; {
	case len(g.Fails) > 0:
		text = "the tests fail, as it expects"
	case g.ByExitStatus:
		text = "its test passed by exit status"
	case len(g.Tests) > 0:
		text = say.Count(len(g.Tests), "test") + " passed"
	case len(g.Commands) > 0:
		text = "its tests passed"
	}
	if len(e.Green.Excused) > 0 {
		text += ", but for what failed at the baseline: " + say.List(e.Green.Excused, 4)
	}
	if len(e.Dropped) > 0 {
		text += "; undid its edits to " + say.List(e.Dropped, 4)
	}
	return text
}
