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
}

type testJSON struct {
	Commands []string `json:"commands"`
	Paths    []string `json:"paths"`
	Rows     []string `json:"rows"`
}

type checkpointJSON struct {
	Line     int      `json:"line"`
	Text     string   `json:"text"`
	Each     bool     `json:"each"`
	After    []string `json:"after"`
	Commands []string `json:"commands"`
}

// PlanJSON writes plans for a program to read, with or without errors in them.
func PlanJSON(w io.Writer, all []*specs.Spec) error {
	out := struct {
		Version int        `json:"version"`
		Specs   []specJSON `json:"specs"`
	}{jsonVersion, []specJSON{}}
	for _, s := range all {
		p := planOf(s)
		spec := specJSON{
			Name: s.Name, Title: s.Title, Dialect: s.Dialect, File: s.Path, Tasks: []plannedJSON{},
			CriticalPath: p.path, Ready: p.ready, Checkpoints: []checkpointJSON{}, Diagnostics: list(s.Diagnostics),
		}
		if p.graph != nil {
			spec.Agents = p.graph.Workers(p.done)
		}
		for _, t := range s.Tasks {
			test := testJSON{list(t.Test.Commands), list(t.Test.Paths), list(t.Test.Rows)}
			spec.Tasks = append(spec.Tasks, plannedJSON{t.ID, t.Title, t.Line, t.Done, t.Kind, t.DependsOn(), t.Group, p.wave[t.ID], list(t.Requirements), test})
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
	ByExitStatus bool           `json:"by_exit_status"`
	Saved        string         `json:"saved"`
	Usage        state.Usage    `json:"usage"`
}

// StatusJSON writes a run's state for a program to read.
func StatusJSON(w io.Writer, run *state.Run, live bool) error {
	out := struct {
		Version int         `json:"version"`
		Spec    string      `json:"spec"`
		Branch  string      `json:"branch"`
		Live    bool        `json:"live"`
		Usage   state.Usage `json:"usage"`
		Tasks   []taskJSON  `json:"tasks"`
	}{jsonVersion, run.Spec, run.Branch, live, run.Usage, []taskJSON{}}
	held := run.Holders()
	for _, t := range run.Tasks {
		task := taskJSON{
			ID: t.ID, State: t.Status, Proof: t.Proof, Commit: t.Commit, Exceptions: []string{}, Reason: say.Reason(t, held),
			SubState: t.Awaiting, Parent: t.Parent, Model: t.Model, Effort: t.Effort,
			Title: t.Title, Failures: t.Work.Failures, ByExitStatus: t.ByExitStatus, Usage: t.Usage,
		}
		if !t.Done() {
			task.Phase, task.Saved = t.Work.Phase, say.SavedWork(t)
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
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	return encoder.Encode(value)
}
