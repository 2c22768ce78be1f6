package specs

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/loop/loop/specs/internal/diagram"
	"github.com/loop/loop/specs/internal/markdown"
)

// An entry is a task as it stands in the document, before ids are resolved.
type entry struct {
	Task
	fields []field
}

var (
	boxPrefix = regexp.MustCompile(`^\[([ xX~/!?>-])\](?:\s+|\b)`)
	taskHead  = regexp.MustCompile(`^(?P<open>\*\*|__|\*|_)?(?P<word>(?i:task)\s+)?(?P<id>` + diagram.ID + `)` +
		`(?P<stop>[.:)]?)(?P<close>\*\*|__|\*|_)?(?P<dash>[.:]|\s+[—–·:-]+)?(?:\s+|$)`)
)

// A head is the id that opens a task's text.
type head struct {
	id       string
	length   int
	emphasis string // This emphasis is still open after the id.
	marked   bool   // Punctuation, emphasis or the word "task" marks it as an id.
}

func readHead(text string) head {
	// The usual case needs no pattern.
	if id, rest, _ := strings.Cut(text, ". "); isNumber(id) && rest != "" && isLetter(rest[0]) {
		return head{id: id, length: len(text) - len(rest), marked: true}
	}
	m := taskHead.FindStringSubmatch(text)
	if m == nil {
		return head{}
	}
	part := func(name string) string { return m[taskHead.SubexpIndex(name)] }
	has := func(name string) bool { return part(name) != "" }
	h := head{id: part("id"), length: len(m[0]), marked: slices.ContainsFunc([]string{"open", "word", "stop", "dash"}, has)}
	if part("close") == "" {
		h.emphasis = part("open")
	}
	return h
}

func isNumber(text string) bool {
	return text != "" && !strings.ContainsFunc(text, func(r rune) bool { return r < '0' || r > '9' })
}

// opens reports whether the head is an id in text, as in "T3 Parse" and "1.2 Parse",
// and not its first word, as in "S3 upload" and "2.5 seconds at most".
func (h head) opens(text string) bool {
	rest := text[h.length:] + " "
	if h.marked || strings.HasPrefix(h.id, "T") {
		return true
	}
	return strings.Contains(h.id, ".") && !isLower(rest[0])
}

// newEntry reads a task from its first block and the rest. It needs an id
// there, or else the number of its list item.
func newEntry(first *markdown.Block, body []*markdown.Block, number string) (entry, bool) {
	e := entry{Task: Task{ID: number, Line: first.Line}}
	at := 0
	if m := boxPrefix.FindStringSubmatch(first.Text); m != nil {
		e.Boxed = true
		e.Done = strings.EqualFold(m[1], "x")
		at = len(m[0])
	}
	emphasis := ""
	if h := readHead(first.Text[at:]); h.id != "" && h.opens(first.Text[at:]) {
		e.ID = h.id
		emphasis = h.emphasis
		at += h.length
	}
	if e.ID == "" {
		return entry{}, false
	}
	e.Title, e.fields = readTitle(first, at, emphasis)
	e.fields = append(e.fields, fieldsUnder(body)...)
	return e, true
}

// readTitle returns the title that starts at an offset of a block, and the fields
// after it. A title in emphasis ends with that; any other with its sentence.
func readTitle(b *markdown.Block, start int, emphasis string) (string, []field) {
	if emphasis == "" && strings.HasPrefix(b.Text[start:], "**") {
		emphasis = "**"
		start += len("**")
	}
	if length := strings.Index(markdown.Prose(b.Text)[start:], emphasis); emphasis != "" && length >= 0 {
		return cleanTitle(firstSentence(b.Text[start : start+length])), fieldsIn(b, start+length)
	}
	// A title may open with what looks like a label: "Tests: cover the parser".
	end := len(b.Text)
	fields := fieldsIn(b, min(start+1, len(b.Text)))
	if len(fields) > 0 {
		end = fields[0].start
	}
	return cleanTitle(firstSentence(b.Text[start:end])), fields
}

// complete fills in what the fields say, apart from the edges. It uses s only to report problems.
func (e entry) complete(s *Spec) Task {
	t := e.Task
	if size := len(strings.Join(slices.Concat(e.values(testLabel), e.values(requirementsLabel)), "")); size > maxFieldBytes {
		s.report(Error, "limit", t.Line, "the tests and requirements of task %s take more than %d KB; split it", t.ID, maxFieldBytes>>10)
		e.fields = nil
	}
	t.Requirements = readRequirementIDs(e)
	t.Test = readTest(e)
	t.maybeRows = t.Test.Rows
	t.Test.Rows = usualRows(t.Test.Rows)
	t.Files = filesIn(e)
	t.setGuessedKind()
	e.readAgentFields(s, &t)
	t.Parent = strings.Join(e.values(parentLabel), ", ")
	t.Finding = strings.Join(e.values(findingLabel), ", ")
	if t.Finding != "" {
		t.Group = "Review findings"
		t.headings = nil
		if t.Kind == Chore || choreFinding.MatchString(t.Title) {
			t.Kind = Chore
		} else {
			t.Kind = Code
		}
		t.Test.MustFail = false
		t.Test.RunsSuite = false
	}
	t.citesAll = slices.ContainsFunc(e.values(requirementsLabel), allRequirements.MatchString)
	for _, f := range e.fields {
		t.lines[f.label] = cmp.Or(t.lines[f.label], f.line)
		if f.label == kindLabel {
			s.setKind(&t, f)
		}
		if f.label == requirementsLabel || f.label == testLabel {
			s.checkRanges(f)
		}
	}
	return t
}

// completeAll makes the spec's tasks. That is most of the work of reading, and no entry needs
// another, so the batches of a long document are done side by side.
func (r *reader) completeAll(entries []*entry) {
	s := r.spec
	const batch = 500
	s.Tasks = make([]Task, len(entries))
	reports := make([]Spec, (len(entries)+batch-1)/batch)
	var wg sync.WaitGroup
	for i := range reports {
		reports[i].Path = s.Path
		wg.Go(func() {
			for task := i * batch; task < min((i+1)*batch, len(entries)); task++ {
				s.Tasks[task] = entries[task].complete(&reports[i])
			}
		})
	}
	wg.Wait()
	for _, report := range reports {
		s.Diagnostics = append(s.Diagnostics, report.Diagnostics...)
	}
}

func kindOf(f field) Kind {
	return Kind(strings.ToLower(strings.Trim(markdown.WithoutRemarks(f.value), "`. ")))
}

func (s *Spec) setKind(t *Task, f field) {
	if !slices.Contains(kinds, kindOf(f)) {
		s.report(Error, "unknown-kind", f.line, "task %s has the kind %q; use code, tests, chore, check or manual", t.ID, f.value)
		return
	}
	t.Kind = kindOf(f)
	t.statesKind = true
	t.KindReason = fmt.Sprintf("line %d says so", f.line)
	t.Test.RunsSuite = t.Test.RunsSuite && t.Kind == Check
}

var boxInLine = regexp.MustCompile(`^\s*(?:[-*+]|#+|(\d+[.)]))\s+(?:\[.\]\s*)?`)

func withoutBox(text string) string {
	if m := boxInLine.FindStringSubmatch(text); m != nil && m[1] != "" {
		text = m[1] + " " + text[len(m[0]):]
	} else if m != nil {
		text = text[len(m[0]):]
	}
	return strings.TrimSpace(text)
}

var sentenceEnd = regexp.MustCompile("(?:e\\.g|i\\.e|vs)?\\. [A-Z`]")

func firstSentence(text string) string {
	text, _, _ = strings.Cut(text, "\n- ")
	if !strings.Contains(text, ".") {
		return text
	}
	for _, at := range sentenceEnd.FindAllStringIndex(markdown.Prose(text), -1) {
		if text[at[0]] == '.' {
			return text[:at[0]]
		}
	}
	return text
}

func cleanTitle(text string) string {
	return strings.TrimRight(markdown.OneLine(withoutBold(text)), " .:—–·-")
}

func withoutBold(text string) string {
	if !strings.Contains(text, "**") {
		return text
	}
	var title []byte
	prose := markdown.Prose(text)
	for i := 0; i < len(text); i++ {
		if strings.HasPrefix(prose[i:], "**") {
			i++
		} else {
			title = append(title, text[i])
		}
	}
	return string(title)
}
