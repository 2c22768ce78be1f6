package specs

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/loop/loop/specs/internal/markdown"
)

// checklist is the dialect of a design or an issue whose only tasks are its acceptance criteria.
var checklist = &dialect{
	name:                "checklist",
	detect:              detectChecklist,
	read:                readChecklist,
	ignoresDocumentType: true,
}

func detectChecklist(d *document) evidence {
	c := d.stats()
	if !c.unnumbered() {
		return noEvidence
	}
	criteria := d.criteria()
	inList := countBoxes(criteria)
	others := c.boxes - inList
	// An issue's template may have a box or two of its own.
	if len(criteria) > 0 && (others < 2 || 2*others < inList) {
		return byLayout
	}
	return noEvidence
}

func countBoxes(lines []markdown.Line) int {
	count := 0
	for _, l := range lines {
		if isBox(l) {
			count++
		}
	}
	return count
}

var acceptanceTitle = regexp.MustCompile(`(?i)^[\d.\pS\s*_]*(?:acceptance(?: criteria| checklist| tests)?|definition of done|done when|` +
	`success criteria|验收标准|验收条件|受け?入れ?(?:条件|基準)|完了条件|인수 조건|` +
	`akzeptanzkriterien|abnahmekriterien|criterios de aceptación|critérios de aceitação|critères d.acceptation|критерии при[её]мки)[\s*_:：]*$`)

// criteria returns the lines of a document's acceptance checklist. A page that was copied as text has lost
// their boxes, and the marks of its headings. A document with several such lists is one of requirements.
func (d *document) criteria() []markdown.Line {
	lines := d.LineByLine()
	announces := func(l markdown.Line) bool {
		return l.Kind < markdown.Item && len(l.Text) < 80 && acceptanceTitle.MatchString(l.Text)
	}
	at := slices.IndexFunc(lines, announces)
	if at < 0 || slices.ContainsFunc(lines[at+1:], announces) {
		return nil
	}
	return criteriaUnder(lines[at], lines[at+1:])
}

// criteriaUnder returns the list that follows a title. The title is a heading, or a paragraph in a copied page.
func criteriaUnder(title markdown.Line, lines []markdown.Line) []markdown.Line {
	var list, plain []markdown.Line
	afterBlank := false
	for _, l := range lines {
		startsBlock := afterBlank
		afterBlank = l.Blank()
		if l.Blank() {
			continue
		}
		endsSection := l.Kind == markdown.Heading && (title.Level == 0 || l.Level <= title.Level)
		startsParagraph := l.Kind == markdown.Paragraph && l.Indent == 0 && startsBlock
		endsCopiedList := title.Level == 0 && startsParagraph && len(list)+len(plain) > 0
		if endsSection || endsCopiedList {
			break
		}
		continuesItem := len(list) > 0 && (!startsBlock || l.Indent > list[0].Indent)
		switch {
		case l.Kind == markdown.Item, continuesItem && l.Kind != markdown.Heading:
			list = append(list, l)
		case l.Kind == markdown.Paragraph:
			plain = append(plain, l)
		}
	}
	return listOrParagraphs(list, plain, title)
}

// listOrParagraphs returns the list. In a copied page that has none, it returns the plain lines as items.
func listOrParagraphs(list, plain []markdown.Line, heading markdown.Line) []markdown.Line {
	if len(list) > 0 || heading.Level > 0 || len(plain) < 2 {
		return list
	}
	for i := range plain {
		plain[i].Kind = markdown.Item
	}
	return plain
}

// readChecklist makes a task of each criterion of a design or an issue, in order. The rest of the document is what they cite.
func readChecklist(r *reader) {
	s, d := r.spec, r.doc
	ls := newListReader(r)
	criteria := d.criteria()
	lines := d.LineByLine()
	if len(criteria) == 0 && d.stats().boxes > 0 { // The user named this dialect, so any box will do.
		criteria = slices.DeleteFunc(slices.Clone(lines), func(l markdown.Line) bool { return !isBox(l) })
	}
	if len(criteria) == 0 {
		return
	}
	if i := slices.IndexFunc(lines, func(l markdown.Line) bool { return l.Level == 1 }); i >= 0 {
		s.Title = cleanTitle(lines[i].Text)
	}
	for _, l := range criteria {
		if ls.open == nil || l.Kind == markdown.Item && l.Indent <= ls.open.indent {
			ls.add(l, boxHead{title: l.Text})
		} else {
			ls.open.body = append(ls.open.body, l)
		}
	}
	file := filepath.Base(s.Path)
	above := Excerpt{file, strings.TrimSpace(d.Lines(1, criteria[0].N-1))}
	below := Excerpt{file + ", below its checklist", strings.TrimSpace(d.Lines(criteria[len(criteria)-1].N+1, len(lines)))}
	context := slices.DeleteFunc([]Excerpt{above, below}, func(e Excerpt) bool { return e.Text == "" })
	ls.addTasks(func(_ *item, t *Task) { t.Cited = append(t.Cited, context...) })
	r.linkInOrder()
}
