package openai_test

import (
	"context"
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"

	"github.com/loop/loop/runner/harness"
	"github.com/loop/loop/runner/harness/provider/openai"
)

func ExampleNew() {
	standIn := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, `
data: {"type":"response.output_text.delta","delta":"Hello."}

data: {"type":"response.output_item.done","item":{"type":"message","content":[{"type":"output_text","text":"Hello."}]}}

data: {"type":"response.completed","response":{"usage":{"input_tokens":12}}}
`)
	}))
	defer standIn.Close()

	// Without a base URL, this is OpenAI's own API.
	provider := openai.New(harness.Endpoint{BaseURL: standIn.URL, Key: "your key"})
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

func ExampleNewChat() {
	standIn := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, `
data: {"choices":[{"delta":{"tool_calls":[{"id":"1","function":{"name":"git_status","arguments":"{}"}}]},"finish_reason":"tool_calls"}]}

data: [DONE]
`)
	}))
	defer standIn.Close()

	// Ollama is at http://127.0.0.1:11434, and needs no key.
	provider := openai.NewChat(harness.Endpoint{BaseURL: standIn.URL})
	response, err := provider.Complete(context.Background(), harness.Request{
		Model:    "some-model",
		Tools:    []harness.ToolSpec{{Name: "git_status", Description: "Lists the changed files."}},
		Messages: []harness.Message{{Role: harness.User, Text: "What has changed?"}},
	}, func(string) {})
	if err != nil {
		log.Print(err)
		return
	}
	fmt.Printf("%+v\n", response.Message.Calls)
	// Output: [{ID:1 Name:git_status Arguments:{}}]
}
