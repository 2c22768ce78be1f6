package agent

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/loop/loop/runner/config"
)

func TestAnAgentGetsTheSecretsOfItsRouteAndOfInstalls(t *testing.T) {
	const aws, proxy = "AWS_SECRET_ACCESS_KEY=… for the login of ", "HTTPS_PROXY=… for installs"
	for _, c := range []struct {
		agent, set  string
		entry       config.Agent
		file, holds string
		want        string
	}{
		{agent: "claude"},
		{agent: "claude", set: "CLAUDE_CODE_USE_BEDROCK=1", want: aws + "claude"},
		{agent: "claude", set: "CLAUDE_CODE_USE_VERTEX=1", want: "CLOUDSDK_AUTH_ACCESS_TOKEN=… for the login of claude"},
		{agent: "claude", set: "CLAUDE_CODE_OAUTH_TOKEN=1", want: "CLAUDE_CODE_OAUTH_TOKEN=… for the login of claude"},
		{agent: "codex", set: "CLAUDE_CODE_USE_BEDROCK=1"},
		{agent: "codex", file: ".codex/config.toml", holds: `model_provider = "amazon-bedrock"`, want: aws + "codex"},
		{agent: "codex", file: ".codex/config.toml", holds: "model_provider = \"a\"\n[model_providers.a]\nenv_key = \"NPM_TOKEN\"", want: "NPM_TOKEN=… for the login of codex"},
		{agent: "copilot", set: "COPILOT_GITHUB_TOKEN=sesame-0pen", want: "COPILOT_GITHUB_TOKEN=… for the login of copilot"},
		{agent: "opencode", entry: config.Agent{Model: "amazon-bedrock/some"}, want: aws + "opencode"},
		{agent: "opencode", file: ".config/opencode/opencode.json", holds: `{"model": "amazon-bedrock/some"}`, want: aws + "opencode"},
		{agent: "goose", set: "GOOSE_PROVIDER=aws_bedrock", want: aws + "goose"},
		{agent: "claude", entry: config.Agent{Secrets: []string{"NPM_TOKEN"}}, want: "NPM_TOKEN=… for claude and its commands"},
		{agent: "claude", file: "project/.npmrc", holds: "//registry.invalid/:_authToken=${NPM_TOKEN}", want: "NPM_TOKEN=… for installs"},
		{agent: "claude", file: "project/.npmrc", holds: "# ${NPM_TOKEN}\nkey=${OPENAI_API_KEY}"},
	} {
		t.Run(c.agent, func(t *testing.T) {
			home := machine(t, append(strings.Fields(c.set),
				"AWS_SECRET_ACCESS_KEY=sesame-0pen1", "CLOUDSDK_AUTH_ACCESS_TOKEN=sesame-0pen2", "NPM_TOKEN=sesame-0pen3", "OPENAI_API_KEY=sesame-0pen4",
				"ANTHROPIC_API_KEY=sesame-0pen5", "HTTPS_PROXY=http://me:sesame-0pen6@proxy.invalid", "HTTP_PROXY=http://proxy.invalid")...)
			if c.file != "" {
				write(t, filepath.Join(home, c.file), c.holds)
			}
			got := Secrets(config.Config{Agents: map[string]config.Agent{c.agent: c.entry}}, c.agent, filepath.Join(home, "project"))
			others := slices.DeleteFunc(slices.Clone(got), func(line string) bool { return line == proxy })
			if !slices.Contains(got, proxy) || strings.Join(others, "\n") != c.want {
				t.Errorf("%+v: got %q", c, got)
			}
		})
	}
}

func TestAnAPIKeyIsNotSharedWithCommands(t *testing.T) {
	c := config.Config{Agents: map[string]config.Agent{"claude": {Secrets: []string{"ANTHROPIC_API_KEY"}}}}
	if _, err := permissionsOf(c, "claude", t.TempDir()); err == nil || !strings.Contains(err.Error(), "is an API key") {
		t.Errorf("got %v", err)
	}
}
