package schedule

import (
	"slices"

	"github.com/loop/loop/runner/config"
	"github.com/loop/loop/runner/state"
	"github.com/loop/loop/specs"
)

// A Move is where a task's work is to stand before it goes on.
type Move struct {
	// Number is what [state.Work.Moves] is once the move is made.
	Number  int           `json:"number"`
	Footing state.Footing `json:"footing"`
	Owed    []state.Debt  `json:"owed,omitempty"`
	// IsChanged says that the work stands on a version of a prerequisite that will not land.
	IsChanged bool `json:"is_changed,omitempty"`
}

// footings decides what each task's work may stand on, and what a task waits for once it has begun too soon.
type footings struct{ *Tasks }

func (ts *Tasks) footings() footings { return footings{ts} }

// NextMove returns the move that is due for a task's work and can be made now, or nil.
func (ts *Tasks) NextMove(t *state.Task) *Move {
	f := ts.footings()
	if !f.mustMove(t) {
		return nil
	}
	ahead := f.ahead(t)
	early, isThere := f.earlyFooting(t, ahead)
	if !isThere || len(early) > 0 && t.Work.Step == state.StepLand {
		return nil
	}
	return &Move{
		Number:    t.Work.Moves + 1,
		Footing:   state.Footing{Tip: ts.State.Tip, Early: early, Lacks: f.lacks(t, ahead)},
		Owed:      ts.OwedTo(t.ID),
		IsChanged: !f.standsOnCurrentWork(t),
	}
}

// ahead returns the tasks that are to land before one: its prerequisites, and any other that it has begun on, while that makes headway.
func (f footings) ahead(t *state.Task) []string {
	ids := f.State.Unmet(t)
	for _, id := range t.Work.Follows {
		if !slices.Contains(ids, id) && f.makesHeadway(f.State.Task(id)) {
			ids = append(ids, id)
		}
	}
	return ids
}

// makesHeadway reports whether a task is at work, or will be again with no help from a person or another task.
func (f footings) makesHeadway(t *state.Task) bool {
	if f.Plan.Node(t.ID) == nil || !f.IsWanted(t.ID) {
		return false
	}
	isDue := t.Status == state.Pending || t.Awaiting != "" && !t.Awaiting.Lasts()
	return t.Status == state.Running || isDue && len(f.State.Unmet(t)) == 0
}

// mustMove reports whether a task's work cannot go on where it stands. Green work that
// began early cannot, so that it is examined, reviewed and landed only on what has landed.
func (f footings) mustMove(t *state.Task) bool {
	w := &t.Work
	isGreen := w.Step == state.StepLand
	if !w.IsEarly() {
		return w.Behind && !isGreen
	}
	return w.Behind || isGreen || !f.hasAllAhead(t) || !f.standsOnCurrentWork(t)
}

// hasAllAhead reports whether a task's base has work of each task that is to land before it.
func (f footings) hasAllAhead(t *state.Task) bool {
	early := t.Work.Footing.EarlyTasks()
	return !slices.ContainsFunc(f.ahead(t), func(id string) bool { return !slices.Contains(early, id) })
}

// canGoOn reports whether a task has a place for its work, or for the work that it is yet to begin.
func (f footings) canGoOn(t *state.Task) bool { return !f.mustMove(t) || f.NextMove(t) != nil }

// standsOnCurrentWork reports whether each prerequisite that a task began on early has landed as it was then, or is on its way to.
func (f footings) standsOnCurrentWork(t *state.Task) bool {
	return !slices.ContainsFunc(t.Work.Footing.Early, func(seen state.Prerequisite) bool {
		p := f.State.Task(seen.Task)
		hasLanded := p.Status == state.Landed && p.Proof != state.Attested
		isOnItsWay := p.Status == state.Running && !isSentBack(&p.Work)
		return p.Work.Version != seen.Version || !hasLanded && !isOnItsWay
	})
}

// isSentBack reports whether work that was green is not green again yet, for any reason but a move that needs no turn.
func isSentBack(w *state.Work) bool {
	return w.Step == state.StepTurn || w.Unsaved != "" || w.Step == state.StepJudge && !w.IsNewlyMoved
}

// earlyFooting returns the work of the tasks ahead of one, and reports whether that one may stand on all of it.
func (f footings) earlyFooting(t *state.Task, ahead []string) (early []state.Prerequisite, ok bool) {
	for _, id := range ahead {
		p := f.State.Task(id)
		if !f.mayStartEarly(t) || !f.mayBeBuiltOn(p) || p.Parent == t.ID {
			return nil, false
		}
		early = append(early, state.Prerequisite{Task: id, Version: p.Work.Version, Ground: p.Work.Ground(), Commit: p.Work.Green.Commit})
	}
	return early, true
}

// buildsSomething is false for all that checks the branch, and for all that is a person's.
func buildsSomething(t *state.Task) bool {
	isChecking := t.Kind == string(specs.Check) || t.NeedsApproval()
	return t.IsTask() && !isChecking && !t.Open
}

// mayStartEarly is false for a task that has been started too soon before, and for a chore that may be done in a batch.
func (f footings) mayStartEarly(t *state.Task) bool {
	mayBeBatched := f.Batch && isUntouchedChore(t)
	return buildsSomething(t) && len(t.Deferrals) == 0 && !mayBeBatched && !f.NeedsPerson(t.ID)
}

// mayBeBuiltOn reports whether a task's work is green, and is likely to land as it is, with nobody's help.
// Its own prerequisites must have landed as it knew them, so that no more than one task's turns are ever at stake.
func (f footings) mayBeBuiltOn(p *state.Task) bool {
	w := &p.Work
	isGreen := p.Status == state.Running && (w.Step == state.StepLand || w.Step == state.StepReview)
	if !isGreen || !buildsSomething(p) || len(f.ahead(p)) > 0 || !f.standsOnCurrentWork(p) {
		return false
	}
	hasDebts := w.Owing || len(w.Owed) > 0 // Which of those tests land is decided only on landing.
	return !hasDebts && !f.awaitsPerson(w) && len(p.Unread) == 0
}

// awaitsPerson reports whether green work is known to need a person before it can land.
func (f footings) awaitsPerson(w *state.Work) bool {
	exceptions := slices.Concat(w.Raised, w.Asked)
	if w.IsExamined() {
		exceptions = append(exceptions, w.Examined.Doubts...)
	}
	return w.ManualStep != "" || f.Config.Exceptions == config.Person && len(w.Unapproved(exceptions)) > 0
}

// lacks returns the open tasks that the document puts before one, and that it neither waits for nor stands on.
func (f footings) lacks(t *state.Task, ahead []string) []string {
	if !t.IsTask() || !f.Plan.Spec.IsReordered() {
		return nil
	}
	before, awaited := f.Plan.writtenBefore(t.ID), f.Plan.ancestors(t.ID)
	var ids []string
	for _, other := range f.State.Tasks {
		isInBase := awaited[other.ID] || other.Done() || slices.Contains(ahead, other.ID)
		if before[other.ID] && !isInBase {
			ids = append(ids, other.ID)
		}
	}
	return ids
}
