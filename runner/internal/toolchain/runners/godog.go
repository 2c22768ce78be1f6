package runners

import (
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/loop/loop/runner/internal/sys/shell"
	"github.com/loop/loop/runner/internal/toolchain"
)

// scenarioSelector is the variable by which a command names its scenarios, or else its
// feature files. Only loop reads it; [Terminal.Type] gives the form that needs no hook.
const scenarioSelector = "LOOP_SCENARIOS"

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
	if len(names) == 0 {
		return selected
	}
	variable := scenarioSelector + "=" + shell.Quote(strings.Join(names, "|"))
	for i, command := range commands {
		for _, call := range slices.Backward(godogCalls(command)) {
			selected[i] = selected[i][:call.Start] + variable + " " + selected[i][call.Start:]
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
		in, _ := asInvocation(call, command)
		return !c.Plain || in.runner != goTest{} && !isMake(call)
	})
}

// A godogRun is the godog suites within one command. A suite's own options may
// let an undefined step pass, and its output may be in any format, so neither is relied on.
type godogRun struct {
	root string
	// steps is the file in which the suites of one call note each step.
	steps    string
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
		names = strings.FieldsFunc(call.Variables[scenarioSelector], func(r rune) bool { return r == '|' })
		if len(names) > 0 {
			break
		}
	}
	var unreadable []error
	g.selects = len(names) > 0
	if g.selects {
		g.written, unreadable = toolchain.ScanScenarios(root, files)
	} else {
		features := slices.DeleteFunc(slices.Clone(files), func(file string) bool { return !toolchain.IsFeature(file) })
		g.written, _ = toolchain.ScanScenarios(root, features)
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
	in, known := asInvocation(call, "")
	return !known || in.runner == goTest{} || in.isWrapper()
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
		if toolchain.IsFeature(f.File) { // A scenario in a comment is an ordinary test.
			g.selected = append(g.selected, f)
		}
	}
}
