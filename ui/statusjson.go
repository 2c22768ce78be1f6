package ui

import (
	"io"

	"github.com/loop/loop/runner/state"
	"github.com/loop/loop/ui/internal/say"
)

type taskJSON struct {
	ID           string         `json:"id"`
	State        state.Status   `json:"state"`
	Proof        state.Proof    `json:"proof"`
	Commit       string         `json:"commit"`
	Exceptions   []string       `json:"exceptions"`
	Undone       []string       `json:"undone"`
	Reason       string         `json:"reason"`
	SubState     state.Awaiting `json:"sub_state"`
	Parent       string         `json:"parent"`
	Model        string         `json:"model"`
	Effort       string         `json:"effort"`
	Title        string         `json:"title"`
	Phase        state.Phase    `json:"phase"`
	Failures     int            `json:"failed_attempts"`
	Stale        string         `json:"stale"`
	ByExitStatus bool           `json:"by_exit_status"`
	Unseparated  bool           `json:"unseparated"`
	Saved        string         `json:"saved"`
	Usage        state.Usage    `json:"usage"`
	Goal         state.Goal     `json:"goal,omitzero"`
	Denials      []state.Denial `json:"denials"`
	Notes        []string       `json:"notes"`

	// These are left out unless the task has begun on work that has not landed, or too soon.
	Early     []string         `json:"early_on,omitempty"`
	Deferrals []state.Deferral `json:"deferrals,omitempty"`

	// These are set once work of the task has landed.
	Reviewed *bool             `json:"reviewed,omitempty"`
	Criteria []state.Criterion `json:"criteria,omitempty"`
	Strength *strengthJSON     `json:"strength,omitempty"`
}

type strengthJSON struct {
	Mutants   int            `json:"mutants"`
	Killed    int            `json:"killed"`
	Survivors []survivorJSON `json:"survivors,omitempty"`
}

type survivorJSON struct {
	File string `json:"file"`
	Line int    `json:"line"`
	Text string `json:"text"`
}

func newStrengthJSON(s state.Strength) *strengthJSON {
	out := &strengthJSON{Mutants: len(s.Mutants), Killed: s.Killed()}
	for _, m := range s.Survivors() {
		out.Survivors = append(out.Survivors, survivorJSON{File: m.File, Line: m.Line, Text: m.Text})
	}
	return out
}

// nodeJSON is a checkpoint, a gate, the verification or a review.
type nodeJSON struct {
	ID       string         `json:"id"`
	Kind     state.Role     `json:"kind"`
	State    string         `json:"state"`
	Title    string         `json:"title"`
	After    []string       `json:"after"`
	Proof    state.Proof    `json:"proof"`
	Commit   string         `json:"commit"`
	Reason   string         `json:"reason"`
	SubState state.Awaiting `json:"sub_state"`
	Denials  []state.Denial `json:"denials"`
	Notes    []string       `json:"notes"`
}

type rebuildJSON struct {
	Commit string `json:"commit"`
	Passed bool   `json:"passed"`
	Reason string `json:"reason,omitempty"`
}

// StatusJSON writes a run's state for a program to read.
func StatusJSON(w io.Writer, run *state.Run, live bool) error {
	out := struct {
		Version     int         `json:"version"`
		Spec        string      `json:"spec"`
		Branch      string      `json:"branch"`
		Live        bool        `json:"live"`
		Usage       state.Usage `json:"usage"`
		Tasks       []taskJSON  `json:"tasks"`
		Checkpoints []nodeJSON  `json:"checkpoints"`
		Owed        []string    `json:"owed"`
		Flaky       []string    `json:"flaky"`
		Rebuild     rebuildJSON `json:"rebuild,omitzero"`
		Steps       state.Steps `json:"steps,omitzero"`
	}{
		Version:     jsonVersion,
		Spec:        run.Spec,
		Branch:      run.Branch,
		Live:        live,
		Usage:       run.Usage,
		Tasks:       []taskJSON{},
		Checkpoints: []nodeJSON{},
		Owed:        owedFiles(run),
		Steps:       run.Order.Steps,
		Flaky:       orEmpty(run.Baseline.Flaky),
	}
	if b := run.Rebuild; b.Commit != "" {
		out.Rebuild = rebuildJSON{Commit: b.Commit, Passed: !b.Failure.Exists(), Reason: b.Failure.Reason}
	}
	held := run.Holders()
	for _, t := range run.Nodes {
		if t.IsTask() {
			out.Tasks = append(out.Tasks, newTaskJSON(t, say.Reason(t, held)))
		} else {
			out.Checkpoints = append(out.Checkpoints, newNodeJSON(t, say.Reason(t, held)))
		}
	}
	return writeJSON(w, out)
}

func newTaskJSON(t *state.Task, reason string) taskJSON {
	task := taskJSON{
		ID:           t.ID,
		State:        t.Status,
		Proof:        t.Proof,
		Commit:       t.Commit,
		Exceptions:   orEmpty(t.Exceptions),
		Undone:       orEmpty(t.Undone),
		Reason:       reason,
		SubState:     t.Awaiting,
		Parent:       t.Parent,
		Model:        t.Model,
		Effort:       t.Effort,
		Title:        t.Title,
		Failures:     t.Work.Failures,
		Stale:        t.Stale,
		ByExitStatus: t.ByExitStatus,
		Unseparated:  t.Unseparated,
		Usage:        t.Usage,
		Denials:      orEmpty(t.Denials),
		Notes:        orEmpty(t.Work.Notes),
		Deferrals:    t.Deferrals,
	}
	if t.Commit != "" {
		task.Reviewed = new(t.Review.IsApproval())
		task.Criteria = t.Review.Criteria
		task.Strength = newStrengthJSON(t.Strength)
	}
	if !t.Done() {
		task.Phase = t.Work.Phase
		task.Saved = say.SavedWork(t)
		task.Goal = t.Work.Goal
		task.Early = t.Work.Footing.EarlyTasks()
	}
	return task
}

func newNodeJSON(t *state.Task, reason string) nodeJSON {
	return nodeJSON{
		ID:       t.ID,
		Kind:     t.Role,
		State:    t.Standing(),
		Title:    t.Title,
		After:    orEmpty(t.DependsOn),
		Proof:    t.Proof,
		Commit:   t.Commit,
		Reason:   reason,
		SubState: t.Awaiting,
		Denials:  orEmpty(t.Denials),
		Notes:    orEmpty(t.Work.Notes),
	}
}
