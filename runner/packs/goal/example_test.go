package goal_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/loop/loop/runner/packs/goal"
	"github.com/loop/loop/runner/tool"
)

func Example() {
	var registry tool.Registry
	if err := registry.Load(goal.Pack()); err != nil {
		log.Fatal(err)
	}
	tools, err := registry.Grant(context.Background(), tool.Grants{"goal"})
	if err != nil {
		log.Fatal(err)
	}
	private, err := os.MkdirTemp("", "example")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(private)

	call := tool.Call{Arguments: []byte(`{"status": "done"}`), Workspace: tool.Workspace{Private: private}}
	fmt.Println(tools.Call(context.Background(), "goal_update", call))
	left, _ := os.ReadFile(filepath.Join(private, "GOAL.md"))
	fmt.Println(string(left))
	// Output:
	// the goal is done
	// ---
	// status: done
	// ---
}
