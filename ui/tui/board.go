package tui

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/gdamore/tcell/v2"
	"github.com/rivo/tview"

	"github.com/loop/loop/runner/command"
	"github.com/loop/loop/runner/state"
	"github.com/loop/loop/ui/internal/outlook"
	"github.com/loop/loop/ui/internal/say"
)

// A board is the whole screen. It does no I/O, and belongs to the screen's goroutine.
type board struct {
	*tview.Box
	model
	texts    map[string]string // This has each task's text, as the document has it.
	commands []command.Command
	banner   string
	colour   bool
	ownsRun  bool // Quitting stops the run.
	now      func() time.Time
	post     func(task, text string)
	quit     func()

	tab       tab
	scroll    int // The detail pane is scrolled this far from its top, or in a log from its end.
	zoomed    bool
	showsHelp bool
	prompt    *prompt // This is nil unless the bottom line is asking for something.
	notice    span
	lastKey   time.Time
	fetched   source
	output    []span

	top                  int // This is the first visible row.
	listArea, detailArea canvas
}

func newBoard(o Options, now func() time.Time) *board {
	b := &board{
		Box:      tview.NewBox(),
		texts:    map[string]string{},
		commands: o.Commands,
		banner:   o.Banner,
		colour:   !o.NoColour,
		ownsRun:  o.Ended != nil,
		now:      now,
	}
	for _, t := range o.Spec.Tasks {
		b.texts[t.ID] = t.Text
	}
	return b
}

func (b *board) notify(text string, failed bool) {
	b.notice = good.of("%s", text)
	if failed {
		b.notice.tone = bad
	}
}

// sideBySide is the width from which the detail pane stands beside the tasks, and not below.
const sideBySide = 130

// Draw implements tview.Primitive.
func (b *board) Draw(screen tcell.Screen) {
	x, y, w, h := b.GetRect()
	c := canvas{screen, b.colour, x, y, w, h}
	screen.HideCursor()
	head := b.drawHeader(c)
	foot := b.drawFooter(c)
	body := c.sub(0, head, w, h-head-foot)
	b.listArea = canvas{}
	b.detailArea = canvas{}
	switch {
	case b.showsHelp:
		b.drawHelp(body)
	case b.zoomed, b.answering() && w < sideBySide:
		b.drawDetail(body)
	case w >= sideBySide:
		left := w * 11 / 20
		b.drawList(body.sub(0, 0, left, body.h))
		b.drawDetail(body.sub(left+1, 0, w, body.h))
		divider := body.sub(left, 0, 1, body.h)
		divider.put(0, line{{faint, "┬"}})
		for y := 1; y < body.h; y++ {
			divider.put(y, line{{faint, "│"}})
		}
	default:
		height := max(body.h/3, min(len(b.rows)+2, body.h*2/3))
		b.drawList(body.sub(0, 0, w, height))
		b.drawDetail(body.sub(0, height, w, body.h))
	}
}

// drawHeader returns how many rows it takes.
func (b *board) drawHeader(c canvas) int {
	c = c.sub(1, 0, c.w-2, c.h)
	run := &b.run
	now := b.now()
	var figures []string
	if !run.Started.IsZero() {
		figures = append(figures, clock(cmp.Or(run.Ended, now).Sub(run.Started))+" elapsed")
	}
	if left, known := b.TimeLeft(b.graph.Graph, now); known && b.Live {
		figures = append(figures, "about "+clock(left)+" left")
	}
	title := line{toned(b.Condition()), strong.of("  %s", run.Spec), faint.of(" → %s", run.Branch)}
	c.putLeftRight(0, title, line{plain.of("%s", strings.Join(figures, " · "))})

	ended := b.Ended()
	width := c.w / 4
	filled := width * ended / max(1, len(run.Tasks))
	progress := line{
		good.of("%s", strings.Repeat("█", filled)), faint.of("%s", strings.Repeat("░", width-filled)),
		plain.of(" %d/%d", ended, len(run.Tasks)),
	}
	if n := b.Running; n > 0 {
		progress = append(progress, busy.of("  %d running", n))
	}
	var spent line
	if run.Usage != (state.Usage{}) {
		spent = line{plain.of("%s", say.Usage(run.Usage))}
	}
	c.putLeftRight(1, progress, spent)

	rows := 2
	add := func(l ...span) {
		c.put(rows, l)
		rows++
	}
	if len(b.NeedingYou) > 0 {
		first := b.NeedingYou[0]
		verb := "need"
		if len(b.NeedingYou) == 1 {
			verb = "needs"
		}
		add(highlighted.of(" ! %s %s you ", say.Count(len(b.NeedingYou), "task"), verb), alert.of(" %s: %s", first.ID, outlook.Reason(first)))
	}
	if text := cmp.Or(b.banner, b.note); text != "" {
		add(faint.of("%s", text))
	}
	return rows
}

// tabs draws names of which one is chosen, in brackets so that this shows without any styling.
func tabs(names []string, current int, numbered bool) line {
	var l line
	for i, name := range names {
		if numbered {
			name = fmt.Sprint(i+1, " ", name)
		}
		if i == current {
			l = append(l, strong.of("[%s]", name))
		} else {
			l = append(l, faint.of(" %s ", name))
		}
	}
	return l
}

func (b *board) drawList(c canvas) {
	b.listArea = c
	var right line
	if narrowing := strings.TrimSpace(filters[b.filter].name + " " + b.search); narrowing != "" {
		right = line{alert.of(" only: %s ", narrowing)}
	} else if b.view == graphView {
		right = line{plain.of(" ★ critical path ")}
	} else if b.view == timelineView {
		right = legend()
	}
	c.rule(tabs(viewNames, int(b.view), true), right)
	c = c.sub(0, 1, c.w, c.h)
	axis := b.period(b.now())
	if len(b.rows) == 0 {
		c.put(0, line{faint.of("  No task to show.")})
		return
	}
	if b.view == timelineView {
		indent := min(c.w/3, 36) + 2
		from := line{faint.of("%s", axis.from.Format(time.TimeOnly))}
		to := line{faint.of("%s", axis.to.Format(time.TimeOnly))}
		c.sub(indent, 0, c.w-indent-1, c.h).putLeftRight(c.h-1, from, to)
		c.h--
	}
	// The row above the selection stays in sight, as it may be its heading.
	b.top = min(b.top, b.selected-1)
	b.top = max(b.top, b.selected-c.h+1)
	b.top = max(0, min(b.top, len(b.rows)-c.h))
	for y := 0; y < c.h && b.top+y < len(b.rows); y++ {
		c.put(y, b.line(b.rows[b.top+y], b.top+y == b.selected, c.w, axis))
	}
}

// drawFooter returns how many rows it takes.
func (b *board) drawFooter(c canvas) int {
	c = c.sub(1, 0, c.w-2, c.h)
	if b.prompt != nil {
		c.put(c.h-2, b.hint())
		b.prompt.draw(c.sub(0, c.h-1, c.w, 1))
		return 2
	}
	rows := b.keyLines(c.w)
	if b.notice.text != "" {
		notice := wrap(b.notice.tone, b.notice.text, c.w)
		rows = append(notice[:min(len(notice), 3)], rows...)
	}
	for i, l := range rows {
		c.put(c.h-len(rows)+i, l)
	}
	return len(rows)
}

// MouseHandler implements tview.Primitive.
func (b *board) MouseHandler() func(tview.MouseAction, *tcell.EventMouse, func(tview.Primitive)) (bool, tview.Primitive) {
	return func(action tview.MouseAction, event *tcell.EventMouse, _ func(tview.Primitive)) (bool, tview.Primitive) {
		x, y := event.Position()
		wheel := map[tview.MouseAction]int{tview.MouseScrollUp: -1, tview.MouseScrollDown: 1}[action]
		if b.prompt != nil || wheel == 0 && action != tview.MouseLeftClick {
			return false, nil
		}
		b.lastKey = b.now()
		switch list, detail := b.listArea, b.detailArea; {
		case wheel != 0 && list.contains(x, y):
			b.moveSelection(wheel)
		case wheel != 0:
			b.scrollBy(3 * wheel)
		case list.contains(x, y) && y == list.y:
			b.setView(view(tabAt(tabs(viewNames, int(b.view), true), x-list.x, int(b.view))))
		case list.contains(x, y) && b.top+y-list.y-1 < len(b.rows):
			b.moveSelection(b.top + y - list.y - 1 - b.selected)
		case detail.contains(x, y) && y == detail.y:
			b.setTab(tab(tabAt(tabs(tabNames, int(b.tab), false), x-detail.x, int(b.tab))))
		}
		return true, nil
	}
}

func tabAt(labels line, x, otherwise int) int {
	for i := range labels {
		if x <= labels[:i+1].width() {
			return i
		}
	}
	return otherwise
}
