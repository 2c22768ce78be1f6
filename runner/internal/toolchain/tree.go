package toolchain

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/loop/loop/runner/internal/sys/shell"
)

// A Tree is the files of a commit, or of a folder. Paths are from its root, with slashes.
type Tree interface {
	// List returns the names in a folder, in order. Those of folders end in a slash. A folder that is not there has none.
	List(dir string) ([]string, error)
	// Read returns a file's content, or nil if there is no such file.
	Read(file string) ([]byte, error)
}

// OnDisk is the Tree of the folder at that path. What cannot be read counts as not there.
type OnDisk string

// List implements [Tree].
func (root OnDisk) List(dir string) ([]string, error) {
	entries, _ := os.ReadDir(filepath.Join(string(root), dir))
	var names []string
	for _, e := range entries {
		if e.IsDir() {
			names = append(names, e.Name()+"/")
		} else {
			names = append(names, e.Name())
		}
	}
	return names, nil
}

// Read implements [Tree].
func (root OnDisk) Read(file string) ([]byte, error) {
	content, _ := os.ReadFile(filepath.Join(string(root), file))
	return content, nil
}

// A scan reads a tree, each part once, and keeps its first error, so that those who ask it need not check each answer.
type scan struct {
	tree  Tree
	lists map[string][]string
	texts map[string]string
	err   error
}

func newScan(tree Tree) *scan {
	return &scan{tree: tree, lists: map[string][]string{}, texts: map[string]string{}}
}

// A folder is a place in a scan.
type folder struct {
	*scan
	dir string
}

func (s *scan) root() folder { return folder{s, "."} }

func (f folder) sub(name string) folder { return folder{f.scan, path.Join(f.dir, name)} }

func (f folder) names() []string {
	names, known := f.lists[f.dir]
	if !known {
		var err error
		names, err = f.tree.List(f.dir)
		f.err = cmp.Or(f.err, err)
		f.lists[f.dir] = names
	}
	return names
}

// read returns the text of files, one after another. Editors on Windows may put a byte order mark before one.
func (f folder) read(files ...string) string {
	var texts []string
	for _, file := range files {
		file = path.Join(f.dir, file)
		text, known := f.texts[file]
		if !known {
			content, err := f.tree.Read(file)
			f.err = cmp.Or(f.err, err)
			text = strings.TrimPrefix(string(content), "\ufeff")
			f.texts[file] = text
		}
		texts = append(texts, text)
	}
	return strings.Join(texts, "\n")
}

// find returns the paths of the files and folders that match a pattern, in which any part may have wildcards.
func (f folder) find(pattern string) []string {
	first, rest, nested := strings.Cut(pattern, "/")
	var found []string
	for _, entry := range f.names() {
		name, isFolder := strings.CutSuffix(entry, "/")
		switch {
		case !isNamed(name, []string{first}):
		case !nested:
			found = append(found, name)
		case isFolder:
			for _, below := range f.sub(name).find(rest) {
				found = append(found, path.Join(name, below))
			}
		}
	}
	return found
}

// has reports whether anything matches one of the patterns.
func (f folder) has(patterns ...string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool { return len(f.find(pattern)) > 0 })
}

// hasBelow reports whether a file at any depth has a name that matches. It passes over what is hidden, installed or test data.
func (f folder) hasBelow(patterns ...string) bool {
	return f.hasFile(func(file string) bool { return isNamed(file, patterns) })
}

// hasFile is like hasBelow, for any test of a file's path.
func (f folder) hasFile(is func(file string) bool) bool {
	return slices.ContainsFunc(f.names(), func(entry string) bool {
		name, isFolder := strings.CutSuffix(entry, "/")
		if !isFolder {
			return is(path.Join(f.dir, name))
		}
		passedOver := name[0] == '.' || IsToolFolder(name) || IsFixture(entry)
		return !passedOver && f.sub(name).hasFile(is)
	})
}

// projectFolders returns the subfolders that may hold a project. A checkout within the checkout is somebody else's.
func (f folder) projectFolders() []folder {
	depth := 0
	if f.dir != "." {
		depth = strings.Count(f.dir, "/") + 1
	}
	var folders []folder
	for _, entry := range f.names() {
		name, isFolder := strings.CutSuffix(entry, "/")
		if isFolder && mayHoldProject(name, depth) && !f.sub(name).has(".git") {
			folders = append(folders, f.sub(name))
		}
	}
	return folders
}

const maxProjectDepth = 2

// mayHoldProject reports whether a folder, within one at some depth, may have a project that is the repository's own work.
func mayHoldProject(name string, depth int) bool {
	foreign := []string{"third_party", "testdata", "fixtures", "example", "examples", "doc", "docs", "test", "tests"}
	isHidden := strings.ContainsAny(name[:1], "._-")
	if depth >= maxProjectDepth || isHidden {
		return false
	}
	return !isGenerated(name) && !slices.Contains(foreign, name)
}

// isGenerated reports whether a folder of that name is usually made by a tool.
func isGenerated(name string) bool { return name == "build" || name == "dist" || IsToolFolder(name) }

// ciMentions reports whether the repository's CI or its pre-commit settings have a text in them.
func (f folder) ciMentions(text string) bool {
	root := f.root()
	files := append(root.find(".github/workflows/*.y*ml"), ".gitlab-ci.yml", ".pre-commit-config.yaml")
	return strings.Contains(root.read(files...), text)
}

// command returns a command that runs in the folder.
func (f folder) command(text string) string {
	if f.dir == "." {
		return text
	}
	return "cd " + shell.Quote(f.dir) + " && " + text
}

// within reports whether a path is a folder, or lies below it.
func within(dir, file string) bool { return dir == "." || strings.HasPrefix(file+"/", dir+"/") }

// CheckUntested is for a commit without a suite. It returns an error unless the checkout at root is as untested as that.
func CheckUntested(root string) error {
	if suite := Suite(root, nil); len(suite) > 0 {
		return fmt.Errorf("your checkout is tested by `%s`, and its last commit is not. Commit what is missing", suite[0])
	}
	if tested, _ := HasTests(OnDisk(root)); tested { // A folder's tree has no errors.
		return errors.New(`the project has tests, and no test runner was found; ` +
			`name the command that runs them as "suite" under "test" in loop.yaml ("loop init" writes one)`)
	}
	return nil
}

// HasTests reports whether a tree has a file that is named as one of tests.
func HasTests(tree Tree) (bool, error) {
	s := newScan(tree)
	found := s.root().hasFile(isFileOfTests)
	return found, s.err
}

func (f folder) isFile(file string) bool {
	return filepath.IsLocal(file) && slices.Contains(f.sub(path.Dir(file)).names(), path.Base(file))
}
