package ui

import (
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/loop/loop/runner/state"
)

var statusStyles = map[state.Status]style{
	state.Landed: green, state.Running: cyan, state.Blocked: red, state.Waiting: yellow, state.Pending: faint, state.Ticked: faint,
}

// Status shows where each task of a run stands, what needs a person, and the
// command to type next. The document is the spec's path, as the user would type it.
func (p Printer) Status(run *state.Run, live bool, document string) {
	idWidth, detailWidth, held := 0, 0, run.Holders()
	for _, t := range run.Tasks {
		idWidth, detailWidth = max(idWidth, len(t.ID)), max(detailWidth, width(detail(t, run, held)))
	}
	p.line(bold.of("%s", run.Spec), plain.of("  %s", tally(run, live)))
	p.line()
	for _, t := range run.Tasks {
		p.line(bold.of("  %*s  ", idWidth, t.ID), statusStyles[t.Status].of("%s", t.Status).padded(9),
			plain.of("%s", detail(t, run, held)).padded(detailWidth+2), plain.of("%s", p.fit(t.Title, idWidth+detailWidth+15)))
	}
	spec := target(document)
	for _, t := range run.Tasks {
		if t.Status == state.Blocked || t.Status == state.Waiting {
			p.line()
			p.trouble(t, spec)
		}
	}
	p.line()
	p.next(run, live, document)
}

func tally(run *state.Run, live bool) string {
	parts := []string{fmt.Sprintf("%d of %s landed on %s", run.Count(state.Landed), count(len(run.Tasks), "task"), run.Branch)}
	for _, status := range []state.Status{state.Ticked, state.Running, state.Waiting, state.Blocked} {
		if n := run.Count(status); n > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", n, status))
		}
	}
	if run.Outcome == state.Interrupted && !live {
		parts = append(parts, "interrupted")
	}
	if run.Usage != (state.Usage{}) {
		parts = append(parts, usage(run.Usage))
	}
	return strings.Join(parts, " · ")
}

func usage(u state.Usage) string {
	text := fmt.Sprintf("%s tokens in, %s out", thousands(u.InputTokens), thousands(u.OutputTokens))
	if u.CostUSD > 0 {
		text += fmt.Sprintf(", $%.2f", u.CostUSD)
	}
	return text
}

func thousands(n int64) string {
	if n < 10_000 {
		return fmt.Sprint(n)
	}
	return fmt.Sprintf("%dk", (n+500)/1000)
}

func proof(p state.Proof, byExitStatus bool) string {
	if byExitStatus {
		return string(p) + " by exit status"
	}
	return string(p)
}

func detail(t *state.Task, run *state.Run, held map[string]*state.Task) string {
	switch {
	case t.Status == state.Landed:
		return fmt.Sprintf("%.7s %s", t.Commit, proof(t.Proof, t.ByExitStatus))
	case t.Status == state.Ticked:
		return "no proof"
	case held[t.ID] != nil:
		return "waits on " + held[t.ID].ID
	case t.Work.Step == state.StepLand:
		return "landing"
	case t.Status == state.Running && t.Work.Failures > 0:
		return fmt.Sprintf("%s, attempt %d of %d", t.Work.Phase, t.Work.Failures+1, run.Attempts)
	case t.Work.Phase != "":
		return "in " + string(t.Work.Phase)
	}
	return ""
}

// reason carries the root cause downstream.
func reason(t *state.Task, held map[string]*state.Task) string {
	if cause := held[t.ID]; cause != nil {
		return fmt.Sprintf("waits on %s, which is %s: %s", cause.ID, cause.Status, cause.Reason)
	}
	return t.Reason
}

func savedWork(t *state.Task) string {
	if t.Work.Head == t.Work.Base {
		return ""
	}
	return t.Work.Head
}

func (p Printer) trouble(t *state.Task, spec string) {
	p.line(statusStyles[t.Status].of("task %s is %s: ", t.ID, t.Status), plain.of("%s", t.Reason))
	if t.Work.Phase != "" {
		p.line(faint.of("  see:   "), plain.of("loop logs %s --spec %s", t.ID, spec))
	}
	if saved := savedWork(t); saved != "" {
		p.line(faint.of("  work:  "), plain.of("git diff %.10s %.10s", t.Work.Base, saved))
	}
	if t.Status == state.Blocked {
		p.line(faint.of("  retry: "), plain.of("loop run %s --only %s", spec, t.ID))
	}
}

func (p Printer) next(run *state.Run, live bool, document string) {
	held, spec := run.Holders(), target(document)
	first := func(is func(*state.Task) bool) string {
		if i := slices.IndexFunc(run.Tasks, is); i >= 0 {
			return run.Tasks[i].ID
		}
		return ""
	}
	running := first(func(t *state.Task) bool { return t.Status == state.Running })
	blocked := first(func(t *state.Task) bool { return t.Status == state.Blocked })
	open := first(func(t *state.Task) bool {
		return t.Status == state.Waiting || t.Status == state.Pending && held[t.ID] == nil
	})
	label := bold.of("Next: ")
	switch {
	case live && running != "":
		p.line(label, plain.of("loop logs %s -f --spec %s", running, spec))
	case live:
		p.line(label, plain.of("loop status %s", spec))
	case open != "":
		p.line(label, plain.of("loop run %s", spec))
	case blocked != "":
		p.line(label, plain.of("loop logs %s --spec %s", blocked, spec))
	case run.Checkout.Merged || run.Count(state.Landed) == 0:
		p.line(plain.of("Every task is done, and there is nothing to merge."))
	case len(run.Checkout.Uncommitted) > 0:
		var files []string
		for _, file := range run.Checkout.Uncommitted {
			files = append(files, argument(filepath.Join(filepath.Dir(document), path.Base(file))))
		}
		p.line(label, plain.of("git stash -qu -- %s && git merge %s", strings.Join(files, " "), run.Branch))
		p.line(faint.of("      The branch has your uncommitted spec, ticked. A squash or a rebase would drop the proof."))
	default:
		p.line(label, plain.of("git merge %s", run.Branch), faint.of("   # a squash or a rebase would drop the proof"))
	}
}
