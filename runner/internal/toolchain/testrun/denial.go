package testrun

import (
	"regexp"

	"github.com/loop/loop/runner/internal/sys/printed"
	"github.com/loop/loop/runner/internal/sys/sandbox"
	"github.com/loop/loop/runner/internal/toolchain/results"
)

// makeEpilogue matches what make adds to the last words of a command that failed.
var makeEpilogue = regexp.MustCompile(`(?m)^g?make(?:\[\d+\])?: .*`)

// noteDenials marks the failures that are the sandbox's doing. Each goes by its own
// words alone: elsewhere in the output, a tool may merely warn that it has no cache.
func noteDenials(r *results.Report, writable []string) {
	for i := range r.Tests {
		t := &r.Tests[i]
		t.Denied = t.Outcome == results.Failed && sandbox.Denied(t.Message, writable)
		if t.Denied && r.Hint == "" {
			r.Hint = sandbox.Hint(t.Message, writable)
		}
		t.Message = ""
	}
	for i, f := range r.Faults {
		r.Faults[i].Denied = f.Kind == results.Exited && sandbox.Denied(printed.LastLine(makeEpilogue.ReplaceAllString(r.Output, "")), writable)
	}
	if r.Hint == "" && !r.Passed() {
		r.Hint = sandbox.Hint(r.Output, writable)
	}
}
