package schedule

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/loop/loop/runner/config"
	"github.com/loop/loop/runner/state"
	"github.com/loop/loop/specs"
)

// Settings are how a run was asked to go.
type Settings struct {
	Config config.Config
	// Only limits the run to these tasks, if it has any.
	Only         []string
	SkipOptional bool
	Batch        bool
	// Linger says that the run waits for input when nothing else can go on.
	Linger bool
	// OnWorkers says that turns are taken on other machines.
	OnWorkers bool
}

// Facts are what the scheduler must know of other packages. None of them changes anything.
type Facts interface {
	// Opening returns the event with which a task would start now.
	Opening(task string) state.TaskStarted
	// EnforcesMaxCost reports whether an agent stops by itself at the cost that its turn is permitted.
	EnforcesMaxCost(agent string) bool
	// Mask returns a text as the journal would keep it.
	Mask(text string) string
	// IsInHistory reports whether the branch had a landing with an id when the run started.
	IsInHistory(id string) bool
}

// Tasks is a plan together with what has become of it. It answers the questions that do not depend on what is under way.
type Tasks struct {
	Settings
	Facts
	Plan  *Plan
	State *state.Run

	// asked has the nodes of Only, and the checkpoints and gates on the way to them.
	asked map[string]bool
}

// UnknownTask is the error for an id that a spec lacks.
func UnknownTask(spec *specs.Spec, id string) error {
	return fmt.Errorf(`%s has no task %q; "loop status" lists its tasks, checkpoints and gates`, spec.Path, id)
}

// Select settles which tasks the run is for. It returns the events that skip
// optional and shelved ones, bring them back, and restart stale ones that it is asked for by name.
func (ts *Tasks) Select() ([]state.Event, error) {
	ts.asked = map[string]bool{}
	for _, id := range ts.Only {
		if ts.Plan.Node(id) == nil {
			return nil, UnknownTask(ts.Plan.Spec, id)
		}
		ts.asked[id] = true
		for above := range ts.Plan.ancestors(id) {
			if !ts.Plan.Node(above).IsTask() {
				ts.asked[above] = true
			}
		}
	}
	var events []state.Event
	for _, t := range ts.State.Tasks {
		if e := ts.selectTask(t); e != nil {
			events = append(events, e)
		}
	}
	return events, nil
}

func (ts *Tasks) selectTask(t *state.Task) state.Event {
	task := ts.Plan.Node(t.ID).Task
	skip := state.TaskDropped{Of: state.Of{Task: t.ID}, Status: state.Skipped}
	switch {
	case slices.Contains(ts.Only, t.ID):
		if t.Stale != "" {
			return restart(t)
		}
	case task.Shelved:
		skip.By = "its document, which has it as cancelled, deferred or closed"
		skip.Cause = state.DroppedAsShelved
	case task.Optional && ts.SkipOptional:
		skip.By = "--skip-optional"
		skip.Cause = state.DroppedAsOptional
	}
	if skip.Cause.IsConditional() {
		if t.Finished() {
			return nil
		}
		return skip
	}
	if t.Status == state.Skipped && t.SkipCause.IsConditional() && ts.IsWanted(t.ID) {
		return state.TaskRetried{Of: skip.Of}
	}
	return nil
}

// CheckSelection returns an error if a task that the run is limited to waits for one that the run is not for.
func (ts *Tasks) CheckSelection() error {
	for _, id := range ts.Only {
		missing := slices.DeleteFunc(ts.Plan.graph.Ancestors(id), func(above string) bool {
			return ts.State.Task(above).Done() || ts.IsWanted(above)
		})
		if len(missing) > 0 && !ts.State.Task(id).Done() {
			name := ts.Plan.Node(id).Name()
			return fmt.Errorf("%s waits for %s; add --only %s", name, strings.Join(missing, ", "), strings.Join(missing, ","))
		}
	}
	return nil
}

// RestartSelected returns the events that start over the tasks which the run is limited to, and which could not go on otherwise.
func (ts *Tasks) RestartSelected() []state.Event {
	var events []state.Event
	for i, id := range ts.Only {
		t := ts.State.Task(id)
		if slices.Index(ts.Only, id) == i && isGivenUp(t) {
			events = append(events, restart(t))
		}
	}
	return events
}

// Selected returns the nodes that the run is limited to, sorted. It has none if the run is for all.
func (ts *Tasks) Selected() []string { return slices.Sorted(maps.Keys(ts.asked)) }

// IsWanted reports whether the run is for a node. A sub-task goes with its parent, and a finding with its review.
func (ts *Tasks) IsWanted(id string) bool {
	if len(ts.Only) == 0 || ts.asked[id] {
		return true
	}
	n := ts.Plan.Node(id)
	return n != nil && (ts.IsWanted(n.Parent) || ts.asked[n.Task.Finding])
}

// Unfinished returns the nodes that this run may come to work on, if a person so decides.
func (ts *Tasks) Unfinished() []*Node {
	return slices.DeleteFunc(slices.Clone(ts.Plan.Nodes), func(n *Node) bool {
		return ts.State.Task(n.ID).Done() || !ts.IsWanted(n.ID)
	})
}

// Open returns the nodes that are reason enough to start the run.
func (ts *Tasks) Open() []*Node {
	holders := ts.State.Holders()
	return slices.DeleteFunc(ts.Unfinished(), func(n *Node) bool {
		t := ts.State.Task(n.ID)
		cause := cmp.Or(holders[t.ID], t)
		staysBlocked := cause.Status == state.Blocked && len(ts.Only) == 0
		isStuck := staysBlocked || cause.Status == state.Cancelled || cause.Awaiting.Lasts()
		return t.Finished() || isStuck && !ts.Linger
	})
}

// NeedsPerson reports whether a task cannot start without a person.
func (ts *Tasks) NeedsPerson(id string) bool {
	_, mustWait := ts.waitForPerson(ts.State.Task(id))
	return mustWait
}

// waitForPerson returns the event that sets a task aside, if it cannot start without a person.
func (ts *Tasks) waitForPerson(t *state.Task) (wait state.TaskWaiting, mustWait bool) {
	wait.Task = t.ID
	if t.NeedsApproval() && t.Displaces == "" {
		wait.Awaiting = state.AwaitingApproval
	}
	switch {
	case t.Work.Phase != "": // A person has taken it up.
		return wait, false
	case t.Displaces != "" && !slices.Contains(ts.Only, t.ID):
		const format = "%q landed under this id, and is stale: tick its box if that is the same task, or build it with --only %s"
		wait.Reason = fmt.Sprintf(format, t.Displaces, t.ID)
	case ts.Current(t.ID).Kind != specs.Manual:
		return wait, false
	case t.IsTask():
		wait.Reason = "it is for a person: do it, and then approve it or reject it"
	default:
		wait.Reason = "it is for a person: approve it, or reject it with a comment for the agent"
	}
	return wait, true
}

// Outcome returns how the run would end now.
func (ts *Tasks) Outcome() state.Outcome {
	if ts.State.RebuildFailure() != "" {
		return state.Stuck
	}
	outcome := state.Finished
	holders := ts.State.Holders()
	for _, t := range ts.State.Nodes {
		if !ts.IsWanted(t.ID) {
			continue
		}
		holder := holders[t.ID]
		switch {
		case !t.IsTask() && t.Status == state.Cancelled: // Unlike a skip, that waives nothing.
			return state.Stuck
		case t.Finished():
		case t.Status == state.Blocked, holder != nil && holder.Status == state.Cancelled:
			return state.Stuck
		default:
			outcome = state.NeedsPerson
		}
	}
	return outcome
}
