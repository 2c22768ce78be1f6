package state

import "slices"

// Apply moves the work on by one event of its task.
func (w *Work) Apply(event TaskEvent) {
	switch e := event.(type) {
	case TaskStarted:
		w.Errors = 0
		if w.Phase == "" {
			w.Base = e.Base
			w.Head = e.Base
			w.Failing = e.Failing
			w.Owed = e.Owed
			w.Batch = e.Batch
			w.Footing.Lacks = e.Lacks
			w.Follows = e.Early
			w.Behind = len(e.Early) > 0
			w.begin(e.Phase, e.Step, e.Base, e.Base)
		}
	case TurnStarted:
		w.startTurn(e)
	case TurnEnded:
		w.endTurn(e)
	case TurnSaved:
		w.saveTurn(e)
	default:
		w.applyJudgement(event)
	}
}

func (w *Work) applyJudgement(event TaskEvent) {
	switch e := event.(type) {
	case RedSeen:
		w.freezeTests(e)
	case RedWaived:
		w.waiveRed(e)
	case GreenSeen:
		w.accept(e)
		w.Redo = nil
	case ExceptionsRaised:
		w.awaitDecision(e.Exceptions)
	case ReviewDue:
		w.awaitDecision(nil)
	case WorkExamined:
		w.examine(e)
	case WorkReviewed:
		w.endReview(e)
	case ExceptionsDecided:
		w.decideExceptions(e)
	case HiddenJudged:
		w.Hidden.Kept = e.Fault == ""
		w.Hidden.Fault = e.Fault
		if e.Fault != "" {
			w.Hidden.Tries++
		}
	case WorkRefused:
		w.Paid = w.Paid && !e.Blameless
		w.Dropped = union(w.Dropped, e.Dropped)
		w.refuse(e.Refusal)
	case LandingRefused:
		w.beginFix(e)
	case LandingBegun:
		w.Offered = e.Commit
	case TestsReopened:
		w.rebase(e.Base, PhaseRed, StepTurn)
		w.Head = e.Base
		w.Refusal = e.Lesson
		w.Reopened = true
		w.Former = e.Former
		w.Notes = nil
		if e.Owed != nil {
			w.Owed = e.Owed
		}
	default:
		w.applySteering(event)
	}
}

func (w *Work) applySteering(event TaskEvent) {
	switch e := event.(type) {
	case TurnAdded:
		w.Step = StepTurn
		w.Green = Green{}
	case WorkRebased:
		w.rebase(e.Base, e.Phase, e.Step)
		w.Head = e.Head
		w.Failing = e.Failing
		w.Refusal = e.Lesson
		w.Behind = false
	case TaskTaken:
		w.Apply(e.TaskStarted)
		w.Taken = e.Worktree
		if w.Unsaved == e.Worktree {
			w.Unsaved = ""
		}
	case TaskWaiting:
		w.PersonAsked = w.PersonAsked || w.ManualStep != "" && e.Awaiting == AwaitingAnswer
		if e.Awaiting == AwaitingRetry {
			w.Taken = ""
		}
	case TaskRetried:
		w.retry(e.FromRed)
	case TaskStumbled:
		w.Errors++
	case TaskReset:
		*w = Work{Refusal: e.Lesson}
	default:
		w.applyFooting(event)
	}
}

func (w *Work) begin(phase Phase, step Step, start string, parents ...string) {
	w.Phase = phase
	w.Step = step
	w.Start = start
	w.Parents = parents
	w.Paid = false
	w.dropGoal()
}

// rebase has all evidence gathered again, on another base.
func (w *Work) rebase(base string, phase Phase, step Step) {
	w.begin(phase, step, base, base)
	w.Base = base
	w.Red = Red{}
	w.Green = Green{}
	w.Conflicts = nil
	w.Merged = ""
	w.Owing = false
	w.Dropped = nil
	w.Asked = nil
	w.Raised = nil
	w.Unamended = nil
}

// retry renews the attempts. What a person has edited is then saved and judged like a turn.
func (w *Work) retry(fromRed bool) {
	if w.Goal.Status == GoalBlocked || w.Stalled > 0 || w.Taken != "" {
		w.dropGoal()
	}
	w.renewAttempts()
	w.Errors = 0
	w.Unchanged = 0
	w.Reopened = false
	if w.Taken == "" {
		return
	}
	if fromRed {
		w.rebase(w.Ground(), PhaseRed, StepJudge)
	}
	if w.Plea != nil && len(w.Plea.Needs) > 0 { // The person may have done without.
		w.Plea = nil
	}
	w.Unsaved = w.Taken
	w.Taken = ""
	w.Step = StepJudge
	w.Paid = true
}

// refuse has the phase repeated. That uses an attempt if a turn of the phase is what was refused, unless a person's step may be the cause.
func (w *Work) refuse(refusal Refusal) {
	w.Step = StepTurn
	w.Refusal = refusal
	if w.Paid && !w.MayLackManualStep() {
		w.useAttempt(w.Phase, refusal)
	}
	w.Errors = 0
	w.dropGoal()
}

// accept makes the work ready to land.
func (w *Work) accept(e GreenSeen) {
	w.Green = e.Green
	w.Step = StepLand
	w.Refusal = Refusal{}
	w.Errors = 0
	w.Dropped = union(w.Dropped, e.Dropped)
	w.Owing = e.Green.Proof == RedOnly
	switch {
	case e.Green.Proof == RedOnly, e.Green.Proof == Covered:
		w.Base = w.Ground()
		w.Red = e.Red
	case e.Green.Proof != RedGreen:
		w.Red = Red{}
	case w.Red.Commit == "": // The first release took owed tests for a task's red. Its landing says what they prove.
		w.Green.Proof = Checked
	}
}

// beginFix sends the work back to its agent, with the tip merged in.
func (w *Work) beginFix(e LandingRefused) {
	refused := w.Phase
	w.begin(PhaseFix, StepTurn, e.Merge, e.Parents...)
	w.Head = e.Merge
	w.Conflicts = e.Conflicts
	w.Failing = e.Failing
	w.Refusal = e.Refusal
	w.Errors = 0
	if !e.Blameless && !w.MayLackManualStep() {
		w.useAttempt(refused, e.Refusal)
	}
	if len(e.Parents) > 1 {
		w.Merged = e.Parents[1]
	}
	w.Clashed = w.Clashed || e.Blameless && len(e.Conflicts) == 0
}

// freezeTests begins the green phase on a red commit.
func (w *Work) freezeTests(e RedSeen) {
	// If the tests are frozen again, the turn that wrote them is yet to be judged as a green one.
	again := w.IsFrozen() || len(e.Amends) > 0
	if len(e.Amends) > 0 && w.Unamended == nil {
		w.Unamended = &Unamended{Phase: w.Phase, Base: w.Base, Merged: w.Merged, Start: w.Start, Parents: w.Parents, Red: w.Red}
	}
	w.ask(e.Amends)
	w.Dropped = without(w.Dropped, func(file string) bool {
		return slices.ContainsFunc(e.Amends, func(amended Exception) bool { return amended.Subject == file })
	})
	w.Base = w.Ground()
	w.Merged = ""
	w.Red = e.Red
	w.Owing = false
	w.Green = Green{}
	w.Conflicts = nil
	w.Refusal = Refusal{}
	w.Errors = 0
	w.begin(PhaseGreen, StepTurn, e.Red.Commit, e.Red.Commit)
	if e.Red.Owed {
		w.Red = Red{}
		w.begin(PhaseGreen, StepTurn, w.Base, w.Base)
	}
	mayBeComplete := e.SetAside && !slices.ContainsFunc(w.Redo, func(r Redo) bool { return r.BeyondTests })
	if mayBeComplete || again {
		w.Step = StepJudge
		w.Paid = again
	}
}

// waiveRed has the work go on without a red, on the same base.
func (w *Work) waiveRed(e RedWaived) {
	paid := w.Paid
	phase := PhaseGreen
	if e.Kind == kindCode || e.Kind == kindTests {
		phase = PhaseRed
	}
	w.rebase(w.Ground(), phase, e.Step)
	w.Asked = e.Exceptions
	w.Refusal = Refusal{}
	w.Paid = paid
}
