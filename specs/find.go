package specs

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

const taskDocument, testingDocument = "tasks.md", "testing-plan.md"

var (
	taskDocuments = []string{taskDocument, "tasks.yaml", "tasks.yml", "tasks.json"}
	// Where the tools keep a folder for each spec, and where they keep a file for each.
	specFolders = []string{"docs/specs", "specs", ".kiro/specs", ".specify/specs", "openspec/changes"}
	planFolders = []string{"docs/plans", "docs/superpowers/plans"}
)

// Find returns the task documents in the usual places under root.
func Find(root string) []string {
	found := find(root, taskDocuments...)
	for _, folder := range []string{".taskmaster/tasks", "tasks"} {
		if path := documentIn(filepath.Join(root, folder), "tasks.json"); path != "" {
			found = append(found, path)
			break
		}
	}
	for _, folder := range planFolders {
		found = append(found, matching(filepath.Join(root, folder), "*.md")...)
	}
	// Designs lie among the plans, and other programs have a tasks.json or a tasks.yaml of their own.
	return slices.DeleteFunc(found, func(path string) bool {
		if strings.EqualFold(filepath.Base(path), taskDocument) || filepath.Dir(path) != filepath.Clean(root) && filepath.Ext(path) != ".md" {
			return false
		}
		src, _ := readLimited(path)
		s := Parse(path, src)
		return len(s.Tasks) == 0 || filepath.Ext(path) == ".md" && s.Dialect != headings && s.Dialect != theLoop
	})
}

// FindTesting returns the testing plans in the usual places under root.
func FindTesting(root string) []string { return find(root, testingDocument) }

func find(root string, names ...string) []string {
	var found []string
	add := func(folder string) {
		if path := documentIn(folder, names...); path != "" {
			found = append(found, path)
		}
	}
	add(root)
	for _, parent := range specFolders {
		parent = filepath.Join(root, parent)
		add(parent)
		entries, _ := os.ReadDir(parent) // a folder that is not there holds no specs
		for _, entry := range entries {
			add(filepath.Join(parent, entry.Name()))
		}
	}
	return found
}

// documentIn returns the path of the file in folder with the first of the names, in any letter case; or "".
func documentIn(folder string, names ...string) string {
	entries, _ := os.ReadDir(folder)
	for _, name := range names {
		for _, entry := range slices.Backward(entries) { // lower case sorts last, and wins
			if !entry.IsDir() && strings.EqualFold(entry.Name(), name) {
				return filepath.Join(folder, entry.Name())
			}
		}
	}
	return ""
}

// matching returns the files at a path from a folder, which may have stars in it.
func matching(folder, pattern string) (paths []string) {
	if !strings.Contains(pattern, "*") {
		return strings.FieldsFunc(documentIn(filepath.Join(folder, filepath.Dir(pattern)), filepath.Base(pattern)), func(rune) bool { return false })
	}
	names, _ := fs.Glob(os.DirFS(folder), pattern)
	for _, name := range names {
		if info, err := os.Stat(filepath.Join(folder, name)); err == nil && info.Mode().IsRegular() {
			paths = append(paths, filepath.Join(folder, name))
		}
	}
	return paths
}
