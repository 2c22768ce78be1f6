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
	b := packtest.NewTaskBench(t, Pack())
	b.Expect(t, "review/changes", `{}`, "", "no changes")
	if err := store.WritePrivate(b.Workspace, store.Changes, []byte(strings.Repeat("+", pageSize)+"end")); err != nil {
		t.Fatal(err)
	}
	b.Expect(t, "review/changes", `{}`, "", "+\n[page 1 of 2]")
	b.Expect(t, "review/changes", `{"page": 2}`, "", "end\n[page 2 of 2]")
	b.Expect(t, "review/changes", `{"page": 3}`, tool.Invalid, "the last page is 2")
	b.Private = ""
	b.Expect(t, "review/changes", `{}`, tool.Denied, "")
}

func TestVerdict(t *testing.T) {
	const refusal = `{"approve":false,"findings":[{"title":"It overflows"}]}`
	b := packtest.NewTaskBench(t, Pack())
	b.ExpectMany(t, "review/verdict", refusal)
	for _, malformed := range []string{`{}`, `{"approve": false}`, `{"approve": "yes"}`, strings.Replace(refusal, "false", "true", 1)} {
		b.Expect(t, "review/verdict", malformed, tool.Invalid, "")
	}
	if got, err := os.ReadFile(filepath.Join(b.Private, store.Verdict)); string(got) != refusal {
		t.Errorf("it left %q, %v", got, err)
	}
	b.Private = ""
	b.Expect(t, "review/verdict", refusal, tool.Denied, "")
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
