package runner

import (
	"context"
	"slices"

	"github.com/loop/loop/runner/internal/branch"
	"github.com/loop/loop/runner/internal/schedule"
	"github.com/loop/loop/runner/state"
	"github.com/loop/loop/specs"
)

// A reconciler compares a state with the user's document and with git. On what has landed, git is right and the journal is not.
type reconciler struct {
	site     *site
	plan     *schedule.Plan
	state    *state.Run
	tips     branch.Tips
	landings branch.Landings
}

// reconcile returns the events that bring a state in line with a plan and with git.
// The checkpoints among rerun are to be run even if their tasks were ticked.
func (s *site) reconcile(ctx context.Context, plan *schedule.Plan, run *state.Run, log branch.Log, rerun []string) ([]state.Event, error) {
	r := reconciler{site: s, plan: plan, state: run, tips: log.Tips, landings: log.Landings(run.Strays)}
	planned := plan.Event()
	resets := endOfKilledRun(run)
	var found []state.Event
	for i, n := range plan.Nodes {
		isRerun := !n.IsTask() && n.Runs() && slices.Contains(rerun, n.ID)
		planned.Tasks[i].Ticked = r.isTicked(n) && !isRerun

		if !r.hasLanded(n) {
			planned.Tasks[i].Displaces = r.displaced(n)
			reset, err := r.reset(ctx, n)
			if err != nil {
				return nil, err
			}
			resets = append(resets, reset...)
			continue
		}
		planned.Tasks[i].Stale = r.staleness(n)
		if known := run.Task(n.ID); known == nil || known.Commit != r.landings.Latest[n.ID].Commit {
			found = append(found, r.recovered(n.ID))
		}
	}
	debts := r.landings.Debts(func(id string) bool { return plan.Node(id) != nil && r.hasLanded(plan.Node(id)) })
	if len(debts) > 0 || len(run.Debts) > 0 {
		found = append(found, state.DebtsFound{Debts: debts})
	}
	seen, err := s.seeCheckout(ctx, log.Tips)
	return slices.Concat(resets, []state.Event{planned, seen}, found), err
}

// endOfKilledRun returns the end of a run that could not record its own.
func endOfKilledRun(run *state.Run) []state.Event {
	if run.Outcome != "" || run.Started.IsZero() {
		return nil
	}
	return []state.Event{state.RunEnded{Outcome: state.Interrupted, At: run.Last}}
}

// isTicked reports whether a node's tick counts. One of loop's own, which came with a merge, says nothing of the node as it is now.
func (r reconciler) isTicked(n *schedule.Node) bool {
	coversLandings := !n.IsTask() && n.Runs() && slices.ContainsFunc(n.Covers, r.landings.Has)
	return n.Ticked && !coversLandings && !r.isReplaced(n.ID)
}

// isReplaced reports whether a node is being built again in place of its latest landing.
func (r reconciler) isReplaced(id string) bool {
	known := r.state.Task(id)
	return known != nil && r.landings.Has(id) && known.Replaced == r.landings.Latest[id].Commit
}

// hasLanded reports whether git has a node's landing. That of a checkpoint holds only
// while all that it covers is done, and nothing of that has landed after it.
func (r reconciler) hasLanded(n *schedule.Node) bool {
	if !r.landings.Has(n.ID) || r.isReplaced(n.ID) {
		return false
	}
	l := r.landings.Latest[n.ID]
	if n.IsTask() {
		task := n.Task
		task.Boxed = task.Boxed && r.site.commitsDocument() // Otherwise no merge has ticked its box.
		return r.site.document == "" || l.HoldsFor(task)
	}
	if n.Role.Traits().CollectsDebts && len(r.landings.Debts(func(string) bool { return true })) > 0 {
		return false
	}
	return l.Hash == n.Hash && !slices.ContainsFunc(n.Covers, func(id string) bool {
		work, hasWork := r.landings.LatestWork[id]
		return !r.isDone(id) || hasWork && work.Age < l.Age
	})
}

// isDone reports whether a node that a checkpoint covers needs no more work.
func (r reconciler) isDone(id string) bool {
	n := r.plan.Node(id)
	if !n.IsTask() || r.isTicked(n) || r.hasLanded(n) {
		return true
	}
	known := r.state.Task(id)
	return known != nil && known.Done() && known.Status != state.Landed
}

// displaced returns the title of another task that has landed under a task's id, and that the user has not merged yet.
func (r reconciler) displaced(n *schedule.Node) string {
	if l := r.landings.Latest[n.ID]; n.IsTask() && !l.Merged && !r.isReplaced(n.ID) {
		return l.Title
	}
	return ""
}

// staleness says what has changed of a task since it landed, or returns "".
func (r reconciler) staleness(n *schedule.Node) string {
	if !n.IsTask() || n.Open || n.Task.Kind == specs.Manual {
		return ""
	}
	// Nobody can edit a finding that no document has. If its text differs, that was lost with a journal.
	if n.Task.Finding != "" && !r.site.writesFindings(r.plan.Spec) {
		return ""
	}
	return r.landings.Latest[n.ID].Staleness(n.Task)
}

// recovered returns the event for a landing that git has and the journal lacks.
func (r reconciler) recovered(id string) state.TaskLanded {
	l := r.landings.Latest[id]
	return state.TaskLanded{
		Of:           state.Of{Task: id},
		Commit:       l.Commit,
		Proof:        l.Proof,
		ByExitStatus: l.ByExitStatus,
		Unseparated:  l.Unseparated,
		Exceptions:   l.Trailers["Exception"],
		Undone:       l.Trailers["Undone"],
		Renamed:      l.Trailers["Renamed"],
		Strength:     l.Strength(),
		Review:       l.Review(),
		Recovered:    true,
		Test:         l.Test(),
		With:         slices.DeleteFunc(slices.Clone(l.Trailers["With"]), r.landings.Has),
	}
}

// reset returns an event if what the journal has of a node that has not landed no longer counts.
func (r reconciler) reset(ctx context.Context, n *schedule.Node) ([]state.Event, error) {
	known := r.state.Task(n.ID)
	if known == nil || !n.IsTask() && known.Hash != n.Hash { // The id of a checkpoint goes by position, and may be another's now.
		return nil, nil
	}
	of := state.Of{Task: n.ID}
	if work := r.landings.LatestWork[n.ID]; work.Rework && work.Commit == known.Work.Offered { // A run was killed just as that landed.
		return []state.Event{state.ReworkLanded{Of: of, Commit: work.Commit}}, nil
	}
	reason, err := r.whyOutdated(ctx, known, n.Node)
	if reason == "" || err != nil {
		return nil, err
	}
	return []state.Event{state.TaskReset{Of: of, Reason: reason}}, nil
}

func (r reconciler) whyOutdated(ctx context.Context, known *state.Task, now state.Node) (string, error) {
	const followsOther = "what it follows has changed"
	wasLanded := known.Status == state.Landed
	awaitsApproval := known.Awaiting == state.AwaitingApproval
	switch {
	case !wasLanded && !awaitsApproval && known.Work.Phase == "":
		return "", nil
	case known.Hash != now.Hash:
		return "its text has changed", nil
	case awaitsApproval && slices.Equal(known.DependsOn, now.DependsOn):
		return "", nil
	case awaitsApproval:
		return followsOther, nil
	case !now.IsTask() && (wasLanded || !slices.Equal(known.Covers, now.Covers)):
		return followsOther, nil
	case wasLanded:
		return "its landing is no longer on " + r.site.name.Branch() + ", or its box was opened again", nil
	}
	return r.whyWorkIsLost(ctx, known)
}

func (r reconciler) whyWorkIsLost(ctx context.Context, t *state.Task) (string, error) {
	kept, err := r.site.repo.Refs.List(ctx, r.site.name.TaskKeepPrefixes(t.ID)...)
	if err != nil {
		return "", err
	}
	if len(kept) == 0 && (t.Work.Head != t.Work.Base || t.Work.IsEarly()) {
		return "its saved work has been removed", nil
	}
	onBranch := t.Work.Base
	if t.Work.IsEarly() {
		onBranch = t.Work.Footing.Tip
	}
	hasBase, err := r.site.repo.History.Contains(ctx, r.tips.Start, onBranch)
	if hasBase || err != nil {
		return "", err
	}
	return "the commit that it began on is no longer on " + r.site.name.Branch(), nil
}
