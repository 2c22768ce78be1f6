package schedule

import (
	"fmt"
	"time"

	"github.com/loop/loop/runner/state"
)

// maxErrors is how many errors of the environment in a row leave a task waiting.
const maxErrors = 3

// onReported passes the events on. A turn that has ended, or that is given up, has no more claim on the budget.
func (s *step) onReported(events []state.Event) {
	for _, event := range events {
		switch e := event.(type) {
		case state.TurnEnded:
			s.jobs.endTurn(e.Task)
		case state.AttemptPosted:
			if e.Posting.Turn == 0 {
				s.jobs.endTurn(e.Task)
			}
		}
	}
	s.record(events...)
}

// onInputAnswered interrupts a task that a person has ended or taken.
func (s *step) onInputAnswered(task string) {
	j := s.jobs.find(task)
	if j == nil || s.State.Task(task).Status == state.Running {
		return
	}
	j.cancelled = true
	if j.stage == queued {
		s.release(j)
	} else {
		s.perform(CancelJob{task})
	}
}

func (s *step) onAttemptEnded(in AttemptEnded) {
	j := s.jobs.find(in.Task)
	j.inTurn = false
	t := s.State.Task(in.Task)
	of := state.Of{Task: in.Task}
	if t.Status != state.Running { // A person has ended it.
		s.release(j)
		return
	}
	switch in.Outcome {
	case Ready, Yielded:
		s.goOn(j, in.Outcome)
		return
	case NeedsTasks:
		s.record(s.footings().deferForNeeds(t))
	case TooEarly:
		s.record(deferred(t, state.DeferredAsEarly, nil, in.Reason))
	case Answered:
		s.record(s.planning().placeTasks(*t.Work.Reply))
	case Denied:
		s.record(waitFor(in.Task, in.Denial, j.aside))
	case Blocked:
		s.record(s.footings().blockOrDefer(t, in.Reason))
	case Asked:
		s.record(state.TaskWaiting{Of: of, Reason: in.Reason, Awaiting: state.AwaitingAnswer})
	case NeedsApproval:
		s.record(state.TaskWaiting{Of: of, Reason: in.Reason, Awaiting: state.AwaitingApproval})
	case Reviewed:
		s.record(s.endReviewRound(t, in.Findings)...)
	case Idle:
		const by = "loop, which knows of no files that its tasks changed"
		s.record(state.TaskDropped{Of: of, Status: state.Skipped, By: by, Cause: state.DroppedAsIdle})
	default:
		s.perform(StopRun{fmt.Errorf("this is a bug in loop: the attempt at %s ended as %q", t.Name(), in.Outcome)})
	}
	s.release(j)
}

// goOn takes a task from an attempt that is ready or has yielded to its landing, to a new base, or out of its job.
func (s *step) goOn(j *job, outcome Outcome) {
	t := s.State.Task(j.task)
	switch {
	case outcome == Ready && !s.footings().mustMove(t):
		s.onReady(j)
	case s.NextMove(t) != nil && !s.isHeld(t) && !j.cancelled:
		s.attemptAgain(j, 0)
	default:
		s.record(state.TaskYielded{Of: state.Of{Task: t.ID}, For: s.footings().ahead(t)})
		s.release(j)
	}
}

// retryAfterError tries a task again after an error of the environment, a little later each time. That uses no attempt.
func (s *step) retryAfterError(in JobFailed) {
	j := s.jobs.find(in.Task)
	if s.hasEnded(j) {
		s.release(j)
		return
	}
	if t := s.State.Task(in.Task); s.footings().standsOnUnlandedWork(t) && len(t.Deferrals) == 0 { // That work may be what breaks the set-up.
		s.record(deferred(t, state.DeferredAsEarly, nil, in.Err.Error()))
		s.release(j)
		return
	}
	of := state.Of{Task: in.Task}
	s.record(state.TaskStumbled{Of: of, Error: in.Err.Error()})
	count := s.State.Task(in.Task).Work.Errors + 1
	if count < maxErrors {
		s.attemptAgain(j, time.Duration(count)*time.Second)
		return
	}
	s.record(state.TaskWaiting{Of: of, Reason: fmt.Sprintf("%v (%d errors in a row; mend that, and retry)", in.Err, count)})
	s.release(j)
}

// hasEnded reports whether a person has ended a job's task, or the whole run.
func (s *Scheduler) hasEnded(j *job) bool {
	return j.cancelled || s.State.Task(j.task).Status != state.Running
}

func (s *step) attemptAgain(j *job, delay time.Duration) {
	j.stage = attempting
	j.inTurn = false
	s.perform(RunAttempt{Task: j.task, Delay: delay})
}

func (s *step) release(j *job) {
	s.jobs.remove(j)
	s.perform(ReleaseJob{j.task})
}
