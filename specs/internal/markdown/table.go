package markdown

import (
	"regexp"
	"slices"
	"strings"
)

// A Table is a pipe table, or one that was pasted with tabs between its cells.
type Table struct {
	Head []string
	Rows []Row
}

// A Row is a line of a table below its head.
type Row struct {
	Line  int
	cells []string
}

// Cell returns a column's text, or "" if the row has no such column.
func (r Row) Cell(column int) string {
	if column < 0 || column >= len(r.cells) {
		return ""
	}
	return r.cells[column]
}

// Width returns how many cells the row has.
func (r Row) Width() int { return len(r.cells) }

// Blank reports whether no cell has any text.
func (r Row) Blank() bool {
	return !slices.ContainsFunc(r.cells, func(cell string) bool { return cell != "" })
}

// Column returns the first column whose head matches, or -1.
func (t Table) Column(name *regexp.Regexp) int {
	return slices.IndexFunc(t.Head, func(head string) bool { return name.MatchString(strings.Trim(head, "*_` ")) })
}

var delimiterRow = regexp.MustCompile(`^\|?(?:\s*:?\p{Pd}+:?\s*\|)+(?:\s*:?\p{Pd}+:?\s*)?$`)

// Table returns the table in a paragraph, if it has one.
func (b *Block) Table() (t Table, found bool) {
	if b.Kind != Paragraph {
		return t, false
	}
	lines := strings.Split(b.Text, "\n")
	split := pipeCells
	first := slices.IndexFunc(lines, delimiterRow.MatchString) + 1
	switch {
	case first > 1:
		t.Head = split(lines[first-2])
	case len(lines) > 1 && strings.Count(lines[0], "\t") > 1:
		first = 1
		split = tabCells
		t.Head = split(lines[0])
	default:
		return t, false
	}
	for i := first; i < len(lines); i++ {
		t.Rows = append(t.Rows, Row{b.Line + i, split(lines[i])})
	}
	return t, true
}

// pipeCells leaves a pipe in inline code alone: its author meant a shell's.
func pipeCells(line string) []string {
	line = strings.TrimPrefix(line, "|") + "|"
	var cells []string
	start := 0
	for i, c := range []byte(Prose(line)) {
		if c == '|' && (i == 0 || line[i-1] != '\\') {
			cells = append(cells, strings.ReplaceAll(strings.TrimSpace(line[start:i]), `\|`, "|"))
			start = i + 1
		}
	}
	return cells
}

func tabCells(line string) []string {
	cells := strings.Split(line, "\t")
	for i := range cells {
		cells[i] = strings.TrimSpace(cells[i])
	}
	return cells
}
