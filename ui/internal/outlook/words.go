package outlook

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/loop/loop/runner/state"
	"github.com/loop/loop/specs"
	"github.com/loop/loop/ui/internal/say"
)

// A Tone is a meaning, which each view gives a colour.
type Tone string

// The tones.
const (
	Plain Tone = ""
	Faint Tone = "faint"
	Good  Tone = "good"
	Bad   Tone = "bad"
	Alert Tone = "alert"
	Busy  Tone = "busy"
)

// A Phrase is text in one tone.
type Phrase struct {
	Tone Tone   `json:"tone"`
	Text string `json:"text"`
}

func (t Tone) of(format string, args ...any) Phrase {
	return Phrase{t, say.Sanitize(fmt.Sprintf(format, args...))}
}

// Standing says where a task stands: by a mark, a word and a colour, so that any one of them will do.
func Standing(t *state.Task) Phrase {
	switch {
	case t.Status == state.Running && t.Work.Step == state.StepLand, t.Attested && !t.Done():
		return Busy.of("▶ landing")
	case t.Status == state.Running && t.Work.Step == state.StepReview:
		return Busy.of("▶ review")
	case t.Status == state.Running && t.Kind == string(specs.Check) && t.Work.Step == state.StepJudge:
		return Busy.of("▶ checking")
	case t.Status == state.Running:
		return Busy.of("▶ %s", t.Work.Phase)
	case t.Awaiting == state.AwaitingAgent:
		return Faint.of("· waiting")
	case t.Status == state.Waiting:
		return Alert.of("! waiting")
	case t.Status == state.Blocked:
		return Bad.of("✗ blocked")
	case t.Status == state.Landed && t.IsTask() && !t.Review.IsApproval():
		return Good.of("✓ %s", say.NotReviewed)
	case t.Status == state.Landed:
		return Good.of("✓ %s", t.Standing())
	case t.Finished():
		return Faint.of("– %s", t.Standing())
	}
	return Faint.of("· %s", t.Status)
}

// Remark is a task's proof, its attempt, or what it waits for.
func (o Outlook) Remark(t *state.Task) Phrase {
	switch {
	case t.WhyNotRun() != "":
		return Faint.of("%s", t.Role.Traits().Words.Remark)
	case t.Awaiting == state.AwaitingApproval:
		return Alert.of("for approval")
	case t.Status == state.Landed:
		return proofRemark(t)
	case t.Finished():
		return Faint.of("no proof")
	case t.Awaiting == state.AwaitingAgent:
		return Faint.of("agent is paused")
	case t.Awaiting != "":
		return Alert.of("%s", strings.Replace(string(t.Awaiting), "awaiting-next-", "next-", 1))
	case t.Status == state.Running && t.Work.Goal.Continuation > 0:
		return Plain.of("goal %d of %d", t.Work.Goal.Continuation, t.Work.Goal.Cap)
	case t.Status == state.Running && t.Work.Refusal.Code == state.RefusedDoubted && len(t.Work.Examined.Doubts) > 0:
		return Alert.of("doubted: %s", t.Work.Examined.Doubts[0].Kind)
	case t.Status == state.Running:
		return Plain.of("attempt %d of %d", t.Work.Failures+1, o.Run.Attempts)
	case t.Status == state.Blocked:
		return Plain.of("%s", say.Count(t.Work.Failures, "attempt"))
	case o.Held[t.ID] != nil:
		return Faint.of("held by %s", o.Held[t.ID].ID)
	case t.Status == state.Waiting:
		return Alert.of("for you")
	}
	if unmet := o.Run.Unmet(t); len(unmet) > 0 {
		return Faint.of("after %s", strings.Join(say.Ranges(unmet), ","))
	}
	return Faint.of("ready")
}

// proofRemark is a landed task's proof and its score, with the one thing that most qualifies it.
func proofRemark(t *state.Task) Phrase {
	text := strings.TrimSpace(string(t.Proof) + " " + t.Strength.Score())
	switch {
	case len(t.Exceptions) > 0:
		return Alert.of("%s, exc.", text)
	case t.Unseparated:
		return Plain.of("%s, mixed", text)
	case t.ByExitStatus:
		return Plain.of("%s, exit", text)
	}
	return Plain.of("%s", text)
}

// landed says what a task has landed with: its proof, its exceptions, the faults that its tests miss, and its criteria.
func landed(t *state.Task) Phrase {
	lines := append([]string{say.Proof(t)}, t.Exceptions...)
	for _, m := range t.Strength.Survivors() {
		lines = append(lines, "no test notices "+m.String())
	}
	for _, c := range t.Review.Criteria {
		lines = append(lines, "met, says "+t.Review.By+": "+say.Criterion(c))
	}
	return Good.of("Landed as %.7s: %s", t.Commit, strings.Join(lines, "\n  "))
}

// Hints are a view's own words on how to act there. Each is added to a sentence as it is.
type Hints struct{ Answer, Exceptions, Gate, Cancelled, Blocked string }

// Why says why a task stands where it does, unless that is plain.
func (o Outlook) Why(t *state.Task, h Hints) Phrase {
	unmet := say.List(say.Ranges(o.Run.Unmet(t)), 12)
	switch {
	case t.Awaiting == state.AwaitingAnswer:
		return Alert.of("The agent asks%s:\n%s", h.Answer, Reason(t))
	case t.Awaiting == state.AwaitingApproval && len(t.Work.Raised) > 0:
		return Alert.of("Its work needs approval: see Diff%s.\n%s", h.Exceptions, strings.Join(say.Exceptions(t.Work.Raised), "\n"))
	case t.Awaiting == state.AwaitingApproval:
		return Alert.of("It waits for you.%s", h.Gate)
	case t.WhyNotRun() != "":
		return Plain.of("It is not run by itself: %s.", t.WhyNotRun())
	case t.Status == state.Waiting:
		return Alert.of("%s", t.Reason)
	case t.Status == state.Cancelled && o.holding[t]:
		return Alert.of("It was %s, and holds others up.%s", t.Reason, h.Cancelled)
	case t.Status == state.Blocked:
		return Bad.of("Blocked: %s%s", t.Reason, h.Blocked)
	case t.Status == state.Landed:
		return landed(t)
	case t.Finished():
		return Plain.of("%s", cmp.Or(t.Reason, "Done on a person's word."))
	case t.Status == state.Running && t.Work.Refusal.Exists():
		return Busy.of("Sent back: %s", t.Work.Refusal.Reason)
	case t.Status == state.Running:
		return Phrase{}
	case o.Held[t.ID] != nil:
		return Plain.of("It %s", say.Reason(t, o.Held))
	case unmet != "":
		return Plain.of("It waits for %s.", unmet)
	case o.LeftOut(t):
		return Plain.of("It is ready, and this run is only for %s.", say.List(o.Run.Only, 8))
	case o.Run.Paused:
		return Plain.of("It is ready, and the run is paused.")
	case o.Live && o.Running == 0:
		return Plain.of("It is ready, and waits for the baseline: the suite's first run.")
	case o.Live:
		return Plain.of("It is ready, and waits for a free job.")
	}
	return Plain.of(`It is ready; "loop run" starts it.`)
}
