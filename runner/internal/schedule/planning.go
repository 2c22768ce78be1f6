package schedule

import (
	"fmt"
	"slices"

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
	text := "Find out what each of these tasks needs:"
	for _, p := range unplaced {
		text += fmt.Sprintf(" %s (%s)", p.ID, p.Seen)
	}
	return specs.Task{ID: PlanningID, Title: "Plan the order of the tasks", Text: text, Kind: specs.Check}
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

// planningNode returns nil unless the plan has the node of a planning turn.
func (ts *Tasks) planningNode() *state.Task {
	if n := ts.Plan.Node(PlanningID); n == nil || n.Role != state.RolePlanning {
		return nil
	}
	return ts.State.Task(PlanningID)
}

// wantsPlanning reports whether a planning turn could make this run shorter.
func (ts *Tasks) wantsPlanning() bool {
	spec := ts.Plan.Spec
	hasOtherOrder := ts.Plan.layout.InDocumentOrder || spec.Options.Eager || len(ts.Only) > 0
	isIDTaken := ts.Plan.Node(PlanningID) != nil && ts.planningNode() == nil
	if hasOtherOrder || isIDTaken || ts.Config.Jobs < 2 {
		return false
	}
	open := slices.DeleteFunc(slices.Clone(ts.State.Tasks), (*state.Task).Finished)
	return len(open) >= minPlannedTasks && spec.HasImpliedOrder() && len(ts.Unplaced()) > 0
}

// planOrder has a start begin with a planning turn if that is wanted, and ends one that will give no answer.
func (s *step) planOrder() {
	t := s.planningNode()
	isFirstLook := !s.hasConsideredPlanning
	s.hasConsideredPlanning = true
	switch {
	case t == nil:
		if isFirstLook && s.wantsPlanning() {
			s.record(state.PlanningDue{})
		}
	case s.jobs.find(t.ID) != nil:
	case isFirstLook && !s.wantsPlanning(): // An earlier start wanted it.
		s.record(state.OrderPlanned{})
	case t.Finished():
		s.record(s.placeNothing(t.Reason))
	case t.Status == state.Blocked, t.Status == state.Waiting && t.Awaiting == "":
		s.record(planLater(t.Reason))
	}
}

// planLater ends a planning turn that has not run to its end. The next start takes it again.
func planLater(fault string) state.OrderPlanned { return state.OrderPlanned{Faults: []string{fault}} }

// placeNothing leaves the tasks in their places, and keeps them from being asked about again.
func (ts *Tasks) placeNothing(faults ...string) state.OrderPlanned {
	e := state.OrderPlanned{Faults: faults}
	for _, p := range ts.Unplaced() {
		e.Placements = append(e.Placements, state.Placement(p))
	}
	return e
}

// placeTasks takes in the answer of a planning turn.
func (ts *Tasks) placeTasks(reply state.Reply) state.OrderPlanned {
	answer, err := ts.Plan.Spec.ReadAnswer([]byte(reply.Text))
	if err != nil && reply.Fault != "" {
		return planLater(reply.Explain(err))
	}
	if err != nil {
		return ts.placeNothing(err.Error())
	}
	e := ts.placeNothing(answer.Faults...)
	for _, p := range answer.Placements {
		if t := ts.State.Task(p.ID); t.Work.Phase != "" { // A task keeps the kind that it has begun as.
			p.Kind = t.Kind
		}
		e.Placements = slices.DeleteFunc(e.Placements, func(unplaced state.Placement) bool { return unplaced.ID == p.ID })
		e.Placements = append(e.Placements, state.Placement(p))
	}
	e.Steps = stepsOf(placedSpec(ts.Plan.Spec, ts.Plan.layout, slices.Concat(ts.State.Order.Placements, e.Placements)))
	return e
}
