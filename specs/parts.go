package specs

import (
	"slices"
	"strings"

	"github.com/loop/loop/specs/internal/markdown"
)

// A part is what stands between two headings of a document, or a piece of that if it is long.
type part struct {
	titles    []string // These are the headings above it, the nearest last, without the document's title.
	heading   string   // This is the nearest heading, as it was written.
	body      []writtenLine
	text      string // This is the heading with the body.
	continues bool   // The part before it has the same heading.
	own       string // This much of it is quoted as a task's own.
}

func (p *part) title() string {
	if len(p.titles) == 0 {
		return ""
	}
	return p.titles[len(p.titles)-1]
}

// A piece ends at the first blank line after pieceBytes, or else at the first line that may end it after maxPieceBytes.
const (
	pieceBytes    = 1000
	maxPieceBytes = 2000
)

// splitIntoParts leaves out the headings that have only other headings under them.
func splitIntoParts(text string) []*part {
	var parts []*part
	var above []writtenLine
	lines := writtenLines(text)
	firstIsTitle := !slices.ContainsFunc(lines[1:], func(l writtenLine) bool { return l.Level == 1 })
	for start := 0; start < len(lines); {
		end := runEnd(lines, start, func(l writtenLine) bool { return l.Kind != markdown.Heading })
		section := part{body: lines[start:end]}
		if l := lines[start]; l.Kind == markdown.Heading {
			section.heading = l.written
			section.body = section.body[1:]
			if l.Level > 1 || !firstIsTitle {
				above = append(slices.DeleteFunc(above, func(h writtenLine) bool { return h.Level >= l.Level }), l)
			}
		}
		for _, h := range above {
			section.titles = append(section.titles, cleanTitle(h.Text))
		}
		for i, piece := range splitIntoPieces(section.body) {
			p := section
			p.body = piece
			p.continues = i > 0
			p.text = p.quote(piece)
			parts = append(parts, &p)
		}
		start = end
	}
	return parts
}

// quote puts lines of the part under its heading.
func (p *part) quote(lines []writtenLine) string {
	body := strings.TrimSuffix(strings.TrimRight(joinLines(lines), " \n"), "\n---")
	return strings.Trim(p.heading+"\n"+body, "\n")
}

// splitIntoPieces keeps each fence and each table whole.
func splitIntoPieces(body []writtenLine) [][]writtenLine {
	var pieces [][]writtenLine
	var start, size int
	for i, l := range body {
		size += len(l.written) + 1
		last := i == len(body)-1
		longEnough := size > pieceBytes && l.isBlank()
		tooLong := size > maxPieceBytes && !l.isCode() && !l.isRow()
		if last || longEnough || tooLong {
			if piece := body[start : i+1]; slices.ContainsFunc(piece, writtenLine.isContent) {
				pieces = append(pieces, piece)
			}
			start = i + 1
			size = 0
		}
	}
	return pieces
}
