package verify

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/loop/loop/specs"
)

// specWithScenarios has so many tasks, each with a requirement and a scenario of its own, all in one row.
func specWithScenarios(tb testing.TB, count int) *specs.Spec {
	tb.Helper()
	folder := filepath.Join(tb.TempDir(), "specs")
	documents := map[string][]byte{
		"testing-plan.md": []byte("| # | Type | Applies? | Where it runs |\n|---|---|---|---|\n| T1 | Unit | yes | `true` |\n\n| Row | Requirement | Scenario |\n|---|---|---|\n"),
	}
	for i := 1; i <= count; i++ {
		for name, form := range map[string]string{
			"tasks.md":        "- [ ] %d. Add it\n  - _Requirements:_ R%[1]d\n  - _Test:_ T1\n",
			"requirements.md": "### Requirement %d\n\n1. WHEN x THEN y\n\n",
			"testing-plan.md": "| T1 | R%d.1 | thing %[1]d |\n",
			"a_test.go":       "// Scenario: thing %d\n",
		} {
			documents[name] = fmt.Appendf(documents[name], form, i)
		}
	}
	if err := os.Mkdir(folder, 0o700); err != nil {
		tb.Fatal(err)
	}
	for name, text := range documents {
		if err := os.WriteFile(filepath.Join(folder, name), text, 0o600); err != nil {
			tb.Fatal(err)
		}
	}
	spec, err := specs.Load(folder)
	if err != nil {
		tb.Fatal(err)
	}
	return spec
}

func TestMatrixGrowsInStepWithScenarios(t *testing.T) {
	allocations := func(count int) float64 {
		spec := specWithScenarios(t, count)
		return testing.AllocsPerRun(1, func() {
			m, err := Trace(t.Context(), spec)
			if err != nil || len(m.Entries) != count {
				t.Fatal(len(m.Entries), err)
			}
			if last := m.Entries[count-1]; last.Missing() || !slices.Equal(last.Tasks, []string{fmt.Sprint(count)}) {
				t.Fatalf("%+v", last)
			}
		})
	}
	if small, large := allocations(100), allocations(400); large > 6*small {
		t.Errorf("100 scenarios take %.0f allocations, and 400 take %.0f", small, large)
	}
}

func BenchmarkMatrix(b *testing.B) {
	for _, count := range []int{1_000, 10_000} {
		b.Run(fmt.Sprint(count), func(b *testing.B) {
			spec := specWithScenarios(b, count)
			for b.Loop() {
				if _, err := Trace(b.Context(), spec); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
