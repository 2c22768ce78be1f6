package runner_test

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/loop/loop/runner"
	"github.com/loop/loop/runner/config"
	"github.com/loop/loop/runner/internal/sys/git/gittest"
	"github.com/loop/loop/runner/internal/sys/shell"
	"github.com/loop/loop/runner/state"
	"github.com/loop/loop/specs"
)

// restoreReleasedRun makes a repository with the refs and the journal of testdata/released, as a kill left them. Its worktrees are gone.
func restoreReleasedRun(t *testing.T) (root string) {
	t.Helper()
	root = gittest.New(t, gittest.Files{"empty": ""})
	bundle, err := filepath.Abs("testdata/released/calc.bundle")
	if err != nil {
		t.Fatal(err)
	}
	gittest.Sh(t, root, "git fetch -q --update-head-ok "+shell.Quote(bundle)+" '+refs/*:refs/*'; git checkout -qf main")
	if err := os.CopyFS(filepath.Join(root, ".git/loop/runs/spec"), os.DirFS("testdata/released")); err != nil {
		t.Fatal(err)
	}
	return root
}

func summarize(run *state.Run) string {
	var tasks []string
	for _, task := range run.Tasks {
		tasks = append(tasks, fmt.Sprintf("%s %s", task.ID, cmp.Or(string(task.Awaiting), string(task.Status))))
	}
	return fmt.Sprintf("%s; $%.2f", strings.Join(tasks, ", "), run.Usage.CostUSD)
}

func TestARunOfTheFirstReleaseResumes(t *testing.T) {
	root := restoreReleasedRun(t)
	turns := filepath.Join(t.TempDir(), "turns")
	t.Setenv("TURNS", turns)
	spec, errSpec := specs.Load(filepath.Join(root, "spec"))
	settings, errSettings := config.Load(filepath.Join(root, config.FileName))
	before, _, errStatus := runner.Status(t.Context(), spec)
	if err := errors.Join(errSpec, errSettings, errStatus); err != nil {
		t.Fatal(err)
	}
	if got, want := summarize(before), "1 landed, 2 pending, 3 awaiting-answer, 4 pending, 5 skipped; $1.50"; got != want {
		t.Fatalf("it opens as %q, want %q", got, want)
	}

	settings.Jobs = 1
	settings.TaskReview.Off = true // The agent of that run gives no verdicts.
	o := runner.Options{Spec: spec, Config: settings, Cache: t.TempDir(), Consent: func([]runner.Command) error { return nil }}
	if reply, err := runner.Send(t.Context(), o, runner.Input{Task: "3", Text: "8080", Sender: "me"}); err != nil || reply.Failed {
		t.Fatalf("%+v, %v", reply, err)
	}
	after, err := runner.Run(t.Context(), o)
	if err != nil {
		t.Fatal(err)
	}

	// Task 5 is built, because this run is not told to skip it.
	if got, want := summarize(after), "1 landed, 2 landed, 3 landed, 4 landed, 5 landed; $3.00"; got != want {
		t.Errorf("it ends as %q, want %q", got, want)
	}
	taken, _ := os.ReadFile(turns)
	if got, want := strings.Join(strings.Fields(string(taken)), " "), "2:green 3:green 4:red 4:green 5:red 5:green"; got != want {
		t.Errorf("the turns were %q, want %q", got, want)
	}
	if after.Task("1").Commit != before.Task("1").Commit || after.Task("2").Proof != state.RedGreen {
		t.Error("a landing or a red of the release was not kept")
	}
	if thread := after.Task("4").Thread; len(thread) == 0 || thread[0].Text != "Keep it small" {
		t.Errorf("the message to task 4 is lost: %v", thread)
	}
}
