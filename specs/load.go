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

// Options say how a task document is read. The zero value detects that from its content.
type Options struct {
	// Dialect is one of [Dialects].
	Dialect string `json:"dialect,omitempty"`
	// Tag chooses a task list of Task Master's. The default is its current one.
	Tag string `json:"tag,omitempty"`
	// Eager drops the order that is only implied between tasks that name different files.
	Eager bool `json:"eager,omitempty"`
}

// Load reads the spec at path, a task document or a folder that holds one.
// The error is about the files; problems in their content are diagnostics.
func Load(path string) (*Spec, error) { return Options{}.Load(path) }

// Parse reads a task document from memory. The path only names it.
func Parse(path string, src []byte) *Spec { return Options{}.Parse(path, src) }

// Load is [Load] with options.
func (o Options) Load(path string) (*Spec, error) {
	if _, err := dialectNamed(cmp.Or(o.Dialect, OwnDialect)); err != nil {
		return nil, err
	}
	info, err := os.Stat(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%s: %w; name a task document, or a folder with a %s", path, fs.ErrNotExist, taskDocument)
	}
	if err != nil {
		return nil, err
	}
	if info.IsDir() {
		folder := path
		path = taskDocumentIn(folder)
		if path == "" {
			return nil, fmt.Errorf(`%s has no %s; name the task document itself, or have one written with "loop draft %[1]s"`,
				folder, taskDocument)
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
	s := &Spec{Name: nameOf(path), Path: path, Dialect: cmp.Or(o.Dialect, OwnDialect), Options: o, src: src}
	d := s.scanDocument(path, src)
	if d == nil {
		return s
	}
	s.Detected = o.Dialect == ""
	dialect := s.dialect()
	if s.Detected {
		dialect = d.detect()
	}
	s.Dialect = dialect.name
	s.Options.Dialect = dialect.name
	r := &reader{spec: s, doc: d}
	r.read(dialect)
	if o.Eager {
		r.dropImpliedOrder()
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
		s = &Spec{Path: filepath.Join(path, taskDocument), Dialect: OwnDialect}
		s.Name = nameOf(s.Path)
		err = s.readCompanions()
	}
	if err == nil && s.Testing == nil {
		return nil, fmt.Errorf("%s has no %s; write one, with a table of how the work is tested", filepath.Dir(s.Path), testingDocument)
	}
	return s, err
}
