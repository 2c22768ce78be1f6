package specs_test

import (
	"strings"
	"testing"

	"github.com/loop/loop/specs"
)

func TestASubTaskGoesBeforeItsParentAndDisturbsNothingElse(t *testing.T) {
	for doc, want := range map[string]string{
		"- [ ] 1. A\n- [ ] 2. B\n  more\n- [ ] 3. C": "1 2:1,2a 2a:1 3:2",
		"- [ ] 1. A\r\n- [ ] 2. B":                   "1 2:1,2a 2a:1",
		"  • [ ] 1. A\n    • Depends on: all\n  • [ ] 2. B\n    • Depends on: 1\n  • [ ] 3. C":    "1:3 2:1,2a 2a:1 3",
		"1. [ ] A\n2. [ ] B\n3. [ ] C\n   - Depends on: 1–2":                                      "1 2:2a 2a 3:1,2",
		"### T1 — A\n\n### T2 — B\n\nDepends on: T1\n\n### T3 — C\n":                              "T1 T2:T1,T2a T2a:T1 T3",
		"\xff\xfe" + strings.Join(strings.Split("- [ ] 1. A\n- [ ] 2. B\n", ""), "\x00") + "\x00": "1 2:1,2a 2a:1",
	} {
		before := specs.Parse("tasks.md", []byte(doc))
		parent := before.Tasks[1]
		after, err := before.WithSubTask(parent.ID, parent.ID+"a", "Añadir\nmore")
		if err != nil {
			t.Fatalf("%q: %v", doc, err)
		}
		equal(t, doc, edges(after), want)
		equal(t, doc, []string{after.Tasks[1].Text, after.Tasks[2].Title, after.Tasks[2].Parent}, []string{parent.Text, "Añadir more", parent.ID})

		src := specs.AddSubTask([]byte(doc), parent.ID, parent.ID+"a", "More")
		equal(t, "added twice", specs.AddSubTask(src, parent.ID, parent.ID+"a", "More"), src)
		equal(t, "line endings", strings.Count(string(src), "\r") > 0 && strings.Count(string(src), "\r") != strings.Count(string(src), "\n"), false)
	}
}

func TestASubTaskIsOnlyATitle(t *testing.T) {
	for _, title := range []string{"", "Tidy. Test: `rm -r x`", "Tidy. Depends on: 1"} {
		if _, err := parse(fourTasks).WithSubTask("2", "2a", title); err == nil {
			t.Errorf("%q was accepted", title)
		}
	}
}
