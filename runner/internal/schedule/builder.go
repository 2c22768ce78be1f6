package schedule

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/loop/loop/runner/internal/branch/history"
	"github.com/loop/loop/runner/state"
	"github.com/loop/loop/specs"
)

// A builder makes a plan.
type builder struct {
	*Plan
	tasks    []string // the document's own tasks, which are all but the findings
	findings []*Node
	behind   map[string][]*Node // the nodes that stand behind each task; those of "" stand before the first
}

func (b *builder) build(run *state.Run) error {
	b.addTasks()
	b.addNeeds(run)
	for i, c := range b.Spec.Checkpoints {
		b.addCheckpoint(specs.CheckpointID(i), c)
	}
	gates, hasLastGate, err := b.parseGates()
	for i, covers := range gates {
		if len(covers) > 0 {
			b.addGate(specs.GateID(i), covers)
		}
	}
	b.Nodes = b.behind[""]
	for _, id := range b.tasks {
		b.Nodes = append(b.Nodes, b.byID[id])
		b.Nodes = append(b.Nodes, b.behind[id]...)
	}
	b.addEnding(len(run.Debts) > 0, hasLastGate)
	if run.Order.IsPlanning && b.Node(PlanningID) == nil {
		b.addPlanning(run)
	}
	return err
}

func (b *builder) addTasks() {
	for _, t := range b.Spec.Tasks {
		b.byID[t.ID] = &Node{Task: t, Node: state.Node{
			ID:        t.ID,
			Title:     t.Title,
			Group:     t.Group,
			Kind:      string(t.Kind),
			DependsOn: t.DependsOn(),
			Ticked:    t.Done,
			Hash:      history.Hash(t),
			Parent:    t.Parent,
		}}
	}
	var subTasksOfFindings []*Node
	for _, t := range b.Spec.Tasks {
		n := b.byID[t.ID]
		switch {
		case t.Finding != "":
			b.findings = append(b.findings, n)
		case b.isFinding(t.ID):
			subTasksOfFindings = append(subTasksOfFindings, n)
		default:
			b.tasks = append(b.tasks, t.ID)
			n.DependsOn = slices.DeleteFunc(n.DependsOn, b.isFinding)
		}
	}
	b.findings = append(b.findings, subTasksOfFindings...)
}

// addNeeds has each task wait for those that it has turned out to need, as long as the document puts them before it.
func (b *builder) addNeeds(run *state.Run) {
	for _, id := range b.tasks {
		known := run.Task(id)
		if known == nil || len(known.Deferrals) == 0 {
			continue
		}
		n, before := b.byID[id], b.writtenBefore(id)
		for _, need := range known.Needs() {
			if before[need] && !b.isFinding(need) && !slices.Contains(n.DependsOn, need) {
				n.DependsOn = append(n.DependsOn, need)
			}
		}
	}
}

// add makes a node that is not a task. It has nothing to do if all that it covers was ticked beforehand.
func (b *builder) add(role state.Role, t specs.Task, covers []string) *Node {
	t.Kind = specs.Check
	if role.Traits().DecidedByPerson {
		t.Kind = specs.Manual
	}
	n := &Node{Task: t, Node: state.Node{
		ID:        t.ID,
		Title:     t.Title,
		Text:      t.Text,
		Kind:      string(t.Kind),
		Role:      role,
		Covers:    covers,
		DependsOn: slices.Clone(covers),
		Ticked:    b.allTicked(covers),
		Hash:      history.Hash(t),
	}}
	b.byID[t.ID] = n
	return n
}

func (b *builder) allTicked(ids []string) bool {
	return !slices.ContainsFunc(ids, func(id string) bool { return !b.byID[id].Ticked })
}

// place puts a node behind the last task that it covers, in that task's group.
func (b *builder) place(n *Node) {
	last := ""
	if len(n.Covers) > 0 {
		last = n.Covers[len(n.Covers)-1]
		n.Group = b.byID[last].Group
	}
	b.behind[last] = append(b.behind[last], n)
}

func (b *builder) withoutFindings(ids []string) []string {
	return slices.DeleteFunc(slices.Clone(ids), b.isFinding)
}

func (b *builder) addCheckpoint(id string, c specs.Checkpoint) {
	covers := b.withoutFindings(c.After)
	if len(covers) == 0 && !c.Each {
		covers = b.tasks
	}
	role := state.RoleCheckpoint
	switch {
	case len(c.Commands) == 0:
		role = state.RoleProse
	case c.Each:
		role = state.RoleEach
		b.EachLanding = append(b.EachLanding, c.Commands...)
	}
	n := b.add(role, specs.Task{ID: id, Title: c.Text, Text: "Checkpoint: " + c.Text + indented(c.Commands)}, covers)
	n.Task.Line = c.Line
	n.Task.Test.Commands = c.Commands
	b.place(n)
	if n.Runs() {
		b.holdDependants(n)
	} else {
		n.Ticked = true
	}
}

// parseGates returns the tasks that each gate of the layout covers, and whether a gate follows the whole run.
func (b *builder) parseGates() (gates [][]string, atEnd bool, err error) {
	for _, gate := range b.layout.Gates {
		switch strings.TrimPrefix(strings.ToLower(gate), "after ") {
		case "end", "the end", "all", "last", "the last task":
			atEnd = true
		case "each", "each task", "every task":
			gates = slices.AppendSeq(gates, slices.Chunk(b.tasks, 1))
		default:
			covers, errSelect := b.Spec.Select(gate)
			gates = append(gates, b.withoutFindings(covers))
			if errSelect != nil && err == nil {
				err = fmt.Errorf(`the gate %q: %w; correct it under "gates", or put it under the name of the spec that it is for`, gate, errSelect)
			}
		}
	}
	return gates, atEnd, err
}

// addGate adds a gate behind the checkpoints of its tasks, so that a person
// never looks at what a command would refuse. They run again after a rejection.
func (b *builder) addGate(id string, covers []string) {
	title := "Approve task " + covers[0]
	if len(covers) > 1 {
		title = "Approve tasks " + strings.Join(covers, ", ")
	}
	gate := b.add(state.RoleGate, specs.Task{ID: id, Title: title, Text: title}, covers)
	isOutside := func(id string) bool { return !slices.Contains(covers, id) }
	for _, task := range covers {
		for _, n := range b.behind[task] {
			if n.isCheckedByCommand() && !slices.ContainsFunc(n.DependsOn, isOutside) {
				gate.DependsOn = append(gate.DependsOn, n.ID)
				n.Covers = append(slices.Clip(n.Covers), gate.ID)
			}
		}
	}
	b.place(gate)
	b.holdDependants(gate)
}

func (n *Node) isCheckedByCommand() bool { return n.Runs() && !n.NeedsApproval() }

// holdDependants makes the tasks that depend on what n covers wait for n, unless n itself waits for them.
// That counts the edges to earlier nodes too, so no cycle can come of it.
// It goes by the document's own order too, so that no task passes n by being freed from another.
func (b *builder) holdDependants(n *Node) {
	covered := slices.DeleteFunc(slices.Clone(n.Covers), func(id string) bool { return !b.byID[id].IsTask() })
	n.DependsOn = append(n.DependsOn, b.freedFrom(covered, b.ancestors(n.ID))...)
	above := b.ancestors(n.ID)
	below := b.withDescendants(slices.Concat(n.Covers, b.writtenBehind(covered)))
	isHeld := func(id string) bool { return below[id] && !above[id] && b.byID[id].IsTask() }
	for _, id := range b.tasks {
		if !isHeld(id) {
			continue
		}
		t := b.byID[id]
		n.Ticked = n.Ticked && t.Ticked
		if !slices.ContainsFunc(t.DependsOn, isHeld) {
			t.DependsOn = append(t.DependsOn, n.ID)
		}
	}
}

// freedFrom returns the tasks that the document puts before some others, and that are not among the awaited.
func (b *builder) freedFrom(ids []string, awaited map[string]bool) []string {
	if !b.Spec.IsReordered() {
		return nil
	}
	before := b.writtenBefore(ids...)
	return slices.DeleteFunc(slices.Clone(b.tasks), func(id string) bool { return !before[id] || awaited[id] })
}

// writtenBehind returns the tasks that the document puts behind some others, where the plan may no longer.
func (b *builder) writtenBehind(ids []string) []string {
	if !b.Spec.IsReordered() {
		return nil
	}
	dependants := map[string][]string{}
	for _, id := range b.tasks {
		for _, e := range b.byID[id].Task.WrittenEdges() {
			dependants[e.On] = append(dependants[e.On], id)
		}
	}
	return slices.Collect(maps.Keys(reachable(ids, func(id string) []string { return dependants[id] })))
}

// keepOpen makes an ad-hoc task one that ends only when a person says so. Its findings therefore wait
// just until its work has landed. If the run does not know the task, they come from history, and so followed a landing.
func (b *builder) keepOpen(run *state.Run) {
	for _, n := range b.Nodes {
		n.Open = n.IsTask() && n.Parent == "" && n.Task.Finding == ""
		t := run.Task(n.ID)
		if !n.Open || t != nil && t.Commit == "" {
			continue
		}
		for _, finding := range b.findings {
			finding.DependsOn = slices.DeleteFunc(finding.DependsOn, func(id string) bool { return id == n.ID })
		}
	}
}

func indented(commands []string) string {
	lines := append([]string{""}, commands...)
	return strings.ReplaceAll(strings.Join(lines, "\n"), "\n", "\n    ")
}
