package runner_test

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/loop/loop/runner"
	"github.com/loop/loop/runner/internal/sys/git/gittest"
	"github.com/loop/loop/specs"
)

// Views call Output while another goroutine is in Next, so Output must not depend on the watcher's state.
func TestOutputDoesNotDependOnNext(t *testing.T) {
	root := gittest.New(t, gittest.Files{"notes/tasks.yaml": "tasks:\n  - id: rebuild\n    title: Update the README\n"})
	spec, err := specs.Load(filepath.Join(root, "notes", "tasks.yaml"))
	if err != nil {
		t.Fatal(err)
	}
	o := options(t)
	o.Spec = spec
	o.Consent = func([]runner.Command) error { return nil }
	if _, err := runner.Run(t.Context(), o); err != nil {
		t.Fatal(err)
	}
	w, err := runner.Watch(t.Context(), spec)
	if err != nil {
		t.Fatal(err)
	}
	defer w.Close()

	before := w.Output("rebuild", "")
	if _, _, err := w.Next(t.Context()); err != nil {
		t.Fatal(err)
	}
	if after := w.Output("rebuild", ""); before == "" || before != after {
		t.Errorf("the task's log was %q before Next, and is %q after it", before, after)
	}
	if log := w.Output(runner.BaselineLog, ""); !strings.Contains(log, "baseline on") {
		t.Errorf("the baseline's log is %q", log)
	}
}
