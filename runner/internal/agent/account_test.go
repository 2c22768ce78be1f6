package agent

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/loop/loop/runner/config"
)

// machine leaves the test an empty home, a PATH of one empty folder within it, and no other variables but those given.
func machine(t *testing.T, variables ...string) (home string) {
	t.Helper()
	home = t.TempDir()
	for _, variable := range os.Environ() {
		name, _, _ := strings.Cut(variable, "=")
		t.Setenv(name, "")
	}
	for _, variable := range append(variables, "HOME="+home, "PATH="+filepath.Join(home, "bin")) {
		name, value, _ := strings.Cut(variable, "=")
		t.Setenv(name, value)
	}
	return home
}

func write(t *testing.T, path, text string) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(text), 0o700); err != nil {
		t.Fatal(err)
	}
}

func TestTermsSayWhoIsBilled(t *testing.T) {
	const (
		provider = "model_provider = \"mine\"\n[model_providers.other]\nenv_key = \"OTHER\"\n[model_providers.mine]\nenv_key = \"MY_API_KEY\"\n"
		google   = `{"security": {"auth": {"selectedType": "oauth-personal"}}}`
	)
	for _, c := range []struct {
		agent, set, keys, file, holds string
		want                          Terms
	}{
		{agent: "claude", want: Terms{Billing: "uses its own login"}},
		{agent: "claude", keys: "ANTHROPIC_API_KEY", want: Terms{Billing: "uses its own login"}},
		{agent: "claude", set: "ANTHROPIC_API_KEY OPENAI_API_KEY", want: Terms{Billing: "uses its own login; ANTHROPIC_API_KEY is set and withheld"}},
		{agent: "claude", set: "ANTHROPIC_API_KEY", keys: "ANTHROPIC_API_KEY", want: Terms{Billing: "bills ANTHROPIC_API_KEY", Metered: true}},
		{agent: "claude", set: "CLAUDE_CODE_OAUTH_TOKEN", want: Terms{Billing: "uses the subscription of CLAUDE_CODE_OAUTH_TOKEN"}},
		{agent: "claude", set: "CLAUDE_CODE_USE_BEDROCK", want: Terms{Billing: "bills Amazon Bedrock", Metered: true}},
		{agent: "claude", file: ".claude/settings.json", holds: `{"env": {"CLAUDE_CODE_USE_VERTEX": "1"}}`, want: Terms{Billing: "bills Google Vertex AI", Metered: true}},
		{agent: "claude", file: ".claude/settings.json", holds: `{"env": {"CLAUDE_CODE_USE_VERTEX": "0"}}`, want: Terms{Billing: "uses its own login"}},
		{agent: "claude", file: ".claude/settings.json", holds: `{"apiKeyHelper": "pass key"}`, want: Terms{Billing: "bills the key in ~/.claude/settings.json", Metered: true}},
		{agent: "claude", file: ".claude.json", holds: `{"primaryApiKey": "k"}`, want: Terms{Billing: "bills the key in ~/.claude.json", Metered: true}},
		{agent: "codex", set: "CODEX_API_KEY", keys: "CODEX_API_KEY", want: Terms{"bills CODEX_API_KEY", true, true}},
		{agent: "codex", set: "OPENAI_API_KEY", keys: "OPENAI_API_KEY", want: Terms{"uses its own login", false, true}},
		{agent: "codex", file: ".codex/auth.json", holds: `{"auth_mode": "apikey", "OPENAI_API_KEY": "k"}`, want: Terms{"bills the key in ~/.codex/auth.json", true, true}},
		{agent: "codex", file: ".codex/auth.json", holds: `{"auth_mode": "chatgpt", "OPENAI_API_KEY": "k"}`, want: Terms{"uses its own login", false, true}},
		{agent: "codex", set: "MY_API_KEY", keys: "MY_API_KEY", file: ".codex/config.toml", holds: provider, want: Terms{"bills MY_API_KEY", true, true}},
		{agent: "codex", set: "MY_API_KEY", file: ".codex/config.toml", holds: provider, want: Terms{"uses its provider mine; MY_API_KEY is set and withheld", false, true}},
		{agent: "gemini", set: "GEMINI_API_KEY", keys: "GEMINI_API_KEY", want: Terms{"bills GEMINI_API_KEY", true, true}},
		{agent: "gemini", set: "GEMINI_API_KEY", keys: "GEMINI_API_KEY", file: ".gemini/settings.json", holds: google, want: Terms{"uses its own login", false, true}},
		{agent: "gemini", file: ".gemini/.env", holds: "GEMINI_API_KEY=k\n", want: Terms{"bills the key in ~/.gemini/.env", true, true}},
		{agent: "opencode", file: ".local/share/opencode/auth.json", holds: `{"a": {"type": "oauth"}, "b": {"type": "api"}}`, want: Terms{Billing: "may bill the key in ~/.local/share/opencode/auth.json", Metered: true}},
		{agent: "opencode", set: "A_API_KEY B_API_KEY TESTS_API_KEY", want: Terms{Billing: "uses its own login; A_API_KEY, B_API_KEY are set and withheld"}},
		{agent: "mine", set: "MINE", keys: "MINE", want: Terms{Billing: "bills MINE", Metered: true}},
		{agent: "mine", set: "A_API_KEY", want: Terms{Billing: "is given no API key; A_API_KEY is set and withheld"}},
	} {
		t.Run(c.agent, func(t *testing.T) {
			home := machine(t)
			for name := range strings.FieldsSeq(c.set) {
				t.Setenv(name, "1")
			}
			if c.file != "" {
				write(t, filepath.Join(home, c.file), c.holds)
			}
			entry := config.Agent{Keys: strings.Fields(c.keys)}
			if c.agent == "mine" {
				entry.Command = []string{"mine"}
			}
			settings := config.Config{Agents: map[string]config.Agent{c.agent: entry}, Test: config.Test{Keys: []string{"TESTS_API_KEY"}}}
			if got := Describe(settings, c.agent); got != c.want {
				t.Errorf("%+v: %+v", c, got)
			}
		})
	}
}
