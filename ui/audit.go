package ui

import (
	"fmt"
	"io"
	"strings"

	"github.com/loop/loop/runner/app/audit"
	"github.com/loop/loop/ui/internal/say"
)

// Audit shows each landing's verdict, and what has no proof.
func (p Printer) Audit(r audit.Report) {
	p.line(bold.of("%s", r.Spec), plain.of("  %s at %.7s", r.Ref, r.Tip))
	p.line()
	width := 0
	for _, e := range r.Entries {
		width = max(width, say.Width(e.ID))
	}
	tones := map[audit.Verdict]style{audit.Holds: green, audit.Mismatch: red, audit.Word: faint, audit.Unproven: yellow}
	for _, e := range r.Entries {
		p.line(bold.of("  %*s  ", width, e.ID), tones[e.Verdict].of("%s", e.Verdict).padded(10), plain.of("%.7s", e.Commit).padded(8),
			plain.of("%s %s", e.Proof, e.Strength).padded(15), plain.of("%s", p.fit(e.Title, width+37)))
		under := func(tone style, label string, lines []string) {
			for _, text := range lines {
				p.line(span{}.padded(width+6), tone.of("%s%s", label, text))
			}
		}
		under(red, "", e.Faults)
		under(yellow, "approved ("+strings.Join(e.ApprovedBy, ", ")+"): ", e.Exceptions)
		under(faint, "", e.Notes)
	}
	if len(r.Others) > 0 {
		p.line()
		p.line(bold.of("Commits without proof"))
	}
	for _, c := range r.Others {
		p.line(plain.of("  %.7s %s", c.ID, p.fit(c.Subject, 10)))
	}
	if len(r.Entries) > 0 {
		p.line()
	}
	if len(r.Owed) > 0 {
		p.line(yellow.of("Still owed: "), plain.of("%s", strings.Join(r.Owed, ", ")))
	}
	summary := fmt.Sprintf("%d hold, %d mismatch, %d on someone's word, %d unproven",
		r.Count(audit.Holds), r.Count(audit.Mismatch), r.Count(audit.Word), r.Count(audit.Unproven))
	if r.Quick {
		summary += "; by their commits alone, as no test was run"
	}
	p.line(plain.of("%s", summary))
}

// AuditJSON writes an audit for a program to read.
func AuditJSON(w io.Writer, r audit.Report) error {
	entries := []audit.Entry{}
	for _, e := range r.Entries {
		e.Faults = orEmpty(e.Faults)
		e.Notes = orEmpty(e.Notes)
		e.Exceptions = orEmpty(e.Exceptions)
		e.ApprovedBy = orEmpty(e.ApprovedBy)
		entries = append(entries, e)
	}
	return writeJSON(w, struct {
		Version int            `json:"version"`
		Spec    string         `json:"spec"`
		Ref     string         `json:"ref"`
		Tip     string         `json:"tip"`
		Quick   bool           `json:"quick"`
		Entries []audit.Entry  `json:"tasks"`
		Others  []audit.Commit `json:"unproven_commits"`
		Owed    []string       `json:"owed"`
	}{jsonVersion, r.Spec, r.Ref, r.Tip, r.Quick, entries, orEmpty(r.Others), orEmpty(r.Owed)})
}
