package tool_test

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/loop/loop/runner/tool"
)

// echo returns a tool that answers with its arguments, after the changes.
func echo(id string, changes ...func(*tool.Tool)) tool.Tool {
	t := tool.Tool{
		ID: id, Effect: tool.Reads, Schema: json.RawMessage(`{"type": "object"}`),
		Run: func(_ context.Context, c tool.Call) (string, error) { return string(c.Arguments), nil },
	}
	for _, change := range changes {
		change(&t)
	}
	return t
}

func needing(capability string) func(*tool.Tool) {
	return func(t *tool.Tool) { t.Capability = capability }
}

func taking(schema string) func(*tool.Tool) {
	return func(t *tool.Tool) { t.Schema = json.RawMessage(schema) }
}

func packOf(tools ...tool.Tool) tool.Pack { return tool.Pack{ID: tools[0].Pack(), Tools: tools} }

func load(t *testing.T, packs ...tool.Pack) *tool.Registry {
	t.Helper()
	var r tool.Registry
	if err := r.Load(packs...); err != nil {
		t.Fatal(err)
	}
	return &r
}

func grant(t *testing.T, r *tool.Registry, grants ...string) *tool.Set {
	t.Helper()
	set, err := r.Grant(t.Context(), grants)
	if err != nil {
		t.Fatal(err)
	}
	return set
}

func ids(tools []tool.Tool) string {
	var all []string
	for _, t := range tools {
		all = append(all, t.ID)
	}
	return strings.Join(all, " ")
}

func wantError(t *testing.T, err error, part string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), part) {
		t.Errorf("got %v, want an error with %q", err, part)
	}
}

func TestLoadingAgainChangesNothing(t *testing.T) {
	r := load(t, packOf(echo("git/log")), packOf(echo("fs/write"), echo("fs/read")))
	if err := r.Load(packOf(echo("fs/other"))); err != nil {
		t.Fatal(err)
	}
	packs := r.Packs()
	if len(packs) != 2 || ids(packs[0].Tools) != "fs/read fs/write" || ids(packs[1].Tools) != "git/log" {
		t.Fatalf("got %+v", packs)
	}
	if got := packs[1].Tools[0]; got.Capability != "git/log" || got.Timeout != time.Minute || got.MaxOutput != 32<<10 {
		t.Errorf("the defaults: %+v", got)
	}
}

func TestLoadingGrantsNothingAndStartsNothing(t *testing.T) {
	p := packOf(echo("fs/read"))
	p.Discover = func(context.Context) ([]tool.Tool, error) {
		t.Error("it was asked to discover")
		return nil, nil
	}
	r := load(t, p, packOf(echo("git/log")))
	if err := r.Check(tool.Grants{"fs/later"}); err != nil || len(r.Packs()) != 2 {
		t.Fatal(err, r.Packs())
	}
	for _, set := range []*tool.Set{grant(t, r), grant(t, r, "git"), nil} {
		if got := set.Call(t.Context(), "fs/read", tool.Call{}); got.Code != tool.Denied {
			t.Errorf("got %+v", got)
		}
	}
}

func TestOneBadPackLoadsNone(t *testing.T) {
	for name, c := range map[string]struct {
		pack tool.Pack
		want string
	}{
		"underscore in the pack": {tool.Pack{ID: "a_b"}, "cannot be a pack's id"},
		"another pack's tool":    {tool.Pack{ID: "a", Tools: []tool.Tool{echo("b/c")}}, "write a/NAME"},
		"a dot":                  {packOf(echo("a/b.c")), "write a/NAME"},
		"too long":               {packOf(echo("a/" + strings.Repeat("b", 63))), "at most 64"},
		"twice":                  {packOf(echo("a/b"), echo("a/b")), "two tools a/b"},
		"no function":            {packOf(echo("a/b", func(t *tool.Tool) { t.Run = nil })), "needs a Run"},
		"no effect":              {packOf(echo("a/b", func(t *tool.Tool) { t.Effect = "" })), "an Effect"},
		"foreign capability":     {packOf(echo("a/b", needing("fs/read"))), "its own pack"},
		"negative time":          {packOf(echo("a/b", func(t *tool.Tool) { t.Timeout = -1 })), "negative"},
		"negative output":        {packOf(echo("a/b", func(t *tool.Tool) { t.MaxOutput = -1 })), "negative"},
		"no schema":              {packOf(echo("a/b", taking(""))), "the schema of a/b"},
	} {
		t.Run(name, func(t *testing.T) {
			var r tool.Registry
			wantError(t, r.Load(packOf(echo("fs/read")), c.pack), c.want)
			if got := r.Packs(); len(got) > 0 {
				t.Errorf("loaded %+v", got)
			}
		})
	}
}

func TestGrants(t *testing.T) {
	r := load(t, packOf(echo("git/log", needing("git/read")), echo("git/show", needing("git/read")), echo("git/push")), packOf(echo("github/merge")))
	for grants, want := range map[string]string{
		"git":                  "git/log git/push git/show",
		"git/read":             "git/log git/show",
		"git/show":             "git/show",
		"github git/push":      "git/push github/merge",
		"git/log git/read git": "git/log git/push git/show",
	} {
		if got := ids(grant(t, r, strings.Fields(grants)...).Tools()); got != want {
			t.Errorf("%s: got %s, want %s", grants, got, want)
		}
	}
	for unknown, want := range map[string]string{
		"":         "use one of git, github",
		"gi":       "use one of git, github",
		"git_log":  "use one of git, github",
		"git/pull": `"git/pull" to grant; use one of git/log, git/push, git/read, git/show`,
	} {
		_, err := r.Grant(t.Context(), tool.Grants{"git", unknown})
		wantError(t, err, want)
		wantError(t, r.Check(tool.Grants{unknown}), want)
	}
}

func TestCloseReachesEveryPack(t *testing.T) {
	var closed []string
	failing := func(id string) tool.Pack {
		return tool.Pack{ID: id, Close: func() error {
			closed = append(closed, id)
			return errors.New(id + " is stuck")
		}}
	}
	wantError(t, load(t, failing("a"), tool.Pack{ID: "b"}, failing("c")).Close(), "a is stuck\nc is stuck")
	if !slices.Equal(closed, []string{"a", "c"}) {
		t.Errorf("closed %v", closed)
	}
}
