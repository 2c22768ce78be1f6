package specs

import (
	"regexp"
	"strings"
	"sync"

	"github.com/loop/loop/specs/internal/markdown"
	"github.com/loop/loop/specs/internal/saved"
)

// A document is a file's content, in the forms that readers take it in.
type document struct {
	text string
	*markdown.Document
	counted func() census
}

func documentOf(src []byte) *document {
	d := &document{text: saved.Text(src), Document: markdown.Scan(src)}
	d.counted = sync.OnceValue(d.census)
	return d
}

// A census counts what tells the dialects apart.
type census struct {
	boxes, numbered, dotted, padded int // all; with an id; with one like 1.2; with one like T001
	identified                      int // like numbered, and not only among the first
	bare                            int // boxes at the margin without an id
	startsBare                      bool
	grouped                         bool   // some box has others under its id
	last                            string // id
	marked                          bool   // some task is marked as parallel
	headingTasks, paddedHeadings    int
	steps                           bool // a line opens like "**Step 1:" or "Run:"
	fields, ownFields               int  // that the-loop has; those of them that other tools' authors never borrow
	kiroSigns, kiroHints, drawn     bool
}

var (
	paddedID     = regexp.MustCompile(`^T\d{3}`)
	dependsField = regexp.MustCompile(`(?i)(?:^|[_*·.—] ?)(?:depends[ -](?:up)?on|blocked by|dependenc(?:y|ies)|deps)[_*]* ?[:：]`)
	ownField     = regexp.MustCompile(`(?i)(?:^|[_*·.—] ?)(?:kind|sub-task of|finding of)[_*]* ?[:：]|(?:^|\s)_test[_*]*[:：]`)
	kiroField    = regexp.MustCompile(`(?i)^[_*]*(?:boundary|depends)[_*]*[:：]`)
	kiroHint     = regexp.MustCompile(`(?i)^(?:[_*]*(?:` + requirementsWords + `)[_*]*[:：][_* ]*\d|implementation plan)`)
	stepLine     = regexp.MustCompile("^(?:\\*\\*\\pL+ \\d+(?:\\.\\d+)?[:：]|Run: `)")
)

// mostCounted boxes say enough of a document.
const mostCounted = 500

func (d *document) census() (c census) {
	for _, l := range d.LineByLine() {
		switch {
		case l.Kind == markdown.Fence:
			c.kiroSigns = c.kiroSigns || strings.Contains(l.Text, `"waves"`)
			c.drawn = c.drawn || l.Language == "mermaid"
		case l.Kind == markdown.Heading:
			c.countHeading(l)
		case isBox(l):
			c.countBox(l)
		}
		if l.Kind <= markdown.Item && c.numbered < mostCounted && strings.ContainsAny(l.Text, ":：") {
			c.countLabels(l)
		}
	}
	return c
}

func (c *census) countHeading(l markdown.Line) {
	c.kiroHints = c.kiroHints || kiroHint.MatchString(l.Text)
	c.drawn = c.drawn || checkpointSection.MatchString(l.Text) || strings.Contains(l.Text, "DAG")
	if taskHeading.MatchString(l.Text) {
		c.headingTasks++
	} else if h := readPaddedHeading(l); h.id != "" {
		c.paddedHeadings++
		c.marked = c.marked || h.parallel
	}
}

func (c *census) countBox(l markdown.Line) {
	h := readBoxHead(l)
	c.boxes++
	if h.id == "" {
		c.startsBare = c.startsBare || c.boxes == 1
		if l.Indent == 0 {
			c.bare++
		}
		return
	}
	c.identified++
	if c.numbered >= mostCounted {
		return
	}
	c.numbered++
	if parent := parentID(h.id); parent != "" {
		c.dotted++
		c.grouped = c.grouped || c.last == parent && !strings.Contains(parent, ".")
	}
	c.last = h.id
	if paddedID.MatchString(h.id) {
		c.padded++
	}
	c.marked = c.marked || h.parallel
	c.kiroSigns = c.kiroSigns || isDigit(h.id[0]) && (h.parallel || h.optionalMark)
}

func (c *census) countLabels(l markdown.Line) {
	c.steps = c.steps || l.Kind != markdown.Heading && l.Indent == 0 && stepLine.MatchString(l.Text) && !taskHeading.MatchString(l.Text)
	switch {
	case c.boxes+c.headingTasks+c.paddedHeadings == 0:
	case mentions(l.Text, "kind", "task of", "finding of", "_test") && ownField.MatchString(l.Text):
		c.fields = c.fields + 1
		c.ownFields = c.ownFields + 1
	case mentions(l.Text, "dep", "blocked") && dependsField.MatchString(l.Text):
		c.fields++
	case kiroField.MatchString(l.Text) || kiroHint.MatchString(l.Text):
		c.kiroHints = true
	}
}

// unnumbered reports whether the boxes have no ids, but for a few whose first word only looks like one.
func (c census) unnumbered() bool {
	return c.numbered == 0 || c.startsBare && 2*c.identified < c.bare && c.padded+c.fields == 0 && !c.grouped
}
