package markdown

import (
	"regexp"
	"strconv"
	"strings"
)

// A Line is one line, read by itself. Task lists are often not valid CommonMark: they indent at will, and
// nest fences of one length. Lines take them as their authors and their tools do.
type Line struct {
	Kind     Kind   // Fence for a fence's own lines too, and HTML for a comment's
	N        int    // from 1
	Text     string // without indentation, bullet, box or the marks of a heading; of a fence, all of the line
	Indent   int
	Level    int    // of a heading
	Number   int    // of an item in an ordered list
	Box      byte   // what is between its brackets, or 0 without a box
	Language string // on the line that opens a fence
	Opens    bool   // a fence
}

// Blank reports whether the line has nothing in it.
func (l Line) Blank() bool { return l.Kind == Paragraph && l.Text == "" }

// Ticked reports whether it has a box with an x.
func (l Line) Ticked() bool { return l.Box == 'x' || l.Box == 'X' }

// LineByLine returns each line, read by itself.
func (d *Document) LineByLine() []Line {
	if d.scanned != nil {
		return d.scanned
	}
	d.scanned = make([]Line, len(d.lines))
	for i, unclosed := 0, false; i < len(d.lines); i++ {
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
			if unclosed { // the nesting was a misreading, here and from here on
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
		d.scanned[i].Kind, d.scanned[i].Text, d.scanned[i].Level = kind, d.lines[i], 0
	}
	return last
}

func fenceOf(text string) string {
	if !strings.HasPrefix(text, "```") && !strings.HasPrefix(text, "~~~") {
		return ""
	}
	fence := text[:len(text)-len(strings.TrimLeft(text, text[:1]))]
	if fence[0] == '`' && strings.Contains(text[len(fence):], "`") { // inline code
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
		return at > 0 && (at == len(text) || at < len(text) && (text[at] == ' ' || text[at] == '\t'))
	}
	hashes := len(text) - len(strings.TrimLeft(text, "#"))
	digits := len(text) - len(strings.TrimLeft(text, "0123456789"))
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
		l.Kind, text = Item, text[1:]
	case digits > 0 && digits < 10 && spaced(digits+1) && (text[digits] == '.' || text[digits] == ')'):
		l.Number, _ = strconv.Atoi(text[:digits])
		l.Kind, text = Item, text[digits+1:]
	}
	text = strings.TrimLeft(text, " \t")
	if len(text) >= 3 && text[0] == '[' && text[2] == ']' && strings.IndexByte(BoxMarks, text[1]) >= 0 && !isLink(text[3:]) {
		l.Box, text = text[1], text[3:]
	}
	l.Text = strings.TrimSpace(withoutComments(text))
	return l
}

// BoxMarks is what a box may hold.
const BoxMarks = " xX~/!?>-"

func isLink(rest string) bool { return strings.HasPrefix(rest, "(") && !strings.HasPrefix(rest, "(P)") }

// TooDeep returns the first line that is nested in more than most lists and quotations, or 0.
func (d *Document) TooDeep(most int) int {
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
		if len(indents)+len(marks) > most && len(indents)+len(container.FindAllString(marks, most+1)) > most {
			return l.N
		}
	}
	return 0
}

var container = regexp.MustCompile(`>|[-*+.)][ \t]`)
