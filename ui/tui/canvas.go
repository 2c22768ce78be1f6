package tui

import (
	"fmt"
	"strings"

	"github.com/gdamore/tcell/v2"
	"github.com/rivo/uniseg"

	"github.com/loop/loop/ui/internal/outlook"
	"github.com/loop/loop/ui/internal/say"
)

// A tone is a meaning that text is shown with. Each is one of the terminal's own
// colours on its own background, and so suits a light theme as well as a dark one.
type tone int

const (
	plain tone = iota
	strong
	faint
	good
	bad
	alert
	busy
	highlighted
)

func (t tone) style(colour bool) tcell.Style {
	s := tcell.StyleDefault.Bold(t == strong || t == alert).Dim(t == faint).Reverse(t == highlighted)
	if hue, coloured := colours[t]; colour && coloured {
		return s.Foreground(hue)
	}
	return s
}

// No tone is yellow, which cannot be read on a white background.
var colours = map[tone]tcell.Color{good: tcell.ColorGreen, bad: tcell.ColorMaroon, alert: tcell.ColorPurple, busy: tcell.ColorTeal}

// A span is text in one tone, and a line is spans side by side.
type (
	span struct {
		tone tone
		text string
	}
	line []span
)

func (t tone) of(format string, args ...any) span { return span{t, fmt.Sprintf(format, args...)} }

var tones = map[outlook.Tone]tone{outlook.Faint: faint, outlook.Good: good, outlook.Bad: bad, outlook.Alert: alert, outlook.Busy: busy}

func toned(w outlook.Phrase) span { return span{tones[w.Tone], w.Text} }

// fit fills or cuts a span to a number of columns.
func (s span) fit(columns int) span {
	text, used := clip(say.OneLine(s.text), columns)
	return span{s.tone, text + strings.Repeat(" ", max(0, columns-used))}
}

// clip shortens text to a number of columns, and returns how many it takes.
func clip(text string, columns int) (string, int) {
	used := 0
	end := 0
	endWidth := 0
	for rest, state := text, -1; rest != ""; {
		var width int
		_, rest, width, state = uniseg.FirstGraphemeClusterInString(rest, state)
		used += width
		if used > columns && columns > 0 {
			return text[:end] + "…", endWidth + 1
		}
		if used > columns {
			return "", 0
		}
		if used < columns {
			end = len(text) - len(rest)
			endWidth = used
		}
	}
	return text, used
}

func (l line) width() int {
	total := 0
	for _, s := range l {
		total += say.Width(s.text)
	}
	return total
}

// wrap breaks text into lines of at most width columns, at spaces where it can.
func wrap(t tone, text string, width int) []line {
	var lines []line
	for rest := range strings.SplitSeq(strings.ReplaceAll(say.Sanitize(text), "\t", "    "), "\n") {
		for {
			head, _ := clip(rest, max(width, 4))
			if head == rest {
				break
			}
			head = strings.TrimSuffix(head, "…")
			if space := strings.LastIndexByte(head, ' '); space > len(head)/2 {
				head = head[:space+1]
			}
			lines = append(lines, line{{t, head}})
			rest = rest[len(head):]
		}
		lines = append(lines, line{{t, rest}})
	}
	return lines
}

// A canvas is a rectangle of the screen.
type canvas struct {
	screen     tcell.Screen
	colour     bool
	x, y, w, h int
}

func (c canvas) sub(x, y, w, h int) canvas {
	c.x += x
	c.y += y
	c.w = max(0, min(w, c.w-x))
	c.h = max(0, min(h, c.h-y))
	return c
}

func (c canvas) contains(x, y int) bool {
	inColumns := x >= c.x && x < c.x+c.w
	inRows := y >= c.y && y < c.y+c.h
	return inColumns && inRows
}

// put draws a line, as much as fits. Everything on the screen goes through here.
func (c canvas) put(y int, l line) {
	if y < 0 || y >= c.h {
		return
	}
	x := 0
	for _, s := range l {
		text, _ := clip(say.OneLine(s.text), c.w-x)
		for g := uniseg.NewGraphemes(text); g.Next(); x += g.Width() {
			if g.Width() > 0 {
				c.screen.Put(c.x+x, c.y+y, g.Str(), s.tone.style(c.colour))
			}
		}
	}
}

// putLeftRight draws two lines at the two ends of a row. The left one is cut if both do not fit.
func (c canvas) putLeftRight(y int, left, right line) {
	width := min(right.width(), c.w)
	c.sub(0, 0, c.w-width-1, c.h).put(y, left)
	c.sub(c.w-width, 0, width, c.h).put(y, right)
}

// rule draws a pane's top edge, with labels in it.
func (c canvas) rule(left, right line) {
	c.put(0, line{faint.of("%s", strings.Repeat("─", c.w))})
	c.sub(1, 0, c.w-2, 1).putLeftRight(0, left, right)
}
