package verify

import (
	"context"
	"errors"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/loop/loop/runner/internal/evidence"
	"github.com/loop/loop/runner/internal/git"
	"github.com/loop/loop/runner/internal/scenario"
	"github.com/loop/loop/runner/state"
	"github.com/loop/loop/specs"
)

// A Matrix traces a spec's requirements to what proves them.
type Matrix struct {
	Spec    *specs.Spec
	Entries []Entry // in the order of the requirements
	// Verified is when the plan last ran in this repository, and Commit what was checked out. Both are zero if it has not.
	Verified time.Time
	Commit   string
	Faults   []error // files that could not be read

	root     string
	features []string
}

// An Entry is a planned scenario, a case in words, a row that has no cases, or a requirement that has no row.
type Entry struct {
	Requirements, Rows, Tasks []string
	Title                     string
	Scenario                  bool
	Places                    []Place
	Result                    state.Result // "" if there is none
	ByRow                     bool         // the result is that of its rows as a whole
}

// A Place is where a scenario is written.
type Place struct {
	File     string `json:"file"` // from the root
	Line     int    `json:"line"`
	Skeleton bool   `json:"skeleton"`
}

// Missing reports whether it is a planned scenario that nothing implements. A skeleton does not.
func (e Entry) Missing() bool {
	return e.Scenario && !slices.ContainsFunc(e.Places, func(p Place) bool { return !p.Skeleton })
}

// Trace makes a spec's matrix from the files of its checkout that git does not ignore. It runs none of them.
func Trace(ctx context.Context, spec *specs.Spec) (Matrix, error) {
	c := checkoutOf(ctx, spec)
	m := Matrix{Spec: spec, root: c.root, Entries: planned(spec)}
	files, err := c.files(ctx)
	if err != nil {
		return m, err
	}
	var found []scenario.Found
	found, m.Faults = scenario.Scan(c.root, files)
	m.features = slices.DeleteFunc(files, func(file string) bool { return !scenario.IsFeature(file) || strings.Contains("/"+file, "/testdata/") })
	m.fill(found, c.last.Read())
	return m, nil
}

// TraceAt makes the matrix of a commit, whatever is checked out, with the results of a verification.
func TraceAt(ctx context.Context, spec *specs.Spec, commit string, results state.Verification) (Matrix, error) {
	m := Matrix{Spec: spec, Entries: planned(spec)}
	repo, err := git.Open(ctx, filepath.Dir(spec.Path))
	if err != nil {
		return m, err
	}
	sources, errSources := repo.Holding(ctx, commit, "Scenario")
	features, errFeatures := repo.Holding(ctx, commit, "", "*.feature") // which may be in any language
	var found []scenario.Found
	found, m.Faults = scenario.ScanBy(union(sources, features), func(file string) ([]byte, error) { return repo.Read(commit, file) })
	m.fill(found, results)
	return m, errors.Join(errSources, errFeatures)
}

func (m *Matrix) fill(found []scenario.Found, last state.Verification) {
	if last.Plan != evidence.Hash(evidence.Rows(m.Spec)) {
		last = state.Verification{}
	}
	m.Verified, m.Commit = last.Time, last.Commit
	for i := range m.Entries {
		e := &m.Entries[i]
		e.Tasks = tasksOf(m.Spec, *e)
		e.locate(found, last)
	}
}

func (c checkout) files(ctx context.Context) ([]string, error) {
	if c.repo == nil {
		return scenario.Files(c.root), nil
	}
	return c.repo.Files(ctx)
}

// planned returns what the testing plan and the tasks promise, and the requirements of which they promise nothing.
func planned(spec *specs.Spec) []Entry {
	var entries []Entry
	add := func(e Entry) {
		i := slices.IndexFunc(entries, func(other Entry) bool { return e.Scenario && other.is(e.Title) })
		if i < 0 {
			entries = append(entries, e)
		}
	}
	for _, c := range spec.Testing.Cases {
		e := Entry{Requirements: c.Requirements, Rows: c.Rows, Title: c.Title, Scenario: c.Scenario}
		if i := slices.IndexFunc(entries, func(other Entry) bool { return e.Scenario && other.is(e.Title) }); i >= 0 {
			entries[i].Requirements, entries[i].Rows = union(entries[i].Requirements, e.Requirements), union(entries[i].Rows, e.Rows)
		}
		if len(c.Rows) == 0 || slices.ContainsFunc(c.Rows, func(id string) bool { return !notApplicable(spec, id) }) {
			add(e)
		}
	}
	for _, t := range spec.Tasks {
		for _, title := range t.Test.Scenarios {
			add(Entry{Requirements: t.Requirements, Rows: t.Test.Rows, Title: title, Scenario: true})
		}
	}
	cases := slices.Clone(entries)
	for _, r := range evidence.Rows(spec) { // a row also proves what the tasks that name it cite
		others := slices.Clone(r.Requirements)
		for _, t := range spec.Tasks {
			if slices.Contains(t.Test.Rows, r.ID) && t.Kind != specs.Check {
				others = union(others, t.Requirements)
			}
		}
		others = slices.DeleteFunc(others, func(id string) bool { return traced(cases, id) })
		if len(others) > 0 || !slices.ContainsFunc(entries, func(e Entry) bool { return slices.Contains(e.Rows, r.ID) }) {
			add(Entry{Requirements: others, Rows: []string{r.ID}, Title: strings.Trim(r.Type+": "+r.Scope, ": ")})
		}
	}
	order := map[string]int{}
	for i, r := range spec.Requirements {
		if order[r.ID] = i - len(spec.Requirements); !traced(entries, r.ID) {
			add(Entry{Requirements: []string{r.ID}})
		}
	}
	place := func(e Entry) int { return order[append(slices.Clip(e.Requirements), "")[0]] }
	slices.SortStableFunc(entries, func(a, b Entry) int { return place(a) - place(b) })
	return entries
}

func notApplicable(spec *specs.Spec, id string) bool {
	r, known := spec.Testing.Row(id)
	return known && !r.Applies
}

func traced(entries []Entry, requirement string) bool {
	return slices.ContainsFunc(entries, func(e Entry) bool { return specs.Task{Requirements: e.Requirements}.Cites(requirement) })
}

func union(a, b []string) []string {
	return firstOfEach(slices.Concat(a, b), func(s string) string { return s })
}

func (e Entry) is(title string) bool {
	return e.Scenario && specs.ScenarioKey(e.Title) == specs.ScenarioKey(title)
}

// tasksOf returns the tasks that name an entry's scenario; else those with its row and its requirement; else with either.
func tasksOf(spec *specs.Spec, e Entry) []string {
	names := func(t specs.Task) bool { return slices.ContainsFunc(t.Test.Scenarios, e.is) }
	cites := func(t specs.Task) bool { return slices.ContainsFunc(e.Requirements, t.Cites) }
	inRow := func(t specs.Task) bool {
		return !t.Test.RunsPlan && slices.ContainsFunc(e.Rows, func(id string) bool { return slices.Contains(t.Test.Rows, id) })
	}
	for _, fits := range []func(specs.Task) bool{names, func(t specs.Task) bool { return cites(t) && inRow(t) }, cites, inRow} {
		var ids []string
		for _, t := range spec.Tasks {
			if fits(t) {
				ids = append(ids, t.ID)
			}
		}
		if len(ids) > 0 {
			return ids
		}
	}
	return nil
}

// worst orders results, so that several add up to the least good of them.
var worst = []state.Result{"", state.ResultPassed, state.ResultSkipped, state.ResultWaiting, state.ResultFailed}

func (e *Entry) take(r state.Result) {
	if slices.Index(worst, r) > slices.Index(worst, e.Result) {
		e.Result = r
	}
}

// locate finds an entry's places, and its last result: godog's for the scenario, or else that of its rows.
func (e *Entry) locate(found []scenario.Found, last state.Verification) {
	onlyInFeatures := e.Scenario
	for _, f := range found {
		if !e.Scenario || !f.Is(e.Title) {
			continue
		}
		e.Places, onlyInFeatures = append(e.Places, Place{f.File, f.Line, f.Skeleton}), onlyInFeatures && scenario.IsFeature(f.File)
		for _, s := range last.Scenarios {
			if s.File == f.File && s.Title == f.Title {
				e.take(s.Result)
			}
		}
	}
	// Where godog named what it ran, a feature that it did not name did not run.
	if e.Result != "" || e.Missing() || onlyInFeatures && len(last.Scenarios) > 0 {
		return
	}
	for _, r := range last.Rows {
		if slices.Contains(e.Rows, r.ID) {
			e.ByRow = true
			e.take(r.Result)
		}
	}
}
