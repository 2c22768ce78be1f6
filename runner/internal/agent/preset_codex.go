package agent

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/BurntSushi/toml"

	"github.com/loop/loop/runner/config"
	"github.com/loop/loop/runner/internal/sys/printed"
	"github.com/loop/loop/runner/internal/sys/proc"
	"github.com/loop/loop/runner/internal/toolchain"
	"github.com/loop/loop/runner/state"
)

func init() {
	register(preset{
		name:            config.Codex,
		title:           "Codex",
		command:         "codex",
		ownVariables:    []string{"CODEX_", "OPENAI_BASE_URL"},
		account:         codexAccount,
		drive:           driveCodex,
		loginStatusArgs: []string{"login", "status"},
		checkSandbox:    checkCodexSandbox,
	})
}

func codexAccount(a *account, _ config.Agent) {
	a.NoCost = true
	settings := filepath.Join(codexHome(), "config.toml")
	provider, keyVariable := codexProvider(settings)
	if provider != "" && provider != "openai" {
		a.provider = provider
		a.customProvider = true
		a.keyVariables = strings.Fields(keyVariable)
		a.login = "give the provider " + provider + " in " + abbreviateHome(settings) + " its key"
		a.Billing = "uses its provider " + provider
		a.bill(a.billableKeys())
		return
	}
	a.keyVariables = []string{"CODEX_API_KEY"}
	a.login = "run `codex login`"
	var auth struct {
		Mode string `json:"auth_mode"`
		Key  string `json:"OPENAI_API_KEY"`
	}
	stored := readJSON(&auth, codexHome(), "auth.json")
	if auth.Key != "" && cmp.Or(auth.Mode, "apikey") == "apikey" {
		a.bill(keyIn(stored))
	}
	a.bill(a.billableKeys())
}

func codexHome() string { return dirFromEnv("CODEX_HOME", ".codex") }

// codexProvider returns the provider that Codex's settings choose, and the variable with its key.
// Settings that are not TOML choose none, since Codex would not start with them.
func codexProvider(path string) (provider, keyVariable string) {
	var settings map[string]any
	if err := toml.Unmarshal(readSmall(path, maxSettingsBytes), &settings); err != nil {
		return "", ""
	}
	provider = stringAt(settings, "model_provider")
	return provider, stringAt(settings, "model_providers", provider, "env_key")
}

// stringAt returns the string at a path of keys through nested tables, or "" if there is none.
func stringAt(value any, keys ...string) string {
	for _, key := range keys {
		table, _ := value.(map[string]any)
		value = table[key]
	}
	text, _ := value.(string)
	return text
}

// driveCodex is the driver of "codex exec".
func driveCodex(ctx context.Context, p program, t Turn, s *stream) error {
	c := &codexReader{stream: s}
	defer c.countRollout()
	h, err := serveHook(ctx, c.answerHook)
	if err != nil {
		return err
	}
	defer h.close()
	command := p.command(ctx, t, codexArgs(p, t, h)...)
	command.Env = append(command.Env, h.variable)
	err = s.readLines(ctx, p.name, command, c.read)
	if c.ranCommand && !h.wasCalled() {
		s.logf("warning: %s has not run loop's hook, so only its own sandbox has limited its commands; update it, or have hooks allowed", p.name)
	}
	return err
}

func codexArgs(p program, t Turn, h *hook) []string {
	args := slices.Concat([]string{"exec", "--json"}, codexSandbox(p, t), codexHook(h))
	// It neither reads its memories nor makes any from this conversation, now or in a later session of the user's.
	args = append(args, "-c", "features.memories=false", "-c", "memories.use_memories=false", "-c", "memories.generate_memories=false")
	for _, key := range p.account.keys.given { // A list under "exclude" would replace the user's own.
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

// codexSandbox returns the arguments that give Codex's own sandbox the limits of loop's. It has the temporary folders by itself.
func codexSandbox(p program, t Turn) []string {
	args := []string{"-c", "approval_policy=never", "--sandbox", "workspace-write", "-c", "sandbox_workspace_write.network_access=true"}
	gitFolder := filepath.Join(t.Dir, ".git") // It is read-only unless it is named.
	for _, path := range existingPaths(slices.Concat([]string{t.Private, gitFolder}, p.permissions.writable, toolchain.CachesOfAnyProject(t.Dir))) {
		if info, err := os.Stat(path); err == nil && info.IsDir() { // With a file among them, every command would fail.
			args = append(args, "--add-dir", path)
		}
	}
	return args
}

// codexHook returns the arguments that have Codex ask the hook before each command. It runs only a hook whose hash
// it has been told to trust. Telling it that of loop's own leaves any other that the user has not trusted switched off.
func codexHook(h *hook) []string {
	const seconds = 600
	handler := jsonObject{"type": "command", "command": h.command, "timeout": seconds, "async": false}
	identity := plainJSON(jsonObject{"event_name": "pre_tool_use", "matcher": "Bash", "hooks": []jsonObject{handler}})
	source := "/<session-flags>/config.toml"
	if runtime.GOOS == "windows" {
		source = `C:\<session-flags>\config.toml`
	}
	return []string{
		"-c", "features.hooks=true",
		"-c", fmt.Sprintf(`hooks.%s=[{matcher="Bash", hooks=[{type="command", command=%s, timeout=%d}]}]`, beforeTool, plainJSON(h.command), seconds),
		"-c", fmt.Sprintf(`hooks.state={%s={trusted_hash="sha256:%x"}}`, plainJSON(source+":pre_tool_use:0:0"), sha256.Sum256([]byte(identity))),
	}
}

// plainJSON encodes as Codex does for a hash: with sorted keys, no spaces and no escapes for HTML. A string of it is one of TOML too.
func plainJSON(value any) string {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // Maps of strings and numbers always encode.
	return strings.TrimSpace(text.String())
}

// answerHook judges a command, whose folder the hook is not told. Codex's sandbox limits its writes and its edits.
func (c *codexReader) answerHook(e hookEvent) jsonObject {
	if denial := c.guard.policy.ScriptInAnyFolder(e.Input.Command); denial != nil {
		return denyTool(c.guard.deny(e.request(), denial))
	}
	return nil
}

// checkCodexSandbox runs a command in Codex's sandbox, without which every one of a turn would fail.
func checkCodexSandbox(ctx context.Context, p program, root string) error {
	if runtime.GOOS == "windows" {
		return nil
	}
	var out printed.Excerpt
	status, err := proc.Run(ctx, proc.Command{
		Args: slices.Concat(p.args, []string{"sandbox", "--", "true"}), Dir: root, Inherits: proc.NoSecrets(ctx), Stdout: &out, Limit: checkTimeout,
	})
	if err == nil && status == 0 {
		return nil
	}
	if err == nil {
		err = exitError(p.name, status, out.String())
	}
	const remedy = "on Linux it needs bubblewrap and user namespaces, " +
		"which Ubuntu 24.04 grants only through an AppArmor profile for bwrap; see whether `codex sandbox -- true` runs"
	return fmt.Errorf("agent %s cannot run a command in its sandbox (%w); %s", p.name, err, remedy)
}

// codexUsage is the total of a whole conversation.
type codexUsage struct {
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

// codexReader reads the events of one turn.
type codexReader struct {
	*stream
	rollout    rollout
	offline    int // how often in a row it has found no network
	ranCommand bool
}

func (c *codexReader) read(line []byte) {
	var e codexEvent
	_ = json.Unmarshal(line, &e) // A field of the wrong type leaves the others readable.
	c.countRollout()
	switch e.Type {
	case "thread.started":
		c.conversation.ID = e.ThreadID
	case "item.started":
		if e.Item.Type == "command_execution" {
			c.ranCommand = true
			c.logAction("→ %s", e.Item.Command)
		}
	case "item.completed":
		c.showCompleted(e)
	case "error":
		c.reconnecting(e.Message)
	case "turn.completed":
		c.finished = true
		c.count(e.Usage)
	case "turn.failed":
		c.failure = codexFailure(cmp.Or(e.Error.Message, "the turn failed"))
	}
}

func (c *codexReader) showCompleted(e codexEvent) {
	switch e.Item.Type {
	case "agent_message":
		c.logAction("%s", e.Item.Text)
	case "file_change":
		for _, change := range e.Item.Changes {
			c.logAction("→ %s %s", change.Kind, change.Path)
		}
	case "error": // The turn goes on after such an error.
		c.logf("warning: %s", e.Item.Message)
	}
}

// reconnecting ends a turn that has no network, for which Codex would wait without end.
func (c *codexReader) reconnecting(message string) {
	if !strings.HasPrefix(message, "Reconnecting... waiting for network") {
		return
	}
	if c.retrying == nil {
		c.offline = 0
	}
	c.logRetry(&Unavailable{Cause: Outage, Detail: oneLine(message)})
	c.offline++
	if c.offline == 3 {
		c.abort(c.retrying)
	}
}

// countRollout counts the tokens that the rollout has gained since it was last read.
func (c *codexReader) countRollout() {
	total, found := c.rollout.tokens(c.conversation.ID)
	if found && total.Input > c.conversation.Total.InputTokens {
		c.count(total)
	}
}

func (c *codexReader) count(total codexUsage) {
	c.conversation.Total = state.Usage{InputTokens: total.Input, OutputTokens: total.Output}
	c.advanceTo(state.Usage{
		InputTokens:  turnShare(total.Input, c.startTotal.InputTokens),
		OutputTokens: turnShare(total.Output, c.startTotal.OutputTokens),
	})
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

// A rollout is the file in which Codex records a conversation. Its output has
// tokens only at the end of a turn that succeeds; this has them after each request.
type rollout struct {
	path string
	read int64
}

// tokens returns the conversation's latest count, if there is a new one.
func (r *rollout) tokens(conversation string) (total codexUsage, found bool) {
	if r.path == "" && conversation != "" {
		paths, _ := filepath.Glob(filepath.Join(codexHome(), "sessions", "*", "*", "*", "rollout-*-"+conversation+".jsonl"))
		if len(paths) > 0 {
			r.path = paths[0]
		}
	}
	f, err := os.Open(r.path)
	if err != nil {
		return total, false
	}
	defer f.Close()
	_, _ = f.Seek(r.read, io.SeekStart)
	lines := bufio.NewReader(f)
	for {
		line, err := lines.ReadBytes('\n')
		if err != nil { // The rest is still being written.
			return total, found
		}
		r.read += int64(len(line))
		var e struct {
			Payload struct {
				Info struct {
					Total *codexUsage `json:"total_token_usage"`
				} `json:"info"`
			} `json:"payload"`
		}
		if bytes.Contains(line, []byte(`"token_count"`)) && json.Unmarshal(line, &e) == nil && e.Payload.Info.Total != nil {
			total = *e.Payload.Info.Total
			found = true
		}
	}
}
