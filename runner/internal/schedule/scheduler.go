package schedule

import (
	"slices"
	"time"

	"github.com/loop/loop/runner/state"
	"github.com/loop/loop/specs"
)

// A Scheduler makes the decisions of one start of a run.
//
// Whatever must outlast a crash is in the fold. The scheduler itself keeps only which of its actions are
// still under way. What is ready to start is worked out from the fold each time, so nothing can go stale.
type Scheduler struct {
	*Tasks
	jobs jobs

	written    documentsVersion // the version that the last WriteDocuments wrote
	rebuiltTip string           // the tip that the last Rebuild was given
	rebuilding bool
	rehearsal  rehearsal
	// hasConsideredPlanning says that this start has decided whether to take a planning turn.
	hasConsideredPlanning bool
}

// New returns a scheduler with nothing under way.
func New(tasks *Tasks) *Scheduler { return &Scheduler{Tasks: tasks} }

// A step is one call of [Scheduler.Step], and gathers its output.
type step struct {
	*Scheduler
	now time.Time
	out Output
}

func (s *step) record(events ...state.Event) { s.out.Events = append(s.out.Events, events...) }

func (s *step) perform(a Action) { s.out.Actions = append(s.out.Actions, a) }

// Step answers an input. The fold must have all the events of earlier outputs.
func (s *Scheduler) Step(input Input, now time.Time) Output {
	step := &step{Scheduler: s, now: now}
	switch in := input.(type) {
	case Advance:
		step.advance()
	case CatchUp:
		step.applyGitEffects()
	case Heartbeat:
		step.tickClock()
	case Rejoin:
		step.rejoin()
	case Interrupted:
		s.jobs.cancelAll()
	case InputAnswered:
		step.onInputAnswered(in.Task)
	case Reported:
		step.onReported(in.Events)
	case AttemptEnded:
		step.onAttemptEnded(in)
	case JobFailed:
		step.retryAfterError(in)
	case AgentUnavailable:
		step.pauseAgent(in)
	case Previewed:
		step.onPreviewed(in)
	case LandingTried:
		step.onLandingTried(in)
	case TrainTried:
		step.onTrainTried(in)
	case TickCommitted:
		step.land(in.Landed)
	case BranchMoved:
		step.onBranchMoved(in.Landings)
	case RebuildOver:
		s.rebuilding = false
	}
	return step.out
}

// advance makes the first decision that is due. Each sees a fold that has the effects of the ones before it.
func (s *step) advance() {
	for _, decide := range []func(){
		s.updatePlan,
		s.planOrder,
		s.applyGitEffects,
		s.wakeTasks,
		s.landNext,
		s.rehearse,
		s.startNext,
		s.rebuild,
	} {
		decide()
		if !s.out.IsEmpty() {
			return
		}
	}
}

// IsIdle reports whether nothing can go on without a person, once [Advance] has nothing left to do.
func (s *Scheduler) IsIdle() bool {
	awaitsAgent := func(t *state.Task) bool { return t.Awaiting == state.AwaitingAgent }
	return len(s.jobs) == 0 && !s.rebuilding && !slices.ContainsFunc(s.State.Nodes, awaitsAgent)
}

// AcceptsInput is false while a job that a person has ended is still saving its turn. Further input must see that turn.
func (s *Scheduler) AcceptsInput() bool {
	return !slices.ContainsFunc(s.jobs, func(j *job) bool { return j.cancelled })
}

// updatePlan takes in what the run has learnt of the order. It also adds the node
// for owed tests, if a task that was planned as another kind has left some.
func (s *step) updatePlan() {
	lacksDebts := len(s.State.Debts) > 0 && s.Plan.Node(specs.DebtID) == nil
	if !lacksDebts && s.Plan.revision == s.State.Order.Revision {
		return
	}
	planned, err := s.replan(s.Plan.Spec)
	if err != nil {
		s.perform(StopRun{err})
		return
	}
	s.record(planned)
}

// tickClock keeps the journal's clock going while the run is at work, so that a kill does not make that time free.
func (s *step) tickClock() {
	interval := state.LongestTick / 3
	for _, limit := range []time.Duration{s.Config.Budget.Run.Time, s.Config.Budget.Task.Time} {
		if limit > 0 {
			interval = min(interval, limit/20)
		}
	}
	if s.now.Sub(s.State.Last) >= interval && !s.IsIdle() {
		s.record(state.ClockTicked{})
	}
}

// rebuild has the tip built from nothing, once nothing else is under way.
// A tip that fails is tried again only at the next start, in case the cause was the machine's.
func (s *step) rebuild() {
	if s.State.Tip == s.rebuiltTip || !s.IsIdle() {
		return
	}
	s.rebuiltTip = s.State.Tip
	s.rebuilding = true
	s.perform(Rebuild{s.State.Tip})
}
