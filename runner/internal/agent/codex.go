package agent

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/loop/loop/runner/internal/proc"
)

// codex is the protocol of "codex exec".
type codex struct{}

// args puts it in Codex's own sandbox: no network, and writes only to the
// worktree, the task's private folder, temporary folders and the build cache.
func (codex) args(ctx context.Context, t Turn) []string {
	args := []string{"exec", "--json", "-c", "approval_policy=never", "--sandbox", "workspace-write", "--add-dir", t.Private}
	if cache := goBuildCache(ctx, t); cache != "" {
		args = append(args, "--add-dir", cache)
	}
	if t.Model != "" {
		args = append(args, "--model", t.Model)
	}
	if t.Effort != "" {
		args = append(args, "-c", "model_reasoning_effort="+strconv.Quote(t.Effort))
	}
	if t.Conversation.ID != "" {
		args = append(args, "resume", t.Conversation.ID)
	}
	return append(args, "-")
}

// goBuildCache returns the folder without which "go test" cannot run, in a project that has Go.
func goBuildCache(ctx context.Context, t Turn) string {
	_, err := os.Stat(filepath.Join(t.Dir, "go.mod"))
	if err != nil && !strings.Contains(strings.Join(t.Commands, " "), "go test") {
		return ""
	}
	var out strings.Builder
	status, err := proc.Run(ctx, proc.Command{Args: []string{"go", "env", "GOCACHE"}, Dir: t.Dir, Stdout: &out, Limit: time.Minute})
	if cache := proc.LastLine(out.String()); err == nil && status == 0 && filepath.IsAbs(cache) {
		return cache
	}
	return ""
}

type codexEvent struct {
	Type     string `json:"type"`
	ThreadID string `json:"thread_id"`
	Item     struct {
		Type    string `json:"type"`
		Text    string `json:"text"`
		Message string `json:"message"`
		Command string `json:"command"`
		Changes []struct {
			Path string `json:"path"`
			Kind string `json:"kind"`
		} `json:"changes"`
	} `json:"item"`
	Usage struct { // of the whole conversation
		Input  int64 `json:"input_tokens"`
		Output int64 `json:"output_tokens"`
	} `json:"usage"`
	Error struct {
		Message string `json:"message"`
	} `json:"error"`
}

func (codex) read(line []byte, s *stream) {
	var e codexEvent
	_ = json.Unmarshal(line, &e) // a field of another shape leaves the others readable
	switch e.Type + " " + e.Item.Type {
	case "thread.started ":
		s.Conversation.ID = e.ThreadID
	case "item.started command_execution":
		s.say("→ %s", e.Item.Command)
	case "item.completed agent_message":
		s.say("%s", e.Item.Text)
	case "item.completed file_change":
		for _, change := range e.Item.Changes {
			s.say("→ %s %s", change.Kind, change.Path)
		}
	case "item.completed error": // the turn goes on
		fmt.Fprintln(s.activity, "warning:", e.Item.Message)
	case "turn.completed ":
		s.finished = true
		s.Usage.InputTokens, s.Usage.OutputTokens = since(e.Usage.Input, s.before.InputTokens), since(e.Usage.Output, s.before.OutputTokens)
		s.Conversation.Total.InputTokens, s.Conversation.Total.OutputTokens = e.Usage.Input, e.Usage.Output
	case "turn.failed ":
		s.failure = cmp.Or(e.Error.Message, "the turn failed")
	}
}
