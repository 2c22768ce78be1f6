package specs

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/loop/loop/specs/internal/markdown"
)

var acceptance = regexp.MustCompile(`(?i)^[\d.\pS\s*_]*(?:acceptance(?: criteria| checklist| tests)?|definition of done|done when|success criteria|验收标准|验收条件|受け?入れ?(?:条件|基準)|完了条件|인수 조건|` +
	`akzeptanzkriterien|abnahmekriterien|criterios de aceptación|critérios de aceitação|critères d.acceptation|критерии при[её]мки)[\s*_:：]*$`)

// criteria returns the lines of a document's acceptance checklist. A page that was copied as text has lost
// their boxes, and the marks of its headings. A document with several such lists is one of requirements.
func (d *document) criteria() []markdown.Line {
	lines := d.LineByLine()
	announces := func(l markdown.Line) bool {
		return l.Kind < markdown.Item && len(l.Text) < 80 && acceptance.MatchString(l.Text)
	}
	at := slices.IndexFunc(lines, announces)
	if at < 0 || slices.ContainsFunc(lines[at+1:], announces) {
		return nil
	}
	var list, plain []markdown.Line
	for i, l := range lines[at+1:] {
		follows := !lines[at+i].Blank()
		switch {
		case l.Blank():
		case l.Kind == markdown.Heading && (lines[at].Level == 0 || l.Level <= lines[at].Level), lines[at].Level == 0 && l.Kind == markdown.Paragraph && l.Indent == 0 && !follows && len(list)+len(plain) > 0:
			return firstOf(list, plain, lines[at])
		case l.Kind == markdown.Item || len(list) > 0 && l.Kind != markdown.Heading && (follows || l.Indent > list[0].Indent):
			list = append(list, l)
		case l.Kind == markdown.Paragraph:
			plain = append(plain, l)
		}
	}
	return firstOf(list, plain, lines[at])
}

func firstOf(list, plain []markdown.Line, heading markdown.Line) []markdown.Line {
	if len(list) > 0 || heading.Level > 0 || len(plain) < 2 {
		return list
	}
	for i := range plain {
		plain[i].Kind = markdown.Item
	}
	return plain
}

// readChecklist makes a task of each criterion of a design or an issue, in order. The rest of the document is what they cite.
func readChecklist(s *Spec, d *document) {
	ls := newLister(s, d)
	criteria := d.criteria()
	lines := d.LineByLine()
	if len(criteria) == 0 && d.counted().boxes > 0 { // the dialect was named, so any box will do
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
	context := slices.DeleteFunc([]Excerpt{
		{file, strings.TrimSpace(d.Lines(1, criteria[0].N-1))}, {file + ", below its checklist", strings.TrimSpace(d.Lines(criteria[len(criteria)-1].N+1, len(lines)))},
	}, func(e Excerpt) bool { return e.Text == "" })
	ls.fill(func(_ *item, t *Task) { t.Cited = append(t.Cited, context...) })
	s.linkInOrder()
}
