package tui

import (
	"fmt"
	"strings"
	"time"

	"github.com/loop/loop/runner/state"
	"github.com/loop/loop/ui/internal/outlook"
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
	from, to string // A diff is between these commits.
}

func (b *board) source() source {
	t := b.task()
	if t == nil {
		return source{}
	}
	s := source{task: t.ID, tab: b.tab}
	if b.tab == diffTab {
		s.from, s.to = outlook.Change(t)
	}
	return s
}

const maxOutputLines = 5000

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
	if extra := len(lines) - maxOutputLines; extra > 0 && on.follows() {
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
	c = c.sub(1, 1, c.w-2, c.h)
	page, ready := b.detailPage(t, c.w)
	if !ready {
		return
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
		c.putLeftRight(c.h-1, nil, line{highlighted.of(" J: more ")})
	}
}

// detailPage returns the lines of the current tab, or false if they have not been fetched yet.
func (b *board) detailPage(t *state.Task, width int) ([]span, bool) {
	switch {
	case b.tab == taskTab:
		// This page is short, so it is wrapped whole and scrolls by the lines on the screen.
		var wrapped []span
		for _, s := range b.describe(t) {
			for _, l := range wrap(s.tone, s.text, width) {
				wrapped = append(wrapped, l...)
			}
		}
		return wrapped, true
	case b.fetched.task != t.ID || b.fetched.tab != b.tab:
		return nil, false
	case len(b.output) == 0:
		return []span{faint.of("Nothing yet.")}, true
	}
	return b.output, true
}

const maxThreadLines = 20

// describe says why a task stands where it does, what people have said, and what it is.
func (b *board) describe(t *state.Task) []span {
	var page []span
	if why := toned(b.Why(t, hints)); why.text != "" {
		page = append(page, why)
	}
	page = append(page, faint.of("%s", strings.Join(outlook.Facts(t), " · ")))
	if g := t.Work.Goal; g.Status != "" && !t.Done() {
		page = append(page, span{}, strong.of("Goal %s · %s", g.Status, say.Continuation(g)), plain.of("%.600s", g.Objective))
	}
	if len(t.Denials) > 0 {
		page = append(page, span{}, strong.of("Denied"))
	}
	for _, denial := range outlook.Denials(t) {
		page = append(page, toned(denial))
	}
	if len(t.Deferrals) > 0 {
		page = append(page, span{}, strong.of("Began too soon"))
	}
	for _, deferral := range outlook.Deferrals(t) {
		page = append(page, toned(deferral))
	}
	if notes := outlook.Notes(t); notes != "" {
		page = append(page, span{}, strong.of("Its agent's notes, unchecked"), plain.of("%s", notes))
	}
	page = append(page, span{}, plain.of("%.8000s", b.Text(t, b.texts[t.ID])))
	for i, row := range b.Rows(t) {
		if i == 0 {
			page = append(page, span{})
		}
		page = append(page, toned(row))
	}
	if len(t.Thread) > 0 {
		page = append(page, span{}, strong.of("Conversation"))
	}
	for _, l := range t.Thread[max(0, len(t.Thread)-maxThreadLines):] {
		voice := map[string]tone{state.FromLoop: faint, state.FromAgent: alert}[l.From]
		page = append(page, voice.of("%s %s: %.2000s", l.Time.Format(time.TimeOnly), l.From, l.Text))
	}
	return page
}

var hints = outlook.Hints{
	Answer: " (m answers)", Exceptions: ", and press A or R",
	Gate:      " Press A to approve it, or R to reject it and tell an agent why.",
	Cancelled: " Press r to retry it, or end those too.",
	Blocked:   "\nPress m to advise its agent, r to retry, or t to take it.",
}
