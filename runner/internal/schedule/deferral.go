package schedule

import (
	"fmt"
	"slices"
	"strings"

	"github.com/loop/loop/runner/state"
)

func deferred(t *state.Task, cause state.DeferralCause, needs []string, reason string) state.TaskDeferred {
	return state.TaskDeferred{Of: state.Of{Task: t.ID}, Deferral: state.Deferral{Cause: cause, Needs: needs, Reason: reason}}
}

// deferForNeeds has a task wait for what its agent has named: tasks, or groups of them.
// If that is nothing which its worktree lacks, the agent still lacks something, so the task waits for all that it went ahead of.
// It is blocked if the run will build none of what it would wait for.
func (f footings) deferForNeeds(t *state.Task) state.Event {
	plea, lacks := t.Work.Plea, t.Work.Footing.Lacks
	needs := slices.DeleteFunc(slices.Clone(lacks), func(id string) bool {
		return !slices.ContainsFunc(plea.Needs, func(name string) bool { return strings.EqualFold(id, name) || strings.HasPrefix(id, name+".") })
	})
	if len(needs) == 0 {
		needs = lacks
	}
	coming := f.obtainable(needs)
	if len(coming) == 0 && len(needs) > 0 {
		reason := fmt.Sprintf("its agent says that it needs %s, which this run does not build: %s", strings.Join(needs, ", "), plea.Reason)
		return state.TaskBlocked{Of: state.Of{Task: t.ID}, Reason: reason}
	}
	return deferred(t, state.DeferredByAgent, coming, plea.Reason)
}

// blockOrDefer blocks a task, unless it has not been tried in the document's order yet.
func (f footings) blockOrDefer(t *state.Task, reason string) state.Event {
	needs := f.obtainable(t.Work.Footing.Lacks)
	if len(needs) > 0 || f.standsOnUnlandedWork(t) {
		return deferred(t, state.DeferredAsStuck, needs, reason)
	}
	return state.TaskBlocked{Of: state.Of{Task: t.ID}, Reason: reason}
}

// obtainable returns those of some tasks that are done by now, or that the run is for.
func (f footings) obtainable(ids []string) []string {
	return slices.DeleteFunc(slices.Clone(ids), func(id string) bool {
		return f.Plan.Node(id) == nil || !f.IsWanted(id) && !f.State.Task(id).Done()
	})
}

// standsOnUnlandedWork reports whether a task's base has work that the branch lacks, or is about to.
func (f footings) standsOnUnlandedWork(t *state.Task) bool {
	isEarly := t.Work.IsEarly() || t.Work.Behind && len(f.State.OpenSubTasks(t.ID)) == 0
	return isEarly && (len(f.ahead(t)) > 0 || !f.standsOnCurrentWork(t))
}
