package agent

import (
	"maps"
	"slices"

	"github.com/loop/loop/runner/state"
)

// A meter holds what a turn has consumed, and tells of each change.
type meter struct {
	usage    state.Usage
	onChange func(state.Usage) // may be nil
}

// advanceTo records the turn's running total. Nothing is ever given back, so
// a part that is lower than before, or negative, is ignored.
func (m *meter) advanceTo(u state.Usage) {
	before := m.usage
	m.usage = state.Usage{
		InputTokens:  max(before.InputTokens, u.InputTokens),
		OutputTokens: max(before.OutputTokens, u.OutputTokens),
		CostUSD:      max(before.CostUSD, u.CostUSD),
	}
	if m.usage != before && m.onChange != nil {
		m.onChange(m.usage)
	}
}

// A usageByMessage is a turn's usage by message, for programs that tell of a message more than once.
type usageByMessage map[string]state.Usage

func (t usageByMessage) sum() (total state.Usage) {
	for _, id := range slices.Sorted(maps.Keys(t)) { // A fixed order keeps the rounding of costs the same.
		total = total.Plus(t[id])
	}
	return total
}

// turnShare turns a conversation's running count into a turn's own. A count that went down has started again.
func turnShare[N int64 | float64](total, before N) N {
	if total < before {
		return total
	}
	return total - before
}
