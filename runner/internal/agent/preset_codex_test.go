package agent

import (
	"path/filepath"
	"testing"

	"github.com/loop/loop/runner/config"
)

func TestCodexSettingsAreReadInAnyFormOfTOML(t *testing.T) {
	const (
		chosen   = "model_provider = \"mine\"\n"
		table    = "[model_providers.mine]\nenv_key = \"MY_API_KEY\"\n"
		billed   = "bills MY_API_KEY"
		ownLogin = "uses its own login"
	)
	for name, c := range map[string]struct{ settings, want string }{
		"an inline table":       {chosen + "[model_providers]\nmine = { name = \"Mine\", env_key = \"MY_API_KEY\" }", billed},
		"nested inline tables":  {chosen + `model_providers = { mine = { env_key = "MY_API_KEY" } }`, billed},
		"dotted keys":           {chosen + `model_providers.mine.env_key = "MY_API_KEY"`, billed},
		"quoted keys":           {"\"model_provider\" = 'my.own'\n[ model_providers . 'my.own' ]\n'env_key' = 'MY_API_KEY'", billed},
		"a long string":         {"model_provider = \"\"\"mine\"\"\"\n" + table, billed},
		"comments":              {"# model_provider = \"other\"\n" + chosen + "[model_providers.mine] # ours\nenv_key = \"MY_API_KEY\" # a key", billed},
		"a byte-order mark":     {"\ufeff" + chosen + table, billed},
		"a nested array":        {"matrix = [\n  [1, 2],\n]\n" + chosen + table, billed},
		"a profile of no route": {"profile = \"work\"\n" + chosen + "[profiles.work]\nmodel = \"large\"\n" + table, billed},
		"an odd neighbour":      {chosen + "profiles = 3\n[model_providers.other]\nenv_key = 1\n" + table, billed},
		"a profile":             {"[profiles.work]\n" + chosen + table, ownLogin},
		"text within a string":  {"instructions = '''\n" + chosen + "'''\n" + table, ownLogin},
		"no TOML":               {"model_provider = [", ownLogin},
	} {
		t.Run(name, func(t *testing.T) {
			write(t, filepath.Join(machine(t, "MY_API_KEY=1"), ".codex", "config.toml"), c.settings)
			settings := config.Config{Agents: map[string]config.Agent{"codex": {Keys: []string{"MY_API_KEY"}}}}
			if got := Describe(settings, "codex").Billing; got != c.want {
				t.Errorf("got %q, want %q", got, c.want)
			}
		})
	}
}
