package wire

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/loop/loop/runner/harness"
)

func TestFaults(t *testing.T) {
	anthropic := func(kind, message string) string {
		return `{"type":"error","error":{"type":"` + kind + `","message":"` + message + `"},"request_id":"req_1"}`
	}
	openai := func(kind, code, message string) string {
		return `{"error":{"message":"` + message + `","type":"` + kind + `","param":null,"code":"` + code + `"}}`
	}
	const invalid = "invalid_request_error"
	for _, c := range []struct {
		status int
		body   string
		want   harness.Fault
	}{
		{400, anthropic(invalid, "prompt is too long: 210000 tokens > 200000 maximum"), harness.Overflow},
		{400, anthropic(invalid, "input length and `max_tokens` exceed context limit: 190000 + 32000 > 200000"), harness.Overflow},
		{400, anthropic(invalid, "Your credit balance is too low to access the Anthropic API."), harness.Login},
		{400, anthropic(invalid, "You have reached your specified workspace API usage limits."), harness.Login},
		{400, anthropic(invalid, "model: Field required"), harness.Rejected},
		{402, anthropic("billing_error", "pay"), harness.Login},
		{403, anthropic("permission_error", "no"), harness.Login},
		{404, anthropic("not_found_error", "model: x"), harness.Rejected},
		{413, anthropic("request_too_large", "Request exceeds the maximum size"), harness.Overflow},
		{429, anthropic("rate_limit_error", "Reduce the prompt length or the maximum tokens requested"), harness.RateLimit},
		{429, `{"type":"error","error":{"type":"rate_limit_error","message":"Paused.","details":{"error_code":"enforced_spend_limit_reached"}}}`, harness.Login},
		{429, `{"type":"error","error":{"type":"rate_limit_error","message":"Wait.","details":{"error_code":"some_other_limit"}}}`, harness.RateLimit},
		{400, anthropic(invalid, "messages.1.content.0: Invalid `signature` in `thinking` block. The block is bound to a different conversation."), harness.BadReasoning},
		{400, `{"error":{"code":400,"message":"Provider returned error","metadata":{"raw":"` + "Invalid `signature` in `thinking` block" + `"}}}`, harness.BadReasoning},
		{504, anthropic("timeout_error", "late"), harness.Outage},
		{0, anthropic("rate_limit_error", "wait"), harness.RateLimit},
		{0, anthropic(invalid, "bad"), harness.Rejected},

		{429, openai("insufficient_quota", "insufficient_quota", "You exceeded your current quota"), harness.Login},
		{429, openai("tokens", "rate_limit_exceeded", "Rate limit reached for m on tokens per min"), harness.RateLimit},
		{429, openai("tokens", "rate_limit_exceeded", "Request too large for m on tokens per min"), harness.Overflow},
		{401, openai(invalid, "invalid_api_key", "Incorrect API key provided"), harness.Login},
		{0, openai(invalid, "context_length_exceeded", "Your input exceeds the context window of this model."), harness.Overflow},
		{0, openai("server_error", "", "sorry"), harness.Outage},

		{400, `{"object":"error","message":"This model's maximum context length is 8192 tokens.","type":"BadRequestError","code":400}`, harness.Overflow},
		{400, `{"error":{"message":"The prompt (9000) is longer than the maximum model length of 8192","code":400}}`, harness.Overflow},
		{400, `{"object":"error","message":"max_tokens must be at least 1, got -186.","code":400}`, harness.Overflow},
		{401, `{"error":"Unauthorized"}`, harness.Login},
		{404, `{"detail":"Not Found"}`, harness.Rejected},

		{500, `{"error":{"code":500,"message":"no room","type":"exceed_context_size_error","n_ctx":256}}`, harness.Overflow},
		{500, `{"error":{"code":500,"message":"Context size has been exceeded.","type":"server_error"}}`, harness.Overflow},
		{503, `{"error":{"code":503,"message":"Loading model","type":"unavailable_error"}}`, harness.Outage},

		{400, `{"error":"prompt too long; exceeded max context length by 9 tokens"}`, harness.Overflow},
		{500, `{"error":"the input length exceeds the context length"}`, harness.Overflow},
		{400, `{"error":{"message":"m does not support tools","type":"api_error","param":null,"code":null}}`, harness.Rejected},
		{408, `{"error":"Timeout","message":"try again"}`, harness.Outage},
	} {
		got := parseServerError([]byte(c.body)).apiError(c.status, "")
		if got.Fault != c.want || strings.Contains(got.Message, "{") {
			t.Errorf("%d %s\ngives %v, want %s and the message alone", c.status, c.body, got, c.want)
		}
	}
}

func TestRetryAfter(t *testing.T) {
	now := time.Date(2030, 1, 1, 12, 0, 0, 0, time.UTC)
	date := func(d time.Duration) []string { return []string{now.Add(d).Format(http.TimeFormat)} }
	for _, c := range []struct {
		header http.Header
		want   time.Duration
	}{
		{http.Header{}, 0},
		{http.Header{"Retry-After": {"30"}}, 30 * time.Second},
		{http.Header{"Retry-After": {"0.5"}}, 500 * time.Millisecond},
		{http.Header{"Retry-After": {"1"}, "Retry-After-Ms": {"250"}}, 250 * time.Millisecond},
		{http.Header{"Retry-After": {"1"}, "Retry-After-Ms": {"soon"}}, time.Second},
		{http.Header{"Retry-After": date(time.Minute)}, time.Minute},
		{http.Header{"Retry-After": date(time.Minute), "Date": date(-time.Minute)}, 2 * time.Minute},
		{http.Header{"Retry-After": date(-time.Minute)}, 0},
		{http.Header{"Retry-After": {"-1"}}, 0},
		{http.Header{"Retry-After": {"NaN"}}, 0},
		{http.Header{"Retry-After": {"1e30"}}, 365 * 24 * time.Hour},
	} {
		if got := retryAfter(c.header, now); got != c.want {
			t.Errorf("%v gives %v, want %v", c.header, got, c.want)
		}
	}
}
