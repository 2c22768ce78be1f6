package agent

import (
	"maps"
	"slices"

	"github.com/loop/loop/runner/state"
)

// A meter holds what a turn has consumed, and tells of each change.
type meter struct {
	usage state.Usage
	tell  func(state.Usage) // may be nil
}

// reach takes in a running count of the turn. Nothing is ever given back, so
// a part that is lower than before, or negative, is ignored.
func (m *meter) reach(u state.Usage) {
	before := m.usage
	m.usage = state.Usage{
		InputTokens:  max(before.InputTokens, u.InputTokens),
		OutputTokens: max(before.OutputTokens, u.OutputTokens),
		CostUSD:      max(before.CostUSD, u.CostUSD),
	}
	if m.usage != before && m.tell != nil {
		m.tell(m.usage)
	}
}

// A tally is a turn's usage by message, for programs that tell of a message more than once.
type tally map[string]state.Usage

func (t tally) sum() (total state.Usage) {
	for _, id := range slices.Sorted(maps.Keys(t)) { // in another order, costs may round otherwise
		total = total.Plus(t[id])
	}
	return total
}

// since turns a conversation's running count into a turn's own. A count that went down has started again.
func since[N int64 | float64](total, before N) N {
	if total < before {
		return total
	}
	return total - before
}
