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
	tries       = 3
	longestWait = 20 * time.Second // for a rate limit to end; a longer one is the caller's to know of
	patience    = time.Minute      // for one answer
	largest     = 32 << 20         // bytes of one answer
)

type transport struct {
	origin        *url.URL
	scheme, token string
	next          http.RoundTripper
}

// Client returns one that speaks only to the origin of api, where it gives the token under an authorisation scheme.
// Whatever goes wrong is a [*forge.Error].
func Client(api, scheme, token string) *http.Client {
	origin, err := url.Parse(api)
	if err != nil {
		origin = &url.URL{}
	}
	return &http.Client{
		Transport: transport{origin, scheme, token, http.DefaultTransport},
		CheckRedirect: func(r *http.Request, before []*http.Request) error {
			if len(before) > 5 || r.Method != before[0].Method { // a write would become a read, and seem to have worked
				return &forge.Error{Code: forge.Failed, Message: origin.Host + " redirects the request; if the repository has moved, correct the remote's address"}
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
		defer r.Body.Close() // each try has a copy
	}
	if r.URL.Scheme != t.origin.Scheme || r.URL.Host != t.origin.Host {
		return nil, &forge.Error{Code: forge.Denied, Message: fmt.Sprintf("%s redirects to %s://%.100s, which is not followed; if the forge is there, correct its address", t.origin.Host, r.URL.Scheme, r.URL.Host)}
	}
	reads := r.Method == http.MethodGet || r.Context().Value(queryKey{}) != nil
	for try := 1; ; try++ {
		answer, fault := t.exchange(r)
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
		if !again || try == tries || wait > longestWait || !Sleep(r.Context(), wait) {
			return nil, fault
		}
	}
}

// exchange sends a request once, and reads all of the answer.
func (t transport) exchange(original *http.Request) (*http.Response, *forge.Error) {
	ctx, cancel := context.WithTimeout(original.Context(), patience)
	defer cancel()
	var connected atomic.Bool
	r := original.Clone(httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{GotConn: func(httptrace.GotConnInfo) { connected.Store(true) }}))
	if r.GetBody != nil {
		r.Body, _ = r.GetBody() // the SDKs' are in memory
	}
	r.Header.Set("User-Agent", "loop")
	if t.token != "" {
		r.Header.Set("Authorization", t.scheme+" "+t.token)
	}
	var body []byte
	answer, err := t.next.RoundTrip(r)
	if err == nil {
		defer answer.Body.Close()
		body, err = io.ReadAll(io.LimitReader(answer.Body, largest+1))
		if len(body) > largest {
			err = fmt.Errorf("it is larger than %d MB", largest>>20)
		}
	}
	switch {
	case err != nil && !connected.Load():
		return nil, &forge.Error{Code: forge.Failed, Message: fmt.Sprintf("%s cannot be reached: %v", r.URL.Host, err)}
	case err != nil:
		return nil, &forge.Error{Code: forge.Unknown, Message: fmt.Sprintf("the answer of %s was lost: %v", r.URL.Host, err)}
	case answer.StatusCode >= http.StatusBadRequest:
		return nil, refusal(r, answer, body)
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

// Read returns what an SDK's error says of a read.
func Read(err error) error { return own(err, forge.Failed) }

// Wrote returns what an SDK's error says of a write. One that is not this package's, such as an
// answer that cannot be decoded or a context that has ended, leaves the outcome open.
func Wrote(err error) error { return own(err, forge.Unknown) }

func own(err error, otherwise forge.Code) error {
	if fault, ok := errors.AsType[*forge.Error](err); ok {
		return fault
	} else if err != nil {
		return &forge.Error{Code: otherwise, Message: fmt.Sprintf("the forge gave no answer that can be read: %.300v", err)}
	}
	return nil
}
