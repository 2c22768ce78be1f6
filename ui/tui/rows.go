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

// standing says where a task stands: by a mark, a word and a colour, so that any one of them will do.
func standing(t *state.Task) span {
	switch {
	case t.Status == state.Running && t.Work.Step == state.StepLand, t.Attested && !t.Done():
		return busy.of("▶ landing")
	case t.Status == state.Running && t.Work.Step == state.StepReview:
		return busy.of("▶ review")
	case t.Status == state.Running && t.Kind == "check" && t.Work.Step == state.StepJudge:
		return busy.of("▶ checking")
	case t.Status == state.Running:
		return busy.of("▶ %s", t.Work.Phase)
	case t.Awaiting == state.AwaitingAgent:
		return faint.of("· waiting")
	case t.Status == state.Waiting:
		return alert.of("! waiting")
	case t.Status == state.Blocked:
		return bad.of("✗ blocked")
	case t.Status == state.Landed:
		return good.of("✓ %s", t.Standing())
	case t.Finished():
		return faint.of("– %s", t.Standing())
	}
	return faint.of("· %s", t.Status)
}

const standingWidth, remarkWidth, timeWidth = 12, 16, 6

// remark is a task's proof, its attempt, or what it waits for.
func (m *model) remark(t *state.Task) span {
	switch {
	case say.Unrun(t) != "":
		return faint.of("%s", map[state.Role]string{state.RoleEach: "at each landing", state.RoleProse: "no command"}[t.Role])
	case t.Awaiting == state.AwaitingApproval:
		return alert.of("for approval")
	case t.Status == state.Landed && len(t.Exceptions) > 0:
		return alert.of("%s, exc.", t.Proof)
	case t.Status == state.Landed && t.Unseparated:
		return plain.of("%s, mixed", t.Proof)
	case t.Status == state.Landed && t.ByExitStatus:
		return plain.of("%s, exit", t.Proof)
	case t.Status == state.Landed:
		return plain.of("%s", t.Proof)
	case t.Finished():
		return faint.of("no proof")
	case t.Awaiting == state.AwaitingAgent:
		return faint.of("agent is paused")
	case t.Awaiting != "":
		return alert.of("%s", strings.Replace(string(t.Awaiting), "awaiting-next-", "next-", 1))
	case t.Status == state.Running && t.Work.Goal.Continuation > 0:
		return plain.of("goal %d of %d", t.Work.Goal.Continuation, t.Work.Goal.Cap)
	case t.Status == state.Running:
		return plain.of("attempt %d of %d", t.Work.Failures+1, m.run.Attempts)
	case t.Status == state.Blocked:
		return plain.of("%s", say.Count(t.Work.Failures, "attempt"))
	case m.held[t.ID] != nil:
		return faint.of("held by %s", m.held[t.ID].ID)
	case t.Status == state.Waiting:
		return alert.of("for you")
	}
	if unmet := m.run.Unmet(t); len(unmet) > 0 {
		return faint.of("after %s", strings.Join(say.Ranges(unmet), ","))
	}
	return faint.of("ready")
}

func clock(d time.Duration) string {
	if d = d.Round(time.Second); d >= time.Hour {
		return fmt.Sprintf("%dh%02d", int(d.Hours()), int(d.Minutes())%60)
	}
	return fmt.Sprintf("%d:%02d", int(d.Minutes()), int(d.Seconds())%60)
}

// mark sets a checkpoint or a gate off from the tasks.
func mark(t *state.Task) string {
	switch t.Role {
	case "":
		return "●"
	case state.RoleGate:
		return "■"
	case state.RoleEach, state.RoleProse:
		return "◇"
	}
	return "◆"
}

func titleOf(t *state.Task) string {
	if t.Role == "" {
		return t.Title
	}
	return mark(t) + " " + t.Title
}

// line draws a row of the current view.
func (m *model) line(r row, selected bool, width int, axis period) line {
	t := r.task
	if t == nil && r.heading == "Needs you" {
		return line{alert.of(" %s", r.heading)}
	} else if t == nil {
		return line{strong.of(" %s", r.heading)}
	}
	cursor, name := plain.of(" "), plain
	if selected {
		cursor, name = strong.of("›"), chosen
	}
	label := func(columns int) span { return name.of(" %*s  %s", m.idWidth, t.ID, titleOf(t)).in(columns) }
	switch m.view {
	case graphView:
		star := " "
		if m.graph.critical[t.ID] > 0 {
			star = "★"
		}
		var lanes line
		if m.search == "" && m.filter == 0 { // between rows that are not neighbours, lanes would mislead
			lanes = append(slices.Clone(m.graph.lanes[t.ID]), span{}.in(m.graph.width-2*len(m.graph.lanes[t.ID])))
		}
		after := span{}
		if len(t.DependsOn) > 0 {
			after = faint.of("after %s", strings.Join(say.Ranges(t.DependsOn), ","))
		}
		rest := width - lanes.width() - 4 - standingWidth - remarkWidth
		return slices.Concat(line{cursor, plain.of(" ")}, lanes, line{strong.of("%s", star), label(rest), plain.of(" "), standing(t).in(standingWidth), after.in(remarkWidth)})
	case timelineView:
		columns := min(width/3, 36)
		return append(line{cursor, label(columns), plain.of(" ")}, axis.bar(t, width-columns-3)...)
	}
	spent := ""
	if len(t.Spans) > 0 {
		spent = clock(worked(t, axis.now))
	}
	rest := width - 3 - standingWidth - remarkWidth - timeWidth
	return line{cursor, label(rest), plain.of(" "), standing(t).in(standingWidth), m.remark(t).in(remarkWidth), faint.of("%*s", timeWidth, spent)}
}

// A period is what the timeline spans.
type period struct{ from, to, now time.Time }

// period is all the work so far, or after a long break only the latest start of the run.
func (m *model) period(now time.Time) period {
	p := period{now: now}
	if m.view != timelineView {
		return p
	}
	var earliest time.Time
	for _, t := range m.run.Nodes {
		for _, s := range t.Spans {
			if earliest.IsZero() || s.From.Before(earliest) {
				earliest = s.From
			}
			if end := cmp.Or(s.To, now); end.After(p.to) {
				p.to = end
			}
		}
	}
	if p.from = earliest; p.to.After(m.run.Started) && m.run.Started.Sub(earliest) > 10*p.to.Sub(m.run.Started) {
		p.from = m.run.Started // or a night's break would leave no room for the work
	}
	return p
}

var marks = map[state.Phase]span{
	"": {faint, "─"}, state.PhaseRed: {bad, "░"}, state.PhaseGreen: {good, "█"}, state.PhaseFix: {alert, "▒"},
	state.PhaseHidden: {bad, "░"}, state.PhaseReview: {busy, "▓"},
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
