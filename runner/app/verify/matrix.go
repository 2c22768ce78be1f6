package verify

import (
	"context"
	"errors"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/loop/loop/runner/internal/proof"
	"github.com/loop/loop/runner/internal/sys/git"
	"github.com/loop/loop/runner/internal/toolchain"
	"github.com/loop/loop/runner/state"
	"github.com/loop/loop/specs"
)

// A Matrix traces a spec's requirements to what proves them.
type Matrix struct {
	Spec    *specs.Spec
	Entries []Entry // The entries are in the order of the requirements. There are none without a testing plan.
	// Showings says what the reviews of the tasks have found to show each requirement.
	Showings []Showing
	// Verified is when the plan last ran in this repository, and Commit what was checked out. Both are zero if it has not.
	Verified time.Time
	Commit   string
	Faults   []error // Each fault is a file that could not be read.

	root     string
	features []string
}

// An Entry is a planned scenario, a case in words, a row that has no cases, or a requirement that has no row.
type Entry struct {
	Requirements, Rows, Tasks []string
	Title                     string
	Scenario                  bool
	Places                    []Place
	Result                    state.Result // The result is empty if nothing has run.
	ByRow                     bool         // The result is that of the entry's rows, and not of the scenario itself.
}

// A Place is where a scenario is written.
type Place struct {
	File     string `json:"file"` // The path is relative to the checkout's root.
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
	showings, err := c.showings(ctx, spec)
	m := Matrix{Spec: spec, Showings: showings, root: c.root}
	if err != nil || spec.Testing == nil {
		return m, err
	}
	m.Entries = plannedEntries(spec)
	files, err := c.files(ctx)
	if err != nil {
		return m, err
	}
	var found []toolchain.Scenario
	found, m.Faults = toolchain.ScanScenarios(c.root, files)
	m.features = slices.DeleteFunc(files, func(file string) bool {
		return !toolchain.IsFeature(file) || strings.Contains("/"+file, "/testdata/")
	})
	m.fill(found, c.last.Read())
	return m, nil
}

// TraceAt makes the matrix of a commit, whatever is checked out, with the results of a verification.
func TraceAt(ctx context.Context, spec *specs.Spec, commit string, results state.Verification) (Matrix, error) {
	m := Matrix{Spec: spec, Entries: plannedEntries(spec)}
	repo, err := git.Open(ctx, filepath.Dir(spec.Path))
	if err != nil {
		return m, err
	}
	sources, errSources := repo.FilesContaining(ctx, commit, "Scenario")
	features, errFeatures := repo.FilesContaining(ctx, commit, "", "*.feature") // A feature may be in any language.
	var found []toolchain.Scenario
	found, m.Faults = toolchain.ScanScenariosBy(union(sources, features), func(file string) ([]byte, error) { return repo.Read(commit, file) })
	m.fill(found, results)
	return m, errors.Join(errSources, errFeatures)
}

func (m *Matrix) fill(found []toolchain.Scenario, last state.Verification) {
	if last.Plan != proof.RowsHash(proof.Rows(m.Spec)) {
		last = state.Verification{}
	}
	m.Verified = last.Time
	m.Commit = last.Commit
	tasks := indexTasks(m.Spec.Tasks)
	places := toolchain.ScenariosByKey(found)
	shown := indexResults(last)
	for i := range m.Entries {
		e := &m.Entries[i]
		e.Tasks = tasks.of(*e)
		var written []toolchain.Scenario
		if e.Scenario {
			written = places[specs.ScenarioKey(e.Title)]
		}
		e.locate(written, shown)
	}
}

func (c checkout) files(ctx context.Context) ([]string, error) {
	if c.repo == nil {
		return toolchain.ScenarioFiles(c.root), nil
	}
	return c.repo.Checkout.Files(ctx)
}

func union(a, b []string) []string {
	return uniqueBy(slices.Concat(a, b), func(s string) string { return s })
}

// resultOrder lists results from best to worst.
var resultOrder = []state.Result{"", state.ResultPassed, state.ResultSkipped, state.ResultWaiting, state.ResultFailed}

// addResult keeps the worse of the entry's result and r.
func (e *Entry) addResult(r state.Result) {
	if slices.Index(resultOrder, r) > slices.Index(resultOrder, e.Result) {
		e.Result = r
	}
}

// A resultIndex has a verification's results, by row and by a scenario's file and title.
type resultIndex struct {
	rows      map[string][]state.Result
	scenarios map[[2]string][]state.Result
}

func indexResults(v state.Verification) resultIndex {
	all := resultIndex{map[string][]state.Result{}, map[[2]string][]state.Result{}}
	for _, r := range v.Rows {
		all.rows[r.ID] = append(all.rows[r.ID], r.Result)
	}
	for _, s := range v.Scenarios {
		key := [2]string{s.File, s.Title}
		all.scenarios[key] = append(all.scenarios[key], s.Result)
	}
	return all
}

// locate gives an entry the places where it is written, and its last result: godog's for the scenario, or else that of its rows.
func (e *Entry) locate(written []toolchain.Scenario, last resultIndex) {
	onlyInFeatures := e.Scenario
	for _, f := range written {
		e.Places = append(e.Places, Place{f.File, f.Line, f.Skeleton})
		onlyInFeatures = onlyInFeatures && toolchain.IsFeature(f.File)
		for _, result := range last.scenarios[[2]string{f.File, f.Title}] {
			e.addResult(result)
		}
	}
	// Where godog named what it ran, a feature that it did not name did not run.
	didNotRun := onlyInFeatures && len(last.scenarios) > 0
	if e.Result != "" || e.Missing() || didNotRun {
		return
	}
	for _, id := range e.Rows {
		for _, result := range last.rows[id] {
			e.ByRow = true
			e.addResult(result)
		}
	}
}
