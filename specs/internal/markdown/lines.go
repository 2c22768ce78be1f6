package markdown

import (
	"regexp"
	"strconv"
	"strings"
)

// A Line is one line, read by itself. Task lists are often not valid CommonMark: they indent at will, and
// nest fences of one length. Lines take them as their authors and their tools do.
type Line struct {
	Kind     Kind   // Every line of a fence is a Fence, and every line of a comment is HTML.
	N        int    // Lines count from 1.
	Text     string // The text lacks the indentation, bullet, box and heading marks. In a fence, it is the whole line.
	Indent   int
	Level    int    // The level is 0 unless the line is a heading.
	Number   int    // The number is 0 unless the line is an item of an ordered list.
	Box      byte   // This is what stands between the brackets of a box, or 0 without one.
	Language string // The language is set on the line that opens a fence.
	Opens    bool   // The line opens a fence.
}

// Blank reports whether the line has nothing in it.
func (l Line) Blank() bool { return l.Kind == Paragraph && l.Text == "" }

// Ticked reports whether the line has a box with an x.
func (l Line) Ticked() bool { return l.Box == 'x' || l.Box == 'X' }

// LineByLine returns each line, read by itself.
func (d *Document) LineByLine() []Line {
	if d.scanned != nil {
		return d.scanned
	}
	d.scanned = make([]Line, len(d.lines))
	unclosed := false
	for i := 0; i < len(d.lines); i++ {
		d.scanned[i] = readLine(d.lines[i], i+1)
		text := strings.TrimSpace(d.lines[i])
		end := -1
		switch fence := fenceOf(text); {
		case fence != "":
			language := strings.ToLower(strings.TrimSpace(text[len(fence):]))
			if !unclosed {
				end = fenceEnd(d.lines, i, fence, true)
			}
			unclosed = end < 0
			if unclosed { // The fences were not nested after all, so nesting is off from here on.
				end = fenceEnd(d.lines, i, fence, false)
			}
			first := i
			i = d.mark(Fence, i, end)
			d.scanned[first].Opens = true
			d.scanned[first].Language = language
		case strings.HasPrefix(text, "<!--"):
			for end = i; end < len(d.lines)-1 && !strings.Contains(d.lines[end], "-->"); {
				end++
			}
			i = d.mark(HTML, i, end)
		}
	}
	return d.scanned
}

// mark gives a kind to the lines from first to last, or if that is -1 to all the rest. It returns the last.
func (d *Document) mark(kind Kind, first, last int) int {
	if last < 0 {
		last = len(d.lines) - 1
	}
	for i := first; i <= last; i++ {
		d.scanned[i] = readLine(d.lines[i], i+1)
		d.scanned[i].Kind = kind
		d.scanned[i].Text = d.lines[i]
		d.scanned[i].Level = 0
	}
	return last
}

func fenceOf(text string) string {
	if !strings.HasPrefix(text, "```") && !strings.HasPrefix(text, "~~~") {
		return ""
	}
	fence := text[:len(text)-len(strings.TrimLeft(text, text[:1]))]
	if fence[0] == '`' && strings.Contains(text[len(fence):], "`") { // This is inline code.
		return ""
	}
	return fence
}

// fenceEnd returns the line that closes a fence, or -1. With nesting, a fence that names a language opens another within it.
func fenceEnd(lines []string, open int, fence string, nesting bool) int {
	depth := 0
	for i := open + 1; i < len(lines); i++ {
		text := strings.TrimSpace(lines[i])
		switch other := fenceOf(text); {
		case !strings.HasPrefix(other, fence):
		case other != text && nesting:
			depth++
		case other == text && depth == 0:
			return i
		case other == text:
			depth--
		}
	}
	return -1
}

func readLine(line string, number int) Line {
	text := strings.TrimLeft(line, " \t")
	margin := line[:len(line)-len(text)]
	l := Line{N: number, Indent: len(margin) + 3*strings.Count(margin, "\t")}
	spaced := func(at int) bool {
		if at == 0 || at > len(text) {
			return false
		}
		return at == len(text) || text[at] == ' ' || text[at] == '\t'
	}
	hashes := len(text) - len(strings.TrimLeft(text, "#"))
	digits := len(text) - len(strings.TrimLeft(text, "0123456789"))
	mayBeNumbered := digits > 0 && digits < 10 && spaced(digits+1)
	switch {
	case text == "":
	case hashes <= 6 && spaced(hashes) && l.Indent < 4:
		l.Kind = Heading
		l.Level = hashes
		text = strings.TrimRight(text[hashes:], " \t#")
	case text[0] == '>':
		l.Kind = Quote
		l.Box = readLine(strings.TrimLeft(text, "> \t"), number).Box
	case strings.IndexByte("-*+", text[0]) >= 0 && (spaced(1) || text[1] == '['):
		l.Kind = Item
		text = text[1:]
	case mayBeNumbered && (text[digits] == '.' || text[digits] == ')'):
		l.Number, _ = strconv.Atoi(text[:digits])
		l.Kind = Item
		text = text[digits+1:]
	}
	text = strings.TrimLeft(text, " \t")
	if startsWithBox(text) {
		l.Box = text[1]
		text = text[3:]
	}
	l.Text = strings.TrimSpace(withoutComments(text))
	return l
}

// BoxMarks is what a box may hold.
const BoxMarks = " xX~/!?>-"

func startsWithBox(text string) bool {
	hasBrackets := len(text) >= 3 && text[0] == '[' && text[2] == ']'
	return hasBrackets && strings.IndexByte(BoxMarks, text[1]) >= 0 && !isLink(text[3:])
}

func isLink(rest string) bool { return strings.HasPrefix(rest, "(") && !strings.HasPrefix(rest, "(P)") }

// TooDeep returns the first line that is nested in more than limit lists and quotations, or 0.
func (d *Document) TooDeep(limit int) int {
	var indents []int
	for _, l := range d.LineByLine() {
		if l.Kind != Item && l.Kind != Quote {
			continue
		}
		for len(indents) > 0 && indents[len(indents)-1] >= l.Indent {
			indents = indents[:len(indents)-1]
		}
		indents = append(indents, l.Indent)
		marks := l.Text[:len(l.Text)-len(strings.TrimLeft(l.Text, ">-*+.)0123456789 \t"))]
		if len(indents)+len(marks) > limit && len(indents)+len(container.FindAllString(marks, limit+1)) > limit {
			return l.N
		}
	}
	return 0
}

var container = regexp.MustCompile(`>|[-*+.)][ \t]`)
