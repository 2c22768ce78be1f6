package ui

import (
	"io"
	"strings"

	"github.com/loop/loop/runner/app/upkeep"
	"github.com/loop/loop/ui/internal/say"
)

var healthStyles = map[upkeep.Status]style{upkeep.Passed: green, upkeep.Warning: yellow, upkeep.Failed: red, upkeep.Skipped: faint}

// Finding shows one of the doctor's findings.
func (p Printer) Finding(f upkeep.Finding) {
	for line := range strings.Lines(f.Text) {
		p.line(healthStyles[f.Status].of("%s", f.Status).padded(9), bold.of("%s", f.Check).padded(10),
			plain.of("%s", strings.TrimSuffix(line, "\n")))
		f.Status = ""
		f.Check = ""
	}
}

// FindingsJSON writes the doctor's findings for a program to read.
func FindingsJSON(w io.Writer, findings []upkeep.Finding) error {
	return writeJSON(w, struct {
		Version  int              `json:"version"`
		Findings []upkeep.Finding `json:"findings"`
	}{jsonVersion, orEmpty(findings)})
}

// Cleaned shows what was removed, or with dryRun would be, and what was kept.
func (p Printer) Cleaned(all []upkeep.Cleaned, dryRun bool) {
	verb := "removed"
	kept := false
	if dryRun {
		verb = "would remove"
	}
	for _, c := range all {
		name := bold.of("%s  ", c.Spec)
		switch {
		case c.Live:
			p.line(name, yellow.of("is running, and is left alone"))
		case c.Worktrees+c.Logs+c.Refs == 0:
			p.line(name, plain.of("has nothing to remove"))
		default:
			p.line(name,
				plain.of("%s %s, %s and %s (%s)",
					verb, say.Count(c.Worktrees, "worktree"), say.Count(c.Logs, "log"), say.Count(c.Refs, "ref"), c.Size))
		}
		for _, what := range c.Kept {
			p.line(faint.of("  kept "), plain.of("%s", what))
			kept = true
		}
	}
	if len(all) == 0 {
		p.line(plain.of("Nothing has been run here."))
	} else if kept {
		p.line(plain.of(`What is kept has not landed; "loop clean --unlanded" removes that too.`))
	}
}
