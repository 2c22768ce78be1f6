package wire

import (
	"cmp"
	"encoding/json"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/loop/loop/runner/harness"
)

// Failed returns the error that a server reports in mid-stream, as JSON in any server's shape.
func Failed(data []byte) error {
	return parseServerError(data).apiError(0, harness.Outage)
}

// Declined returns the error for an answer that the provider's filter stopped.
func Declined(why string) error {
	return &harness.APIError{Fault: harness.Rejected, Message: "the provider stopped the answer: " + why}
}

// A serverError is an error as a server words it.
type serverError struct {
	message    string
	kind, code string
	status     int // local servers give one as the code, also in mid-stream
}

// errorJSON is an error, or what holds one.
type errorJSON struct {
	Error   json.RawMessage `json:"error"`
	Object  string          `json:"object"`
	Type    string          `json:"type"`
	Code    any             `json:"code"`
	Message string          `json:"message"`
	Detail  string          `json:"detail"`
	Details struct {
		Code string `json:"error_code"`
	} `json:"details"`
	Metadata struct {
		Raw string `json:"raw"` // what OpenRouter was told by the model's own provider
	} `json:"metadata"`
}

func (e errorJSON) wraps() bool { return len(e.Error) > 0 && string(e.Error) != "null" }

func isServerError(data []byte) bool {
	var e errorJSON
	_ = json.Unmarshal(data, &e) // A field of the wrong type leaves the others readable.
	return e.wraps() || e.Type == "error" || e.Object == "error"
}

func parseServerError(data []byte) serverError {
	var text string
	if json.Unmarshal(data, &text) == nil {
		return serverError{message: text}
	}
	var e errorJSON
	_ = json.Unmarshal(data, &e) // A body that is not JSON becomes the message.
	if e.wraps() {
		inner := parseServerError(e.Error)
		inner.message = strings.TrimSpace(inner.message + " " + e.Message)
		return inner
	}
	c := serverError{message: cmp.Or(e.Message, e.Detail, strings.TrimSpace(string(data))), kind: e.Type, code: e.Details.Code}
	c.message = strings.TrimSpace(c.message + " " + e.Metadata.Raw)
	switch code := e.Code.(type) {
	case string:
		c.code = code
	case float64:
		c.status = int(code)
	}
	return c
}

// apiError converts the error. Its fault is the fallback if neither the body nor the status names one.
func (c serverError) apiError(status int, fallback harness.Fault) *harness.APIError {
	return &harness.APIError{
		Fault:   cmp.Or(c.fault(cmp.Or(status, c.status)), fallback),
		Status:  status,
		Message: cmp.Or(c.message, http.StatusText(status), "no reason given"),
	}
}

// fault classifies the error. Words come before the status where that misleads: no credit is a 400 or a 429, and overflow can be a 500.
func (c serverError) fault(status int) harness.Fault {
	named := cmp.Or(faultsByName[c.code], faultsByName[c.kind])
	switch {
	case status >= 401 && status <= 403, named == harness.Login, c.mentions(noCredit):
		return harness.Login
	case named == harness.BadReasoning, c.mentions(badReasoning):
		return harness.BadReasoning
	case named == harness.Overflow, status == http.StatusRequestEntityTooLarge, c.mentions(neverFits):
		return harness.Overflow
	case status == http.StatusTooManyRequests, named == harness.RateLimit:
		return harness.RateLimit
	case c.mentions(tooLong):
		return harness.Overflow
	case status >= 500, status == http.StatusRequestTimeout, status == http.StatusConflict:
		return harness.Outage
	case status >= 400:
		return harness.Rejected
	}
	return named
}

func (c serverError) mentions(phrases []string) bool {
	message := strings.ToLower(c.message)
	return slices.ContainsFunc(phrases, func(p string) bool { return strings.Contains(message, p) })
}

// faultsByName has the types and codes of errors.
var faultsByName = map[string]harness.Fault{
	"authentication_error":         harness.Login,
	"permission_error":             harness.Login,
	"billing_error":                harness.Login,
	"invalid_api_key":              harness.Login,
	"insufficient_quota":           harness.Login,
	"billing_not_active":           harness.Login,
	"billing_hard_limit_reached":   harness.Login,
	"enforced_spend_limit_reached": harness.Login,
	"invalid_encrypted_content":    harness.BadReasoning,
	"rate_limit_error":             harness.RateLimit,
	"rate_limit_exceeded":          harness.RateLimit,
	"context_length_exceeded":      harness.Overflow,
	"exceed_context_size_error":    harness.Overflow,
	"request_too_large":            harness.Overflow,
	"api_error":                    harness.Outage,
	"overloaded_error":             harness.Outage,
	"timeout_error":                harness.Outage,
	"server_error":                 harness.Outage,
	"invalid_request_error":        harness.Rejected,
	"not_found_error":              harness.Rejected,
	"invalid_prompt":               harness.Rejected,
}

var (
	noCredit = []string{
		"credit balance is too low", "you have reached your specified", "you have reached your api usage limits", "enforced_spend_limit_reached",
	}
	// badReasoning has Anthropic's words for a thinking block that does not go with the request.
	badReasoning = []string{
		"invalid `signature` in `thinking` block", "invalid `data` in `redacted_thinking` block", "bound to a different conversation",
		"blocks in the latest assistant message cannot be modified",
	}
	// neverFits has the words of OpenAI's 429 for a request above a whole minute's allowance, which no wait cures.
	neverFits = []string{"request too large for"}
	tooLong   = []string{
		// Anthropic
		"prompt is too long", "exceed context limit",
		// OpenAI
		"exceeds the context window",
		// vLLM, which may also find that max_tokens has become negative
		"maximum context length", "maximum model length", "too long to fit", "must be at least 1, got -",
		// llama.cpp
		"exceeds the available context size", "context size has been exceeded", "exceed context window",
		// Ollama
		"exceeds the context length", "prompt too long",
	}
)

// retryAfter returns how long a server asks to be left alone, or 0.
func retryAfter(h http.Header, now time.Time) time.Duration {
	if d, err := time.ParseDuration(h.Get("Retry-After-Ms") + "ms"); err == nil && d > 0 {
		return d
	}
	value := h.Get("Retry-After")
	if seconds, err := strconv.ParseFloat(value, 64); err == nil && seconds > 0 {
		const year = 365 * 24 * 60 * 60
		return time.Duration(min(seconds, year) * float64(time.Second))
	}
	at, err := http.ParseTime(value)
	if err != nil {
		return 0
	}
	if theirs, err := http.ParseTime(h.Get("Date")); err == nil { // The server's clock may differ from ours.
		now = theirs
	}
	return max(at.Sub(now), 0)
}
