package testrun

import (
	"encoding/json"
	"io"
	"maps"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/loop/loop/runner/internal/proc"
	"github.com/loop/loop/runner/internal/shell"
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

var goSwitch = regexp.MustCompile(`^--?(a|v|x|asan|benchmem|cover|failfast|fullpath|json|msan|race|short|trimpath)$`)

func (goTest) narrow(suite *invocation, paths []string) string {
	command, options, dir := "go test", "", "."
	if suite != nil {
		if slices.Contains(suite.Args(), "-C") {
			return ""
		}
		command, options, dir = suite.head(), suite.options(goSwitch.MatchString), suite.Dir
	}
	var packages []string
	for _, p := range paths {
		if p, _, _ = strings.Cut(p, "::"); strings.HasSuffix(p, ".go") {
			p = path.Dir(p)
		}
		p, inside := within(dir, p)
		if !inside {
			return ""
		}
		packages = append(packages, shell.Quote(strings.TrimSuffix(strings.TrimSuffix(p, "/."), "/")))
	}
	slices.Sort(packages)
	return command + " " + strings.Join(slices.Compact(packages), " ") + options
}

func (goTest) start(in invocation, root, _ string, readable io.Writer) (string, collector) {
	// The last of a repeated flag wins, so ours go behind the user's, and before "-args".
	end := in.Words[len(in.Words)-1].End
	if i := slices.Index(in.Args(), "-args"); i > 0 {
		end = in.Words[i-1].End
	}
	flags := " -json -failfast=false"
	if !slices.ContainsFunc(in.Args(), func(arg string) bool { return strings.HasPrefix(arg, "-count") }) {
		flags += " -count=1" // any count turns the cache of results off
	}
	c := &goResults{readable: readable, running: map[string]*proc.Excerpt{}, outcomes: map[goName]Outcome{}, builds: map[string]*proc.Excerpt{}}
	c.module, c.moduleDir = goModule(root, in.Dir)
	c.dir = filepath.Join(root, in.Dir)
	c.Each = c.line
	return in.command[:end] + flags + in.command[end:], c
}

var moduleLine = regexp.MustCompile(`(?m)^module\s+"?([^"\s]+)`)

// goModule returns the path and the folder of the module that holds dir.
func goModule(root, dir string) (module, moduleDir string) {
	for ; filepath.IsLocal(dir); dir = path.Dir(dir) {
		src, _ := os.ReadFile(filepath.Join(root, dir, "go.mod"))
		if m := moduleLine.FindSubmatch(src); m != nil {
			return string(m[1]), dir
		}
		if dir == "." {
			break
		}
	}
	return "", ""
}

// goEvent is a line of "go test -json".
type goEvent struct {
	Action, Package, Test, Output string
	ImportPath, FailedBuild       string
}

type goName struct{ pkg, test string }

func (n goName) id() string { return n.pkg + "::" + n.test }

// goResults reads the events, and passes on what "go test" alone would have printed.
type goResults struct {
	proc.Lines
	readable          io.Writer
	dir               string // that the compiler's paths start from
	module, moduleDir string
	running           map[string]*proc.Excerpt // the output of each test that has not ended
	outcomes          map[goName]Outcome
	builds            map[string]*proc.Excerpt // what the compiler said, by import path; "" for plain text
	failed            []goEvent                // packages
	timedOut          bool
}

func (c *goResults) line(line []byte) {
	var e goEvent
	if json.Unmarshal(line, &e) != nil || e.Action == "" {
		e = goEvent{Action: "build-output", Output: string(line) + "\n"} // as all of it is before Go 1.24
	}
	name := goName{e.Package, e.Test}
	c.timedOut = c.timedOut || strings.HasPrefix(e.Output, "panic: test timed out after")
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
		c.end(name, Passed)
	case e.Action == "skip":
		c.end(name, Skipped)
	case e.Action == "fail":
		c.end(name, Failed)
	}
}

func keep(outputs map[string]*proc.Excerpt, key, text string) {
	if outputs[key] == nil {
		outputs[key] = &proc.Excerpt{}
	}
	_, _ = io.WriteString(outputs[key], text)
}

func (c *goResults) show(text string) { _, _ = io.WriteString(c.readable, text) }

func (c *goResults) end(name goName, outcome Outcome) {
	if output := c.running[name.id()]; output != nil && outcome != Passed {
		c.show(output.String() + "\n")
	}
	delete(c.running, name.id())
	if c.outcomes[name] != Failed { // of several runs of a test, a failure stands
		c.outcomes[name] = outcome
	}
}

// failUnfinished fails the tests that were running when their package died.
func (c *goResults) failUnfinished(pkg string) {
	for _, id := range slices.Sorted(maps.Keys(c.running)) {
		if test, ok := strings.CutPrefix(id, pkg+"::"); ok {
			if name := (goName{pkg, test}); c.outcomes[name] == "" {
				c.end(name, Failed)
			}
		}
	}
}

func (c *goResults) finish(r *Report, _ int) {
	c.Flush()
	explained := map[string]bool{}
	for name, outcome := range c.outcomes {
		t := Test{ID: name.id(), Outcome: outcome}
		t.Name, _, _ = strings.Cut(name.test, "/")
		if rest, own := strings.CutPrefix(name.pkg+"/", c.module+"/"); own {
			t.home = path.Join(c.moduleDir, rest)
		}
		r.Tests = append(r.Tests, t)
		explained[name.pkg] = explained[name.pkg] || outcome == Failed
	}
	slices.SortFunc(r.Tests, func(a, b Test) int { return strings.Compare(a.ID, b.ID) })

	for _, e := range c.failed {
		if built := c.builds[e.FailedBuild]; !explained[e.Package] && built != nil && (e.FailedBuild != "" || goError.MatchString(built.String())) {
			r.Faults = append(r.Faults, c.buildFault(r, e.Package, built.String()))
		} else if !explained[e.Package] {
			r.Faults = append(r.Faults, Fault{Kind: Exited, ID: e.Package, Summary: e.Package + " fails outside its tests"})
		}
	}
	if c.timedOut {
		r.Faults = append(r.Faults, Fault{Kind: TimedOut, ID: r.ID(), Summary: "a test of `" + r.Command + "` timed out"})
	}
	// The go command can also give up before it comes to any package.
	if plain := c.builds[""]; plain != nil && len(r.Tests)+len(r.Faults) == 0 {
		if text := plain.String(); goError.MatchString(text) || goNoPackage.MatchString(text) {
			r.Faults = append(r.Faults, c.buildFault(r, r.ID(), text))
		}
	}
}
