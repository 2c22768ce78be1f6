package runners

import (
	"cmp"
	"encoding/xml"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"golang.org/x/text/encoding/htmlindex"

	"github.com/loop/loop/runner/internal/sys/shell"
	"github.com/loop/loop/runner/internal/toolchain"
	"github.com/loop/loop/runner/internal/toolchain/results"
)

// junitFiles are the reports in JUnit's XML that one command may write.
type junitFiles struct {
	root string
	// own is the value of $LOOP_JUNIT: a file, or a folder of them.
	own    string
	globs  []string
	before map[string]fs.FileInfo
}

func watchJUnit(root, scratch string, globs []string) junitFiles {
	j := junitFiles{
		root:   root,
		own:    filepath.Join(scratch, "junit.xml"),
		globs:  slices.Concat(globs, wrapperReports(root)),
		before: map[string]fs.FileInfo{},
	}
	for _, file := range j.find() {
		j.before[file], _ = os.Stat(file)
	}
	return j
}

// wrapperReports returns globs of the reports of Maven's and Gradle's wrappers, which no hook reaches behind make or a script.
func wrapperReports(root string) []string {
	var globs []string
	wrappers, _ := doublestar.Glob(os.DirFS(root), "{,*/}{mvnw,gradlew}", doublestar.WithNoFollow())
	for _, wrapper := range wrappers {
		for _, glob := range toolchain.Reports(wrapper) {
			globs = append(globs, path.Join(path.Dir(wrapper), glob))
		}
	}
	return globs
}

func (j junitFiles) find() []string {
	var files []string
	in := func(dir, glob string) {
		found, _ := doublestar.Glob(os.DirFS(dir), path.Clean(glob), doublestar.WithFilesOnly(), doublestar.WithNoFollow())
		for _, file := range found {
			files = append(files, filepath.Join(dir, file))
		}
	}
	if j.own != "" {
		in(filepath.Dir(j.own), "{junit.xml,junit.xml/**/*.xml}")
	}
	for _, glob := range j.globs {
		in(j.root, glob)
	}
	slices.Sort(files)
	return slices.Compact(files)
}

type junitSuite struct {
	XMLName xml.Name
	Name    string       `xml:"name,attr"`
	File    string       `xml:"file,attr"`
	Suites  []junitSuite `xml:"testsuite"`
	Cases   []junitCase  `xml:"testcase"`
}

type junitCase struct {
	Class   string        `xml:"classname,attr"`
	Name    string        `xml:"name,attr"`
	File    string        `xml:"file,attr"`
	Status  string        `xml:"status,attr"`
	Failure *junitProblem `xml:"failure"`
	Error   *junitProblem `xml:"error"`
	Skipped *junitProblem `xml:"skipped"`
}

type junitProblem struct {
	Message string `xml:"message,attr"`
	Text    string `xml:",chardata"`
}

// controls matches what must be taken out of a report. Runners copy a test's output into it,
// with characters that XML forbids.
var controls = regexp.MustCompile(`[\x00-\x08\x0b\x0c\x0e-\x1f]|&#(?:27|x1[bB]);`)

// read returns what is in the files that were written since watchJUnit, less the tests that a command's report has already.
func (j junitFiles) read(command report) report {
	r := newReport(command.Command)
	r.Output = command.Output
	for _, file := range j.find() {
		if !j.wasWritten(file) {
			continue
		}
		r.Runner = "JUnit XML"
		suite, ok := readJUnit(file)
		if !ok {
			name := fromRoot(j.root, strings.Replace(file, j.own, "$LOOP_JUNIT", 1))
			r.Faults = append(r.Faults, results.Fault{Kind: results.Broken, ID: r.ID(), Summary: name + " is not JUnit XML", Detail: name})
			continue
		}
		r.addTests(numberDuplicates(j.tests(&r, suite, nil, ""))...)
	}
	r.addFaults(r.skippedTaskFaults(len(r.Tests)+len(command.Tests) > 0)...)
	if len(r.Faults) > 0 {
		r.Runner = "JUnit XML"
	}
	known := map[string]results.Outcome{}
	for _, t := range command.Tests {
		known[t.ID] = t.Outcome
	}
	r.Tests = slices.DeleteFunc(r.Tests, func(t results.Test) bool { return known[t.ID] == t.Outcome })
	return r
}

// wasWritten reports whether a file is new or has changed since watchJUnit.
func (j junitFiles) wasWritten(file string) bool {
	now, err := os.Stat(file)
	if err != nil {
		return false
	}
	was := j.before[file]
	return was == nil || !was.ModTime().Equal(now.ModTime()) || was.Size() != now.Size()
}

func readJUnit(file string) (suite junitSuite, ok bool) {
	src, _ := os.ReadFile(file)
	decoder := xml.NewDecoder(strings.NewReader(string(controls.ReplaceAll(src, nil))))
	decoder.CharsetReader = decodeCharset
	err := decoder.Decode(&suite)
	return suite, err == nil && strings.HasPrefix(suite.XMLName.Local, "testsuite")
}

func decodeCharset(name string, input io.Reader) (io.Reader, error) {
	encoding, err := htmlindex.Get(name)
	if err != nil {
		return nil, err
	}
	return encoding.NewDecoder().Reader(input), nil
}

func (j junitFiles) tests(r *report, s junitSuite, groups []string, file string) []results.Test {
	file = cmp.Or(s.File, file)
	if s.XMLName.Local == "testsuite" && s.Name != "" {
		groups = append(slices.Clip(groups), s.Name)
	}
	var tests []results.Test
	for _, c := range s.Cases {
		t := c.test(j.root, groups, cmp.Or(c.File, file))
		if isFile := r.readWholeFile(j.root, t, r.Output); !isFile {
			tests = append(tests, t)
		}
	}
	for _, inner := range s.Suites {
		tests = append(tests, j.tests(r, inner, groups, file)...)
	}
	return tests
}

var parameters = regexp.MustCompile(`^(\w+)[\[(].*`)

func (c junitCase) test(root string, groups []string, file string) results.Test {
	t := results.Test{Name: parameters.ReplaceAllString(c.Name, "$1"), Outcome: results.Passed, Title: c.Name, Declaration: byMention{}}
	if file != "" {
		t.Home = path.Clean(fromRoot(root, file))
	}
	switch class := fromRoot(root, c.Class); {
	case class == "" || class == "test": // Node gives every test that class.
		t.ID = cmp.Or(t.Home, "junit") + "::" + strings.Join(append(slices.Clip(groups), c.Name), titleSeparator)
	case t.Home == "" || t.Home == class:
		t.ID = class + "::" + c.Name
	default:
		t.ID = t.Home + "::" + class + titleSeparator + c.Name
	}
	switch {
	case c.Skipped != nil, slices.Contains([]string{"notrun", "disabled", "skipped"}, c.Status): // A todo may have a failure too.
		t.Outcome = results.Skipped
	case c.Failure != nil, c.Error != nil:
		problem := cmp.Or(c.Failure, c.Error)
		t.Outcome = results.Failed
		t.Message = problem.Message + "\n" + problem.Text
	}
	return t
}

var jsSource = regexp.MustCompile(`\.[cm]?[jt]sx?$`)

// readWholeFile takes a result that belongs to no test: Node reports under its own name a file that has none, or does not load.
func (r *report) readWholeFile(root string, t results.Test, output string) bool {
	file := fromRoot(root, t.Title)
	if !jsSource.MatchString(file) || !exists(root, file) {
		return false
	}
	if t.Outcome == results.Failed {
		r.addFaults(jsFault(root, file, output))
	}
	return true
}

// usualReports returns globs of the JUnit files that a command's programs write without being asked.
func usualReports(c shell.Command) []string {
	var globs []string
	for _, call := range c.Calls {
		args := call.Args()
		for _, glob := range toolchain.Reports(args[shell.Unwrap(args)]) {
			globs = append(globs, path.Join(call.Dir, glob))
		}
	}
	return globs
}
