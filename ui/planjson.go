package ui

import (
	"io"

	"github.com/loop/loop/specs"
)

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
	Why    string       `json:"why,omitempty"`
}

type testJSON struct {
	Commands    []string `json:"commands"`
	Paths       []string `json:"paths"`
	Rows        []string `json:"rows"`
	Scenarios   []string `json:"scenarios"`
	RowCommands []string `json:"row_commands"`
	Checks      []string `json:"checks"`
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

// ExplanationJSON is [PlanJSON] with where each edge and kind came from, and the boxes that are not tasks.
func ExplanationJSON(w io.Writer, all []*specs.Spec) error { return writePlans(w, all, true) }

func writePlans(w io.Writer, all []*specs.Spec, explained bool) error {
	out := struct {
		Version int        `json:"version"`
		Specs   []specJSON `json:"specs"`
	}{jsonVersion, []specJSON{}}
	for _, s := range all {
		out.Specs = append(out.Specs, newSpecJSON(s, explained))
	}
	return writeJSON(w, out)
}

func newSpecJSON(s *specs.Spec, explained bool) specJSON {
	p := newPlan(s)
	spec := specJSON{
		Name:         s.Name,
		Title:        s.Title,
		Dialect:      s.Dialect,
		File:         s.Path,
		Tasks:        make([]plannedJSON, len(s.Tasks)),
		CriticalPath: p.path,
		Ready:        p.ready,
		Checkpoints:  []checkpointJSON{},
		Diagnostics:  orEmpty(s.Diagnostics),
		StepsInOrder: s.StepsInOrder,
	}
	if explained {
		spec.OtherBoxes = orEmpty(s.OtherBoxes())
	}
	if p.graph != nil {
		spec.Agents = p.graph.Workers(p.done)
	}
	for i, t := range s.Tasks {
		spec.Tasks[i] = newPlannedJSON(t, p.wave[t.ID], explained)
	}
	for _, c := range s.Checkpoints {
		spec.Checkpoints = append(spec.Checkpoints, checkpointJSON{c.Line, c.Text, c.Each, orEmpty(c.After), orEmpty(c.Commands)})
	}
	return spec
}

func newPlannedJSON(t specs.Task, wave int, explained bool) plannedJSON {
	task := plannedJSON{
		ID:           t.ID,
		Title:        t.Title,
		Line:         t.Line,
		Done:         t.Done,
		Kind:         t.Kind,
		DependsOn:    t.DependsOn(),
		Group:        t.Group,
		Wave:         wave,
		Requirements: orEmpty(t.Requirements),
		Optional:     t.Optional,
		Files:        orEmpty(t.Files),
		Test: testJSON{
			Commands:    orEmpty(t.Test.Commands),
			Paths:       orEmpty(t.Test.Paths),
			Rows:        orEmpty(t.Test.Rows),
			Scenarios:   orEmpty(t.Test.Scenarios),
			Checks:      orEmpty(t.Test.Checks),
			RowCommands: orEmpty(t.Test.RowCommands),
			RunsPlan:    t.Test.RunsPlan,
			RunsSuite:   t.Test.RunsSuite,
			MustFail:    t.Test.MustFail,
		},
	}
	if explained {
		task.KindReason = t.KindReason
		task.Edges = []edgeJSON{}
		for _, e := range t.Edges {
			task.Edges = append(task.Edges, edgeJSON{On: e.On, Origin: e.Origin, Line: e.Line, Why: t.Why[e.On]})
		}
	}
	return task
}
