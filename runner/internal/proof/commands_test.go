package proof

import (
	"strings"
	"testing"

	"github.com/loop/loop/specs"
)

func TestATasksCommands(t *testing.T) {
	r := Rules{Suite: []string{"go test ./..."}, Rows: []specs.Row{{Commands: []string{"make e2e"}}, {Commands: []string{"make e2e"}}}}
	for name, c := range map[string]struct {
		test          specs.Test
		written, want string
	}{
		"its own":            {specs.Test{Commands: []string{"sh t.sh"}}, "a/a_test.go", "sh t.sh"},
		"the suite":          {specs.Test{RunsSuite: true}, "a/a_test.go", "go test ./..."},
		"the plan":           {specs.Test{RunsPlan: true, Commands: []string{"sh t.sh"}}, "", "sh t.sh; make e2e"},
		"its paths":          {specs.Test{Paths: []string{"b/b_test.go"}}, "a/a_test.go", "go test ./b"},
		"paths behind make":  {specs.Test{Paths: []string{"b/b_test.go"}, RowCommands: []string{"make e2e"}}, "", "go test ./b"},
		"its rows":           {specs.Test{RowCommands: []string{"go test ./a ./b"}}, "a/a_test.go", "go test ./a"},
		"what it wrote":      {specs.Test{}, "a/a_test.go a/testdata/x", "go test ./a"},
		"a feature it wrote": {specs.Test{}, "a/a.feature", "go test ./..."},
		"a scenario":         {specs.Test{Scenarios: []string{"Adds"}}, "", "LOOP_SCENARIOS=Adds go test ./..."},
		"nothing":            {specs.Test{}, "", ""},
	} {
		if got := strings.Join(r.Commands(specs.Task{Test: c.test}, strings.Fields(c.written)), "; "); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestACheckpointWithoutChangedFilesLeavesOutWhatAsksForThem(t *testing.T) {
	for files, want := range map[string]string{"": "make lint", "a.go": "make lint; gofmt -l a.go"} {
		got, err := WithChanged([]string{"make lint", "gofmt -l " + specs.Changed}, strings.Fields(files))
		if err != nil || strings.Join(got, "; ") != want {
			t.Errorf("got %q, %v; want %q", got, err, want)
		}
	}
}
