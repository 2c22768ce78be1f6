package specs_test

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/loop/loop/specs"
)

func TestALongDocumentKeepsItsOrderAndItsFaults(t *testing.T) {
	var text strings.Builder
	faulty := []int{1, 500, 501, 1201}
	for id := 1; id <= 1201; id++ {
		kind := "code"
		if slices.Contains(faulty, id) {
			kind = "odd"
		}
		fmt.Fprintf(&text, "- [ ] %d. Parse it. _Kind:_ %s\n", id, kind)
	}
	s := specs.Parse("tasks.md", []byte(text.String()))
	var lines []int
	for _, d := range s.Diagnostics {
		if d.Code == "unknown-kind" && d.File == "tasks.md" {
			lines = append(lines, d.Line)
		}
	}
	if len(s.Tasks) != 1201 || !slices.Equal(lines, faulty) {
		t.Fatalf("%d tasks, with %v", len(s.Tasks), s.Diagnostics)
	}
	for i, task := range s.Tasks {
		if task.ID != strconv.Itoa(i+1) {
			t.Fatalf("task %d is %q", i+1, task.ID)
		}
	}
}
