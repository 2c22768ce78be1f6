package state

import "cmp"

// Home returns the worktree in which the next turn can best go on from the last, or "" if any will do.
func (w *Work) Home() string {
	if w.Goal.Status == GoalActive {
		return w.TurnIn
	}
	return w.Conversation.Worktree
}

// dropGoal has the next turn begin afresh.
func (w *Work) dropGoal() { w.Turn, w.Goal, w.Stalled = "", Goal{}, 0 }

func (w *Work) startTurn(e TurnStarted) {
	if w.Unsaved, w.Agent = e.Worktree, e.Agent; e.Aside != "" {
		return
	}
	if w.Turn, w.TurnIn, w.Goal = e.Turn, e.Worktree, e.Goal; e.Goal.Continuation == 0 {
		w.Stalled = 0
	}
}

func (w *Work) settleGoal(g Goal) {
	if w.Stalled++; !g.Due || g.Objective != w.Goal.Objective { // an agent that keeps notes there is getting on
		w.Stalled = 0
	}
	w.Turn, w.Goal = "", g
}

func (w *Work) endTurn(e TurnEnded) {
	if w.Verdict = e.Verdict; e.Aside != "" {
		return
	}
	if w.Plea = cmp.Or(e.Plea, w.Plea); e.Goal != nil {
		w.settleGoal(*e.Goal)
	}
	if w.Conversation = e.Conversation; e.Error == "" && !w.Goal.holds() {
		w.Step = StepJudge
	}
	w.Paid = e.Error == "" || e.TimedOut
	if e.Read > 0 { // a person has had a new idea
		w.Unchanged = 0
	}
}

func (w *Work) saveTurn(e TurnSaved) {
	if !e.Same {
		w.Unchanged, w.Stalled = 0, 0
	} else if w.Step == StepJudge {
		w.Unchanged++
	}
	if w.Unsaved = ""; e.Commit != "" {
		w.Head = e.Commit
	} else {
		w.Step = StepTurn
		w.dropGoal()
	}
	w.Undone = e.Undone
	switch {
	case e.Refusal == nil:
	case e.Undone:
		w.Step, w.Refusal = StepTurn, *e.Refusal
		w.Paid = false
	default:
		w.applyJudgement(WorkRefused{Of: e.Of, Refusal: *e.Refusal})
	}
}
