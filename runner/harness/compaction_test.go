package harness

import (
	"context"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/loop/loop/runner/tool"
)

// tokens counts as a provider might.
func tokens(r Request) int {
	n := len(r.System)
	for _, t := range r.Tools {
		n += len(t.Name) + len(t.Description) + len(t.Schema)
	}
	text, _ := json.Marshal(r.Messages)
	return (n + len(text)) / 3
}

// wellFormed reports whether a provider would take the messages.
func wellFormed(messages []Message) bool {
	for i, m := range messages {
		var calls []ToolCall
		if i > 0 {
			calls = messages[i-1].Calls
		}
		if len(m.Results) != len(calls) {
			return false
		}
	}
	return len(messages) == 0 || messages[0].Role == User
}

func TestEveryRequestFitsTheWindow(t *testing.T) {
	const window = 4000
	for seed := range uint64(6) {
		random := rand.New(rand.NewPCG(seed, 0))
		told := seed%2 == 0
		refused := 0
		f := newFixture(t, func(_ context.Context, n int, r Request) (response Response, err error) {
			all, _ := json.Marshal(r.Messages)
			if !wellFormed(r.Messages) || !strings.HasPrefix(r.Messages[0].Text, "Know this.") || !strings.Contains(string(all), "Do that.") {
				t.Fatalf("seed %d: request %d is %.300s", seed, n, all)
			}
			if tokens(r) > window {
				refused++
				return response, &APIError{Fault: Overflow}
			}
			if n%10 < 9 {
				response, err = calls("look", fmt.Sprint(n), "change", strings.Repeat("a", random.IntN(1<<random.IntN(16))))
			}
			response.Usage.Input = int64(tokens(r))
			return response, err
		})
		f.tool = func(context.Context, tool.Call, string) (string, error) {
			return strings.Repeat("é", random.IntN(1<<random.IntN(15))), nil
		}
		if told {
			f.config.Window = window
		}
		f.setCap(2)
		f.setGoal("Add it.")
		_, err := f.Run(t.Context(), Input{Brief: "Know this.", Text: "Do that."})
		if err != nil || told && refused > 0 || refused > 8 || !strings.Contains(f.conversation.messages[0].Text, `- t_look {"text": `) {
			t.Errorf("seed %d: %v, after %d refusals, with %q", seed, err, refused, f.conversation.messages[0].Text)
		}
		before := f.conversation.messages
		f.reopen()
		same(t, "the conversation when it is opened again", f.conversation.messages, before)
	}
}

func TestTheToolsCountTowardsTheWindow(t *testing.T) {
	f := newFixture(t, silent)
	f.config.Window = 1000
	f.reopen()
	f.run("Go.")

	var r tool.Registry
	wordy := f.config.Tools.Tools()[0]
	wordy.Description = strings.Repeat("word ", 1000)
	must(t, r.Load(tool.Pack{ID: "t", Tools: []tool.Tool{wordy}}))
	f.config.Tools, _ = r.Grant(t.Context(), tool.Grants{"t"})
	f.reopen()
	if _, err := f.Run(t.Context(), Input{Text: "Go."}); err == nil || !strings.Contains(err.Error(), "the tools take about 15") || len(f.requests) != 1 {
		t.Errorf("it gave %v after %d requests", err, len(f.requests))
	}
}

func TestClippingKeepsTheEnvelope(t *testing.T) {
	r := tool.Result{Text: strings.Repeat("x", 5000), Untrusted: "mcp/" + strings.Repeat("n", 60), Code: tool.Failed, Cut: 1e9}
	text := clipped([]ToolResult{{Text: r.String()}}, minClipBytes)[0].Text
	if !strings.Contains(text, r.Untrusted+`">`) || !strings.Contains(text, "</untrusted>") {
		t.Errorf("it is %q", text)
	}
}
