package agent

import (
	"cmp"
	"crypto/rand"
	_ "embed"
	"encoding/json"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/loop/loop/runner/config"
	"github.com/loop/loop/runner/internal/sys/proc"
	"github.com/loop/loop/runner/internal/sys/shell"
	"github.com/loop/loop/runner/state"
)

func init() {
	register(preset{
		name:          config.OpenCode,
		title:         "opencode",
		command:       "opencode acp",
		ownVariables:  []string{"OPENCODE_"},
		account:       openCodeAccount,
		prepare:       prepareOpenCode,
		notifications: map[string]func(*session, json.RawMessage){"_loop/opencode": onOpenCodeEvent},
	})
}

func openCodeAccount(a *account, entry config.Agent) {
	a.keyVariables = a.keys.all()
	a.login = "run `opencode auth login`"
	a.provider = openCodeProvider(entry)
	var providers map[string]struct{ Type string }
	stored := readJSON(&providers, dirFromEnv("XDG_DATA_HOME", ".local/share"), "opencode/auth.json")
	for _, p := range providers {
		if p.Type == "api" { // Whether that key is billed depends on the model.
			a.Billing = "may bill " + keyIn(stored)
			a.Metered = true
		}
	}
	a.bill(a.billableKeys())
	a.noCredentials = len(providers) == 0 && !a.Metered
}

var openCodeModel = regexp.MustCompile(`"model"\s*:\s*"([^"/]+)/`)

// openCodeProvider returns the provider of the model that an entry names, or else opencode's own settings.
func openCodeProvider(entry config.Agent) string {
	if provider, _, found := strings.Cut(entry.Model, "/"); found {
		return provider
	}
	provider := firstGroup(openCodeModel, os.Getenv("OPENCODE_CONFIG_CONTENT"))
	own := filepath.Join(dirFromEnv("XDG_CONFIG_HOME", ".config"), "opencode")
	for _, file := range []string{os.Getenv("OPENCODE_CONFIG"), filepath.Join(own, "opencode.jsonc"), filepath.Join(own, "opencode.json")} {
		provider = cmp.Or(provider, firstGroup(openCodeModel, string(readSmall(file, maxSettingsBytes))))
	}
	return provider
}

// Over ACP, opencode tells only the last request's tokens, the cost only at the
// end, no error's status, and nothing of a wait. The plugin tells the rest.
//
//go:embed opencode.js
var openCodePlugin []byte

// prepareOpenCode has opencode ask before it acts, which it otherwise does not, and go on after a denial.
func prepareOpenCode(c *proc.Command, p program, t Turn) error {
	var settings jsonObject
	err := json.Unmarshal([]byte(cmp.Or(os.Getenv("OPENCODE_CONFIG_CONTENT"), "{}")), &settings)
	if err != nil || settings == nil {
		return fmt.Errorf("agent %s: OPENCODE_CONFIG_CONTENT must be a plain JSON object, since loop adds to it", p.name)
	}
	file := filepath.Join(t.Private, ".opencode.js")
	address := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(file), "/")}
	plugins, _ := settings["plugin"].([]any)
	experimental := jsonObject{}
	if own, ok := settings["experimental"].(jsonObject); ok {
		experimental = own
	}
	experimental["continue_loop_on_deny"] = true
	settings["plugin"] = append(plugins, address.String())
	settings["experimental"] = experimental

	// opencode opens an HTTP server, through which anyone could run commands unless it has a password.
	const password = "OPENCODE_SERVER_PASSWORD"
	c.Env = append(c.Env,
		"OPENCODE_CONFIG_CONTENT="+encodeJSON(settings),
		"OPENCODE_PERMISSION="+encodeJSON(jsonObject{
			"edit": "ask", "bash": "ask", "webfetch": "deny", "websearch": "deny", "task": "deny",
			"external_directory": jsonObject{"*": "ask", filepath.Join(t.Private, "*"): "allow"},
		}),
		password+"="+rand.Text(), "LOOP_HIDDEN="+strings.Join(append([]string{password}, p.account.keys.given...), " "),
	)
	if err := os.WriteFile(file, openCodePlugin, 0o600); err != nil {
		return err
	}
	return confineOpenCode(c, t)
}

// confineOpenCode gives it a shell that confines its commands. It goes by the name of a shell, so the script has that of the real one.
func confineOpenCode(c *proc.Command, t Turn) error {
	sh := userShell()
	text := func(launcher string) string {
		return "export SHELL=" + shell.Quote(sh) + "\n" + launcher + ` "$SHELL" "$@"`
	}
	return shellScript{name: filepath.Base(sh), text: text, variable: "SHELL"}.install(c, t)
}

type openCodeEvent struct {
	Message *struct {
		ID     string
		Cost   float64
		Tokens struct {
			Input, Output, Reasoning int64
			Cache                    struct{ Read, Write int64 }
		}
	}
	Retry *struct {
		Message string
		Next    int64 // in milliseconds since 1970
	}
	Error *struct {
		Name string
		Data struct {
			Message, ResponseBody string
			StatusCode            int
			IsRetryable           bool
			ResponseHeaders       map[string]string
		}
	}
}

// maxOpenCodeRetryWait is more than opencode ever waits unless a provider tells it to.
const maxOpenCodeRetryWait = 2 * time.Minute

// onOpenCodeEvent handles an event from the plugin.
func onOpenCodeEvent(s *session, params json.RawMessage) {
	var e openCodeEvent
	_ = json.Unmarshal(params, &e)
	switch {
	case e.Message != nil:
		n := e.Message.Tokens
		s.reportedUsage[e.Message.ID] = state.Usage{
			InputTokens:  n.Input + n.Cache.Read + n.Cache.Write,
			OutputTokens: n.Output + n.Reasoning,
			CostUSD:      e.Message.Cost,
		}
		s.advanceTo(s.reportedUsage.sum())
		s.conversation.Total.CostUSD = s.startTotal.CostUSD + s.usage.CostUSD
	case e.Retry != nil:
		if next := time.UnixMilli(e.Retry.Next); next.Sub(now()) > maxOpenCodeRetryWait {
			s.failure = &Unavailable{Cause: RateLimit, Until: next, Detail: oneLine(e.Retry.Message)}
			s.abort(s.failure)
		} else {
			s.logRetry(&Unavailable{Cause: Outage, Detail: oneLine(e.Retry.Message)})
		}
	case e.Error != nil && e.Error.Name == "APIError":
		said := e.Error.Data
		u := providerFault(said.StatusCode, said.Message+" "+said.ResponseBody)
		if u == nil && said.IsRetryable { // A failed connection has no status.
			u = &Unavailable{Cause: Outage}
		}
		if u != nil {
			seconds, _ := strconv.ParseFloat(said.ResponseHeaders["retry-after"], 64)
			u.Until = cmp.Or(timeAfter(seconds), u.Until)
			u.Detail = oneLine(said.Message)
			s.failure = u
		}
	}
}
