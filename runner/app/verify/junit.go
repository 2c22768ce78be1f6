package verify

import (
	"fmt"
	"io"
	"time"

	"github.com/loop/loop/runner/internal/report"
	"github.com/loop/loop/runner/state"
	"github.com/loop/loop/specs"
)

// writeJUnit writes a test case for each row. One that waits for a person is skipped.
func writeJUnit(w io.Writer, name string, rows []specs.Row, v state.Verification, took map[int]time.Duration) error {
	var cases []report.JUnitCase
	for i, r := range v.Rows {
		c := report.JUnitCase{
			Name: scenarioName(rows[i]), Class: name, Status: string(r.Result), Time: fmt.Sprintf("%.3f", took[rows[i].Line].Seconds()),
		}
		note := &report.JUnitNote{Message: printable(r.Summary), Text: printable(r.Output)}
		switch r.Result {
		case state.ResultFailed:
			c.Failure = note
		case state.ResultWaiting:
			c.Skipped = note
			c.Status = "pending"
		}
		cases = append(cases, c)
	}
	return report.WriteJUnit(w, name, cases)
}
