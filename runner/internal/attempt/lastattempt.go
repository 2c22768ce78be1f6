package attempt

import (
	"fmt"
	"strings"

	"github.com/loop/loop/runner/internal/agent"
	"github.com/loop/loop/runner/state"
)

// isLastAttempt reports whether earlier attempts have failed, and one more refusal would block the task.
func (in Input) isLastAttempt() bool {
	return in.Work.Failures > 0 && in.Work.Failures == in.Attempts-1
}

// isLastUnchangedTurn reports whether the work is refused, and one more turn that changes nothing would block the task.
func (in Input) isLastUnchangedTurn() bool {
	return in.Work.Refusal.Exists() && in.Work.Unchanged == agent.MaxUnchangedTurns-1
}

// isAboutToBlock reports whether the next turn of the work is the task's last chance. That of a review is not, since it has no approach to change.
func (in Input) isAboutToBlock() bool {
	return in.Work.Phase != state.PhaseReview && (in.isLastAttempt() || in.isLastUnchangedTurn())
}

// needsFreshConversation reports whether the next turn of the work is to leave behind the conversation that has failed so far.
// That happens at most once in an attempt, whose later turns go on in the new one.
func (in Input) needsFreshConversation() bool {
	return in.isAboutToBlock() && !in.Work.HasBegunAfresh()
}

// conversation returns the conversation that a turn resumes, if any. A reviewer never has one in which the work was built.
func (c continuity) conversation(w state.Work) state.Conversation {
	if c.isFresh || w.Phase == state.PhaseReview && !c.goesOn {
		return state.Conversation{}
	}
	return w.Conversation
}

const (
	aboutLastAttempt = "This is attempt %d of %[1]d: if it is refused, the task is blocked. "
	aboutUnchanged   = "The last %d turns changed nothing: if this one does the same, the task is blocked. "
	aboutFailedTries = "Earlier conversations failed to finish the task, and their work so far is in your worktree. " +
		"Do not take their approach for granted: find out why it failed, and consider another.\n"
)

// aboutEarlierAttempts tells a task's last attempt what was tried. It is part of the brief, so that any new conversation of that attempt has it.
func (p prompter) aboutEarlierAttempts() string {
	in := p.in
	if !in.isAboutToBlock() {
		return ""
	}
	var b strings.Builder
	b.WriteString("\n# This is the last attempt\n\n")
	if in.isLastAttempt() {
		fmt.Fprintf(&b, aboutLastAttempt, in.Attempts)
	} else {
		fmt.Fprintf(&b, aboutUnchanged, in.Work.Unchanged)
	}
	b.WriteString(aboutFailedTries)
	terminal := terminalOf(p.turn)
	for _, used := range in.Work.Tried {
		fmt.Fprintf(&b, "\nAttempt %d, in the %s phase, was refused: %s.\n", used.Number, used.Phase, terminal.Retype(used.Reason))
		if used.Detail != "" && used.Detail != in.Work.Refusal.Detail { // The request quotes that one.
			b.WriteString("\n" + indent(used.Detail))
		}
	}
	return b.String()
}
