// Package wire is the HTTP under every adapter. It holds the token, so that no SDK can send it astray,
// and reads refusals, which the SDKs each lose some part of.
//
// It knows no path of any API.
package wire

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptrace"
	"net/url"
	"strings"
	"sync/atomic"
	"time"

	"github.com/loop/loop/runner/forge"
)

const (
	maxTries         = 3
	maxRetryWait     = 20 * time.Second // A rate limit that lasts longer is reported to the caller.
	requestTimeout   = time.Minute
	maxResponseBytes = 32 << 20
)

type transport struct {
	origin        *url.URL
	scheme, token string
	next          http.RoundTripper
}

// Client returns a client that speaks only to the origin of api, where it gives the token under an authorisation scheme.
// Whatever goes wrong is a [*forge.Error].
func Client(api, scheme, token string) *http.Client {
	origin, err := url.Parse(api)
	if err != nil {
		origin = &url.URL{}
	}
	return &http.Client{
		Transport: transport{origin, scheme, token, http.DefaultTransport},
		CheckRedirect: func(r *http.Request, before []*http.Request) error {
			if len(before) > 5 || r.Method != before[0].Method { // A redirected write would become a read, and seem to have worked.
				message := origin.Host + " redirects the request; if the repository has moved, correct the remote's address"
				return &forge.Error{Code: forge.Failed, Message: message}
			}
			return nil
		},
	}
}

type queryKey struct{}

// Query returns a context whose requests only read, whatever their method.
func Query(ctx context.Context) context.Context { return context.WithValue(ctx, queryKey{}, true) }

func (t transport) RoundTrip(r *http.Request) (*http.Response, error) {
	if r.Body != nil {
		defer r.Body.Close() // Each try sends its own copy of the body.
	}
	if r.URL.Scheme != t.origin.Scheme || r.URL.Host != t.origin.Host {
		message := fmt.Sprintf("%s redirects to %s://%.100s, which is not followed; if the forge is there, correct its address",
			t.origin.Host, r.URL.Scheme, r.URL.Host)
		return nil, &forge.Error{Code: forge.Denied, Message: message}
	}
	reads := r.Method == http.MethodGet || r.Context().Value(queryKey{}) != nil
	for try := 1; ; try++ {
		answer, fault := t.send(r)
		if fault == nil {
			return answer, nil
		}
		if t.token != "" {
			fault.Message = strings.ReplaceAll(fault.Message, t.token, "[redacted]")
		}
		wait := time.Until(fault.Reset)
		again := fault.Code == forge.RateLimited
		if fault.Code == forge.Unknown && reads {
			fault.Code = forge.Failed
			wait = time.Duration(try) * 200 * time.Millisecond
			again = true
		}
		if !again || try == maxTries || wait > maxRetryWait {
			return nil, fault
		}
		if slept := Sleep(r.Context(), wait); !slept {
			return nil, fault
		}
	}
}

// send sends a request once, and reads all of the answer.
func (t transport) send(original *http.Request) (*http.Response, *forge.Error) {
	ctx, cancel := context.WithTimeout(original.Context(), requestTimeout)
	defer cancel()
	var connected atomic.Bool
	r := original.Clone(httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{GotConn: func(httptrace.GotConnInfo) { connected.Store(true) }}))
	if r.GetBody != nil {
		r.Body, _ = r.GetBody() // The SDKs keep their bodies in memory, so this cannot fail.
	}
	r.Header.Set("User-Agent", "loop")
	if t.token != "" {
		r.Header.Set("Authorization", t.scheme+" "+t.token)
	}
	var body []byte
	answer, err := t.next.RoundTrip(r)
	if err == nil {
		defer answer.Body.Close()
		body, err = io.ReadAll(io.LimitReader(answer.Body, maxResponseBytes+1))
		if len(body) > maxResponseBytes {
			err = fmt.Errorf("it is larger than %d MB", maxResponseBytes>>20)
		}
	}
	switch {
	case err != nil && !connected.Load():
		return nil, &forge.Error{Code: forge.Failed, Message: fmt.Sprintf("%s cannot be reached: %v", r.URL.Host, err)}
	case err != nil:
		return nil, &forge.Error{Code: forge.Unknown, Message: fmt.Sprintf("the answer of %s was lost: %v", r.URL.Host, err)}
	case answer.StatusCode >= http.StatusBadRequest:
		return nil, statusError(r, answer, body)
	}
	answer.Body = io.NopCloser(bytes.NewReader(body))
	answer.Request = original
	return answer, nil
}

// Sleep waits, and reports whether ctx has lasted. It does not begin a wait that ctx cannot outlast.
func Sleep(ctx context.Context, d time.Duration) bool {
	if end, limited := ctx.Deadline(); limited && time.Until(end) < d {
		return false
	}
	select {
	case <-time.After(d):
		return ctx.Err() == nil
	case <-ctx.Done():
		return false
	}
}

// ReadError returns what an SDK's error says of a read.
func ReadError(err error) error { return toForgeError(err, forge.Failed) }

// WriteError returns what an SDK's error says of a write. One that is not this package's, such as an
// answer that cannot be decoded or a context that has ended, leaves the outcome open.
func WriteError(err error) error { return toForgeError(err, forge.Unknown) }

func toForgeError(err error, otherwise forge.Code) error {
	if fault, ok := errors.AsType[*forge.Error](err); ok {
		return fault
	}
	if err != nil {
		return &forge.Error{Code: otherwise, Message: fmt.Sprintf("the forge gave no answer that can be read: %.300v", err)}
	}
	return nil
}
