package agent

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/coder/acp-go-sdk"

	"github.com/loop/loop/runner/internal/sys/printed"
	"github.com/loop/loop/runner/internal/sys/secrets"
	"github.com/loop/loop/runner/state"
)

// driveACP is the driver of any program that speaks the Agent Client Protocol.
func driveACP(ctx context.Context, p program, t Turn, st *stream) error {
	s := newSession(ctx, p, t, st)
	return s.runDialogue(ctx, func(ctx context.Context) error {
		options, err := s.open(ctx)
		if err != nil {
			return err
		}
		if err := s.configure(ctx, options); err != nil {
			return err
		}
		return s.promptUntilDone(ctx)
	})
}

// A session is one turn's dialogue with an ACP agent.
type session struct {
	program   program
	turn      Turn
	conn      *acp.Connection
	agentInfo acp.InitializeResponse
	id        acp.SessionId // does not change once the prompt is sent

	mu sync.Mutex // guards what follows, and Turn.Activity
	*stream
	prompted      bool
	closed        bool          // the turn was cancelled or has ended, so a late request is neither granted nor logged
	text          printed.Lines // the message that is arriving
	tools         map[string]*toolCall
	failCall      context.CancelCauseFunc // ends the wait for the latest call's answer
	refusals      []string                // what the agent could be told of the denials since the last prompt
	reportedUsage usageByMessage          // usage from a preset's notifications, which is more exact than the protocol's
}

func newSession(ctx context.Context, p program, t Turn, st *stream) *session {
	s := &session{program: p, turn: t, stream: st, tools: map[string]*toolCall{}, reportedUsage: usageByMessage{}}
	mask := secrets.MaskOf(ctx) // A key that arrives in pieces gets past the mask on the process's output.
	s.text.Each = func(line []byte) { s.logAction("%s", mask.Text(string(line))) }
	return s
}

// runDialogue runs the program for one dialogue, with whatever its preset adds to the command.
func (s *session) runDialogue(ctx context.Context, dialogue func(context.Context) error) error {
	c := s.program.command(ctx, s.turn)
	if prepare := s.program.preset.prepare; prepare != nil {
		if err := prepare(&c, s.program, s.turn); err != nil {
			return err
		}
	}
	return s.runProcess(ctx, c, dialogue)
}

// open resumes the turn's conversation, or begins one, and returns what can be chosen in it.
func (s *session) open(ctx context.Context) ([]acp.SessionConfigOption, error) {
	if err := s.initialize(ctx); err != nil {
		return nil, err
	}
	capabilities := s.agentInfo.AgentCapabilities
	var folders []string
	if capabilities.SessionCapabilities.AdditionalDirectories != nil {
		folders = []string{s.turn.Private}
	}
	canResume := capabilities.SessionCapabilities.Resume != nil

	s.id = acp.SessionId(s.turn.Conversation.ID)
	if s.id != "" {
		method := acp.AgentMethodSessionLoad
		if canResume {
			method = acp.AgentMethodSessionResume
		}
		return s.load(ctx, method, folders)
	}
	created, err := call[acp.NewSessionResponse](ctx, s, acp.AgentMethodSessionNew, acp.NewSessionRequest{
		Cwd: s.turn.Dir, AdditionalDirectories: folders, McpServers: []acp.McpServer{},
	})
	s.id = created.SessionId
	if canResume || capabilities.LoadSession {
		s.locked(func() { s.conversation.ID = string(s.id) })
	}
	return created.ConfigOptions, s.translateError(err)
}

// initialize offers the agent no files and no terminal, so that it uses its own tools, and asks first.
func (s *session) initialize(ctx context.Context) error {
	request := acp.InitializeRequest{ProtocolVersion: acp.ProtocolVersionNumber}
	var err error
	s.agentInfo, err = call[acp.InitializeResponse](ctx, s, acp.AgentMethodInitialize, request)
	if err != nil {
		return s.translateError(err)
	}
	if version := s.agentInfo.ProtocolVersion; version != acp.ProtocolVersionNumber {
		return fmt.Errorf("%s speaks version %d of ACP, and loop version %d", s.program.name, version, acp.ProtocolVersionNumber)
	}
	return nil
}

func (s *session) load(ctx context.Context, method string, folders []string) ([]acp.SessionConfigOption, error) {
	loaded, err := call[acp.LoadSessionResponse](ctx, s, method, acp.LoadSessionRequest{
		SessionId: s.id, Cwd: s.turn.Dir, AdditionalDirectories: folders, McpServers: []acp.McpServer{},
	})
	err = s.translateError(err)
	// With a key and no stored choice of login, Gemini begins sessions but loads none. A new one shows whether the login holds.
	if u, ok := errors.AsType[*Unavailable](err); ok && u.Cause == Login {
		return nil, errors.New(u.Detail)
	}
	return loaded.ConfigOptions, err
}

// configure sets the model, and then the effort, whose choices may depend on it. A value that
// the agent refuses is an error; that it has no such choice at all is a warning.
func (s *session) configure(ctx context.Context, options []acp.SessionConfigOption) error {
	for _, choice := range []struct {
		what, value string
		category    acp.SessionConfigOptionCategory
	}{
		{"model", s.turn.Model, acp.SessionConfigOptionCategoryModel},
		{"effort", s.turn.Effort, acp.SessionConfigOptionCategoryThoughtLevel},
	} {
		i := slices.IndexFunc(options, func(o acp.SessionConfigOption) bool {
			return o.Select != nil && o.Select.Category != nil && *o.Select.Category == choice.category
		})
		var err error
		switch {
		case choice.value == "":
		case i >= 0:
			var set acp.SetSessionConfigOptionResponse
			set, err = call[acp.SetSessionConfigOptionResponse](ctx, s, acp.AgentMethodSessionSetConfigOption, acp.SetSessionConfigOptionValueId{
				SessionId: s.id, ConfigId: options[i].Select.Id, Value: acp.SessionConfigValueId(choice.value),
			})
			options = set.ConfigOptions
		case choice.category == acp.SessionConfigOptionCategoryModel: // This is the protocol's earlier way, which Gemini has.
			_, err = call[json.RawMessage](ctx, s, "session/set_model", jsonObject{"sessionId": s.id, "modelId": choice.value})
		default:
			err = acp.NewMethodNotFound(acp.AgentMethodSessionSetConfigOption)
		}
		if refusal, ok := errors.AsType[*acp.RequestError](err); ok && refusal.Code == codeNoMethod {
			s.locked(func() {
				s.logf("warning: %s offers no choice of %s, so %q is not applied", s.program.name, choice.what, choice.value)
			})
		} else if err != nil {
			return fmt.Errorf("cannot choose the %s %q: %w", choice.what, choice.value, s.translateError(err))
		}
	}
	return nil
}

// maxReprompts bounds how often in one turn an agent is told to go on after a denial.
const maxReprompts = 10

// promptUntilDone sends the prompt. A program that takes a denial for the end of its turn is then told why, and to go on.
func (s *session) promptUntilDone(ctx context.Context) error {
	prompt := s.prompt
	for range maxReprompts {
		err := s.sendPrompt(ctx, prompt)
		var refusals []string
		s.locked(func() {
			refusals = s.refusals
			s.refusals = nil
		})
		if err != nil || len(refusals) == 0 || !s.program.preset.stopsAtDenial {
			return err
		}
		prompt = strings.Join(refusals, "\n")
	}
	return s.sendPrompt(ctx, prompt)
}

// sendPrompt sends a prompt, and waits for the end of the answer.
func (s *session) sendPrompt(ctx context.Context, prompt string) error {
	s.locked(func() { s.prompted = true })
	end, err := call[acp.PromptResponse](ctx, s, acp.AgentMethodSessionPrompt, acp.PromptRequest{
		SessionId: s.id, Prompt: []acp.ContentBlock{acp.TextBlock(prompt)},
	})
	s.mu.Lock()
	defer s.mu.Unlock()
	if u := end.Usage; u != nil && len(s.reportedUsage) == 0 {
		output := u.OutputTokens
		if u.ThoughtTokens != nil {
			output += *u.ThoughtTokens
		}
		s.usage.InputTokens = 0 // The count so far was an estimate.
		// Some count cached tokens as input, and some only in the total.
		s.advanceTo(state.Usage{InputTokens: max(u.InputTokens, u.TotalTokens-output), OutputTokens: output})
	}
	switch {
	case ctx.Err() != nil: // opencode reports a cancelled turn as one that has ended.
		return context.Cause(ctx)
	case err != nil:
		return s.translateError(err)
	case end.StopReason == acp.StopReasonMaxTokens, end.StopReason == acp.StopReasonMaxTurnRequests:
		s.text.Flush()
		s.logf("%s has reached a limit of its own (%s), so its work is judged as it is", s.program.name, end.StopReason)
	case end.StopReason != acp.StopReasonEndTurn:
		return fmt.Errorf("%s stopped before the end of its turn: %s", s.program.name, end.StopReason)
	}
	s.failure = nil // The agent has recovered from any failure that a notification reported.
	return nil
}

func (s *session) cancel(ctx context.Context) {
	var prompted bool
	s.locked(func() {
		prompted = s.prompted
		s.closed = true
	})
	if prompted {
		_ = s.conn.SendNotification(ctx, acp.AgentMethodSessionCancel, acp.CancelNotification{SessionId: s.id})
	}
}

func (s *session) close() {
	s.locked(func() {
		s.text.Flush()
		s.closed = true
	})
}

func (s *session) locked(do func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	do()
}

// These are the codes of JSON-RPC errors.
const (
	codeNoLogin  = -32000
	codeNoMethod = -32601
)

// translateError turns an agent's error into ours. The protocol has a code only for a missing login; Gemini passes HTTP's on.
func (s *session) translateError(err error) error {
	refusal, ok := errors.AsType[*acp.RequestError](err)
	if !ok {
		return err
	}
	if refusal.Code == codeNoLogin {
		return &Unavailable{Cause: Login, Detail: oneLine(refusal.Message)}
	}
	if u := providerFault(refusal.Code, refusal.Message); u != nil {
		return u
	}
	return errors.New(s.program.name + ": " + oneLine(refusal.Message+" "+string(refusal.Data)))
}
