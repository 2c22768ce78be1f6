package schedule

import (
	"slices"

	"github.com/loop/loop/runner/state"
	"github.com/loop/loop/specs"
)

// startsBehind returns the tasks on whose green work a task would start now, and reports whether it may start at all.
// It never runs beside a task with which it shares a file. But once that one is green, it can begin on that work.
func (s *Scheduler) startsBehind(t *state.Task) (ahead []string, mayStart bool) {
	rivals, sharesResource := s.rivalsOf(t)
	ahead = slices.DeleteFunc(s.footings().ahead(t), func(id string) bool { return !s.IsWanted(id) })
	rivals = slices.DeleteFunc(rivals, func(id string) bool { return slices.Contains(ahead, id) })
	if sharesResource || t.Work.Phase != "" {
		return ahead, !sharesResource && len(rivals) == 0
	}
	ahead = append(ahead, rivals...)
	_, mayStart = s.footings().earlyFooting(t, ahead)
	return ahead, mayStart
}

// contends reports whether a task has a file or a resource in common with one at work.
func (s *Scheduler) contends(t *state.Task) bool {
	rivals, sharesResource := s.rivalsOf(t)
	return sharesResource || len(rivals) > 0
}

// rivalsOf returns the tasks at work that have a file in common with one, and reports whether any has a resource in common with it.
// If it has yet to take its base, the files that either has touched count too: it will then begin on the other's work, and cannot conflict with that.
func (s *Scheduler) rivalsOf(t *state.Task) (rivals []string, sharesResource bool) {
	claims := func(id string) specs.Task {
		task := s.Plan.Inherited(id)
		if t.Work.Phase == "" {
			task.Files = slices.Concat(task.Files, s.State.Task(id).Touched)
		}
		return task
	}
	own := claims(t.ID)
	for _, id := range s.atWork(t.Work.Phase == "") {
		other := claims(id)
		if own.SharedFile(other) != "" {
			rivals = append(rivals, id)
		}
		if slices.ContainsFunc(other.Resources, func(r string) bool { return slices.Contains(own.Resources, r) }) {
			sharesResource = true
		}
	}
	return rivals, sharesResource
}

// atWork returns the tasks that hold a job, with their batches. If asked, it adds those
// that began early and have only given up their jobs until the tasks ahead of them have landed.
func (s *Scheduler) atWork(withHeld bool) []string {
	var ids []string
	for _, j := range s.jobs {
		ids = append(append(ids, j.task), s.State.Task(j.task).Work.Batch...)
	}
	for _, t := range s.State.Tasks {
		isHeld := withHeld && t.Status == state.Pending && t.Work.IsEarly() && len(t.Deferrals) == 0
		if isHeld && s.IsWanted(t.ID) && s.footings().standsOnCurrentWork(t) && s.footings().hasAllAhead(t) {
			ids = append(ids, t.ID)
		}
	}
	return slices.DeleteFunc(ids, func(id string) bool { return s.Plan.Node(id) == nil })
}
