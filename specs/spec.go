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
	Name         string   // The name is the folder's, or the file's where that is not tasks.*.
	Title        string   // The title is the document's first heading.
	Dialect      string   // The dialect is the kind of document, such as "the-loop".
	Detected     bool     // The dialect was detected, and not named.
	Options      Options  // These options read the document the same way again, and edit it.
	Status       string   // The status comes from the front matter. It blocks nothing.
	Path         string   // This is the task document's path, as it was given.
	Companions   []string // These are the paths of the documents beside it.
	Tasks        []Task   // These are the runnable leaves, in document order.
	Checkpoints  []Checkpoint
	Requirements []Requirement
	Testing      *TestingPlan // This is nil if the spec has no testing plan.
	Context      []Excerpt    // Every task is shown these parts of the documents beside it.
	Diagnostics  []Diagnostic // These are sorted by document, and then by line.
	StepsInOrder int          // With [Options].Eager, this is how long the critical path would be without it.

	src        []byte
	companions companions
	checkout   *checkout.Checkout // This is nil if the document is not in a checkout.
	taskGroups []taskGroup
	added      []addition // These tasks are in the spec, but not in its document.

	placements    map[string]Placement // These hold for the tasks with their ids.
	unplacedTasks []Task               // These are the tasks before any placement changed them, or nil if none has.

	// The graph was built from graphNodes when the spec was read. It is nil if there is a cycle.
	graph      *dag.Graph
	graphNodes []dag.Node
}

// A Task is one node of the plan.
type Task struct {
	ID                   string // The id is as the document writes it, without a dot or emphasis.
	Title                string
	Text                 string // This is all that the document says of the task, without its box.
	Group                string // This is the heading above the task, if that names a group.
	Parent               string // This is the task that it is a sub-task of, if any.
	Finding              string // This is the review phase that asked for it, if any.
	Line                 int
	Boxed                bool // The task has a box. A heading may have none.
	Done                 bool // Its box is ticked.
	Optional             bool
	Shelved              bool // The document has it as cancelled or deferred, or its parent as done.
	Kind                 Kind
	KindReason           string   // This says why it has that kind.
	Files                []string // The task names these files.
	HasPlannedFiles      bool     // A [Placement] names its Files instead.
	Resources            []string // No other task may use these while it is at work.
	Agent, Model, Effort string   // These are empty unless the task names them.
	Edges                []Edge
	Why                  map[string]string // This has a [Placement]'s reasons for its edges, by id.
	Requirements         []string
	Test                 Test
	Cited                []Excerpt
	Required             []Excerpt // These are the cited excerpts that are requirements.

	end       int // This is the task's last line.
	marks     []doneMark
	headings  []string        // These are all the headings above it, in lower case.
	maybeRows []string        // These words of its test look like the ids of rows.
	lines     [labelCount]int // This has the line of its first field with each label.
	citesAll  bool            // Its requirements are "all".

	statesKind   bool     // Its kind is no guess.
	sections     []string // A placement names these sections of the design.
	isReordered  bool     // Its edges are no longer its document's.
	writtenEdges []Edge   // With isReordered, these are its document's.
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
	FromOrder   Origin = "order" // The task follows the other in the document.
	FromSubTask Origin = "sub-task"
	FromWaves   Origin = "waves"
	FromPhase   Origin = "phase" // The task opens a phase, and so waits for the phase before.
	FromProse   Origin = "prose" // The prose says that its story needs the other's.

	FromPlanning  Origin = "planning"   // A planning turn says so. The edge has no line.
	FromOrderFile Origin = "order-file" // The edge's line is one of [Spec.OrderFile].
)

// Implied reports whether such an edge is only its dialect's convention.
func (o Origin) Implied() bool { return o == FromOrder || o == FromPhase }

// A Test is what a task says about its proof. Any part may be empty.
type Test struct {
	Text      string   `json:"text,omitempty"`      // This is the field as it was written.
	Commands  []string `json:"commands,omitempty"`  // These shell commands run from the repository's root.
	Paths     []string `json:"paths,omitempty"`     // These are test files or folders, some with "::name".
	Rows      []string `json:"rows,omitempty"`      // These are ids of rows of the testing plan.
	Scenarios []string `json:"scenarios,omitempty"` // These are the titles of scenarios.
	// RowCommands are those of its rows, where it names no command itself. Its paths and scenarios narrow them.
	RowCommands []string `json:"row_commands,omitempty"`
	// Checks are the other commands that it says must pass. They run when it lands, whatever its kind, and are never its red.
	Checks    []string `json:"checks,omitempty"`
	RunsPlan  bool     `json:"runs_plan,omitempty"`  // The task is a check that runs the whole testing plan.
	RunsSuite bool     `json:"runs_suite,omitempty"` // The task is a check that names the tests, and no command.
	MustFail  bool     `json:"must_fail,omitempty"`
}

// An Excerpt is a requirement or a design section that a task cites.
type Excerpt struct {
	Source string `json:"source"` // An example is "requirements.md, R1.2".
	Text   string `json:"text"`
}

// A Checkpoint is something that the document wants checked along the way.
type Checkpoint struct {
	Text     string
	Line     int
	Each     bool     // The checkpoint follows every task.
	After    []string // It covers these tasks. There are none with Each, or where the document does not say.
	Commands []string // There are none if it is only prose. A command may have [Changed] in it.
}

// Changed stands in a checkpoint's command for the files that the covered tasks changed.
const Changed = "<changed>"

// DependsOn returns the ids of the tasks that t waits for. It is never nil.
func (t Task) DependsOn() []string { return Prerequisites(t.Edges) }

// Prerequisites returns the ids of the tasks that some edges wait for. It is never nil.
func Prerequisites(edges []Edge) []string {
	ids := make([]string, len(edges))
	for i, e := range edges {
		ids[i] = e.On
	}
	return ids
}

// Graph returns the plan as a graph. It fails if the tasks have a cycle.
func (s *Spec) Graph() (*dag.Graph, error) {
	// Building a large graph is slow, but a caller may have changed the tasks since the spec was read.
	nodes := s.nodes()
	same := func(a, b dag.Node) bool { return a.ID == b.ID && slices.Equal(a.DependsOn, b.DependsOn) }
	if s.graph != nil && slices.EqualFunc(nodes, s.graphNodes, same) {
		return s.graph, nil
	}
	return dag.New(nodes)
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

// report adds a diagnostic about the task document.
func (s *Spec) report(severity Severity, code string, line int, format string, args ...any) {
	s.reportIn(s.Path, severity, code, line, format, args...)
}

func (s *Spec) reportIn(file string, severity Severity, code string, line int, format string, args ...any) {
	s.Diagnostics = append(s.Diagnostics, Diagnostic{severity, code, file, line, fmt.Sprintf(format, args...)})
}
