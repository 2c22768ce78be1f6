package testrun

import (
	"cmp"
	"regexp"
	"slices"

	"github.com/loop/loop/runner/internal/sys/proc"
	"github.com/loop/loop/runner/internal/sys/sandbox"
)

// passedOn is what make adds to the last words of a command that failed.
var passedOn = regexp.MustCompile(`(?m)^g?make(?:\[\d+\])?: .*`)

// noteDenials marks the failures that are the sandbox's doing. Each goes by its own
// words alone: elsewhere in the output, a tool may merely warn that it has no cache.
func (r *Report) noteDenials(writable []string) {
	for i := range r.Tests {
		t := &r.Tests[i]
		t.Denied = t.Outcome == Failed && sandbox.Denied(t.why, writable)
		if t.Denied && r.Hint == "" {
			r.Hint = sandbox.Hint(t.why, writable)
		}
		t.why = ""
	}
	for i, f := range r.Faults {
		r.Faults[i].Denied = f.Kind == Exited && sandbox.Denied(proc.LastLine(passedOn.ReplaceAllString(r.Output, "")), writable)
	}
	if r.Hint == "" && len(Reports{*r}.Failing()) > 0 {
		r.Hint = sandbox.Hint(r.Output, writable)
	}
}

// Hint returns the first report's that has one.
func (rs Reports) Hint() (hint string) {
	for _, r := range rs {
		hint = cmp.Or(hint, r.Hint)
	}
	return hint
}

// OnlyDenied reports whether something failed, and all of it over a write that the sandbox denied.
func (rs Reports) OnlyDenied() bool {
	return len(rs.Failing()) > 0 && !slices.ContainsFunc(rs, func(r Report) bool {
		return slices.ContainsFunc(r.Tests, func(t Test) bool { return t.Outcome == Failed && !t.Denied }) ||
			slices.ContainsFunc(r.Faults, func(f Fault) bool { return !f.Denied })
	})
}

// Hinted returns a reason for a failure, followed by the hint if there is one.
func (rs Reports) Hinted(reason string) string {
	if hint := rs.Hint(); hint != "" {
		return reason + "; " + hint
	}
	return reason
}
