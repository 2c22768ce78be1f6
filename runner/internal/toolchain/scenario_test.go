package toolchain

import (
	"testing"

	"github.com/loop/loop/specs"
)

func TestWhereAScenarioIsFound(t *testing.T) {
	const title = "the host's sum is right"
	for _, c := range []struct {
		file, src string
		want      string
	}{
		{"a.feature", "Feature: A\n  Scenario: The host's sum is right\n    Given a", "found"},
		{"a.feature", "\ufeffFeature: A\r\n  Rule: B\r\n    Example: the host’s sum is right.\r\n      Given a", "found"},
		{"a.feature", "# language: de\nFunktionalität: A\n  Szenario: the host's sum is right\n    Wenn a", "found"},
		{"a.feature", "Feature: A\n  Scenario Outline: the host's <x> is right\n    Given a\n    Examples:\n    | x |\n    | sum |", "found"},
		{"a.feature", "Feature: A\n  # Scenario: the host's sum is right\n  Scenario: B\n    Given a\n    \"\"\"\n    Scenario: the host's sum is right\n    \"\"\"", ""},
		{"a.feature", "Feature: A\n  Scenario: the host's sum is right\n    Given a\n    And " + ScenarioGuard, "skeleton"},
		{"a.feature", "Feature: A\n  Scenario: the host's sum is right\n", "skeleton"},
		{"a.feature", "Scenario: the host's sum is right", "error"},
		{"a_test.go", "// Scenario: the host's sum is right\nfunc TestA() {}", "found"},
		{"a_test.go", "// Scenario: the host's sum is right, or nearly", ""},
		{"test_a.py", "def test_a():\n    \"\"\"Scenario: the host's\n    sum is right\n    Given a\"\"\"", "found"},
		{"test_a.py", "# Scenario: the host's sum\n# is right\n", "found"},
		{"a.test.ts", `it("Scenario: the host's sum is right", async () => {`, "found"},
		{"a_test.go", "// TODO Scenario: the host's sum is right", ""},
		{"a.yaml", `next: "Scenario: the host's sum is right"`, ""},
		{"A.java", "/** Scenario: the host's sum is right */ void a() {}", "found"},
	} {
		found, err := ScenariosIn(c.file, []byte(c.src))
		got := map[bool]string{true: "error"}[err != nil]
		for _, f := range ScenariosByKey(found)[specs.ScenarioKey(title)] {
			got = map[bool]string{false: "found", true: "skeleton"}[f.Skeleton]
		}
		if got != c.want {
			t.Errorf("%s: got %q, want %q", c.src, got, c.want)
		}
	}
}
