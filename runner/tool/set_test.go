package tool_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"unicode/utf8"

	"github.com/loop/loop/runner/internal/sys/secrets"
	"github.com/loop/loop/runner/tool"
)

func only(t *testing.T, one tool.Tool) *tool.Set {
	t.Helper()
	return grant(t, load(t, packOf(one)), one.ID)
}

// call calls the first tool of a set.
func call(t *testing.T, set *tool.Set, arguments string) tool.Result {
	t.Helper()
	return set.Call(t.Context(), set.Tools()[0].WireName(), tool.Call{Arguments: json.RawMessage(arguments)})
}

func doing(run func(context.Context) (string, error)) func(*tool.Tool) {
	return func(t *tool.Tool) {
		t.Run = func(ctx context.Context, _ tool.Call) (string, error) { return run(ctx) }
	}
}

func returning(text string, err error) func(*tool.Tool) {
	return doing(func(context.Context) (string, error) { return text, err })
}

func TestOnlyAndFind(t *testing.T) {
	all := grant(t, load(t, packOf(echo("fs/read"), echo("fs/write_all"))), "fs")
	some := all.Only(func(t tool.Tool) bool { return t.ID != "fs/read" })
	for name, want := range map[string]bool{"fs/write_all": true, "fs_write_all": true, "fs/read": false, "fs": false} {
		_, found := some.Find(name)
		if denied := some.Call(t.Context(), name, tool.Call{}).Code == tool.Denied; found != want || denied == want {
			t.Errorf("%s: found %t, denied %t", name, found, denied)
		}
	}
	if got := ids(all.Tools()); got != "fs/read fs/write_all" {
		t.Errorf("the first set became %s", got)
	}
}

func TestMalformedArgumentsNeverReachTheTool(t *testing.T) {
	set := only(t, echo("a/b", taking(`{"type": "object", "properties": {"n": {"type": "integer"}}}`)))
	long := `{"n": "` + strings.Repeat("x", 1<<20) + `"}`
	for _, arguments := range []string{`{`, `{} {}`, `[]`, `"{}"`, `1`, "\xff", `{"n": "1"}`, `{"n": 1.5}`, `{"m": 1}`, long} {
		if got := call(t, set, arguments); got.Code != tool.Invalid || len(got.Text) > 2000 {
			t.Errorf("%.20s: got %.200s", arguments, got)
		}
	}
	for _, none := range []string{"", " \n", "null"} {
		if got := call(t, set, none); got != (tool.Result{Text: "{}"}) {
			t.Errorf("%q: got %s", none, got)
		}
	}
}

func TestHowACallComesOut(t *testing.T) {
	waits := func(err error) func(*tool.Tool) {
		return doing(func(ctx context.Context) (string, error) {
			<-ctx.Done()
			return "so far", err
		})
	}
	for want, behaviour := range map[string]func(*tool.Tool){
		"ok":                            returning("", nil),
		"error (failed): broke\nlog":    returning("log", errors.New("broke")),
		"error (conflict): here: moved": returning("", fmt.Errorf("here: %w", tool.Errorf(tool.Conflict, "moved"))),
		"error (failed): the tool has a bug: oops":         doing(func(context.Context) (string, error) { panic("oops") }),
		"error (timeout): it was ended after 1m0s\nso far": waits(context.Canceled),
		"error (unknown): sent\nso far":                    waits(tool.Errorf(tool.Unknown, "sent")),
		"so far":                                           waits(nil),
	} {
		synctest.Test(t, func(t *testing.T) {
			if got := call(t, only(t, echo("a/b", behaviour)), "").String(); got != want {
				t.Errorf("got %q, want %q", got, want)
			}
		})
	}
}

func TestAToolThatIgnoresItsLimitIsLeftBehind(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		release := make(chan string)
		defer close(release)
		deaf := doing(func(context.Context) (string, error) { return <-release, nil })
		if got := call(t, only(t, echo("a/b", deaf)), ""); got.Code != tool.Unknown {
			t.Errorf("got %s", got)
		}
	})
}

func TestACancelledCallDoesNotBegin(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if got := only(t, echo("a/b", returning("done", nil))).Call(ctx, "a/b", tool.Call{}); got != (tool.Result{Code: tool.Failed, Text: "context canceled"}) {
		t.Errorf("got %s", got)
	}
}

func TestErrorfWraps(t *testing.T) {
	if err := tool.Errorf(tool.Denied, "x: %w", fs.ErrPermission); !errors.Is(err, fs.ErrPermission) {
		t.Errorf("%v hides its cause", err)
	}
}

func TestOutputIsBounded(t *testing.T) {
	text := "start" + strings.Repeat("é世", 20) + "end"
	for most := 1; most <= len(text); most++ {
		got := call(t, only(t, echo("a/b", returning(text, nil), func(t *tool.Tool) { t.MaxOutput = most })), "")
		head, tail, _ := strings.Cut(got.Text, "\n[…]\n")
		switch {
		case len(got.Text) > most, !utf8.ValidString(got.Text), len(head)+got.Cut+len(tail) != len(text),
			most > 20 && (!strings.HasPrefix(got.Text, "start") || !strings.HasSuffix(got.Text, "end")),
			most < len(text) && !strings.HasSuffix(got.String(), fmt.Sprintf("[%d bytes are left out]", got.Cut)):
			t.Errorf("at most %d: %+v", most, got)
		}
	}
	if got := call(t, only(t, echo("a/b", returning("a\xffb", nil))), ""); got.Text != "a\uFFFDb" {
		t.Errorf("got %q", got.Text)
	}
}

func TestKeysAreMasked(t *testing.T) {
	const key = "sesame-0pen-sesame"
	t.Setenv("MINE", key)
	ctx := secrets.With(t.Context(), []string{"MINE"})
	for name, c := range map[string]struct {
		tool      tool.Tool
		arguments string
	}{
		"output":    {tool: echo("a/b", returning(key, nil))},
		"error":     {tool: echo("a/b", returning("", errors.New(key)))},
		"at a cut":  {tool: echo("a/b", returning(strings.Repeat(key, 9), nil), func(t *tool.Tool) { t.MaxOutput = 37 })},
		"arguments": {echo("a/b"), `{"` + key + `": 1}`},
	} {
		got := only(t, c.tool).Call(ctx, "a/b", tool.Call{Arguments: json.RawMessage(c.arguments)})
		if strings.Contains(got.Text, "sesame") || !strings.Contains(got.Text, "[redacted]") {
			t.Errorf("%s: got %s", name, got)
		}
	}
}

func TestCallsRunSideBySide(t *testing.T) {
	const n = 16
	var arrived, callers sync.WaitGroup
	arrived.Add(n)
	p := packOf(tool.Typed(echo("a/b"), func(_ context.Context, c tool.Call, a struct{ N int }) (string, error) {
		arrived.Done()
		arrived.Wait()
		return fmt.Sprint(c.Workspace.Dir, a.N), nil
	}))
	var r tool.Registry
	for i := range n {
		callers.Go(func() {
			errLoad := r.Load(p)
			set, err := r.Grant(t.Context(), tool.Grants{"a"})
			got := set.Call(t.Context(), "a_b", tool.Call{Arguments: fmt.Appendf(nil, `{"N": %d}`, i), Workspace: tool.Workspace{Dir: "dir"}})
			if got.Text != fmt.Sprint("dir", i) {
				t.Errorf("call %d: %s, %v, %v", i, got, errLoad, err)
			}
		})
	}
	callers.Wait()
}
