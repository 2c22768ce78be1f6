package agent

import (
	"cmp"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/BurntSushi/toml"
)

// What the known programs' variables and files show of their accounts. A key in the system's keychain does not show.

// claudeSubscription holds a login and no API key, so Claude Code gets it unasked.
const claudeSubscription = "CLAUDE_CODE_OAUTH_TOKEN"

func (a *account) ofClaude() {
	a.reads = []string{"ANTHROPIC_AUTH_TOKEN", "ANTHROPIC_API_KEY"}
	a.login = "run `claude auth login`"
	a.Billing = ownLogin
	var own struct {
		Helper string         `json:"apiKeyHelper"`
		Env    map[string]any `json:"env"`
		Key    string         `json:"primaryApiKey"`
	}
	settings := readJSON(&own, folder("CLAUDE_CONFIG_DIR", ".claude"), "settings.json")
	stored := readJSON(&own, folder("CLAUDE_CONFIG_DIR", ""), ".claude.json")
	uses := func(variable string) bool {
		value, _ := own.Env[variable].(string)
		return slices.Contains([]string{"1", "true", "yes", "on"}, strings.ToLower(cmp.Or(value, os.Getenv(variable))))
	}
	switch {
	case uses("CLAUDE_CODE_USE_BEDROCK"):
		a.reads = []string{"AWS_BEARER_TOKEN_BEDROCK"}
		a.provider = "bedrock"
		a.bill("Amazon Bedrock")
	case uses("CLAUDE_CODE_USE_VERTEX"):
		a.reads = nil
		a.provider = "vertex"
		a.bill("Google Vertex AI")
	case uses("CLAUDE_CODE_USE_FOUNDRY"):
		a.reads = []string{"ANTHROPIC_FOUNDRY_API_KEY"}
		a.provider = "foundry"
		a.bill("Microsoft Foundry")
	case own.Helper != "" || own.Env[a.reads[0]] != nil || own.Env[a.reads[1]] != nil:
		a.bill(a.billable(), keyIn(settings))
	case os.Getenv(claudeSubscription) != "":
		a.Billing = "uses the subscription of " + claudeSubscription
		a.login = "run `claude setup-token`, and set " + claudeSubscription + " anew"
		a.bill(a.billable())
	case own.Key != "":
		a.bill(a.billable(), keyIn(stored))
	default:
		a.bill(a.billable())
	}
}

func (a *account) ofCodex() {
	a.reads = []string{"CODEX_API_KEY"}
	a.login = "run `codex login`"
	a.Billing = ownLogin
	a.NoCost = true
	settings := filepath.Join(codexHome(), "config.toml")
	provider, keyVariable := codexProvider(settings)
	if provider != "" && provider != "openai" {
		a.provider = provider
		a.reads = strings.Fields(keyVariable)
		a.Billing = "uses its provider " + provider
		a.login = "give the provider " + provider + " in " + tilde(settings) + " its key"
		a.foreign = true
		a.bill(a.billable())
		return
	}
	var own struct {
		Mode string `json:"auth_mode"`
		Key  string `json:"OPENAI_API_KEY"`
	}
	if stored := readJSON(&own, codexHome(), "auth.json"); own.Key != "" && cmp.Or(own.Mode, "apikey") == "apikey" {
		a.bill(keyIn(stored))
	}
	a.bill(a.billable())
}

func codexHome() string { return folder("CODEX_HOME", ".codex") }

func (a *account) ofGemini() {
	// Signing in with a personal Google account has ended, so that is not advised.
	a.login = "set GEMINI_API_KEY, and list it under agents." + a.agent + ".keys"
	a.Billing, a.NoCost = ownLogin, true
	home := geminiHome()
	var own struct {
		Security struct{ Auth struct{ SelectedType string } }
	}
	readJSON(&own, home, "settings.json")
	if os.Getenv("GOOGLE_GENAI_USE_VERTEXAI") == "true" {
		a.provider = "vertex"
	}
	switch way := own.Security.Auth.SelectedType; way {
	case "vertex-ai":
		a.reads = []string{"GOOGLE_API_KEY"}
		a.provider = "vertex"
		a.bill("Google Vertex AI")
	case "", "gemini-api-key", "gateway":
		a.reads = []string{"GEMINI_API_KEY"}
		if file := filepath.Join(home, ".env"); strings.Contains(string(readSmall(file, largestSettings)), "GEMINI_API_KEY=") {
			a.bill(keyIn(file))
		} else if way == "gemini-api-key" {
			a.bill("any key that it has stored")
		}
		a.bill(a.billable())
	}
}

func (a *account) ofOpenCode() {
	a.reads = slices.Concat(a.keys.given, a.keys.kept)
	a.login = "run `opencode auth login`"
	a.Billing = ownLogin
	var providers map[string]struct{ Type string }
	stored := readJSON(&providers, folder("XDG_DATA_HOME", ".local/share"), "opencode/auth.json")
	for _, p := range providers {
		if p.Type == "api" { // whether it does depends on the model
			a.Billing = "may bill " + keyIn(stored)
			a.Metered = true
		}
	}
	a.bill(a.billable())
	a.bare = len(providers) == 0 && !a.Metered
}

func (a *account) ofCopilot() {
	a.login = "run `copilot login`"
	a.Billing = ownLogin
	a.NoCost = true
	if os.Getenv("COPILOT_PROVIDER_BASE_URL") != "" {
		a.reads = []string{"COPILOT_PROVIDER_API_KEY"}
		a.login = "give the provider at COPILOT_PROVIDER_BASE_URL its key"
		a.Billing = "uses the provider at COPILOT_PROVIDER_BASE_URL"
		a.bill(a.billable())
	}
}

// ofSubscriber is for a program that has a login, and takes a key in its place.
func (a *account) ofSubscriber(login, key string) {
	a.login = "run `" + login + "`"
	a.Billing = ownLogin
	a.reads = []string{key}
	a.bill(a.billable())
}

func (a *account) ofGoose() {
	a.login = "run `goose configure`"
	a.Billing = "uses the provider that it is configured with"
	a.reads = slices.Concat(a.keys.given, a.keys.kept)
	a.bill(a.billable())
}

const largestSettings = 16 << 20

// folder returns the folder that a variable names, or else the usual one within the user's home.
func folder(variable, usual string) string {
	home, _ := os.UserHomeDir()
	return cmp.Or(os.Getenv(variable), filepath.Join(home, usual))
}

// readJSON fills in what it can from a file, and returns its path.
func readJSON(into any, folder, name string) (path string) {
	path = filepath.Join(folder, name)
	_ = json.Unmarshal(readSmall(path, largestSettings), into)
	return path
}

func keyIn(path string) string { return "the key in " + tilde(path) }

func tilde(path string) string {
	home, _ := os.UserHomeDir()
	if rel, err := filepath.Rel(home, path); err == nil && filepath.IsLocal(rel) {
		return filepath.Join("~", rel)
	}
	return path
}

// codexProvider returns the provider that Codex's settings choose, and the variable with its key. The chosen
// profile goes over the top level. Settings that are not TOML choose none, since Codex would not start with them.
func codexProvider(path string) (provider, keyVariable string) {
	var settings map[string]any
	if err := toml.Unmarshal(readSmall(path, largestSettings), &settings); err != nil {
		return "", ""
	}
	profile := stringAt(settings, "profile")
	provider = cmp.Or(stringAt(settings, "profiles", profile, "model_provider"), stringAt(settings, "model_provider"))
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
