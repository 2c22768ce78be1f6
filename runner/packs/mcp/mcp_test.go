package mcp_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/loop/loop/runner/packs/mcp"
	"github.com/loop/loop/runner/tool"
)

func overEachTransport(t *testing.T, test func(*testing.T, mcp.Server)) {
	t.Helper()
	t.Run("stdio", func(t *testing.T) { test(t, playing(t, "server")) })
	t.Run("HTTP", func(t *testing.T) { test(t, hosting(t, handlerOf(newServer(), false))) })
	t.Run("stateless HTTP", func(t *testing.T) { test(t, hosting(t, handlerOf(newServer(), true))) })
}

func TestCalls(t *testing.T) {
	overEachTransport(t, func(t *testing.T, s mcp.Server) { //nolint:thelper // it is the test
		set := grant(t, alone(t, s), "mcp/s")
		echo, _ := set.Find("mcp/s_echo")
		if echo.Capability != "mcp/s" || echo.Effect != tool.External || echo.Description != "the tool echo" {
			t.Errorf("registered as %+v", echo)
		}
		if got := call(t, set, "echo", `{"text": "hi"}`); got != (tool.Result{Text: "hi", Untrusted: "mcp/s_echo"}) {
			t.Errorf("got %+v", got)
		}
		want(t, call(t, set, "fail", ""), tool.Failed, "no such row")
		want(t, call(t, set, "refuse", ""), tool.Invalid, "not on Sundays")
		want(t, call(t, set, "structured", ""), "", `{"n":1}`)
		want(t, call(t, set, "mixed", ""), "", "words\n[3 bytes of image/png are left out]\n[a link to test://a]\nembedded\n[2 bytes of data are left out]")
		for _, malformed := range []string{`{`, `[]`, `{"more": 1}`} {
			want(t, call(t, set, "mixed", malformed), tool.Invalid, "the arguments")
		}
	})
}

func TestCallsRunSideBySideOnOneServer(t *testing.T) {
	overEachTransport(t, func(t *testing.T, s mcp.Server) { //nolint:thelper // it is the test
		r := alone(t, s)
		var callers sync.WaitGroup
		for i := range crowd {
			callers.Go(func() {
				set, err := r.Grant(t.Context(), tool.Grants{"mcp"})
				if got := call(t, set, "meet", fmt.Sprintf(`{"text": "%d"}`, i)); got.Text != fmt.Sprint(i) {
					t.Errorf("call %d: %s, %v", i, got, err)
				}
			})
		}
		callers.Wait()
	})
}

func TestOnlyAGrantedServerStarts(t *testing.T) {
	servers := map[string]mcp.Server{"s": playing(t, "server"), "s2": playing(t, "server")}
	started := func(name string) bool {
		_, err := os.Stat(filepath.Join(servers[name].Dir, "started"))
		return err == nil
	}
	r := load(t, servers)
	_, err := r.Grant(t.Context(), tool.Grants{"mcp/s", "mcp/t"})
	wantIn(t, fmt.Sprint(err), "use one of mcp/s, mcp/s2")
	grant(t, r)
	if r.Check(tool.Grants{"mcp"}) != nil || started("s") {
		t.Fatal("a server started before it was granted")
	}
	set := grant(t, r, "mcp/s_echo")
	want(t, call(t, set, "echo", ""), "", "")
	want(t, call(t, set, "pid", ""), tool.Denied, "no tool")
	if !started("s") || started("s2") {
		t.Errorf("started: s %t, s2 %t", started("s"), started("s2"))
	}
}

func TestSelection(t *testing.T) {
	s := hosting(t, handlerOf(newServer(), false))
	s.Tools = []string{"pid", "echo"}
	if set := grant(t, alone(t, s), "mcp"); len(set.Tools()) != 2 || call(t, set, "pid", "").Code != "" || call(t, set, "env", "").Code != tool.Denied {
		t.Errorf("got %+v", set.Tools())
	}
	s.Tools = []string{"ecko"}
	wantIn(t, refusal(t, s), `mcp/s: the server has no tool "ecko"; select from die, echo, env`)
}

func TestEachToolGetsALegalIDOfItsOwn(t *testing.T) {
	long := strings.Repeat("x", 100)
	names := []string{"a_b", "a.b", "a b", "files/read", "größe", long + "1", long + "2"}
	server := blankServer()
	for _, name := range names {
		add(server, name, func(context.Context, string) string { return name })
	}
	set := grant(t, alone(t, hosting(t, handlerOf(server, false))), "mcp")
	var reached []string
	for _, one := range set.Tools() {
		reached = append(reached, set.Call(t.Context(), one.WireName(), tool.Call{}).Text)
	}
	slices.Sort(reached)
	if !slices.Equal(reached, slices.Sorted(slices.Values(names))) {
		t.Errorf("reached %q; refused: %v", reached, set.Refused())
	}
	want(t, call(t, set, "a_b", ""), "", "a_b")
	want(t, call(t, set, "files_read", ""), "", "files/read")
}

func TestABadSchemaCostsOnlyItsTool(t *testing.T) {
	server := newServer()
	addFixed(server, "lookahead", `{"type": "object", "properties": {"a": {"pattern": "(?!x)"}}}`, says(""), nil)
	addFixed(server, "circle", `{"type": "object", "$ref": "#"}`, says(""), nil)
	set := grant(t, alone(t, hosting(t, handlerOf(server, false))), "mcp/s")
	want(t, call(t, set, "echo", `{"text": "hi"}`), "", "hi")
	for _, name := range []string{"lookahead", "circle"} {
		want(t, call(t, set, name, ""), tool.Denied, "no tool")
		wantIn(t, fmt.Sprint(errors.Join(set.Refused()...)), "the schema of mcp/s_"+name)
	}
}

func TestMalformedServers(t *testing.T) {
	site := hosting(t, handlerOf(newServer(), false))
	wantIn(t, refusal(t, mcp.Server{}), "either a command or a url")
	wantIn(t, refusal(t, mcp.Server{Command: []string{"x"}, URL: site.URL}), "either a command or a url")
	wantIn(t, refusal(t, mcp.Server{URL: strings.TrimPrefix(site.URL, "http://")}), "must begin with https://")
	wantIn(t, refusal(t, mcp.Server{URL: site.URL, Timeout: -1}), "negative")
	wantIn(t, fmt.Sprint(new(tool.Registry).Load(mcp.Pack(map[string]mcp.Server{"my_server": site}))), "letters, digits and dashes")
}
