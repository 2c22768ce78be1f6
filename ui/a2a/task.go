package a2a

import (
	"cmp"
	"crypto/sha256"
	"fmt"

	"github.com/a2aproject/a2a-go/v2/a2a"

	"github.com/loop/loop/runner/state"
	"github.com/loop/loop/ui/internal/outlook"
	"github.com/loop/loop/ui/internal/say"
)

// status is the value of the status extension.
type status struct {
	State     state.Status   `json:"state"`
	SubState  state.Awaiting `json:"sub_state,omitempty"`
	Title     string         `json:"title"`
	Role      state.Role     `json:"role,omitempty"`
	Phase     state.Phase    `json:"phase,omitempty"`
	DependsOn []string       `json:"depends_on"`
	Parent    string         `json:"parent,omitempty"`
	SubTasks  []string       `json:"sub_tasks"`
	Model     string         `json:"model,omitempty"`
	Effort    string         `json:"effort,omitempty"`
}

// landing is the data of a landed task's artifact.
type landing struct {
	Branch       string      `json:"branch"`
	Commit       string      `json:"commit"`
	Proof        state.Proof `json:"proof"`
	ByExitStatus bool        `json:"by_exit_status"`
	Unseparated  bool        `json:"unseparated"`
	Exceptions   []string    `json:"exceptions"`
	Reviewed     bool        `json:"reviewed"`
}

func landingOf(run *state.Run, t *state.Task) landing {
	return landing{
		Branch:       run.Branch,
		Commit:       t.Commit,
		Proof:        t.Proof,
		ByExitStatus: t.ByExitStatus,
		Unseparated:  t.Unseparated,
		Exceptions:   append([]string{}, t.Exceptions...),
		Reviewed:     t.Review.IsApproval(),
	}
}

// listed reports whether a node is a task to a client. A node that never runs is left out, since no state of the protocol fits it.
func listed(t *state.Task) bool { return t != nil && t.WhyNotRun() == "" }

// stateOf maps a blocked task to input-required and not to failed, because a retry or a message gets it going again.
func stateOf(t *state.Task) a2a.TaskState {
	switch {
	case t.Status == state.Landed, t.Status == state.Ticked:
		return a2a.TaskStateCompleted
	case t.Status == state.Skipped, t.Status == state.Cancelled:
		return a2a.TaskStateCanceled
	case t.Status == state.Waiting, t.Status == state.Blocked:
		return a2a.TaskStateInputRequired
	case t.Status == state.Running, t.Attested:
		return a2a.TaskStateWorking
	}
	return a2a.TaskStateSubmitted
}

func statusOf(run *state.Run, t *state.Task) status {
	s := status{
		State: t.Status, Title: t.Title, Role: t.Role, Parent: t.Parent, Model: t.Model, Effort: t.Effort,
		DependsOn: []string{}, SubTasks: append([]string{}, outlook.SubTasks(run, t)...),
	}
	for _, id := range t.DependsOn {
		if listed(run.Task(id)) {
			s.DependsOn = append(s.DependsOn, id)
		}
	}
	switch t.Status {
	case state.Waiting:
		s.SubState = cmp.Or(t.Awaiting, "awaiting-retry")
	case state.Blocked:
		s.SubState = "blocked"
	case state.Running:
		s.Phase = t.Work.Phase
	}
	return s
}

// taskOf shares nothing with the view. The task has the last lines of the conversation, or all of them if lines is nil.
func taskOf(v outlook.View, t *state.Task, lines *int) *a2a.Task {
	task := &a2a.Task{
		ID: a2a.TaskID(t.ID), ContextID: v.Run.Spec, Status: a2a.TaskStatus{State: stateOf(t)},
		Metadata: map[string]any{statusURI: statusOf(v.Run, t)},
	}
	if at := v.Changed(t); !at.IsZero() {
		task.Status.Timestamp = &at
	}
	reason := outlook.Reason(t)
	if v.Held[t.ID] != nil {
		reason = say.Reason(t, v.Held)
	}
	if reason != "" {
		task.Status.Message = message(task, fmt.Sprintf("%.8x", sha256.Sum256([]byte(reason))), state.Line{From: state.FromLoop, Text: reason})
	}
	for i, line := range t.Thread {
		if lines == nil || i >= len(t.Thread)-*lines {
			task.History = append(task.History, message(task, fmt.Sprint(i+1), line))
		}
	}
	if t.Status == state.Landed {
		data := a2a.NewDataPart(landingOf(v.Run, t))
		task.Artifacts = []*a2a.Artifact{{ID: "landing", Name: "landing", Description: say.Proof(t), Parts: a2a.ContentParts{data}}}
	}
	return task
}

func message(task *a2a.Task, id string, line state.Line) *a2a.Message {
	role := a2a.MessageRoleUser
	if line.From == state.FromAgent || line.From == state.FromLoop {
		role = a2a.MessageRoleAgent
	}
	m := a2a.NewMessageForTask(role, task, a2a.NewTextPart(line.Text))
	m.ID = fmt.Sprintf("%s/%s/%s", task.ContextID, task.ID, id)
	m.Metadata = map[string]any{"sender": line.From}
	return m
}
