package tui

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/loop/loop/runner/state"
	"github.com/loop/loop/ui/internal/say"
)

// A tab is a page of the selected task.
type tab int

const (
	taskTab tab = iota
	activityTab
	redTab
	greenTab
	diffTab
)

var tabNames = []string{"Task", "Activity", "Red", "Green", "Diff"}

func (t tab) phase() state.Phase {
	return map[tab]state.Phase{redTab: state.PhaseRed, greenTab: state.PhaseGreen}[t]
}

// follows reports whether the tab shows a log, whose end matters most.
func (t tab) follows() bool { return t != taskTab && t != diffTab }

// A source is what has to be fetched for the detail pane.
type source struct {
	task     string
	tab      tab
	from, to string // commits, for a diff
}

func (b *board) source() source {
	t := b.task()
	if t == nil {
		return source{}
	}
	s := source{task: t.ID, tab: b.tab}
	switch w := t.Work; {
	case b.tab != diffTab:
	case say.SavedWork(t) != "" && t.Status != state.Landed:
		if s.from, s.to = w.Base, w.Head; len(w.Parents) > 1 {
			s.from = w.Parents[1]
		}
	case t.Commit != "":
		s.from, s.to = t.Commit+"^", t.Commit
	}
	return s
}

const mostOutputLines = 5000

// outputLines gives each line of a log or a patch its tone.
func outputLines(text string, on tab) []span {
	var lines []span
	for text := range strings.Lines(strings.Trim(text, "\n")) {
		s := span{plain, strings.TrimSuffix(text, "\n")}
		switch {
		case on == diffTab && strings.HasPrefix(text, "diff "), on != diffTab && strings.HasPrefix(text, "── "):
			s.tone = strong
		case on == diffTab && strings.HasPrefix(text, "+"):
			s.tone = good
		case on == diffTab && strings.HasPrefix(text, "-"), strings.HasPrefix(text, "refused: "):
			s.tone = bad
		case on == diffTab && strings.HasPrefix(text, "@@"), strings.HasPrefix(text, "$ "):
			s.tone = busy
		}
		lines = append(lines, s)
	}
	if extra := len(lines) - mostOutputLines; extra > 0 && on.follows() {
		return lines[extra:]
	}
	return lines
}

// drawDetail draws a page of the selected task. Only what is in sight is wrapped.
func (b *board) drawDetail(c canvas) {
	b.detailArea = c
	t := b.task()
	if t == nil {
		c.rule(nil, nil)
		return
	}
	c.rule(tabs(tabNames, int(b.tab), false), line{strong.of(" %s ", t.Name()), faint.of("Enter zooms ")})
	c = c.part(1, 1, c.w-2, c.h)
	page := b.output
	if wanted := b.source(); b.tab == taskTab {
		page = b.describe(t)
	} else if b.fetched.task != wanted.task || b.fetched.tab != wanted.tab {
		return
	} else if len(page) == 0 {
		page = []span{faint.of("Nothing yet.")}
	}
	if b.tab == taskTab { // short, and scrolled by the lines that it shows as
		var wrapped []span
		for _, s := range page {
			for _, l := range wrap(s.tone, s.text, c.w) {
				wrapped = append(wrapped, l...)
			}
		}
		page = wrapped
	}
	b.scroll = max(0, min(b.scroll, len(page)-max(1, c.h/2)))
	var lines []line
	for i := b.scroll; i < len(page) && len(lines) < c.h; i++ {
		if b.tab.follows() {
			s := page[len(page)-1-i]
			lines = append(wrap(s.tone, fmt.Sprintf("%.2000s", s.text), c.w), lines...)
		} else {
			lines = append(lines, wrap(page[i].tone, fmt.Sprintf("%.2000s", page[i].text), c.w)...)
		}
	}
	if b.tab.follows() {
		lines = lines[max(0, len(lines)-c.h):]
	}
	for y, l := range lines {
		c.put(y, l)
	}
	if !b.tab.follows() && len(page)-b.scroll > c.h {
		c.ends(c.h-1, nil, line{chosen.of(" J: more ")})
	}
}

// reasonOf is a task's reason without the name of its sub-state.
func reasonOf(t *state.Task) string { return strings.TrimPrefix(t.Reason, string(t.Awaiting)+": ") }

const mostThreadLines = 20

// describe says why a task stands where it does, what people have said, and what it is.
func (b *board) describe(t *state.Task) []span {
	var page []span
	if why := b.why(t); why.text != "" {
		page = append(page, why)
	}
	facts := []string{"kind " + cmp.Or(string(t.Role), t.Kind)}
	for _, fact := range [][2]string{{"sub-task of ", t.Parent}, {"model ", t.Model}, {"effort ", t.Effort}} {
		if fact[1] != "" {
			facts = append(facts, fact[0]+fact[1])
		}
	}
	if t.Usage != (state.Usage{}) {
		facts = append(facts, say.Usage(t.Usage))
	}
	page = append(page, faint.of("%s", strings.Join(facts, " · ")))
	if g := t.Work.Goal; g.Status != "" && !t.Done() {
		page = append(page, span{}, strong.of("Goal %s · %s", g.Status, say.Continuation(g)), plain.of("%.600s", g.Objective))
	}
	page = append(page, span{}, plain.of("%.8000s", cmp.Or(t.Text, b.texts[t.ID], b.finding(t.ID), t.Title)))
	if v := b.run.Verification; t.Role == state.RoleVerification || v.By == t.ID {
		page = append(page, span{})
		for _, r := range v.Rows {
			page = append(page, map[state.Result]tone{state.ResultPassed: good, state.ResultFailed: bad, state.ResultWaiting: alert}[r.Result].of("%s %s: %s", r.ID, r.Result, r.Summary))
		}
	}
	if len(t.Thread) > 0 {
		page = append(page, span{}, strong.of("Conversation"))
	}
	for _, l := range t.Thread[max(0, len(t.Thread)-mostThreadLines):] {
		voice := map[string]tone{state.FromLoop: faint, state.FromAgent: alert}[l.From]
		page = append(page, voice.of("%s %s: %.2000s", l.Time.Format(time.TimeOnly), l.From, l.Text))
	}
	return page
}

// finding returns what a review said, if that is where a task came from.
func (b *board) finding(id string) string {
	if i := slices.IndexFunc(b.run.Findings, func(f state.Finding) bool { return f.ID == id }); i >= 0 {
		return b.run.Findings[i].Title + "\n\n" + b.run.Findings[i].Detail
	}
	return ""
}

func (b *board) why(t *state.Task) span {
	unmet := say.Some(say.Ranges(b.run.Unmet(t)), 12)
	switch {
	case t.Awaiting == state.AwaitingAnswer:
		return alert.of("The agent asks (m answers):\n%s", reasonOf(t))
	case t.Awaiting == state.AwaitingApproval && len(t.Work.Raised) > 0:
		return alert.of("Its work needs approval: see Diff, and press A or R.\n%s", strings.Join(say.Exceptions(t.Work.Raised), "\n"))
	case t.Awaiting == state.AwaitingApproval:
		return alert.of("It waits for you. Press A to approve it, or R to reject it and tell an agent why.")
	case say.Unrun(t) != "":
		return plain.of("It is not run by itself: %s.", say.Unrun(t))
	case t.Status == state.Waiting:
		return alert.of("%s", t.Reason)
	case t.Status == state.Cancelled && b.holding[t]:
		return alert.of("It was %s, and holds others up. Press r to retry it, or end those too.", t.Reason)
	case t.Status == state.Blocked:
		return bad.of("Blocked: %s\nPress m to advise its agent, r to retry, or t to take it.", t.Reason)
	case t.Status == state.Landed:
		return good.of("Landed as %.7s: %s", t.Commit, strings.Join(append([]string{say.Proof(t)}, t.Exceptions...), "\n  "))
	case t.Finished():
		return plain.of("%s", cmp.Or(t.Reason, "Done on a person's word."))
	case t.Status == state.Running && t.Work.Refusal.Reason != "":
		return busy.of("Sent back: %s", t.Work.Refusal.Reason)
	case t.Status == state.Running:
		return span{}
	case b.held[t.ID] != nil:
		return plain.of("It %s", say.Reason(t, b.held))
	case unmet != "":
		return plain.of("It waits for %s.", unmet)
	case b.run.Paused:
		return plain.of("It is ready, and the run is paused.")
	case b.live && b.running() == 0:
		return plain.of("It is ready, and waits for the baseline: the suite's first run.")
	case b.live:
		return plain.of("It is ready, and waits for a free job.")
	}
	return plain.of(`It is ready; "loop run" starts it.`)
}
