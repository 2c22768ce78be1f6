package state

import (
	"cmp"
	"slices"
)

// Home returns the worktree in which the next turn can best go on from the last, or "" if any will do.
func (w *Work) Home() string {
	if w.Goal.Status == GoalActive {
		return w.TurnIn
	}
	return w.Conversation.Worktree
}

// dropGoal has the next turn begin afresh.
func (w *Work) dropGoal() {
	w.Turn = ""
	w.Goal = Goal{}
	w.Stalled = 0
}

func (w *Work) startTurn(e TurnStarted) {
	w.Unsaved = e.Worktree
	w.Agent = e.Agent
	if e.Aside != "" {
		return
	}
	if e.Fresh {
		w.beginAfresh()
	}
	w.Version = e.Turn
	w.Turn = e.Turn
	w.TurnIn = e.Worktree
	w.Goal = e.Goal
	if e.Goal.Continuation == 0 {
		w.Stalled = 0
	}
}

func (w *Work) settleGoal(g Goal) {
	w.Stalled++
	// An agent that keeps notes in its goal is making progress.
	if !g.Due || g.Objective != w.Goal.Objective {
		w.Stalled = 0
	}
	w.Turn = ""
	w.Goal = g
}

func (w *Work) endTurn(e TurnEnded) {
	if e.Aside == PhaseReview && e.Verdict == nil { // The turn was cut off, and the next is to be told what the last one lacked.
		return
	}
	w.Verdict = e.Verdict
	w.Reply = e.Reply
	if e.Aside == PhaseReview {
		w.Askings++
	}
	if e.Aside != "" {
		return
	}
	w.IsNewlyMoved = w.IsNewlyMoved && e.Error != ""
	w.addNotes(e.Notes)
	w.Plea = cmp.Or(e.Plea, w.Plea)
	if e.Plea != nil && w.Refusal.Code == RefusedIgnored {
		w.Explained = union(w.Explained, w.Ignored)
	}
	if e.Plea != nil && e.Plea.Kind == kindManual {
		w.ManualStep = cmp.Or(e.Plea.Reason, "a step that its agent did not describe")
	}
	if e.Goal != nil {
		w.settleGoal(*e.Goal)
	}
	w.Conversation = e.Conversation
	if e.Error == "" && !w.Goal.defersJudgement() {
		w.Step = StepJudge
	}
	w.Paid = e.Error == "" || e.TimedOut
	// A message from a person is a reason to try afresh.
	if e.Read > 0 {
		w.Unchanged = 0
	}
}

func (w *Work) saveTurn(e TurnSaved) {
	if !e.Same {
		w.Version = cmp.Or(e.Commit, w.Version)
		w.Unchanged = 0
		w.Stalled = 0
	} else if w.Step == StepJudge {
		w.Unchanged++
	}
	w.Unsaved = ""
	if e.Commit != "" {
		w.Head = e.Commit
	} else {
		w.Step = StepTurn
		w.dropGoal()
	}
	w.Undone = e.Undone
	if e.Commit != "" {
		w.Ignored = e.Ignored
	}
	for _, file := range e.Ignored {
		if slices.Contains(w.Explained, file) {
			w.Dropped = union(w.Dropped, []string{file})
		}
	}
	switch {
	case e.Refusal == nil:
	case e.Undone:
		w.Step = StepTurn
		w.Refusal = *e.Refusal
		w.Paid = false
	default:
		w.refuse(*e.Refusal)
	}
}
