// Package wire is what the providers share: one exchange over HTTP, its stream of events, the meaning of
// an error, and a history that an API will take. It knows no SDK, and reads nothing from the environment.
//
// An SDK builds the request, but the answer is read here. The SDKs' own readers hide pings, which are a
// sign of life, and between them lose Retry-After and several shapes of error.
package wire

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"
	"unicode"

	"github.com/loop/loop/runner/harness"
)

const (
	maxEventBytes     = 32 << 20 // One event may repeat the whole answer.
	maxErrorBodyBytes = 64 << 10
)

// A Doer is the HTTP client that an SDK is given.
type Doer interface {
	Do(*http.Request) (*http.Response, error)
}

// A Decoder folds one API's events into an answer.
type Decoder interface {
	// Decode takes an event's data, and returns the text that it adds. At the last event, the error is [io.EOF].
	Decode(data []byte) (text string, err error)
	// Answer returns what has come so far.
	Answer() Answer
}

// Complete is [harness.Provider.Complete]. send makes the request through the Doer, and leaves the response alone.
func Complete(ctx context.Context, e harness.Endpoint, send func(Doer) error, d Decoder, stream func(string)) (harness.Response, error) {
	if strings.ContainsFunc(e.Key, unicode.IsControl) {
		return harness.Response{}, &harness.APIError{Fault: harness.Login, Message: "the key holds a line break or another control character"}
	}
	if stream == nil {
		stream = func(string) {}
	}
	x := exchange{client: *cmp.Or(e.Client, http.DefaultClient)}
	err := x.run(send, d, stream)
	answer := d.Answer()
	switch {
	case err == nil && answer.Whole:
		return answer.response(), nil
	case ctx.Err() != nil:
		return harness.Response{Usage: answer.Usage}, ctx.Err()
	}
	if err == nil {
		err = errors.New("the stream ended before the answer did")
	}
	return harness.Response{Usage: answer.Usage}, x.failure(err, e.Key)
}

// An exchange is one request and its response.
type exchange struct {
	client   http.Client
	sent     bool
	response *http.Response
}

// Do follows no redirect: net/http would hand the prompt, and some kinds of key, to whichever host it names.
// The response stays here, and the SDK gets an empty one.
func (x *exchange) Do(r *http.Request) (*http.Response, error) {
	if r.URL.Host == "" || r.URL.Scheme != "http" && r.URL.Scheme != "https" {
		return nil, errors.New("the base URL must start with http:// or https:// and a host")
	}
	x.client.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	x.sent = true
	response, err := x.client.Do(r)
	if err != nil {
		return nil, err
	}
	x.response = response
	return &http.Response{StatusCode: http.StatusOK, Header: http.Header{}, Body: http.NoBody, Request: r}, nil
}

func (x *exchange) run(send func(Doer) error, d Decoder, stream func(string)) error {
	err := send(x)
	if x.response == nil {
		return err
	}
	defer x.response.Body.Close()
	switch status := x.response.StatusCode; {
	case status >= 400:
		body, _ := io.ReadAll(io.LimitReader(x.response.Body, maxErrorBodyBytes)) // The status is enough if the body cannot be read.
		return parseServerError(body).apiError(status, harness.Rejected)
	case status >= 300:
		message := fmt.Sprintf("the server redirects to %q, and no redirect is followed: correct the base URL", x.response.Header.Get("Location"))
		return &harness.APIError{Fault: harness.Rejected, Status: status, Message: message}
	}
	return readEvents(x.response.Body, d, stream)
}

// readEvents reads server-sent events. In these APIs each has one line of data, which names its type.
func readEvents(body io.Reader, d Decoder, stream func(string)) error {
	lines := bufio.NewScanner(body)
	lines.Buffer(nil, maxEventBytes)
	var other []byte // This collects a body that is not an event stream.
	streaming := false
	for lines.Scan() {
		field, data, _ := bytes.Cut(lines.Bytes(), []byte(":"))
		data = bytes.TrimSpace(data)
		switch name := string(field); {
		case len(lines.Bytes()) == 0:
		case name == "event", name == "id", name == "retry":
			streaming = true
		case name == "", name == "data" && len(data) == 0:
			stream("")
		case name == "error", name == "data" && isServerError(data): // llama.cpp sent a field "error" until late 2025.
			return Failed(data)
		case name == "data":
			streaming = true
			text, err := d.Decode(data)
			stream(text)
			if errors.Is(err, io.EOF) {
				return nil
			}
			if err != nil {
				return fmt.Errorf("an event cannot be read: %w", err)
			}
		case len(other) < maxErrorBodyBytes:
			other = append(append(other, lines.Bytes()...), '\n')
		}
	}
	if err := lines.Err(); err != nil {
		return fmt.Errorf("the stream broke off: %w", err)
	}
	if streaming || len(other) == 0 {
		return nil
	}
	c := parseServerError(other)
	if !isServerError(other) {
		c = serverError{message: "the answer is not a stream of events; is the base URL right? It starts: " + c.message}
	}
	return c.apiError(0, harness.Rejected)
}

// failure gives err its fault, and makes its message fit to show.
func (x *exchange) failure(err error, key string) *harness.APIError {
	failure, ok := errors.AsType[*harness.APIError](err)
	switch {
	case ok:
	case x.sent:
		failure = &harness.APIError{Fault: harness.Outage, Message: err.Error()}
	default:
		failure = &harness.APIError{Fault: harness.Rejected, Message: err.Error()}
	}
	if x.response != nil {
		failure.RetryAfter = retryAfter(x.response.Header, time.Now())
	}
	failure.Message = sanitizeMessage(failure.Message, key)
	return failure
}

// sanitizeMessage returns one short line, without the key.
func sanitizeMessage(message, key string) string {
	const (
		minKeyBytes = 12 // A local server's key is often a plain word, which must stay readable.
		maxBytes    = 1000
	)
	if len(key) >= minKeyBytes {
		message = strings.ReplaceAll(message, key, "[key]")
	}
	message = strings.Join(strings.FieldsFunc(message, func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) }), " ")
	if len(message) > maxBytes {
		message = strings.ToValidUTF8(message[:maxBytes], "") + "…"
	}
	return message
}
