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

// An eventLogger turns a harness's events into a turn's activity and usage.
type eventLogger struct {
	meter
	turn     Turn
	mask     secrets.Mask
	stop     func(error)
	script   *prompt.Session   // the turn ends if this fails
	retrying *harness.APIError // what the harness last waited out
	until    time.Time         // the end of that wait
}

func (n *eventLogger) onEvent(e harness.Event) {
	switch e.Kind {
	case harness.Metered:
		n.count(e)
	case harness.Retrying:
		n.retrying = e.Refusal
		n.until = time.Now().Add(e.Wait)
		n.logf("retrying in %s after %v", e.Wait.Round(time.Second/10), e.Refusal)
	case harness.Answered:
		n.logf("%s", e.Text)
	case harness.Compacted:
		n.logf("the conversation was shortened to fit the model's window")
	case harness.ToolCalled:
		n.logCall(cmp.Or(e.Tool, n.maskedLine(e.Call.Name)), e.Vendor, e.Call.Arguments, e.Within != "")
	case harness.ToolReturned:
		n.logResult(e.Result)
		if err := n.script.Err(); err != nil {
			n.stop(err)
		}
	case harness.TurnBegan, harness.Streamed, harness.TurnEnded:
	}
}

// logCall logs a call of a tool. It names the vendor only where that is not loop itself.
func (n *eventLogger) logCall(id, vendor, arguments string, inner bool) {
	arrow := "→"
	if inner {
		arrow = "  ↳"
	}
	if vendor != "" && vendor != tool.Loop {
		id += " (" + vendor + ")"
	}
	n.logf("%s %s %s", arrow, id, n.maskedLine(arguments))
}

func (n *eventLogger) logResult(r tool.Result) {
	if r.Code != "" {
		n.logf("  %s: %s", r.Code, n.maskedLine(r.Text))
	}
}

// onScriptCall tells of a call that a prompt's block makes, before any model is asked.
func (n *eventLogger) onScriptCall(t tool.Tool, arguments json.RawMessage) func(tool.Result) {
	n.logCall(t.ID, t.Vendor, string(arguments), true)
	return n.logResult
}

func (n *eventLogger) count(e harness.Event) {
	request := state.Usage{InputTokens: e.Usage.AllInput(), OutputTokens: e.Usage.Output}
	if e.Cost != nil {
		request.CostUSD = *e.Cost
	}
	total := n.usage.Plus(request)
	n.advanceTo(total)
	if n.turn.MaxCost > 0 && total.CostUSD >= n.turn.MaxCost {
		n.stop(ErrSpent)
	}
}

// maskedLine returns text as one short line. It masks before it cuts, since half a key would no longer be found.
func (n *eventLogger) maskedLine(text string) string {
	return fmt.Sprintf("%.160s", oneLine(n.mask.Text(text)))
}

func (n *eventLogger) logf(format string, args ...any) {
	if text := strings.TrimRight(fmt.Sprintf(format, args...), " \n"); text != "" {
		fmt.Fprintln(n.turn.Activity, n.mask.Text(text))
	}
}
