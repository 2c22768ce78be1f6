package proof

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/loop/loop/runner/internal/toolchain/results"
	"github.com/loop/loop/runner/state"
	"github.com/loop/loop/specs"
)

func TestJudgeRow(t *testing.T) {
	redact := func(text, _ string) string { return strings.ReplaceAll(text, "hunter2", "***") }
	row := specs.Row{Commands: []string{"go test"}}
	for _, c := range []struct {
		row     specs.Row
		reports results.Reports
		want    string
	}{
		{row, ran("TestA:passed"), "passed: 1 test"},
		{row, ran("TestA:passed TestB:passed TestC:skipped"), "passed: 2 tests, and 1 more skipped"},
		{row, results.Reports{{Command: "go test"}}, "passed: exit status 0"},
		{row, ran("TestA:passed TestOld:failed"), "failed: TestOld fails"},
		{row, ran("TestA:skipped"), "failed: every test of `go test` is skipped"},
		{row, ran("", results.Fault{Summary: "hunter2 is wrong"}), "failed: *** is wrong"},
		{row, nil, "failed: `go test` did not run"},
		{specs.Row{Manual: true}, nil, "waiting: waiting for a person"},
		{specs.Row{Manual: true, Commands: row.Commands}, ran("TestA:passed"), "waiting: 1 test; waiting for a person"},
	} {
		result := JudgeRow(c.row, c.reports, redact)
		if got := string(result.Result) + ": " + result.Summary; got != c.want {
			t.Errorf("got %q, want %q", got, c.want)
		}
	}
}

func TestAVerificationHasTheRowsThatApplyAndEachScenarioOnce(t *testing.T) {
	rows := Rows(&specs.Spec{Testing: &specs.TestingPlan{Rows: []specs.Row{
		{ID: "T1", Applies: true, Commands: []string{"go test"}},
		{ID: "T2", Commands: []string{"other"}},
	}}})
	scenario := results.Test{ID: "a.feature::Adds", Name: "Adds", Outcome: results.Passed, Scenario: true}
	reports := ran("TestA:passed")
	reports[0].Tests = append(reports[0].Tests, scenario, scenario)

	v := JudgeRows(rows, reports, time.Time{}, func(text, _ string) string { return text })
	if len(v.Rows) != 1 || v.Rows[0].ID != "T1" || v.Plan != RowsHash(rows) {
		t.Errorf("got %+v", v)
	}
	if want := []state.ScenarioResult{{File: "a.feature", Title: "Adds", Result: state.ResultPassed}}; !slices.Equal(v.Scenarios, want) {
		t.Errorf("got %+v", v.Scenarios)
	}
	rows[0].Manual = true
	if RowsHash(rows) == v.Plan {
		t.Error("a row that asks for more has the same hash")
	}
}
