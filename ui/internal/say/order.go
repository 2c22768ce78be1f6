package say

import (
	"fmt"

	"github.com/loop/loop/runner/state"
)

// Gain says what the planned order has made of the document's longest chain.
func Gain(s state.Steps) string {
	switch {
	case s.Planned == s.Written:
		return fmt.Sprintf("its longest chain stays at %s", Count(s.Written, "step"))
	case s.Written == 1:
		return fmt.Sprintf("1 step becomes %d", s.Planned)
	}
	return fmt.Sprintf("%d steps become %d", s.Written, s.Planned)
}

// Deferral says why a task that was started too soon has had to wait, and for what.
func Deferral(d state.Deferral) string {
	needs := "its prerequisites"
	if len(d.Needs) > 0 {
		needs = List(Ranges(d.Needs), 8)
	}
	switch d.Cause {
	case state.DeferredByAgent:
		return fmt.Sprintf("its agent says that it needs %s: %.300s", needs, d.Reason)
	case state.DeferredAsStuck:
		return fmt.Sprintf("it has its attempts anew behind %s, having failed ahead of them: %.300s", needs, d.Reason)
	case state.DeferredAsEarly:
	}
	return fmt.Sprintf("it cannot go on until %s have landed: %.300s", needs, d.Reason)
}
