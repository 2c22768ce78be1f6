package tui

import (
	"slices"
	"strings"

	"github.com/gdamore/tcell/v2"

	"github.com/loop/loop/runner/state"
)

// A binding is a key and what it does. The table of them also draws the footer and the help.
type binding struct {
	keys  string // Each key is a character, or tcell's name for it. The footer shows the first.
	short string // This is the label in the footer.
	help  string
	do    func(b *board, key string)
}

// These keys change a task, and have a line of the footer to themselves. A gate has keys of its own.
const (
	taskKeys = "mrsxcatp"
	gateKeys = "ARsxp"
)

func bindings() []binding {
	move := func(by int) func(*board, string) { return func(b *board, _ string) { b.moveSelection(by) } }
	scroll := func(by int) func(*board, string) { return func(b *board, _ string) { b.scrollBy(by) } }
	compose := func(text string) func(*board, string) { return func(b *board, _ string) { b.compose(text) } }
	confirm := func(command, question string) func(*board, string) {
		return func(b *board, _ string) { b.confirm(command, question) }
	}
	return []binding{
		{"j Down", "", "next task", move(1)},
		{"k Up", "", "previous task", move(-1)},
		{"PgDn", "", "ten tasks on", move(10)},
		{"PgUp", "", "ten tasks back", move(-10)},
		{"g Home", "", "first task", move(-1 << 30)},
		{"G End", "", "last task", move(1 << 30)},
		{"n", "needs you", "next task that needs you", func(b *board, _ string) { b.selectNeedingYou() }},
		{"1 2 3", "view", "tasks, graph, timeline", func(b *board, key string) { b.setView(view(key[0] - '1')) }},
		{"Tab Right", "page", "the task's next page", func(b *board, _ string) { b.setTab(b.tab + 1) }},
		{"Backtab Left", "", "its previous page", func(b *board, _ string) { b.setTab(b.tab + diffTab) }},
		{"J", "", "scroll the page down", scroll(3)},
		{"K", "", "scroll the page up", scroll(-3)},
		{"Enter", "", "the page alone, or not", func(b *board, _ string) { b.zoomed = !b.zoomed }},
		{"/", "search", "search", func(b *board, _ string) { b.startSearch() }},
		{"f", "filter", "filter by state", func(b *board, _ string) { b.setFilter((b.filter+1)%len(filters), b.search) }},
		{"Esc", "", "back, or show all", func(b *board, _ string) { b.back() }},
		{"m", "message", "message or answer the agent", compose("")},
		{":", "command", "type a /command", compose("/")},
		{"r", "retry", "retry", func(b *board, _ string) { b.sendToTask("/retry") }},
		{"s", "skip", "skip; dependants go on", confirm("/skip", "Skip %s, and go on with what depends on it?")},
		{"x", "cancel", "cancel; dependants are held", confirm("/cancel", "Cancel %s, and hold what depends on it?")},
		{"c", "complete", "complete on your word", confirm("/complete", "Tick %s on your word, without its unlanded work?")},
		{"A", "approve", "approve a gate or manual task", compose("/approve ")},
		{"R", "reject", "reject it, with a comment", compose("/reject ")},
		{"a", "sub-task", "add a sub-task", compose("/sub-task ")},
		{"t", "take", "take it, to edit yourself", confirm("/take", "Take %s from its agent, to edit it yourself?")},
		{"p", "pause", "pause or resume the task", func(b *board, _ string) { b.togglePause(b.task() != nil && b.task().Paused, "") }},
		{"P", "", "pause or resume the run", func(b *board, _ string) { b.togglePause(b.run.Paused, " all") }},
		{"?", "help", "this help", func(b *board, _ string) { b.showsHelp = true }},
		{"q Ctrl-C", "quit", "quit", func(b *board, _ string) { b.requestQuit() }},
	}
}

func (b *board) handleKey(event *tcell.EventKey) {
	if event.Key() == wake {
		return
	}
	name := tcell.KeyNames[event.Key()]
	if event.Key() == tcell.KeyRune {
		name = string(event.Rune())
	}
	b.lastKey = b.now()
	b.notice = span{}
	if b.prompt != nil {
		b.promptKey(name, event)
		return
	}
	if b.showsHelp {
		b.showsHelp = false
		return
	}
	for _, binding := range bindings() {
		if slices.Contains(strings.Fields(binding.keys), name) {
			binding.do(b, name)
		}
	}
}

// keyLines lists the keys for looking, and then those for steering: on one line if they fit.
func (b *board) keyLines(width int) []line {
	var looking, steering line
	offered := taskKeys
	if t := b.task(); t != nil && t.Awaiting == state.AwaitingApproval {
		offered = gateKeys
	}
	for _, binding := range bindings() {
		key, _, _ := strings.Cut(strings.Replace(binding.keys, "1 2 3", "1-3", 1), " ")
		entry := line{plain.of("  "), strong.of("%s", key), faint.of(" %s", binding.short)}
		switch {
		case binding.short == "":
		case strings.Contains(offered, key):
			steering = append(steering, entry...)
		case !strings.Contains(taskKeys, key) && !strings.Contains(gateKeys, key):
			looking = append(looking, entry...)
		}
	}
	if both := slices.Concat(steering[1:], looking); both.width() <= width {
		return []line{both}
	}
	return []line{steering[1:], looking[1:]}
}

func (b *board) drawHelp(c canvas) {
	c.rule(line{strong.of("[Keys]")}, line{faint.of(" any key closes this ")})
	all := bindings()
	perColumn := (len(all) + 1) / 2
	for i, binding := range all {
		column := c.sub(1+i/perColumn*min(c.w/2, 48), 1, min(c.w/2, 48)-1, c.h)
		column.put(i%perColumn, line{strong.of("%s", binding.keys).fit([]int{13, 9}[i/perColumn]), plain.of("%s", binding.help)})
	}
	c.put(perColumn+2, line{faint.of(` The mouse selects and scrolls. "exit" by a proof: only an exit status was seen.`)})
}

// moveSelection moves the selection. With the page alone on the screen, it scrolls that.
func (b *board) moveSelection(by int) {
	if b.zoomed {
		b.scrollBy(by)
		return
	}
	b.move(by)
	b.scroll = 0
}

func (b *board) scrollBy(by int) {
	b.selectionPinned = true
	if b.tab.follows() {
		by = -by
	}
	b.scroll = max(0, b.scroll+by)
}

func (b *board) setTab(t tab) {
	b.tab = t % (diffTab + 1)
	b.scroll = 0
}

func (b *board) setView(v view) {
	b.view = v
	b.zoomed = false
	b.buildRows()
}

func (b *board) setFilter(filter int, search string) {
	b.filter = filter
	b.search = search
	b.buildRows()
}

func (b *board) selectNeedingYou() {
	b.setFilter(0, "")
	if !b.nextNeedingYou() {
		b.notify("no task needs you", false)
		return
	}
	b.setTab(taskTab)
}

func (b *board) back() {
	if !b.zoomed {
		b.setFilter(0, "")
	}
	b.zoomed = false
}

// sendToTask sends text to the selected task.
func (b *board) sendToTask(text string) {
	if t := b.task(); t != nil {
		b.selectionPinned = true
		b.post(t.ID, text)
	}
}

func (b *board) togglePause(paused bool, scope string) {
	if paused {
		b.sendToTask("/resume" + scope)
	} else {
		b.sendToTask("/pause" + scope)
	}
}

func (b *board) requestQuit() {
	if !b.ownsRun {
		b.quit()
		return
	}
	b.prompt = &prompt{label: "Stop the run? Every turn is saved, and it can be resumed. [y/N] ", yes: b.quit, stops: true}
}

// isInUse reports whether a person has just pressed a key, and is not on the way out.
func (b *board) isInUse() bool {
	isQuitting := b.prompt != nil && b.prompt.stops
	return !isQuitting && b.now().Sub(b.lastKey) <= idleTimeout
}
