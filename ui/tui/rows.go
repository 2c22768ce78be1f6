package tui

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/loop/loop/runner/state"
	"github.com/loop/loop/ui/internal/outlook"
	"github.com/loop/loop/ui/internal/say"
)

const (
	standingWidth = 15
	remarkWidth   = 20
	timeWidth     = 6
)

func clock(d time.Duration) string {
	d = d.Round(time.Second)
	if d >= time.Hour {
		return fmt.Sprintf("%dh%02d", int(d.Hours()), int(d.Minutes())%60)
	}
	return fmt.Sprintf("%d:%02d", int(d.Minutes()), int(d.Seconds())%60)
}

// mark sets a checkpoint or a gate off from the tasks.
func mark(t *state.Task) string { return t.Role.Traits().Words.Mark }

func titleOf(t *state.Task) string {
	if t.IsTask() {
		return t.Title
	}
	return mark(t) + " " + t.Title
}

// line draws a row of the current view.
func (m *model) line(r row, selected bool, width int, axis period) line {
	t := r.task
	if t == nil && r.needsYou {
		return line{alert.of(" %s", r.heading)}
	}
	if t == nil {
		return line{strong.of(" %s", r.heading)}
	}
	cursor := plain.of(" ")
	name := plain
	if selected {
		cursor = strong.of("›")
		name = highlighted
	}
	label := func(columns int) span { return name.of(" %*s  %s", m.idWidth, t.ID, titleOf(t)).fit(columns) }
	switch m.view {
	case graphView:
		star := " "
		if m.graph.Critical[t.ID] > 0 {
			star = "★"
		}
		var lanes line
		if m.search == "" && m.filter == 0 { // Lanes would mislead between rows that are not neighbours.
			lanes = append(slices.Clone(m.graph.lanes[t.ID]), span{}.fit(m.graph.width-2*len(m.graph.lanes[t.ID])))
		}
		after := span{}
		if len(t.DependsOn) > 0 {
			after = faint.of("after %s", strings.Join(say.Ranges(t.DependsOn), ","))
		}
		rest := width - lanes.width() - 4 - standingWidth - remarkWidth
		cells := line{strong.of("%s", star), label(rest), plain.of(" "), toned(outlook.Standing(t)).fit(standingWidth), after.fit(remarkWidth)}
		return slices.Concat(line{cursor, plain.of(" ")}, lanes, cells)
	case timelineView:
		columns := min(width/3, 36)
		return append(line{cursor, label(columns), plain.of(" ")}, axis.bar(t, width-columns-3)...)
	}
	spent := ""
	if len(t.Spans) > 0 {
		spent = clock(outlook.Worked(t, axis.now))
	}
	rest := width - 3 - standingWidth - remarkWidth - timeWidth
	return line{
		cursor, label(rest), plain.of(" "), toned(outlook.Standing(t)).fit(standingWidth), toned(m.Remark(t)).fit(remarkWidth),
		faint.of("%*s", timeWidth, spent),
	}
}

// A period is what the timeline spans.
type period struct{ from, to, now time.Time }

func (m *model) period(now time.Time) period {
	p := period{now: now}
	if m.view == timelineView {
		p.from, p.to = m.Period(now)
	}
	return p
}

var marks = map[state.Phase]span{
	"": {faint, "─"}, state.PhaseRed: {bad, "░"}, state.PhaseGreen: {good, "█"}, state.PhaseFix: {alert, "▒"},
	state.PhaseHidden: {bad, "░"}, state.PhaseReview: {busy, "▓"}, state.PhasePlan: {busy, "▓"},
}

func legend() line {
	return line{
		plain.of(" "), marks[state.PhaseRed], plain.of(" red "), marks[state.PhaseGreen], plain.of(" green "),
		marks[state.PhaseFix], plain.of(" fix "), marks[""], plain.of(" testing "),
	}
}

func (p period) bar(t *state.Task, width int) line {
	bar := slices.Repeat(line{{plain, " "}}, max(width, 1))
	column := func(at time.Time) int {
		return max(0, min(len(bar)-1, int(float64(len(bar))*float64(at.Sub(p.from))/float64(max(1, p.to.Sub(p.from))))))
	}
	for _, s := range t.Spans {
		if end := cmp.Or(s.To, p.now); !end.Before(p.from) {
			for x := column(s.From); x <= column(end); x++ {
				bar[x] = marks[s.Phase]
			}
		}
	}
	return bar
}
