package ui

import (
	"path"
	"path/filepath"
	"strings"

	"github.com/loop/loop/runner/state"
	"github.com/loop/loop/ui/internal/say"
)

// mergeAdvice says how to take a finished branch in. It never advises a merge that would bring back a dropped commit.
func (p Printer) mergeAdvice(run *state.Run, document string) {
	label := bold.of("Next: ")
	c := run.Checkout
	stash := stashCommand(run, document)
	if len(c.Dropped) > 0 {
		p.line(yellow.of("Merging %s would bring back what your branch has dropped: %s.", run.Branch, commitNames(c.Dropped)))
		p.line(label, plain.of("git branch -m %s %[1]s-with-%.7s && loop run %s", run.Branch, c.Dropped[0].ID, specArgument(document)),
			faint.of("   # builds it again without that"))
		if c.WorkSince != "" {
			p.line(faint.of("      Or take only the work, which drops its proof:"))
			p.line(plain.of("      %sgit cherry-pick -m 1 --first-parent --keep-redundant-commits %.10s..%s", stash, c.WorkSince, run.Branch))
		}
		return
	}
	if stash != "" {
		p.line(label, plain.of("%sgit merge %s", stash, run.Branch))
		p.line(faint.of("      The branch has your spec, ticked. A squash or a rebase drops the proof."))
	} else {
		p.line(label, plain.of("git merge %s", run.Branch), faint.of("   # a squash or a rebase would drop the proof"))
	}
	if len(c.Rebased) > 0 {
		p.line(plain.of("      History will then have this twice, since you have rebased it: %s.", commitNames(c.Rebased)))
	}
	if len(c.Foreign) > 0 {
		p.line(yellow.of("      The run began on another branch, so that also brings in %s.", commitNames(c.Foreign)))
	}
}

// stashCommand returns the start of a command that puts the spec's uncommitted documents out of git's way, or "".
func stashCommand(run *state.Run, document string) string {
	if len(run.Checkout.Uncommitted) == 0 {
		return ""
	}
	var files []string
	for _, file := range run.Checkout.Uncommitted {
		beside, _ := filepath.Rel(path.Dir(run.Document), file)
		files = append(files, ShellPath(filepath.Join(filepath.Dir(document), beside)))
	}
	return "git stash -qu -- " + strings.Join(files, " ") + " && "
}

func commitNames(commits []state.Commit) string {
	names := make([]string, len(commits))
	for i, c := range commits {
		names[i] = c.String()
	}
	return say.List(names, 3)
}
