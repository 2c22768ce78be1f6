package schedule

import "github.com/loop/loop/runner/state"

// onReady queues green work for landing. If it is to be reviewed, its files are first looked at, which need not wait for the queue.
func (s *step) onReady(j *job) {
	if s.Config.TaskReview.Off || !s.State.Task(j.task).Work.LacksReview() {
		s.jobs.enqueue(j)
		return
	}
	j.stage = previewing
	s.perform(Preview{j.task})
}

// onPreviewed starts the review of work that is clear. Any other work lands by itself, and that landing asks for the review.
func (s *step) onPreviewed(in Previewed) {
	j := s.jobs.find(in.Task)
	switch {
	case s.hasEnded(j):
		s.release(j)
	case in.IsClear:
		s.record(state.ReviewDue{Of: state.Of{Task: in.Task}})
		s.attemptAgain(j, 0)
	default:
		j.alone = true
		s.jobs.enqueue(j)
	}
}

// A rehearsal is the landing of a task's work on a tip, taken while that work is reviewed. The zero rehearsal is none.
type rehearsal struct{ task, tip string }

// rehearse has one landing's tests run beside its review, while no landing needs the machine.
// More would be wasted, since the first to land moves the tip.
func (s *step) rehearse() {
	if s.rehearsal != (rehearsal{}) {
		if !s.isRehearsalOfUse() {
			s.rehearsal = rehearsal{}
			s.perform(StopRehearsal{})
		}
		return
	}
	if len(s.jobs.in(landing)) > 0 {
		return
	}
	for _, j := range s.jobs.in(attempting) {
		if w := &s.State.Task(j.task).Work; w.Step == state.StepReview && len(w.Raised) == 0 && !j.cancelled {
			s.rehearsal = rehearsal{j.task, s.State.Tip}
			s.perform(Rehearse{j.task})
			return
		}
	}
}

func (s *step) isRehearsalOfUse() bool {
	step := s.State.Task(s.rehearsal.task).Work.Step
	isGreen := step == state.StepReview || step == state.StepLand
	return isGreen && s.jobs.find(s.rehearsal.task) != nil && s.rehearsal.tip == s.State.Tip
}
