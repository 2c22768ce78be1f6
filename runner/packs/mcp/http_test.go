package mcp_test

import (
	"context"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/loop/loop/runner/tool"
)

func TestHeadersComeFromVariables(t *testing.T) {
	handler := handlerOf(newServer(), false)
	s := hosting(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "Bearer sesame" || r.Header.Get("X-Team") != "blue" {
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		handler.ServeHTTP(w, r)
	}))
	wantIn(t, refusal(t, s), "Unauthorized")

	s.Headers = map[string]string{"authorization": "THE_TOKEN", "X-Team": "THE_TEAM"}
	t.Setenv("THE_TEAM", "blue")
	wantIn(t, refusal(t, s), "the header authorization needs the name of a variable that is set")
	for _, value := range []string{"sesame\n", "Bearer sesame"} {
		t.Setenv("THE_TOKEN", value)
		want(t, call(t, grant(t, alone(t, s), "mcp"), "echo", `{"text": "in"}`), "", "in")
	}
}

func TestRedirectsStayWithinTheOrigin(t *testing.T) {
	elsewhere := hosting(t, http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("another origin was reached") }))
	routes := http.NewServeMux()
	routes.Handle("/new", handlerOf(newServer(), false))
	routes.Handle("/old", http.RedirectHandler("/new", http.StatusTemporaryRedirect))
	routes.Handle("/away", http.RedirectHandler(elsewhere.URL, http.StatusTemporaryRedirect))
	moved := hosting(t, routes)
	away := moved
	moved.URL += "/old"
	away.URL += "/away"
	want(t, call(t, grant(t, alone(t, moved), "mcp"), "echo", `{"text": "here"}`), "", "here")
	wantIn(t, refusal(t, away), " origin")
}

func TestALostSessionIsBegunAgain(t *testing.T) {
	var handler atomic.Value
	handler.Store(handlerOf(newServer(), false))
	s := hosting(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { handler.Load().(http.Handler).ServeHTTP(w, r) }))
	set := grant(t, alone(t, s), "mcp")
	handler.Store(handlerOf(newServer(), false))
	want(t, call(t, set, "echo", ""), tool.Unknown, "session not found")
	want(t, call(t, set, "echo", `{"text": "back"}`), "", "back")
}

func TestACallThatIsCutOffIsNotRepeated(t *testing.T) {
	var cut atomic.Int64
	handler := handlerOf(newServer(), true)
	set := grant(t, alone(t, hosting(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Mcp-Name") == "pid" {
			cut.Add(1)
			panic(http.ErrAbortHandler)
		}
		handler.ServeHTTP(w, r)
	}))), "mcp")
	want(t, call(t, set, "pid", ""), tool.Unknown, "may have taken effect")
	want(t, call(t, set, "echo", `{"text": "back"}`), "", "back")
	if cut.Load() != 1 {
		t.Errorf("it was sent %d times", cut.Load())
	}
}

func TestAResponseIsBounded(t *testing.T) {
	server := blankServer()
	addFixed(server, "flood", anyObject, says(strings.Repeat("x", 17<<20)), nil)
	want(t, call(t, grant(t, alone(t, hosting(t, handlerOf(server, true))), "mcp"), "flood", ""), tool.Unknown, "cut off")
}

func TestCancellingAndClosingEndACall(t *testing.T) {
	begun := make(chan bool)
	ended := make(chan bool, 2)
	sessionDeleted := make(chan struct{})
	server := blankServer()
	add(server, "wait", func(ctx context.Context, _ string) string {
		begun <- true
		select {
		case <-ctx.Done():
		case <-sessionDeleted: // The server would hold up the request that deletes the session until this returns.
		case <-t.Context().Done():
		}
		ended <- true
		return ""
	})
	handler := handlerOf(server, false)
	r := alone(t, hosting(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodDelete {
			close(sessionDeleted)
		}
		handler.ServeHTTP(w, r)
	})))
	set := grant(t, r, "mcp")

	ctx, cancel := context.WithCancel(t.Context())
	go func() {
		<-begun
		cancel()
		<-begun
		_ = r.Close()
	}()
	want(t, set.Call(ctx, "mcp_s_wait", tool.Call{}), tool.Failed, "may have acted already")
	<-ended
	want(t, call(t, set, "wait", ""), tool.Unknown, "the pack is closed")
}
