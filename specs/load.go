package specs

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/loop/loop/specs/internal/markdown"
)

// A reader understands one dialect of task document.
type reader interface {
	dialect() string
	// recognises reports whether src is written in this dialect.
	recognises(src []byte) bool
	// read fills in the spec's tasks, edges and checkpoints.
	read(s *Spec, src []byte)
	// tick marks the tasks with these ids as done, in place.
	tick(src []byte, ids map[string]bool)
	// addSubTask returns src with a sub-task added, or as it is if it cannot be.
	addSubTask(src []byte, parent, id, title string) []byte
}

// readers are asked in order, and the last takes whatever is left.
// A new dialect is one more entry here.
var readers = []reader{theLoop{}}

func readerFor(src []byte) reader {
	return readers[slices.IndexFunc(readers, func(r reader) bool { return r.recognises(src) })]
}

const taskDocument = "tasks.md"

// Load reads the spec at path, a task document or a folder that holds one.
// The error is about the files; faults in their content are diagnostics.
func Load(path string) (*Spec, error) {
	info, err := os.Stat(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%s: %w; name a task document, or a folder with a %s", path, fs.ErrNotExist, taskDocument)
	} else if err != nil {
		return nil, err
	}
	if info.IsDir() {
		folder := path
		if path = documentIn(folder, taskDocument); path == "" {
			return nil, fmt.Errorf("%s has no %s; name the task document itself", folder, taskDocument)
		}
	}
	src, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	s := Parse(path, src)
	return s, s.readCompanions()
}

// Parse reads a task document from memory. The path only names it.
func Parse(path string, src []byte) *Spec {
	r := readerFor(src)
	s := &Spec{Name: nameOf(path), Path: path, Dialect: r.dialect(), src: src}
	r.read(s, src)
	s.checkCycles()
	slices.SortStableFunc(s.Diagnostics, func(a, b Diagnostic) int { return a.Line - b.Line })
	return s
}

// Tick returns the task document src with the given tasks marked as done. A
// tick changes one byte. An id that is unknown, ticked or has no box changes none.
func Tick(src []byte, ids ...string) []byte {
	wanted := make(map[string]bool, len(ids))
	for _, id := range ids {
		wanted[id] = true
	}
	ticked := slices.Clone(src)
	readerFor(src).tick(ticked, wanted)
	return ticked
}

// Find returns the task documents in the usual places under root.
func Find(root string) []string {
	var found []string
	add := func(folder string) {
		if path := documentIn(folder, taskDocument); path != "" {
			found = append(found, path)
		}
	}
	add(root)
	for _, parent := range []string{"docs/specs", "specs"} {
		parent = filepath.Join(root, parent)
		add(parent)
		entries, _ := os.ReadDir(parent) // a folder that is not there holds no specs
		for _, entry := range entries {
			add(filepath.Join(parent, entry.Name()))
		}
	}
	return found
}

// documentIn returns the path of the file in folder with that name in any letter case, or "".
func documentIn(folder, name string) string {
	entries, _ := os.ReadDir(folder)
	for _, entry := range slices.Backward(entries) { // lower case sorts last, and wins
		if !entry.IsDir() && strings.EqualFold(entry.Name(), name) {
			return filepath.Join(folder, entry.Name())
		}
	}
	return ""
}

func nameOf(path string) string {
	name := strings.TrimSuffix(filepath.Base(path), filepath.Ext(path))
	if !strings.EqualFold(name, "tasks") {
		return name
	}
	if abs, err := filepath.Abs(path); err == nil {
		path = abs
	}
	return filepath.Base(filepath.Dir(path))
}

// A source is a document beside the task document, which tasks cite.
type source interface {
	citedBy(t Task) []Excerpt
}

func (s *Spec) readCompanions() error {
	var sources []source
	for _, name := range []string{"requirements.md", "bugfix.md", "design.md", "testing-plan.md"} {
		path := documentIn(filepath.Dir(s.Path), name)
		if path == "" || path == filepath.Clean(s.Path) {
			continue
		}
		src, err := os.ReadFile(path)
		if err != nil {
			return err
		}
		s.Companions = append(s.Companions, path)
		switch name {
		case "requirements.md", "bugfix.md":
			sources = append(sources, readRequirements(name, markdown.Parse(src)))
		case "design.md":
			sources = append(sources, readDesign(name, markdown.Parse(src)))
		}
	}
	for i := range s.Tasks {
		for _, source := range sources {
			s.Tasks[i].Cited = append(s.Tasks[i].Cited, source.citedBy(s.Tasks[i])...)
		}
	}
	return nil
}
