package journal

import (
	"encoding/json"
	"fmt"
	"reflect"

	"github.com/loop/loop/runner/state"
)

// kinds names each event in the journal. A name, once released, never changes.
var kinds = map[string]state.Event{
	"planned":            state.Planned{},
	"checkout-seen":      state.CheckoutSeen{},
	"commands-agreed":    state.CommandsAgreed{},
	"run-started":        state.RunStarted{},
	"noted":              state.Noted{},
	"baseline-taken":     state.BaselineTaken{},
	"rebuild-started":    state.RebuildStarted{},
	"rebuild-ended":      state.RebuildEnded{},
	"branch-set":         state.BranchSet{},
	"run-ended":          state.RunEnded{},
	"task-started":       state.TaskStarted{},
	"turn-started":       state.TurnStarted{},
	"turn-ended":         state.TurnEnded{},
	"turn-saved":         state.TurnSaved{},
	"red-seen":           state.RedSeen{},
	"green-seen":         state.GreenSeen{},
	"work-refused":       state.WorkRefused{},
	"landing-refused":    state.LandingRefused{},
	"tests-reopened":     state.TestsReopened{},
	"landing-begun":      state.LandingBegun{},
	"task-landed":        state.TaskLanded{},
	"task-stumbled":      state.TaskStumbled{},
	"task-blocked":       state.TaskBlocked{},
	"task-waiting":       state.TaskWaiting{},
	"task-reset":         state.TaskReset{},
	"input-handled":      state.InputHandled{},
	"task-tuned":         state.TaskTuned{},
	"sub-task-added":     state.SubTaskAdded{},
	"task-paused":        state.TaskPaused{},
	"run-paused":         state.RunPaused{},
	"task-yielded":       state.TaskYielded{},
	"turn-added":         state.TurnAdded{},
	"work-rebased":       state.WorkRebased{},
	"task-taken":         state.TaskTaken{},
	"task-retried":       state.TaskRetried{},
	"task-dropped":       state.TaskDropped{},
	"task-attested":      state.TaskAttested{},
	"plan-verified":      state.PlanVerified{},
	"comment-added":      state.CommentAdded{},
	"findings-added":     state.FindingsAdded{},
	"feedback-added":     state.FeedbackAdded{},
	"rework-landed":      state.ReworkLanded{},
	"amendments-found":   state.AmendmentsFound{},
	"red-waived":         state.RedWaived{},
	"exceptions-raised":  state.ExceptionsRaised{},
	"exceptions-decided": state.ExceptionsDecided{},
	"hidden-judged":      state.HiddenJudged{},
	"work-examined":      state.WorkExamined{},
	"review-due":         state.ReviewDue{},
	"work-reviewed":      state.WorkReviewed{},
	"flaky-seen":         state.FlakySeen{},
	"debts-found":        state.DebtsFound{},
	"branch-strayed":     state.BranchStrayed{},
	"agent-paused":       state.AgentPaused{},
	"task-woken":         state.TaskWoken{},
	"turn-metered":       state.TurnMetered{},
	"clock-ticked":       state.ClockTicked{},
	"attempt-posted":     state.AttemptPosted{},
	"planning-due":       state.PlanningDue{},
	"order-planned":      state.OrderPlanned{},
	"work-moved":         state.WorkMoved{},
	"base-landed":        state.BaseLanded{},
	"task-deferred":      state.TaskDeferred{},
	"journal-lost":       state.JournalLost{},
}

func encode(e state.Event) (kind string, body []byte, err error) {
	for kind, example := range kinds {
		if reflect.TypeOf(example) == reflect.TypeOf(e) {
			body, err = json.Marshal(e)
			return kind, body, err
		}
	}
	return "", nil, fmt.Errorf("the journal has no name for %T", e)
}

func decode(kind string, body []byte) (state.Event, error) {
	example, known := kinds[kind]
	if !known {
		return nil, fmt.Errorf("%w: it has an event %q", errNewer, kind)
	}
	e := reflect.New(reflect.TypeOf(example))
	err := json.Unmarshal(body, e.Interface())
	return withCodes(e.Elem().Interface().(state.Event)), err
}
