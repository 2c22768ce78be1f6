package schedule

import (
	"cmp"
	"slices"

	"github.com/loop/loop/dag"
	"github.com/loop/loop/runner/state"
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
		ahead, mayStart := s.startsBehind(t)
		if !mayStart {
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
		started.Lacks = s.footings().lacks(t, ahead)
		started.Early = ahead
		if len(ahead) == 0 {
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
	if t := s.planning().node(); t != nil && t.Status != state.Waiting {
		return slices.DeleteFunc(s.ready(), func(other *state.Task) bool { return other != t })
	}
	return slices.DeleteFunc(slices.Concat(s.ready(), s.early()), func(t *state.Task) bool { return !s.footings().canGoOn(t) })
}

// early returns the pending tasks that wait only for work which they can stand on before it has landed.
func (s *Scheduler) early() []*state.Task {
	isPastItsTurns := func(j *job) bool { return j != nil && s.State.Task(j.task).Work.Step != state.StepTurn }
	if !slices.ContainsFunc(s.jobs, isPastItsTurns) {
		return nil
	}
	pass := s.Plan.graph.Schedule(func(id string) bool { return s.isOutOfTheWay(id) || isPastItsTurns(s.jobs.find(id)) })
	return slices.DeleteFunc(s.pendingIn(pass), func(t *state.Task) bool {
		unmet := s.State.Unmet(t)
		if t.Work.Phase != "" {
			return len(unmet) == 0 || !t.Work.IsEarly() && !s.footings().mustMove(t)
		}
		footing, _ := s.footings().earlyFooting(t, unmet)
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
