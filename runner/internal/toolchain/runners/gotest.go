package runners

import (
	"bytes"
	"encoding/json"
	"io"
	"maps"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/loop/loop/runner/internal/sys/proc"
	"github.com/loop/loop/runner/internal/sys/shell"
	"github.com/loop/loop/runner/internal/toolchain/results"
)

type goTest struct{}

func (goTest) name() string          { return "go test" }
func (goTest) owns(file string) bool { return strings.HasSuffix(file, "_test.go") }

func (goTest) match(args []string) int {
	if len(args) >= 2 && path.Base(args[0]) == "go" && args[1] == "test" {
		return 2
	}
	return 0
}

var goSwitch = regexp.MustCompile(`^--?(a|v|x|artifacts|asan|benchmem|buildvcs|cover|failfast|fullpath|json|linkshared|modcacherw|msan|race|short|trimpath|work)$`)

func (goTest) isSwitch(option string) bool { return goSwitch.MatchString(option) }

func (goTest) narrow(suite invocation, paths []string) string {
	if hasOption(suite.Args(), "-C") {
		return ""
	}
	var packages []string
	for _, p := range paths {
		p, _, _ = strings.Cut(p, "::")
		if strings.HasSuffix(p, ".go") {
			p = path.Dir(p)
		}
		p, _ = within(suite.Dir, p)
		packages = append(packages, shell.Quote(strings.TrimSuffix(strings.TrimSuffix(p, "/."), "/")))
	}
	slices.Sort(packages)
	return suite.head() + " " + strings.Join(slices.Compact(packages), " ") + suite.options()
}

func readGoCall(c call) *goResults {
	events := newGoResults(io.Discard)
	dir := path.Join(c.dir, optionValue(c.args, "-C"))
	events.modules = goModulesAt(c.root, dir)
	events.root = c.root
	events.dir = filepath.Join(c.root, dir)
	events.readRounds(c)
	return events
}

func (goTest) read(c call, r *report) {
	events := readGoCall(c)
	r.MayFailAfterTests = events.packageToRetry() != ""
	if c.godog != nil && events.modules.useGodog(c.root) && !hasOption(c.args, "-overlay") {
		g := *c.godog
		g.steps = filepath.Join(c.folder, "steps")
		events.godog = &g
	}
	events.finish(r, c.show)
	r.checkFollowUp(c)
}

// goEvent is a line of "go test -json".
type goEvent struct {
	Action, Package, Test, Output string
	ImportPath, FailedBuild       string
}

type goName struct{ pkg, test string }

func (n goName) id() string { return n.pkg + "::" + n.test }

// goResults reads the events, and passes on what "go test" alone would have printed. Other lines pass as they are.
type goResults struct {
	proc.Lines
	readable    io.Writer
	root        string
	dir         string // that the compiler's paths start from
	modules     goModules
	running     map[string]*proc.Excerpt // the output of each test that has not ended
	outcomes    map[goName]results.Outcome
	whys        map[goName]string        // the output of each test that failed
	builds      map[string]*proc.Excerpt // what the compiler said, by import path; "" for plain text
	failed      []goEvent                // packages
	progress    map[string]*goProgress   // by package
	lastPackage string                   // the one that ended last
	bystanders  map[goName]bool          // They count as failed only until a later round runs them.
	timedOut    bool
	godog       *godogRun // nil if the module has no suite
}

func newGoResults(readable io.Writer) *goResults {
	c := &goResults{
		readable: readable, running: map[string]*proc.Excerpt{}, outcomes: map[goName]results.Outcome{}, whys: map[goName]string{}, builds: map[string]*proc.Excerpt{},
		progress: map[string]*goProgress{}, bystanders: map[goName]bool{},
	}
	c.Each = c.line
	return c
}

func (c *goResults) line(line []byte) {
	var e goEvent
	if !bytes.HasPrefix(line, []byte("{")) || json.Unmarshal(line, &e) != nil || e.Action == "" || e.Package+e.ImportPath == "" {
		e = goEvent{Action: "build-output", Output: string(line) + "\n"} // as all of it is before Go 1.24
	}
	name := goName{e.Package, e.Test}
	c.timedOut = c.timedOut || strings.HasPrefix(e.Output, "panic: test timed out after")
	c.follow(e)
	switch {
	case e.Action == "build-output":
		keep(c.builds, e.ImportPath, e.Output)
		c.show(e.Output)
	case e.Test == "" && e.Action == "fail":
		c.failed = append(c.failed, e)
		c.failUnfinished(e.Package)
	case e.Test == "":
		if e.Output != "PASS\n" && e.Output != "FAIL\n" {
			c.show(e.Output)
		}
	case e.Action == "run":
		keep(c.running, name.id(), "")
	case e.Action == "output" && !strings.HasPrefix(e.Output, "=== "):
		keep(c.running, name.id(), e.Output)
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
	progress, name := c.progress[e.Package], goName{e.Package, e.Test}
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
		delete(c.whys, name)
	}
}

func keep(outputs map[string]*proc.Excerpt, key, text string) {
	if outputs[key] == nil {
		outputs[key] = &proc.Excerpt{}
	}
	_, _ = io.WriteString(outputs[key], text)
}

func (c *goResults) show(text string) { _, _ = io.WriteString(c.readable, text) }

func (c *goResults) end(name goName, outcome results.Outcome) {
	if output := c.running[name.id()]; output != nil && outcome != results.Passed {
		c.show(output.String() + "\n")
		if outcome == results.Failed {
			c.blame(name, output.String())
		}
	}
	delete(c.running, name.id())
	if c.outcomes[name] != results.Failed { // of several runs of a test, a failure stands
		c.outcomes[name] = outcome
	}
}

// blame keeps what a failed test said. A test that fails through its subtests has the words of the first.
func (c *goResults) blame(name goName, output string) {
	c.whys[name] += output
	for parent := path.Dir(name.test); parent != "." && parent != "/"; parent = path.Dir(parent) {
		if above := (goName{name.pkg, parent}); c.whys[above] == "" {
			c.whys[above] = output + "\n"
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
		t := results.Test{ID: name.id(), Outcome: outcome, Message: c.whys[name]}
		t.Name, _, _ = strings.Cut(name.test, "/")
		t.Home = c.modules.folderOf(name.pkg)
		r.Tests = append(r.Tests, t)
		explained[name.pkg] = explained[name.pkg] || outcome == results.Failed
	}
	if c.godog != nil {
		failedIn := c.godog.finish(r, show)
		for _, e := range c.failed {
			explained[e.Package] = explained[e.Package] || failedIn[c.modules.folderOf(e.Package)]
		}
	}
	slices.SortFunc(r.Tests, func(a, b results.Test) int { return strings.Compare(a.ID, b.ID) })

	for _, e := range c.failed {
		if built := c.builds[e.FailedBuild]; !explained[e.Package] && built != nil && (e.FailedBuild != "" || goError.MatchString(built.String())) {
			r.Faults = append(r.Faults, c.buildFault(r, e.Package, built.String()))
		} else if !explained[e.Package] {
			r.addFaults(results.Fault{Kind: results.Exited, ID: e.Package, Summary: e.Package + " fails outside its tests"})
		}
	}
	for _, pkg := range slices.Sorted(maps.Keys(c.progress)) {
		if c.progress[pkg].stuck {
			r.addFaults(r.unfinished(pkg))
		}
		if c.progress[pkg].failsWithout {
			r.noteBesides("the TestMain of " + pkg + " fails")
		}
	}
	if c.timedOut {
		r.Faults = append(r.Faults, results.Fault{Kind: results.TimedOut, ID: r.ID(), Summary: "a test of `" + r.Command + "` timed out"})
	}
	// The go command can also give up before it comes to any package.
	if plain := c.builds[""]; plain != nil && len(r.Tests)+len(r.Faults) == 0 {
		if text := plain.String(); goError.MatchString(text) || goNoPackage.MatchString(text) {
			r.Faults = append(r.Faults, c.buildFault(r, r.ID(), text))
		}
	}
}
