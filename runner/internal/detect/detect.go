// Package detect guesses how a project is tested from the files at its root. It runs nothing.
package detect

import (
	"encoding/json"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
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

var makeTest = regexp.MustCompile(`(?m)^test\s*:`)

// Suite returns a command for each language that has tests at root, or else the Makefile's test target.
func Suite(root string) []string {
	p := project(root)
	var suite []string
	if p.has("go.mod") {
		suite = append(suite, "go test ./...")
	}
	if p.has("pytest.ini", "conftest.py", "test_*.py", "test*/test_*.py", "test*/*/test_*.py", "test*/conftest.py") ||
		strings.Contains(p.read("pyproject.toml")+p.read("setup.cfg")+p.read("requirements.txt"), "pytest") {
		suite = append(suite, p.pytest())
	}
	var node struct{ Scripts struct{ Test string } }
	if json.Unmarshal([]byte(p.read("package.json")), &node) == nil && node.Scripts.Test != "" && !strings.Contains(node.Scripts.Test, "no test specified") {
		manager, _ := p.node()
		suite = append(suite, manager+" run test")
	}
	if p.has("Cargo.toml") {
		suite = append(suite, "cargo test")
	}
	if len(suite) == 0 && makeTest.MatchString(p.read("Makefile")) {
		suite = append(suite, "make test")
	}
	return suite
}

// Setup returns the commands that install the dependencies which the lock files at root name.
func Setup(root string) []string {
	p := project(root)
	var setup []string
	if p.has("poetry.lock") {
		setup = append(setup, "poetry install")
	}
	if _, install := p.node(); install != "" {
		setup = append(setup, install)
	}
	return setup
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
		if python, _ := exec.LookPath("python3"); filepath.Dir(python) != filepath.Dir(pytest) {
			return "pytest"
		}
	}
	return "python3 -m pytest"
}

func (p project) node() (manager, install string) {
	switch {
	case p.has("pnpm-lock.yaml"):
		return "pnpm", "pnpm install --frozen-lockfile"
	case p.has("yarn.lock"):
		return "yarn", "yarn install --frozen-lockfile"
	case p.has("bun.lock", "bun.lockb"):
		return "bun", "bun install --frozen-lockfile"
	case p.has("package-lock.json"):
		return "npm", "npm ci"
	}
	return "npm", ""
}
