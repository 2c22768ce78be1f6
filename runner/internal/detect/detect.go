// Package detect guesses how a project is set up and tested from the files at its root, or a little below.
// It runs nothing.
package detect

import (
	"cmp"
	"encoding/json"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/loop/loop/runner/internal/lazy"
)

type project string

func (p project) read(name string) string {
	content, _ := os.ReadFile(filepath.Join(string(p), name))
	return string(content)
}

func (p project) has(patterns ...string) bool {
	for _, pattern := range patterns {
		if found, _ := fs.Glob(os.DirFS(string(p)), pattern); len(found) > 0 {
			return true
		}
	}
	return false
}

var makeTest = lazy.Compile(`(?m)^test\s*:`)

// SuiteOr returns the suite that the settings give, or else the one at root.
func SuiteOr(given []string, root string) []string {
	if len(given) > 0 {
		return given
	}
	return Suite(root)
}

// Suite returns a command for each language that has tests at root, or else the Makefile's
// test target. Projects in folders below add theirs, for the languages that root lacks.
func Suite(root string) []string {
	p := project(root)
	if len(p.suite()) == 0 && makeTest.MatchString(p.read("Makefile")) {
		return []string{"make test"}
	}
	var suite []string
	for _, f := range p.folders() {
		suite = append(suite, inside(f.dir, f.suite...)...)
	}
	return suite
}

// suite has a command for each of its languages.
func (p project) suite() map[language]string {
	suite := map[language]string{}
	if p.has("go.mod") {
		suite[golang] = "go test ./..."
	}
	if p.has("pytest.ini", "conftest.py", "test_*.py", "test*/test_*.py", "test*/*/test_*.py", "test*/conftest.py") ||
		strings.Contains(p.read("pyproject.toml")+p.read("setup.cfg")+p.read("requirements.txt"), "pytest") {
		suite[python] = p.pytest()
	}
	var node struct{ Scripts struct{ Test string } }
	if json.Unmarshal([]byte(p.read("package.json")), &node) == nil && node.Scripts.Test != "" && !strings.Contains(node.Scripts.Test, "no test specified") {
		manager, _ := p.manager(javascript)
		suite[javascript] = cmp.Or(manager.name, "npm") + " run test"
	}
	if p.has("Cargo.toml") {
		suite[rust] = "cargo test"
		if strings.Contains(p.read("Cargo.toml"), "[workspace]") {
			suite[rust] += " --workspace"
		}
	}
	return suite
}

func (p project) pytest() string {
	switch {
	case p.has("uv.lock"):
		return "uv run pytest"
	case p.has("poetry.lock"):
		return "poetry run pytest"
	}
	// As a module, it finds the project's own packages; but then it must be this Python's.
	if pytest, err := exec.LookPath("pytest"); err == nil {
		if python3, _ := exec.LookPath("python3"); filepath.Dir(python3) != filepath.Dir(pytest) {
			return "pytest"
		}
	}
	return "python3 -m pytest"
}
