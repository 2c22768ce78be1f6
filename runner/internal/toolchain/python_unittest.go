package toolchain

import (
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/loop/loop/runner/internal/sys/shell"
)

// pythonTests are the names that only tests have. Unittest takes any test*.py, which would include testimonials.py.
const pythonTests = "test_*.py *_test.py tests.py tests_*.py test[A-Z0-9]*.py"

// IsPythonTest reports whether a file is named as one that holds Python's tests.
func IsPythonTest(file string) bool { return isNamed(file, strings.Fields(pythonTests)) }

var (
	pytestFunction = regexp.MustCompile(`(?m)^(?:(?:import|from) pytest\b|(?:async )?def test\w*\((?:\w|\):\n.*\bassert ))`)
	testFunction   = regexp.MustCompile(`(?m)^(?:async )?def test|^class Test\w*(?:\(\)|\(object\))?:`)
)

// needsPytest reports whether a file has tests that unittest would pass over.
func needsPytest(src string) bool {
	if strings.Contains(src, "TestCase") {
		return pytestFunction.MatchString(src)
	}
	return pytestFunction.MatchString(src) || testFunction.MatchString(src)
}

// unittestCommand returns the command for a folder whose tests are all for unittest or Django, or "".
func unittestCommand(f folder, run string) string {
	var files []string
	hasOwn := false
	for _, file := range pythonTestCandidates(f, ".") {
		src := f.read(file)
		if IsPythonTest(file) && needsPytest(src) {
			return ""
		}
		hasCases := strings.Contains(src, "TestCase")
		if hasCases || IsPythonTest(file) {
			files = append(files, file)
		}
		hasOwn = hasOwn || hasCases && !inInnerProject(f, file)
	}
	python := "python3"
	if run != "" {
		python = run + "python"
	}
	if strings.Contains(f.read("manage.py"), "django") {
		return python + " manage.py test --noinput"
	}
	if !hasOwn {
		return ""
	}
	calls := map[string]bool{}
	for _, file := range files {
		calls[python+" -m unittest"+discoveryOf(f, file)] = true
	}
	return strings.Join(slices.Sorted(maps.Keys(calls)), " && ")
}

// pythonTestCandidates returns the files below dir whose names a runner would take for tests.
func pythonTestCandidates(f folder, dir string) []string {
	var files []string
	for _, entry := range f.sub(dir).names() {
		name, isFolder := strings.CutSuffix(entry, "/")
		switch {
		case !isFolder && isNamed(name, []string{"test*.py", "*_test.py"}):
			files = append(files, path.Join(dir, name))
		case !isFolder:
		case name == "test", name == "tests", mayHoldProject(name, 0):
			files = append(files, pythonTestCandidates(f, path.Join(dir, name))...)
		}
	}
	return files
}

// inInnerProject reports whether a file belongs to a Python project below the folder.
func inInnerProject(f folder, file string) bool {
	for dir := path.Dir(file); dir != "."; dir = path.Dir(dir) {
		if f.sub(dir).has("pyproject.toml", "setup.py", "manage.py") {
			return true
		}
	}
	return false
}

// discoveryOf returns the arguments by which unittest finds a file. It goes down only into folders that are packages.
func discoveryOf(f folder, file string) string {
	start := path.Dir(file)
	for start != "." && f.sub(start).has("__init__.py") {
		start = path.Dir(start)
	}
	options := ""
	if start != "." {
		options = " -s " + shell.Quote(start)
	}
	if !strings.HasPrefix(path.Base(file), "test") {
		options += " -p '*_test.py'"
	}
	if options == "" {
		return ""
	}
	return " discover" + options
}
