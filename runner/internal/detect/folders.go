package detect

import (
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/loop/loop/runner/internal/shell"
)

type language int

const (
	golang language = iota
	python
	javascript
	rust
)

// A folder is the root, or one below it that has a project of its own.
type folder struct {
	project
	dir   string // from the root
	suite []string
}

const deepest = 2

// What these hold is not the repository's own work.
var foreign = strings.Fields(`node_modules vendor third_party target build dist venv testdata fixtures example examples doc docs test tests`)

func (p project) folders() []folder { return p.below(".", 0, map[language]string{}) }

// below leaves out a language that a folder above already tests.
func (p project) below(dir string, depth int, above map[language]string) []folder {
	f := folder{project: project(filepath.Join(string(p), dir)), dir: dir}
	own, tested := f.project.suite(), maps.Clone(above)
	if depth > 0 && !f.has("pyproject.toml", "setup.py", "setup.cfg", "pytest.ini", "requirements*.txt") {
		delete(own, python) // a script's test makes no project
	}
	for _, l := range slices.Sorted(maps.Keys(own)) {
		if above[l] == "" {
			f.suite, tested[l] = append(f.suite, own[l]), own[l]
		}
	}
	if len(tested) == 0 && depth > 0 && makeTest.MatchString(f.read("Makefile")) {
		f.suite = []string{"make test"}
		return []folder{f}
	}
	var found []folder
	if depth == 0 || len(f.suite) > 0 {
		found = append(found, f)
	}
	for _, name := range f.subfolders(depth) {
		found = append(found, p.below(path.Join(dir, name), depth+1, tested)...)
	}
	return found
}

// Holds reports whether a file at root, or a little below, matches one of the patterns.
func Holds(root string, patterns ...string) bool { return project(root).holds(0, patterns) }

func (p project) holds(depth int, patterns []string) bool {
	return p.has(patterns...) || slices.ContainsFunc(p.subfolders(depth), func(name string) bool {
		return project(filepath.Join(string(p), name)).holds(depth+1, patterns)
	})
}

// subfolders returns those that may hold a project.
func (p project) subfolders(depth int) (names []string) {
	entries, _ := os.ReadDir(string(p))
	for _, e := range entries {
		if name := e.Name(); depth < deepest && e.IsDir() && !strings.ContainsAny(name[:1], "._-") && !slices.Contains(foreign, name) {
			names = append(names, name)
		}
	}
	return names
}

// inside returns commands that run in a folder.
func inside(dir string, commands ...string) []string {
	if dir == "." {
		return commands
	}
	moved := make([]string, len(commands))
	for i, command := range commands {
		moved[i] = "cd " + shell.Quote(dir) + " && " + command
	}
	return moved
}
