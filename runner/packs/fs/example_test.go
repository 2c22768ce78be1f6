package fs_test

import (
	"context"
	"fmt"
	"log"
	"os"

	"github.com/loop/loop/runner/packs/fs"
	"github.com/loop/loop/runner/tool"
)

func Example() {
	ctx := context.Background()
	var registry tool.Registry
	if err := registry.Load(fs.Pack()); err != nil {
		log.Fatal(err)
	}
	tools, err := registry.Grant(ctx, tool.Grants{"fs"})
	if err != nil {
		log.Fatal(err)
	}
	dir, err := os.MkdirTemp("", "example")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(dir)

	call := func(name, arguments string) {
		fmt.Println(tools.Call(ctx, name, tool.Call{Arguments: []byte(arguments), Workspace: tool.Workspace{Dir: dir}}))
	}
	call("fs_write", `{"path": "notes/a.txt", "content": "hello, world"}`)
	call("fs_edit", `{"path": "notes/a.txt", "old_text": "world", "new_text": "loop"}`)
	call("fs_read", `{"path": "notes/a.txt"}`)
	call("fs_read", `{"path": "../a.txt"}`)
	// Output:
	// wrote 12 bytes to notes/a.txt
	// edited notes/a.txt at line 1
	// hello, loop
	// error (denied): ../a.txt leads outside the worktree; use a path inside it
}
