package agent

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/loop/loop/runner/state"
)

// driveCodex is the driver of "codex exec".
func driveCodex(ctx context.Context, p program, t Turn, s *stream) error {
	c := &codex{stream: s}
	defer c.catchUp()
	h, err := serveHook(ctx, c.answer)
	if err != nil {
		return err
	}
	defer h.close()
	command := p.command(ctx, t, codexArgs(p, t, h)...)
	command.Env = append(command.Env, h.variable)
	err = s.readLines(ctx, p.name, command, c.read)
	if c.ranCommand && !h.wasCalled() {
		s.note("warning: %s has not run loop's hook, so only its own sandbox has limited its commands; update it, or have hooks allowed", p.name)
	}
	return err
}

func codexArgs(p program, t Turn, h *hook) []string {
	args := slices.Concat([]string{"exec", "--json"}, codexSandbox(p, t), codexHook(h))
	// It neither reads its memories nor makes any from this conversation, now or in a later session of the user's.
	args = append(args, "-c", "features.memories=false", "-c", "memories.use_memories=false", "-c", "memories.generate_memories=false")
	for _, key := range p.account.keys.given { // a list under "exclude" would replace the user's own
		args = append(args, "-c", "shell_environment_policy.set."+key+`=""`)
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

type codexUsage struct { // of the whole conversation
	Input  int64 `json:"input_tokens"`
	Output int64 `json:"output_tokens"`
}

type codexEvent struct {
	Type     string `json:"type"`
	ThreadID string `json:"thread_id"`
	Message  string `json:"message"`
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
	Usage codexUsage `json:"usage"`
	Error struct {
		Message string `json:"message"`
	} `json:"error"`
}

// codex reads the events of one turn.
type codex struct {
	*stream
	rollout    rollout
	offline    int // how often in a row it has found no network
	ranCommand bool
}

func (c *codex) read(line []byte) {
	var e codexEvent
	_ = json.Unmarshal(line, &e) // a field of another shape leaves the others readable
	c.catchUp()
	switch e.Type + " " + e.Item.Type {
	case "thread.started ":
		c.conversation.ID = e.ThreadID
	case "item.started command_execution":
		c.ranCommand = true
		c.say("→ %s", e.Item.Command)
	case "item.completed agent_message":
		c.say("%s", e.Item.Text)
	case "item.completed file_change":
		for _, change := range e.Item.Changes {
			c.say("→ %s %s", change.Kind, change.Path)
		}
	case "item.completed error": // the turn goes on
		c.note("warning: %s", e.Item.Message)
	case "error ":
		c.reconnecting(e.Message)
	case "turn.completed ":
		c.finished = true
		c.count(e.Usage)
	case "turn.failed ":
		c.failure = codexFailure(cmp.Or(e.Error.Message, "the turn failed"))
	}
}

// reconnecting ends a turn that has no network, for which Codex would wait without end.
func (c *codex) reconnecting(message string) {
	if !strings.HasPrefix(message, "Reconnecting... waiting for network") {
		return
	}
	if c.retrying == nil {
		c.offline = 0
	}
	c.retry(&Unavailable{Cause: Outage, Detail: oneLine(message)})
	c.offline++
	if c.offline == 3 {
		c.giveUp(c.retrying)
	}
}

func (c *codex) catchUp() {
	if total, found := c.rollout.tokens(c.conversation.ID); found && total.Input > c.conversation.Total.InputTokens {
		c.count(total)
	}
}

func (c *codex) count(total codexUsage) {
	c.conversation.Total = state.Usage{InputTokens: total.Input, OutputTokens: total.Output}
	c.reach(state.Usage{InputTokens: since(total.Input, c.before.InputTokens), OutputTokens: since(total.Output, c.before.OutputTokens)})
}

// A failed turn has no code, only a sentence of Codex's own. What a provider said comes after its start.
var (
	codexStatus = regexp.MustCompile(`^(?:exceeded retry limit, last status:|unexpected status) (\d{3})`)
	codexReset  = regexp.MustCompile(`[Tt]ry again at (?:(\w{3} \d+)\w\w(, \d{4} ))?(\d+:\d\d [AP]M)`)
	codexCauses = map[string]Cause{
		"You've hit your usage limit":              RateLimit,
		"rate limit exceeded":                      RateLimit,
		"We're currently experiencing high demand": Outage,
		"Selected model is at capacity":            Outage,
		"stream disconnected before completion":    Outage,
		"Connection failed":                        Outage,
		"request timed out":                        Outage,
		"Your access token could not be refreshed": Login,
		"Missing environment variable":             Login,
		"Quota exceeded":                           Login,
		"Your workspace is out of credits":         Login,
		"You hit your spend cap":                   Login,
		"To use Codex with your ChatGPT plan":      Login,
	}
)

func codexFailure(message string) error {
	u := &Unavailable{Detail: oneLine(message), Until: codexResetIn(message)}
	if m := codexStatus.FindStringSubmatch(message); m != nil {
		status, _ := strconv.Atoi(m[1])
		u.Cause = causeOf(status)
	}
	for start, cause := range codexCauses {
		if strings.HasPrefix(strings.ReplaceAll(message, "’", "'"), start) {
			u.Cause = cause
		}
	}
	if u.Cause == "" {
		return errors.New(u.Detail)
	}
	return u
}

// codexResetIn reads a local time, which has no date if it is today's, and no seconds.
func codexResetIn(message string) time.Time {
	m := codexReset.FindStringSubmatch(message)
	if m == nil {
		return time.Time{}
	}
	day := cmp.Or(m[1]+m[2], now().Format("Jan 2, 2006 "))
	reset, err := time.ParseInLocation("Jan 2, 2006 3:04 PM", day+m[3], now().Location())
	if err != nil {
		return time.Time{}
	}
	return reset.Add(time.Minute)
}
