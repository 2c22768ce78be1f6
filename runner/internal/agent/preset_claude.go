package agent

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/loop/loop/runner/config"
	"github.com/loop/loop/runner/internal/agent/policy"
	"github.com/loop/loop/runner/internal/agent/standing"
	"github.com/loop/loop/runner/internal/sys/printed"
	"github.com/loop/loop/runner/internal/sys/proc"
	"github.com/loop/loop/runner/internal/sys/shell"
	"github.com/loop/loop/runner/state"
)

func init() {
	register(preset{
		name:            config.Claude,
		title:           "Claude Code",
		command:         "claude",
		ownVariables:    []string{"ANTHROPIC_", "CLAUDE_CODE_"},
		loginToken:      claudeSubscription,
		account:         claudeAccount,
		drive:           driveClaude,
		loginStatusArgs: []string{"auth", "status"},
		enforcesMaxCost: true,
		ruleFiles: []standing.Format{
			{Glob: "CLAUDE.md", Parse: standing.ParseMarkdown},
			{Glob: ".claude/CLAUDE.md", Parse: standing.ParseMarkdown},
		},
	})
}

const claudeSubscription = "CLAUDE_CODE_OAUTH_TOKEN"

func claudeAccount(a *account, _ config.Agent) {
	a.keyVariables = []string{"ANTHROPIC_AUTH_TOKEN", "ANTHROPIC_API_KEY"}
	a.login = "run `claude auth login`"
	var own struct {
		Helper string         `json:"apiKeyHelper"`
		Env    map[string]any `json:"env"`
		Key    string         `json:"primaryApiKey"`
	}
	settings := readJSON(&own, dirFromEnv("CLAUDE_CONFIG_DIR", ".claude"), "settings.json")
	stored := readJSON(&own, dirFromEnv("CLAUDE_CONFIG_DIR", ""), ".claude.json")
	uses := func(variable string) bool {
		value, _ := own.Env[variable].(string)
		return slices.Contains([]string{"1", "true", "yes", "on"}, strings.ToLower(cmp.Or(value, os.Getenv(variable))))
	}
	switch {
	case uses("CLAUDE_CODE_USE_BEDROCK"):
		a.keyVariables = []string{"AWS_BEARER_TOKEN_BEDROCK"}
		a.provider = "bedrock"
		a.bill("Amazon Bedrock")
	case uses("CLAUDE_CODE_USE_VERTEX"):
		a.keyVariables = nil
		a.provider = "vertex"
		a.bill("Google Vertex AI")
	case uses("CLAUDE_CODE_USE_FOUNDRY"):
		a.keyVariables = []string{"ANTHROPIC_FOUNDRY_API_KEY"}
		a.provider = "foundry"
		a.bill("Microsoft Foundry")
	case own.Helper != "" || own.Env["ANTHROPIC_AUTH_TOKEN"] != nil || own.Env["ANTHROPIC_API_KEY"] != nil:
		a.bill(a.billableKeys(), keyIn(settings))
	case os.Getenv(claudeSubscription) != "":
		a.Billing = "uses the subscription of " + claudeSubscription
		a.login = "run `claude setup-token`, and set " + claudeSubscription + " anew"
		a.bill(a.billableKeys())
	case own.Key != "":
		a.bill(a.billableKeys(), keyIn(stored))
	default:
		a.bill(a.billableKeys())
	}
}

// driveClaude is the driver of Claude Code's print mode.
func driveClaude(ctx context.Context, p program, t Turn, s *stream) error {
	c := &claudeReader{stream: s, messages: usageByMessage{}}
	h, err := serveHook(ctx, c.answerHook)
	if err != nil {
		return err
	}
	defer h.close()
	command := p.command(ctx, t, claudeArgs(p, t, h)...)
	command.Env = append(command.Env, h.variable,
		"CLAUDE_CODE_DISABLE_AUTO_MEMORY=1",      // All worktrees of a repository would share it, with each other and with the user.
		"CLAUDE_CODE_DISABLE_BACKGROUND_TASKS=1", // It would not exit while a server that it has started still runs.
	)
	if err := confineClaude(&command, t); err != nil {
		return err
	}
	return s.readLines(ctx, p.name, command, c.read)
}

// claudeArgs lets it edit within the worktree and the private folder. Whatever else needs a permission goes to the hook.
func claudeArgs(p program, t Turn, h *hook) []string {
	args := []string{
		"--print", "--output-format", "stream-json", "--verbose", "--permission-mode", "acceptEdits",
		"--include-partial-messages", // Only partial messages have the output tokens, and break the silence of a long answer.
		"--tools", "Read,Edit,Write,Glob,Grep,Bash", "--strict-mcp-config", "--settings", claudeSettings(p, t, h), "--add-dir", t.Private,
	}
	if t.Model != "" {
		args = append(args, "--model", t.Model)
	}
	if t.Effort != "" {
		args = append(args, "--effort", t.Effort)
	}
	if t.MaxCost > 0 { // Unlike the cost that it reports, this counts from the start of the process.
		args = append(args, "--max-budget-usd", strconv.FormatFloat(t.MaxCost, 'f', -1, 64))
	}
	if t.Conversation.ID != "" {
		args = append(args, "--resume", t.Conversation.ID)
	}
	return args
}

func claudeSettings(p program, t Turn, h *hook) string {
	// These rules keep the tests running where an administrator has switched hooks off.
	allow := []string{} // The flag --allowedTools would split a rule at its commas.
	escape := strings.NewReplacer(`\`, `\\`, "(", `\(`, ")", `\)`, "*", `\*`)
	for _, call := range t.Commands {
		allow = append(allow, "Bash("+escape.Replace(call)+" *)")
	}
	running := func(matcher, command string) []jsonObject {
		return []jsonObject{{"matcher": matcher, "hooks": []jsonObject{{"type": "command", "command": command}}}}
	}
	hooks := jsonObject{beforeTool: running("Bash", h.command), permissionRequest: running("", h.command)}
	// It reads this file before each command. CLAUDE_CODE_SUBPROCESS_ENV_SCRUB would need bubblewrap, and end acceptEdits.
	if unset := p.unsetKeys(); unset != "" {
		hooks["SessionStart"] = running("", "echo "+shell.Quote(unset)+` >> "$CLAUDE_ENV_FILE"`)
	}
	return encodeJSON(jsonObject{"permissions": jsonObject{"allow": allow}, "hooks": hooks, "disableAllHooks": false})
}

// answerHook decides what Claude Code would ask a person. It does not ask about what the user's own
// settings allow, and of that only publishing is stopped.
func (c *claudeReader) answerHook(e hookEvent) jsonObject {
	denial := judgeClaude(c.guard.policy, e)
	switch {
	case e.Name == beforeTool && denial != nil && denial.Firm():
		return denyTool(c.guard.deny(e.request(), denial))
	case e.Name != permissionRequest:
		return nil
	case denial != nil:
		return jsonObject{"hookEventName": e.Name, "decision": jsonObject{"behavior": "deny", "message": c.guard.deny(e.request(), denial)}}
	}
	return jsonObject{"hookEventName": e.Name, "decision": jsonObject{"behavior": "allow"}}
}

func judgeClaude(p policy.Policy, e hookEvent) *policy.Denial {
	switch e.Tool {
	case "Bash":
		return p.Script(e.Dir, e.Input.Command)
	case "Edit", "Write":
		return p.Write(e.Input.FilePath)
	case "Read", "Glob", "Grep":
		return p.Read(cmp.Or(e.Input.FilePath, e.Input.Path, e.Input.Pattern))
	}
	return &policy.Denial{What: e.request(), Reason: unknownTool}
}

// confineClaude has its commands run in the sandbox. Hooks come through the same script, and are the user's own, so they stay outside.
func confineClaude(c *proc.Command, t Turn) error {
	const prefix = "CLAUDE_CODE_SHELL_PREFIX"
	sh := cmp.Or(os.Getenv("CLAUDE_CODE_SHELL"), userShell())
	run := shell.Quote(sh) + ` -c "$1"`
	if own := os.Getenv(prefix); own != "" {
		run = own + ` "$1"`
	}
	text := func(launcher string) string {
		return `[ -z "$CLAUDE_PROJECT_DIR" ] || exec ` + run + "\n" + launcher + " " + run // Only a hook has that variable.
	}
	env := []string{"CLAUDE_CODE_SHELL=" + sh, "CLAUDE_PROJECT_DIR="}
	return shellScript{name: "prefix", text: text, variable: prefix, env: env}.install(c, t)
}

type claudeUsage struct {
	Input      int64 `json:"input_tokens"`
	CacheWrite int64 `json:"cache_creation_input_tokens"`
	CacheRead  int64 `json:"cache_read_input_tokens"`
	Output     int64 `json:"output_tokens"`
}

func (u claudeUsage) tokens() state.Usage {
	return state.Usage{InputTokens: u.Input + u.CacheWrite + u.CacheRead, OutputTokens: u.Output}
}

type claudeMessage struct {
	ID      string      `json:"id"`
	Usage   claudeUsage `json:"usage"`
	Content []struct {
		Type  string    `json:"type"`
		Text  string    `json:"text"`
		Name  string    `json:"name"`
		Input toolInput `json:"input"`
	} `json:"content"`
}

type claudeEvent struct {
	Type      string        `json:"type"`
	Subtype   string        `json:"subtype"`
	SessionID string        `json:"session_id"`
	Message   claudeMessage `json:"message"`
	Partial   struct {
		Type    string        `json:"type"`
		Message claudeMessage `json:"message"`
		Usage   claudeUsage   `json:"usage"`
	} `json:"event"`

	Error  string `json:"error"` // the kind of an API error; a message that has one is not the model's
	Status int    `json:"api_error_status"`
	Limit  struct {
		Status   string `json:"status"`
		ResetsAt int64  `json:"resetsAt"`
	} `json:"rate_limit_info"`

	IsError bool        `json:"is_error"` // the subtype says "success" even then
	Result  string      `json:"result"`
	Errors  []string    `json:"errors"`
	Cost    float64     `json:"total_cost_usd"` // the total of the whole conversation
	Usage   claudeUsage `json:"usage"`          // this turn's tokens, less the last message if it stopped at the budget
	Denials []struct {
		Tool  string    `json:"tool_name"`
		Input toolInput `json:"tool_input"`
	} `json:"permission_denials"`
}

var claudeCauses = map[string]Cause{
	"rate_limit": RateLimit, "server_error": Outage, "overloaded": Outage, "authentication_failed": Login, "billing_error": Login,
}

// claudeReader reads the events of one turn.
type claudeReader struct {
	*stream
	messages usageByMessage
	latest   string    // the id of the message that is arriving
	cause    Cause     // set if the last message was an API error
	reset    time.Time // when a subscription's limit ends
}

func (c *claudeReader) read(line []byte) {
	var e claudeEvent
	_ = json.Unmarshal(line, &e) // A field of the wrong type leaves the others readable.
	c.conversation.ID = cmp.Or(e.SessionID, c.conversation.ID)
	switch e.Type {
	case "stream_event":
		c.retrying = nil
		switch e.Partial.Type {
		case "message_start":
			c.count(e.Partial.Message.ID, e.Partial.Message.Usage)
		case "message_delta":
			c.count(c.latest, e.Partial.Usage)
		}
	case "assistant":
		c.cause = claudeCauses[e.Error]
		if e.Error == "" {
			c.show(e.Message)
		}
	case "rate_limit_event":
		c.reset = time.Time{}
		if e.Limit.Status == "rejected" && e.Limit.ResetsAt > 0 {
			c.reset = time.Unix(e.Limit.ResetsAt, 0)
		}
	case "system":
		cause := claudeCauses[e.Error]
		if e.Subtype == "api_retry" && cause != "" {
			c.logRetry(&Unavailable{Cause: cause, Detail: e.Error})
		}
	case "result":
		c.finish(e)
	}
}

func (c *claudeReader) count(id string, u claudeUsage) {
	message := meter{usage: c.messages[id]}
	message.advanceTo(u.tokens())
	c.latest = id
	c.messages[id] = message.usage
	c.advanceTo(c.messages.sum())
}

func (c *claudeReader) show(m claudeMessage) {
	for _, block := range m.Content {
		switch block.Type {
		case "text":
			c.logAction("%s", block.Text)
		case "tool_use":
			c.logAction("→ %s %s", block.Name, block.Input.subject())
		}
	}
	c.count(m.ID, m.Usage)
}

func (c *claudeReader) finish(e claudeEvent) {
	for _, d := range e.Denials {
		c.guard.denyOnce(d.Tool+" "+d.Input.subject(), "is denied by Claude Code's own settings")
	}
	usage := e.Usage.tokens()
	if e.Cost > 0 {
		usage.CostUSD = turnShare(e.Cost, c.startTotal.CostUSD)
		c.conversation.Total.CostUSD = e.Cost
	}
	c.advanceTo(usage)
	c.finished = true

	if !e.IsError {
		return
	}
	detail := oneLine(cmp.Or(printed.LastLine(e.Result), strings.Join(e.Errors, "; "), e.Subtype))
	cause := cmp.Or(c.cause, causeOf(e.Status))
	switch {
	case e.Subtype == "error_max_budget_usd":
		c.failure = ErrSpent
	case cause == RateLimit:
		c.failure = &Unavailable{Cause: cause, Until: c.reset, Detail: detail}
	case cause != "":
		c.failure = &Unavailable{Cause: cause, Detail: detail}
	default:
		c.failure = errors.New(detail)
	}
}
