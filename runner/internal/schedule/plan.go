package schedule

import (
	"errors"
	"slices"

	"github.com/loop/loop/dag"
	"github.com/loop/loop/runner/state"
	"github.com/loop/loop/specs"
)

// A Node is a node as the journal has it, together with the task that an attempt works on.
type Node struct {
	state.Node
	Task specs.Task
}

// A Layout is what shapes a plan, apart from its spec.
type Layout struct {
	Name     string // the run's name, as people write it
	Document string // the task document's path in the repository; "" for an ad-hoc task
	Branch   string
	Gates    []string // each is "each", "end", or the tasks that the gate follows
	Reviews  []string
	// InDocumentOrder says that no order file and no planning turn counts.
	InDocumentOrder bool
	// KeepsKinds says that no planning turn gives a task another kind, since the settings require red-green of some kinds.
	KeepsKinds bool
}

func (l Layout) isAdHoc() bool { return l.Document == "" }

// A Plan is the nodes of a run: the spec's tasks, with each checkpoint, gate
// and review behind the last task that it covers. It does not change once it is made.
type Plan struct {
	Spec        *specs.Spec
	Nodes       []*Node
	EachLanding []string // the commands of the checkpoints that follow every task

	layout   Layout
	revision int // that of the run's order, when the plan was made
	byID     map[string]*Node
	graph    *dag.Graph
}

// NewPlan lays out a spec for a run in the given state.
// A gate that names a task which the spec lacks is left out of the plan, and is returned as the error.
func NewPlan(spec *specs.Spec, layout Layout, run *state.Run) (*Plan, error) {
	if layout.isAdHoc() { // A person is at hand, so no gate or review is needed.
		layout.Gates = nil
		layout.Reviews = nil
	}
	spec = placedSpec(spec, layout, run.Order.Placements)
	b := &builder{
		Plan:   &Plan{Spec: spec, layout: layout, revision: run.Order.Revision, byID: map[string]*Node{}},
		behind: map[string][]*Node{},
	}
	errGates := b.build(run)
	if layout.isAdHoc() {
		b.keepOpen(run)
	}

	nodes := make([]dag.Node, len(b.Nodes))
	for i, n := range b.Nodes {
		nodes[i] = dag.Node{ID: n.ID, DependsOn: n.DependsOn}
	}
	var errGraph error
	b.graph, errGraph = dag.New(nodes)
	return b.Plan, errors.Join(errGates, errGraph)
}

// Event returns the event that gives a run this plan.
func (p *Plan) Event() state.Planned {
	e := state.Planned{
		Spec:     p.layout.Name,
		Document: p.layout.Document,
		Branch:   p.layout.Branch,
		Gates:    p.layout.Gates,
		Reviews:  p.layout.Reviews,
	}
	e.Steps = stepsOf(p.Spec)
	e.Reading.Eager = p.Spec.Options.Eager
	e.Reading.InDocumentOrder = p.layout.InDocumentOrder
	e.Reading.KeepsKinds = p.layout.KeepsKinds
	if !p.Spec.Detected {
		e.Reading.Dialect = p.Spec.Dialect
	}
	for _, n := range p.Nodes {
		e.Tasks = append(e.Tasks, n.Node)
	}
	return e
}

// Node returns the node with an id, or nil.
func (p *Plan) Node(id string) *Node { return p.byID[id] }

// Inherited returns a node's task, with its parent's resources, and its agent, model and effort where it names none.
func (p *Plan) Inherited(id string) specs.Task {
	n := p.Node(id)
	if p.Node(n.Parent) == nil {
		return n.Task
	}
	return n.Task.Under(p.Inherited(n.Parent))
}

// isFinding reports whether a node is a finding, or a sub-task of one.
func (p *Plan) isFinding(id string) bool {
	n := p.Node(id)
	return n != nil && (n.Task.Finding != "" || p.isFinding(n.Parent))
}

// ancestors returns the nodes that one waits for, however indirectly.
func (p *Plan) ancestors(id string) map[string]bool {
	return reachable(p.byID[id].DependsOn, func(id string) []string { return p.byID[id].DependsOn })
}

// writtenBefore returns the tasks that the document's own order puts before any of some tasks.
func (p *Plan) writtenBefore(ids ...string) map[string]bool {
	direct := func(id string) []string { return specs.Prerequisites(p.byID[id].Task.WrittenEdges()) }
	var from []string
	for _, id := range ids {
		from = append(from, direct(id)...)
	}
	return reachable(from, direct)
}

// withDescendants returns some nodes, and all that wait for them.
func (p *Plan) withDescendants(ids []string) map[string]bool {
	dependants := map[string][]string{}
	for _, n := range p.byID {
		for _, id := range n.DependsOn {
			dependants[id] = append(dependants[id], n.ID)
		}
	}
	return reachable(ids, func(id string) []string { return dependants[id] })
}

func reachable(from []string, next func(string) []string) map[string]bool {
	seen := map[string]bool{}
	for queue := slices.Clone(from); len(queue) > 0; queue = queue[1:] {
		if id := queue[0]; !seen[id] {
			seen[id] = true
			queue = append(queue, next(id)...)
		}
	}
	return seen
}
