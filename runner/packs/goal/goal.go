// Package goal is the pack with which a model ends its goal. It leaves it to the harness what follows from that.
package goal

import (
	"context"
	"errors"
	"sync"

	"github.com/loop/loop/runner/harness/goal"
	"github.com/loop/loop/runner/internal/store"
	"github.com/loop/loop/runner/tool"
)

// Pack returns the pack, whose only tool is goal/update.
func Pack() tool.Pack {
	var mu sync.Mutex
	return tool.Pack{ID: "goal", Vendor: tool.Loop, Description: "End the goal of a turn", Tools: []tool.Tool{
		tool.Typed(tool.Tool{
			ID: "goal/update", Effect: tool.Writes,
			Description: "Set your goal's status, and then stop. Use done when you have done what was asked, " +
				"and blocked only if nothing more can be done. While it is active you get more turns.",
		}, func(_ context.Context, c tool.Call, u update) (string, error) {
			mu.Lock()
			defer mu.Unlock()
			return u.apply(c.Workspace.Private)
		}),
	}}
}

type update struct {
	Status goal.Status `json:"status" enum:"active,done,blocked"`
	Reason string      `json:"reason,omitempty" jsonschema:"why, in one line"`
}

func (u update) apply(private string) (string, error) {
	if private == "" {
		return "", store.ErrNoTask
	}
	err := goal.Update(private, u.Status, u.Reason)
	switch {
	case errors.Is(err, goal.ErrChanged):
		return "", tool.Errorf(tool.Conflict, "%w; call this again if it still holds", err)
	case err != nil:
		return "", err
	}
	return "the goal is " + string(u.Status), nil
}
