package proof

import (
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/loop/loop/runner/internal/toolchain/results"
	"github.com/loop/loop/specs"
)

// MayBeHidden reports whether a new file of a hidden turn is kept.
func (r Rules) MayBeHidden(t specs.Task, file string) bool {
	_, leftover := r.Baseline.Rewrites[file]
	return r.IsTestFile(t, file) && !leftover
}

// HiddenFiles returns hidden tests as files that are new.
func HiddenFiles(tests map[string][]byte) []File {
	var files []File
	for _, name := range slices.Sorted(maps.Keys(tests)) {
		files = append(files, File{Path: name, After: tests[name]})
	}
	return files
}

// HiddenCommands returns what runs hidden tests.
func (r Rules) HiddenCommands(tests map[string][]byte) []string {
	return r.Commands(specs.Task{}, slices.Sorted(maps.Keys(tests)))
}

var requirementID = regexp.MustCompile(`\b(?:R|AC|NFR|FR)\d+(?:\.\d+)?\b`)

// FailedRequirements returns those of a task's requirements that the failing hidden tests are marked with; or else all.
func FailedRequirements(task specs.Task, reports results.Reports, files []File) []string {
	var ids []string
	for _, t := range reports.Tests() {
		for _, f := range files {
			if t.Outcome == results.Passed || !t.In(f.Path, f.After) {
				continue
			}
			for _, id := range requirementsOf(t, string(f.After)) {
				if task.Cites(id) && !slices.Contains(ids, id) {
					ids = append(ids, id)
				}
			}
		}
	}
	if len(ids) == 0 {
		return task.Requirements
	}
	return ids
}

// requirementsOf returns the ids of requirements in a test's name, and in the three lines of its file that lead up to that.
func requirementsOf(t results.Test, src string) []string {
	above, _, _ := strings.Cut(src, path.Base(t.Name))
	lines := strings.Split(above, "\n")
	nearest := lines[max(0, len(lines)-3):]
	return requirementID.FindAllString(strings.Join(nearest, " ")+" "+t.Name, -1)
}

// AnotherName returns a name for a test file that its runner takes as it does the given one.
func AnotherName(file string) string {
	folder, name := path.Split(file)
	if rest, found := strings.CutPrefix(name, "test_"); found {
		return folder + "test_more_" + rest
	}
	return folder + "more_" + name
}
