// Package specs reads task documents into a [Spec], and ticks their boxes.
//
// It runs nothing and knows nothing of git, agents or runs. A fault in a
// document is a [Diagnostic], not an error, so that one pass reports them all.
package specs

import (
	"fmt"
	"slices"

	"github.com/loop/loop/dag"
	"github.com/loop/loop/specs/internal/checkout"
)

// A Spec is a task document, with what it cites from the documents beside it.
type Spec struct {
	Name         string   // the folder's name, or the file's where that is not tasks.*
	Title        string   // the document's first heading
	Dialect      string   // the kind of document, such as "the-loop"
	Detected     bool     // nobody named the dialect
	Options      Options  // with which it is read as it was, and its document is edited
	Status       string   // from the front matter; it holds nothing up
	Path         string   // of the task document, as it was given
	Companions   []string // paths of the documents beside it
	Tasks        []Task   // the runnable leaves, in document order
	Checkpoints  []Checkpoint
	Requirements []Requirement
	Testing      *TestingPlan // nil without one
	Context      []Excerpt    // of the documents beside it, for every task
	Diagnostics  []Diagnostic // by document, and then by line
	StepsInOrder int          // with [Options].Eager: how long the critical path is without that

	src        []byte
	companions companions
	checkout   *checkout.Checkout // nil outside one
	wholes     []whole
	added      []addition // that its document does not have
	mark       string     // that its dialect ticks a box with, if not x
	edges      int        // that its reader has come upon

	requirementLetters map[string]bool // These begin the ids of its requirements.
}

// A Task is one node of the plan.
type Task struct {
	ID                   string // as the document writes it, without dot or emphasis
	Title                string
	Text                 string // all that the document says of it, less its box
	Group                string // the heading that it stands under, if that names a group
	Parent               string // the task that it is a sub-task of, if any
	Finding              string // the review phase that asked for it, if any
	Line                 int
	Boxed                bool // it has a box; a heading may have none
	Done                 bool // its box is ticked
	Optional             bool
	Shelved              bool // the document has it as cancelled or deferred, or its parent as done
	Kind                 Kind
	KindReason           string   // why it has that kind
	Files                []string // that it names
	Resources            []string // that no other task may use while it is at work
	Agent, Model, Effort string   // its own, if it names them
	Edges                []Edge
	Requirements         []string
	Test                 Test
	Cited                []Excerpt
	Required             []Excerpt // those of them that are requirements

	end       int // its last line
	marks     []mark
	groups    []string        // every heading above it, in lower case
	maybeRows []string        // all in its test that looks like the id of a row
	lines     [labelCount]int // of its first field with each label
	citesAll  bool            // its requirements are "all"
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
	FromOrder   Origin = "order" // of the document
	FromSubTask Origin = "sub-task"
	FromWaves   Origin = "waves"
	FromPhase   Origin = "phase" // it opens one, and so waits for the one before
	FromProse   Origin = "prose" // on which stories need which
)

// Implied reports whether such an edge is only its dialect's convention.
func (o Origin) Implied() bool { return o == FromOrder || o == FromPhase }

// A Test is what a task says about its proof. Any part may be empty.
type Test struct {
	Text      string   `json:"text,omitempty"`      // the field as it was written
	Commands  []string `json:"commands,omitempty"`  // shell commands, from the repository's root
	Paths     []string `json:"paths,omitempty"`     // test files or folders, some with "::name"
	Rows      []string `json:"rows,omitempty"`      // rows of the testing plan
	Scenarios []string `json:"scenarios,omitempty"` // by title
	// RowCommands are those of its rows, where it names no command itself. Its paths and scenarios narrow them.
	RowCommands []string `json:"row_commands,omitempty"`
	RunsPlan    bool     `json:"runs_plan,omitempty"`  // it is a check that runs the whole testing plan
	RunsSuite   bool     `json:"runs_suite,omitempty"` // it is a check that names the tests, and no command
	MustFail    bool     `json:"must_fail,omitempty"`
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
	Commands []string // none if it is only prose. One may have [Changed] in it
}

// Changed stands in a checkpoint's command for the files that the covered tasks changed.
const Changed = "<changed>"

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
