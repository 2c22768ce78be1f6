package tui

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gdamore/tcell/v2"
	"github.com/rivo/tview"

	"github.com/loop/loop/runner/command"
	"github.com/loop/loop/runner/state"
	"github.com/loop/loop/ui/internal/say"
)

// A prompt is the bottom line while it asks for something: a yes, a search, or what to say to a task.
type prompt struct {
	label  string
	yes    func()
	stops  bool   // The prompt asks whether to stop the run, so a second Ctrl-C also means yes.
	task   string // The text goes to this task, whatever is selected by then.
	text   []rune
	cursor int
}

func (b *board) compose(text string) {
	if t := b.task(); t != nil {
		b.selectionPinned = true
		b.prompt = &prompt{label: "to " + t.Name() + " › ", task: t.ID}
		b.prompt.insert(text)
	}
}

// answering reports whether a person is typing to a task with a question, which should then be in full view.
func (b *board) answering() bool {
	return b.prompt != nil && b.prompt.task != "" && b.run.Task(b.prompt.task).Awaiting == state.AwaitingAnswer
}

func (b *board) confirm(command, question string) {
	if t := b.task(); t != nil {
		b.selectionPinned = true
		b.prompt = &prompt{label: fmt.Sprintf(question+" [y/N] ", t.Name()), yes: func() { b.post(t.ID, command) }}
	}
}

func (b *board) startSearch() {
	b.zoomed = false
	b.prompt = &prompt{label: "search › "}
	b.prompt.insert(b.search)
}

func (b *board) promptKey(name string, event *tcell.EventKey) {
	p := b.prompt
	switch {
	case p.yes != nil:
		b.prompt = nil
		confirmsStop := name == "Ctrl-C" && p.stops
		if name == "y" || name == "Y" || confirmsStop {
			p.yes()
		}
		return
	case name == "Esc" || name == "Ctrl-C":
		b.prompt = nil
		p.text = nil
	case name == "Enter":
		b.prompt = nil
		if p.task != "" && strings.TrimSpace(string(p.text)) != "" {
			b.post(p.task, string(p.text))
		}
	case name == "Tab" && p.task != "":
		b.complete()
	case event.Key() == tcell.KeyRune:
		p.insert(name)
	default:
		p.edit(name)
	}
	if p.task == "" {
		b.setFilter(b.filter, string(p.text))
	}
}

// PasteHandler implements tview.Primitive. What is pasted is text, and never keys.
func (b *board) PasteHandler() func(string, func(tview.Primitive)) {
	return func(text string, _ func(tview.Primitive)) {
		if p := b.prompt; p != nil && p.yes == nil {
			p.insert(text)
			if p.task == "" {
				b.setFilter(b.filter, string(p.text))
			}
		}
	}
}

func (p *prompt) insert(text string) {
	p.text = slices.Insert(p.text, p.cursor, []rune(text)...)
	p.cursor += len([]rune(text))
}

func (p *prompt) edit(key string) {
	erase := func(from int) {
		p.text = slices.Delete(p.text, from, p.cursor)
		p.cursor = from
	}
	switch key {
	case "Left":
		p.cursor = max(0, p.cursor-1)
	case "Right":
		p.cursor = min(len(p.text), p.cursor+1)
	case "Home", "Ctrl-A":
		p.cursor = 0
	case "End", "Ctrl-E":
		p.cursor = len(p.text)
	case "Backspace", "Backspace2":
		erase(max(0, p.cursor-1))
	case "Delete":
		p.text = slices.Delete(p.text, p.cursor, min(len(p.text), p.cursor+1))
	case "Ctrl-U":
		erase(0)
	case "Ctrl-W":
		before := strings.TrimRight(string(p.text[:p.cursor]), " ")
		erase(len([]rune(before[:strings.LastIndexByte(before, ' ')+1])))
	}
}

// draw keeps the cursor in sight.
func (p *prompt) draw(c canvas) {
	room := max(0, c.w-say.Width(p.label)-1)
	start := max(0, p.cursor-room)
	for start < p.cursor && say.Width(string(p.text[start:p.cursor])) > room {
		start++
	}
	c.put(0, line{strong.of("%s", p.label), plain.of("%s", string(p.text[start:min(len(p.text), start+c.w)]))})
	c.screen.ShowCursor(c.x+say.Width(p.label+string(p.text[start:p.cursor])), c.y)
}

// candidates returns the commands that the text so far may become, or is.
func (b *board) candidates() []command.Command {
	typed, slash := strings.CutPrefix(string(b.prompt.text), "/")
	if !slash {
		return nil
	}
	name, _, whole := strings.Cut(typed, " ")
	return slices.DeleteFunc(slices.Clone(b.commands), func(c command.Command) bool {
		return !strings.HasPrefix(c.Name, name) || whole && c.Name != name
	})
}

// complete types as much of a command's name as is certain.
func (b *board) complete() {
	p := b.prompt
	all := b.candidates()
	if len(all) == 0 || slices.Contains(p.text, ' ') {
		return
	}
	common := all[0].Name + " "
	for _, c := range all {
		for !strings.HasPrefix(c.Name+" ", common) {
			common = common[:len(common)-1]
		}
	}
	p.text = nil
	p.cursor = 0
	p.insert("/" + common)
}

// hint is the line above a prompt.
func (b *board) hint() line {
	p := b.prompt
	all := b.candidates()
	switch {
	case p.yes != nil:
		return nil
	case p.task == "":
		return line{faint.of("Enter keeps the search, and Esc drops it.")}
	case len(all) == 0:
		return line{faint.of("Enter sends this to the agent, and Esc drops it. Start with / for a command.")}
	case len(all) == 1:
		return line{busy.of("/%s %s", all[0].Name, all[0].Args), faint.of("  %s", all[0].Summary)}
	}
	var names []string
	for _, c := range all {
		names = append(names, c.Name)
	}
	return line{busy.of("%s", strings.Join(names, " ")), faint.of("  (Tab)")}
}
