package review

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/loop/loop/runner/internal/store"
	"github.com/loop/loop/runner/packs/internal/packtest"
	"github.com/loop/loop/runner/tool"
)

func TestChanges(t *testing.T) {
	a := packtest.InTask(t, Pack())
	a.Expect("", "review/changes", `{}`, "no changes")
	if err := store.WritePrivate(a.Workspace, store.Changes, []byte(strings.Repeat("+", pageSize)+"end")); err != nil {
		t.Fatal(err)
	}
	a.Expect("", "review/changes", `{}`, "+\n[page 1 of 2]")
	a.Expect("", "review/changes", `{"page": 2}`, "end\n[page 2 of 2]")
	a.Expect(tool.Invalid, "review/changes", `{"page": 3}`, "the last page is 2")
	a.Private = ""
	a.Expect(tool.Denied, "review/changes", `{}`, "")
}

func TestVerdict(t *testing.T) {
	const refusal = `{"approve":false,"findings":[{"title":"It overflows"}]}`
	a := packtest.InTask(t, Pack())
	a.AllSucceed("review/verdict", refusal)
	for _, malformed := range []string{`{}`, `{"approve": false}`, `{"approve": "yes"}`, strings.Replace(refusal, "false", "true", 1)} {
		a.Expect(tool.Invalid, "review/verdict", malformed, "")
	}
	if got, err := os.ReadFile(filepath.Join(a.Private, store.Verdict)); string(got) != refusal {
		t.Errorf("it left %q, %v", got, err)
	}
	a.Private = ""
	a.Expect(tool.Denied, "review/verdict", refusal, "")
}

func Example() {
	ctx := context.Background()
	private, _ := os.MkdirTemp("", "private")
	defer os.RemoveAll(private)

	var registry tool.Registry
	_ = registry.Load(Pack())
	tools, _ := registry.Grant(ctx, tool.Grants{"review/verdict"})
	fmt.Println(tools.Call(ctx, "review/verdict", tool.Call{Arguments: []byte(`{"approve": true}`), Workspace: tool.Workspace{Private: private}}))
	// Output: The verdict is recorded.
}
