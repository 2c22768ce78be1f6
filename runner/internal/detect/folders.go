package detect

import (
	"io/fs"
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

// Names returns those of the files and folders at root, or a little below, where a project may be.
func Names(root string) []string { return project(root).names(0) }

func (p project) names(depth int) (names []string) {
	entries, _ := os.ReadDir(string(p))
	for _, e := range entries {
		if names = append(names, e.Name()); mayHoldProject(e, depth) {
			names = append(names, project(filepath.Join(string(p), e.Name())).names(depth+1)...)
		}
	}
	return names
}

func mayHoldProject(e fs.DirEntry, depth int) bool {
	return depth < deepest && e.IsDir() && !strings.ContainsAny(e.Name()[:1], "._-") && !slices.Contains(foreign, e.Name())
}

// subfolders returns those that may hold a project.
func (p project) subfolders(depth int) (names []string) {
	entries, _ := os.ReadDir(string(p))
	for _, e := range entries {
		if mayHoldProject(e, depth) {
			names = append(names, e.Name())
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
