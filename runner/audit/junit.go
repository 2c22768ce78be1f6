package audit

import (
	"io"
	"strings"

	"github.com/loop/loop/runner/internal/junit"
)

// WriteJUnit writes a test case for each entry. What was not replayed is skipped.
func (r Report) WriteJUnit(w io.Writer) error {
	var cases []junit.Case
	for _, e := range r.Entries {
		c := junit.Case{Name: e.ID + " " + e.Title, Class: r.Spec, Status: string(e.Verdict)}
		switch e.Verdict {
		case Mismatch:
			c.Failure = &junit.Note{Message: e.Faults[0], Text: strings.Join(e.Faults, "\n")}
		case Word:
			c.Skipped = &junit.Note{Message: string(e.Proof) + ", and so not replayed"}
		case Unproven:
			c.Skipped = &junit.Note{Message: strings.Join(e.Notes, "; ")}
		}
		cases = append(cases, c)
	}
	return junit.Write(w, r.Spec, cases)
}
