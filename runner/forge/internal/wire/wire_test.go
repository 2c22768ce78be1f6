package wire_test

import (
	"errors"
	"fmt"
	"io"
	"log"
	"maps"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/loop/loop/runner/forge"
	"github.com/loop/loop/runner/forge/internal/wire"
)

const token = "a-token-0123456789"

// serve answers the nth request, counted from 1.
func serve(t *testing.T, handle func(w http.ResponseWriter, r *http.Request, n int64)) (string, *atomic.Int64) {
	t.Helper()
	var count atomic.Int64
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { handle(w, r, count.Add(1)) }))
	t.Cleanup(server.Close)
	return server.URL, &count
}

func send(t *testing.T, method, url string) (string, error) {
	t.Helper()
	r, _ := http.NewRequestWithContext(t.Context(), method, url, strings.NewReader("text"))
	answer, err := wire.Client(url, "Bearer", token).Do(r)
	if err != nil {
		return "", wire.WriteError(err)
	}
	defer answer.Body.Close()
	body, err := io.ReadAll(answer.Body)
	return string(body), err
}

func echo(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	fmt.Fprintf(w, "%s %s %s", r.Method, r.Header.Get("Authorization"), body)
}

func TestARedirectIsFollowedOnlyOnTheForgeAndAsTheSameRequest(t *testing.T) {
	elsewhere, reached := serve(t, func(http.ResponseWriter, *http.Request, int64) {})
	for _, c := range []struct {
		to     string
		status int
		want   forge.Code
	}{{"/moved", 307, ""}, {"/moved", 301, forge.Failed}, {elsewhere, 307, forge.Denied}, {"/", 307, forge.Failed}} {
		url, _ := serve(t, func(w http.ResponseWriter, r *http.Request, _ int64) {
			if r.URL.Path == "/moved" {
				echo(w, r)
			} else {
				http.Redirect(w, r, c.to, c.status)
			}
		})
		if got, err := send(t, http.MethodPost, url); forge.CodeOf(err) != c.want || err == nil && got != "POST Bearer "+token+" text" {
			t.Errorf("%v: got %q, %v", c, got, err)
		}
	}
	if reached.Load() > 0 {
		t.Error("the other host was reached")
	}
}

func TestAShortRateLimitIsWaitedOutAndALongOneSaysWhenItEnds(t *testing.T) {
	url, count := serve(t, func(w http.ResponseWriter, r *http.Request, n int64) {
		if n > 1 {
			echo(w, r)
			return
		}
		w.Header().Set("Retry-After", "0")
		w.WriteHeader(http.StatusTooManyRequests)
	})
	if got, err := send(t, http.MethodPost, url); !strings.HasSuffix(got, " text") || count.Load() != 2 {
		t.Errorf("got %q, %v, in %d requests", got, err, count.Load())
	}

	reset := time.Now().Add(time.Hour).Truncate(time.Second)
	for _, headers := range []http.Header{
		{"X-Ratelimit-Remaining": {"0"}, "X-Ratelimit-Reset": {fmt.Sprint(reset.Unix())}},
		{"Retry-After": {reset.UTC().Format(http.TimeFormat)}},
	} {
		url, count = serve(t, func(w http.ResponseWriter, _ *http.Request, _ int64) {
			maps.Copy(w.Header(), headers)
			w.WriteHeader(http.StatusForbidden)
		})
		_, err := send(t, http.MethodGet, url)
		if e, _ := errors.AsType[*forge.Error](err); e == nil || e.Code != forge.RateLimited || !e.Reset.Equal(reset) || count.Load() != 1 {
			t.Errorf("%v: got %#v, in %d requests", headers, err, count.Load())
		}
	}
}

func TestOnlyAReadIsRepeatedAfterAFaultOfTheServer(t *testing.T) {
	for method, want := range map[string]forge.Code{http.MethodGet: "", http.MethodPost: forge.Unknown} {
		url, _ := serve(t, func(w http.ResponseWriter, _ *http.Request, n int64) {
			if n == 1 {
				w.WriteHeader(http.StatusBadGateway)
			}
		})
		if _, err := send(t, method, url); forge.CodeOf(err) != want {
			t.Errorf("%s: got %v", method, err)
		}
	}
}

func TestAWriteThatReachedNobodyHasFailed(t *testing.T) {
	server := httptest.NewUnstartedServer(nil)
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	server.StartTLS() // Nobody trusts its certificate.
	defer server.Close()
	if _, err := send(t, http.MethodPost, server.URL); forge.CodeOf(err) != forge.Failed || !strings.Contains(err.Error(), "cannot be reached") {
		t.Errorf("got %v", err)
	}
}

func TestARefusalHasTheForgesReasonAndNoToken(t *testing.T) {
	url, _ := serve(t, func(w http.ResponseWriter, r *http.Request, _ int64) {
		w.WriteHeader(http.StatusUnprocessableEntity)
		fmt.Fprintf(w, `{"message": "No\n%s", "errors": [{"field": "head", "code": "invalid"}, {"message": "too long"}, "plain"]}`, r.Header.Get("Authorization"))
	})
	if _, err := send(t, http.MethodPost, url); forge.CodeOf(err) != forge.Invalid || !strings.HasSuffix(err.Error(), "No Bearer [redacted]: head is invalid: too long: plain") {
		t.Errorf("got %v", err)
	}
}

func TestAListWithoutEndIsAnError(t *testing.T) {
	endless := func(page int) ([]int, bool, error) { return []int{page}, true, nil }
	even := func(n int) (int, bool) { return n, n%2 == 0 }
	if got, err := wire.Pages(2, endless, even); fmt.Sprint(got) != "[2 4]" || err != nil {
		t.Errorf("got %v, %v", got, err)
	}
	if got, err := wire.Pages(0, endless, even); got != nil || err == nil {
		t.Errorf("got %v, %v", got, err)
	}
}
