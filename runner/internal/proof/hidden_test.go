package proof

import (
	"strings"
	"testing"

	"github.com/loop/loop/specs"
)

func TestAFailedHiddenTestNamesOnlyItsRequirements(t *testing.T) {
	task := specs.Task{Requirements: []string{"R1", "R2"}}
	files := HiddenFiles(map[string][]byte{
		"a_test.go": []byte("// R1\nfunc TestA(t) {\n}\n\n// R2, R9\nfunc TestB(t) {\n}\n\n\nfunc TestC(t) {}"),
	})
	for tests, want := range map[string]string{"TestA:passed TestB:failed": "R2", "TestA:skipped": "R1", "TestC:failed": "R1 R2"} {
		if got := strings.Join(FailedRequirements(task, ran(tests), files), " "); got != want {
			t.Errorf("%s: got %q, want %q", tests, got, want)
		}
	}
}

func TestAnotherNameIsStillATests(t *testing.T) {
	for file, want := range map[string]string{"a/a_test.go": "a/more_a_test.go", "t/test_a.py": "t/test_more_a.py"} {
		if got := AnotherName(file); got != want || !rules.MayBeHidden(specs.Task{}, got) {
			t.Errorf("%s: got %q", file, got)
		}
	}
}
