package specs

import (
	"regexp"
	"slices"
	"strings"

	"github.com/loop/loop/specs/internal/diagram"
	"github.com/loop/loop/specs/internal/markdown"
)

var (
	box      = regexp.MustCompile(`^\[([ xX~/!?>-])\]\s+`)
	taskHead = regexp.MustCompile(`^(\*\*|__|\*|_)?((?i:task)\s+)?(` + diagram.ID + `)([.:)]?)(\*\*|__|\*|_)?([.:]|\s+[—–·:-]+)?(?:\s+|$)`)
)

// An entry is a task as it stands in the document, before ids are resolved.
type entry struct {
	Task
	fields []field
}

// newEntry reads a task from its first block and the rest. It needs an id
// there, or else the number of its list item.
func newEntry(head *markdown.Block, body []*markdown.Block, number string) (entry, bool) {
	e, at := entry{Task: Task{ID: number, Line: head.Line}}, 0
	if m := box.FindStringSubmatch(head.Text); m != nil {
		e.boxed, e.Done, at = true, strings.EqualFold(m[1], "x"), len(m[0])
	}
	emphasis := ""
	if m := taskHead.FindStringSubmatch(head.Text[at:]); m != nil && !isQuantity(m) {
		e.ID, at = m[3], at+len(m[0])
		if m[5] == "" {
			emphasis = m[1]
		}
	}
	if e.ID == "" {
		return entry{}, false
	}
	if emphasis == "" && strings.HasPrefix(head.Text[at:], "**") {
		emphasis, at = "**", at+2
	}
	titleEnd, fieldsFrom := len(head.Text), min(at+1, len(head.Text))
	if end := strings.Index(markdown.Prose(head.Text)[at:], emphasis); emphasis != "" && end >= 0 {
		titleEnd, fieldsFrom = at+end, at+end
	}
	e.fields = fieldsIn(head, fieldsFrom)
	if len(e.fields) > 0 {
		titleEnd = min(titleEnd, e.fields[0].start)
	}
	e.Title = cleanTitle(firstSentence(head.Text[at:max(at, titleEnd)]))
	e.fields = append(e.fields, fieldsUnder(body)...)
	return e, true
}

// isQuantity tells "3 files are changed" from "3. Change the files".
func isQuantity(head []string) bool {
	bare := head[1]+head[2]+head[4]+head[5]+head[6] == ""
	return bare && strings.Trim(head[3], "0123456789") == ""
}

// complete fills in what the fields say, apart from the edges.
func (e entry) complete(s *Spec) Task {
	t := e.Task
	t.Requirements = readRequirementIDs(e)
	t.Test = readTest(e.values(testLabel))
	t.Kind = guessKind(t)
	for _, f := range e.fields {
		if f.label != kindLabel {
			continue
		}
		if kind := Kind(strings.ToLower(strings.Trim(f.value, "`. "))); slices.Contains(kinds, kind) {
			t.Kind = kind
		} else {
			s.report(Error, "unknown-kind", f.line, "task %s has the kind %q; use code, tests, chore, check or manual", t.ID, f.value)
		}
	}
	return t
}

var boxInLine = regexp.MustCompile(`^\s*(?:[-*+]|#+|(\d+[.)]))\s+(?:\[.\]\s+)?`)

func withoutBox(text string) string {
	return strings.TrimSpace(boxInLine.ReplaceAllString(text, "$1 "))
}

func firstSentence(text string) string {
	prose := markdown.Prose(text)
	for i := 0; i+2 < len(prose); i++ {
		if prose[i] == '.' && prose[i+1] == ' ' && (prose[i+2] == '`' || prose[i+2] >= 'A' && prose[i+2] <= 'Z') {
			return text[:i]
		}
	}
	text, _, _ = strings.Cut(text, "\n- ")
	return text
}

func cleanTitle(text string) string {
	var title []byte
	prose := markdown.Prose(text)
	for i := 0; i < len(text); i++ {
		if strings.HasPrefix(prose[i:], "**") {
			i++
		} else {
			title = append(title, text[i])
		}
	}
	return strings.TrimRight(markdown.OneLine(string(title)), " .:—–·-")
}
