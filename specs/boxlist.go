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
	indent    int
	level     int             // The level is 0 unless the item is a heading.
	body      []markdown.Line // These are the lines below its first.
	section   *section        // This is the nearest heading above it.
	separated bool            // A heading or prose stands between it and the item before.
	parent    *item
	children  []*item
	task      int // This is its index in the spec's tasks, if it has no children.
	repeats   int // This counts the later items that have the same id.
}

// A section is a heading of a task document.
type section struct {
	markdown.Line
	parent *section
	prose  []string // These lines belong to no task.
}

// A listReader collects the items of a document.
type listReader struct {
	*reader
	readHead  func(markdown.Line) (h boxHead, isTask bool)
	items     []*item
	byID      map[string]*item
	section   *section
	sections  []*section
	open      *item // The current line may belong to this item.
	gap       bool  // A blank line has come since the open item's last line.
	separated bool  // A heading or prose has come since the last item.
}

func newListReader(r *reader) *listReader {
	top := &section{}
	return &listReader{reader: r, byID: map[string]*item{}, section: top, sections: []*section{top}}
}

// listBoxes reads the boxes that a dialect takes for tasks. Other boxes under one are its steps.
func listBoxes(r *reader, read func(markdown.Line) (boxHead, bool)) *listReader {
	d := r.doc
	ls := newListReader(r)
	ls.readHead = read
	for _, l := range d.LineByLine() {
		h, isItem := ls.itemAt(l)
		switch {
		case l.Blank():
			ls.gap = true
		case l.Kind == markdown.Heading:
			ls.enterSection(l)
		case isItem:
			ls.add(l, h)
		case ls.belongsToOpenItem(l):
			ls.open.body = append(ls.open.body, l)
			ls.gap = false
		default:
			ls.open = nil
			if l.Kind != markdown.HTML {
				ls.separated = true
				ls.section.prose = append(ls.section.prose, d.Lines(l.N, l.N))
			}
		}
	}
	return ls
}

func (ls *listReader) enterSection(l markdown.Line) {
	for ls.section.Level >= l.Level {
		ls.section = ls.section.parent
	}
	ls.section = &section{Line: l, parent: ls.section}
	ls.open = nil
	ls.separated = true
	ls.sections = append(ls.sections, ls.section)
	if l.Level == 1 && ls.spec.Title == "" {
		ls.spec.Title = strings.TrimSpace(strings.TrimPrefix(cleanTitle(l.Text), "Tasks:"))
	}
}

// belongsToOpenItem reports whether a line is part of the open item.
func (ls *listReader) belongsToOpenItem(l markdown.Line) bool {
	if ls.open == nil {
		return false
	}
	continuesFence := l.Kind == markdown.Fence && !l.Opens
	continuesText := !ls.gap && !isBox(l) && !strings.HasPrefix(l.Text, "**")
	return l.Indent > ls.open.indent || continuesFence || continuesText
}

// itemAt returns the head of the item that a line starts, if it starts one. A box that is only a step does not.
// Indentation decides that only where the id cannot.
func (ls *listReader) itemAt(l markdown.Line) (boxHead, bool) {
	if !isBox(l) {
		return boxHead{}, false
	}
	h, isTask := ls.readHead(l)
	if !isTask || ls.isRecap(h) {
		return h, false
	}
	if ls.open == nil || l.Indent <= ls.open.indent {
		return h, true
	}
	if h.id == "" || ls.byID[h.id] != nil {
		return h, false
	}
	isStepNumber := isDigit(h.id[0]) && parentID(h.id) == ""
	return h, !isStepNumber
}

// isRecap reports whether a box is in a checklist about the tasks, as "T004-T007 cover every contract" is.
func (ls *listReader) isRecap(h boxHead) bool {
	first, _, _ := strings.Cut(h.id, "-")
	known := ls.byID[first]
	return known != nil && known.section != ls.section && strings.Contains(strings.ToLower(ls.section.Text), "checklist")
}

func (ls *listReader) add(l markdown.Line, h boxHead) {
	it := &item{boxHead: h, indent: l.Indent, level: l.Level, section: ls.section, separated: ls.separated}
	it.ID = cmp.Or(h.id, strconv.Itoa(len(ls.items)+1))
	it.Line = l.N
	it.Boxed = l.Box != 0
	it.Done = l.Ticked()
	if first := ls.byID[it.ID]; first != nil {
		it.ID = fmt.Sprintf("%s-%d", it.ID, first.repeats+2)
		first.repeats++
		ls.spec.report(Warning, "duplicate-id", l.N,
			"the id %s is used again (first on line %d), so this task is called %s; give it an id of its own", first.ID, first.Line, it.ID)
	}
	ls.items = append(ls.items, it)
	ls.byID[it.ID] = it
	ls.open = it
	ls.gap = false
	ls.separated = false
}

// addTasks gives the spec a task for each leaf, and then has tune add what is the dialect's own.
func (ls *listReader) addTasks(tune func(it *item, t *Task)) {
	s := ls.spec
	for _, it := range ls.items {
		it.read(ls.doc)
		if len(it.children) > 0 {
			it.readAgentFields(s, &it.Task)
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
			ls.addGroup(it)
		}
	}
}

// read fills in the entry from the item's lines.
func (it *item) read(d *document) {
	inOptionalGroup := it.parent != nil && it.parent.Optional
	it.Optional = it.optionalMark || optionalWord.MatchString(it.title) || inOptionalGroup
	it.end = it.Line
	if it.Boxed {
		it.marks = []doneMark{{line: it.Line, ticked: it.Done}}
	}
	blocks := []*markdown.Block{{Text: it.title, Line: it.Line}}
	lines := []string{strings.TrimSpace(it.id + " " + it.title)}
	for _, l := range it.body {
		text := d.Lines(l.N, l.N)
		if isBox(l) { // Ticking a step must not change the task's text.
			it.marks = append(it.marks, doneMark{line: l.N, ticked: l.Ticked()})
			text = strings.Replace(text, "["+string(l.Box)+"]", "[ ]", 1)
		}
		if l.N > it.end+1 {
			lines = append(lines, "")
		}
		last := blocks[len(blocks)-1]
		continuesParagraph := l.Kind == markdown.Paragraph && l.N == it.end+1 && !strings.HasPrefix(l.Text, "**")
		lastIsHeading := it.level > 0 && len(blocks) == 1
		switch {
		case continuesParagraph && !lastIsHeading && len(last.Text) < maxTitleBytes*10:
			last.Text += "\n" + l.Text
		case l.Kind <= markdown.Item && !isBox(l):
			blocks = append(blocks, &markdown.Block{Text: l.Text, Line: l.N})
		}
		lines = append(lines, text)
		it.end = l.N
	}
	it.Text = strings.Join(lines, "\n")
	it.readFields(blocks)
	for sec := it.section; sec != nil; sec = sec.parent {
		if name := cleanTitle(sec.Text); sec.Level > 1 && !plainSection.MatchString(name) {
			it.Group = cmp.Or(it.Group, name)
			it.headings = append(it.headings, strings.ToLower(name))
		}
	}
}

// readFields takes the title from the first block, and the fields from all of them.
func (it *item) readFields(blocks []*markdown.Block) {
	it.Title, it.fields = readTitle(blocks[0], 0, "")
	if strings.HasPrefix(it.title, "**") && !strings.HasSuffix(strings.TrimRight(it.title, ".:"), "**") { // Only the first words are bold.
		it.Title = cleanTitle(firstSentence(it.title))
	}
	for _, b := range blocks[1:] {
		it.fields = append(it.fields, fieldsIn(b, 0)...)
	}
	// These dialects have no such fields, so what looks like one is prose.
	it.fields = slices.DeleteFunc(it.fields, func(f field) bool {
		switch f.label {
		case parentLabel, findingLabel, testLabel:
			return true
		case kindLabel:
			return !slices.Contains(kinds, kindOf(f))
		default:
			return false
		}
	})
}

// context returns what a section says before and between its tasks.
func (sec *section) context(file string) []Excerpt {
	if text := strings.Trim(strings.Join(sec.prose, "\n"), "-\n "); text != "" {
		return []Excerpt{{strings.TrimSuffix(file+", "+cleanTitle(sec.Text), ", "), text}}
	}
	return nil
}
