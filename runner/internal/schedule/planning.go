package schedule

import (
	"fmt"
	"slices"
	"strings"

	"github.com/loop/loop/runner/internal/branch/history"
	"github.com/loop/loop/runner/state"
	"github.com/loop/loop/specs"
)

// PlanningID is the id of the planning turn's node. A spec that has a task with this id gets no planning turn.
const PlanningID = "planning"

// minPlannedTasks is how many open tasks make a planning turn worth its cost.
const minPlannedTasks = 6

// PlanningTask returns the task of the node that places some tasks. Its text tells it from that of any other planning turn.
func PlanningTask(unplaced []specs.Placement) specs.Task {
	var text strings.Builder
	text.WriteString("Find out what each of these tasks needs:")
	for _, p := range unplaced {
		fmt.Fprintf(&text, " %s (%s)", p.ID, p.Seen)
	}
	return specs.Task{ID: PlanningID, Title: "Plan the order of the tasks", Text: text.String(), Kind: specs.Check}
}

// addPlanning adds the node of the planning turn. Nothing depends on it, and it leaves the plan once the turn is over.
func (b *builder) addPlanning(run *state.Run) {
	task := PlanningTask(b.Spec.Unplaced(isFinishedIn(run)))
	n := &Node{Task: task, Node: state.Node{ID: task.ID, Title: task.Title, Kind: string(task.Kind), Role: state.RolePlanning, Hash: history.Hash(task)}}
	b.byID[n.ID] = n
	b.Nodes = slices.Insert(b.Nodes, 0, n)
}

func isFinishedIn(run *state.Run) func(id string) bool {
	return func(id string) bool { return run.Task(id) != nil && run.Task(id).Finished() }
}

// placedSpec returns a spec in the order that a run goes by.
func placedSpec(spec *specs.Spec, layout Layout, planned []state.Placement) *specs.Spec {
	if layout.InDocumentOrder {
		return spec.WithoutPlacements()
	}
	placements := make([]specs.Placement, len(planned))
	for i, p := range planned {
		placements[i] = specs.Placement(p)
		if layout.KeepsKinds {
			placements[i].Kind = ""
		}
	}
	return spec.WithPlacements(placements)
}

func stepsOf(spec *specs.Spec) state.Steps {
	if !spec.IsReordered() {
		return state.Steps{}
	}
	written, planned := spec.Steps()
	return state.Steps{Written: written, Planned: planned}
}

// Unplaced returns the tasks that a planning turn is to place.
func (ts *Tasks) Unplaced() []specs.Placement { return ts.Plan.Spec.Unplaced(isFinishedIn(ts.State)) }

// planning decides whether a planning turn is taken, and what comes of its answer.
type planning struct{ *Tasks }

func (ts *Tasks) planning() planning { return planning{ts} }

// node returns nil unless the plan has the node of a planning turn.
func (pl planning) node() *state.Task {
	if n := pl.Plan.Node(PlanningID); n == nil || n.Role != state.RolePlanning {
		return nil
	}
	return pl.State.Task(PlanningID)
}

// isWanted reports whether a planning turn could make this run shorter.
func (pl planning) isWanted() bool {
	spec := pl.Plan.Spec
	hasOtherOrder := pl.Plan.layout.InDocumentOrder || spec.Options.Eager || len(pl.Only) > 0
	isIDTaken := pl.Plan.Node(PlanningID) != nil && pl.node() == nil
	if hasOtherOrder || isIDTaken || pl.Config.Jobs < 2 {
		return false
	}
	open := slices.DeleteFunc(slices.Clone(pl.State.Tasks), (*state.Task).Finished)
	return len(open) >= minPlannedTasks && spec.HasImpliedOrder() && len(pl.Unplaced()) > 0
}

// planOrder has a start begin with a planning turn if that is wanted, and ends one that will give no answer.
func (s *step) planOrder() {
	t := s.planning().node()
	isFirstLook := !s.hasConsideredPlanning
	s.hasConsideredPlanning = true
	switch {
	case t == nil:
		if isFirstLook && s.planning().isWanted() {
			s.record(state.PlanningDue{})
		}
	case s.jobs.find(t.ID) != nil:
	case isFirstLook && !s.planning().isWanted(): // An earlier start wanted it.
		s.record(state.OrderPlanned{})
	case t.Finished():
		s.record(s.planning().placeNothing(t.Reason))
	case t.Status == state.Blocked, t.Status == state.Waiting && t.Awaiting == "":
		s.record(planLater(t.Reason))
	}
}

// planLater ends a planning turn that has not run to its end. The next start takes it again.
func planLater(fault string) state.OrderPlanned { return state.OrderPlanned{Faults: []string{fault}} }

// placeNothing leaves the tasks in their places, and keeps them from being asked about again.
func (pl planning) placeNothing(faults ...string) state.OrderPlanned {
	e := state.OrderPlanned{Faults: faults}
	for _, p := range pl.Unplaced() {
		e.Placements = append(e.Placements, state.Placement(p))
	}
	return e
}

// placeTasks takes in the answer of a planning turn.
func (pl planning) placeTasks(reply state.Reply) state.OrderPlanned {
	answer, err := pl.Plan.Spec.ReadAnswer([]byte(reply.Text))
	if err != nil && reply.Fault != "" {
		return planLater(reply.Explain(err))
	}
	if err != nil {
		return pl.placeNothing(err.Error())
	}
	e := pl.placeNothing(answer.Faults...)
	if reply.Fault != "" { // What a turn has not come to is asked about again.
		e = planLater(reply.Fault)
		e.Faults = append(e.Faults, answer.Faults...)
	}
	for _, p := range answer.Placements {
		if t := pl.State.Task(p.ID); t.Work.Phase != "" { // A task keeps the kind that it has begun as.
			p.Kind = t.Kind
		}
		e.Placements = slices.DeleteFunc(e.Placements, func(unplaced state.Placement) bool { return unplaced.ID == p.ID })
		e.Placements = append(e.Placements, state.Placement(p))
	}
	e.Steps = stepsOf(placedSpec(pl.Plan.Spec, pl.Plan.layout, slices.Concat(pl.State.Order.Placements, e.Placements)))
	return e
}
