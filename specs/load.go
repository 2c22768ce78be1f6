package specs

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Options say how a task document is read. With none, that follows from its content.
type Options struct {
	Dialect string `json:"dialect,omitempty"` // one of [Dialects]
	Tag     string `json:"tag,omitempty"`     // of Task Master's; without it, the current one
	Eager   bool   `json:"eager,omitempty"`   // drop the order that is only implied between tasks that name different files
}

// Load reads the spec at path, a task document or a folder that holds one.
// The error is about the files; faults in their content are diagnostics.
func Load(path string) (*Spec, error) { return Options{}.Load(path) }

// Parse reads a task document from memory. The path only names it.
func Parse(path string, src []byte) *Spec { return Options{}.Parse(path, src) }

// Load is [Load] with options.
func (o Options) Load(path string) (*Spec, error) {
	if _, err := dialectNamed(cmp.Or(o.Dialect, theLoop)); err != nil {
		return nil, err
	}
	info, err := os.Stat(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%s: %w; name a task document, or a folder with a %s", path, fs.ErrNotExist, taskDocument)
	} else if err != nil {
		return nil, err
	}
	if folder := path; info.IsDir() {
		path = cmp.Or(documentIn(folder, taskDocuments...), documentIn(filepath.Join(folder, "tasks"), "tasks.json"), documentIn(folder, "plan.md"))
		if path == "" {
			return nil, fmt.Errorf(`%s has no %s; name the task document itself, or have one written with "loop draft %[1]s"`, folder, taskDocument)
		}
	}
	src, err := readLimited(path)
	if err != nil {
		return nil, err
	}
	if o.Tag == "" && filepath.Ext(path) == ".json" {
		o.Tag = currentTag(path)
	}
	s := o.Parse(path, src)
	return s, s.readCompanions()
}

// Parse is [Parse] with options.
func (o Options) Parse(path string, src []byte) *Spec {
	s := &Spec{Name: nameOf(path), Path: path, Dialect: cmp.Or(o.Dialect, theLoop), Options: o, src: src}
	d := s.admit(path, src)
	if d == nil {
		return s
	}
	s.Detected = o.Dialect == ""
	if s.Detected {
		s.Dialect = d.detect(path)
	}
	dialect, _ := dialectNamed(s.Dialect)
	s.Dialect, s.Options.Dialect = dialect.name, dialect.name
	documentType := readFrontMatter(s, d)
	if documentType == "" || documentType == "tasks" || s.Dialect == theLoop || s.Dialect == checklist || d.counted().numbered+d.counted().headingTasks > 0 || !s.Detected {
		dialect.read(s, d)
	}
	s.checkSize()
	switch {
	case len(s.Tasks) == 0 && !s.Has(Error):
		s.reportNoTasks(documentType)
	case s.Dialect != theLoop && s.Dialect != taskMaster && s.Dialect != plainYAML:
		s.warnOfStrays(d)
	}
	s.vetCommands(refuseHarm)
	s.checkCycles()
	if o.Eager {
		s.eager()
	}
	slices.SortStableFunc(s.Diagnostics, func(a, b Diagnostic) int { return a.Line - b.Line })
	return s
}

// Reread returns the spec as other options give it, from the same documents.
func (s *Spec) Reread(o Options) *Spec {
	if o == s.Options {
		return s
	}
	again := o.Parse(s.Path, s.src)
	again.Detected = s.Detected && again.Dialect == s.Dialect
	again.trace(s.companions)
	return again
}

func (s *Spec) reportNoTasks(documentType string) {
	draft := fmt.Sprintf(`have them written with "loop draft %s"`, s.Path)
	switch {
	case documentType != "" && documentType != "tasks":
		s.report(Error, "no-tasks", 1, "no tasks: the front matter says that this is a %s document; name the %s beside it, or %s", documentType, taskDocument, draft)
	case s.Dialect == taskMaster || s.Dialect == plainYAML:
		s.report(Error, "no-tasks", 1, `no tasks; list them under "tasks", each with an "id" and a "title"`)
	case !s.Detected:
		s.report(Error, "no-tasks", 1, "no tasks in the dialect %s; name another, or none", s.Dialect)
	default:
		s.report(Error, "no-tasks", 1, `no tasks; write each as a box, as in "- [ ] 1. Title", or %s`, draft)
	}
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

// LoadTesting reads a spec that has a testing plan. That is written before the tasks, so they need not be there yet.
func LoadTesting(path string) (*Spec, error) {
	if strings.EqualFold(filepath.Base(path), testingDocument) {
		path = filepath.Dir(path)
	}
	s, err := Load(path)
	if err != nil && documentIn(path, taskDocuments...) == "" && documentIn(path, testingDocument) != "" {
		s = &Spec{Path: filepath.Join(path, taskDocument), Dialect: theLoop}
		s.Name, err = nameOf(s.Path), s.readCompanions()
	}
	if err == nil && s.Testing == nil {
		return nil, fmt.Errorf("%s has no %s; write one, with a table of how the work is tested", filepath.Dir(s.Path), testingDocument)
	}
	return s, err
}
