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
	head := tableRow{
		cells: []span{faint.of("requirement"), faint.of("task"), faint.of("standing")},
		text:  faint.of("what it asks, and the tests that show it"),
	}
	var rows []tableRow
	for _, s := range all {
		standing := outlook.Shows(s)
		rows = append(rows, tableRow{
			cells: []span{bold.of("%.32s", s.Requirement), plain.of("%s", say.List(s.Tasks, 3)), {toneStyles[standing.Tone], standing.Text}},
			text:  plain.of("%s", s.Text),
			notes: s.Tests,
		})
	}
	p.table(head, rows)
}

func showingsMarkdown(name string, all []verify.Showing) string {
	var b strings.Builder
	fmt.Fprintf(&b, "## Requirements: %s\n\n%s\n\n", cellText(name), outlook.ShowingCounts(all))
	b.WriteString("| Requirement | Asks | Task | Standing | Shown by |\n|---|---|---|---|---|\n")
	for _, s := range all {
		var tests []string
		for _, test := range s.Tests {
			tests = append(tests, cellCode(test))
		}
		cells := cellTexts(s.Requirement, s.Text, strings.Join(s.Tasks, ", "), string(s.Standing))
		b.WriteString(markdownRow(append(cells, strings.Join(tests, ", "))))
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
