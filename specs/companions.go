package specs

import (
	"cmp"
	"fmt"
	"math"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/loop/loop/specs/internal/markdown"
)

// companions are the documents beside a task document. Any may be missing.
type companions struct {
	paths        []string
	requirements []requirements
	design       *design
	testing      *TestingPlan
	context      []Excerpt // for every task, in a dialect whose tasks cite nothing
	references   []Excerpt // whole documents, of which a task is shown only its own parts
}

const mostCompanions = 50 // that one pattern finds

func (s *Spec) readCompanions() error {
	var c companions
	dialect, _ := dialectNamed(s.Dialect)
	folder, size := filepath.Dir(s.Path), 0
	for _, pattern := range dialect.companions {
		paths := matching(folder, pattern)
		for _, path := range paths[:min(len(paths), mostCompanions)] {
			if path == filepath.Clean(s.Path) {
				continue
			}
			src, err := readLimited(path)
			if err != nil {
				return err
			}
			size += len(src)
			if size > largest && len(src) <= largest {
				message := fmt.Sprintf("with this one, the documents beside the tasks are larger than %d MB; split the spec", largest>>20)
				s.Diagnostics = append(s.Diagnostics, Diagnostic{Error, "limit", path, 1, message})
				return nil
			}
			if d := s.admit(path, src); d != nil {
				name, _ := filepath.Rel(folder, path)
				c.read(s.Dialect, pattern, path, filepath.ToSlash(name), d.Document)
			}
		}
	}
	s.trace(c)
	return nil
}

var planSummary = regexp.MustCompile(`(?i)summary|technical context|structure`)

func (c *companions) read(dialect, pattern, path, name string, doc *markdown.Document) {
	whole := Excerpt{name, strings.TrimSpace(doc.Lines(1, math.MaxInt))}
	c.paths = append(c.paths, path)
	switch pattern {
	case testingDocument:
		c.testing = readTestingPlan(path, doc.Parsed())
	case "requirements.md", "bugfix.md":
		c.requirements = append(c.requirements, readRequirements(path, doc.Parsed()))
	case "spec.md":
		r := readRequirements(path, doc.Parsed())
		r.readStories(doc)
		c.requirements = append(c.requirements, r)
	case "design.md":
		c.design = readDesign(name, doc.Parsed())
		if dialect == theLoop || dialect == plainYAML {
			c.references = append(c.references, whole)
		} else {
			c.context = append(c.context, whole)
		}
	case "plan.md":
		c.readPlan(whole)
	case "data-model.md", "research.md", "contracts/*":
		if filepath.Ext(name) == ".md" {
			c.references = append(c.references, whole)
		}
	case "specs/*/spec.md":
		c.requirements, c.context = append(c.requirements, readNamedRequirements(path, doc.Parsed())), append(c.context, whole)
	case "proposal.md", "../docs/prd.txt", "../docs/prd.md":
		c.context = append(c.context, whole)
	}
}

// readPlan takes what Spec Kit's plan says of the whole project for every task.
func (c *companions) readPlan(plan Excerpt) {
	c.references = append(c.references, plan)
	doc := markdown.Fragment(WithoutTemplate(plan.Text)).Parsed()
	for i, s := range readDesign(plan.Source, doc).sections {
		general := i == 0 || planSummary.MatchString(s.title) && len(c.context) < mostContexts
		if general && !slices.ContainsFunc(c.context, func(e Excerpt) bool { return strings.Contains(e.Text, s.text) }) {
			c.context = append(c.context, Excerpt{plan.Source + ", " + s.title, s.text})
		}
	}
}

// readStories lets Spec Kit's tasks cite a user story, with its acceptance scenarios.
func (r *requirements) readStories(doc *markdown.Document) {
	for i, b := range doc.Blocks {
		if m := storyName.FindStringSubmatch(b.Text); m != nil && b.Kind == markdown.Heading && b.Level > 1 {
			r.text["US"+m[1]] = cmp.Or(r.text["US"+m[1]], doc.SectionText(i))
		}
	}
}

var namedRequirementHeading = regexp.MustCompile(`(?i)^requirement\s*[:：]\s*(.+)`)

// readNamedRequirements reads OpenSpec's, which have names for ids. A task cites one by using its name.
func readNamedRequirements(path string, doc *markdown.Document) requirements {
	r := requirements{path: path, text: map[string]string{}}
	for i, b := range doc.Blocks {
		if m := namedRequirementHeading.FindStringSubmatch(cleanTitle(b.Text)); m != nil && b.Kind == markdown.Heading && len(r.named) < maxRange {
			r.text[m[1]], r.named = doc.SectionText(i), append(r.named, m[1])
		}
	}
	return r
}

func (r requirements) namedBy(t Task) []string {
	if len(r.named) == 0 {
		return nil
	}
	text := strings.ToLower(t.Text + "\n" + t.Group)
	return slices.DeleteFunc(slices.Clone(r.named), func(name string) bool { return !strings.Contains(text, strings.ToLower(name)) })
}
