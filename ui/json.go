package ui

import (
	"encoding/json"
	"io"
	"time"

	"github.com/loop/loop/runner/state"
	"github.com/loop/loop/specs"
	"github.com/loop/loop/ui/internal/say"
)

// The shapes below are a contract: keys may be added, and no list is ever null.
const jsonVersion = 1

type specJSON struct {
	Name         string             `json:"name"`
	Title        string             `json:"title"`
	Dialect      string             `json:"dialect"`
	File         string             `json:"file"`
	Tasks        []plannedJSON      `json:"tasks"`
	CriticalPath []string           `json:"critical_path"`
	Ready        []string           `json:"ready"`
	Agents       int                `json:"agents"`
	Checkpoints  []checkpointJSON   `json:"checkpoints"`
	Diagnostics  []specs.Diagnostic `json:"diagnostics"`
	StepsInOrder int                `json:"steps_without_eager,omitempty"`
	OtherBoxes   []specs.Box        `json:"other_boxes,omitzero"`
}

type plannedJSON struct {
	ID           string     `json:"id"`
	Title        string     `json:"title"`
	Line         int        `json:"line"`
	Done         bool       `json:"done"`
	Kind         specs.Kind `json:"kind"`
	DependsOn    []string   `json:"depends_on"`
	Group        string     `json:"group"`
	Wave         int        `json:"wave"`
	Requirements []string   `json:"requirements"`
	Test         testJSON   `json:"test"`
	Optional     bool       `json:"optional"`
	Files        []string   `json:"files"`
	KindReason   string     `json:"kind_reason,omitempty"`
	Edges        []edgeJSON `json:"edges,omitzero"`
}

type edgeJSON struct {
	On     string       `json:"on"`
	Origin specs.Origin `json:"origin"`
	Line   int          `json:"line"`
}

type testJSON struct {
	Commands    []string `json:"commands"`
	Paths       []string `json:"paths"`
	Rows        []string `json:"rows"`
	Scenarios   []string `json:"scenarios"`
	RowCommands []string `json:"row_commands"`
	RunsPlan    bool     `json:"runs_plan"`
	RunsSuite   bool     `json:"runs_suite"`
	MustFail    bool     `json:"must_fail"`
}

type checkpointJSON struct {
	Line     int      `json:"line"`
	Text     string   `json:"text"`
	Each     bool     `json:"each"`
	After    []string `json:"after"`
	Commands []string `json:"commands"`
}

// PlanJSON writes plans for a program to read, with or without errors in them.
func PlanJSON(w io.Writer, all []*specs.Spec) error { return writePlans(w, all, false) }

// ExplanationJSON is [PlanJSON] with where each edge and kind came from, and the boxes that are no tasks.
func ExplanationJSON(w io.Writer, all []*specs.Spec) error { return writePlans(w, all, true) }

func writePlans(w io.Writer, all []*specs.Spec, explained bool) error {
	out := struct {
		Version int        `json:"version"`
		Specs   []specJSON `json:"specs"`
	}{jsonVersion, []specJSON{}}
	for _, s := range all {
		p := planOf(s)
		spec := specJSON{
			Name: s.Name, Title: s.Title, Dialect: s.Dialect, File: s.Path, Tasks: make([]plannedJSON, 0, len(s.Tasks)),
			CriticalPath: p.path, Ready: p.ready, Checkpoints: []checkpointJSON{}, Diagnostics: list(s.Diagnostics), StepsInOrder: s.StepsInOrder,
		}
		if explained {
			spec.OtherBoxes = list(s.OtherBoxes())
		}
		if p.graph != nil {
			spec.Agents = p.graph.Workers(p.done)
		}
		for _, t := range s.Tasks {
			test := testJSON{list(t.Test.Commands), list(t.Test.Paths), list(t.Test.Rows), list(t.Test.Scenarios), list(t.Test.RowCommands), t.Test.RunsPlan, t.Test.RunsSuite, t.Test.MustFail}
			task := plannedJSON{t.ID, t.Title, t.Line, t.Done, t.Kind, t.DependsOn(), t.Group, p.wave[t.ID], list(t.Requirements), test, t.Optional, list(t.Files), "", nil}
			if explained {
				task.KindReason = t.KindReason
				task.Edges = []edgeJSON{}
				for _, e := range t.Edges {
					task.Edges = append(task.Edges, edgeJSON(e))
				}
			}
			spec.Tasks = append(spec.Tasks, task)
		}
		for _, c := range s.Checkpoints {
			spec.Checkpoints = append(spec.Checkpoints, checkpointJSON{c.Line, c.Text, c.Each, list(c.After), list(c.Commands)})
		}
		out.Specs = append(out.Specs, spec)
	}
	return writeJSON(w, out)
}

type taskJSON struct {
	ID           string         `json:"id"`
	State        state.Status   `json:"state"`
	Proof        state.Proof    `json:"proof"`
	Commit       string         `json:"commit"`
	Exceptions   []string       `json:"exceptions"`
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
	}{jsonVersion, run.Spec, run.Branch, live, run.Usage, []taskJSON{}, []nodeJSON{}, owedFiles(run), list(run.Baseline.Flaky), rebuildJSON{}}
	if b := run.Rebuild; b.Commit != "" {
		out.Rebuild = rebuildJSON{Commit: b.Commit, Passed: b.Failure.Reason == "", Reason: b.Failure.Reason}
	}
	held := run.Holders()
	for _, t := range run.Nodes {
		if !t.IsTask() {
			out.Checkpoints = append(out.Checkpoints, nodeJSON{t.ID, t.Role, t.Standing(), t.Title, list(t.DependsOn), t.Proof, t.Commit, say.Reason(t, held), t.Awaiting, list(t.Denials)})
			continue
		}
		task := taskJSON{
			ID: t.ID, State: t.Status, Proof: t.Proof, Commit: t.Commit, Exceptions: list(t.Exceptions), Unseparated: t.Unseparated, Reason: say.Reason(t, held),
			SubState: t.Awaiting, Parent: t.Parent, Model: t.Model, Effort: t.Effort,
			Title: t.Title, Stale: t.Stale, Failures: t.Work.Failures, ByExitStatus: t.ByExitStatus, Usage: t.Usage, Denials: list(t.Denials),
		}
		if !t.Done() {
			task.Phase = t.Work.Phase
			task.Saved = say.SavedWork(t)
			task.Goal = t.Work.Goal
		}
		out.Tasks = append(out.Tasks, task)
	}
	return writeJSON(w, out)
}

// EventJSON writes a journalled record as one line of JSON.
func EventJSON(w io.Writer, r state.Record) error {
	line := struct {
		Version int         `json:"version"`
		Time    time.Time   `json:"time"`
		Kind    string      `json:"kind"`
		Task    string      `json:"task,omitempty"`
		Event   state.Event `json:"event"`
	}{Version: jsonVersion, Time: r.Time, Kind: r.Kind, Event: r.Event}
	if e, ofTask := r.Event.(state.TaskEvent); ofTask {
		line.Task = e.TaskID()
	}
	return json.NewEncoder(w).Encode(line)
}

func list[T any](items []T) []T {
	if items == nil {
		return []T{}
	}
	return items
}

func writeJSON(w io.Writer, value any) error {
	encoder := json.NewEncoder(&indenter{w: w})
	encoder.SetEscapeHTML(false)
	return encoder.Encode(value)
}
