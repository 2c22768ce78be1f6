package runners

import (
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/loop/loop/runner/internal/sys/git/gittest"
	"github.com/loop/loop/runner/internal/toolchain/results"
)

// quill is a made-up runner. Nothing but this type and a line in the list tells the package of it.
type quill struct{}

func (quill) name() string          { return "Quill" }
func (quill) owns(file string) bool { return strings.HasSuffix(file, ".quill") }
func (quill) isSwitch(string) bool  { return true }

func (quill) match(args []string) int {
	if args[0] == "quill" {
		return 1
	}
	return 0
}

func (quill) narrow(suite invocation, paths []string) string {
	return suite.head() + " " + pathArguments(paths)
}

func (quill) hook() hook {
	return hook{recorder: "quill", shimmed: []string{"quill"}, programs: "quill", script: `begin quill "$@"; record "$@"; finish`}
}

func (quill) read(c call, r *report) {
	for line := range strings.Lines(string(c.file("out"))) {
		name, outcome, _ := strings.Cut(strings.TrimSpace(line), " ")
		r.addTests(results.Test{ID: "quill::" + name, Name: name, Outcome: results.Outcome(outcome)})
	}
}

func TestANewRunnerNeedsOnlyItsOwnType(t *testing.T) {
	before := knownRunners
	knownRunners = append(slices.Clip(knownRunners), quill{})
	t.Cleanup(func() { knownRunners = before })

	narrowed := Narrow([]string{"quill"}, []string{"a.quill"})
	if !HoldsTests("a.quill") || !slices.Equal(narrowed, []string{"quill ./a.quill"}) {
		t.Errorf("it is narrowed to %q", narrowed)
	}

	root := t.TempDir()
	if err := writeScript(filepath.Join(root, "quill"), "#!/bin/sh\necho adds passed\necho divides failed\nexit 1\n"); err != nil {
		t.Fatal(err)
	}
	t.Setenv("PATH", root+string(os.PathListSeparator)+os.Getenv("PATH"))
	gittest.Write(t, root, gittest.Files{"ci.sh": "quill || true"})
	recording, err := Record(Command{Text: "sh ci.sh", Root: root, Scratch: t.TempDir(), Log: io.Discard})
	if err != nil {
		t.Fatal(err)
	}
	sh := exec.CommandContext(t.Context(), "sh", "-c", recording.Script)
	sh.Dir = root
	sh.Env = append(os.Environ(), recording.Env...)
	sh.Stdout = recording.Stdout
	if err := sh.Run(); err != nil {
		t.Fatal(err)
	}
	got := recording.Report(Exit{}, func(text string) string { return text })
	if got.Runner != "Quill" || len(got.Tests) != 2 || !slices.Equal(got.Failing(), []string{"quill::divides"}) {
		t.Errorf("got %+v", got)
	}
}
