package proof

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/loop/loop/runner/internal/toolchain/results"
	"github.com/loop/loop/runner/state"
	"github.com/loop/loop/specs"
)

// Rows returns the rows of a spec's testing plan that apply.
func Rows(spec *specs.Spec) []specs.Row {
	if spec.Testing == nil {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(spec.Testing.Rows), func(r specs.Row) bool { return !r.Applies })
}

// RowCommands returns the commands of rows, each once.
func RowCommands(rows []specs.Row) []string {
	var commands []string
	seen := map[string]bool{}
	for _, r := range rows {
		for _, command := range r.Commands {
			if !seen[command] {
				seen[command] = true
				commands = append(commands, command)
			}
		}
	}
	return commands
}

// RowsHash identifies what rows ask for.
func RowsHash(rows []specs.Row) string {
	sum := sha256.New()
	for _, r := range rows {
		fmt.Fprintf(sum, "%q %q %t\n", r.ID, r.Commands, r.Manual)
	}
	return hex.EncodeToString(sum.Sum(nil)[:8])
}

// A Redactor returns text without secrets, and without the paths of the machine on which a command ran in dir.
type Redactor func(text, dir string) string

// JudgeRows returns what the reports of the rows' commands show. "loop verify" and a run both go by it, and so cannot disagree.
func JudgeRows(rows []specs.Row, reports results.Reports, now time.Time, redact Redactor) state.Verification {
	v := state.Verification{Plan: RowsHash(rows), Time: now.UTC().Truncate(time.Second)}
	for _, r := range rows {
		v.Rows = append(v.Rows, JudgeRow(r, reports, redact))
	}
	seen := map[state.ScenarioResult]bool{}
	for _, t := range reports.Tests() {
		file, _, _ := strings.Cut(t.ID, "::")
		s := state.ScenarioResult{File: file, Title: t.Name, Result: state.Result(t.Outcome)}
		if t.Scenario && !seen[s] {
			seen[s] = true
			v.Scenarios = append(v.Scenarios, s)
		}
	}
	return v
}

// JudgeRow returns the result of one row. It excuses nothing: a row passes if each of its commands does, and it needs no person.
func JudgeRow(r specs.Row, reports results.Reports, redact Redactor) state.RowResult {
	var failures, passes, outputs []string
	for _, command := range r.Commands {
		i := slices.IndexFunc(reports, func(report results.Report) bool { return report.Command == command })
		if i < 0 {
			failures = append(failures, "`"+command+"` did not run")
			continue
		}
		summary, passed := summarise(reports[i])
		summary = redact(summary, reports[i].Dir)
		if passed {
			passes = append(passes, summary)
		} else {
			failures = append(failures, summary)
		}
		outputs = append(outputs, redact(transcript(reports[i]), reports[i].Dir))
	}
	result := state.RowResult{
		ID:      r.ID,
		Result:  state.ResultPassed,
		Summary: strings.Join(slices.Compact(passes), "; "),
		Output:  strings.Join(outputs, "\n\n"),
	}
	if len(failures) > 0 {
		result.Result = state.ResultFailed
		result.Summary = strings.Join(failures, "; ")
	} else if r.Manual {
		result.Result = state.ResultWaiting
		result.Summary = strings.TrimPrefix(result.Summary+"; "+ManualRowSummary, "; ")
	}
	return result
}

// ManualRowSummary is what is said of a manual row.
const ManualRowSummary = "waiting for a person"

func summarise(report results.Report) (summary string, passed bool) {
	counts := map[results.Outcome]int{}
	var failed []string
	for _, t := range report.Tests {
		counts[t.Outcome]++
		if t.Outcome == results.Failed {
			failed = append(failed, t.ID)
		}
	}
	switch {
	case len(failed) > 0:
		return results.Failure(failed), false
	case len(report.Faults) > 0:
		return report.Faults[0].Summary, false
	case report.Runner == "":
		return "exit status 0", true
	case counts[results.Passed] == 0:
		return "every test of `" + report.Command + "` is skipped", false
	}
	summary = fmt.Sprint(counts[results.Passed], " test")
	if counts[results.Passed] > 1 {
		summary += "s"
	}
	if counts[results.Skipped] > 0 {
		summary += fmt.Sprintf(", and %d more skipped", counts[results.Skipped])
	}
	return summary, true
}
