package ui

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/loop/loop/runner"
	"github.com/loop/loop/runner/config"
	"github.com/loop/loop/runner/state"
	"github.com/loop/loop/ui/internal/say"
)

// Terms shows who will work, who is billed, and the caps.
func (p Printer) Terms(t runner.Terms) {
	label := func(text string) span { return faint.of("%s", text).padded(8) }
	for _, a := range t.Agents {
		billing := plain.of("%s", a.Billing)
		if a.Metered {
			billing = yellow.of("%s", a.Billing)
		}
		p.line(label("agent"), bold.of("%s", strings.TrimSpace(a.Name+" "+a.Model)), plain.of(": "), billing)
		if a.NoCost && t.Budget.Run.Cost+t.Budget.Task.Cost > 0 {
			p.line(label(""), plain.of("it reports no cost, so go by the other caps"))
		}
	}
	p.line(label("caps"), plain.of("%s for a task; %s for the run", caps(t.Budget.Task), caps(t.Budget.Run)))
	if s := t.Spent; s != (state.Spent{}) {
		spent := config.Caps{Cost: s.Cost, Tokens: s.Tokens, Time: max(time.Second, s.Time.Round(time.Second))}
		p.line(label("spent"), plain.of("%s so far", caps(spent)))
	}
	p.line()
}

func caps(c config.Caps) string {
	var parts []string
	if c.Cost > 0 {
		parts = append(parts, fmt.Sprintf("$%.2f", c.Cost))
	}
	if c.Tokens > 0 {
		parts = append(parts, say.Tokens(c.Tokens)+" tokens")
	}
	if c.Time > 0 {
		parts = append(parts, strings.NewReplacer("h0m0s", "h", "m0s", "m").Replace(c.Time.String()))
	}
	if len(parts) == 0 {
		return "none"
	}
	return strings.Join(parts, ", ")
}

// Commands shows in full what a run would execute, and marks what is new since the last consent.
func (p Printer) Commands(commands []runner.Command) {
	sourceWidth := 0
	someAgreed := false
	for _, c := range commands {
		sourceWidth = max(sourceWidth, len(sourceOf(c)))
		someAgreed = someAgreed || c.Agreed
	}
	if slices.ContainsFunc(commands, func(c runner.Command) bool { return c.Source != "row" && c.Source != "" }) {
		p.line(bold.of("These commands will run, as will the tests and code that the agent writes:"))
	} else {
		p.line(bold.of("These commands will run:"))
	}
	for _, c := range commands {
		source := sourceOf(c)
		mark := ""
		if someAgreed && !c.Agreed {
			mark = "  (new)"
		}
		for line := range strings.SplitSeq(c.Text, "\n") {
			// Nothing may be hidden here, so even a colour code shows.
			p.line(faint.of("  %s", source).padded(sourceWidth+4), plain.of("%s", strings.ReplaceAll(line, "\x1b", `\e`)), yellow.of("%s", mark))
			source = ""
			mark = ""
		}
	}
}

func sourceOf(c runner.Command) string { return strings.TrimSpace(c.Source + " " + c.Task) }
