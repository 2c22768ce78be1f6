package agent

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/coder/acp-go-sdk"

	"github.com/loop/loop/runner/internal/sys/proc"
	"github.com/loop/loop/runner/internal/sys/secrets"
	"github.com/loop/loop/runner/state"
)

// driveACP is the driver of any program that speaks the Agent Client Protocol.
func driveACP(ctx context.Context, p program, t Turn, st *stream) error {
	s := newSession(ctx, p, t, st)
	return s.hold(ctx, func(ctx context.Context) error {
		options, err := s.open(ctx)
		if err == nil {
			err = s.configure(ctx, options)
		}
		if err == nil {
			err = s.askUntilDone(ctx)
		}
		return err
	})
}

// A session is one turn's dialogue with an ACP agent.
type session struct {
	program program
	turn    Turn
	conn    *acp.Connection
	about   acp.InitializeResponse
	id      acp.SessionId // fixed before the prompt

	mu sync.Mutex // guards what follows, and Turn.Activity
	*stream
	prompted  bool
	over      bool       // cancelled or ended: a request that comes late is granted nothing, and is not logged
	text      proc.Lines // the message that is arriving
	tools     map[string]*toolCall
	failCall  context.CancelCauseFunc // ends the wait for the latest call's answer
	refusals  []string                // what the agent could be told of the denials since the last prompt
	overheard tally                   // by opencode's plugin
}

func newSession(ctx context.Context, p program, t Turn, st *stream) *session {
	s := &session{program: p, turn: t, stream: st, tools: map[string]*toolCall{}, overheard: tally{}}
	mask := secrets.MaskOf(ctx) // a key that came in pieces has passed the mask on the output
	s.text.Each = func(line []byte) { s.say("%s", mask.Text(string(line))) }
	return s
}

// hold runs the program for one dialogue, with what a known one needs beyond the protocol.
func (s *session) hold(ctx context.Context, dialogue func(context.Context) error) error {
	c := s.program.command(ctx, s.turn)
	if equip := s.program.preset.equip; equip != nil {
		if err := equip(&c, s.program, s.turn); err != nil {
			return err
		}
	}
	return s.talk(ctx, c, dialogue)
}

// open resumes the turn's conversation, or begins one, and returns what can be chosen in it.
func (s *session) open(ctx context.Context) (options []acp.SessionConfigOption, err error) {
	// It is offered no files and no terminal, so it uses its own tools, and asks first.
	s.about, err = call[acp.InitializeResponse](ctx, s, acp.AgentMethodInitialize, acp.InitializeRequest{ProtocolVersion: acp.ProtocolVersionNumber})
	if err != nil {
		return nil, s.explain(err)
	}
	if s.about.ProtocolVersion != acp.ProtocolVersionNumber {
		return nil, fmt.Errorf("%s speaks version %d of ACP, and loop version %d", s.program.name, s.about.ProtocolVersion, acp.ProtocolVersionNumber)
	}
	can, resume := s.about.AgentCapabilities, ""
	var folders []string
	if can.SessionCapabilities.AdditionalDirectories != nil {
		folders = []string{s.turn.Private}
	}
	if can.SessionCapabilities.Resume != nil {
		resume = acp.AgentMethodSessionResume
	} else if can.LoadSession {
		resume = acp.AgentMethodSessionLoad
	}

	s.id = acp.SessionId(s.turn.Conversation.ID)
	if s.id != "" {
		loaded, err := call[acp.LoadSessionResponse](ctx, s, cmp.Or(resume, acp.AgentMethodSessionLoad), acp.LoadSessionRequest{
			SessionId: s.id, Cwd: s.turn.Dir, AdditionalDirectories: folders, McpServers: []acp.McpServer{},
		})
		// With a key and no stored choice of login, Gemini begins sessions but loads none. A new one shows whether the login holds.
		if u, ok := errors.AsType[*Unavailable](s.explain(err)); ok && u.Cause == Login {
			return nil, errors.New(u.Detail)
		}
		return loaded.ConfigOptions, s.explain(err)
	}
	begun, err := call[acp.NewSessionResponse](ctx, s, acp.AgentMethodSessionNew, acp.NewSessionRequest{
		Cwd: s.turn.Dir, AdditionalDirectories: folders, McpServers: []acp.McpServer{},
	})
	s.id = begun.SessionId
	if resume != "" {
		s.locked(func() { s.conversation.ID = string(s.id) })
	}
	return begun.ConfigOptions, s.explain(err)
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
		case choice.category == acp.SessionConfigOptionCategoryModel: // the protocol's earlier way, which Gemini has
			_, err = call[json.RawMessage](ctx, s, "session/set_model", object{"sessionId": s.id, "modelId": choice.value})
		default:
			err = acp.NewMethodNotFound(acp.AgentMethodSessionSetConfigOption)
		}
		if refusal, ok := errors.AsType[*acp.RequestError](err); ok && refusal.Code == codeNoMethod {
			s.locked(func() {
				s.note("warning: %s offers no choice of %s, so %q is not applied", s.program.name, choice.what, choice.value)
			})
		} else if err != nil {
			return fmt.Errorf("cannot choose the %s %q: %w", choice.what, choice.value, s.explain(err))
		}
	}
	return nil
}

// maxReprompts bounds how often in one turn an agent is told to go on after a denial.
const maxReprompts = 10

// askUntilDone sends the prompt. A program that takes a denial for the end of its turn is then told why, and to go on.
func (s *session) askUntilDone(ctx context.Context) error {
	prompt := s.prompt
	for range maxReprompts {
		err := s.ask(ctx, prompt)
		var refusals []string
		s.locked(func() { refusals, s.refusals = s.refusals, nil })
		if err != nil || len(refusals) == 0 || !s.program.preset.stopsAtDenial {
			return err
		}
		prompt = strings.Join(refusals, "\n")
	}
	return s.ask(ctx, prompt)
}

// ask sends a prompt, and waits for the end of the answer.
func (s *session) ask(ctx context.Context, prompt string) error {
	s.locked(func() { s.prompted = true })
	end, err := call[acp.PromptResponse](ctx, s, acp.AgentMethodSessionPrompt, acp.PromptRequest{
		SessionId: s.id, Prompt: []acp.ContentBlock{acp.TextBlock(prompt)},
	})
	s.mu.Lock()
	defer s.mu.Unlock()
	if u := end.Usage; u != nil && len(s.overheard) == 0 {
		output := u.OutputTokens
		if u.ThoughtTokens != nil {
			output += *u.ThoughtTokens
		}
		s.usage.InputTokens = 0 // it was an estimate
		// Some count cached tokens as input, and some only in the total.
		s.reach(state.Usage{InputTokens: max(u.InputTokens, u.TotalTokens-output), OutputTokens: output})
	}
	switch {
	case ctx.Err() != nil: // opencode reports a turn that was cancelled as one that has ended
		return context.Cause(ctx)
	case err != nil:
		return s.explain(err)
	case end.StopReason == acp.StopReasonMaxTokens, end.StopReason == acp.StopReasonMaxTurnRequests:
		s.text.Flush()
		s.note("%s has reached a limit of its own (%s), so its work is judged as it is", s.program.name, end.StopReason)
	case end.StopReason != acp.StopReasonEndTurn:
		return fmt.Errorf("%s stopped before the end of its turn: %s", s.program.name, end.StopReason)
	}
	s.failure = nil // it got over whatever was overheard
	return nil
}

func (s *session) cancel(ctx context.Context) {
	var prompted bool
	s.locked(func() { prompted, s.over = s.prompted, true })
	if prompted {
		_ = s.conn.SendNotification(ctx, acp.AgentMethodSessionCancel, acp.CancelNotification{SessionId: s.id})
	}
}

func (s *session) close() {
	s.locked(func() {
		s.text.Flush()
		s.over = true
	})
}

func (s *session) locked(do func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	do()
}

const codeNoLogin, codeNoMethod = -32000, -32601

// explain turns an agent's error into ours. The protocol has a code only for a missing login; Gemini passes HTTP's on.
func (s *session) explain(err error) error {
	refusal, ok := errors.AsType[*acp.RequestError](err)
	if !ok {
		return err
	}
	if refusal.Code == codeNoLogin {
		return &Unavailable{Cause: Login, Detail: oneLine(refusal.Message)}
	}
	if u := refusedWith(refusal.Code, refusal.Message); u != nil {
		return u
	}
	return errors.New(s.program.name + ": " + oneLine(refusal.Message+" "+string(refusal.Data)))
}
