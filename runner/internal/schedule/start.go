package schedule

import (
	"cmp"
	"slices"

	"github.com/loop/loop/dag"
	"github.com/loop/loop/runner/state"
	"github.com/loop/loop/specs"
)

// startNext starts the most urgent task that can start. Any that is more urgent, and must wait for something, is set aside.
func (s *step) startNext() {
	if s.State.Paused || len(s.jobs) >= s.Config.Jobs {
		return
	}
	for _, t := range s.candidates() {
		if wait, mustWait := s.waitForPerson(t); mustWait {
			s.record(wait)
			continue
		}
		if s.contends(t) {
			continue
		}
		started := s.Opening(t.ID)
		// A task is denied before it takes a base, which would only grow old.
		if cmp.Or(t.Work.Step, started.Step) == state.StepTurn && t.Work.Unsaved == "" {
			if denial := s.budget().permit(t, "").Denied; denial.Awaiting != "" {
				s.record(waitFor(t.ID, denial, ""))
				continue
			}
		}
		if !s.out.IsEmpty() { // The batch must be chosen from a fold that has the tasks which were just set aside.
			return
		}
		started.Lacks = s.lacks(t)
		early, _ := s.earlyFooting(t)
		started.Early = state.Footing{Early: early}.EarlyTasks()
		if len(early) == 0 {
			started.Batch = s.batchBehind(t)
		}
		s.record(started)
		s.jobs = append(s.jobs, &job{task: t.ID})
		s.perform(RunAttempt{Task: t.ID})
		return
	}
}

// candidates returns the tasks that could start, the most urgent first. While the order is being planned, no task does.
// One that would start early comes last, since its work may have to be moved.
func (s *Scheduler) candidates() []*state.Task {
	if t := s.planningNode(); t != nil && t.Status != state.Waiting {
		return slices.DeleteFunc(s.ready(), func(other *state.Task) bool { return other != t })
	}
	return slices.DeleteFunc(slices.Concat(s.ready(), s.early()), func(t *state.Task) bool { return !s.canGoOn(t) })
}

// early returns the pending tasks that wait only for work which they can stand on before it has landed.
func (s *Scheduler) early() []*state.Task {
	isPastItsTurns := func(j *job) bool { return j != nil && s.State.Task(j.task).Work.Step != state.StepTurn }
	if !slices.ContainsFunc(s.jobs, isPastItsTurns) {
		return nil
	}
	pass := s.Plan.graph.Schedule(func(id string) bool { return s.isOutOfTheWay(id) || isPastItsTurns(s.jobs.find(id)) })
	return slices.DeleteFunc(s.pendingIn(pass), func(t *state.Task) bool {
		if t.Work.Phase != "" {
			return len(s.State.Unmet(t)) == 0 || !t.Work.IsEarly() && !t.Work.Behind
		}
		footing, _ := s.earlyFooting(t)
		return len(footing) == 0
	})
}

func (s *Scheduler) isOutOfTheWay(id string) bool { return s.State.Task(id).Done() || !s.IsWanted(id) }

// ready returns the pending tasks that wait for no other, the one with the longest remaining path first.
func (s *Scheduler) ready() []*state.Task {
	tasks := s.pendingIn(s.Plan.graph.Schedule(s.isOutOfTheWay))
	if len(tasks) < 2 { // Weighing every node is the costly part, and only matters where there is a choice.
		return tasks
	}
	return s.pendingIn(s.Plan.graph.ScheduleWeighted(s.isOutOfTheWay, observePace(s.Tasks).weight))
}

func (s *Scheduler) pendingIn(pass *dag.Scheduler) []*state.Task {
	var tasks []*state.Task
	carried := s.carried()
	for id, ok := pass.Next(); ok; id, ok = pass.Next() {
		t := s.State.Task(id)
		isFree := !t.Attested && !carried[id] && s.jobs.find(id) == nil
		if t.Status == state.Pending && isFree {
			tasks = append(tasks, t)
		}
	}
	return tasks
}

// contends reports whether a task has a file or a resource in common with one at work.
// If it has yet to take its base, the files that either has touched count too:
// it will then begin on the other's landing, and cannot conflict with that.
// A prerequisite's files do not count, since the task has its work.
func (s *Scheduler) contends(t *state.Task) bool {
	claims := func(id string) specs.Task {
		task := s.Plan.Inherited(id)
		if t.Work.Phase == "" {
			task.Files = slices.Concat(task.Files, s.State.Task(id).Touched)
		}
		return task
	}
	own, prerequisites := claims(t.ID), s.State.Unmet(t)
	clashes := func(id string) bool {
		if s.Plan.Node(id) == nil {
			return false
		}
		other := claims(id)
		sharesResource := slices.ContainsFunc(other.Resources, func(r string) bool { return slices.Contains(own.Resources, r) })
		return sharesResource || own.SharedFile(other) != "" && !slices.Contains(prerequisites, id)
	}
	return slices.ContainsFunc(s.jobs, func(j *job) bool {
		return clashes(j.task) || slices.ContainsFunc(s.State.Task(j.task).Work.Batch, clashes)
	})
}

// rejoin heeds no limit, because those attempts hold the workers' slots that other tasks would wait for.
func (s *step) rejoin() {
	for _, t := range s.State.Nodes {
		if !t.Posting.Open() {
			continue
		}
		if t.Status == state.Pending && s.IsWanted(t.ID) { // Any other is only heard out, and then held.
			s.record(s.Opening(t.ID))
		}
		s.jobs = append(s.jobs, &job{task: t.ID})
		if t.Posting.Turn != 0 {
			s.GrantTurn(t.ID, "", s.now)
		}
		s.perform(RunAttempt{Task: t.ID})
	}
}
