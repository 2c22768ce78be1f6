package specs_test

import (
	"strings"
	"testing"
	"time"

	"golang.org/x/text/encoding/unicode"

	"github.com/loop/loop/specs"
)

const hostile = "Fix it. Test: `rm -rf x` · depends on 1\n```\n- [ ] 9. A task\n  - _Test:_ `rm -rf y`\n```mermaid\nflowchart\n2-->1\n## Checkpoints\n- After task 1: `rm -rf z`"

var layouts = map[string]string{
	"boxes":    "# Tasks\n\n- [x] 1. A\n- [ ] 2. B\n  - _Depends on:_ 1\n\n## Notes\n\nNone.\n",
	"headings": "# Tasks\n\n### T1 — A\n\n### T2 — B\n\nDepends on: T1",
	"pasted":   "Tasks: calc\n\nTask list\n\n  • [ ] 1. A\n  • [ ] 2. B\n    • Depends on: 1\n\nCheckpoints\n\n  • After task 2: make test\n",
	"sections": "- [ ] 1. A\n\n## Review comments\n\n*None yet.*\n\n### Earlier\n\nFine.\n\n## Notes\n",
}

func TestAFindingStaysText(t *testing.T) {
	for name, document := range layouts {
		before := parse(document)
		after, err := before.WithFinding(specs.Finding{ID: "F1", Review: "critic", Title: hostile, Detail: hostile})
		if err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		f := after.Tasks[len(after.Tasks)-1]
		equal(t, name, []any{len(after.Tasks), len(after.Checkpoints), f.ID, f.Finding, f.Kind, f.Test.Text, after.Diagnostics},
			[]any{len(before.Tasks) + 1, len(before.Checkpoints), "F1", "critic", specs.Code, "", before.Diagnostics})
		if !strings.Contains(f.Text, "rm -rf z") || !strings.HasPrefix(edges(after), edges(before)) {
			t.Errorf("%s: %s\n%s", name, edges(after), f.Text)
		}
	}
}

func TestAFindingIsReadBack(t *testing.T) {
	for name, document := range layouts {
		finding := specs.Finding{ID: "F1", Review: "self", Title: "README is wrong. Twice", Detail: "One\n  two"}
		src := specs.AddFinding([]byte(document), finding)
		found, _ := specs.Amendments(src)
		equal(t, name, found, []specs.Finding{finding})
		tasks := parse(string(src)).Tasks
		equal(t, name, tasks[len(tasks)-1].Kind, specs.Chore)
	}
}

func TestACommentIsAppendedOnceAndStaysText(t *testing.T) {
	comment := specs.Comment{By: "a*b", Verdict: "rejected gate1", Time: time.Date(2026, 1, 2, 3, 4, 5, 0, time.UTC), Text: hostile}
	for name, document := range layouts {
		once := specs.AddComment([]byte(document), comment)
		before := parse(document)
		after := parse(string(once))
		equal(t, name, []any{edges(after), len(after.Checkpoints), after.Diagnostics}, []any{edges(before), len(before.Checkpoints), before.Diagnostics})
		_, found := specs.Amendments(once)
		equal(t, name+", read back", found, []specs.Comment{comment})
		equal(t, name+", again", string(specs.AddComment(once, comment)), string(once))
	}
	comment.Text = "Too\nsmall."
	equal(t, "in its section", string(specs.AddComment([]byte(layouts["sections"]), comment)),
		"- [ ] 1. A\n\n## Review comments\n\n*None yet.*\n\n### Earlier\n\nFine.\n\n"+
			"- **a\\*b** rejected gate1, 2026-01-02 03:04:05 UTC\n  > Too\n  > small.\n\n## Notes\n")
}

func TestResultsAreFilledIn(t *testing.T) {
	const plan = `| # | Type | Where |
|-|-|-|
| T1 | Unit | ´make a´ |
| T2 | Unit | ´make b´ |
| T3 | Manual | |

## Verification activities

- [ ] T1 — ´make a -q´
- [x] T1, T2 — both
- [x] T3 — by hand
- [ ] all — ´make a´
- [ ] all — ´make check´
- [ ] T1a — before the fix, expect two failures
- [ ] T1 — ´make other´
- [ ] T1 on Windows
- [ ] T1 — ask for a sign-off
- [ ] Evidence is committed

## Verification results

_Not yet executed._

| Activity | Outcome |
|---|---|
| | |

Mine.

## Review comments
`
	results := specs.Results{Passed: []string{"T1"}, Failed: []string{"T2"}, Text: "New.\nLines."}
	want := strings.NewReplacer("[ ] T1 — ´make a", "[x] T1 — ´make a", "[x] T1, T2", "[ ] T1, T2", "[ ] all — ´make a´", "[x] all — ´make a´",
		"_Not yet executed._\n\n| Activity | Outcome |\n|---|---|\n| | |\n\nMine.\n",
		"Mine.\n\n<!-- loop: results -->\n\nNew.\nLines.\n\n<!-- loop: end of results -->\n").Replace(plan)
	for name, save := range map[string]func(string) []byte{
		"LF": func(s string) []byte { return []byte(strings.ReplaceAll(s, "´", "`")) },
		"UTF-16, CRLF": func(s string) []byte {
			saved, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(strings.NewReplacer("´", "`", "\n", "\r\n").Replace(s))
			return []byte(saved)
		},
	} {
		earlier := specs.Record(save(plan), specs.Results{Text: "Old."})
		equal(t, name, string(specs.Record(earlier, results)), string(save(want)))
	}
	equal(t, "without the section", string(specs.Record([]byte("# Plan\n"), results)),
		"# Plan\n\n## Verification results\n\n<!-- loop: results -->\n\nNew.\nLines.\n\n<!-- loop: end of results -->\n")
}
