package report_test

import (
	"path/filepath"
	"testing"
	"time"

	"github.com/loop/loop/runner/internal/report"
	"github.com/loop/loop/runner/internal/sys/git"
	"github.com/loop/loop/runner/internal/sys/git/gittest"
	"github.com/loop/loop/runner/state"
	"github.com/loop/loop/specs"
)

const signature = "\n<!-- written by loop -->\n"

func TestThePapersOfAVerification(t *testing.T) {
	root := gittest.New(t, gittest.Files{
		"calc/testing.md":                  "# Testing\n",
		"calc/evidence/T1.md":              "A person's own.\n",
		"calc/evidence/T2.md":              "An older run." + signature,
		"calc/evidence/T9.md":              "A row that is gone." + signature,
		"calc/evidence/security-review.md": "A review." + signature,
	})
	repo, err := git.Open(t.Context(), root)
	if err != nil {
		t.Fatal(err)
	}
	head := gittest.Sh(t, root, "git rev-parse HEAD")
	rows := []specs.Row{
		{ID: "T1", Type: "unit", Commands: []string{"echo `date` | cat"}},
		{ID: "T2", Type: "unit", Commands: []string{"false"}},
		{ID: "T3", Manual: true},
	}
	v := state.Verification{Commit: "0123456789abcdef", Time: time.Date(2026, 1, 2, 3, 4, 5, 0, time.UTC), Rows: []state.RowResult{
		{ID: "T1", Result: state.ResultPassed, Summary: "1 test", Output: "\x1b[1m```\x1b[0m"},
		{ID: "T2", Result: state.ResultFailed, Summary: "<b> fails", Output: "no"},
		{ID: "T3", Result: state.ResultWaiting, Summary: "waiting for a person"},
	}}
	papers := report.VerificationPapers(report.Folder{Repo: repo, Commit: head, Path: "calc"}, "calc/testing.md", rows, v, "Ann")

	const when = "Run by loop on commit 0123456789ab, 2026-01-02 03:04:05 UTC."
	const table = when + "\n\n| Activity | Command / procedure | Outcome | Evidence |\n|---|---|---|---|\n" +
		"| T1 | `` echo `date` \\| cat `` | passed: 1 test | [evidence/T1.loop.md](evidence/T1.loop.md) |\n" +
		"| T2 | `false` | failed: \\<b\\> fails | [evidence/T2.md](evidence/T2.md) |\n" +
		"| T3 | by hand | attested by Ann |  |"
	if papers.Results.Text != table {
		t.Errorf("got the table\n%s", papers.Results.Text)
	}
	tree, err := papers.Onto(t.Context(), repo, head)
	if err != nil {
		t.Fatal(err)
	}
	for script, want := range map[string]string{
		"git diff --name-status HEAD " + tree: "A\tcalc/evidence/T1.loop.md\nM\tcalc/evidence/T2.md\nD\tcalc/evidence/T9.md\nM\tcalc/testing.md",
		"git show " + tree + ":calc/evidence/T1.loop.md": "# T1 unit\n\n" + when +
			" Outcome: passed: 1 test.\n\n````text\n```\n````\n\n<!-- written by loop -->",
	} {
		if got := gittest.Sh(t, root, script); got != want {
			t.Errorf("%s prints\n%s", script, got)
		}
	}
}

func TestTheLastResultsAreEmptyUntilTheyAreWritten(t *testing.T) {
	last := report.LastResults(filepath.Join(t.TempDir(), "results", "calc.json"))
	if got := last.Read().Commit; got != "" {
		t.Errorf("read the commit %q from no file", got)
	}
	if err := last.Write(state.Verification{Commit: "abc"}); err != nil {
		t.Fatal(err)
	}
	if got := last.Read().Commit; got != "abc" {
		t.Errorf("read the commit %q", got)
	}
}
