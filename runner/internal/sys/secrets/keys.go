package secrets

import (
	"context"
	"os"
	"regexp"
	"slices"
	"strings"
)

var usualKey = regexp.MustCompile(`(?i)(?:^|_)API_?KEY(?:$|_)|` +
	`^(?:ANTHROPIC_AUTH_TOKEN|CLAUDE_CODE_OAUTH_TOKEN|AWS_BEARER_TOKEN_BEDROCK|AZURE_OPENAI_KEY|` +
	`CODEX_ACCESS_TOKEN|TEMPORAL_TLS_CLIENT_KEY_DATA|(?:GH|GITHUB)(?:_ENTERPRISE)?_TOKEN|(?:GITEA|FORGEJO)_TOKEN)$`)

// IsKey reports whether a variable is for an API key. No process inherits one, whatever its value.
func IsKey(ctx context.Context, name string) bool { return knowledgeOf(ctx).isKey(name) }

func (k *knowledge) isKey(name string) bool {
	upper := strings.ToUpper(name)
	mayBeUsual := strings.Contains(upper, "KEY") || strings.Contains(upper, "TOKEN")
	return slices.Contains(k.keys, name) || mayBeUsual && usualKey.MatchString(name)
}

// Environ returns those of the variables that are set, as NAME=value.
func Environ(names ...string) (env []string) {
	for _, name := range names {
		if value := os.Getenv(name); value != "" {
			env = append(env, name+"="+value)
		}
	}
	return env
}

// Hint returns advice for tests that fail. It names the API keys that they lack and that no settings list, or is "".
func Hint(ctx context.Context, listed []string) string {
	var names []string
	for _, variable := range slices.Sorted(slices.Values(os.Environ())) {
		name, value, _ := strings.Cut(variable, "=")
		if value != "" && IsKey(ctx, name) && !slices.Contains(listed, name) {
			names = append(names, name)
		}
	}
	if len(names) == 0 {
		return ""
	}
	return "tests are not given " + strings.Join(names, ", ") + `; if they fail for want of one, list it as "keys" under "test" in loop.yaml`
}
