package specs

import (
	"cmp"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/loop/loop/specs/internal/markdown"
)

// A Requirement is an acceptance criterion, a non-functional requirement or an abuse case.
type Requirement struct {
	ID   string // Examples are "R1.2", "NFR3" and "abuse case 4".
	Text string // The text is on one line, without its number.
	File string
	Line int

	byPosition bool // The document gives it no number.
}

// IsAbuseCase reports whether the requirement says what must not be possible.
func (r Requirement) IsAbuseCase() bool { return strings.HasPrefix(r.ID, abusePrefix) }

// requirements is a requirements document.
type requirements struct {
	path  string
	text  map[string]string // This has the text of each id as it was written, also of an id that has parts.
	list  []Requirement
	named []string // These requirements have a name for an id.
	// titled has the user stories and the named requirements, each with its title for a text.
	titled []Requirement

	unnumbered map[string]int // This has the last number that was given, under each prefix, to a criterion without one.
}

var (
	requirementHeading = regexp.MustCompile(`(?i)^(?:(?:` + requirementsWords + `) ?|R|REQ-?)0*(\d+[a-z]?)\b`)
	requirementLead    = regexp.MustCompile(`^(?:\[.\] )?[*_]*(?:(R|AC|NFR|FR)(?:EQ)?-?0*(\d+[a-z]?(?:\.\d+)?)|(\d+\.\d+))\b[*_.:\s\p{Pd}]*`)
	// What stands under these headings is not a criterion, however it is numbered.
	asideHeading = regexp.MustCompile(`(?i)out of scope|non-goals|questions|^notes|assumptions|review comments|current behaviou?r`)
	isCriterion  = regexp.MustCompile(`\b(?:SHALL|MUST)\b|^(?:WHEN|IF|WHILE|WHERE)\b`)
	numberedList = regexp.MustCompile(`(?i)non-functional|acceptance criteria`)
	listPrefixes = map[string]string{"non-functional": "NFR", "acceptance criteria": "AC"}
	noCases      = regexp.MustCompile(`(?i)^[*_]*(?:none|n/a|not applicable)\b`)
	abuseHeading = regexp.MustCompile(`(?i)abuse[ -]cases?`)
	abuseLead    = regexp.MustCompile(`(?i)^[*_]*(?:\w+ )?abuse[ -]cases?[^.:]{0,30}[.:*_]*$|^[*_]+abuse[ -]cases?`)
)

// readRequirements indexes a document by id. R1.2 is item 2 under the heading
// "Requirement 1", unless an item carries that id itself.
func readRequirements(path string, doc *markdown.Document) requirements {
	r := requirements{path: path, text: map[string]string{}, unnumbered: map[string]int{}}
	prefix := "" // The ids of numbered items start with this.
	level := 0   // This is the level of the current requirement's heading.
	counts := true
	for i, top := range doc.Blocks {
		if top.Kind != markdown.Heading {
			before := len(r.list)
			r.readCriteria(doc, top, prefix)
			if !counts { // It is not listed, but can still be cited.
				r.list = r.list[:before]
			}
			continue
		}
		m := requirementHeading.FindStringSubmatch(cleanTitle(top.Text))
		counts = m != nil || top.Level == 1 || !asideHeading.MatchString(cleanTitle(top.Text))
		if m != nil {
			r.add(Requirement{ID: "R" + m[1], Text: cleanTitle(top.Text), Line: top.Line}, doc.SectionText(i))
			prefix = "R" + m[1] + "."
			level = top.Level
		} else if level == 0 || top.Level <= level {
			prefix = listPrefixes[strings.ToLower(numberedList.FindString(top.Text))]
			level = 0
		}
	}
	r.readAbuseCases(doc, doc.Blocks)
	wholes := map[string]bool{}
	for _, c := range r.list {
		if whole, _, isPart := strings.Cut(c.ID, "."); isPart {
			wholes[whole] = true
		}
	}
	r.list = slices.DeleteFunc(r.list, func(c Requirement) bool { return wholes[c.ID] || strings.HasPrefix(c.Text, "~~") })
	return r
}

func (r *requirements) add(c Requirement, written string) {
	c.File = r.path
	c.Text = markdown.OneLine(c.Text)
	if r.text[c.ID] == "" {
		r.text[c.ID] = strings.TrimSpace(written)
		r.list = append(r.list, c)
	}
}

// readCriteria takes what has an id, or else a list item by its number. What is nested in one is a part of it.
func (r *requirements) readCriteria(doc *markdown.Document, b *markdown.Block, prefix string) {
	text := leadOf(b)
	if t, isTable := b.Table(); isTable {
		for _, row := range t.Rows {
			if id, rest := leadingID(row.Cell(0)); id != "" && rest == "" {
				r.add(Requirement{ID: id, Text: row.Cell(1), Line: row.Line}, doc.Lines(row.Line, row.Line))
			}
		}
		return
	}
	switch id, _ := leadingID(text); {
	case b.Kind == markdown.Fence, abuseLead.MatchString(text):
		return
	case id != "":
		r.readLines(doc, b)
	case b.Number > 0 && prefix != "":
		r.add(Requirement{ID: prefix + strconv.Itoa(b.Number), Text: text, Line: b.Line}, doc.Lines(b.Line, b.End))
	case b.Kind == markdown.Item && prefix != "" && isCriterion.MatchString(text):
		n := r.unnumbered[prefix] + 1
		for r.text[prefix+strconv.Itoa(n)] != "" {
			n++
		}
		r.unnumbered[prefix] = n
		r.add(Requirement{ID: prefix + strconv.Itoa(n), Text: text, Line: b.Line}, doc.Lines(b.Line, b.End))
	default:
		for _, child := range b.Children {
			r.readCriteria(doc, child, prefix)
		}
		return
	}
	for _, child := range b.Children[min(1, len(b.Children)):] {
		r.readCriteria(doc, child, "")
	}
}

// readLines takes a block that opens with an id. "1.1 WHEN …" makes no list, so a paragraph may hold several.
func (r *requirements) readLines(doc *markdown.Document, b *markdown.Block) {
	lines := strings.Split(leadOf(b), "\n")
	last := b.End
	var found []Requirement
	var ends []int
	for i, line := range slices.Backward(lines) {
		id, rest := leadingID(line)
		startsSentence := b.Kind == markdown.Paragraph && rest != "" && rest[0] < 'a'
		if id != "" && (i == 0 || startsSentence) {
			found = append(found, Requirement{ID: id, Text: rest + " " + strings.Join(lines[i+1:], " "), Line: b.Line + i})
			ends = append(ends, last)
			lines = lines[:i]
			last = b.Line + i - 1
		}
	}
	for i, c := range slices.Backward(found) {
		r.add(c, doc.Lines(c.Line, ends[i]))
	}
}

func leadingID(text string) (id, rest string) {
	m := requirementLead.FindStringSubmatch(text)
	if m == nil {
		return "", text
	}
	rest = text[len(m[0]):]
	// A bare number like 1.2 is an id only before a criterion, or by itself.
	if m[3] != "" && rest != "" && !isCriterion.MatchString(rest) {
		return "", text
	}
	return cmp.Or(m[1], "R") + m[2] + m[3], rest
}

func leadOf(b *markdown.Block) string {
	if b.Kind == markdown.Item {
		return b.Children[0].Text
	}
	return b.Text
}

// readAbuseCases takes the list under a heading or a lead that announces them, and a table's column of them.
func (r *requirements) readAbuseCases(doc *markdown.Document, blocks []*markdown.Block) {
	announced := false
	count := 0
	for _, b := range blocks {
		t, isTable := b.Table()
		switch column := t.Column(abuseHeading); {
		case b.Kind == markdown.Heading:
			announced = b.Level > 1 && abuseHeading.MatchString(b.Text)
			count = 0
		case isTable && column >= 0:
			for i, row := range t.Rows {
				c := Requirement{ID: abusePrefix + strconv.Itoa(i+1), Text: row.Cell(column), Line: row.Line, byPosition: true}
				r.add(c, doc.Lines(row.Line, row.Line))
			}
		case b.Kind == markdown.Paragraph && abuseLead.MatchString(b.Text):
			announced = true
			count = 0
		case b.Kind == markdown.Item && announced:
			count++
			if !noCases.MatchString(leadOf(b)) {
				c := Requirement{ID: abusePrefix + strconv.Itoa(cmp.Or(b.Number, count)), Text: leadOf(b), Line: b.Line, byPosition: b.Number == 0}
				r.add(c, doc.Lines(b.Line, b.End))
			}
		default:
			announced = announced && count == 0
			r.readAbuseCases(doc, b.Children)
		}
	}
}

// lookUp returns the text of an id, or "".
func (r requirements) lookUp(id string) string {
	return cmp.Or(r.text[id], r.text[strings.Replace(id, "AC", "R", 1)])
}

func (r requirements) citedBy(t Task) []Excerpt {
	var cited []Excerpt
	named := setOf(t.Requirements)
	for _, id := range t.Requirements {
		whole, _, isPart := strings.Cut(id, ".")
		if text := r.lookUp(id); text != "" && (!isPart || !named[whole]) {
			cited = append(cited, Excerpt{fmt.Sprintf("%s, %s", filepath.Base(r.path), id), text})
		}
	}
	return cited
}

// namedBy returns the requirements that have a name for an id, and whose name the task uses.
func (r requirements) namedBy(t Task) []string {
	if len(r.named) == 0 {
		return nil
	}
	text := strings.ToLower(t.Text + "\n" + t.Group)
	return slices.DeleteFunc(slices.Clone(r.named), func(name string) bool { return !strings.Contains(text, strings.ToLower(name)) })
}
