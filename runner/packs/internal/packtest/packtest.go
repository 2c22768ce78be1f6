// Package packtest calls a pack's tools in tests, in the way that a harness does.
//
// It knows no particular pack.
package packtest

import (
	"encoding/json"
	"strings"
	"sync"
	"testing"

	"github.com/loop/loop/runner/tool"
)

// Args are a call's arguments.
type Args map[string]any

// An Agent has granted tools and a workspace.
type Agent struct {
	tool.Workspace
	Set *tool.Set
	t   *testing.T
}

// InTask returns an agent with the whole pack, whose workspace is only a task's private folder.
func InTask(t *testing.T, pack tool.Pack) *Agent {
	t.Helper()
	a := New(t, pack, "")
	a.Private = t.TempDir()
	return a
}

// New returns an agent in dir. Without grants it has the whole pack.
func New(t *testing.T, pack tool.Pack, dir string, grants ...string) *Agent {
	t.Helper()
	var registry tool.Registry
	if err := registry.Load(pack); err != nil {
		t.Fatal(err)
	}
	if grants == nil {
		grants = []string{pack.ID}
	}
	set, err := registry.Grant(t.Context(), grants)
	if err != nil {
		t.Fatal(err)
	}
	return &Agent{tool.Workspace{Dir: dir}, set, t}
}

// Call calls a tool.
func (a *Agent) Call(id string, args Args) tool.Result {
	a.t.Helper()
	if args == nil {
		args = Args{}
	}
	text, err := json.Marshal(args)
	if err != nil {
		a.t.Error(err)
	}
	return a.Set.Call(a.t.Context(), id, tool.Call{Arguments: text, Workspace: a.Workspace})
}

// OK requires a call to succeed and to say each of the parts, and returns its text.
func (a *Agent) OK(id string, args Args, parts ...string) string {
	a.t.Helper()
	return a.Fails("", id, args, parts...)
}

// Fails requires a call to end with a code and to say each of the parts, and returns its text.
func (a *Agent) Fails(code tool.Code, id string, args Args, parts ...string) string {
	a.t.Helper()
	r := a.Call(id, args)
	if r.Code != code {
		a.t.Errorf("%s %.200v: want the code %q, got: %.2000s", id, args, code, r)
	}
	for _, part := range parts {
		if !strings.Contains(r.Text, part) {
			a.t.Errorf("%s %.200v: want %q in: %.2000s", id, args, part, r)
		}
	}
	return r.Text
}

// Expect is [Agent.Fails] for arguments that are given as text, and so may be malformed.
func (a *Agent) Expect(code tool.Code, id, arguments, part string) {
	a.t.Helper()
	r := a.Set.Call(a.t.Context(), id, tool.Call{Arguments: []byte(arguments), Workspace: a.Workspace})
	if r.Code != code || !strings.Contains(r.Text, part) {
		a.t.Errorf("%s %s: want the code %q and %q, got: %.300s", id, arguments, code, part, r)
	}
}

// AllSucceed makes the same call many times at once, and requires each to succeed.
func (a *Agent) AllSucceed(id, arguments string) {
	a.t.Helper()
	var calls sync.WaitGroup
	for range 16 {
		calls.Go(func() { a.Expect("", id, arguments, "") })
	}
	calls.Wait()
}

// Race makes n calls at once, and counts how they came out.
func (a *Agent) Race(n int, id string, args func(i int) Args) map[tool.Code]int {
	results := make([]tool.Result, n)
	var calls sync.WaitGroup
	for i := range n {
		calls.Go(func() { results[i] = a.Call(id, args(i)) })
	}
	calls.Wait()
	counts := map[tool.Code]int{}
	for _, r := range results {
		counts[r.Code]++
	}
	return counts
}

// Equal requires two values to be the same.
func Equal[T comparable](t *testing.T, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("got %#v, want %#v", got, want)
	}
}
