package wire

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/loop/loop/runner/forge"
)

// statusError reads an answer of 400 or above.
func statusError(r *http.Request, answer *http.Response, body []byte) *forge.Error {
	said := reason(body)
	message := fmt.Sprintf("%s answers %d to %s %s: %.500s", r.URL.Host, answer.StatusCode, r.Method, r.URL.Path, said)
	e := &forge.Error{Code: forge.Invalid, Message: strings.TrimSuffix(message, ": ")}
	limited := answer.Header.Get("X-Ratelimit-Remaining") == "0" || answer.Header.Get("Retry-After") != "" ||
		strings.Contains(strings.ToLower(said), "rate limit")
	switch status := answer.StatusCode; {
	case status == http.StatusTooManyRequests, status == http.StatusForbidden && limited:
		return RateLimitError(r.URL.Host, answer.Header)
	case status == http.StatusUnauthorized:
		e.Code = forge.Denied
		e.Message += "; it needs a token that is valid there"
	case status == http.StatusForbidden, status == http.StatusLocked:
		e.Code = forge.Denied
		e.Message += "; check what the token may do"
	case status == http.StatusNotFound, status == http.StatusGone:
		e.Code = forge.NotFound
		e.Message += "; it does not exist, or the token may not see it"
	case status == http.StatusConflict, status == http.StatusMethodNotAllowed, status == http.StatusPreconditionFailed:
		e.Code = forge.Conflict
	case status >= http.StatusInternalServerError: // A gateway may have given up on a server that went on.
		e.Code = forge.Unknown
	}
	return e
}

// reason returns the messages in a body. A page of HTML has none.
func reason(body []byte) string {
	var said struct {
		Message string
		Errors  []any
	}
	_ = json.Unmarshal(body, &said)
	parts := []string{said.Message}
	for _, detail := range said.Errors {
		if object, ok := detail.(map[string]any); ok && object["message"] != nil {
			detail = object["message"]
		} else if ok {
			detail = fmt.Sprint(object["field"], " is ", object["code"])
		}
		parts = append(parts, fmt.Sprint(detail))
	}
	return strings.Join(strings.Fields(strings.Join(parts, ": ")), " ")
}

// RateLimitError returns the error for a rate limit. Where the headers do not say when that ends, it is in a minute.
func RateLimitError(host string, h http.Header) *forge.Error {
	reset := time.Now().Add(time.Minute)
	if seconds, err := strconv.ParseInt(h.Get("Retry-After"), 10, 32); err == nil {
		reset = time.Now().Add(time.Duration(seconds) * time.Second)
	} else if at, err := http.ParseTime(h.Get("Retry-After")); err == nil {
		reset = at
	} else if epoch, err := strconv.ParseInt(h.Get("X-Ratelimit-Reset"), 10, 64); err == nil && h.Get("X-Ratelimit-Remaining") == "0" {
		reset = time.Unix(epoch, 0)
	}
	message := fmt.Sprintf("the rate limit of %s is reached; try again after %s UTC", host, reset.UTC().Format(time.DateTime))
	return &forge.Error{Code: forge.RateLimited, Reset: reset, Message: message}
}

// PendingReviewError returns the error for a review by someone who has a pending one.
func PendingReviewError(number int) *forge.Error {
	message := fmt.Sprintf("the token's owner has a pending review of pull request %d, so nothing was sent; "+
		"it is their draft, or is left from a review that failed, and they must submit or delete it on the forge", number)
	return &forge.Error{Code: forge.Conflict, Message: message}
}
