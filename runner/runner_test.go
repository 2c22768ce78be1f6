package runner_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/loop/loop/runner"
	"github.com/loop/loop/runner/config"
	"github.com/loop/loop/runner/internal/sys/git/gittest"
	"github.com/loop/loop/runner/state"
	"github.com/loop/loop/specs"
)

// How a run behaves is in features/. These tests are of what only a Go caller sees.

func options(t *testing.T) runner.Options {
	t.Helper()
	spec, err := specs.Load(filepath.Join(gittest.New(t, gittest.Files{"notes/tasks.md": "- [ ] 1. Update the README\n"}), "notes"))
	if err != nil {
		t.Fatal(err)
	}
	c := config.Default()
	c.Agent, c.Agents = "a", map[string]config.Agent{"a": {Command: []string{"touch", "README.md"}}}
	c.Test.Suite = []string{"true"}
	return runner.Options{Spec: spec, Config: c, Cache: t.TempDir()}
}

func TestTheHomeFolderIsNeverTouched(t *testing.T) {
	home := t.TempDir()
	for _, variable := range []string{"HOME", "XDG_CONFIG_HOME", "XDG_CACHE_HOME", "XDG_STATE_HOME"} {
		t.Setenv(variable, home)
	}
	o := options(t)
	o.Consent = func([]runner.Command) error { return nil }
	var followed state.Run
	o.OnEvent = func(r state.Record, _ *state.Run) { followed.Apply(r) }
	run, err := runner.Run(t.Context(), o)
	if err != nil || run.Outcome != state.Finished {
		t.Fatalf("%+v, %v", run, err)
	}
	read, live, err := runner.Status(t.Context(), o.Spec)
	if want := run.Task("1").Commit; err != nil || live || read.Task("1").Commit != want || followed.Task("1").Commit != want {
		t.Errorf("the run, its events and its journal disagree: %v", err)
	}
	for _, folder := range []string{home, o.Cache} {
		if entries, _ := os.ReadDir(folder); len(entries) > 0 {
			t.Errorf("left in %s: %v", folder, entries)
		}
	}
}

func TestNothingRunsWithoutConsent(t *testing.T) {
	if _, err := runner.Run(t.Context(), options(t)); err == nil || !strings.Contains(err.Error(), "nobody has agreed") {
		t.Errorf("got %v", err)
	}
}
