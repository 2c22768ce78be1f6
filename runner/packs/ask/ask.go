// Package ask is the pack with which a model asks for what it cannot decide, or leaves a note. It only writes to the private folder.
package ask

import (
	"context"
	"encoding/json"
	"strings"

	"github.com/loop/loop/runner/internal/store"
	"github.com/loop/loop/runner/tool"
)

// Pack returns the pack, with ask/person, ask/exception and ask/note.
func Pack() tool.Pack {
	return tool.Pack{ID: "ask", Vendor: tool.Loop, Description: "Ask a person, ask for an exception, or leave a note", Tools: []tool.Tool{
		tool.Typed(tool.Tool{
			ID: "ask/person", Effect: tool.Writes,
			Description: "Ask a person for a decision without which you cannot go on, and then stop. " +
				"The answer comes with your next turn, which may be hours later.",
		}, person),
		tool.Typed(tool.Tool{
			ID: "ask/exception", Effect: tool.Writes,
			Description: "Give a reviewer your reason for work that departs from the rules, such as an amended test.",
		}, exception),
		tool.Typed(tool.Tool{
			ID: "ask/note", Effect: tool.Writes,
			Description: "Leave a line or two for the agents of later tasks, such as a trap that you met or a helper that you added.",
		}, note),
	}}
}

type personArgs struct {
	Question string `json:"question"`
}

func person(_ context.Context, c tool.Call, q personArgs) (string, error) {
	if strings.TrimSpace(q.Question) == "" {
		return "", tool.Errorf(tool.Invalid, "the question is empty")
	}
	if err := store.WritePrivate(c.Workspace, store.Question, []byte(q.Question)); err != nil {
		return "", err
	}
	return "It will be asked once you stop. Call no more tools now.", nil
}

type exceptionArgs struct {
	Reason string   `json:"reason"`
	Kind   string   `json:"kind,omitempty" enum:"code,chore,tests,manual" jsonschema:"tests, if those are the whole task; manual, if the reason is a step for a person"`
	Needs  []string `json:"needs,omitempty" jsonschema:"the ids of earlier tasks that your worktree lacks, and that you must wait for"`
}

func exception(_ context.Context, c tool.Call, p exceptionArgs) (string, error) {
	if strings.TrimSpace(p.Reason) == "" {
		return "", tool.Errorf(tool.Invalid, "the reason is empty")
	}
	content, _ := json.Marshal(p)
	if err := store.WritePrivate(c.Workspace, store.Exception, content); err != nil {
		return "", err
	}
	if len(p.Needs) > 0 {
		return "You go on once those tasks have landed. Call no more tools now.", nil
	}
	return "It will be decided when your work is judged.", nil
}
