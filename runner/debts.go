package runner

import (
	"slices"

	"github.com/loop/loop/runner/state"
	"github.com/loop/loop/specs"
)

// owedTo returns the debts of a node's ancestors.
func (r *run) owedTo(id string) []state.Debt {
	if len(r.state.Debts) == 0 || r.state.Task(id).Role == state.RoleDebt {
		return r.state.Debts
	}
	above := r.plan.Above(id)
	return slices.DeleteFunc(slices.Clone(r.state.Debts), func(d state.Debt) bool {
		return !slices.ContainsFunc(d.Tasks, func(task string) bool { return above[task] })
	})
}

// othersMayPay reports whether a code task is still to come, beside or after this one, that will have its owed tests, or those that it writes.
func (r *run) othersMayPay(t *state.Task) bool {
	var writers []string
	if t.Kind == string(specs.Tests) || t.Work.Kind == string(specs.Tests) {
		writers = []string{t.ID}
	}
	for _, d := range t.Work.Owed {
		writers = append(writers, d.Tasks...)
	}
	if len(writers) == 0 {
		return false
	}
	below := r.plan.Below(writers)
	return slices.ContainsFunc(r.state.Tasks, func(other *state.Task) bool {
		return other != t && below[other.ID] && other.Kind == string(specs.Code) && !other.Finished()
	})
}

// debts returns what the landings in history leave owed. Those of a task that is open again are void.
func (p pastLandings) debts(holds func(task string) bool) []state.Debt {
	var debts []state.Debt
	for _, l := range slices.Backward(p.all) {
		owes := l.Debts()
		if p.latest[l.Task].commit != l.commit || !holds(l.Task) {
			owes = nil
		}
		debts = state.Settle(debts, owes, l.Trailers["Paid"])
	}
	return debts
}
