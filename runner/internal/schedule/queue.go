package schedule

import (
	"fmt"
	"slices"

	"github.com/loop/loop/runner/state"
	"github.com/loop/loop/specs"
)

// landNext tries the first task in the queue, with all that can join it in a train.
// Only one landing or train is under way at a time, so that each is tested on the true tip.
func (s *step) landNext() {
	queue := s.jobs.in(queued)
	if len(queue) == 0 || len(s.jobs.in(landing)) > 0 {
		return
	}
	train := queue[:1]
	if s.canJoinTrain(queue[0]) {
		train = slices.DeleteFunc(queue, func(j *job) bool { return !s.canJoinTrain(j) })
		if limit := s.Config.Test.SuiteEvery; limit > 0 {
			train = train[:min(limit, len(train))]
		}
	}
	var tasks []string
	for _, j := range train {
		j.stage = landing
		j.alone = false
		tasks = append(tasks, j.task)
	}
	s.rehearsal = rehearsal{}
	s.perform(TryLanding{tasks})
}

// canJoinTrain reports whether nothing of a task's proof rests on the suite's seeing the task's own tree.
func (s *Scheduler) canJoinTrain(j *job) bool {
	t := s.State.Task(j.task)
	w := t.Work
	isOrdinary := t.IsTask() && !IsRework(t) && s.Current(t.ID).Kind != specs.Check
	hasDebts := w.Green.Proof == state.RedOnly || len(w.Owed) > 0
	hasExceptions := len(w.Asked) > 0 || len(w.Approved) > 0
	needsOwnSuite := s.Config.HiddenTests || hasDebts || hasExceptions
	return isOrdinary && !needsOwnSuite && !j.alone
}

func (s *step) onLandingTried(in LandingTried) {
	j := s.jobs.find(in.Task)
	switch {
	case s.State.Task(in.Task).Status != state.Running:
		s.release(j)
	case commitOf(in.Verdict) == "":
		s.record(in.Verdict)
		s.attemptAgain(j, 0)
	case s.hasMoreToDo(in.Task):
		s.attemptAgain(j, 0)
	default:
		s.land(in.Verdict)
	}
}

// onTrainTried lands what has passed, unless a person has had a say in one of
// those tasks meanwhile. What does not land goes back to the front of the queue.
func (s *step) onTrainTried(in TrainTried) {
	var landings []state.TaskEvent
	for _, e := range in.Landed {
		if s.hasEnded(s.jobs.find(e.Task)) || s.hasMoreToDo(e.Task) {
			landings = nil
			break
		}
		landings = append(landings, e)
	}
	if len(landings) > 0 {
		s.land(landings...)
	}

	var again jobs
	for _, task := range in.Tasks {
		j := s.jobs.find(task)
		switch {
		case slices.ContainsFunc(landings, func(e state.TaskEvent) bool { return e.TaskID() == task }):
		case s.hasEnded(j):
			s.release(j)
		case s.hasMoreToDo(task):
			s.attemptAgain(j, 0)
		default:
			j.alone = slices.Contains(in.Alone, task)
			again = append(again, j)
		}
	}
	for _, j := range slices.Backward(again) {
		s.jobs.requeue(j)
	}
}

// hasMoreToDo reports whether a task was given a message or a sub-task while it was being tested.
func (s *Scheduler) hasMoreToDo(task string) bool {
	return len(s.State.OpenSubTasks(task)) > 0 || len(s.State.Task(task).Unread) > 0
}

// land journals the intent to land, and has the branch moved. The landings themselves
// are journalled after that, so a crash in between is settled by what git has.
func (s *step) land(landings ...state.TaskEvent) {
	for _, e := range landings {
		s.record(state.LandingBegun{Of: state.Of{Task: e.TaskID()}, Commit: commitOf(e)})
	}
	last := landings[len(landings)-1]
	reason := "land " + s.State.Task(last.TaskID()).Name()
	if len(landings) > 1 {
		reason += fmt.Sprintf(" and %d before it", len(landings)-1)
	}
	s.perform(MoveBranch{To: commitOf(last), Reason: reason, Landings: landings})
}

func (s *step) onBranchMoved(landings []state.TaskEvent) {
	for _, e := range landings {
		s.record(e)
		if j := s.jobs.find(e.TaskID()); j != nil { // A tick lands without a job.
			s.release(j)
		}
	}
}

// commitOf returns where a verdict would have the branch, or "" if it lands nothing.
func commitOf(verdict state.TaskEvent) string {
	switch e := verdict.(type) {
	case state.TaskLanded:
		return e.Commit
	case state.ReworkLanded:
		return e.Commit
	}
	return ""
}
