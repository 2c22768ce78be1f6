package state

import "slices"

// A Debt is a test file that a task wrote, and that stays off the branch until it passes.
type Debt struct {
	File string `json:"file"`
	// Tasks has the ids of the tasks that wrote the file.
	Tasks []string `json:"tasks"`
	// Red is the commit that has the file.
	Red      string   `json:"red"`
	Commands []string `json:"commands"`
	// Tests has the tests that failed by name, in any file of that commit.
	Tests []string `json:"tests,omitempty"`
}

// DebtsFound replaces the debts with those that git has.
type DebtsFound struct {
	ofRun
	Debts []Debt `json:"debts"`
}

// Settle returns the debts after a landing. A new debt replaces an older one of the same file, on top of which it was written.
func Settle(debts, owes []Debt, paid []string) []Debt {
	debts = without(debts, func(d Debt) bool { return slices.Contains(paid, d.File) })
	for _, d := range owes {
		if i := slices.IndexFunc(debts, func(old Debt) bool { return old.File == d.File }); i >= 0 {
			d.Tasks = union(debts[i].Tasks, d.Tasks)
			d.Commands = union(debts[i].Commands, d.Commands)
			d.Tests = union(debts[i].Tests, d.Tests)
			debts[i] = d
		} else {
			debts = append(debts, d)
		}
	}
	return debts
}

// owe sets the debts. The node at which they fall due has something to do only while there are any.
func (r *Run) owe(debts []Debt) {
	r.Debts = debts
	for _, t := range r.Nodes {
		if !t.Role.Traits().CollectsDebts {
			continue
		}
		t.Ticked = len(debts) == 0
		switch {
		case t.Ticked && t.Status != Landed:
			t.set(Pending, "")
		case !t.Ticked && (t.Status == Ticked || t.Status == Landed):
			t.reopen()
		}
	}
}
