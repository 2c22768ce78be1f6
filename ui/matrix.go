package ui

import (
	"fmt"
	"io"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/loop/loop/runner/app/verify"
	"github.com/loop/loop/runner/state"
	"github.com/loop/loop/ui/internal/outlook"
	"github.com/loop/loop/ui/internal/say"
)

var toneStyles = map[outlook.Tone]style{outlook.Bad: red, outlook.Alert: yellow, outlook.Faint: faint, outlook.Good: green}

func outcome(e verify.Entry) span {
	w := outlook.Outcome(e)
	return span{toneStyles[w.Tone], w.Text}
}

// Matrix shows what the testing plan has for each requirement, and which tests the reviews have found to show it.
func (p Printer) Matrix(m verify.Matrix) {
	if m.Spec.Testing != nil {
		p.plannedEntries(m)
	}
	if m.Spec.Testing != nil && hasShowings(m) {
		p.line()
	}
	if hasShowings(m) {
		p.showings(m.Spec.Name, m.Showings)
	}
}

// hasShowings reports whether a matrix's showings are worth a table. Beside a testing plan, they are once a task has been reviewed.
func hasShowings(m verify.Matrix) bool {
	return m.Spec.Testing == nil || slices.ContainsFunc(m.Showings, func(s verify.Showing) bool {
		return len(s.Tests) > 0 || s.Standing == verify.NoTest
	})
}

func (p Printer) plannedEntries(m verify.Matrix) {
	p.line(bold.of("%s", m.Spec.Name), plain.of("  %s", outlook.Coverage(m)))
	p.line()
	head := tableRow{
		cells: []span{faint.of("requirement"), faint.of("row"), faint.of("task"), faint.of("result")},
		text:  faint.of("scenario, or case in words"),
	}
	var rows []tableRow
	for _, e := range m.Entries {
		row := tableRow{
			cells: []span{
				bold.of("%s", say.List(say.Ranges(e.Requirements), 3)), plain.of("%s", say.List(e.Rows, 3)),
				plain.of("%s", say.List(e.Tasks, 3)), outcome(e),
			},
			text: faint.of("%s", e.Title),
		}
		if e.Scenario {
			row.text.style = plain
		}
		if where := outlook.Places(e); where != "" {
			row.notes = []string{where}
		}
		rows = append(rows, row)
	}
	p.table(head, rows)
}

func cellText(s string) string { return escapeMarkdown(s, math.MaxInt) }

// cellCode writes an id so that it can be copied. A forge finds no link in code.
func cellCode(id string) string {
	if strings.ContainsAny(id, "`|") {
		return cellText(id)
	}
	return "`" + say.OneLine(id) + "`"
}

func cellTexts(texts ...string) []string {
	var cells []string
	for _, text := range texts {
		cells = append(cells, cellText(text))
	}
	return cells
}

// markdownRow joins cells that are Markdown already.
func markdownRow(cells []string) string { return "| " + strings.Join(cells, " | ") + " |\n" }

// MatrixMarkdown writes each matrix as tables.
func MatrixMarkdown(w io.Writer, all []verify.Matrix) error {
	var tables []string
	for _, m := range all {
		if m.Spec.Testing != nil {
			tables = append(tables, entriesMarkdown(m))
		}
		if hasShowings(m) {
			tables = append(tables, showingsMarkdown(m.Spec.Name, m.Showings))
		}
	}
	_, err := io.WriteString(w, strings.Join(tables, "\n"))
	return err
}

func entriesMarkdown(m verify.Matrix) string {
	var b strings.Builder
	fmt.Fprintf(&b, "## Scenarios: %s\n\n%s\n\n", cellText(m.Spec.Name), outlook.Coverage(m))
	b.WriteString("| Requirement | Row | Scenario / case | Task | Implemented in | Last result |\n|---|---|---|---|---|---|\n")
	for _, e := range m.Entries {
		title := e.Title
		if e.Scenario {
			title = "Scenario: " + title
		}
		b.WriteString(markdownRow(cellTexts(
			strings.Join(e.Requirements, ", "), strings.Join(e.Rows, ", "), title, strings.Join(e.Tasks, ", "), outlook.Places(e), outcome(e).text,
		)))
	}
	return b.String()
}

type matrixJSON struct {
	Name     string        `json:"name"`
	Verified time.Time     `json:"verified,omitzero"`
	Commit   string        `json:"commit"`
	Entries  []entryJSON   `json:"matrix"`
	Showings []showingJSON `json:"requirements"`
}

type entryJSON struct {
	Requirements []string       `json:"requirements"`
	Rows         []string       `json:"rows"`
	Scenario     string         `json:"scenario"`
	Case         string         `json:"case"`
	Tasks        []string       `json:"tasks"`
	Places       []verify.Place `json:"implemented_in"`
	Missing      bool           `json:"missing"`
	Result       state.Result   `json:"result"`
	ByRow        bool           `json:"by_row"`
}

// MatrixJSON writes matrices for a program to read.
func MatrixJSON(w io.Writer, all []verify.Matrix) error {
	out := struct {
		Version int          `json:"version"`
		Specs   []matrixJSON `json:"specs"`
	}{jsonVersion, []matrixJSON{}}
	for _, m := range all {
		spec := matrixJSON{m.Spec.Name, m.Verified, m.Commit, []entryJSON{}, showingsJSON(m.Showings)}
		for _, e := range m.Entries {
			entry := entryJSON{
				Requirements: orEmpty(e.Requirements),
				Rows:         orEmpty(e.Rows),
				Tasks:        orEmpty(e.Tasks),
				Places:       orEmpty(e.Places),
				Missing:      e.Missing(),
				Result:       e.Result,
				ByRow:        e.ByRow,
			}
			if e.Scenario {
				entry.Scenario = e.Title
			} else {
				entry.Case = e.Title
			}
			spec.Entries = append(spec.Entries, entry)
		}
		out.Specs = append(out.Specs, spec)
	}
	return writeJSON(w, out)
}

// Verification says in a line how the rows of a testing plan came out.
func (p Printer) Verification(v state.Verification) { p.line(plain.of("%s", say.Verification(v))) }
