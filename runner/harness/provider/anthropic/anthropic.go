// Package anthropic speaks Anthropic's Messages API. It knows nothing of turns, retries or prices,
// and reads neither the environment nor a file of credentials.
package anthropic

import (
	"cmp"
	"context"
	"strings"

	sdk "github.com/anthropics/anthropic-sdk-go"
	"github.com/anthropics/anthropic-sdk-go/option"

	"github.com/loop/loop/runner/harness"
	"github.com/loop/loop/runner/harness/provider/internal/wire"
)

const form wire.Form = "anthropic"

// New returns a provider that is safe for concurrent use. The base URL may end in /v1.
func New(e harness.Endpoint) harness.Provider {
	e.BaseURL = strings.TrimSuffix(strings.TrimRight(cmp.Or(e.BaseURL, "https://api.anthropic.com"), "/"), "/v1")
	return provider{e}
}

type provider struct{ endpoint harness.Endpoint }

func (p provider) Complete(ctx context.Context, r harness.Request, stream func(string)) (harness.Response, error) {
	send := func(client wire.Doer) error {
		options := []option.RequestOption{
			option.WithBaseURL(p.endpoint.BaseURL),
			option.WithHTTPClient(client),
			option.WithMaxRetries(0),
			option.WithoutOpenTelemetry(), // The harness makes the span.
		}
		if p.endpoint.Key != "" {
			options = append(options, option.WithAPIKey(p.endpoint.Key))
		}
		messages := sdk.NewMessageService(options...) // Unlike a client, a service looks for no credentials.
		return messages.NewStreaming(ctx, request(r)).Err()
	}
	return wire.Complete(ctx, p.endpoint, send, &decoder{}, stream)
}
