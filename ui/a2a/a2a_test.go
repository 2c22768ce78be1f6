package a2a

import (
	"encoding/json"
	"testing"

	"github.com/a2aproject/a2a-go/v2/a2a"
	"github.com/google/jsonschema-go/jsonschema"

	"github.com/loop/loop/runner/command"
	"github.com/loop/loop/runner/state"
)

// conforms also fails on a key that the schema does not describe, though clients are to allow more.
func conforms(t *testing.T, published []byte, value any, undescribed ...string) {
	t.Helper()
	var schema jsonschema.Schema
	var fields map[string]any
	content, err := json.Marshal(value)
	if err != nil || json.Unmarshal(published, &schema) != nil || json.Unmarshal(content, &fields) != nil {
		t.Fatalf("%s: %v", content, err)
	}
	for _, key := range undescribed {
		delete(fields, key)
	}
	schema.AdditionalProperties = &jsonschema.Schema{Not: &jsonschema.Schema{}}
	resolved, err := schema.Resolve(nil)
	if err == nil {
		err = resolved.Validate(fields)
	}
	if err != nil {
		t.Errorf("%s: %v", content, err)
	}
}

func TestEveryStatusHasItsStateAndFitsThePublishedSchema(t *testing.T) {
	for _, c := range []struct {
		task state.Task
		want a2a.TaskState
		sub  state.Awaiting
	}{
		{state.Task{Status: state.Pending}, a2a.TaskStateSubmitted, ""},
		{state.Task{Status: state.Pending, Attested: true}, a2a.TaskStateWorking, ""},
		{state.Task{Status: state.Running, Model: "m", Effort: "e", Node: state.Node{Parent: "1", Role: state.RoleReview}, Work: state.Work{Phase: state.PhaseFix}}, a2a.TaskStateWorking, ""},
		{state.Task{Status: state.Waiting, Awaiting: "awaiting-something-new"}, a2a.TaskStateInputRequired, "awaiting-something-new"},
		{state.Task{Status: state.Waiting}, a2a.TaskStateInputRequired, "awaiting-retry"},
		{state.Task{Status: state.Blocked}, a2a.TaskStateInputRequired, "blocked"},
		{state.Task{Status: state.Landed}, a2a.TaskStateCompleted, ""},
		{state.Task{Status: state.Ticked}, a2a.TaskStateCompleted, ""},
		{state.Task{Status: state.Skipped}, a2a.TaskStateCanceled, ""},
		{state.Task{Status: state.Cancelled}, a2a.TaskStateCanceled, ""},
	} {
		s := statusOf(&state.Run{}, &c.task)
		conforms(t, statusSchema, s)
		if stateOf(&c.task) != c.want || s.SubState != c.sub {
			t.Errorf("%s is %s, with %+v", c.task.Status, stateOf(&c.task), s)
		}
	}
}

func TestACheckpointThatNothingRunsIsNoCompletedTask(t *testing.T) {
	for _, role := range []state.Role{state.RoleProse, state.RoleEach, state.RoleCheckpoint} {
		if listed(&state.Task{Node: state.Node{Role: role}, Status: state.Ticked}) {
			t.Errorf("%s is listed", role)
		}
	}
}

func TestALandingIsReviewedOnlyWithAnApproval(t *testing.T) {
	for _, reviewer := range []string{"", "codex"} {
		task := state.Task{Status: state.Landed, Review: state.Review{Commit: "abc", By: reviewer}}
		if got := landingOf(&state.Run{}, &task); got.Reviewed != (reviewer != "") {
			t.Errorf("approved by %q: %+v", reviewer, got)
		}
	}
}

func TestTheCardHasTheRegistrysCommandsAsItsSchemaSays(t *testing.T) {
	commands := append(command.NewRegistry().Commands(), command.Command{Name: "deploy", Summary: "a plugin's"})
	params := cardOf(commands, "", "").Capabilities.Extensions[1].Params
	conforms(t, commandsSchema, params, "schema")
	var got []struct{ Name string }
	if content, err := json.Marshal(params["commands"]); err != nil || json.Unmarshal(content, &got) != nil || len(got) != len(commands) || got[len(got)-1].Name != "deploy" {
		t.Errorf("%s: %v", content, err)
	}
}
