package journal

import (
	"cmp"

	"github.com/loop/loop/runner/state"
)

// The first release wrote no codes. These are the words that it wrote in their place, and they must never change.
var (
	uncodedDrops = map[string]state.DropCause{
		"--skip-optional": state.DroppedAsOptional,
		"its document, which has it as cancelled, deferred or closed": state.DroppedAsShelved,
		"loop, which knows of no files that its tasks changed":        state.DroppedAsIdle,
	}
	uncodedRefusals = map[string]state.RefusalCode{
		"no test was written": state.RefusedNoTests,
		"the tests pass without the change, so they prove nothing":     state.RefusedPassesAlready,
		"what fails has been flaky before, and a flaky test is no red": state.RefusedOnlyFlaky,
	}
)

// withCodes gives an event of the first release the codes that its words stand for. It is the only place that reads such words.
func withCodes(event state.Event) state.Event {
	switch e := event.(type) {
	case state.TaskDropped:
		e.Cause = cmp.Or(e.Cause, uncodedDrops[e.By])
		return e
	case state.WorkRefused:
		e.Refusal.Code = cmp.Or(e.Refusal.Code, uncodedRefusals[e.Refusal.Reason])
		return e
	}
	return event
}
