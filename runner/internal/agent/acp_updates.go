package agent

import (
	"cmp"
	"context"
	"encoding/json"

	"github.com/coder/acp-go-sdk"

	"github.com/loop/loop/runner/internal/agent/policy"
	"github.com/loop/loop/runner/state"
)

// updateToolCall adds a message to what is known of its call.
func (s *session) updateToolCall(message json.RawMessage) (id string, c *toolCall) {
	var about struct {
		ID string `json:"toolCallId"`
	}
	_ = json.Unmarshal(message, &about)
	c = cmp.Or(s.tools[about.ID], &toolCall{})
	c.update(message)
	if complete := s.program.preset.completeCall; complete != nil {
		complete(c)
	}
	s.tools[about.ID] = c
	s.active = true
	return about.ID, c
}

func (s *session) show(c *toolCall) {
	if !c.shown {
		s.text.Flush()
		s.logAction("→ %s", c)
	}
	c.shown = true
}

// onUpdate takes in a notification of the agent's progress.
func (s *session) onUpdate(params json.RawMessage) {
	var notice struct {
		Update json.RawMessage `json:"update"`
	}
	var u struct {
		Kind    string `json:"sessionUpdate"`
		Content struct {
			Text string `json:"text"`
		} `json:"content"`
		Used int64    `json:"used"` // tokens in the context
		Cost acp.Cost `json:"cost"` // the total of the whole conversation
	}
	_ = json.Unmarshal(params, &notice)
	_ = json.Unmarshal(notice.Update, &u)
	switch u.Kind {
	case "agent_message_chunk":
		s.markActive()
		_, _ = s.text.Write([]byte(u.Content.Text))
	case "tool_call", "tool_call_update":
		id, c := s.updateToolCall(notice.Update)
		if c.Status != "" && c.Status != acp.ToolCallStatusPending { // A pending call may still lack its arguments.
			s.show(c)
		}
		if c.Status == acp.ToolCallStatusCompleted || c.Status == acp.ToolCallStatusFailed {
			delete(s.tools, id)
		}
	case "usage_update":
		if s.program.preset.usagePerRequest {
			s.advanceTo(state.Usage{InputTokens: s.usage.InputTokens + u.Used})
		}
		if u.Cost.Currency == "USD" && u.Cost.Amount > 0 && len(s.reportedUsage) == 0 {
			s.conversation.Total.CostUSD = u.Cost.Amount
			s.advanceTo(state.Usage{CostUSD: turnShare(u.Cost.Amount, s.startTotal.CostUSD)})
		}
	}
}

// onRequest settles a request for permission, for that one call. The agent was offered no other request.
func (s *session) onRequest(_ context.Context, method string, params json.RawMessage) (any, *acp.RequestError) {
	if method != acp.ClientMethodSessionRequestPermission {
		return nil, acp.NewMethodNotFound(method)
	}
	var request struct {
		Call    json.RawMessage        `json:"toolCall"`
		Options []acp.PermissionOption `json:"options"`
	}
	if err := json.Unmarshal(params, &request); err != nil {
		return nil, acp.NewInvalidParams(err.Error())
	}
	choose := func(kind acp.PermissionOptionKind) acp.RequestPermissionOutcome {
		for _, option := range request.Options {
			if option.Kind == kind {
				return acp.NewRequestPermissionOutcomeSelected(option.OptionId)
			}
		}
		return acp.NewRequestPermissionOutcomeCancelled()
	}

	s.mu.Lock()
	defer s.mu.Unlock()
	if s.closed {
		return acp.RequestPermissionResponse{Outcome: acp.NewRequestPermissionOutcomeCancelled()}, nil
	}
	_, c := s.updateToolCall(request.Call)
	s.show(c)
	allowed := choose(acp.PermissionOptionKindAllowOnce)
	denial := c.judge(s.guard.policy)
	if denial == nil && allowed.Selected == nil {
		denial = &policy.Denial{What: c.String(), Reason: "could only be allowed for good, which loop never does"}
	}
	if denial == nil {
		return acp.RequestPermissionResponse{Outcome: allowed}, nil
	}
	s.refusals = append(s.refusals, s.guard.deny(c.String(), denial))
	s.showDenials()
	return acp.RequestPermissionResponse{Outcome: choose(acp.PermissionOptionKindRejectOnce)}, nil
}
