package ui

import "github.com/loop/loop/ui/internal/say"

// A tableRow has short cells, then a text that is cut to the rest of the line, and notes that stand below that text.
type tableRow struct {
	cells []span
	text  span
	notes []string
}

// table writes rows below a head, each column as wide as its widest cell.
func (p Printer) table(head tableRow, rows []tableRow) {
	widths := make([]int, len(head.cells))
	margin := 0
	for i, title := range head.cells {
		widths[i] = say.Width(title.text) + 2
		for _, row := range rows {
			widths[i] = max(widths[i], say.Width(row.cells[i].text)+2)
		}
		margin += widths[i]
	}
	p.line(head.spans(widths)...)
	for _, row := range rows {
		row.text.text = p.fit(row.text.text, margin)
		p.line(row.spans(widths)...)
		for _, note := range row.notes {
			p.line(span{}.padded(margin+2), cyan.of("%s", say.OneLine(note)))
		}
	}
}

func (r tableRow) spans(widths []int) []span {
	var spans []span
	for i, cell := range r.cells {
		spans = append(spans, cell.padded(widths[i]))
	}
	return append(spans, r.text)
}
