package markdown

import (
	"regexp"
	"slices"
	"strings"
)

var savedBox = regexp.MustCompile(`[\[［]([^\]］])[\]］]`)

// Tick returns src with a mark in the first box of each of the lines.
func Tick(src []byte, mark string, lines ...int) []byte {
	text := Decode(src)
	bounds := LineBounds(text)
	var splices []Splice
	for _, line := range lines {
		start, end := bounds[line-1][0], bounds[line-1][1]
		if at := savedBox.FindStringSubmatchIndex(text[start:end]); at != nil {
			splices = append(splices, Splice{From: start + at[2], To: start + at[3], With: mark})
		}
	}
	return ApplySplices(src, splices)
}

var lead = regexp.MustCompile(`^\s*(#+ )?`)

// Lead returns the indentation of a line of src, and the marks that make it a heading.
func Lead(src []byte, line int) string {
	return lead.FindString(Lines(src)[line-1])
}

// InsertAfter returns src with more lines after one of its own, in its encoding and with its line endings.
func InsertAfter(src []byte, line int, lines []string) []byte {
	return edit(src, func(text string) string {
		end := lineEnd(text, line)
		ending := LineEnding(text)
		return text[:end] + ending + strings.Join(lines, ending) + text[end:]
	})
}

func lineEnd(text string, line int) int {
	bounds := LineBounds(text)
	return bounds[min(line, len(bounds))-1][1]
}

// Remove returns src without the lines from first to last. It takes the line break before them, so first is at least 2.
func Remove(src []byte, first, last int) []byte {
	return edit(src, func(text string) string { return text[:lineEnd(text, first-1)] + text[lineEnd(text, last):] })
}

// Append returns src with lines at the end of the first section whose heading is wanted. If there is none, it adds one with the title.
func Append(src []byte, wanted func(*Block) bool, title string, lines []string) []byte {
	d := Parse(src)
	last := len(d.lines)
	if i := slices.IndexFunc(d.Blocks, wanted); i < 0 && d.pasted {
		lines = slices.Concat([]string{title, ""}, lines)
	} else if i < 0 {
		lines = slices.Concat([]string{"## " + title, ""}, lines)
	} else if next := i + 1 + len(d.Section(i)); next < len(d.Blocks) {
		last = d.Blocks[next].Line - 1
	}
	for last > 1 && strings.TrimSpace(d.lines[last-1]) == "" {
		last--
	}
	return InsertAfter(src, last, append([]string{""}, lines...))
}

// Lines returns the lines of src, whatever its encoding.
func Lines(src []byte) []string { return splitLines(validText(src)) }

var backticks = regexp.MustCompile("`{3,}")

// Fenced returns text as a code block indented by a margin, which nothing in the text can close.
func Fenced(margin, text string) []string {
	fence := "```"
	for _, run := range backticks.FindAllString(text, -1) {
		fence = max(fence, run+"`")
	}
	lines := slices.Concat([]string{fence + "text"}, splitLines(text), []string{fence})
	for i, line := range lines {
		if strings.HasPrefix(line, "#") || strings.ContainsAny(line, "•◦▪‣") { // These would change how a pasted document is read.
			line = " " + strings.NewReplacer("•", "-", "◦", "-", "▪", "-", "‣", "-").Replace(line)
		}
		lines[i] = strings.TrimRight(margin+line, " ")
	}
	return lines
}
