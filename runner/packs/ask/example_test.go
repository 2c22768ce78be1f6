package ask_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/loop/loop/runner/packs/ask"
	"github.com/loop/loop/runner/tool"
)

func Example() {
	var registry tool.Registry
	if err := registry.Load(ask.Pack()); err != nil {
		log.Fatal(err)
	}
	tools, err := registry.Grant(context.Background(), tool.Grants{"ask"})
	if err != nil {
		log.Fatal(err)
	}
	private, err := os.MkdirTemp("", "example")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(private)

	call := tool.Call{Arguments: []byte(`{"question": "Which licence?"}`), Workspace: tool.Workspace{Private: private}}
	fmt.Println(tools.Call(context.Background(), "ask_person", call))
	left, _ := os.ReadFile(filepath.Join(private, "QUESTION.md"))
	fmt.Println(string(left))
	// Output:
	// It will be asked once you stop. Call no more tools now.
	// Which licence?
}
