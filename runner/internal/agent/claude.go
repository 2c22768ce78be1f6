package agent

import (
	"cmp"
	"context"
	"encoding/json"
	"strings"

	"github.com/loop/loop/runner/internal/proc"
)

// claude is the protocol of Claude Code's print mode.
type claude struct{}

// args lets it edit within the worktree, ask a question, and run the tests. Print mode has
// nobody to ask, so whatever else would need a permission is denied.
func (claude) args(_ context.Context, t Turn) []string {
	var settings struct {
		Permissions struct {
			Allow []string `json:"allow,omitempty"`
		} `json:"permissions"`
	}
	escape := strings.NewReplacer(`\`, `\\`, "(", `\(`, ")", `\)`, "*", `\*`)
	for _, call := range t.Commands {
		settings.Permissions.Allow = append(settings.Permissions.Allow, "Bash("+escape.Replace(call)+" *)")
	}
	rules, _ := json.Marshal(settings) // not --allowedTools, which splits a rule at its commas
	args := []string{
		"--print", "--output-format", "stream-json", "--verbose", "--permission-mode", "acceptEdits",
		"--tools", "Read,Edit,Write,Glob,Grep,Bash", "--strict-mcp-config", "--settings", string(rules), "--add-dir", t.Private,
	}
	if t.Model != "" {
		args = append(args, "--model", t.Model)
	}
	if t.Effort != "" {
		args = append(args, "--effort", t.Effort)
	}
	if t.Conversation.ID != "" {
		args = append(args, "--resume", t.Conversation.ID)
	}
	return args
}

type claudeInput struct {
	Command  string `json:"command"`
	FilePath string `json:"file_path"`
	Pattern  string `json:"pattern"`
}

func (i claudeInput) subject() string { return cmp.Or(i.Command, i.FilePath, i.Pattern) }

type claudeEvent struct {
	Type      string `json:"type"`
	Subtype   string `json:"subtype"`
	SessionID string `json:"session_id"`
	Message   struct {
		Content []struct {
			Type  string      `json:"type"`
			Text  string      `json:"text"`
			Name  string      `json:"name"`
			Input claudeInput `json:"input"`
		} `json:"content"`
	} `json:"message"`

	IsError bool     `json:"is_error"` // the subtype says "success" even then
	Result  string   `json:"result"`
	Errors  []string `json:"errors"`
	Cost    float64  `json:"total_cost_usd"` // of the whole conversation
	Usage   struct { // of this turn
		Input      int64 `json:"input_tokens"`
		CacheWrite int64 `json:"cache_creation_input_tokens"`
		CacheRead  int64 `json:"cache_read_input_tokens"`
		Output     int64 `json:"output_tokens"`
	} `json:"usage"`
	Denials []struct {
		Tool  string      `json:"tool_name"`
		Input claudeInput `json:"tool_input"`
	} `json:"permission_denials"`
}

func (claude) read(line []byte, s *stream) {
	var e claudeEvent
	_ = json.Unmarshal(line, &e) // a field of another shape leaves the others readable
	s.Conversation.ID = cmp.Or(e.SessionID, s.Conversation.ID)
	switch e.Type {
	case "assistant":
		for _, block := range e.Message.Content {
			switch block.Type {
			case "text":
				s.say("%s", block.Text)
			case "tool_use":
				s.say("→ %s %s", block.Name, block.Input.subject())
			}
		}
	case "result":
		for _, d := range e.Denials {
			s.say("denied: %s %s", d.Tool, d.Input.subject())
		}
		s.finished = true
		s.Usage.InputTokens, s.Usage.OutputTokens = e.Usage.Input+e.Usage.CacheWrite+e.Usage.CacheRead, e.Usage.Output
		s.Usage.CostUSD, s.Conversation.Total.CostUSD = since(e.Cost, s.before.CostUSD), e.Cost
		if e.IsError {
			s.failure = cmp.Or(proc.LastLine(e.Result), strings.Join(e.Errors, "; "), e.Subtype)
		}
	}
}
