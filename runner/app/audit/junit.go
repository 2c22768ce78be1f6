package audit

import (
	"io"
	"strings"

	"github.com/loop/loop/runner/internal/report"
)

// WriteJUnit writes a test case for each entry. What was not replayed is skipped.
func (r Report) WriteJUnit(w io.Writer) error {
	var cases []report.JUnitCase
	for _, e := range r.Entries {
		c := report.JUnitCase{Name: e.ID + " " + e.Title, Class: r.Spec, Status: string(e.Verdict)}
		switch e.Verdict {
		case Mismatch:
			c.Failure = &report.JUnitNote{Message: e.Faults[0], Text: strings.Join(e.Faults, "\n")}
		case Word:
			c.Skipped = &report.JUnitNote{Message: string(e.Proof) + ", and so not replayed"}
		case Unproven:
			c.Skipped = &report.JUnitNote{Message: strings.Join(e.Notes, "; ")}
		}
		cases = append(cases, c)
	}
	return report.WriteJUnit(w, r.Spec, cases)
}
