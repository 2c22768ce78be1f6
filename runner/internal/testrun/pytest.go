package testrun

import (
	"cmp"
	"encoding/xml"
	"io"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/loop/loop/runner/internal/proc"
	"github.com/loop/loop/runner/internal/shell"
)

type pytest struct{}

func (pytest) name() string { return "pytest" }

func (pytest) owns(file string) bool {
	base := path.Base(file)
	return strings.HasPrefix(base, "test_") && strings.HasSuffix(base, ".py") || strings.HasSuffix(base, "_test.py")
}

func (pytest) match(args []string) int {
	launched := len(args) > 1 && args[1] == "run" && slices.Contains([]string{"uv", "poetry", "pdm", "pipenv"}, path.Base(args[0]))
	for i, arg := range args {
		name := path.Base(arg)
		asModule := i >= 2 && args[i-1] == "-m" && strings.HasPrefix(path.Base(args[i-2]), "python") && (i == 2 || launched)
		asProgram := i == 0 || launched && args[i-1] != "--with"
		if (name == "pytest" || name == "pytest-3" || name == "py.test") && (asModule || asProgram) {
			return i + 1
		}
	}
	return 0
}

var pytestSwitch = regexp.MustCompile(`^(-[qvxsl]+|-r\w+|--|--(quiet|verbose|exitfirst|no-header|strict-\w+|doctest-modules))$`)

func (pytest) narrow(suite *invocation, paths []string) string {
	// Only the project knows which Python has its packages, and a part of the tests cannot reach a coverage threshold.
	if suite == nil || strings.Contains(suite.command, "--cov") {
		return ""
	}
	words := []string{suite.head() + suite.options(pytestSwitch.MatchString)}
	for _, p := range paths {
		p, inside := within(suite.Dir, p)
		if !inside {
			return ""
		}
		parts := strings.Split(p, "*") // the shell expands a star, and nothing else
		for i, part := range parts {
			parts[i] = shell.Quote(part)
		}
		words = append(words, strings.Join(parts, "*"))
	}
	return strings.Join(words, " ")
}

func (pytest) start(in invocation, _, scratch string, readable io.Writer) (string, collector) {
	c := &pytestResults{junit: filepath.Join(scratch, "junit.xml")}
	c.Writer = io.MultiWriter(readable, &c.output)
	// The last of a repeated option wins, so ours go behind the user's, and before "--".
	end := in.Words[len(in.Words)-1].End
	if i := slices.Index(in.Args()[in.words:], "--"); i >= 0 {
		end = in.Words[in.words+i-1].End
	}
	options := " --junitxml=" + shell.Quote(c.junit) + " -o junit_family=xunit1 -o " + shell.Quote("cache_dir="+filepath.Join(scratch, "cache")) +
		" --maxfail=0 --continue-on-collection-errors"
	return in.command[:end] + options + in.command[end:], c
}

type pytestResults struct {
	io.Writer
	output proc.Excerpt
	junit  string
}

type junitCase struct {
	Class   string        `xml:"classname,attr"`
	Name    string        `xml:"name,attr"`
	File    string        `xml:"file,attr"`
	Failure *junitProblem `xml:"failure"`
	Error   *junitProblem `xml:"error"`
	Skipped *junitProblem `xml:"skipped"`
}

type junitProblem struct {
	Message string `xml:"message,attr"`
	Text    string `xml:",chardata"`
}

// pytest's exit statuses for a call that it cannot make sense of, and for finding no tests.
const pytestUsage, pytestNoTests = 4, 5

var (
	pythonError  = regexp.MustCompile(`(?m)^E\s+(\w*(?:Error|Exception)\b.*|fixture '.*' not found)`)
	pythonModule = regexp.MustCompile(`^ModuleNotFoundError: No module named '(\w+)|^ImportError: cannot import name '\w+' from '(\w+)|^AttributeError: module '(\w+)`)
	pythonAhead  = regexp.MustCompile(`^AttributeError|^TypeError: .*argument`)
	noPytest     = regexp.MustCompile(`No module named '?pytest|Failed to spawn: .pytest`)
)

func (c *pytestResults) finish(r *Report, status int) {
	var file struct {
		Cases []junitCase `xml:"testsuite>testcase"`
	}
	src, _ := os.ReadFile(c.junit)
	_ = xml.Unmarshal(src, &file) // what was not reported is unknown, and no more
	for _, tc := range file.Cases {
		switch {
		case tc.Error != nil && (tc.Error.Message == "collection failure" || strings.Contains(tc.Error.Text, "E       fixture '")):
			r.Faults = append(r.Faults, pythonFault(tc.id(), tc.Error.Text))
		case tc.Name != "":
			r.Tests = append(r.Tests, tc.test())
		}
	}
	switch output := c.output.String(); {
	case len(r.Tests)+len(r.Faults) > 0:
	case noPytest.MatchString(output):
		r.Faults = append(r.Faults, Fault{Kind: MissingProgram, ID: r.ID(), Summary: proc.LastLine(output)})
	case strings.Contains(output, "while loading conftest"):
		r.Faults = append(r.Faults, pythonFault(r.ID(), output))
	case status == pytestNoTests, status == pytestUsage && strings.Contains(output, "not found"):
		r.Faults = append(r.Faults, r.noTests())
	}
}

// id is pytest's own node id, which the report has taken apart.
func (tc junitCase) id() string {
	file := filepath.ToSlash(tc.File)
	if tc.Class == "" {
		return cmp.Or(file, tc.Name)
	}
	classes := strings.TrimPrefix(tc.Class, strings.ReplaceAll(strings.TrimSuffix(file, ".py"), "/", "."))
	if classes == tc.Class { // inherited from a class in another file
		return tc.Class + "::" + tc.Name
	}
	return file + strings.ReplaceAll(classes, ".", "::") + "::" + tc.Name
}

func (tc junitCase) test() Test {
	t := Test{ID: tc.id(), Outcome: Passed, home: filepath.ToSlash(tc.File)}
	t.Name, _, _ = strings.Cut(tc.Name, "[")
	if problem := cmp.Or(tc.Failure, tc.Error); problem != nil {
		t.Outcome = Failed
		if m := pythonModule.FindStringSubmatch(lastPythonError(problem.Text)); m != nil {
			t.Missing = m[1]
		}
	} else if tc.Skipped != nil {
		t.Outcome = Skipped
	}
	return t
}

func lastPythonError(text string) string {
	all := pythonError.FindAllStringSubmatch(text, -1)
	if len(all) == 0 {
		return proc.LastLine(text)
	}
	return all[len(all)-1][1]
}

// pythonFault tells from a traceback why tests could not be loaded.
func pythonFault(id, text string) Fault {
	reason := lastPythonError(text)
	f := Fault{Kind: Broken, ID: id, Summary: strings.TrimPrefix(id, commandID) + ": " + reason, Detail: text}
	if m := pythonModule.FindStringSubmatch(reason); m != nil {
		f.Kind, f.Module = MissingModule, m[1]+m[2]+m[3]
	} else if pythonAhead.MatchString(reason) {
		f.Kind = Unbuilt
	}
	return f
}
