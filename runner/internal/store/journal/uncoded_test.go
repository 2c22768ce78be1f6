package journal

import (
	"testing"

	"github.com/loop/loop/runner/state"
)

func TestRecordsOfTheFirstReleaseGetTheirCodes(t *testing.T) {
	t.Parallel()
	drops := map[string]state.DropCause{
		`{"task":"1","status":"skipped","by":"--skip-optional"}`:                                             state.DroppedAsOptional,
		`{"task":"1","status":"skipped","by":"its document, which has it as cancelled, deferred or closed"}`: state.DroppedAsShelved,
		`{"task":"1","status":"skipped","by":"loop, which knows of no files that its tasks changed"}`:        state.DroppedAsIdle,
		`{"task":"1","status":"cancelled","by":"alice"}`:                                                     state.DroppedByPerson,
		`{"task":"1","status":"skipped","by":"in other words","cause":"shelved"}`:                            state.DroppedAsShelved,
	}
	for body, want := range drops {
		event, err := decode("task-dropped", []byte(body))
		if err != nil || event.(state.TaskDropped).Cause != want {
			t.Errorf("%s gave %+v, %v; want the cause %q", body, event, err, want)
		}
	}

	refusals := map[string]state.RefusalCode{
		`{"reason":"no test was written"}`:                                          state.RefusedNoTests,
		`{"reason":"the tests pass without the change, so they prove nothing"}`:     state.RefusedPassesAlready,
		`{"reason":"what fails has been flaky before, and a flaky test is no red"}`: state.RefusedOnlyFlaky,
		`{"reason":"TestAdd fails"}`:                                                "",
		`{"reason":"in other words","code":"no-tests"}`:                             state.RefusedNoTests,
	}
	for refusal, want := range refusals {
		event, err := decode("work-refused", []byte(`{"task":"1","refusal":`+refusal+`}`))
		if err != nil || event.(state.WorkRefused).Refusal.Code != want {
			t.Errorf("%s gave %+v, %v; want the code %q", refusal, event, err, want)
		}
	}
}
