package harness_test

import (
	"context"
	"fmt"
	"log"
	"os"

	"github.com/loop/loop/runner/harness"
	"github.com/loop/loop/runner/harness/goal"
	goalpack "github.com/loop/loop/runner/packs/goal"
	"github.com/loop/loop/runner/tool"
)

// recital takes the place of a provider, such as anthropic.New.
type recital []harness.Message

func (r *recital) Complete(context.Context, harness.Request, func(string)) (harness.Response, error) {
	next := (*r)[0]
	*r = (*r)[1:]
	return harness.Response{Message: next}, nil
}

func Example() {
	ctx := context.Background()
	dir, _ := os.MkdirTemp("", "agent")
	defer os.RemoveAll(dir)
	_ = goal.Begin(dir, "Think of a name.")

	var registry tool.Registry
	_ = registry.Load(goalpack.Pack())
	tools, _ := registry.Grant(ctx, tool.Grants{"goal"})

	h, err := harness.Open(harness.Config{
		Dir: dir, Tools: tools, Workspace: tool.Workspace{Private: dir},
		Provider: &recital{
			{Text: "Let me see."},
			{Calls: []harness.ToolCall{{ID: "1", Name: "goal_update", Arguments: `{"status": "done"}`}}},
			{Text: "Call it loop."},
		},
		OnEvent: func(e harness.Event) {
			if e.Kind == harness.TurnEnded {
				fmt.Println(e.Continuation, e.Text)
			}
		},
	})
	if err != nil {
		log.Print(err)
		return
	}
	defer h.Close()
	outcome, err := h.Run(ctx, harness.Input{Text: "What shall we call it?"})
	fmt.Println(outcome.Goal.Status, err)
	// Output:
	// 0 Let me see.
	// 1 Call it loop.
	// done <nil>
}
