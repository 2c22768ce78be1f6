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
	otherLabel label = iota // Such a label is read only because it ends the field before it.
	dependsLabel
	needsLabel // This gives dependencies only if it names tasks, which "Requires: Python 3.11" does not.
	requirementsLabel
	testLabel
	kindLabel
	designLabel
	parentLabel
	findingLabel
	// These count only in underscores: many lists have a "Model: User" or an "Effort: 2 days".
	agentLabel
	modelLabel
	effortLabel
	resourceLabel
	labelCount
)

var labels = map[string]label{
	"depends on": dependsLabel, "depends": dependsLabel, "depends upon": dependsLabel, "depends-on": dependsLabel,
	"dependencies": dependsLabel, "dependency": dependsLabel, "deps": dependsLabel, "blocked by": dependsLabel,
	"after": needsLabel, "needs": needsLabel, "requires": needsLabel, "prerequisites": needsLabel,
	"requirements": requirementsLabel, "requirement": requirementsLabel,
	"test": testLabel, "tests": testLabel, "negative test": testLabel, "test command": testLabel,
	"kind":        kindLabel,
	"design":      designLabel,
	"sub-task of": parentLabel,
	"finding of":  findingLabel,
	"agent":       agentLabel, "model": modelLabel, "effort": effortLabel, "resource": resourceLabel, "resources": resourceLabel,
	"security": otherLabel, "done when": otherLabel, "files": otherLabel, "note": otherLabel, "notes": otherLabel,
}

// requirementsWords are what other languages' documents have for "requirement".
const requirementsWords = `requirements?|requisitos?|requerimientos?|exigences?|anforderung(?:en)?|требовани[ея]|需求|要件|要求|요구\s?사항`

// foreignLabel matches a field's label for "requirements" or "depends on" in other languages.
var foreignLabel = regexp.MustCompile(`(?i)^[_*]*(?:(` + requirementsWords + `)|依赖|依存|의존성|depende de|dépend de|abhängig von|` +
	`зависит от)[_*]* ?:[_* ]*`)

// A field is a labelled value, such as "_Depends on:_ 1, 2".
type field struct {
	label      label
	value      string
	fenced     []string // These are the commands of a fence that stands for its value.
	line       int
	start, end int // These are the offsets of the label in its block.
}

func (e *entry) values(l label) []string {
	var values []string
	for _, f := range e.fields {
		if f.label == l && f.value != "" {
			values = append(values, f.value)
		}
	}
	return values
}

// fieldsUnder returns the fields in the blocks. A label with nothing after it
// takes the list or the fence that follows it. A step's order and kind are its own.
func fieldsUnder(blocks []*markdown.Block) []field {
	return appendFields(make([]field, 0, len(blocks)), blocks)
}

func appendFields(fields []field, blocks []*markdown.Block) []field {
	for i, b := range blocks {
		if hasBox(b) {
			fields = append(fields, slices.DeleteFunc(fieldsUnder(b.Children), func(f field) bool {
				return f.label == dependsLabel || f.label == needsLabel || f.label == kindLabel
			})...)
			continue
		}
		if b.Kind != markdown.Paragraph {
			fields = appendFields(fields, b.Children)
			continue
		}
		found := fieldsIn(b, 0)
		if last := len(found) - 1; last >= 0 && (found[last].value == "" || strings.HasSuffix(found[last].value, ":")) {
			found[last].extend(blocks[i+1:])
		}
		fields = append(fields, found...)
	}
	return fields
}

func (f *field) extend(following []*markdown.Block) {
	var items []string
	for _, b := range following {
		if b.Kind == markdown.Fence {
			f.fenced = fencedCommands(b)
		}
		if b.Kind != markdown.Item || len(fieldsIn(b.Children[0], 0)) > 0 {
			break
		}
		items = append(items, b.Children[0].Text)
	}
	f.value = strings.TrimSpace(f.value + " " + strings.Join(items, "; "))
}

// Without a colon, "depends on" is a field only where it opens a clause and a task or "nothing" follows.
var dependsInProse = regexp.MustCompile(`(?i)(?:^|[—–·.;-]\s*)([_*]*depends\s+on[_*]*\s+)(?:nothing|none|all\b|(?:tasks?\s+|t-?)\d|` +
	`\d+[a-z]?\s*(?:[^\w\s]|and\b|$))`)

// mayDependInProse is a quick check before the slow pattern. In most text, "depends" comes only as a label.
func mayDependInProse(text string) bool {
	if !strings.Contains(text, "epends") {
		return false
	}
	text = strings.ToLower(text)
	return strings.Count(text, "depends") > strings.Count(text, "depends on:")
}

// fieldsIn returns the fields of one block, from an offset on. Several may
// share a line, and each may wrap.
func fieldsIn(b *markdown.Block, from int) []field {
	prose := strings.ReplaceAll(markdown.Prose(b.Text), "：", ":  ") // The replacement keeps the offsets.
	var fields []field
	for colon := from; colon < len(prose); colon++ {
		if prose[colon] != ':' {
			continue
		}
		if f, ok := labelBefore(prose, colon); ok && f.start >= from {
			fields = append(fields, f)
		}
	}
	if len(fields) == 0 && from == 0 && strings.Contains(prose, ":") {
		if m := foreignLabel.FindStringSubmatch(prose); m != nil && m[1] != "" {
			fields = []field{{label: requirementsLabel, end: len(m[0])}}
		} else if m != nil {
			fields = []field{{label: needsLabel, end: len(m[0])}}
		}
	}
	if mayDependInProse(prose) {
		for _, m := range dependsInProse.FindAllStringSubmatchIndex(prose, -1) {
			if m[2] >= from {
				fields = append(fields, field{label: dependsLabel, start: m[2], end: m[3]})
			}
		}
		slices.SortFunc(fields, func(a, b field) int { return a.start - b.start })
	}
	line := b.Line
	counted := 0
	for i := range fields {
		f := &fields[i]
		end := len(prose)
		if i+1 < len(fields) {
			end = max(f.end, fields[i+1].start)
		}
		line += strings.Count(b.Text[counted:f.start], "\n")
		counted = f.start
		f.line = line
		f.value = cleanValue(b.Text[f.end:end])
	}
	return fields
}

// labelBefore reads the label that ends at a colon. In running prose the same
// words ("a regression test: …") are not a label.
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
		if lead := strings.TrimRight(prose[:start], "_*"); isSetOff(lead, prose[len(lead):end], l) {
			after := strings.TrimLeft(strings.TrimPrefix(prose[colon+1:], "  "), "_*")
			return field{label: l, start: len(lead), end: len(prose) - len(after)}, true
		}
	}
	return field{}, false
}

// isSetOff reports whether a label, as written, is set off from the text before it.
func isSetOff(before, written string, l label) bool {
	emphasised := !isLetter(written[0]) && (before == "" || !isLetter(before[len(before)-1]))
	if l >= agentLabel {
		return emphasised && written[0] == '_' && written[1] != '_'
	}
	if stem, hasHyphen := strings.CutSuffix(before, "-"); hasHyphen && stem != "" && isAlphanumeric(stem[len(stem)-1]) {
		return false // It ends a longer word, as in "dev-dependencies".
	}
	before = strings.TrimRight(before, " ")
	opensClause := strings.TrimRight(before, ".;·—–|)(*_`-") != before
	capitalised := strings.TrimLeft(written, "_*")[0] <= 'Z'
	if before == "" || emphasised {
		return true
	}
	return opensClause && (capitalised || l == dependsLabel)
}

func isDigit(c byte) bool { return c >= '0' && c <= '9' }

func isLetter(c byte) bool { return isLower(c) || c >= 'A' && c <= 'Z' }

func isLower(c byte) bool { return c >= 'a' && c <= 'z' }

func isAlphanumeric(c byte) bool { return isLetter(c) || isDigit(c) }

func cleanValue(text string) string {
	text, _, _ = strings.Cut(text, "\n- ")
	if dot := strings.Index(markdown.Prose(text), " ·"); dot >= 0 {
		text = text[:dot]
	}
	value := strings.TrimSpace(strings.ReplaceAll(text, "\n", " "))
	if trimmed := strings.TrimRight(value, " _*.;|—–-"); trimmed != "" || value == "" {
		if strings.HasSuffix(value, "/...") { // These dots end a Go package pattern, and not a sentence.
			return value
		}
		return trimmed
	}
	return "—" // A dash alone means "none".
}
