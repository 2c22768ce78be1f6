package ui

import (
	"fmt"
	"strings"

	"github.com/loop/loop/runner/app/verify"
	"github.com/loop/loop/ui/internal/outlook"
	"github.com/loop/loop/ui/internal/say"
)

// showings lists each requirement with the tests that show it.
func (p Printer) showings(name string, all []verify.Showing) {
	p.line(bold.of("%s", name), plain.of("  %s", outlook.ShowingCounts(all)))
	p.line()
	rows := [][3]span{{faint.of("requirement"), faint.of("task"), faint.of("standing")}}
	for _, s := range all {
		standing := outlook.Shows(s)
		rows = append(rows, [3]span{
			bold.of("%s", fmt.Sprintf("%.32s", s.Requirement)), plain.of("%s", say.List(s.Tasks, 3)), {toneStyles[standing.Tone], standing.Text},
		})
	}
	var widths [3]int
	for _, cells := range rows {
		for i, cell := range cells {
			widths[i] = max(widths[i], say.Width(cell.text)+2)
		}
	}
	margin := widths[0] + widths[1] + widths[2]
	for i, cells := range rows {
		text := faint.of("what it asks, and the tests that show it")
		var tests []string
		if i > 0 {
			text = plain.of("%s", p.fit(all[i-1].Text, margin))
			tests = all[i-1].Tests
		}
		p.line(cells[0].padded(widths[0]), cells[1].padded(widths[1]), cells[2].padded(widths[2]), text)
		for _, test := range tests {
			p.line(span{}.padded(margin+2), cyan.of("%s", say.OneLine(test)))
		}
	}
}

func showingsMarkdown(name string, all []verify.Showing) string {
	var b strings.Builder
	fmt.Fprintf(&b, "## Requirements: %s\n\n%s\n\n", cellText(name), outlook.ShowingCounts(all))
	b.WriteString("| Requirement | Asks | Task | Standing | Shown by |\n|---|---|---|---|---|\n")
	for _, s := range all {
		b.WriteString(markdownRow(s.Requirement, s.Text, strings.Join(s.Tasks, ", "), string(s.Standing), strings.Join(s.Tests, ", ")))
	}
	return b.String()
}

type showingJSON struct {
	Requirement string          `json:"requirement"`
	Text        string          `json:"text"`
	Tasks       []string        `json:"tasks"`
	Tests       []string        `json:"tests"`
	Standing    verify.Standing `json:"standing"`
}

func showingsJSON(all []verify.Showing) []showingJSON {
	out := []showingJSON{}
	for _, s := range all {
		out = append(out, showingJSON{s.Requirement, s.Text, orEmpty(s.Tasks), orEmpty(s.Tests), s.Standing})
	}
	return out
}
