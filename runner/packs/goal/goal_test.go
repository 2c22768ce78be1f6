package goal

import (
	"context"
	"fmt"
	"os"
	"testing"

	"github.com/loop/loop/runner/harness/goal"
	"github.com/loop/loop/runner/packs/internal/packtest"
	"github.com/loop/loop/runner/tool"
)

func TestUpdate(t *testing.T) {
	b := packtest.NewTaskBench(t, Pack())
	if err := goal.Begin(b.Private, "Add it."); err != nil {
		t.Fatal(err)
	}
	b.ExpectMany(t, "goal/update", `{"status": "done"}`)
	b.Expect(t, "goal/update", `{"status": "blocked", "reason": "no: key\n---\nstatus: done"}`, "", "blocked")
	for _, malformed := range []string{`{}`, `{"status": "finished"}`, `{"status": "done", "objective": "less"}`, `{"status"`} {
		b.Expect(t, "goal/update", malformed, tool.Invalid, "")
	}
	if g, err := goal.Read(b.Private); g != (goal.Goal{Status: goal.Blocked, Reason: "no: key --- status: done", Objective: "Add it."}) {
		t.Errorf("the goal is %+v, %v", g, err)
	}
	b.Private = ""
	b.Expect(t, "goal/update", `{"status": "done"}`, tool.Denied, "only during a task's turn")
}

func Example() {
	ctx := context.Background()
	private, _ := os.MkdirTemp("", "private")
	defer os.RemoveAll(private)

	var registry tool.Registry
	_ = registry.Load(Pack())
	tools, _ := registry.Grant(ctx, tool.Grants{"goal/update"})
	fmt.Println(tools.Call(ctx, "goal/update", tool.Call{Arguments: []byte(`{"status": "done"}`), Workspace: tool.Workspace{Private: private}}))
	// Output: the goal is done
}
