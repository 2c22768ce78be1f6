package verify

import (
	"slices"
	"strings"

	"github.com/loop/loop/runner/internal/proof"
	"github.com/loop/loop/specs"
)

// A planner gathers the entries of a matrix.
type planner struct {
	spec      *specs.Spec
	entries   []Entry
	scenarios map[string]int // The map gives the index of each scenario's entry, by the scenario's key.
}

// plannedEntries returns what the testing plan and the tasks promise, and the requirements of which they promise nothing.
func plannedEntries(spec *specs.Spec) []Entry {
	p := planner{spec: spec, scenarios: map[string]int{}}
	p.addCases()
	for _, t := range spec.Tasks {
		for _, title := range t.Test.Scenarios {
			p.add(Entry{Requirements: t.Requirements, Rows: t.Test.Rows, Title: title, Scenario: true})
		}
	}
	p.addRows()
	traced := p.citations()
	order := map[string]int{}
	for i, r := range spec.Requirements {
		order[r.ID] = i - len(spec.Requirements)
		if !traced.Has(r.ID) {
			traced.Add(len(p.entries), []string{r.ID})
			p.add(Entry{Requirements: []string{r.ID}})
		}
	}
	place := func(e Entry) int {
		if len(e.Requirements) == 0 {
			return 0
		}
		return order[e.Requirements[0]]
	}
	slices.SortStableFunc(p.entries, func(a, b Entry) int { return place(a) - place(b) })
	return p.entries
}

// add skips a scenario that has an entry already.
func (p *planner) add(e Entry) {
	if e.Scenario {
		key := specs.ScenarioKey(e.Title)
		if _, known := p.scenarios[key]; known {
			return
		}
		p.scenarios[key] = len(p.entries)
	}
	p.entries = append(p.entries, e)
}

func (p *planner) addCases() {
	applies := func(id string) bool {
		r, known := p.spec.Testing.Row(id)
		return !known || r.Applies
	}
	for _, c := range p.spec.Testing.Cases {
		if i, known := p.scenarios[specs.ScenarioKey(c.Title)]; known && c.Scenario {
			e := &p.entries[i]
			e.Requirements = append(e.Requirements, c.Requirements...)
			e.Rows = append(e.Rows, c.Rows...)
		} else if len(c.Rows) == 0 || slices.ContainsFunc(c.Rows, applies) {
			p.add(Entry{Requirements: slices.Clip(c.Requirements), Rows: slices.Clip(c.Rows), Title: c.Title, Scenario: c.Scenario})
		}
	}
	for i := range p.entries {
		e := &p.entries[i]
		e.Requirements = union(e.Requirements, nil)
		e.Rows = union(e.Rows, nil)
	}
}

// addRows adds an entry for each row that has none, or that proves more than its cases. It also proves what the tasks that name it cite.
func (p *planner) addRows() {
	traced := p.citations()
	hasEntry := map[string]bool{}
	cited := map[string][]string{}
	for _, e := range p.entries {
		for _, id := range e.Rows {
			hasEntry[id] = true
		}
	}
	for _, t := range p.spec.Tasks {
		for _, id := range t.Test.Rows {
			if t.Kind != specs.Check {
				cited[id] = append(cited[id], t.Requirements...)
			}
		}
	}
	for _, r := range proof.Rows(p.spec) {
		others := slices.DeleteFunc(union(r.Requirements, cited[r.ID]), traced.Has)
		if len(others) > 0 || !hasEntry[r.ID] {
			hasEntry[r.ID] = true
			p.add(Entry{Requirements: others, Rows: []string{r.ID}, Title: strings.Trim(r.Type+": "+r.Scope, ": ")})
		}
	}
}

func (p *planner) citations() *specs.Citations {
	var c specs.Citations
	for i, e := range p.entries {
		c.Add(i, e.Requirements)
	}
	return &c
}

// maxTasks is how many tasks one entry names.
const maxTasks = 100

// A taskIndex finds the tasks of an entry. Its numbers are indexes into the spec's tasks.
type taskIndex struct {
	tasks      []specs.Task
	byScenario map[string][]int
	byRow      map[string][]int
	citing     specs.Citations
	citingIn   map[string]*specs.Citations // The map has the citations of each row's tasks.
}

func indexTasks(tasks []specs.Task) *taskIndex {
	x := &taskIndex{tasks: tasks, byScenario: map[string][]int{}, byRow: map[string][]int{}, citingIn: map[string]*specs.Citations{}}
	for i, t := range tasks {
		x.citing.Add(i, t.Requirements)
		for _, title := range t.Test.Scenarios {
			key := specs.ScenarioKey(title)
			x.byScenario[key] = append(x.byScenario[key], i)
		}
		if t.Test.RunsPlan {
			continue
		}
		for _, id := range t.Test.Rows {
			if x.citingIn[id] == nil {
				x.citingIn[id] = &specs.Citations{}
			}
			x.citingIn[id].Add(i, t.Requirements)
			x.byRow[id] = append(x.byRow[id], i)
		}
	}
	return x
}

// of returns the tasks that name an entry's scenario; else those with its row and its requirement; else with either.
func (x *taskIndex) of(e Entry) []string {
	var naming, withBoth, inRow []int
	if e.Scenario {
		naming = slices.Clone(x.byScenario[specs.ScenarioKey(e.Title)])
	}
	for _, id := range e.Rows {
		if tasks := x.byRow[id]; len(tasks) > 0 {
			inRow = append(inRow, tasks[:min(len(tasks), maxTasks)]...)
			withBoth = append(withBoth, x.citingIn[id].Of(e.Requirements, maxTasks)...)
		}
	}
	for _, tasks := range [][]int{naming, withBoth, x.citing.Of(e.Requirements, maxTasks), inRow} {
		slices.Sort(tasks)
		tasks = slices.Compact(tasks)
		var ids []string
		for _, i := range tasks[:min(len(tasks), maxTasks)] {
			ids = append(ids, x.tasks[i].ID)
		}
		if len(ids) > 0 {
			return ids
		}
	}
	return nil
}
