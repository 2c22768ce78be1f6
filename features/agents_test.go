//go:build real

package features

import (
	"errors"
	"fmt"
	"net/http/httptest"
	"os"
	"strings"
)

// realAgentSteps aim the real agent programs at a stand-in for their models, and look at what it was sent.
func realAgentSteps(v vocabulary, w *world) {
	m := &model{}
	v.step(`a stand-in model(?: that is asked to run {text})?`, func(command string) error {
		m.command = command
		m.outside = w.path("../outside")
		server := httptest.NewServer(m)
		w.cleanups = append(w.cleanups, server.Close)
		return aimAgentsAt(w, server.URL)
	})
	v.step(`the model is asked to run {text} instead`, func(command string) { m.command = command })
	v.step(`told to ([a-z ]+), the model calls:`, func(heading, calls string) {
		m.learn(heading, strings.ReplaceAll(calls, "write ~", "write "+w.getenv("HOME")))
	})
	v.step(`the model refuses with {n} after {n} answers`, func(status, answers int) {
		m.refusalStatus = status
		m.answersBeforeRefusal = answers
	})
	v.step(`a second task, to add Triple`, func() error {
		return w.appendTo(document, "- [ ] 2. Add Triple\n  - _Depends on:_ 1\n  - _Test:_ `sh tests/triple.sh`\n")
	})
	v.step(`a home that the sandbox guards, with the agents' settings`, func() error {
		before := w.getenv("HOME")
		if err := guardHome(w); err != nil {
			return err
		}
		return os.CopyFS(w.getenv("HOME"), os.DirFS(before))
	})

	v.step(`the model was shown {text}`, func(text string) error { return contains(m.shown(), text) })
	v.step(`the model was never shown {text}`, func(text string) error { return lacks(m.shown(), []string{text}) })
	v.step(`the model was briefed {n} times`, func(want int) error {
		if got := m.briefings(); got != want {
			return fmt.Errorf("it was briefed %d times", got)
		}
		return nil
	})
	v.step(`the run's usage is what the model counted`, func() error {
		status, err := w.sh("loop status --format json | head -n 12")
		return errors.Join(err, contains(status, m.usage()))
	})
}

// aimAgentsAt leaves loop with no settings but the agents' keys, and each agent with a dummy key and nothing else to call.
func aimAgentsAt(w *world, url string) error {
	w.env = append(w.env,
		"ANTHROPIC_BASE_URL="+url, "ANTHROPIC_API_KEY=dummy", "CLAUDE_CODE_MAX_RETRIES=0", "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1",
		"DISABLE_TELEMETRY=1", "DISABLE_AUTOUPDATER=1", "DISABLE_ERROR_REPORTING=1", "STAND_IN_API_KEY=dummy",
		"GOOGLE_GEMINI_BASE_URL="+url, "GEMINI_API_KEY=dummy", "GEMINI_CLI_NO_RELAUNCH=1",
		"OPENCODE_DISABLE_AUTOUPDATE=1", "OPENCODE_DISABLE_MODELS_FETCH=1", "npm_config_offline=true",
		"COPILOT_OFFLINE=true", "COPILOT_PROVIDER_TYPE=anthropic", "COPILOT_PROVIDER_BASE_URL="+url, "COPILOT_PROVIDER_API_KEY=dummy",
		"COPILOT_MODEL=claude-sonnet-4-5")
	return errors.Join(
		w.write(userSettings, `agents:
  claude: {keys: [ANTHROPIC_API_KEY]}
  codex: {keys: [STAND_IN_API_KEY]}
  gemini: {keys: [GEMINI_API_KEY]}
  opencode: {keys: [ANTHROPIC_API_KEY]}
  copilot: {keys: [COPILOT_PROVIDER_API_KEY]}
`),
		w.write("../home/.gemini/settings.json", encode(object{
			"security": object{"auth": object{"selectedType": "gemini-api-key"}}, "model": object{"name": "gemini-2.5-pro"},
			"general": object{"enableAutoUpdate": false, "maxAttempts": 1}, "privacy": object{"usageStatisticsEnabled": false},
		})),
		w.write("../config/opencode/opencode.json", encode(object{
			"model": "anthropic/claude-sonnet-4-5", "enabled_providers": []string{"anthropic"},
			"provider": object{"anthropic": object{"options": object{"baseURL": url + "/v1"}}},
		})),
		w.write("../home/.codex/config.toml", fmt.Sprintf(`model = "stand-in"
model_provider = "stand-in"
check_for_update_on_startup = false
allow_login_shell = false
analytics.enabled = false

[model_providers.stand-in]
name = "stand-in"
base_url = "%s/v1"
env_key = "STAND_IN_API_KEY"
wire_api = "responses"
request_max_retries = 0
stream_max_retries = 0
`, url)))
}
