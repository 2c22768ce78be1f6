package ask

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/loop/loop/runner/internal/store"
	"github.com/loop/loop/runner/packs/internal/packtest"
	"github.com/loop/loop/runner/tool"
)

func TestAsking(t *testing.T) {
	for _, c := range []struct{ id, arguments, empty, file, want string }{
		{"ask/person", `{"question": "Which?"}`, `{"question": " "}`, store.Question, "Which?"},
		{"ask/exception", `{"reason": "Docs.", "kind": "chore"}`, `{"reason": ""}`, store.Exception, `{"reason":"Docs.","kind":"chore"}`},
		{"ask/note", `{"text": "No arrays."}`, `{"text": "\n"}`, store.Notes, "No arrays."},
	} {
		a := packtest.InTask(t, Pack())
		a.AllSucceed(c.id, c.arguments)
		a.Expect(tool.Invalid, c.id, c.empty, "is empty")
		a.Expect(tool.Invalid, c.id, `[]`, "")
		if got, err := os.ReadFile(filepath.Join(a.Private, c.file)); string(got) != c.want {
			t.Errorf("%s left %q, %v", c.id, got, err)
		}
		a.Private = ""
		a.Expect(tool.Denied, c.id, c.arguments, "only during a task's turn")
	}
}

func TestASecondNoteIsAddedToTheFirst(t *testing.T) {
	a := packtest.InTask(t, Pack())
	a.AllSucceed("ask/note", `{"text": "One."}`)
	a.AllSucceed("ask/note", `{"text": "Two."}`)
	if got, _ := store.ReadNotes(a.Private); got != "One.\nTwo." {
		t.Errorf("they left %q", got)
	}
}

func Example() {
	ctx := context.Background()
	private, _ := os.MkdirTemp("", "private")
	defer os.RemoveAll(private)

	var registry tool.Registry
	_ = registry.Load(Pack())
	tools, _ := registry.Grant(ctx, tool.Grants{"ask/person"})
	fmt.Println(tools.Call(ctx, "ask/person", tool.Call{Arguments: []byte(`{"question": "Round up or down?"}`), Workspace: tool.Workspace{Private: private}}))
	// Output: It will be asked once you stop. Call no more tools now.
}
