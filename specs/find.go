package specs

import (
	"bytes"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

const (
	taskDocument    = "tasks.md"
	testingDocument = "testing-plan.md"
)

var taskDocuments = []string{taskDocument, "tasks.yaml", "tasks.yml", "tasks.json"}

// Find returns the task documents in the usual places under root.
func Find(root string) []string {
	found := find(root, taskDocuments...)
	for _, d := range dialects {
		if d.find != nil {
			found = append(found, d.find(root)...)
		}
	}
	return slices.DeleteFunc(found, func(path string) bool { return !isTaskDocument(root, path) })
}

// isTaskDocument reads a file unless its name and place say enough. Designs lie among
// the plans, and other programs keep a tasks.json or a tasks.yaml of their own at the root.
func isTaskDocument(root, path string) bool {
	isMarkdown := filepath.Ext(path) == ".md"
	atRoot := filepath.Dir(path) == filepath.Clean(root)
	if strings.EqualFold(filepath.Base(path), taskDocument) || !atRoot && !isMarkdown {
		return true
	}
	src, _ := readLimited(path)
	s := Parse(path, src)
	if slices.ContainsFunc(s.Diagnostics, isEncodingError) {
		// A plan that is refused for its zero bytes must still be found, so that loading it says why.
		// Its markup can be read without them, which tells it from a design or a binary file.
		s = Parse(path, bytes.ReplaceAll(src, []byte{0}, nil))
	}
	return len(s.Tasks) > 0 && (!isMarkdown || s.dialect().anyFileName)
}

func isEncodingError(d Diagnostic) bool { return d.Severity == Error && d.Code == "encoding" }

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
	for _, d := range dialects {
		for _, folder := range d.specFolders {
			parent := filepath.Join(root, folder)
			add(parent)
			entries, _ := os.ReadDir(parent) // A missing folder holds no specs.
			for _, entry := range entries {
				add(filepath.Join(parent, entry.Name()))
			}
		}
	}
	return found
}

// taskDocumentIn returns the task document of a folder that the user named, or "".
func taskDocumentIn(folder string) string {
	if path := documentIn(folder, taskDocuments...); path != "" {
		return path
	}
	if path := documentIn(filepath.Join(folder, "tasks"), "tasks.json"); path != "" {
		return path
	}
	return documentIn(folder, "plan.md")
}

// documentIn returns the path of the file in folder with the first of the names, in any letter case; or "".
func documentIn(folder string, names ...string) string {
	entries, _ := os.ReadDir(folder)
	for _, name := range names {
		for _, entry := range slices.Backward(entries) { // Lower case sorts last, and so is preferred.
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
		if path := documentIn(filepath.Join(folder, filepath.Dir(pattern)), filepath.Base(pattern)); path != "" {
			return []string{path}
		}
		return nil
	}
	names, _ := fs.Glob(os.DirFS(folder), pattern)
	for _, name := range names {
		if info, err := os.Stat(filepath.Join(folder, name)); err == nil && info.Mode().IsRegular() {
			paths = append(paths, filepath.Join(folder, name))
		}
	}
	return paths
}
