package state

import "time"

// A Result is how a row of the testing plan, or a scenario, came out.
type Result string

// The results.
const (
	ResultPassed  Result = "passed"
	ResultFailed  Result = "failed"
	ResultSkipped Result = "skipped"
	// ResultWaiting means that any commands of the row passed, and that a person has yet to do the rest.
	ResultWaiting Result = "waiting"
)

// A Verification is one run of the testing plan. Its text is redacted.
type Verification struct {
	// By is the id of the node that ran the plan.
	By string `json:"by,omitempty"`
	// Commit is the commit that it ran on.
	Commit string `json:"commit,omitempty"`
	// Plan is a hash of the rows.
	Plan      string           `json:"plan"`
	Time      time.Time        `json:"time"`
	Rows      []RowResult      `json:"rows"`
	Scenarios []ScenarioResult `json:"scenarios,omitempty"`
}

// A RowResult is what a row's commands showed.
type RowResult struct {
	ID     string `json:"id"`
	Result Result `json:"result"`
	// Summary is one line.
	Summary string `json:"summary"`
	// Output has each command, and the start and the end of what it printed.
	Output string `json:"output,omitempty"`
}

// A ScenarioResult is what godog showed of one scenario.
type ScenarioResult struct {
	File   string `json:"file"`
	Title  string `json:"title"`
	Result Result `json:"result"`
}

// With returns the ids of the rows that have a result.
func (v Verification) With(result Result) []string {
	var ids []string
	for _, r := range v.Rows {
		if r.Result == result {
			ids = append(ids, r.ID)
		}
	}
	return ids
}
