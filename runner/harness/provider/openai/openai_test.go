package openai_test

import (
	"strings"
	"testing"

	"github.com/loop/loop/runner/harness"
	"github.com/loop/loop/runner/harness/provider/internal/contract"
)

func TestOnlyOpenAIGetsACacheKey(t *testing.T) {
	for _, api := range []contract.API{responses, chat} {
		for base, want := range map[string]string{
			"":                             `"task-1"`,
			"https://eu.api.openai.com/v1": `"task-1"`,
			"https://api.openai.com.test":  "",
			"http://models.test:11434":     "",
		} {
			url, seen := api.Send(t, harness.Endpoint{BaseURL: base}, contract.Full())
			if got := seen.Field(t, "prompt_cache_key"); string(got) != want {
				t.Errorf("%s gets the cache key %s, want %s", url, got, want)
			}
		}
		url, seen := api.Send(t, harness.Endpoint{}, harness.Request{CacheKey: strings.Repeat("k", 65)})
		if got := strings.Trim(string(seen.Field(t, "prompt_cache_key")), `"`); len(got) != 64 {
			t.Errorf("%s gets the cache key %s, want 64 characters", url, got)
		}
	}
}

func TestABaseURLKeepsItsOwnVersion(t *testing.T) {
	for _, base := range []string{"https://models.test/v1beta/openai", "https://models.test/api/v4"} {
		if url, _ := chat.Send(t, harness.Endpoint{BaseURL: base}, contract.Hello()); url != base+"/chat/completions" {
			t.Errorf("%s leads to %s", base, url)
		}
	}
}
