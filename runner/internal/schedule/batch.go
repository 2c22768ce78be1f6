package schedule

import (
	"slices"

	"github.com/loop/loop/runner/state"
	"github.com/loop/loop/specs"
)

// maxBatch chores are few enough for one turn, and for one change that a person can read.
const maxBatch = 10

// batchBehind returns the chores that can be done along with one that is about to begin.
// They are its next neighbours in its group, as long as they wait for nothing else.
func (s *Scheduler) batchBehind(first *state.Task) []string {
	if !s.Batch || !isUntouchedChore(first) {
		return nil
	}
	var batch []string
	isOutside := func(id string) bool { return id != first.ID && !slices.Contains(batch, id) }
	carried := s.carried()
	for _, t := range s.State.Nodes[slices.Index(s.State.Nodes, first)+1:] {
		if t.Done() {
			continue
		}
		fits := isUntouchedChore(t) && s.IsWanted(t.ID) && s.areAlike(first, t)
		isHeld := carried[t.ID] || slices.ContainsFunc(s.State.Unmet(t), isOutside) || s.contends(t)
		if !fits || isHeld || len(batch)+1 == maxBatch {
			break
		}
		batch = append(batch, t.ID)
	}
	return batch
}

// isUntouchedChore reports whether a task is a chore that has not begun, and that no person has had a say in.
func isUntouchedChore(t *state.Task) bool {
	isChore := t.IsTask() && t.Kind == string(specs.Chore)
	hasBegun := t.Status != state.Pending || t.Work.Phase != ""
	involvesPerson := len(t.Unread) > 0 || t.Attested || t.Displaces != ""
	return isChore && !hasBegun && !involvesPerson
}

// areAlike reports whether two tasks are of one group, and would be given the same agent, model and effort.
func (s *Scheduler) areAlike(a, b *state.Task) bool {
	return a.Group == b.Group && personsChoice(a) == personsChoice(b) && s.tasksChoice(a.ID) == s.tasksChoice(b.ID)
}

// carried returns the tasks whose work another task's attempt does, or has done.
func (ts *Tasks) carried() map[string]bool {
	carried := map[string]bool{}
	for _, t := range ts.State.Tasks {
		if t.Carrier != "" {
			carried[t.ID] = true
		}
		if t.Finished() {
			continue
		}
		for _, id := range t.Work.Batch {
			if ts.State.Task(id).Kind == string(specs.Chore) {
				carried[id] = true
			}
		}
	}
	return carried
}

// BatchOf returns the tasks of a task's batch that are still to be done.
func (ts *Tasks) BatchOf(t *state.Task) []string {
	return slices.DeleteFunc(slices.Clone(t.Work.Batch), func(id string) bool {
		return ts.Plan.Node(id) == nil || ts.State.Task(id).Finished()
	})
}
