package ui

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/loop/loop/runner/app/pull"
	"github.com/loop/loop/runner/state"
	"github.com/loop/loop/ui/internal/outlook"
	"github.com/loop/loop/ui/internal/say"
)

// PullText returns the title and the description of a run's pull request.
func PullText(p pull.Proposal) pull.Text {
	if p.Private {
		p.Run = withoutUncommittedText(p.Run)
	}
	title := strings.TrimSpace(strings.TrimPrefix(strings.TrimPrefix(p.Spec.Title, "Tasks:"), "Implementation Plan:"))
	name := strings.ToLower(p.Spec.Name)
	heading := strings.ToLower(title)
	switch {
	case p.Run.Document == "": // The run is of one task without a spec.
		title = p.Run.Tasks[0].Title
	case p.Private, slices.Contains([]string{"", "tasks", "implementation plan", name}, heading):
		title = "Build " + p.Spec.Name
	case !strings.Contains(heading, name):
		title = p.Spec.Name + ": " + title
	}
	return pull.Text{
		Title: breakLinks(truncate(title, 100)),
		Body:  func(room int) string { return fittedPullBody(p, room) },
	}
}

// fittedPullBody shortens the tables until the description has at most room bytes, or they are empty.
func fittedPullBody(p pull.Proposal, room int) string {
	rows := max(len(p.Run.Nodes), len(p.Matrix.Entries))
	rows = max(0, min(rows, room/minRowBytes))
	for {
		if body := pullBody(p, rows); len(body) <= room || rows == 0 {
			return body
		}
		rows = rows * 3 / 4
	}
}

// withoutUncommittedText returns a run that has titles only where a commit has them too.
func withoutUncommittedText(run *state.Run) *state.Run {
	public := *run
	public.Nodes = nil
	public.Tasks = nil
	for _, t := range run.Nodes {
		node := *t
		if node.Commit == "" || node.Stale != "" {
			node.Title = ""
		}
		public.Nodes = append(public.Nodes, &node)
		if node.IsTask() {
			public.Tasks = append(public.Tasks, &node)
		}
	}
	return &public
}

// pullBody returns a description with at most the given number of rows in each table.
func pullBody(p pull.Proposal, rows int) string {
	var b strings.Builder
	run := p.Run
	source := cmp.Or(run.Document, run.Spec)
	if p.Private {
		source = run.Spec
	}
	fmt.Fprintf(&b, "`loop` built this from the spec %s: **%d of %s landed**, up to %.12s.\n",
		escapeMarkdown(source, 200), landedWork(run), say.Count(len(run.Tasks), "task"), p.Commit)
	if open := unfinished(run); len(open) > 0 {
		fmt.Fprintf(&b, "\n**It is not finished:** %s.\n", escapeMarkdown(say.List(open, 8), 600))
	}
	if failure := run.RebuildFailure(); failure != "" {
		fmt.Fprintf(&b, "\n**It fails when it is built from nothing:** %s.\n", escapeMarkdown(failure, 600))
	}
	b.WriteString("\n## Read first\n\n")
	for i, r := range p.Highlights[:min(len(p.Highlights), rows, maxHighlights)] {
		fmt.Fprintf(&b, "%d. **%s**, %s (%.12s): %s.",
			i+1, escapeMarkdown(r.Task.Name(), 60), escapeMarkdown(r.Task.Title, 100), r.Task.Commit,
			escapeMarkdown(strings.Join(r.Reasons, "; "), 400))
		if len(r.Files) > 0 {
			fmt.Fprintf(&b, " In %s.", escapeMarkdown(say.List(r.Files, 4), 300))
		}
		b.WriteString("\n")
	}
	if more := len(p.Highlights) - min(rows, maxHighlights); more > 0 {
		fmt.Fprintf(&b, "\nAnd %d more.\n", more)
	}
	if len(p.Highlights) == 0 {
		b.WriteString("No landing has a weak proof or an exception, or lacks its review.\n")
	}
	if flaky := run.Baseline.Flaky; len(flaky) > 0 {
		fmt.Fprintf(&b, "\nThese tests were flaky: %s.\n", escapeMarkdown(say.List(flaky, 5), 400))
	}
	b.WriteString("\nA proof does not catch code that is tailored to its tests, and a review is a model's word. That is for you to see.\n")
	if rows >= len(run.Nodes) {
		b.WriteString(pullGraph(run))
	}
	b.WriteString("\n## Tasks\n\n" + table("Task | Title | State | Proof | Exceptions | Commit", taskRows(run), rows, "loop status"))
	if len(p.Matrix.Entries) > 0 {
		m := p.Matrix
		summary := outlook.ScenarioCounts(m)
		if m.Commit != "" {
			summary += "; the results are those of " + escapeMarkdown(fmt.Sprintf("%.12s", m.Commit), 20)
		}
		scenarios := table("Requirement | Row | Scenario / case | Task | Implemented in | Result", scenarioRows(p), rows, "loop scenarios")
		fmt.Fprintf(&b, "\n## Scenarios\n\n%s.\n\n%s", summary, scenarios)
	}
	commands := fmt.Sprintf("git fetch origin %s && git switch --detach FETCH_HEAD\nloop audit %s",
		ShellQuote(run.Branch), ShellQuote(say.OneLine(source)))
	fmt.Fprintf(&b, "\n## Replay the proofs\n\nIn any full clone, with no model:\n\n```sh\n%s\n```\n", commands)
	b.WriteString("\n**Merge this with a merge commit.** Only a true merge keeps the proof; a squash or a rebase drops it.\n")
	b.WriteString("\n<sub>`loop pr` rewrites this part of the description. What you add above or below it stays.</sub>\n")
	return b.String()
}

const (
	maxHighlights = 10
	minRowBytes   = 30
)

// landedWork goes by commits, since an open task waits on after its work has landed.
func landedWork(run *state.Run) int {
	return len(slices.DeleteFunc(slices.Clone(run.Tasks), func(t *state.Task) bool { return t.Commit == "" }))
}

// unfinished names what stands between the branch and the whole spec.
func unfinished(run *state.Run) (open []string) {
	for _, t := range run.Nodes {
		done := t.Status == state.Landed || t.Status == state.Ticked
		landedButOpen := t.Open && t.Commit != ""
		if t.Runs() && !done && !landedButOpen {
			open = append(open, t.Name()+" is "+string(t.Status))
		}
	}
	if len(run.Debts) > 0 {
		open = slices.Insert(open, 0, "tests are owed in "+say.List(owedFiles(run), 3))
	}
	return open
}

func taskRows(run *state.Run) (rows [][]string) {
	for _, t := range run.Nodes {
		if t.WhyNotRun() != "" {
			continue
		}
		proof := ""
		standing := t.Standing()
		if t.Open && t.Commit != "" {
			standing = string(state.Landed)
		}
		if t.Commit != "" {
			proof = say.ProofWithoutExceptions(t)
		}
		rows = append(rows, []string{t.ID, t.Title, standing, proof, strings.Join(t.Exceptions, "; "), fmt.Sprintf("%.12s", t.Commit)})
	}
	return rows
}

func scenarioRows(p pull.Proposal) (rows [][]string) {
	for _, e := range p.Matrix.Entries {
		rows = append(rows, []string{
			strings.Join(say.Ranges(e.Requirements), ", "), strings.Join(e.Rows, ", "), e.Title, strings.Join(e.Tasks, ", "),
			outlook.Places(e), outcome(e).text,
		})
	}
	return rows
}

// Published says what became of a branch. The pull request's address is its last word.
func (p Printer) Published(branch string, r pull.Result) {
	if r.Outcome == pull.Merged && r.Pull.Number > 0 {
		p.line(plain.of("Pull request %d was merged with all of %s, so nothing was pushed: ", r.Pull.Number, branch), cyan.of("%s", r.Pull.URL))
		return
	}
	if r.Outcome == pull.Merged {
		p.line(plain.of("%s on the forge has all of %s, so there is nothing to propose.", r.Base, branch))
		return
	}
	verb := map[pull.Outcome]string{pull.Opened: "Opened", pull.Updated: "Updated", pull.Unchanged: "Nothing is new in"}[r.Outcome]
	p.line(bold.of("%s pull request %d", verb, r.Pull.Number), plain.of(", %s into %s: ", branch, r.Base), cyan.of("%s", r.Pull.URL))
}

// Feedback shows the tasks that a pull request's review gives. One without an id has not been added.
func (p Printer) Feedback(f pull.Feedback, tasks []state.Finding, run *state.Run) {
	for _, t := range tasks {
		p.line(bold.of("%s", cmp.Or(t.ID, "-")).padded(5), plain.of("%s", t.Title))
		if gist := pull.Summary(t); gist != "" {
			p.line(span{}.padded(5), faint.of("%s", p.fit(truncate(gist, 200), 5)))
		}
	}
	if len(f.Untrusted) > 0 {
		p.line(yellow.of("Left out, for want of write access: %s.", say.List(f.Untrusted, 8)),
			plain.of(` To count someone, add them to "reviewers" under "forge".`))
	}
	if f.Replies+f.Reviews > 0 {
		p.line(yellow.of("Left out, as asking for nothing: replies, %d; texts of reviews, %d.", f.Replies, f.Reviews),
			plain.of(" A new comment on a line makes a task."))
	}
	if f.Pending > 0 {
		p.line(plain.of("Checks that have not ended yet: %d.", f.Pending))
	}
	switch count := say.Count(len(tasks), "task"); {
	case len(tasks) == 0:
		p.line(plain.of("Nothing is new on %s", f.Pull.URL))
	case tasks[0].ID == "":
		p.line(plain.of("This would add %s from %s", count, f.Pull.URL))
	default:
		p.line(plain.of("Added %s from %s", count, f.Pull.URL))
		then := " &&"
		if run.Tasks[0].Open { // Such a run ends by waiting for a person, so its exit status is not 0.
			then = ";"
		}
		p.line(bold.of("Next: "), plain.of("loop run %s%s loop pr %[1]s", ShellQuote(run.Spec), then))
	}
}
