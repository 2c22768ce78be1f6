package runners

import (
	"bytes"
	"encoding/json"
	"io"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/loop/loop/runner/internal/sys/printed"
	"github.com/loop/loop/runner/internal/toolchain/results"
)

// goEvent is a line of "go test -json".
type goEvent struct {
	Action, Package, Test, Output string
	ImportPath, FailedBuild       string
}

type goName struct{ pkg, test string }

func (n goName) id() string { return n.pkg + "::" + n.test }

// goResults reads the events, and passes on what "go test" alone would have printed. Other lines pass as they are.
type goResults struct {
	printed.Lines
	readable io.Writer
	root     string
	// dir is the folder that the compiler's paths start from.
	dir     string
	modules goModules
	// godog is nil if the module has no godog suite.
	godog *godogRun

	outcomes map[goName]results.Outcome
	// running has the output of each test that has not ended.
	running map[string]*printed.Excerpt
	// messages has the output of each test that failed.
	messages map[goName]string
	// bystanders has the tests that another's crash cut short. They count as failed only until a later round runs them.
	bystanders map[goName]bool
	// builds has what the compiler said, by import path. Plain text is under "".
	builds map[string]*printed.Excerpt
	// failedPackages has the event of each package that failed.
	failedPackages []goEvent
	// progress has how far each package has come.
	progress map[string]*goProgress
	// lastPackage is the package that ended last.
	lastPackage string
	timedOut    bool
}

func newGoResults(readable io.Writer) *goResults {
	c := &goResults{
		readable:   readable,
		outcomes:   map[goName]results.Outcome{},
		running:    map[string]*printed.Excerpt{},
		messages:   map[goName]string{},
		bystanders: map[goName]bool{},
		builds:     map[string]*printed.Excerpt{},
		progress:   map[string]*goProgress{},
	}
	c.Each = c.line
	return c
}

// parseGoEvent takes a line that is not an event for the compiler's output, which is plain text before Go 1.24.
func parseGoEvent(line []byte) goEvent {
	var e goEvent
	isJSON := bytes.HasPrefix(line, []byte("{")) && json.Unmarshal(line, &e) == nil
	hasPackage := e.Package != "" || e.ImportPath != ""
	if isJSON && hasPackage && e.Action != "" {
		return e
	}
	return goEvent{Action: "build-output", Output: string(line) + "\n"}
}

func (c *goResults) line(line []byte) {
	e := parseGoEvent(line)
	name := goName{e.Package, e.Test}
	c.timedOut = c.timedOut || strings.HasPrefix(e.Output, "panic: test timed out after")
	c.follow(e)
	switch {
	case e.Action == "build-output":
		appendOutput(c.builds, e.ImportPath, e.Output)
		c.show(e.Output)
	case e.Test == "" && e.Action == "fail":
		c.failedPackages = append(c.failedPackages, e)
		c.failUnfinished(e.Package)
	case e.Test == "":
		if e.Output != "PASS\n" && e.Output != "FAIL\n" {
			c.show(e.Output)
		}
	case e.Action == "run":
		appendOutput(c.running, name.id(), "")
	case e.Action == "output" && !strings.HasPrefix(e.Output, "=== "):
		appendOutput(c.running, name.id(), e.Output)
	case e.Action == "pass":
		c.end(name, results.Passed)
	case e.Action == "skip":
		c.end(name, results.Skipped)
	case e.Action == "fail":
		c.end(name, results.Failed)
	}
}

// follow notes how far each package has come.
func (c *goResults) follow(e goEvent) {
	if e.Package == "" {
		return
	}
	if c.progress[e.Package] == nil {
		c.progress[e.Package] = newGoProgress()
	}
	progress := c.progress[e.Package]
	name := goName{e.Package, e.Test}
	progress.note(e)
	switch {
	case e.Test == "" && (e.Action == "pass" || e.Action == "fail"):
		c.lastPackage = e.Package
		progress.complete = progress.complete || e.Action == "pass"
		for _, test := range progress.endRound() {
			bystander := goName{e.Package, test}
			c.bystanders[bystander] = c.outcomes[bystander] == ""
		}
	case e.Action == "run" && c.bystanders[name]:
		delete(c.bystanders, name)
		delete(c.outcomes, name)
		delete(c.messages, name)
	}
}

func appendOutput(outputs map[string]*printed.Excerpt, key, text string) {
	if outputs[key] == nil {
		outputs[key] = &printed.Excerpt{}
	}
	_, _ = io.WriteString(outputs[key], text)
}

func (c *goResults) show(text string) { _, _ = io.WriteString(c.readable, text) }

func (c *goResults) end(name goName, outcome results.Outcome) {
	if output := c.running[name.id()]; output != nil && outcome != results.Passed {
		c.show(output.String() + "\n")
		if outcome == results.Failed {
			c.keepMessage(name, output.String())
		}
	}
	delete(c.running, name.id())
	if c.outcomes[name] != results.Failed { // Of several runs of a test, a failure stands.
		c.outcomes[name] = outcome
	}
}

// keepMessage keeps what a failed test said. A test that fails through its subtests has the words of the first.
func (c *goResults) keepMessage(name goName, output string) {
	c.messages[name] += output
	for parent := path.Dir(name.test); parent != "." && parent != "/"; parent = path.Dir(parent) {
		if above := (goName{name.pkg, parent}); c.messages[above] == "" {
			c.messages[above] = output + "\n"
		}
	}
}

// failUnfinished fails the tests that were running when their package died.
func (c *goResults) failUnfinished(pkg string) {
	for _, id := range slices.Sorted(maps.Keys(c.running)) {
		if test, ok := strings.CutPrefix(id, pkg+"::"); ok {
			if name := (goName{pkg, test}); c.outcomes[name] == "" {
				c.end(name, results.Failed)
			}
		}
	}
}

func (c *goResults) finish(r *report, show func(string)) {
	c.Flush()
	explained := map[string]bool{}
	for name, outcome := range c.outcomes {
		t := results.Test{ID: name.id(), Outcome: outcome, Message: c.messages[name]}
		t.Name, _, _ = strings.Cut(name.test, "/")
		t.Home = c.modules.folderOf(name.pkg)
		r.Tests = append(r.Tests, t)
		explained[name.pkg] = explained[name.pkg] || outcome == results.Failed
	}
	if c.godog != nil {
		failedIn := c.godog.finish(r, show)
		for _, e := range c.failedPackages {
			explained[e.Package] = explained[e.Package] || failedIn[c.modules.folderOf(e.Package)]
		}
	}
	slices.SortFunc(r.Tests, func(a, b results.Test) int { return strings.Compare(a.ID, b.ID) })
	c.addFaults(r, explained)
}

// addFaults adds what went wrong other than in a test. Explained has the packages whose failure a failed test accounts for.
func (c *goResults) addFaults(r *report, explained map[string]bool) {
	for _, e := range c.failedPackages {
		if explained[e.Package] {
			continue
		}
		if built := c.builds[e.FailedBuild]; built != nil && (e.FailedBuild != "" || goError.MatchString(built.String())) {
			r.Faults = append(r.Faults, c.buildFault(r, e.Package, built.String()))
		} else {
			r.addFaults(results.Fault{Kind: results.Exited, ID: e.Package, Summary: e.Package + " fails outside its tests"})
		}
	}
	for _, pkg := range slices.Sorted(maps.Keys(c.progress)) {
		if c.progress[pkg].stuck {
			r.addFaults(r.unfinishedFault(pkg))
		}
		if c.progress[pkg].failsWithout {
			r.noteOtherFailure("the TestMain of " + pkg + " fails")
		}
	}
	if c.timedOut {
		r.Faults = append(r.Faults, results.Fault{Kind: results.TimedOut, ID: r.ID(), Summary: "a test of `" + r.Command + "` timed out"})
	}
	// The go command can also give up before it comes to any package.
	if plain := c.builds[""]; plain != nil && r.isEmpty() {
		if text := plain.String(); goError.MatchString(text) || goNoPackage.MatchString(text) {
			r.Faults = append(r.Faults, c.buildFault(r, r.ID(), text))
		}
	}
}
