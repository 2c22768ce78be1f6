package harness

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"time"
)

// A Provider speaks one model API.
type Provider interface {
	// Complete makes one request, and does not retry it. It calls stream with each piece of the answer's text as that
	// comes. A refusal by the provider, and a connection that fails or breaks off, is an [*APIError].
	// With an error, the response has whatever is known of the usage.
	Complete(ctx context.Context, r Request, stream func(text string)) (Response, error)
}

// An Endpoint is where a provider is reached. Nothing about it is read from the environment.
type Endpoint struct {
	BaseURL string       // "" is the provider's own
	Key     string       // "" sends none
	Client  *http.Client // nil is the default one
}

// A Request is all that a model is told.
type Request struct {
	Model     string // Model and Effort are left out of the request if they are empty
	Effort    string
	MaxOutput int // tokens; 0 leaves it to the provider, or to the adapter where the API insists
	System    string
	Tools     []ToolSpec
	Messages  []Message
	CacheKey  string // the same for all requests of a conversation
}

// A ToolSpec is a tool as a model sees it.
type ToolSpec struct {
	Name        string // the tool's wire name
	Description string
	Schema      json.RawMessage
}

// A Role says who wrote a message.
type Role string

// The roles. Two messages in a row may have the same.
const (
	User      Role = "user"
	Assistant Role = "assistant"
)

// A Message is one entry of a conversation. An assistant's calls are all answered by the next message, in order.
type Message struct {
	Role    Role         `json:"role"`
	Text    string       `json:"text,omitempty"` // behind the results, if it has both
	Calls   []ToolCall   `json:"calls,omitempty"`
	Results []ToolResult `json:"results,omitempty"`
	// Reasoning is what a provider must be sent back of an assistant's message, in its own form. It is dropped when the model changes.
	Reasoning json.RawMessage `json:"reasoning,omitempty"`
	// StaleReasoning takes the place of Reasoning once the system prompt, the tools or an earlier message have changed.
	// It is only for a provider that does not tie reasoning to those.
	StaleReasoning json.RawMessage `json:"stale_reasoning,omitempty"`
}

// A ToolCall is a model's request for a tool.
type ToolCall struct {
	ID        string `json:"id"`
	Name      string `json:"name"`
	Arguments string `json:"arguments"` // the model's own text, which need not be JSON
}

// A ToolResult answers a call.
type ToolResult struct {
	CallID string `json:"call_id"`
	Text   string `json:"text"`
	Failed bool   `json:"failed,omitempty"`
}

// A Response is a model's answer.
type Response struct {
	Message   Message
	Usage     Usage
	Truncated bool // the answer stopped at the limit on output
}

// Usage is tokens. The three kinds of input do not overlap.
type Usage struct {
	Input      int64 `json:"input,omitempty"`
	CacheRead  int64 `json:"cache_read,omitempty"`
	CacheWrite int64 `json:"cache_write,omitempty"`
	Output     int64 `json:"output,omitempty"`
}

// A Fault is why a provider gave no answer.
type Fault string

// The faults.
const (
	RateLimit Fault = "rate limit"
	Outage    Fault = "outage"   // an outage includes having no connection, and a stream that breaks off
	Login     Fault = "login"    // a key that is missing or refused, or no credit
	Overflow  Fault = "overflow" // the request does not fit the model's window
	// BadReasoning is a refusal of the reasoning that was sent back. The request may pass without it.
	BadReasoning Fault = "bad reasoning"
	Rejected     Fault = "rejected" // the request is at fault in any other way
)

// An APIError is a request that got no answer.
type APIError struct {
	Fault      Fault
	Status     int // the HTTP status, or 0
	RetryAfter time.Duration
	Message    string // in the provider's words
}

func (e *APIError) Error() string {
	if e.Status == 0 {
		return fmt.Sprintf("%s: %s", e.Fault, e.Message)
	}
	return fmt.Sprintf("%s (status %d): %s", e.Fault, e.Status, e.Message)
}
