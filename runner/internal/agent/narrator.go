package agent

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"
	"time"

	"github.com/loop/loop/runner/harness"
	"github.com/loop/loop/runner/internal/sys/secrets"
	"github.com/loop/loop/runner/prompt"
	"github.com/loop/loop/runner/state"
	"github.com/loop/loop/runner/tool"
)

// A narrator turns a harness's events into a turn's activity and usage.
type narrator struct {
	meter
	turn     Turn
	mask     secrets.Mask
	stop     func(error)
	script   *prompt.Session   // whose failure ends the turn
	retrying *harness.APIError // what the harness last waited out
	until    time.Time         // the end of that wait
}

func (n *narrator) hear(e harness.Event) {
	switch e.Kind {
	case harness.Metered:
		n.count(e)
	case harness.Retrying:
		n.retrying = e.Refusal
		n.until = time.Now().Add(e.Wait)
		n.say("retrying in %s after %v", e.Wait.Round(time.Second/10), e.Refusal)
	case harness.Answered:
		n.say("%s", e.Text)
	case harness.Compacted:
		n.say("the conversation was shortened to fit the model's window")
	case harness.ToolCalled:
		n.called(cmp.Or(e.Tool, n.line(e.Call.Name)), e.Vendor, e.Call.Arguments, e.Within != "")
	case harness.ToolReturned:
		n.returned(e.Result)
		if err := n.script.Err(); err != nil {
			n.stop(err)
		}
	case harness.TurnBegan, harness.Streamed, harness.TurnEnded:
	}
}

// called names a vendor only where that is not loop itself.
func (n *narrator) called(id, vendor, arguments string, inner bool) {
	arrow := "→"
	if inner {
		arrow = "  ↳"
	}
	if vendor != "" && vendor != tool.Loop {
		id += " (" + vendor + ")"
	}
	n.say("%s %s %s", arrow, id, n.line(arguments))
}

func (n *narrator) returned(r tool.Result) {
	if r.Code != "" {
		n.say("  %s: %s", r.Code, n.line(r.Text))
	}
}

// blockCalls tells of a call that a prompt's block makes, before any model is asked.
func (n *narrator) blockCalls(t tool.Tool, arguments json.RawMessage) func(tool.Result) {
	n.called(t.ID, t.Vendor, string(arguments), true)
	return n.returned
}

func (n *narrator) count(e harness.Event) {
	total := n.usage.Plus(state.Usage{InputTokens: e.Usage.AllInput(), OutputTokens: e.Usage.Output, CostUSD: *cmp.Or(e.Cost, new(0.0))})
	n.reach(total)
	if n.turn.MaxCost > 0 && total.CostUSD >= n.turn.MaxCost {
		n.stop(ErrSpent)
	}
}

// line masks before it cuts, since half a key would no longer be found.
func (n *narrator) line(text string) string { return fmt.Sprintf("%.160s", oneLine(n.mask.Text(text))) }

func (n *narrator) say(format string, args ...any) {
	if text := strings.TrimRight(fmt.Sprintf(format, args...), " \n"); text != "" {
		fmt.Fprintln(n.turn.Activity, n.mask.Text(text))
	}
}
