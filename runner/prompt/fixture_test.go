package prompt_test

import (
	"context"
	"encoding/json"
	"strings"
	"testing"

	"github.com/loop/loop/runner/prompt"
	"github.com/loop/loop/runner/tool"
)

const fence = "```"

type arguments struct {
	Text  string   `json:"text,omitempty"`
	Words []string `json:"words,omitempty"`
}

// echo answers with its id, its text and the call's id.
func echo(id, description string) tool.Tool {
	t := tool.Tool{ID: id, Description: description, Effect: tool.Reads, Untrusted: strings.HasPrefix(id, "web/")}
	return tool.Typed(t, func(ctx context.Context, c tool.Call, a arguments) (string, error) {
		switch a.Text {
		case "clash":
			return "", tool.Errorf(tool.Conflict, "it has moved")
		case "id":
			return c.ID, nil
		case "wait":
			<-ctx.Done()
		}
		return strings.TrimSpace(id + " " + a.Text), ctx.Err()
	})
}

// packs are granted, but for git/push and the pack "secret".
var packs = []tool.Pack{
	{ID: "web", Vendor: "acme", Tools: []tool.Tool{echo("web/search", "Search the web"), echo("web/fetch", "Fetch a page")}},
	{ID: "fs", Vendor: tool.Loop, Tools: []tool.Tool{echo("fs/read", "Read a file"), echo("fs/write", "Write a file")}},
	{ID: "git", Tools: []tool.Tool{echo("git/log", "List commits"), echo("git/push", "Push")}},
	{ID: "secret", Tools: []tool.Tool{echo("secret/tell", "")}},
}

// A turn is a script that has run.
type turn struct {
	*prompt.Session
	t   *testing.T
	err error
	log strings.Builder
}

// start runs Lua as the green section of a file that uses fs. Its first line is line 6.
func start(t *testing.T, lua string, changes ...func(*prompt.Options)) *turn {
	t.Helper()
	return startFile(t, "---\nuses: [fs]\n---\n## green\n"+fence+"lua\n"+lua+"\n"+fence+"\n", changes...)
}

func startFile(t *testing.T, text string, changes ...func(*prompt.Options)) *turn {
	t.Helper()
	var r tool.Registry
	if err := r.Load(packs...); err != nil {
		t.Fatal(err)
	}
	granted, err := r.Grant(t.Context(), tool.Grants{"web", "fs", "git/log"})
	if err != nil {
		t.Fatal(err)
	}
	u := &turn{t: t}
	o := prompt.Options{
		Sections: []string{"green"}, Granted: granted, Log: &u.log, Call: tool.Call{ID: "turn"},
		Task: prompt.Task{ID: "3", Title: `Say "hi" ]]`, Phase: "green", Attempt: 2, Files: []string{"a.go", "b.go"}},
	}
	for _, change := range changes {
		change(&o)
	}
	u.Session, u.err = parse(t, text).Offer(t.Context(), o)
	if u.err == nil {
		t.Cleanup(u.Close)
	}
	return u
}

func parse(t *testing.T, text string) prompt.File {
	t.Helper()
	f, err := prompt.Parse("p.md", []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return f
}

func (u *turn) tools() *tool.Set {
	u.t.Helper()
	if u.err != nil {
		u.t.Fatal(u.err)
	}
	return u.Tools()
}

// shown returns the names that the model is shown.
func (u *turn) shown() string {
	u.t.Helper()
	var names []string
	for _, t := range u.tools().Tools() {
		names = append(names, t.WireName())
	}
	return strings.Join(names, " ")
}

// call calls a tool as a model does.
func (u *turn) call(name, arguments string) tool.Result {
	u.t.Helper()
	return u.tools().Call(u.t.Context(), name, tool.Call{ID: "call", Arguments: json.RawMessage(arguments)})
}

func want[T comparable](t *testing.T, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("got  %#v\nwant %#v", got, want)
	}
}

func wantError(t *testing.T, err error, part string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), part) {
		t.Errorf("got %v, want an error with %q", err, part)
	}
}

// each runs a test for each script, with what is wanted of it.
func each(t *testing.T, cases map[string]string, check func(t *testing.T, u *turn, want string)) {
	t.Helper()
	for lua, want := range cases {
		t.Run(lua, func(t *testing.T) { check(t, start(t, lua), want) })
	}
}

func shows(t *testing.T, u *turn, names string) {
	t.Helper()
	want(t, u.shown(), names)
}

func prints(t *testing.T, u *turn, text string) {
	t.Helper()
	u.tools()
	want(t, strings.Join(strings.Fields(u.log.String()), " "), text)
}

func raises(t *testing.T, u *turn, part string) {
	t.Helper()
	wantError(t, u.err, part)
	wantError(t, u.err, "p.md:6: ")
}
