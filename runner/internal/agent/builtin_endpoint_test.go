package agent

import (
	"testing"

	"github.com/loop/loop/runner/config"
)

func TestAKeyGoesOnlyWhereItIsMeantTo(t *testing.T) {
	machine(t, "ANTHROPIC_API_KEY=first", "OPENAI_API_KEY=second", "OTHER_TOKEN=third")
	const far, near, refused = "https://example.com/v1", "http://127.0.0.1:1", "refused"
	for _, c := range []struct {
		entry config.Agent
		tests []string
		want  string
	}{
		{config.Agent{Provider: "anthropic"}, nil, "first"},
		{config.Agent{Provider: "openai", BaseURL: "https://api.openai.com/v1"}, nil, "second"},
		{config.Agent{Provider: "openai-chat"}, nil, "second"},
		{config.Agent{Provider: "openai", BaseURL: near}, nil, "second"},
		{config.Agent{Provider: "openai", BaseURL: near, Keys: []string{}}, nil, ""},
		{config.Agent{Provider: "openai-chat", BaseURL: near}, nil, ""},
		{config.Agent{Provider: "anthropic", BaseURL: far}, nil, ""},
		{config.Agent{Provider: "anthropic", BaseURL: "http://127.0.0.1.example.com"}, nil, ""},
		{config.Agent{Provider: "openai", BaseURL: far, Keys: []string{"UNSET", "OTHER_TOKEN"}}, nil, "third"},
		{config.Agent{Provider: "openai", BaseURL: far, Keys: []string{"UNSET"}}, nil, refused},
		{config.Agent{Provider: "anthropic"}, []string{"ANTHROPIC_API_KEY"}, refused},
	} {
		a := accountOf(config.Config{Agents: map[string]config.Agent{"own": c.entry}, Test: config.Test{Keys: c.tests}}, "own")
		endpoint, err := a.endpoint(c.entry)
		if err != nil {
			endpoint.Key = refused
		}
		if endpoint.Key != c.want || a.Metered != (c.want != "" && c.want != refused) {
			t.Errorf("%+v has the key %q and %s; %v", c.entry, endpoint.Key, a.Billing, err)
		}
	}
}
