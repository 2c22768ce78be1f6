package ui

import (
	"fmt"
	"strings"

	"github.com/loop/loop/runner"
	"github.com/loop/loop/runner/state"
	"github.com/loop/loop/specs"
	"github.com/loop/loop/ui/internal/say"
)

// Refinement says what "loop plan --refine" has done to a spec's order file.
func (p Printer) Refinement(s *specs.Spec, r runner.Refinement) {
	for _, fault := range r.Faults {
		p.line(yellow.of("note: "), plain.of("%s, so it keeps its place in the document", fault))
	}
	switch {
	case r.Placed > 0:
		p.line(green.of("Wrote "), plain.of("%s, with %s placed (%s). Check it, and commit it.", s.OrderFile(), say.Count(r.Placed, "task"), say.Usage(r.Usage)))
	case s.HasImpliedOrder():
		p.line(plain.of("%s has every open task, so no turn was taken. Delete an entry to have it planned anew.", s.OrderFile()))
	default:
		p.line(plain.of("No open task waits for another only because of where it stands, so there is nothing to plan."))
	}
}

// describeOrder says what a planning turn has come to.
func describeOrder(e state.OrderPlanned) (word span, text string) {
	faults := say.List(e.Faults, 3)
	switch {
	case e.Steps != (state.Steps{}) && faults != "":
		return bold.of("order"), say.Gain(e.Steps) + "; some tasks keep their places: " + faults
	case e.Steps != (state.Steps{}):
		return bold.of("order"), say.Gain(e.Steps)
	case faults != "":
		return yellow.of("order"), "the document's order stands: " + faults + `; "loop plan --refine" asks again`
	}
	return span{}, ""
}

// footingEvent describes the events of a task that has begun before all that comes before it has landed.
func footingEvent(event state.TaskEvent) (word span, text string) {
	switch e := event.(type) {
	case state.TaskDeferred:
		return yellow.of("waits"), say.Deferral(e.Deferral)
	case state.WorkMoved:
		if e.Head == e.Base { // It has no work yet, and the line for its start has said where that begins.
			return span{}, ""
		}
		text = "onto the tasks that have landed"
		if early := e.Footing.EarlyTasks(); len(early) > 0 {
			text = "onto the new work of " + strings.Join(early, ", ")
		}
		return faint.of("moved"), say.Join("; ", text, e.Lesson.Reason)
	case state.TaskYielded:
		if len(e.For) > 0 {
			return faint.of("held"), "for " + say.List(e.For, 8)
		}
		return yellow.of("held"), "until it is resumed"
	}
	return proofEvent(event)
}

func describeStart(e state.TaskStarted, title string) string {
	if len(e.Early) == 0 {
		return title
	}
	return fmt.Sprintf("%s (early, on the work of %s)", title, say.List(e.Early, 8))
}

// orderSummary says what an order file or --eager has made of a plan, or that a planning turn may shorten it.
func (p Printer) orderSummary(pl plan, open int) {
	const minWorthPlanning = 6
	switch {
	case pl.Options.Eager:
	case pl.IsReordered():
		written, planned := pl.Steps()
		p.line(bold.of("  Order          "), plain.of("%s", say.Gain(state.Steps{Written: written, Planned: planned})), faint.of("  (%s)", pl.OrderFile()))
	case open >= minWorthPlanning && pl.HasImpliedOrder():
		p.line(bold.of("  Order          "), plain.of("as written"), faint.of("  (a run first has an agent work out the real one; --refine does that now)"))
	}
}
