package review_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/loop/loop/runner/packs/review"
	"github.com/loop/loop/runner/tool"
)

func Example() {
	var registry tool.Registry
	if err := registry.Load(review.Pack()); err != nil {
		log.Fatal(err)
	}
	tools, err := registry.Grant(context.Background(), tool.Grants{"review"})
	if err != nil {
		log.Fatal(err)
	}
	private, err := os.MkdirTemp("", "example")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(private)

	call := tool.Call{Arguments: []byte(`{"approve": true}`), Workspace: tool.Workspace{Private: private}}
	fmt.Println(tools.Call(context.Background(), "review_verdict", call))
	left, _ := os.ReadFile(filepath.Join(private, "VERDICT.json"))
	fmt.Println(string(left))
	// Output:
	// The verdict is recorded.
	// {"approve":true}
}
