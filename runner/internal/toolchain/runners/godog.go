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

	"github.com/loop/loop/runner/internal/sys/shell"
	"github.com/loop/loop/runner/internal/toolchain"
	"github.com/loop/loop/runner/internal/toolchain/results"
)

// selector is the variable by which a command names its scenarios, or else its
// feature files. Only loop reads it; [Terminal.Type] gives the form that needs no hook.
const selector = "LOOP_SCENARIOS"

// Select has the calls of "go test" and make among commands run only some godog scenarios: those
// with the titles, or with none, those in the feature files among the paths.
func Select(commands, titles, paths []string) []string {
	names := slices.Clone(titles)
	for i, title := range names {
		names[i] = strings.ReplaceAll(title, "|", " ")
	}
	if len(names) == 0 {
		names = slices.DeleteFunc(slices.Clone(paths), func(p string) bool { return !toolchain.IsFeature(p) })
	}
	selected := slices.Clone(commands)
	for i, command := range commands {
		for _, call := range slices.Backward(godogCalls(command)) {
			if len(names) > 0 {
				selected[i] = selected[i][:call.Start] + selector + "=" + shell.Quote(strings.Join(names, "|")) + " " + selected[i][call.Start:]
			}
		}
	}
	return selected
}

// MayRunScenarios reports whether any of the commands can have godog behind it.
func MayRunScenarios(commands []string) bool {
	return slices.ContainsFunc(commands, func(command string) bool { return len(godogCalls(command)) > 0 })
}

func godogCalls(command string) []shell.Call {
	c, _ := shell.Parse(command)
	return slices.DeleteFunc(c.Calls, func(call shell.Call) bool {
		in, _ := invoked(call, command)
		return !c.Plain || in.runner != goTest{} && !isMake(call)
	})
}

// A godogRun is the godog suites within one command. A suite's own options may
// let an undefined step pass, and its output may be in any format, so neither is relied on.
type godogRun struct {
	root     string
	steps    string // the file in which the suites of one call note each step
	written  []toolchain.Scenario
	selects  bool
	selected []toolchain.Scenario
	faults   []string
}

func usesGodog(manifest string) bool {
	src, _ := os.ReadFile(manifest)
	return strings.Contains(string(src), godogModule)
}

// watchGodog returns the overlay that makes a project's suites report to loop, or nil if it has none.
func watchGodog(c shell.Command, root, scratch string) (g *godogRun, overlay string) {
	if !slices.ContainsFunc(c.Calls, mayRunGo) {
		return nil, ""
	}
	files := toolchain.ScenarioFiles(root)
	hasSuite := func(file string) bool {
		if !strings.HasSuffix(file, "_test.go") {
			return false
		}
		return usesGodog(filepath.Join(root, nearest(root, path.Dir(file), "go.mod"), "go.mod"))
	}
	if !slices.ContainsFunc(files, hasSuite) {
		return nil, ""
	}
	g = &godogRun{root: root}
	var names []string
	for _, call := range c.Calls {
		names = strings.FieldsFunc(call.Variables[selector], func(r rune) bool { return r == '|' })
		if len(names) > 0 {
			break
		}
	}
	var unreadable []error
	g.selects = len(names) > 0
	if g.selects {
		g.written, unreadable = toolchain.ScanScenarios(root, files)
	} else {
		g.written, _ = toolchain.ScanScenarios(root, slices.DeleteFunc(slices.Clone(files), func(file string) bool { return !toolchain.IsFeature(file) }))
	}
	for _, name := range names {
		g.choose(name, unreadable)
	}
	overlay = g.writeOverlay(files, scratch)
	if overlay == "" {
		return nil, ""
	}
	return g, overlay
}

// mayUseGodog is false for a commit that has neither a module which requires it, nor submodules.
func mayUseGodog(root string, tracked []string) bool {
	return tracked == nil || slices.ContainsFunc(tracked, func(file string) bool {
		return file == ".gitmodules" || path.Base(file) == "go.mod" && usesGodog(filepath.Join(root, file))
	})
}

// mayRunGo is false for a call of another runner, which spares it a search for suites.
func mayRunGo(call shell.Call) bool {
	in, known := invoked(call, "")
	return !known || in.runner == goTest{} || isPackageScript(in)
}

func (g *godogRun) choose(name string, unreadable []error) {
	found := slices.DeleteFunc(slices.Clone(g.written), func(f toolchain.Scenario) bool {
		inFile, _ := path.Match(path.Clean(name), f.File)
		return !f.Is(name) && !inFile && !strings.HasSuffix(f.File, "/"+name)
	})
	switch {
	case len(found) == 0 && len(unreadable) > 0:
		g.faults = append(g.faults, unreadable[0].Error())
	case len(found) == 0 && toolchain.IsFeature(name):
		g.faults = append(g.faults, name+" has no scenarios")
	case len(found) == 0:
		g.faults = append(g.faults, fmt.Sprintf("no feature has the scenario %q", name))
	}
	for _, f := range found {
		if f.Skeleton {
			g.faults = append(g.faults, fmt.Sprintf("%s:%d: the scenario %q is only a skeleton; write its steps", f.File, f.Line, f.Title))
		}
		if toolchain.IsFeature(f.File) { // one in a comment is an ordinary test
			g.selected = append(g.selected, f)
		}
	}
}

// A pickle is one run of a scenario, or of an example of an outline.
type pickle struct {
	dir, uri, name string // dir is its suite's package
	steps, ended   int
	status, step   string // of the first step that did not pass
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
			running[id], all = &p, append(all, &p)
		} else if p := running[id]; p != nil {
			p.ended++
			if status != "passed" && (p.status == "" || p.status == "skipped" && status != "skipped") {
				p.status, p.step = status, step
			}
		}
	}
	return all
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
	t = results.Test{Name: p.name, Outcome: results.Failed, Scenario: true, Selected: slices.ContainsFunc(g.selected, isIt), Home: file, Declaration: byScenario{p.dir}}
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
		r.Tests = slices.DeleteFunc(r.Tests, func(sub results.Test) bool {
			parent, isIt := strings.CutSuffix(subtestNumber.ReplaceAllString(sub.ID, ""), "/"+anySpace.ReplaceAllString(subtestNumber.ReplaceAllString(p.name, ""), "_"))
			isIt = isIt && sub.Home == p.dir
			if isIt {
				parents[parent] = p.dir
			}
			if isIt && sub.Outcome == results.Failed { // a hook may fail it, after all its steps
				t.Outcome, t.Message = results.Failed, sub.Message
			}
			return isIt
		})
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
