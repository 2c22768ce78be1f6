// Package openai speaks OpenAI's Responses API, and Chat Completions as Ollama, vLLM and llama.cpp serve it.
// It knows nothing of turns, retries or prices, and reads nothing from the environment.
package openai

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strings"

	sdk "github.com/sashabaranov/go-openai"

	"github.com/loop/loop/runner/harness"
	"github.com/loop/loop/runner/harness/provider/internal/wire"
)

// New returns a provider for the Responses API that is safe for concurrent use. It has the server store nothing.
// A base URL whose path names no version gets /v1.
func New(e harness.Endpoint) harness.Provider { return responses{serverAt(e)} }

// NewChat is like [New], for Chat Completions.
func NewChat(e harness.Endpoint) harness.Provider { return chat{serverAt(e)} }

const openAIHost = "api.openai.com"

type server struct {
	endpoint harness.Endpoint
	isOpenAI bool // the server is OpenAI's own
}

func serverAt(e harness.Endpoint) server {
	e.BaseURL = strings.TrimRight(cmp.Or(e.BaseURL, "https://"+openAIHost), "/")
	u, err := url.Parse(e.BaseURL)
	if err != nil {
		return server{endpoint: e} // Each request will report the bad URL.
	}
	if !slices.ContainsFunc(strings.Split(u.Path, "/"), versionSegment.MatchString) {
		e.BaseURL += "/v1"
	}
	return server{endpoint: e, isOpenAI: strings.HasSuffix("."+u.Hostname(), "."+openAIHost)}
}

var versionSegment = regexp.MustCompile(`^v\d`)

func (s server) client(through wire.Doer) *sdk.Client {
	config := sdk.DefaultConfig(s.endpoint.Key)
	config.BaseURL = s.endpoint.BaseURL
	config.HTTPClient = through
	return sdk.NewClientWithConfig(config)
}

// cacheKey is empty for other servers than OpenAI's: some refuse the field, and the local ones cache without it.
func (s server) cacheKey(r harness.Request) string {
	const maxKeyBytes = 64
	switch {
	case !s.isOpenAI:
		return ""
	case len(r.CacheKey) > maxKeyBytes:
		return fmt.Sprintf("%x", sha256.Sum256([]byte(r.CacheKey)))
	}
	return r.CacheKey
}

// output says in words that a call failed, for which these APIs have no field.
func output(r harness.ToolResult) string {
	if r.Failed && !strings.HasPrefix(strings.ToLower(r.Text), "error") {
		return "error: " + wire.Output(r)
	}
	return wire.Output(r)
}

// usage takes the cached tokens out of the input, which these APIs count them in.
func usage(input, output int, cache *sdk.ResponseInputTokensDetails) harness.Usage {
	u := harness.Usage{Output: int64(output)}
	if cache != nil {
		u.CacheRead = int64(cache.CachedTokens)
		u.CacheWrite = int64(cache.CacheWriteTokens)
	}
	u.Input = max(int64(input)-u.CacheRead-u.CacheWrite, 0)
	return u
}
