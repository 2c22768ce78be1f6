package runner

import (
	"slices"
	"strings"

	"github.com/loop/loop/runner/state"
	"github.com/loop/loop/specs"
)

// mostBatched chores are few enough for one turn, and for one change that a person can read.
const mostBatched = 10

// batchBehind returns the chores that can be done along with one that is about to begin: its
// next neighbours in its group, as long as they wait for nothing else and nobody has said anything to them.
func (c *coordinator) batchBehind(first *state.Task) (batch []string) {
	plain := func(t *state.Task) bool {
		return t.Kind == string(specs.Chore) && t.Role == "" && t.Group == first.Group && t.Status == state.Pending && t.Work.Phase == "" &&
			len(t.Unread) == 0 && !t.Attested && t.Displaces+t.Model+t.Effort == first.Model+first.Effort && c.wanted(t.ID) && !c.isCarried(t)
	}
	if !c.Batch || !plain(first) {
		return nil
	}
	for _, t := range c.state.Nodes[slices.Index(c.state.Nodes, first)+1:] {
		outside := func(id string) bool { return id != first.ID && !slices.Contains(batch, id) }
		if t.Done() {
			continue
		}
		if len(batch)+1 == mostBatched || !plain(t) || slices.ContainsFunc(c.state.Unmet(t), outside) || c.contends(t.ID) || !sameMeans(c.means(first.ID), c.means(t.ID)) {
			break
		}
		batch = append(batch, t.ID)
	}
	return batch
}

// isCarried reports whether another task's attempt does this one's work, or has done it.
func (r *run) isCarried(t *state.Task) bool {
	return t.Carrier != "" || t.Kind == string(specs.Chore) && slices.ContainsFunc(r.state.Tasks, func(other *state.Task) bool {
		return slices.Contains(other.Work.Batch, t.ID) && !other.Finished()
	})
}

// batchOf returns those of a task's batch that are still to be done.
func (r *run) batchOf(t *state.Task) []string {
	return slices.DeleteFunc(slices.Clone(t.Work.Batch), func(id string) bool { return r.plan.Node(id) == nil || r.state.Task(id).Finished() })
}

// withBatch returns a task that asks for all of its batch.
func (r *run) withBatch(task specs.Task, batch []string) specs.Task {
	texts := []string{task.Text}
	for _, id := range batch {
		other := r.plan.Node(id).Task
		texts = append(texts, other.Text)
		task.Files = slices.Concat(task.Files, other.Files)
		task.Requirements = slices.Concat(task.Requirements, other.Requirements)
		for _, command := range r.rules().Commands(other, nil) {
			if own := r.rules().Commands(task, nil); !slices.Contains(own, command) {
				task.Test = specs.Test{Commands: append(slices.Clip(own), command)}
			}
		}
		for _, e := range other.Cited {
			if !slices.Contains(task.Cited, e) {
				task.Cited = append(slices.Clip(task.Cited), e)
			}
		}
	}
	if len(batch) > 0 {
		task.Text = "It has several parts. Do them all, in this order.\n\n" + strings.Join(texts, "\n\n")
	}
	return task
}

func sameMeans(a, b specs.Task) bool {
	return a.Agent == b.Agent && a.Model == b.Model && a.Effort == b.Effort
}
