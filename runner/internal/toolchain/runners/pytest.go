package runners

import (
	"bytes"
	"cmp"
	"encoding/json"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/loop/loop/runner/internal/sys/printed"
	"github.com/loop/loop/runner/internal/toolchain/results"
)

type pytest struct{}

func (pytest) name() string { return "pytest" }

func (pytest) owns(file string) bool {
	base := path.Base(file)
	return strings.HasPrefix(base, "test_") && strings.HasSuffix(base, ".py") || strings.HasSuffix(base, "_test.py")
}

func (pytest) match(args []string) int {
	launched := launcher(args) > 0
	for i, arg := range args {
		if !slices.Contains([]string{"pytest", "pytest-3", "py.test"}, path.Base(arg)) {
			continue
		}
		followsPython := i >= 2 && args[i-1] == "-m" && strings.HasPrefix(path.Base(args[i-2]), "python")
		asModule := followsPython && (i == 2 || launched)
		asProgram := i == 0 || launched && args[i-1] != "--with"
		if asModule || asProgram {
			return i + 1
		}
	}
	return 0
}

var pytestSwitch = regexp.MustCompile(`^(-[qvxsl]+|-r\w+|--|--(quiet|verbose|exitfirst|no-header|strict-\w+|doctest-modules))$`)

func (pytest) isSwitch(option string) bool { return pytestSwitch.MatchString(option) }

func (pytest) isScript(arg string) bool { return strings.Contains(arg, ".py") }

func (pytest) hook() hook {
	return hook{
		recorder:     "pytest",
		shimmed:      []string{"pytest", "uv", "poetry"},
		notInstalled: `No module named '?pytest|Failed to spawn: .[\w-]+|Command not found: [\w-]+`,
	}
}

func (pytest) narrow(suite invocation, paths []string) string {
	// A part of the tests cannot reach a coverage threshold.
	if strings.Contains(suite.command, "--cov") {
		return ""
	}
	words := []string{suite.head() + suite.options()}
	for _, p := range paths {
		p, _ = within(suite.Dir, p)
		words = append(words, quoteGlob(p))
	}
	return strings.Join(words, " ")
}

// A pythonRecord is a line that the hook for pytest or unittest wrote: how a phase of a test ended, or the loading of a file.
type pythonRecord struct {
	// Root is the folder that the paths start from.
	Root string
	// Node is the test's id.
	Node string
	// Source is the file that has the test's function.
	Source string
	// Function is the name of that function, if it is not the test's own.
	Function string
	When     string
	Outcome  results.Outcome
	Text     string
}

// These are pytest's exit statuses for a call that it cannot make sense of, and for finding no tests.
const (
	pytestUsage   = 4
	pytestNoTests = 5
)

var (
	pythonError  = regexp.MustCompile(`(?m)^E\s+(\w*(?:Error|Exception)\b.*|fixture '.*' not found)`)
	pythonModule = regexp.MustCompile(`^ModuleNotFoundError: No module named '(\w+)|^ImportError: cannot import name '\w+' from '(\w+)` +
		`|^AttributeError: module '(\w+)`)
	pythonMissingCode = regexp.MustCompile(`^AttributeError|^TypeError: .*argument`)
)

func pythonRecords(c call) []pythonRecord {
	var notes []pythonRecord
	for line := range bytes.Lines(c.file("out")) {
		var n pythonRecord
		if json.Unmarshal(line, &n) == nil {
			notes = append(notes, n)
		}
	}
	return notes
}

func (pytest) read(c call, r *report) {
	var tests []results.Test
	for _, n := range pythonRecords(c) {
		t := n.test(c.root)
		lacksFixture := n.When == "setup" && strings.Contains(n.Text, "E       fixture '")
		switch {
		case n.Outcome == results.Failed && (n.When == "collect" || lacksFixture):
			r.Faults = append(r.Faults, pythonFault(t.ID, n.Text))
		case n.Outcome == results.Passed, n.Outcome == results.Failed, n.Outcome == results.Skipped:
			tests = append(tests, t)
		}
	}
	r.addTests(tests...)
	switch {
	case !r.isEmpty():
	case !c.ended && strings.Contains(c.output, "while loading conftest"):
		r.Faults = append(r.Faults, pythonFault(r.ID(), c.output))
	case c.status == pytestNoTests, c.status == pytestUsage && pytestFindsNothing.MatchString(c.output):
		r.Faults = append(r.Faults, r.noTestsFault())
		if m := pytestFindsNothing.FindStringSubmatch(c.output); m != nil {
			r.MissingPath = m[1]
		}
	case !c.ended && pytestGivesUp.MatchString(c.output):
		r.Faults = append(r.Faults, r.exitFault(pytestGivesUp.FindString(c.output)))
	}
}

var (
	pytestFindsNothing = regexp.MustCompile(`ERROR: (?:not found: |(?:file or directory|module or package) not found: ([^\s:]+))`)
	pytestGivesUp      = regexp.MustCompile(`(?m)^(?:\S+: error: |ERROR: [^u]|INTERNALERROR> \w+Error).*`)
)

// test returns a test with pytest's own node id, but from the repository's root.
func (n pythonRecord) test(root string) results.Test {
	file, name, named := strings.Cut(n.Node, "::")
	file = fromRoot(root, filepath.Join(n.Root, file))
	t := results.Test{ID: file, Name: file, Outcome: n.Outcome, Message: n.Text, Home: fromRoot(root, filepath.Join(n.Root, n.Source))}
	if named {
		function, _, _ := strings.Cut(name, "[")
		at := strings.LastIndex(function, ":") + 1
		t.ID = file + "::" + name
		t.Name = cmp.Or(n.Function, function[at:])
		if t.Home != file { // It is inherited from a class in another file.
			class := strings.TrimSuffix(strings.TrimSuffix(file, ".py")+"::"+name[:at], "::")
			t.ID = strings.NewReplacer("/", ".", "::", ".").Replace(class) + "::" + name[at:]
		}
	}
	if m := pythonModule.FindStringSubmatch(lastPythonError(n.Text)); m != nil {
		t.Missing = m[1]
	}
	return t
}

func lastPythonError(text string) string {
	all := pythonError.FindAllStringSubmatch(text, -1)
	if len(all) == 0 {
		return printed.LastLine(text)
	}
	return all[len(all)-1][1]
}

// pythonFault tells from a traceback why tests could not be loaded.
func pythonFault(id, text string) results.Fault {
	reason := lastPythonError(text)
	f := results.Fault{Kind: results.Broken, ID: id, Summary: results.CommandOf(id) + ": " + reason, Detail: text}
	if m := pythonModule.FindStringSubmatch(reason); m != nil {
		f.Kind = results.MissingModule
		f.Module = m[1] + m[2] + m[3]
		f.WholeModule = strings.HasSuffix(reason, "No module named '"+f.Module+"'")
	} else if pythonMissingCode.MatchString(reason) {
		f.Kind = results.Unbuilt
	}
	return f
}
