package ui_test

import (
	"bytes"
	"flag"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/loop/loop/runner"
	"github.com/loop/loop/runner/state"
	"github.com/loop/loop/specs"
	"github.com/loop/loop/ui"
)

var update = flag.Bool("update", false, "rewrite the files in testdata")

func golden(t *testing.T, name string, render func(w io.Writer) error) {
	t.Helper()
	var got bytes.Buffer
	path := filepath.Join("testdata", name)
	err := render(&got)
	if err == nil && *update {
		err = os.WriteFile(path, got.Bytes(), 0o600)
	}
	if want, _ := os.ReadFile(path); err != nil || !bytes.Equal(got.Bytes(), want) {
		t.Errorf("%s differs (%v); if this is right, run with -update:\n%s", name, err, &got)
	}
}

const hostile = "\x1b]0;title\a\x1b[2J\u009b\u202e"

var document = strings.ReplaceAll(`# Tasks: sums

- [x] 1. Parse "a" <b> & \c # d
  - _Depends on:_ none
  - _Test:_ ´go test ./parse/´
- [ ] 2. 日本語の長い題名は端末の幅に合わせて切り詰められなければならない
  - _Depends on:_ 1
  - _Test:_ T1 tests/test_b.py
- [ ] 3. Add `+hostile+` to it
  - _Depends on:_ 1
- [ ] 4. Add more
  - _Depends on:_ 1
- [ ] 10. Update the README
  - _Depends on:_ all

## Checkpoints

- After task 3: ´make check´
`, "´", "`")

func TestPlanViews(t *testing.T) {
	all := []*specs.Spec{specs.Parse("my specs/calc/tasks.md", []byte(document))}
	golden(t, "plan.txt", func(w io.Writer) error {
		ui.Printer{W: w, Width: 60}.Plan(all[0])
		return nil
	})
	golden(t, "plan.mmd", func(w io.Writer) error { return ui.PlanMermaid(w, all) })
	golden(t, "plan.dot", func(w io.Writer) error { return ui.PlanDOT(w, all) })
	golden(t, "plan.json", func(w io.Writer) error {
		return ui.PlanJSON(w, []*specs.Spec{specs.Parse("a.md", []byte("- [ ] 1. A\n- [ ] 2. B")), specs.Parse("empty.md", nil)})
	})
}

func TestRunViews(t *testing.T) {
	one, two := state.Of{Task: "1"}, state.Of{Task: "2"}
	events := []state.Event{
		state.Planned{Spec: "calc", Branch: "loop/calc", Tasks: []state.Node{
			{ID: "1", Title: "Add"}, {ID: "2", Title: "Subtract" + hostile}, {ID: "3", Title: "Both", DependsOn: []string{"1", "2"}}, {ID: "4", Title: "Old", Ticked: true},
		}},
		state.RunStarted{Agent: "claude", Jobs: 2, Attempts: 2},
		state.BaselineTaken{Baseline: state.Baseline{Passed: 7, Failing: []string{"m::TestOld"}}},
		state.TaskStarted{Of: one, Phase: state.PhaseRed},
		state.TurnStarted{Of: one},
		state.TurnEnded{Of: one, Usage: state.Usage{InputTokens: 41_700, OutputTokens: 900, CostUSD: 0.126}, Denials: []state.Denial{
			{What: "docker ps", Why: "is not among the allowed commands", Setting: "agents: {claude: {allow: [docker]}}"},
			{What: "docker build .", Why: "is not among the allowed commands", Setting: "agents: {claude: {allow: [docker]}}"},
			{What: "git push \x1b[2J", Why: "would push, publish or deploy"},
		}, Notes: []string{"The shell has no arrays.", "Use sum" + hostile}},
		state.RedSeen{Of: one, Red: state.Red{By: state.ByExitStatus, Summary: "`make test` exits with status 2"}},
		state.GreenSeen{Of: one, Green: state.Green{ByExitStatus: true}, Dropped: []string{"tests/a.sh"}},
		state.TaskLanded{Of: one, Commit: "0123456789abcdef", Proof: state.RedGreen, ByExitStatus: true},
		state.TaskStarted{Of: two, Base: "aaaaaaaaaaaaaaaa", Phase: state.PhaseRed},
		state.TurnSaved{Of: two, Commit: "bbbbbbbbbbbbbbbb"},
		state.WorkRefused{Of: two, Refusal: state.Refusal{Reason: "two\nlines" + hostile}},
		state.TaskBlocked{Of: two, Reason: "TestB fails (after 2 attempts)"},
		state.RunEnded{Outcome: state.Stuck},
	}
	var run state.Run
	golden(t, "run.txt", func(w io.Writer) error {
		p := ui.Printer{W: w}
		p.Commands([]runner.Command{{Text: "make test", Source: "suite", Agreed: true}, {Text: "a\nb\x1b[8m c", Source: "task", Task: "2"}})
		for i, e := range events {
			record := state.Record{Time: time.Date(2026, 1, 1, 23, 0, i, 0, time.UTC), Event: e}
			run.Apply(record)
			p.Event(record, &run)
		}
		p.Status(&run, false, "docs/specs/calc/tasks.md")
		return nil
	})
	golden(t, "status.json", func(w io.Writer) error { return ui.StatusJSON(w, &run, false) })
}

func TestRawOutputStaysText(t *testing.T) {
	var out strings.Builder
	w := ui.Printer{W: &out}.Raw()
	for _, part := range []string{"\x1b[31mred\x1b[0m\r\n\t\xe6", "\x97\xa5 \xc2", "\x9b \x1b", "[2J"} {
		_, _ = io.WriteString(w, part)
	}
	if want := "red\n\t日 \ufffd \ufffd[2J"; out.String() != want {
		t.Errorf("got %q, want %q", &out, want)
	}
}

func TestShellQuote(t *testing.T) {
	for word, want := range map[string]string{
		"docs/specs/größe": "docs/specs/größe",
		"":                 "''",
		"my specs":         "'my specs'",
		`a\b`:              `'a\b'`,
		"it's":             `'it'\''s'`,
	} {
		if got := ui.ShellQuote(word); got != want {
			t.Errorf("ShellQuote(%q) = %s, want %s", word, got, want)
		}
	}
}
