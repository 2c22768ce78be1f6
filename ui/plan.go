package ui

import (
	"cmp"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/loop/loop/dag"
	"github.com/loop/loop/specs"
	"github.com/loop/loop/ui/internal/say"
)

// A plan is a spec with what its graph says. With a cycle, it has no graph.
type plan struct {
	*specs.Spec
	graph   *dag.Graph
	tasks   map[string]*specs.Task
	wave    map[string]int // Waves count from 1.
	path    []string       // This is the critical path.
	step    map[string]int // This has each task's step on the critical path, from 1.
	ready   []string       // These are in document order.
	isReady map[string]bool
	ticked  map[string]bool
}

func newPlan(s *specs.Spec) plan {
	p := plan{
		Spec:   s,
		tasks:  make(map[string]*specs.Task, len(s.Tasks)),
		wave:   make(map[string]int, len(s.Tasks)),
		ticked: map[string]bool{},
		step:   map[string]int{},
		path:   []string{},
		ready:  []string{},
	}
	for i := range s.Tasks {
		t := &s.Tasks[i]
		p.tasks[t.ID] = t
		if t.Done {
			p.ticked[t.ID] = true
		}
	}
	graph, err := s.Graph()
	if err != nil {
		return p
	}
	p.graph = graph
	for i, wave := range p.graph.Waves() {
		for _, id := range wave {
			p.wave[id] = i + 1
		}
	}
	p.path = p.graph.CriticalPath()
	for i, id := range p.path {
		p.step[id] = i + 1
	}
	p.isReady = map[string]bool{}
	schedule := p.graph.Schedule(p.done)
	for id, ok := schedule.Next(); ok; id, ok = schedule.Next() {
		p.isReady[id] = true
	}
	for _, t := range s.Tasks {
		if p.isReady[t.ID] {
			p.ready = append(p.ready, t.ID)
		}
	}
	return p
}

func (p plan) done(id string) bool { return p.ticked[id] }

// critical reports whether an edge is on the critical path.
func (p plan) critical(from, to string) bool { return p.step[from] > 0 && p.step[to] == p.step[from]+1 }

// specArgument is how a command names a spec: by its folder where that says it all.
func specArgument(document string) string {
	if filepath.Base(document) == "tasks.md" {
		document = filepath.Dir(document)
	}
	if strings.HasSuffix(filepath.Dir(document), filepath.Join("loop", "runs")) { // The document is that of an ad-hoc task.
		return ShellQuote(filepath.Base(document))
	}
	return ShellPath(document)
}

// Plan shows a spec's tasks by wave, and what follows from its graph. It shows nothing for a spec with errors.
func (p Printer) Plan(s *specs.Spec) {
	if s.Has(specs.Error) {
		return
	}
	pl := newPlan(s)
	waves := pl.graph.Waves()
	done := 0
	idWidth := 0
	for _, t := range s.Tasks {
		idWidth = max(idWidth, len(t.ID))
		if t.Done {
			done++
		}
	}
	title := s.Title
	if title == s.Name {
		title = ""
	}
	p.line(bold.of("%s", s.Name), plain.of("  %s", p.fit(title, say.Width(s.Name)+2)))
	source := s.Path + " · " + say.Join(" · ", s.Dialect, s.Status)
	p.line(faint.of("%s · %s in %s, %d done", source, say.Count(len(s.Tasks), "task"), say.Count(len(waves), "wave"), done))
	for i, wave := range waves {
		p.line()
		p.line(bold.of("Wave %d", i+1))
		for _, id := range wave {
			p.plannedTask(pl, pl.tasks[id], idWidth)
		}
	}
	if len(s.Checkpoints) > 0 {
		p.line()
		p.line(bold.of("Checkpoints"))
	}
	for i, c := range s.Checkpoints {
		when := "after " + say.List(say.Ranges(c.After), 8)
		if c.Each {
			when = "after each task"
		} else if len(c.After) == 0 {
			when = "after the last task"
		}
		when = specs.CheckpointID(i) + " " + when
		p.line(plain.of("  %s: ", when), faint.of("%s", p.fit(cmp.Or(commands(c.Commands), "in words only"), len(when)+4)))
	}
	p.line()
	p.planSummary(pl, len(s.Tasks)-done)
}

func (p Printer) plannedTask(pl plan, t *specs.Task, idWidth int) {
	box := faint.of("○")
	star := " "
	note := ""
	if t.Done {
		box = green.of("✓")
	} else if pl.isReady[t.ID] {
		box = cyan.of("●")
	}
	if pl.step[t.ID] > 0 {
		star = "★"
	}
	if t.Test.MustFail && t.Kind != specs.Code {
		note = "  [" + string(t.Kind) + ", ends red]"
	} else if t.Kind != specs.Code {
		note = "  [" + string(t.Kind) + "]"
	}
	if t.Shelved && !t.Done {
		note += "  [set aside]"
	} else if t.Optional {
		note += "  [optional]"
	}
	margin := idWidth + 8
	p.line(plain.of("  "), box, yellow.of(" %s ", star), bold.of("%*s", idWidth, t.ID), plain.of("  %s", p.fit(t.Title, margin+len(note))),
		cyan.of("%s", note))

	detail := testOf(t)
	if len(t.Edges) > 0 {
		detail = say.Join(" · ", "after "+say.List(say.Ranges(t.DependsOn()), 8), detail)
	}
	if detail != "" {
		p.line(span{}.padded(margin), faint.of("%s", p.fit(detail, margin)))
	}
}

// testOf says how a task is tested, and what else it says must pass.
func testOf(t *specs.Task) string { return say.Join(" · and ", ownTestOf(t), commands(t.Test.Checks)) }

func ownTestOf(t *specs.Task) string {
	narrowing := strings.Join(t.Test.Paths, ", ")
	if n := len(t.Test.Scenarios); n > 0 {
		narrowing = say.Join(", ", narrowing, say.Count(n, "scenario"))
	}
	switch rows := strings.Join(t.Test.Rows, ", "); {
	case t.Test.RunsPlan:
		return strings.TrimSpace("the testing plan  " + commands(t.Test.Commands))
	case len(t.Test.Commands) > 0:
		return commands(t.Test.Commands)
	case t.Test.RunsSuite:
		return "the suite"
	case len(t.Test.RowCommands) > 0:
		return say.Join(" · for ", strings.TrimSpace(rows+" "+commands(t.Test.RowCommands)), narrowing)
	case narrowing != "":
		return narrowing
	case rows != "":
		return "testing plan " + rows
	case t.Kind == specs.Code || t.Kind == specs.Tests:
		return "the tests that it writes"
	}
	return ""
}

func commands(list []string) string {
	if len(list) == 0 {
		return ""
	}
	return "$ " + strings.Join(list, "  $ ")
}

func (p Printer) planSummary(pl plan, open int) {
	p.line(yellow.of("★ "), bold.of("Critical path  "), plain.of("%s", strings.Join(pl.path, " → ")),
		faint.of("  (%s)", say.Count(len(pl.path), "task")))
	flags := ""
	if !pl.Detected {
		flags = " --dialect " + pl.Dialect
	}
	if pl.Options.Eager {
		gain := "gains nothing: the order is stated, or the tasks on that path share files or name none"
		flags += " --eager"
		if len(pl.path) < pl.StepsInOrder {
			gain = fmt.Sprintf("shortens that from %d tasks to %d", pl.StepsInOrder, len(pl.path))
		}
		p.line(bold.of("  --eager        "), plain.of("%s", gain))
	}
	p.orderSummary(pl, open)
	if open == 0 {
		p.line(cyan.of("● "), bold.of("Ready now      "), plain.of("nothing: every task is done"))
		p.line(bold.of("  Agents         "), plain.of("%d would be worth running from the start", pl.graph.Workers(nil)))
		return
	}
	workers := pl.graph.Workers(pl.done)
	p.line(cyan.of("● "), bold.of("Ready now      "), plain.of("%s", say.List(say.Ranges(pl.ready), 20)))
	p.line(bold.of("  Agents         "), plain.of("%d worth running", workers), faint.of("  (more would not end it sooner)"))
	p.line(bold.of("  Next           "), plain.of("loop run %s -j %d%s", specArgument(pl.Path), workers, flags))
}

// Diagnostics shows a spec's errors and warnings, one a line.
func (p Printer) Diagnostics(s *specs.Spec) {
	for _, d := range s.Diagnostics {
		severity := yellow
		if d.Severity == specs.Error {
			severity = red
		}
		p.line(bold.of("%s:%d: ", d.File, d.Line), severity.of("%s: ", d.Severity), plain.of("%s ", d.Message), faint.of("[%s]", d.Code))
	}
}
