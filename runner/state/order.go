package state

import (
	"maps"
	"slices"
)

// An Order is what a run has learnt of its tasks' real order.
type Order struct {
	// Placements has those of all planning turns, the oldest first.
	Placements []Placement
	// IsPlanning says that a planning turn is due or under way.
	IsPlanning bool
	// Revision counts the events that call for a new plan.
	Revision int
	Steps    Steps
}

// Steps is how many tasks the longest chain has: in the document's order, and in the plan's. It is zero where those are one.
type Steps struct {
	Written int `json:"written"`
	Planned int `json:"planned"`
}

// A Placement says what a task really waits for. It has the fields of specs.Placement, which this package may not import.
type Placement struct {
	ID       string            `json:"id"`
	Seen     string            `json:"seen"`
	InPlace  bool              `json:"in_place,omitempty"`
	Needs    []string          `json:"needs,omitempty"`
	Why      map[string]string `json:"why,omitempty"`
	Kind     string            `json:"kind,omitempty"`
	Files    []string          `json:"files,omitempty"`
	Sections []string          `json:"sections,omitempty"`
	Line     int               `json:"-"`
}

// A Reply is what a planning turn has left, unchecked.
type Reply struct {
	Text string `json:"text,omitempty"`
	// Fault says why the turn did not finish, if it did not.
	Fault string `json:"fault,omitempty"`
}

// Explain says why a reply is of no use, given what is wrong with its text.
func (r Reply) Explain(err error) string {
	if r.Fault == "" {
		return err.Error()
	}
	return err.Error() + ": " + r.Fault
}

// The events of the planning turn.
type (
	// PlanningDue has the plan gain the node of a planning turn.
	PlanningDue struct{ ofRun }
	// OrderPlanned ends a planning turn. Faults says why tasks keep their places, if any do.
	OrderPlanned struct {
		ofRun
		Placements []Placement `json:"placements,omitempty"`
		Steps      Steps       `json:"steps,omitzero"`
		Faults     []string    `json:"faults,omitempty"`
	}
)

// beginPlanning forgets the node of any earlier planning turn, so that this one starts afresh.
func (o *Order) beginPlanning(nodes map[string]*Task) {
	maps.DeleteFunc(nodes, func(_ string, t *Task) bool { return t.Role == RolePlanning })
	o.IsPlanning = true
	o.Revision++
}

func (o *Order) endPlanning(e OrderPlanned) {
	o.Placements = slices.Concat(o.Placements, e.Placements)
	o.IsPlanning = false
	o.Revision++
}
