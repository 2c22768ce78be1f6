package specs

import (
	"math"
	"path/filepath"
	"slices"
	"strings"
)

// companions are the documents beside a task document. Any may be missing.
type companions struct {
	paths        []string
	requirements []requirements
	design       *design
	testing      *TestingPlan
	order        orderFile
	context      []Excerpt // Every task is shown these.
	references   []Excerpt // A task is shown only its own parts of these whole documents.
}

// A companion is a kind of document that belongs to a task document.
type companion struct {
	// The pattern is a glob from the task document's folder.
	pattern string
	read    func(c *companions, f companionFile)
}

// A companionFile is a file that a companion's pattern has matched.
type companionFile struct {
	*document
	name string // This is its path from the task document's folder.
}

func (f companionFile) excerpt() Excerpt {
	return Excerpt{f.name, strings.TrimSpace(f.Lines(1, math.MaxInt))}
}

// maxCompanions is how many files one pattern may match.
const maxCompanions = 50

func (s *Spec) readCompanions() error {
	var c companions
	folder := filepath.Dir(s.Path)
	size := 0
	for _, kind := range append(slices.Clip(s.dialect().companions), companion{placerOf(s).orderFileName(), asOrder}) {
		paths := matching(folder, kind.pattern)
		for _, path := range paths[:min(len(paths), maxCompanions)] {
			if path == filepath.Clean(s.Path) {
				continue
			}
			src, err := readLimited(path)
			if err != nil {
				return err
			}
			size += len(src)
			if size > maxDocumentBytes && len(src) <= maxDocumentBytes {
				s.reportIn(path, Error, "limit", 1,
					"with this one, the documents beside the tasks are larger than %d MB; split the spec", maxDocumentBytes>>20)
				return nil
			}
			if d := s.scanDocument(path, src); d != nil {
				name, _ := filepath.Rel(folder, path)
				c.paths = append(c.paths, path)
				kind.read(&c, companionFile{d, filepath.ToSlash(name)})
			}
		}
	}
	s.trace(c)
	return nil
}

func asTestingPlan(c *companions, f companionFile) {
	c.testing = readTestingPlan(f.path, f.Parsed())
}

func asRequirements(c *companions, f companionFile) {
	c.requirements = append(c.requirements, readRequirements(f.path, f.Parsed()))
}

func asContext(c *companions, f companionFile) {
	c.context = append(c.context, f.excerpt())
}

func asReference(c *companions, f companionFile) {
	if filepath.Ext(f.name) == ".md" {
		c.references = append(c.references, f.excerpt())
	}
}

// asContextDesign reads a design that every task is shown.
func asContextDesign(c *companions, f companionFile) {
	c.design = readDesign(f.name, f.Parsed())
	asContext(c, f)
}

// asReferenceDesign reads a design of which a task is shown only the parts that concern it.
func asReferenceDesign(c *companions, f companionFile) {
	c.design = readDesign(f.name, f.Parsed())
	c.references = append(c.references, f.excerpt())
}
