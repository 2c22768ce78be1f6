package ui

import (
	"fmt"
	"slices"
	"strings"

	"github.com/loop/loop/runner/state"
	"github.com/loop/loop/ui/internal/say"
)

var statusStyles = map[state.Status]style{
	state.Landed: green, state.Running: cyan, state.Blocked: red, state.Waiting: yellow, state.Pending: faint, state.Ticked: faint,
	state.Skipped: faint, state.Cancelled: faint,
}

// Status shows where each task of a run stands, what needs a person, and the
// command to type next. The document is the spec's path, as the user would type it.
func (p Printer) Status(run *state.Run, live bool, document string) {
	idWidth := 0
	detailWidth := 0
	held := run.Holders()
	for _, t := range run.Nodes {
		idWidth = max(idWidth, len(t.ID))
		detailWidth = max(detailWidth, say.Width(detail(t, run, held)))
	}
	p.line(bold.of("%s", run.Spec), plain.of("  %s", statusSummary(run, live)))
	p.line()
	for _, t := range run.Nodes {
		p.line(bold.of("  %*s  ", idWidth, t.ID), statusStyles[t.Status].of("%s", t.Standing()).padded(len(state.Cancelled)+1),
			plain.of("%s", detail(t, run, held)).padded(detailWidth+2), plain.of("%s", p.fit(t.Title, idWidth+detailWidth+16)))
	}
	p.remarks(run)
	p.denials(run)
	spec := specArgument(document)
	said := map[string]bool{} // Many tasks may wait for one pause or budget, which is shown only once.
	for _, t := range run.Nodes {
		if (t.Status == state.Blocked || t.Status == state.Waiting) && !said[t.Reason] {
			said[t.Reason] = t.Awaiting != "" && !t.Awaiting.Lasts()
			p.line()
			p.stuckTask(t, spec)
		}
	}
	if failure := run.RebuildFailure(); failure != "" {
		p.line()
		p.line(red.of("%s fails when it is built from nothing: ", run.Branch), plain.of("%s", failure))
		p.line(faint.of("  see:   "), plain.of("loop logs rebuild --spec %s", spec))
		p.line(faint.of("  then:  "), plain.of("fix that on the branch, or add a task for it, and run again"))
	}
	p.line()
	p.nextStep(run, live, document)
}

// remarks lists what qualifies the proofs.
func (p Printer) remarks(run *state.Run) {
	var lines [][]span
	add := func(label, text string) {
		if text != "" {
			lines = append(lines, []span{{yellow, label}, {plain, text}})
		}
	}
	add("note: ", run.Lost)
	if steps := run.Order.Steps; steps != (state.Steps{}) {
		add("order: ", say.Gain(steps))
	}
	for _, t := range run.Nodes {
		if t.Stale != "" {
			add(t.Name()+" is stale: ", fmt.Sprintf(`%s since it landed; "loop retry %s" has it built again`, t.Stale, t.ID))
		}
		for _, e := range t.Exceptions {
			add("approved for "+t.Name()+": ", e)
		}
		for _, d := range t.Deferrals {
			add(t.Name()+" began too soon: ", say.Deferral(d))
		}
		add("edits undone in "+t.Name()+": ", say.List(t.Undone, 8))
		for _, note := range t.Work.Notes {
			add("the agent of "+t.Name()+" notes: ", note)
		}
	}
	add("still owed: ", say.List(owedFiles(run), 8))
	add("flaky: ", say.List(run.Baseline.Flaky, 8))
	if len(lines) > 0 {
		p.line()
	}
	for _, spans := range lines {
		p.line(spans...)
	}
}

// maxDenials is how many denials a status shows. Its JSON has them all.
const maxDenials = 10

// denials lists the latest denials that agents met. Those that one setting would lift are shown as one.
func (p Printer) denials(run *state.Run) {
	var kinds []state.Denial
	tasks := map[state.Denial][]string{}
	for _, t := range run.Nodes {
		for _, d := range t.Denials {
			i := slices.IndexFunc(kinds, func(known state.Denial) bool { return known == d || d.Setting != "" && known.Setting == d.Setting })
			if i < 0 {
				kinds = append(kinds, d)
			} else {
				d = kinds[i]
			}
			tasks[d] = slices.Compact(append(tasks[d], t.ID))
		}
	}
	if len(kinds) > 0 {
		p.line()
	}
	hidden := max(0, len(kinds)-maxDenials)
	for _, d := range kinds[hidden:] {
		what, remedy := say.Denial(d)
		p.line(yellow.of("denied in %s: ", say.List(tasks[d], 8)), plain.of("%s", what))
		p.line(plain.of("  %s", remedy))
	}
	if hidden > 0 {
		p.line(faint.of(`%s in "loop status --format json"`, say.Count(hidden, "more denial")))
	}
}

func owedFiles(run *state.Run) []string {
	files := []string{}
	for _, d := range run.Debts {
		files = append(files, d.File)
	}
	return files
}

func statusSummary(run *state.Run, live bool) string {
	parts := []string{fmt.Sprintf("%d of %s landed on %s", run.Count(state.Landed), say.Count(len(run.Tasks), "task"), run.Branch)}
	if len(run.Tasks) > 0 && run.Tasks[0].Open && run.Tasks[0].Commit != "" {
		parts[0] = "has landed work on " + run.Branch + ", last as " + say.Proof(run.Tasks[0])
	}
	for _, status := range []state.Status{state.Ticked, state.Skipped, state.Cancelled, state.Running, state.Waiting, state.Blocked} {
		if n := run.Count(status); n > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", n, status))
		}
	}
	for _, t := range run.Nodes {
		if !t.IsTask() && slices.Contains([]state.Status{state.Blocked, state.Waiting, state.Skipped, state.Cancelled}, t.Status) {
			parts = append(parts, t.Name()+" "+string(t.Status))
		}
	}
	if run.RebuildFailure() != "" {
		parts = append(parts, "the rebuild fails")
	}
	if run.Outcome == state.Interrupted && !live {
		parts = append(parts, "interrupted")
	}
	if run.Paused {
		parts = append(parts, "paused")
	}
	if run.Usage != (state.Usage{}) {
		parts = append(parts, say.Usage(run.Usage))
	}
	return strings.Join(parts, " · ")
}

func detail(t *state.Task, run *state.Run, held map[string]*state.Task) string {
	switch {
	case t.WhyNotRun() != "":
		return t.WhyNotRun()
	case t.Status == state.Landed:
		return fmt.Sprintf("%.7s %s", t.Commit, say.Proof(t))
	case t.Status == state.Ticked:
		return "no proof"
	case t.Attested, t.Carrier != "" && !t.Finished():
		return "to be ticked"
	case t.Finished():
		return ""
	case t.Awaiting != "":
		return string(t.Awaiting)
	case held[t.ID] != nil:
		return "waits on " + held[t.ID].ID
	case t.Status == state.Pending && t.Work.Phase != "" && len(run.Unmet(t)) > 0:
		return "waits on " + say.List(run.Unmet(t), 2)
	case t.Status == state.Pending && t.Work.IsEarly():
		return "behind " + say.List(t.Work.Follows, 2)
	case t.Work.Step == state.StepLand:
		return "landing"
	case t.Work.Step == state.StepReview:
		return "in review"
	case t.Status == state.Running && t.Work.Goal.Continuation > 0:
		return fmt.Sprintf("%s, %s", t.Work.Phase, say.Continuation(t.Work.Goal))
	case t.Status == state.Running && t.Work.Failures > 0:
		return fmt.Sprintf("%s, attempt %d of %d", t.Work.Phase, t.Work.Failures+1, run.Attempts)
	case t.Work.Phase != "":
		return "in " + string(t.Work.Phase)
	}
	return ""
}

func (p Printer) stuckTask(t *state.Task, spec string) {
	p.line(statusStyles[t.Status].of("%s is %s: ", t.Name(), t.Status), plain.of("%s", t.Reason))
	for _, e := range say.Exceptions(t.Work.Raised) {
		p.line(plain.of("  %s", e))
	}
	if t.Awaiting == state.AwaitingApproval && t.Text != t.Title {
		for line := range strings.Lines(t.Text) {
			p.line(plain.of("  %s", line))
		}
	}
	if t.Work.Phase != "" {
		p.line(faint.of("  see:   "), plain.of("loop logs %s --spec %s", t.ID, spec))
	}
	if saved := say.SavedWork(t); saved != "" {
		p.line(faint.of("  work:  "), plain.of("git diff %.10s %.10s", t.Work.Base, saved))
	}
	p.line(faint.of("  then:  "), plain.of("%s", remedy(t, spec)))
}

// remedy is the command that gets a blocked or waiting task going.
func remedy(t *state.Task, spec string) string {
	which := t.ID + " --spec " + spec
	switch {
	case t.Awaiting == state.AwaitingAnswer:
		return "loop send " + which + " ANSWER"
	case t.Awaiting == state.AwaitingNextMessage:
		return "loop send " + which + " MORE, or loop complete " + which
	case t.Awaiting == state.AwaitingApproval:
		return "loop approve " + which + ", or loop reject " + which + " COMMENT"
	case t.Awaiting == state.AwaitingAgent:
		return "a run goes on by itself then; loop retry " + which + " tries now"
	case t.Awaiting == state.AwaitingBudget:
		return "loop run " + spec
	case t.Awaiting == state.AwaitingResume:
		return "loop send " + which + " /resume"
	case t.Status == state.Waiting && t.Work.Phase == "":
		return "loop complete " + which
	}
	return "loop retry " + which
}

func (p Printer) nextStep(run *state.Run, live bool, document string) {
	held := run.Holders()
	spec := specArgument(document)
	first := func(is func(*state.Task) bool) string {
		if i := slices.IndexFunc(run.Nodes, is); i >= 0 {
			return run.Nodes[i].ID
		}
		return ""
	}
	awaiting := first(func(t *state.Task) bool { return t.Awaiting.Lasts() })
	cancelled := first(func(t *state.Task) bool { return held[t.ID] != nil && held[t.ID].Status == state.Cancelled })
	unsettled := first(func(t *state.Task) bool { return !t.IsTask() && t.Status == state.Cancelled })
	blocked := first(func(t *state.Task) bool { return t.Status == state.Blocked })
	open := first(func(t *state.Task) bool {
		if t.Status == state.Waiting {
			return !t.Awaiting.Lasts()
		}
		return t.Status == state.Pending && held[t.ID] == nil
	})
	label := bold.of("Next: ")
	switch {
	case live:
		p.line(label, plain.of("loop watch %s", spec))
	case run.Paused && open != "":
		p.line(label, plain.of("loop send %s --spec %s /resume all && loop run %[2]s", open, spec))
	case open != "":
		p.line(label, plain.of("loop run %s", spec))
	case awaiting != "" && run.Task(awaiting).Awaiting == state.AwaitingApproval:
		p.line(label, plain.of("loop approve %s --spec %s && loop run %[2]s", awaiting, spec))
	case awaiting != "":
		p.line(label, plain.of("loop watch %s", spec))
	case cancelled != "":
		p.line(label, plain.of("loop retry %s --spec %s", held[cancelled].ID, spec))
	case unsettled != "":
		p.line(label, plain.of("loop retry %s --spec %s", unsettled, spec))
	case blocked != "":
		p.line(label, plain.of("loop logs %s --spec %s", blocked, spec))
	case run.RebuildFailure() != "":
		p.line(label, plain.of("loop logs rebuild --spec %s", spec))
	case run.Rebuilding && !run.Checkout.Merged:
		p.line(label, plain.of("loop run %s", spec), faint.of("   # the branch has yet to be built from nothing"))
	case run.Checkout.Merged || run.Count(state.Landed) == 0:
		p.line(plain.of("Every task is done, and there is nothing to merge."))
	default:
		p.mergeAdvice(run, document)
	}
}
