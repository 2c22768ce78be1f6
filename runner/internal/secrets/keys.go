// Package secrets knows which of the environment's variables hold API keys, and takes their values out of text.
//
// It does not decide who is given one.
package secrets

import (
	"bytes"
	"context"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/loop/loop/runner/internal/lazy"
)

var usual = lazy.Compile(`(?i)(?:^|_)API_?KEY(?:$|_)|^(?:ANTHROPIC_AUTH_TOKEN|CLAUDE_CODE_OAUTH_TOKEN|AWS_BEARER_TOKEN_BEDROCK|AZURE_OPENAI_KEY|CODEX_ACCESS_TOKEN|TEMPORAL_TLS_CLIENT_KEY_DATA|(?:GH|GITHUB)(?:_ENTERPRISE)?_TOKEN|(?:GITEA|FORGEJO)_TOKEN)$`)

type namesKey struct{}

// With returns a context in which more variables count as keys than those with a usual name.
func With(ctx context.Context, names []string) context.Context {
	return context.WithValue(ctx, namesKey{}, names)
}

// IsKey reports whether a variable holds a key.
func IsKey(ctx context.Context, name string) bool {
	named, _ := ctx.Value(namesKey{}).([]string)
	upper := strings.ToUpper(name)
	return slices.Contains(named, name) || (strings.Contains(upper, "KEY") || strings.Contains(upper, "TOKEN")) && usual.MatchString(name)
}

// Give returns those of the variables that are set, as NAME=value.
func Give(names ...string) (env []string) {
	for _, name := range names {
		if value := os.Getenv(name); value != "" {
			env = append(env, name+"="+value)
		}
	}
	return env
}

// A Mask is the values of the keys, longest first.
type Mask [][]byte

const mark = "[redacted]"

// isSecret tells a key from a placeholder such as "test_api_key", or a path, which would vanish from every name that has it.
func isSecret(value string) bool {
	return !filepath.IsAbs(value) && (len(value) >= 20 || len(value) >= 8 && strings.ContainsAny(value, "0123456789"))
}

// Set returns the names of the keys that are set.
func Set(ctx context.Context) (names []string) {
	for _, variable := range os.Environ() {
		if name, value, _ := strings.Cut(variable, "="); value != "" && IsKey(ctx, name) {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}

// Hint is for tests that fail. It names the keys that they lack and that no settings list, or is "".
func Hint(ctx context.Context, listed []string) string {
	names := slices.DeleteFunc(Set(ctx), func(name string) bool { return slices.Contains(listed, name) })
	if len(names) == 0 {
		return ""
	}
	return "tests are not given " + strings.Join(names, ", ") + `; if they fail for want of one, list it as "keys" under "test" in loop.yaml`
}

// MaskOf returns the mask for the keys that are set.
func MaskOf(ctx context.Context) (m Mask) {
	for _, name := range Set(ctx) {
		if value := os.Getenv(name); isSecret(value) {
			m = append(m, []byte(value))
		}
	}
	slices.SortFunc(m, func(a, b []byte) int { return len(b) - len(a) })
	return m
}

// Text returns text without the keys.
func (m Mask) Text(text string) string {
	for _, key := range m {
		text = strings.ReplaceAll(text, string(key), mark)
	}
	return text
}

// A Writer passes text on without the keys, even one that comes in two pieces.
type Writer struct {
	Mask Mask
	To   io.Writer
	held []byte // what may be the start of a key
}

func (w *Writer) Write(p []byte) (int, error) {
	if len(w.Mask) == 0 {
		return w.To.Write(p)
	}
	text := []byte(w.Mask.Text(string(w.held) + string(p)))
	cut := max(0, len(text)-len(w.Mask[0]))
	for cut < len(text) && !slices.ContainsFunc(w.Mask, func(key []byte) bool { return bytes.HasPrefix(key, text[cut:]) }) {
		cut++
	}
	w.held = text[cut:]
	_, err := w.To.Write(text[:cut])
	return len(p), err
}

// Flush passes on what was held back.
func (w *Writer) Flush() {
	if len(w.held) > 0 {
		_, _ = w.To.Write(w.held)
	}
	w.held = nil
}
