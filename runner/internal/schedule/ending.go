package schedule

import (
	"slices"
	"strings"

	"github.com/loop/loop/runner/internal/proof"
	"github.com/loop/loop/runner/state"
	"github.com/loop/loop/specs"
)

// addEnding adds what follows the last task, in a chain: findings, owed tests, the verification, the reviews, and a gate.
func (b *builder) addEnding(hasDebts, hasLastGate bool) {
	b.addFindings()
	if hasDebts || slices.ContainsFunc(b.Spec.Tasks, func(t specs.Task) bool { return t.Kind == specs.Tests }) {
		b.addLast(state.RoleDebt, specs.Task{
			ID:    specs.DebtID,
			Title: "Make the owed tests pass",
			Text:  "Every test that an earlier task wrote ahead of its code must pass by now.",
		}, nil)
	}
	rows := proof.Rows(b.Spec)
	var verification *Node
	if len(rows) > 0 {
		task := specs.Task{ID: specs.VerificationID, Title: "Run the testing plan", Text: describeRows(rows)}
		verification = b.addLast(state.RoleVerification, task, b.tasksAndFindings())
		verification.Task.Test.RunsPlan = true
	}
	for i, review := range b.layout.Reviews {
		if slices.Index(b.layout.Reviews, review) == i {
			b.addReview(review)
		}
	}
	b.addLastGate(rows, hasLastGate)

	if verification == nil {
		return
	}
	for _, n := range b.Nodes {
		if n != verification && n.mayLandRepairs() {
			verification.Covers = append(slices.Clip(verification.Covers), n.ID)
		}
	}
}

// mayLandRepairs reports whether an agent may change code for a node that is not a task.
func (n *Node) mayLandRepairs() bool {
	return !n.IsTask() && n.Runs() && !n.Role.Traits().ReviewsTasks
}

func (b *builder) addFindings() {
	before := b.leaves()
	for _, n := range b.findings {
		n.DependsOn = slices.Concat(n.DependsOn, before)
		slices.Sort(n.DependsOn)
		n.DependsOn = slices.Compact(n.DependsOn)
	}
	b.Nodes = append(b.Nodes, b.findings...)
}

func (b *builder) tasksAndFindings() []string {
	ids := slices.Clone(b.tasks)
	for _, n := range b.findings {
		ids = append(ids, n.ID)
	}
	return ids
}

func (b *builder) addReview(name string) {
	task := specs.Task{ID: name, Title: "Review: " + name, Text: "The " + name + " review of all that the tasks changed."}
	n := b.addLast(state.RoleReview, task, b.tasks)
	for _, f := range b.findings {
		if f.Task.Finding == name && !slices.Contains(n.DependsOn, f.ID) {
			n.DependsOn = append(n.DependsOn, f.ID)
		}
	}
}

// addLastGate adds the gate at the end, if the settings want one or a manual row of the testing plan is open.
func (b *builder) addLastGate(rows []specs.Row, isWanted bool) {
	manual := slices.DeleteFunc(slices.Clone(rows), func(r specs.Row) bool { return !r.Manual })
	open := slices.DeleteFunc(slices.Clone(manual), func(r specs.Row) bool { return r.Attested })
	task := specs.Task{ID: specs.LastGateID, Title: "Approve the finished work", Text: "Approve the finished work"}
	if len(open) > 0 {
		task.Title = "Do the manual rows of the testing plan"
		task.Text = describeRows(open)
	} else if !isWanted {
		return
	}
	gate := b.addLast(state.RoleGate, task, b.tasksAndFindings())
	gate.Hash = proof.RowsHash(manual) // Ticking a row changes the gate's text, and must not make it another node.
}

// addLast adds a node that waits for all the nodes so far.
func (b *builder) addLast(role state.Role, t specs.Task, covers []string) *Node {
	before := b.leaves()
	n := b.add(role, t, covers)
	n.DependsOn = before
	n.Group = "After the last task"
	n.Ticked = b.allTicked(b.tasksAndFindings())
	b.Nodes = append(b.Nodes, n)
	return n
}

// leaves returns the nodes so far that run, and that nothing waits for.
func (b *builder) leaves() []string {
	running := slices.DeleteFunc(slices.Clone(b.Nodes), func(n *Node) bool { return !n.Runs() })
	awaited := map[string]bool{}
	for _, n := range running {
		for _, id := range n.DependsOn {
			awaited[id] = true
		}
	}
	var ids []string
	for _, n := range running {
		if !awaited[n.ID] {
			ids = append(ids, n.ID)
		}
	}
	return ids
}

func describeRows(rows []specs.Row) string {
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
