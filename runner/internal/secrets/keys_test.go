package secrets_test

import (
	"strings"
	"testing"

	"github.com/loop/loop/runner/internal/secrets"
)

func TestWhichVariablesAreKeys(t *testing.T) {
	ctx := secrets.With(t.Context(), []string{"MINE"})
	for name, want := range map[string]bool{
		"OPENAI_API_KEY": true, "apikey": true, "API_KEY_2": true, "ANTHROPIC_AUTH_TOKEN": true, "MINE": true, "TEMPORAL_TLS_CLIENT_KEY_DATA": true,
		"PATH": false, "RAPID_KEYBOARD": false, "NPM_TOKEN": false,
	} {
		if got := secrets.IsKey(ctx, name); got != want {
			t.Errorf("%s: got %t", name, got)
		}
	}
}

func TestAKeyIsMaskedWhereverAWriteEnds(t *testing.T) {
	t.Setenv("SOME_API_KEY", "sesame-0pen")
	t.Setenv("OTHER_API_KEY", "test_api_key")
	const text, want = "say sesame-0pen, test_api_key, sesame", "say [redacted], test_api_key, sesame"
	for cut := range len(text) {
		var out strings.Builder
		w := secrets.Writer{Mask: secrets.MaskOf(t.Context()), To: &out}
		_, _ = w.Write([]byte(text[:cut]))
		_, _ = w.Write([]byte(text[cut:]))
		if w.Flush(); out.String() != want {
			t.Errorf("cut at %d: %q", cut, &out)
		}
	}
}
