package schedule

// This file lays out what a run works through: a spec's tasks, with its
// checkpoints, the gates, the verification and the reviews as nodes among them.
//
// It is pure, and knows nothing of what has happened to any node.

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/loop/loop/dag"
	"github.com/loop/loop/runner/internal/branch/history"
	"github.com/loop/loop/runner/internal/proof"
	"github.com/loop/loop/runner/state"
	"github.com/loop/loop/specs"
)

// No task can have the id of a node that is none: a task's has a number.
const (
	LastGate = "gate-end"
	Debt     = "owed"
)

// A Node is a node as the journal has it, and as a task that an attempt can work on.
type Node struct {
	state.Node
	Task specs.Task
}

// A Plan is the nodes of a run, each behind the last task that it covers.
type Plan struct {
	Nodes       []*Node
	EachLanding []string // the commands of the checkpoints that follow every task
	byID        map[string]*Node
}

// Node returns the node with an id, or nil.
func (p Plan) Node(id string) *Node { return p.byID[id] }

// Graph returns the order among the nodes.
func (p Plan) Graph() (*dag.Graph, error) {
	nodes := make([]dag.Node, len(p.Nodes))
	for i, n := range p.Nodes {
		nodes[i] = dag.Node{ID: n.ID, DependsOn: n.DependsOn}
	}
	return dag.New(nodes)
}

// Above returns the nodes that one waits for, however indirectly.
func (p Plan) Above(id string) map[string]bool {
	return reach(p.byID[id].DependsOn, func(id string) []string { return p.byID[id].DependsOn })
}

// Below returns some nodes, and all that wait for them.
func (p Plan) Below(ids []string) map[string]bool {
	dependants := map[string][]string{}
	for _, n := range p.byID {
		for _, id := range n.DependsOn {
			dependants[id] = append(dependants[id], n.ID)
		}
	}
	return reach(ids, func(id string) []string { return dependants[id] })
}

type builder struct {
	Plan
	spec     *specs.Spec
	owing    bool
	tasks    []string // the document's own, which are all but the findings
	findings []*Node
	behind   map[string][]*Node // the nodes that stand behind each task; "" is before the first
}

// NewPlan lays out a spec. A gate is "each", "end", or the tasks that it follows. One that names
// what the spec lacks is left out, and is the error. With owing, tests are owed whatever the kinds of the tasks.
func NewPlan(spec *specs.Spec, gates, reviews []string, owing bool) (Plan, error) {
	b := &builder{Plan: Plan{byID: map[string]*Node{}}, spec: spec, owing: owing, behind: map[string][]*Node{}}
	b.addTasks()
	for i, c := range spec.Checkpoints {
		b.addCheckpoint(fmt.Sprint("cp", i+1), c)
	}
	atEnd, err := b.addGates(gates)
	b.Nodes = b.behind[""]
	for _, id := range b.tasks {
		b.Nodes = append(append(b.Nodes, b.byID[id]), b.behind[id]...)
	}
	b.addEnding(reviews, atEnd)
	return b.Plan, err
}

func (b *builder) addTasks() {
	for _, t := range b.spec.Tasks {
		n := &Node{Task: t, Node: state.Node{
			ID: t.ID, Title: t.Title, Group: t.Group, Kind: string(t.Kind), DependsOn: t.DependsOn(), Ticked: t.Done,
			Hash: history.Hash(t), Parent: t.Parent,
		}}
		b.byID[t.ID] = n
		if t.Finding != "" {
			b.findings = append(b.findings, n)
		}
	}
	for _, t := range b.spec.Tasks { // a sub-task of a finding comes as late as that does
		if n := b.byID[t.ID]; t.Finding == "" && slices.Contains(b.findings, b.byID[t.Parent]) {
			b.findings = append(b.findings, n)
		}
	}
	isFinding := func(id string) bool { return slices.Contains(b.findings, b.byID[id]) }
	for _, t := range b.spec.Tasks {
		if n := b.byID[t.ID]; !isFinding(t.ID) {
			b.tasks = append(b.tasks, t.ID)
			n.DependsOn = slices.DeleteFunc(n.DependsOn, isFinding)
		}
	}
}

// add makes a node that is no task. It has nothing to do if all that it covers was ticked beforehand.
func (b *builder) add(id string, role state.Role, title, text string, covers []string) *Node {
	t := specs.Task{ID: id, Title: title, Text: text, Kind: specs.Check}
	if role == state.RoleGate {
		t.Kind = specs.Manual
	}
	n := &Node{Task: t, Node: state.Node{
		ID: id, Title: title, Text: text, Kind: string(t.Kind), Role: role, Covers: covers, DependsOn: slices.Clone(covers),
		Ticked: b.allTicked(covers), Hash: history.Hash(t),
	}}
	b.byID[id] = n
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

func (b *builder) addCheckpoint(id string, c specs.Checkpoint) {
	covers := b.own(c.After)
	role := state.RoleCheckpoint
	if len(covers) == 0 && !c.Each {
		covers = b.tasks
	}
	if len(c.Commands) == 0 {
		role = state.RoleProse
	} else if c.Each {
		role = state.RoleEach
		b.EachLanding = append(b.EachLanding, c.Commands...)
	}
	n := b.add(id, role, c.Text, "Checkpoint: "+c.Text+indented(c.Commands), covers)
	n.Task.Line = c.Line
	n.Task.Test.Commands = c.Commands
	b.place(n)
	if role == state.RoleCheckpoint {
		b.hold(n)
	} else {
		n.Ticked = true
	}
}

// own returns those of the ids that are no findings.
func (b *builder) own(ids []string) []string {
	return slices.DeleteFunc(slices.Clone(ids), func(id string) bool { return slices.Contains(b.findings, b.byID[id]) })
}

func (b *builder) addGates(gates []string) (atEnd bool, err error) {
	var all [][]string
	for _, gate := range gates {
		switch word := strings.TrimPrefix(strings.ToLower(gate), "after "); word {
		case "end", "the end", "all", "last", "the last task":
			atEnd = true
		case "each", "each task", "every task":
			all = slices.AppendSeq(all, slices.Chunk(b.tasks, 1))
		default:
			covers, unknown := b.spec.Select(gate)
			all = append(all, b.own(covers))
			if unknown != nil {
				err = cmp.Or(err, fmt.Errorf(`the gate %q: %w; correct it under "gates", or put it under the name of the spec that it is for`, gate, unknown))
			}
		}
	}
	for i, covers := range all {
		if len(covers) == 0 {
			continue
		}
		title := "Approve task " + covers[0]
		if len(covers) > 1 {
			title = "Approve tasks " + strings.Join(covers, ", ")
		}
		n := b.add(fmt.Sprint("gate", i+1), state.RoleGate, title, title, covers)
		for _, id := range covers { // a person need not look at what a command would refuse, after a rejection either
			for _, c := range b.behind[id] {
				if c.Role == state.RoleCheckpoint && !slices.ContainsFunc(c.DependsOn, func(id string) bool { return !slices.Contains(covers, id) }) {
					n.DependsOn, c.Covers = append(n.DependsOn, c.ID), append(slices.Clip(c.Covers), n.ID)
				}
			}
		}
		b.place(n)
		b.hold(n)
	}
	return atEnd, err
}

// hold has the tasks wait for n that depend on one that it covers, unless n itself waits for them.
// That counts what earlier nodes hold, so no cycle can come of it.
func (b *builder) hold(n *Node) {
	above := b.Above(n.ID)
	below := b.Below(n.Covers)
	held := func(id string) bool { return below[id] && !above[id] && b.byID[id].Role == "" }
	for _, id := range b.tasks {
		if t := b.byID[id]; held(id) {
			n.Ticked = n.Ticked && t.Ticked
			if !slices.ContainsFunc(t.DependsOn, held) {
				t.DependsOn = append(t.DependsOn, n.ID)
			}
		}
	}
}

func reach(from []string, next func(string) []string) map[string]bool {
	seen := map[string]bool{}
	for queue := slices.Clone(from); len(queue) > 0; queue = queue[1:] {
		if !seen[queue[0]] {
			seen[queue[0]] = true
			queue = append(queue, next(queue[0])...)
		}
	}
	return seen
}

// last returns the nodes so far that run, and that nothing waits for.
func (b *builder) last() []string {
	awaited := map[string]bool{}
	runs := slices.DeleteFunc(slices.Clone(b.Nodes), func(n *Node) bool { return !n.Runs() })
	for _, n := range runs {
		for _, id := range n.DependsOn {
			awaited[id] = true
		}
	}
	var ids []string
	for _, n := range runs {
		if !awaited[n.ID] {
			ids = append(ids, n.ID)
		}
	}
	return ids
}

// addEnding adds what follows the last task, in a chain: findings, the verification, the reviews, and a gate.
func (b *builder) addEnding(reviews []string, gate bool) {
	all := slices.Clone(b.tasks)
	if before := b.last(); len(b.findings) > 0 {
		for _, n := range b.findings {
			n.DependsOn, all = slices.Compact(slices.Sorted(slices.Values(slices.Concat(n.DependsOn, before)))), append(all, n.ID)
		}
		b.Nodes = append(b.Nodes, b.findings...)
	}
	follow := func(id string, role state.Role, title, text string, covers []string) *Node {
		before := b.last()
		n := b.add(id, role, title, text, covers)
		n.DependsOn, n.Group, n.Ticked, b.Nodes = before, "After the last task", b.allTicked(all), append(b.Nodes, n)
		return n
	}
	if slices.ContainsFunc(b.spec.Tasks, func(t specs.Task) bool { return t.Kind == specs.Tests }) || b.owing {
		follow(Debt, state.RoleDebt, "Make the owed tests pass", "Every test that an earlier task wrote ahead of its code must pass by now.", nil)
	}
	rows := proof.Rows(b.spec)
	var verification *Node
	if len(rows) > 0 {
		verification = follow("verify", state.RoleVerification, "Run the testing plan", describe(rows), all)
		verification.Task.Test.RunsPlan = true
	}
	for i, phase := range reviews {
		if slices.Index(reviews, phase) != i {
			continue
		}
		n := follow(phase, state.RoleReview, "Review: "+phase, "The "+phase+" review of all that the tasks changed.", b.tasks)
		for _, f := range b.findings {
			if f.Task.Finding == phase && !slices.Contains(n.DependsOn, f.ID) {
				n.DependsOn = append(n.DependsOn, f.ID)
			}
		}
	}
	manual := slices.DeleteFunc(slices.Clone(rows), func(r specs.Row) bool { return !r.Manual })
	if open := slices.DeleteFunc(slices.Clone(manual), func(r specs.Row) bool { return r.Attested }); gate || len(open) > 0 {
		title, text := "Approve the finished work", "Approve the finished work"
		if len(open) > 0 {
			title = "Do the manual rows of the testing plan"
			text = describe(open)
		}
		follow(LastGate, state.RoleGate, title, text, all).Hash = proof.Hash(manual) // which no tick changes
	}
	for _, n := range b.Nodes {
		if (n.Role == state.RoleGate || n.Role == state.RoleCheckpoint || n.Role == state.RoleDebt) && verification != nil { // what an agent does for these is verified too
			verification.Covers = append(slices.Clip(verification.Covers), n.ID)
		}
	}
}

func describe(rows []specs.Row) string {
	lines := []string{"These rows of the testing plan must hold:", ""}
	for _, r := range rows {
		line := "- " + strings.TrimSuffix(r.ID+" "+r.Type+": "+r.Scope, ": ")
		if r.Manual && r.Where != "" {
			line += " (" + r.Where + ")"
		}
		lines = append(lines, line+indented(r.Commands))
	}
	return strings.Join(lines, "\n")
}

func indented(commands []string) string {
	return strings.ReplaceAll(strings.Join(append([]string{""}, commands...), "\n"), "\n", "\n    ")
}
