package specs_test

import (
	"flag"
	"fmt"
	"os"
	"strings"
	"testing"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"

	"github.com/loop/loop/specs"
)

func TestMain(m *testing.M) {
	if err := flag.Set("rapid.seed", "1"); err != nil {
		panic(err)
	}
	os.Exit(m.Run())
}

func anyDocument(t *rapid.T) []byte {
	pick := func(choices ...string) string { return rapid.SampledFrom(choices).Draw(t, "choice") }
	text := pick("", "---\ntype: tasks\n---\n", "\n# Tâches [a]\n\n", "```\n- [ ] 1. An example\n```\n")
	bullet := pick("-", "*", "  •")
	for i := range rapid.IntRange(1, 8).Draw(t, "tasks") {
		text += fmt.Sprintf("%s [%s] %s\n", bullet, pick(" ", " ", "x", "X", "-"),
			fmt.Sprintf(pick("%d. Add a[i]", "**T%d — 解析.** More", "%d) [ ] twice"), i+1))
		text += pick("", "\n", "    - [ ] a step\n", "    - _Test:_ `go test`  \n")
	}
	text = strings.ReplaceAll(text, "\n", pick("\n", "\r\n", "\r"))
	encoded, err := rapid.SampledFrom([]encoding.Encoding{
		unicode.UTF8, unicode.UTF8BOM,
		unicode.UTF16(unicode.LittleEndian, unicode.UseBOM), unicode.UTF16(unicode.BigEndian, unicode.UseBOM),
	}).Draw(t, "encoding").NewEncoder().String(text)
	if err != nil {
		t.Fatal(err)
	}
	return []byte(encoded)
}

func TestATickChangesOneByteAndOneTask(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		src := anyDocument(t)
		before := specs.Parse("tasks.md", src).Tasks
		target := rapid.SampledFrom(before).Draw(t, "target")
		ticked := specs.Tick(src, target.ID, "unknown")

		changed, want := 0, 1
		for i := range src {
			if src[i] != ticked[i] {
				changed++
			}
		}
		if target.Done {
			want = 0
		}
		if changed != want || len(ticked) != len(src) {
			t.Fatalf("%d bytes changed, want %d", changed, want)
		}
		for i, task := range specs.Parse("tasks.md", ticked).Tasks {
			if task.Done != (before[i].Done || task.ID == target.ID) || task.Text != before[i].Text {
				t.Fatalf("task %s became %+v", before[i].ID, task)
			}
		}
	})
}

func TestAHeadingWithoutABoxIsLeftAlone(t *testing.T) {
	const src = "### T-1 — read a[i]\n"
	equal(t, "document", string(specs.Tick([]byte(src), "T-1")), src)
}
