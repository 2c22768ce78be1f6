package anthropic_test

import (
	"context"
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"

	"github.com/loop/loop/runner/harness"
	"github.com/loop/loop/runner/harness/provider/anthropic"
)

func Example() {
	standIn := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, `
data: {"type":"message_start","message":{"usage":{"input_tokens":12}}}

data: {"type":"content_block_start","index":0,"content_block":{"type":"text","text":"Hello."}}

data: {"type":"message_stop"}
`)
	}))
	defer standIn.Close()

	// Without a base URL, this is Anthropic's own API.
	provider := anthropic.New(harness.Endpoint{BaseURL: standIn.URL, Key: "your key"})
	response, err := provider.Complete(context.Background(), harness.Request{
		Model:    "some-model",
		Messages: []harness.Message{{Role: harness.User, Text: "Say hello."}},
	}, func(text string) { fmt.Print(text) })
	if err != nil {
		log.Print(err)
		return
	}
	fmt.Printf(" (%d tokens in)\n", response.Usage.Input)
	// Output: Hello. (12 tokens in)
}
