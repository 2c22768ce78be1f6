package git_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"os/exec"

	"github.com/loop/loop/runner/packs/git"
	"github.com/loop/loop/runner/tool"
)

func Example() {
	ctx := context.Background()
	var registry tool.Registry
	if err := registry.Load(git.Pack()); err != nil {
		log.Fatal(err)
	}
	tools, err := registry.Grant(ctx, tool.Grants{"git/read", "git/apply"})
	if err != nil {
		log.Fatal(err)
	}
	dir, err := os.MkdirTemp("", "example")
	if err == nil {
		err = exec.CommandContext(ctx, "git", "init", dir).Run()
	}
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(dir)

	call := func(name, arguments string) {
		fmt.Println(tools.Call(ctx, name, tool.Call{Arguments: []byte(arguments), Workspace: tool.Workspace{Dir: dir}}))
	}
	const patch = `"--- /dev/null\n+++ b/a.txt\n@@ -0,0 +1 @@\n+hello\n"`
	call("git_apply", `{"expected_head": "1234567", "patch": `+patch+`}`)
	call("git_apply", `{"expected_head": "none", "patch": `+patch+`}`)
	call("git_push", `{"remote": "origin", "branch": "main", "expected_head": "none"}`)
	call("git_status", `{}`)
	// Output:
	// error (conflict): HEAD is at none, not 1234567; look at what changed before you try again
	// patched a.txt
	// error (denied): you have no tool "git_push"
	// head: none
	// ?? a.txt
}
