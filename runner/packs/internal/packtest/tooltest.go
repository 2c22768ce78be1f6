package packtest

// This file calls the tools of a pack as a harness does, for tests and their like.

import (
	"context"
	"strings"
	"sync"
	"testing"

	"github.com/loop/loop/runner/tool"
)

// A TaskBench is a pack, wholly granted, in a workspace.
type TaskBench struct {
	tool.Workspace
	tools *tool.Set
}

// NewTaskBench returns a bench whose workspace has only a private folder.
func NewTaskBench(tb testing.TB, p tool.Pack) TaskBench {
	tb.Helper()
	var r tool.Registry
	if err := r.Load(p); err != nil {
		tb.Fatal(err)
	}
	tools, err := r.Grant(tb.Context(), tool.Grants{p.ID})
	if err != nil {
		tb.Fatal(err)
	}
	return TaskBench{tool.Workspace{Private: tb.TempDir()}, tools}
}

// Expect makes a call, whose result must have a code and hold a text.
func (b TaskBench) Expect(tb testing.TB, id, arguments string, code tool.Code, text string) {
	tb.Helper()
	r := b.tools.Call(context.Background(), id, tool.Call{Arguments: []byte(arguments), Workspace: b.Workspace})
	if r.Code != code || !strings.Contains(r.Text, text) {
		tb.Errorf("%s %s gave %.300s", id, arguments, r)
	}
}

// ExpectMany makes a call many times at once, and each must succeed.
func (b TaskBench) ExpectMany(tb testing.TB, id, arguments string) {
	tb.Helper()
	var calls sync.WaitGroup
	for range 16 {
		calls.Go(func() { b.Expect(tb, id, arguments, "", "") })
	}
	calls.Wait()
}
