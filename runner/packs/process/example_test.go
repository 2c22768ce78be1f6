package process_test

import (
	"context"
	"fmt"
	"log"

	"github.com/loop/loop/runner/packs/process"
	"github.com/loop/loop/runner/tool"
)

func Example() {
	ctx := context.Background()
	var registry tool.Registry
	if err := registry.Load(process.Pack(process.Options{Allow: []string{"echo"}})); err != nil {
		log.Fatal(err)
	}
	tools, err := registry.Grant(ctx, tool.Grants{"process"})
	if err != nil {
		log.Fatal(err)
	}
	workspace := tool.Workspace{Dir: ".", Tests: map[string][]string{"suite": {"test -f absent"}}}

	call := func(name, arguments string) {
		fmt.Println(tools.Call(ctx, name, tool.Call{Arguments: []byte(arguments), Workspace: workspace}))
	}
	call("process_test", `{}`)
	call("process_run", `{"program": "echo", "args": ["$HOME", "&&", "ls"]}`)
	call("process_run", `{"program": "sh", "args": ["-c", "ls"]}`)
	// Output:
	// $ test -f absent
	// [failed: exit status 1]
	// $HOME && ls
	// [exit status 0]
	// error (denied): sh is not allowed; use one of echo
}
