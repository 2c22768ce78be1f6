package specs

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/loop/loop/specs/internal/markdown"
)

// An outline sorts the blocks of a document by what they are for.
type outline struct {
	doc         *markdown.Document
	title       string
	entries     []*entry
	prose       []passage // These blocks are not part of any task.
	checkpoints []*markdown.Block
	strayBoxes  []int // These are the lines of the boxes that are not tasks.
	nested      []nestedTask

	headings []*markdown.Block // These headings stand above the current block.
	groups   []string          // These are the headings among them that name a group, in lower case.
	group    string            // This is the nearest group's heading, as it is written.
}

// A passage is a block, with the heading that it stands under.
type passage struct {
	*markdown.Block
	heading string
}

// A nestedTask is a box with an id inside a task.
type nestedTask struct {
	id, parent string
	line       int
}

var (
	plainSection      = regexp.MustCompile(`(?i)^(the |implementation )?(tasks?|task list|todo)$`)
	checkpointSection = regexp.MustCompile(`(?i)^checkpoints?( \(.*\))?$`)
	commentSection    = regexp.MustCompile(`(?i)^review comments$`)
	// boxLike also takes what was meant as a box and is none, such as "[]".
	boxLike = regexp.MustCompile(`^\s*(?:[-*+]\s+)?\[\s*[xX~/-]?\s*\](?:$|[^(\[])`)
)

func outlineOf(doc *markdown.Document) *outline {
	o := &outline{doc: doc}
	headingTasks := taskHeadings(doc)
	for i := 0; i < len(doc.Blocks); i++ {
		b := doc.Blocks[i]
		if b.Kind != markdown.Heading {
			o.readBlock(b, len(headingTasks) == 0)
			continue
		}
		o.headings = slices.DeleteFunc(o.headings, func(above *markdown.Block) bool { return above.Level >= b.Level })
		if e, isTask := headingTasks[i]; isTask {
			o.regroup()
			o.add(e, doc.SectionText(i))
			o.keepDiagrams(doc.Section(i))
			i += len(doc.Section(i))
		} else if b.Level == 1 && o.title == "" {
			o.title = strings.TrimSpace(strings.TrimPrefix(cleanTitle(b.Text), "Tasks:"))
		} else {
			o.headings = append(o.headings, b)
		}
		o.regroup()
	}
	return o
}

func (o *outline) heading() string {
	if len(o.headings) == 0 {
		return ""
	}
	return cleanTitle(o.headings[len(o.headings)-1].Text)
}

func (o *outline) add(e entry, text string) {
	e.Text = withoutBox(text)
	e.end = e.Line + strings.Count(text, "\n")
	e.Group = o.group
	e.headings = slices.Clip(o.groups)
	o.entries = append(o.entries, &e)
}

// regroup updates the current groups after the headings have changed.
func (o *outline) regroup() {
	o.group = ""
	o.groups = nil
	for _, h := range o.headings {
		if name := cleanTitle(h.Text); !plainSection.MatchString(name) {
			o.group = name
			o.groups = append(o.groups, strings.ToLower(name))
		}
	}
}

// keepDiagrams finds the plan's chart where it follows the last heading task without a heading of its own.
func (o *outline) keepDiagrams(section []*markdown.Block) {
	for _, b := range section {
		if b.Language == "mermaid" {
			o.prose = append(o.prose, passage{b, ""})
		}
	}
}

func (o *outline) readBlock(b *markdown.Block, boxesAreTasks bool) {
	if e, isTask := itemEntry(b); isTask && boxesAreTasks {
		o.add(e, o.doc.Lines(b.Line, b.End))
		for step := range markdown.Walk(b.Children) {
			if !hasBox(step) || step.Number != 0 {
				continue
			}
			if inner, hasID := itemEntry(step); hasID {
				o.nested = append(o.nested, nestedTask{inner.ID, e.ID, step.Line})
			}
		}
		return
	}
	switch heading := o.heading(); {
	case slices.ContainsFunc(o.headings, titled(commentSection)):
		return
	case checkpointSection.MatchString(heading):
		o.checkpoints = append(o.checkpoints, b)
		return
	case b.Kind == markdown.Quote: // A quoted task is only an example.
		for inner := range markdown.Walk(b.Children) {
			o.prose = append(o.prose, passage{inner, heading})
		}
		return
	case b.Kind == markdown.Paragraph, b.Kind == markdown.HTML:
		for i, line := range strings.Split(b.Text, "\n") {
			if boxLike.MatchString(line) {
				o.strayBoxes = append(o.strayBoxes, b.Line+i)
			}
		}
	}
	o.prose = append(o.prose, passage{b, o.heading()})
	for _, child := range b.Children {
		o.readBlock(child, boxesAreTasks)
	}
}

func hasBox(b *markdown.Block) bool {
	if b.Kind != markdown.Item {
		return false
	}
	first := b.Children[0]
	return first.Kind == markdown.Paragraph && strings.HasPrefix(first.Text, "[") && boxPrefix.MatchString(first.Text)
}

func itemEntry(b *markdown.Block) (entry, bool) {
	if !hasBox(b) {
		return entry{}, false
	}
	number := ""
	if b.Number > 0 {
		number = strconv.Itoa(b.Number)
	}
	return newEntry(b.Children[0], b.Children[1:], number)
}

// taskHeadings returns the headings that are tasks, such as "### T-1 — title", by
// their index in doc.Blocks. Any document may number its sections, so one of a
// level's numbered headings must say more; and boxes with fields come first.
func taskHeadings(doc *markdown.Document) map[int]entry {
	numbered := map[int]entry{}
	taskLevels := map[int]bool{}
	for i, b := range doc.Blocks {
		if b.Kind != markdown.Heading {
			continue
		}
		if e, hasID := newEntry(b, nil, ""); hasID {
			e.fields = append(e.fields, fieldsUnder(doc.Section(i))...)
			numbered[i] = e
			named := strings.HasPrefix(strings.TrimLeft(b.Text, "*_"), "T")
			if named || e.Boxed || len(e.fields) > 0 {
				taskLevels[b.Level] = true
			}
		}
	}
	if len(numbered) == 0 || hasBoxWithFields(doc) {
		return nil
	}
	tasks := map[int]entry{}
	for i, e := range numbered {
		holdsTasks := slices.ContainsFunc(doc.Section(i), func(b *markdown.Block) bool {
			return b.Kind == markdown.Heading && taskLevels[b.Level] && readHead(b.Text).id != ""
		})
		if taskLevels[doc.Blocks[i].Level] && !holdsTasks {
			tasks[i] = e
		}
	}
	return tasks
}

func hasBoxWithFields(doc *markdown.Document) bool {
	for b := range markdown.Walk(doc.Blocks) {
		if e, isTask := itemEntry(b); isTask && len(e.fields) > 0 {
			return true
		}
	}
	return false
}
