package specs_test

import (
	"fmt"
	"runtime"
	"strconv"
	"strings"
	"testing"

	"github.com/loop/loop/specs"
)

const (
	oneTask     = "- [ ] 1. Add it\n  - _Depends on:_ none\n"
	matrixHead  = "| # | Type | Applies? | Scope | Where it runs |\n|---|---|---|---|---|\n"
	requirement = "{### Requirement @\n\n1. WHEN x THEN y\n\n}"
	sections    = "{## Part @\n\ntext\n\n}"
	rows        = matrixHead + "{| T@ | Unit | yes | R@.1 Scenario: thing @ | `true @` |\n}"
	oneRow      = matrixHead + "| T1 | Unit | yes | all | `true` |\n\n| Row | Requirement | Scenario |\n|---|---|---|\n{| T1 | R@.1 | thing @ |\n}"
)

// shapes are specs that can have any size. What stands in braces is repeated, with its number for @ and the one before for ^.
var shapes = map[string]map[string]string{
	"blank lines": {"tasks.md": oneTask + "    - a\n      - b\n{\n\n\n\n\n\n\n\n}  more\n"},
	"one line":    {"tasks.md": "- [ ] 1. Add {word@ `c@` (x) }\n  - _Depends on:_ none\n"},
	"fences":      {"tasks.md": oneTask + "{  ```sh\n  a@\n  ```\n}"},
	"groups":      {"tasks.md": "## Layer 0\n\n- [ ] 0. Add\n{## Layer @\n\n- [ ] @. Add\n  - _Depends on:_ Layer ^\n\n}"},
	"diagram":     {"tasks.md": "- [ ] 0. Add\n{- [ ] @. Add\n}\n## Dependency graph\n\n```mermaid\nflowchart TD\n{T^ --> T@\n}```\n"},
	"commands":    {"tasks.md": oneTask + "\n## Checkpoints\n\nAfter task 1: {go test ./a@; }"},
	"paths":       {"plan.md": "{### Task @: Add\n\nRun: `cd /Users/ann/calc && go test ./a@/`\n\n}"},
	"criteria":    {"tasks.md": oneTask, "requirements.md": "### Requirement 1\n\n{- WHEN x@ THEN it SHALL\n}"},
	"citations": {
		"tasks.md":        "{- [ ] @. Add as in design § Part @\n  - _Requirements:_ R@.1\n  - _Test:_ T@\n}",
		"requirements.md": requirement, "design.md": sections, "testing-plan.md": rows,
	},
	"wrong citations": {
		"tasks.md":        "{- [ ] @. Add as in design § Nope @, design C@\n  - _Requirements:_ NFR@\n  - _Test:_ Scenario: thing @\n}",
		"requirements.md": requirement, "design.md": sections, "testing-plan.md": rows,
	},
	"citations of one task": {"tasks.md": oneTask + "  {design § Part @; }", "design.md": sections},
	"cases of one row":      {"tasks.md": "{- [ ] @. Add\n  - _Requirements:_ R@.1\n  - _Test:_ T1\n}", "requirements.md": requirement, "testing-plan.md": oneRow},
	"scenarios of one cell": {"tasks.md": oneTask, "testing-plan.md": matrixHead + "| T1 | Unit | yes | {`Scenario: s@` · } | `true` |\n"},
	"rows in rows":          {"tasks.md": oneTask, "testing-plan.md": matrixHead + "{| T@ | Unit | yes | a | in T1–T12 |\n}\n## Activities\n\n{- [ ] T@\n}"},
}

func writeShape(tb testing.TB, shape map[string]string, size int) string {
	tb.Helper()
	documents := map[string]string{}
	for name, form := range shape {
		var text strings.Builder
		for form != "" {
			var once, repeated string
			once, form, _ = strings.Cut(form, "{")
			repeated, form, _ = strings.Cut(form, "}")
			text.WriteString(once)
			for i := range size {
				text.WriteString(strings.ReplaceAll(strings.ReplaceAll(repeated, "@", strconv.Itoa(i+1)), "^", strconv.Itoa(i)))
			}
		}
		documents[name] = text.String()
	}
	return writeCheckout(tb, documents)
}

func mustLoad(tb testing.TB, folder string) {
	tb.Helper()
	s, err := specs.Load(folder)
	if err != nil {
		tb.Fatal(err)
	}
	if s.Has(specs.Error) {
		tb.Fatalf("%.500v", s.Diagnostics)
	}
}

func TestAllocationsGrowInStepWithSize(t *testing.T) {
	for name, shape := range shapes {
		allocated := func(size int) uint64 {
			folder := writeShape(t, shape, size)
			var before, after runtime.MemStats
			runtime.ReadMemStats(&before)
			mustLoad(t, folder)
			runtime.ReadMemStats(&after)
			return after.TotalAlloc - before.TotalAlloc
		}
		if small, large := allocated(150), allocated(600); large > 7*small {
			t.Errorf("%s: %d bytes, and at four times the size %d", name, small, large)
		}
	}
}

func BenchmarkShapes(b *testing.B) {
	for name, shape := range shapes {
		for _, size := range []int{1_000, 10_000} {
			b.Run(fmt.Sprint(name, "/", size), func(b *testing.B) {
				folder := writeShape(b, shape, size)
				b.ReportAllocs()
				for b.Loop() {
					mustLoad(b, folder)
				}
			})
		}
	}
}
