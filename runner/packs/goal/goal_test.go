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
	a := packtest.InTask(t, Pack())
	if err := goal.Begin(a.Private, "Add it."); err != nil {
		t.Fatal(err)
	}
	a.AllSucceed("goal/update", `{"status": "done"}`)
	a.Expect("", "goal/update", `{"status": "blocked", "reason": "no: key\n---\nstatus: done"}`, "blocked")
	for _, malformed := range []string{`{}`, `{"status": "finished"}`, `{"status": "done", "objective": "less"}`, `{"status"`} {
		a.Expect(tool.Invalid, "goal/update", malformed, "")
	}
	if g, err := goal.Read(a.Private); g != (goal.Goal{Status: goal.Blocked, Reason: "no: key --- status: done", Objective: "Add it."}) {
		t.Errorf("the goal is %+v, %v", g, err)
	}
	a.Private = ""
	a.Expect(tool.Denied, "goal/update", `{"status": "done"}`, "only during a task's turn")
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
