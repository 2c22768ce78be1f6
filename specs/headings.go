package specs

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/loop/loop/specs/internal/markdown"
)

var (
	taskHeading = regexp.MustCompile(`^[*_\pS\s]*(?i:task|iteration|tarea|tarefa|tâche|aufgabe|attività|taak|zadanie|úkol|görev|uppgift|` +
		`задача|задание|завдання|任务|任務|タスク|작업|태스크)` +
		`\s*(?:([A-Z]?\d+(?:\.\d+)*[A-Za-z]?)[*_]*(?:\s*[:：.)\p{Pd}]|\s|$)|\b([A-Z])[*_]*[:：])[*_]*\s*`)
	// In another language, the word is whichever one most headings have before a number and a colon.
	numberedHeading = regexp.MustCompile(`^(\pL+(?: \pL+)?)\s*(\d+[a-z]?)\s*[:：]\s*`)
	groupWord       = regexp.MustCompile(`(?i)\b(?:phase|fase|stage|step|part|section|chunk|group|milestone|sprint|week|day|story|epic|` +
		`requirement|scenario|etapa|paso|schritt)$|étape|阶段|フェーズ|단계|этап|фаза`)
	validationSection = regexp.MustCompile(`(?i)^validation commands`)
	planContext       = regexp.MustCompile(`(?i)overview|context|goal|architecture|approach|technical|structure`)
)

// headings is the dialect of superpowers and ralphex.
var headings = &dialect{
	name:        "headings",
	aliases:     []string{"superpowers", "ralphex"},
	detect:      detectHeadings,
	read:        readHeadings,
	find:        findPlans,
	anyFileName: true,
}

func detectHeadings(d *document) evidence {
	c := d.stats()
	if c.headingTasks > 2*c.fields && c.dotted == 0 && !c.hasDiagram {
		return byMarks
	}
	fewHaveFields := c.ownFields == 0 && 2*c.fields <= c.headingTasks
	if c.headingTasks > 0 && c.hasSteps && fewHaveFields {
		return byMarks
	}
	if !c.unnumbered() || d.inFolder("openspec") {
		return noEvidence
	}
	// The headings may name the tasks with a word of another language.
	if word := d.taskWord(); word == "" || groupWord.MatchString(word) {
		return noEvidence
	}
	if c.hasSteps || c.boxes > countBoxes(d.criteria()) {
		return byStructure
	}
	return noEvidence
}

func findPlans(root string) []string {
	return slices.Concat(matching(filepath.Join(root, "docs/plans"), "*.md"), matching(filepath.Join(root, "docs/superpowers/plans"), "*.md"))
}

// readHeadings reads a plan that has a heading for each task, with steps under it. The tasks run strictly in order.
func readHeadings(r *reader) {
	s := r.spec
	word := r.doc.taskWord()
	ls := listHeadings(r, func(l markdown.Line) boxHead { return readTaskHeading(l, word) })
	var context []Excerpt
	for _, sec := range ls.sections {
		if len(context) < maxContexts && (sec.Level <= 1 || planContext.MatchString(sec.Text)) {
			context = append(context, sec.context(filepath.Base(s.Path))...)
		}
		if commands := verifyingCommands(strings.Join(sec.prose, "\n")); validationSection.MatchString(sec.Text) && len(commands) > 0 {
			s.Checkpoints = append(s.Checkpoints, Checkpoint{Text: cleanTitle(sec.Text), Line: sec.N, Each: true, Commands: commands})
		}
	}
	ls.nest()
	ls.addTasks(func(_ *item, t *Task) { t.Cited = append(t.Cited, context...) })
	ls.finishHeadings()
	r.linkInOrder()
}

const maxContexts = 8

// listHeadings reads the headings for which read gives an id, each with all that stands under it.
func listHeadings(r *reader, read func(markdown.Line) boxHead) *listReader {
	d := r.doc
	ls := newListReader(r)
	for _, l := range d.LineByLine() {
		var h boxHead
		if l.Kind == markdown.Heading {
			h = read(l)
		}
		onlyMentionsTask := ls.byID[h.id] != nil && continuesSentence.MatchString(h.title)
		switch {
		case h.id != "" && !onlyMentionsTask:
			for ls.open == nil && ls.section.Level >= l.Level {
				ls.section = ls.section.parent
			}
			ls.add(l, h)
		case l.Blank():
		case l.Kind == markdown.Heading && (ls.open == nil || l.Level <= ls.open.level):
			ls.enterSection(l)
		case ls.open != nil:
			ls.open.body = append(ls.open.body, l)
		default:
			ls.section.prose = append(ls.section.prose, d.Lines(l.N, l.N))
		}
	}
	return ls
}

// continuesSentence is what follows an id in a heading that only speaks of a task: "Task 1 and Task 2 agree".
var continuesSentence = regexp.MustCompile(`^\p{Ll}`)

// finishHeadings makes a task that is a heading done when it has boxes, and all are ticked.
func (ls *listReader) finishHeadings() {
	for _, it := range ls.items {
		if it.level > 0 && len(it.children) == 0 {
			t := &ls.spec.Tasks[it.task]
			t.Boxed = len(t.marks) > 0
			t.Done = t.Boxed && !slices.ContainsFunc(t.marks, func(m doneMark) bool { return !m.ticked })
		}
	}
}

func readTaskHeading(l markdown.Line, word string) boxHead {
	if m := taskHeading.FindStringSubmatch(l.Text); m != nil {
		return boxHead{id: m[1] + m[2], title: l.Text[len(m[0]):]}
	}
	if m := numberedHeading.FindStringSubmatch(l.Text); m != nil && m[1] == word {
		return boxHead{id: m[2], title: l.Text[len(m[0]):]}
	}
	return boxHead{}
}

// taskWord returns the word of a document's task headings, unless it has headings with a word that is known to mean "task".
func (d *document) taskWord() (word string) {
	if d.stats().headingTasks > 0 {
		return ""
	}
	count := map[string]int{"": 1}
	for _, l := range d.LineByLine() {
		if l.Kind != markdown.Heading {
			continue
		}
		if m := numberedHeading.FindStringSubmatch(l.Text); m != nil {
			count[m[1]]++
			if count[m[1]] > count[word] {
				word = m[1]
			}
		}
	}
	return word
}
