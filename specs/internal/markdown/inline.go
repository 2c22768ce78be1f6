package markdown

import (
	"regexp"
	"strings"
)

// A Span is a piece of inline code. Start and End take in its backticks.
type Span struct {
	Start, End int
	Code       string
}

// maxTicks is how many backticks may open inline code.
const maxTicks = 16

// Spans returns the inline code in text.
func Spans(text string) []Span {
	var spans []Span
	for start, ticks := nextTicks(text, 0); ticks > 0; {
		next := start + ticks
		if ticks > maxTicks { // Each length that nothing closes costs a search to the end.
			start, ticks = nextTicks(text, next)
			continue
		}
		for end, closing := nextTicks(text, next); closing > 0; end, closing = nextTicks(text, end+closing) {
			if closing == ticks {
				code := strings.TrimSpace(strings.ReplaceAll(text[next:end], "\n", " "))
				next = end + ticks
				spans = append(spans, Span{start, next, code})
				break
			}
		}
		start, ticks = nextTicks(text, next)
	}
	return spans
}

// nextTicks finds the first run of backticks from an offset on. Its length is 0 if there is none.
func nextTicks(text string, from int) (start, length int) {
	i := strings.IndexByte(text[from:], '`')
	if i < 0 {
		return len(text), 0
	}
	run := text[from+i:]
	return from + i, len(run) - len(strings.TrimLeft(run, "`"))
}

// Prose returns text on one line and with its inline code blanked out by
// backticks, so that a search finds only prose, at the same offsets.
func Prose(text string) string {
	oneLine := strings.ReplaceAll(text, "\n", " ")
	if !strings.Contains(text, "`") {
		return oneLine
	}
	prose := []byte(oneLine)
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
	out := []byte(text)
	depth := 0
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

var comment = regexp.MustCompile(`<!--.*?-->`)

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
	if isOneLine(text) {
		return text
	}
	return strings.Join(strings.Fields(text), " ")
}

// isOneLine reports whether text is only ASCII words with a space between them.
func isOneLine(text string) bool {
	last := byte(' ')
	for _, c := range []byte(text) {
		printable := c >= ' ' && c <= '~'
		if !printable || c == ' ' && last == ' ' {
			return false
		}
		last = c
	}
	return last != ' '
}
