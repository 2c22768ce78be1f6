package features

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"testing"

	"github.com/loop/loop/specs"
)

// TestEveryScenarioIsPlanned is the converse of "loop scenarios --check", which finds what is planned and not here.
func TestEveryScenarioIsPlanned(t *testing.T) {
	spec, err := specs.LoadTesting("../docs/specs/loop")
	if err != nil {
		t.Fatal(err)
	}
	for _, d := range spec.Diagnostics {
		t.Error(d)
	}
	title := regexp.MustCompile(`(?m)^  Scenario(?: Outline)?: (.*)`)
	own, _ := filepath.Glob("*.feature")
	isolated, _ := filepath.Glob("real/*.feature")
	installs, _ := filepath.Glob("installs/*.feature")
	for _, file := range slices.Concat(own, isolated, installs) {
		src, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		for _, m := range title.FindAllStringSubmatch(string(src), -1) {
			if !slices.ContainsFunc(spec.Testing.Cases, func(c specs.Case) bool { return c.Title == m[1] }) {
				t.Errorf("%s: add %q to %s", file, m[1], spec.Testing.Path)
			}
		}
	}
}
