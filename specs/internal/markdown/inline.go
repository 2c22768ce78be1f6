package markdown

import (
	"strings"

	"github.com/loop/loop/specs/internal/lazy"
)

// A Span is a piece of inline code. Start and End take in its backticks.
type Span struct {
	Start, End int
	Code       string
}

// Spans returns the inline code in text.
func Spans(text string) []Span {
	var spans []Span
	run := func(i int) int { return len(text[i:]) - len(strings.TrimLeft(text[i:], "`")) }
	for start := 0; start < len(text); start++ {
		if text[start] != '`' {
			continue
		}
		ticks := run(start)
		next := start + ticks
		for end := next; end < len(text); end += max(1, run(end)) {
			if run(end) == ticks {
				code := strings.TrimSpace(strings.ReplaceAll(text[start+ticks:end], "\n", " "))
				next = end + ticks
				spans = append(spans, Span{start, next, code})
				break
			}
		}
		start = next - 1
	}
	return spans
}

// Prose returns text on one line and with its inline code blanked out by
// backticks, so that a search finds only prose, at the same offsets.
func Prose(text string) string {
	prose := []byte(strings.ReplaceAll(text, "\n", " "))
	for _, span := range Spans(text) {
		for i := span.Start; i < span.End; i++ {
			prose[i] = '`'
		}
	}
	return string(prose)
}

// WithoutRemarks blanks out what stands in parentheses outside inline code.
// Offsets and lines stay as they were.
func WithoutRemarks(text string) string {
	if !strings.Contains(text, "(") {
		return text
	}
	out, depth := []byte(text), 0
	for i, c := range []byte(Prose(text)) {
		if c == '(' {
			depth++
		}
		if depth > 0 && out[i] != '\n' {
			out[i] = ' '
		}
		if c == ')' && depth > 0 {
			depth--
		}
	}
	return string(out)
}

var comment = lazy.Compile(`<!--.*?-->`)

// withoutComments blanks out HTML comments outside inline code.
func withoutComments(text string) string {
	if !strings.Contains(text, "<!--") {
		return text
	}
	out := []byte(text)
	for _, at := range comment.FindAllStringIndex(Prose(text), -1) {
		for i := at[0]; i < at[1]; i++ {
			if out[i] != '\n' {
				out[i] = ' '
			}
		}
	}
	return string(out)
}

// OneLine joins the lines of text, and evens out its spaces.
func OneLine(text string) string {
	return strings.Join(strings.Fields(text), " ")
}
