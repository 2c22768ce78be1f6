package runners

import (
	"bytes"
	"cmp"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/loop/loop/runner/internal/toolchain"
	"github.com/loop/loop/runner/internal/toolchain/results"
)

// A pickle is one run of a scenario, or of an example of an outline.
type pickle struct {
	// dir is the folder of its suite's package.
	dir       string
	uri, name string
	// steps is how many steps it has, and ended is how many of them have ended.
	steps, ended int
	// status and step are those of the first step that did not pass.
	status, step string
}

var lineSuffix = regexp.MustCompile(`:\d+$`)

func (g *godogRun) pickles() []*pickle {
	var all []*pickle
	running := map[string]*pickle{}
	notes, _ := os.ReadFile(g.steps)
	for line := range strings.Lines(string(notes)) {
		var p pickle
		var id, status, step string
		if _, err := fmt.Sscanf(line, "%q %q %q %q %d %q %q", &p.dir, &p.uri, &id, &p.name, &p.steps, &status, &step); err != nil {
			continue
		}
		id = p.dir + " " + p.uri + " " + id
		if status == "" {
			running[id] = &p
			all = append(all, &p)
		} else if started := running[id]; started != nil {
			started.endStep(step, status)
		}
	}
	return all
}

// endStep notes how a step ended. Any other status outweighs a skip.
func (p *pickle) endStep(step, status string) {
	p.ended++
	outweighs := p.status == "" || p.status == "skipped" && status != "skipped"
	if status != "passed" && outweighs {
		p.status = status
		p.step = step
	}
}

// test returns a pickle's result, and why it failed where "go test" may not have said so.
func (g *godogRun) test(p *pickle) (t results.Test, why string) {
	file := filepath.ToSlash(lineSuffix.ReplaceAllString(p.uri, ""))
	if rel, err := filepath.Rel(g.root, file); err == nil {
		file = filepath.ToSlash(rel)
	} else {
		file = path.Join(p.dir, file)
	}
	isIt := func(f toolchain.Scenario) bool { return f.File == file && f.Is(p.name) }
	t = results.Test{Outcome: results.Failed, Scenario: true, Home: file, Declaration: byScenario{p.dir}}
	t.Selected = slices.ContainsFunc(g.selected, isIt)
	var written toolchain.Scenario
	if i := slices.IndexFunc(g.written, isIt); i >= 0 {
		written = g.written[i]
	}
	t.Name = cmp.Or(written.Title, p.name)
	t.ID = file + "::" + t.Name
	switch {
	case written.Skeleton:
		t.Skeleton = true
		why = "it is only a skeleton"
	case p.status == "undefined", p.status == "pending":
		t.Undefined = true
		why = fmt.Sprintf("the step %q is %s", p.step, p.status)
	case p.status == "skipped":
		t.Outcome = results.Skipped
	case p.status == "" && p.ended >= p.steps:
		t.Outcome = results.Passed
	}
	return t, why
}

var (
	subtestNumber = regexp.MustCompile(`#\d+$`)
	anySpace      = regexp.MustCompile(`\s`)
)

// finish puts a result for each scenario in the place of its subtests, if it has any. It
// returns the folders of the packages in which one failed.
func (g *godogRun) finish(r *report, show func(string)) (failedIn map[string]bool) {
	failedIn = map[string]bool{}
	var scenarios []results.Test
	parents := map[string]string{}
	for _, p := range g.pickles() {
		t, why := g.test(p)
		suffix := "/" + anySpace.ReplaceAllString(subtestNumber.ReplaceAllString(p.name, ""), "_")
		var others []results.Test
		for _, sub := range r.Tests {
			parent, hasItsName := strings.CutSuffix(subtestNumber.ReplaceAllString(sub.ID, ""), suffix)
			if !hasItsName || sub.Home != p.dir {
				others = append(others, sub)
				continue
			}
			parents[parent] = p.dir
			if sub.Outcome == results.Failed { // One of godog's hooks may fail it, after all its steps.
				t.Outcome = results.Failed
				t.Message = sub.Message
			}
		}
		r.Tests = others
		failedIn[p.dir] = failedIn[p.dir] || t.Outcome == results.Failed
		if why != "" {
			show(fmt.Sprintf("--- FAIL: Scenario: %s (%s): %s\n", t.Name, t.Home, why))
		}
		if i := slices.IndexFunc(scenarios, func(s results.Test) bool { return s.ID == t.ID }); i < 0 {
			scenarios = append(scenarios, t)
		} else if t.Outcome != results.Passed && scenarios[i].Outcome != results.Failed {
			scenarios[i] = t
		}
	}
	r.Tests = append(slices.DeleteFunc(r.Tests, func(t results.Test) bool { return failedIn[parents[t.ID]] }), scenarios...)
	for _, f := range g.selected {
		r.Expected = append(r.Expected, f.File+"::"+f.Title)
	}
	for _, fault := range g.faults {
		show(fault + "\n")
		r.Faults = append(r.Faults, results.Fault{Kind: results.Broken, ID: r.ID(), Summary: fault})
	}
	return failedIn
}

// byScenario declares a scenario. It is in its feature, and in the files of the package whose suite has its steps.
type byScenario struct{ suiteDir string }

func (s byScenario) Declares(t results.Test, file string, content []byte) bool {
	isInFeature := file == t.Home && bytes.Contains(content, []byte(t.Name))
	hasSteps := path.Dir(file) == s.suiteDir && bytes.Contains(content, []byte(godogModule))
	return isInFeature || hasSteps
}
