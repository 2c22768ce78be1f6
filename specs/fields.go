package specs

import (
	"regexp"
	"slices"
	"strings"

	"github.com/loop/loop/specs/internal/markdown"
)

// A label names a field of a task, however the document spells it.
type label int

const (
	otherLabel label = iota // read only so that it ends the field before it
	dependsLabel
	requirementsLabel
	testLabel
	kindLabel
	designLabel
)

var labels = map[string]label{
	"depends on": dependsLabel, "depends": dependsLabel, "depends upon": dependsLabel, "depends-on": dependsLabel,
	"dependencies": dependsLabel, "dependency": dependsLabel, "deps": dependsLabel, "blocked by": dependsLabel,
	"requirements": requirementsLabel, "requirement": requirementsLabel,
	"test": testLabel, "tests": testLabel, "negative test": testLabel,
	"kind":     kindLabel,
	"design":   designLabel,
	"security": otherLabel, "done when": otherLabel, "files": otherLabel, "note": otherLabel, "notes": otherLabel,
}

// A field is a labelled value, such as "_Depends on:_ 1, 2".
type field struct {
	label      label
	value      string
	line       int
	start, end int // of the label, in its block
}

func (e entry) values(l label) []string {
	var values []string
	for _, f := range e.fields {
		if f.label == l {
			values = append(values, f.value)
		}
	}
	return values
}

// fieldsUnder returns the fields in the blocks. A label with nothing behind it
// takes the list or the fence that follows it.
func fieldsUnder(blocks []*markdown.Block) []field {
	var fields []field
	for i, b := range blocks {
		if b.Kind != markdown.Paragraph {
			fields = append(fields, fieldsUnder(b.Children)...)
			continue
		}
		found := fieldsIn(b, 0)
		if last := len(found) - 1; last >= 0 && found[last].value == "" {
			found[last].value = listedValue(blocks[i+1:])
		}
		fields = append(fields, found...)
	}
	return fields
}

func listedValue(blocks []*markdown.Block) string {
	var parts []string
	for _, b := range blocks {
		if b.Kind == markdown.Fence {
			parts = append(parts, fencedCommands(b)...)
			break
		}
		if b.Kind != markdown.Item || len(fieldsIn(b.Children[0], 0)) > 0 {
			break
		}
		parts = append(parts, b.Children[0].Text)
	}
	return strings.Join(parts, ", ")
}

// fencedCommands returns the lines of a fence, each as inline code.
func fencedCommands(b *markdown.Block) []string {
	var spans []string
	for line := range strings.Lines(strings.ReplaceAll(b.Text, "\\\n", " ")) {
		if line = strings.TrimPrefix(strings.TrimSpace(line), "$ "); line != "" && !strings.HasPrefix(line, "#") {
			spans = append(spans, "`` "+line+" ``")
		}
	}
	return spans
}

// Without a colon, "depends on" is a field only where it opens a clause and a task or "nothing" follows.
var dependsInProse = regexp.MustCompile(`(?i)(?:^|[—–·.;(-]\s*)([_*]*depends\s+on[_*]*\s+)(?:nothing|none|all\b|(?:tasks?\s+)?(?:t-?)?\d)`)

// fieldsIn returns the fields of one block, from an offset on. Several may
// share a line, and each may wrap.
func fieldsIn(b *markdown.Block, from int) []field {
	prose := strings.ReplaceAll(markdown.Prose(b.Text), "：", ":  ") // the same length
	var fields []field
	for colon := from; colon < len(prose); colon++ {
		if prose[colon] != ':' {
			continue
		}
		if f, ok := labelBefore(prose, colon); ok && f.start >= from {
			fields = append(fields, f)
		}
	}
	if strings.Contains(prose, "epends") {
		for _, m := range dependsInProse.FindAllStringSubmatchIndex(prose, -1) {
			if m[2] >= from {
				fields = append(fields, field{label: dependsLabel, start: m[2], end: m[3]})
			}
		}
		slices.SortFunc(fields, func(a, b field) int { return a.start - b.start })
	}
	for i := range fields {
		f, end := &fields[i], len(prose)
		if i+1 < len(fields) {
			end = max(f.end, fields[i+1].start)
		}
		f.line, f.value = b.LineAt(f.start), cleanValue(b.Text[f.end:end])
	}
	return fields
}

// labelBefore reads the label that ends at a colon. In running prose the same
// words ("a regression test: …") are no label.
func labelBefore(prose string, colon int) (field, bool) {
	end := len(strings.TrimRight(prose[:colon], "_* "))
	for start := max(0, end-len("negative test")-2); start < end; start++ {
		if !isLetter(prose[start]) || start > 0 && isLetter(prose[start-1]) {
			continue
		}
		l, known := labels[strings.ToLower(markdown.OneLine(prose[start:end]))]
		if !known {
			continue
		}
		lead := strings.TrimRight(prose[:start], "_*")
		before := strings.TrimRight(lead, " ")
		emphasised := len(lead) < start && (lead == "" || !isLetter(lead[len(lead)-1]))
		capital := prose[start] <= 'Z'
		opensClause := before == "" || strings.TrimRight(before, ".;·—–|)(*_`-") != before
		if emphasised || before == "" || opensClause && (capital || l == dependsLabel) {
			after := strings.TrimLeft(strings.TrimPrefix(prose[colon+1:], "  "), "_*")
			return field{label: l, start: len(lead), end: len(prose) - len(after)}, true
		}
	}
	return field{}, false
}

func isLetter(c byte) bool {
	return c >= 'a' && c <= 'z' || c >= 'A' && c <= 'Z'
}

func cleanValue(text string) string {
	text, _, _ = strings.Cut(text, "\n- ")
	if dot := strings.Index(markdown.Prose(text), " ·"); dot >= 0 {
		text = text[:dot]
	}
	value := strings.TrimSpace(strings.ReplaceAll(text, "\n", " "))
	if trimmed := strings.TrimRight(value, " _*.;|—–-"); trimmed != "" || value == "" {
		if strings.HasSuffix(value, "/...") { // a Go package pattern, not a full stop
			return value
		}
		return trimmed
	}
	return "—" // a dash alone says "none"
}
