package specs

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/loop/loop/specs/internal/markdown"
)

// An item is a task or a group of them, in a dialect that is read line by line.
type item struct {
	entry
	boxHead
	indent   int
	level    int             // of its heading, if it is one
	body     []markdown.Line // below its own line
	section  *section        // the nearest heading above it
	apart    bool            // a heading or prose stands between it and the item before
	parent   *item
	children []*item
	task     int // a leaf's place in the spec's tasks
	repeats  int // of its id, further down
}

// A section is a heading of a task document.
type section struct {
	markdown.Line
	parent *section
	prose  []string // that belongs to no task
}

// A lister collects the items of a document.
type lister struct {
	spec     *Spec
	doc      *document
	read     func(markdown.Line) (h boxHead, isTask bool)
	items    []*item
	byID     map[string]*item
	section  *section
	sections []*section
	open     *item // that the line at hand may belong to
	gap      bool  // a blank line has come since its last
	apart    bool
}

func newLister(s *Spec, d *document) *lister {
	top := &section{}
	return &lister{spec: s, doc: d, byID: map[string]*item{}, section: top, sections: []*section{top}}
}

// listBoxes reads the boxes that a dialect takes for tasks. Other boxes under one are its steps.
func listBoxes(s *Spec, d *document, read func(markdown.Line) (boxHead, bool)) *lister {
	ls := newLister(s, d)
	ls.read = read
	for _, l := range d.LineByLine() {
		switch {
		case l.Blank():
			ls.gap = true
		case l.Kind == markdown.Heading:
			ls.enter(l)
		case isBox(l) && ls.begins(l):
		case ls.holds(l):
			ls.open.body = append(ls.open.body, l)
			ls.gap = false
		default:
			ls.open = nil
			if l.Kind != markdown.HTML {
				ls.apart, ls.section.prose = true, append(ls.section.prose, d.Lines(l.N, l.N))
			}
		}
	}
	return ls
}

func (ls *lister) enter(l markdown.Line) {
	for ls.section.Level >= l.Level {
		ls.section = ls.section.parent
	}
	ls.section = &section{Line: l, parent: ls.section}
	ls.open = nil
	ls.apart = true
	ls.sections = append(ls.sections, ls.section)
	if l.Level == 1 && ls.spec.Title == "" {
		ls.spec.Title = strings.TrimSpace(strings.TrimPrefix(cleanTitle(l.Text), "Tasks:"))
	}
}

// holds reports whether a line is part of the open item.
func (ls *lister) holds(l markdown.Line) bool {
	if ls.open == nil {
		return false
	}
	return l.Indent > ls.open.indent || l.Kind == markdown.Fence && !l.Opens || !ls.gap && !isBox(l) && !strings.HasPrefix(l.Text, "**")
}

// begins takes a box for an item, unless it is a step. Indentation decides that only where the id cannot.
func (ls *lister) begins(l markdown.Line) bool {
	h, isTask := ls.read(l)
	inside := ls.open != nil && l.Indent > ls.open.indent
	if !isTask || ls.recalls(h) || inside && (h.id == "" || ls.byID[h.id] != nil || isDigit(h.id[0]) && parentID(h.id) == "") {
		return false
	}
	ls.add(l, h)
	return true
}

// recalls reports whether a box is in a checklist about the tasks, as "T004-T007 cover every contract" is.
func (ls *lister) recalls(h boxHead) bool {
	first, _, _ := strings.Cut(h.id, "-")
	known := ls.byID[first]
	return known != nil && known.section != ls.section && strings.Contains(strings.ToLower(ls.section.Text), "checklist")
}

func (ls *lister) add(l markdown.Line, h boxHead) {
	it := &item{boxHead: h, indent: l.Indent, level: l.Level, section: ls.section, apart: ls.apart}
	it.ID = cmp.Or(h.id, strconv.Itoa(len(ls.items)+1))
	it.Line = l.N
	it.Boxed = l.Box != 0
	it.Done = l.Ticked()
	if first := ls.byID[it.ID]; first != nil {
		it.ID = fmt.Sprintf("%s-%d", it.ID, first.repeats+2)
		first.repeats++
		ls.spec.report(Warning, "duplicate-id", l.N, "the id %s is used again (first on line %d), so this task is called %s; give it an id of its own", first.ID, first.Line, it.ID)
	}
	ls.items = append(ls.items, it)
	ls.byID[it.ID] = it
	ls.open = it
	ls.gap = false
	ls.apart = false
}

// fill gives the spec a task for each leaf, and then has tune add what is the dialect's own.
func (ls *lister) fill(tune func(it *item, t *Task)) {
	s := ls.spec
	for _, it := range ls.items {
		it.read(ls.doc)
		if len(it.children) > 0 {
			it.equip(s, &it.Task)
			continue
		}
		t := it.complete(s)
		it.inherit(&t)
		it.task = len(s.Tasks)
		if tune != nil {
			tune(it, &t)
		}
		t.takeCommands(it.body)
		s.Tasks = append(s.Tasks, t)
	}
	for _, it := range ls.items {
		if len(it.children) > 0 {
			s.addGroup(it)
		}
	}
}

// read fills in the entry from the item's lines.
func (it *item) read(d *document) {
	it.end, it.Optional = it.Line, it.optionalMark || optionalWord.MatchString(it.title) || it.parent != nil && it.parent.Optional
	if it.Boxed {
		it.marks = []mark{{line: it.Line, ticked: it.Done}}
	}
	blocks := []*markdown.Block{{Text: it.title, Line: it.Line}}
	lines := []string{strings.TrimSpace(it.id + " " + it.title)}
	for _, l := range it.body {
		text := d.Lines(l.N, l.N)
		if isBox(l) { // its mark is no part of what the task says
			it.marks = append(it.marks, mark{line: l.N, ticked: l.Ticked()})
			text = strings.Replace(text, "["+string(l.Box)+"]", "[ ]", 1)
		}
		if l.N > it.end+1 {
			lines = append(lines, "")
		}
		switch last := blocks[len(blocks)-1]; {
		case l.Kind == markdown.Paragraph && l.N == it.end+1 && (it.level == 0 || len(blocks) > 1) && len(last.Text) < longestTitle*10 && !strings.HasPrefix(l.Text, "**"):
			last.Text += "\n" + l.Text
		case l.Kind <= markdown.Item && !isBox(l):
			blocks = append(blocks, &markdown.Block{Text: l.Text, Line: l.N})
		}
		lines, it.end = append(lines, text), l.N
	}
	it.Text = strings.Join(lines, "\n")
	it.Title, it.fields = readTitle(blocks[0], 0, "")
	if strings.HasPrefix(it.title, "**") && !strings.HasSuffix(strings.TrimRight(it.title, ".:"), "**") { // only its first words are bold
		it.Title = cleanTitle(firstSentence(it.title))
	}
	for _, b := range blocks[1:] {
		it.fields = append(it.fields, fieldsIn(b, 0)...)
	}
	// These dialects have no such fields, so what looks like one is prose.
	it.fields = slices.DeleteFunc(it.fields, func(f field) bool {
		return f.label == parentLabel || f.label == findingLabel || f.label == testLabel || f.label == kindLabel && !slices.Contains(kinds, kindOf(f))
	})
	for sec := it.section; sec != nil; sec = sec.parent {
		if name := cleanTitle(sec.Text); sec.Level > 1 && !plainSection.MatchString(name) {
			it.Group, it.groups = cmp.Or(it.Group, name), append(it.groups, strings.ToLower(name))
		}
	}
}

// context returns what a section says before and between its tasks.
func (sec *section) context(file string) []Excerpt {
	if text := strings.Trim(strings.Join(sec.prose, "\n"), "-\n "); text != "" {
		return []Excerpt{{strings.TrimSuffix(file+", "+cleanTitle(sec.Text), ", "), text}}
	}
	return nil
}
