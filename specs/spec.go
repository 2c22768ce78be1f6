// Package specs reads task documents into a [Spec], and ticks their boxes.
//
// It runs nothing and knows nothing of git, agents or runs. A fault in a
// document is a [Diagnostic], not an error, so that one pass reports them all.
package specs

import (
	"fmt"
	"slices"

	"github.com/loop/loop/dag"
)

// A Spec is a task document, with what it cites from the documents beside it.
type Spec struct {
	Name        string   // the folder's name, or the file's where that is not tasks.*
	Title       string   // the document's first heading
	Dialect     string   // the kind of document, such as "the-loop"
	Status      string   // from the front matter; it holds nothing up
	Path        string   // of the task document, as it was given
	Companions  []string // paths of the documents beside it
	Tasks       []Task   // the runnable leaves, in document order
	Checkpoints []Checkpoint
	Diagnostics []Diagnostic // in document order

	src []byte
}

// A Task is one node of the plan.
type Task struct {
	ID           string // as the document writes it, without dot or emphasis
	Title        string
	Text         string // all that the document says of it, less its box
	Group        string // the heading that it stands under, if that names a group
	Parent       string // the task that it is a sub-task of, if any
	Line         int
	Boxed        bool // it has a box; a heading may have none
	Done         bool // its box is ticked
	Kind         Kind
	Edges        []Edge
	Requirements []string
	Test         Test
	Cited        []Excerpt

	groups []string // every heading above it, in lower case
}

// An Edge says that a task waits for the task On, and where the document says so.
type Edge struct {
	On     string
	Origin Origin
	Line   int
}

// An Origin is the part of a document that an edge came from.
type Origin string

// The origins of an edge. One that both a field and a diagram give is FromField.
const (
	FromField   Origin = "field"
	FromDiagram Origin = "diagram"
	FromOrder   Origin = "order" // the document gives no order but its own
	FromSubTask Origin = "sub-task"
)

// A Test is what a task says about its proof. Any part may be empty.
type Test struct {
	Text     string   `json:"text,omitempty"`     // the field as it was written
	Commands []string `json:"commands,omitempty"` // shell commands, from the repository's root
	Paths    []string `json:"paths,omitempty"`    // test files or folders, some with "::name"
	Rows     []string `json:"rows,omitempty"`     // rows of the testing plan
	MustFail bool     `json:"must_fail,omitempty"`
}

// An Excerpt is a requirement or a design section that a task cites.
type Excerpt struct {
	Source string `json:"source"` // such as "requirements.md, R1.2"
	Text   string `json:"text"`
}

// A Checkpoint is something that the document wants checked along the way.
type Checkpoint struct {
	Text     string
	Line     int
	Each     bool     // it follows every task
	After    []string // the tasks that it covers; none with Each, or where the document does not say
	Commands []string
}

// DependsOn returns the ids of the tasks that t waits for. It is never nil.
func (t Task) DependsOn() []string {
	ids := make([]string, len(t.Edges))
	for i, e := range t.Edges {
		ids[i] = e.On
	}
	return ids
}

// Graph returns the plan as a graph. It fails if the tasks have a cycle.
func (s *Spec) Graph() (*dag.Graph, error) {
	return dag.New(s.nodes())
}

func (s *Spec) nodes() []dag.Node {
	nodes := make([]dag.Node, len(s.Tasks))
	for i, t := range s.Tasks {
		nodes[i] = dag.Node{ID: t.ID, DependsOn: t.DependsOn()}
	}
	return nodes
}

// Has reports whether any diagnostic has the given severity.
func (s *Spec) Has(severity Severity) bool {
	return slices.ContainsFunc(s.Diagnostics, func(d Diagnostic) bool { return d.Severity == severity })
}

// Severity says whether a diagnostic stops a run.
type Severity string

// A spec with an Error cannot run. One with a Warning can.
const (
	Error   Severity = "error"
	Warning Severity = "warning"
)

// A Diagnostic is a fault in a document. Its message says what to do about it.
type Diagnostic struct {
	Severity Severity `json:"severity"`
	Code     string   `json:"code"`
	File     string   `json:"file"`
	Line     int      `json:"line"`
	Message  string   `json:"message"`
}

func (d Diagnostic) String() string {
	return fmt.Sprintf("%s:%d: %s: %s [%s]", d.File, d.Line, d.Severity, d.Message, d.Code)
}

func (s *Spec) report(severity Severity, code string, line int, format string, args ...any) {
	s.Diagnostics = append(s.Diagnostics, Diagnostic{severity, code, s.Path, line, fmt.Sprintf(format, args...)})
}
