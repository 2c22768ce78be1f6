package runners

import (
	"slices"
	"strings"

	"github.com/loop/loop/runner/internal/toolchain/results"
)

// ReadersVersion changes whenever a command's tests get other ids. A baseline of another version is taken again.
const ReadersVersion = 1

// noteFormerIDs pairs the tests that a hook recorded with those that their runner also reported in JUnit or TAP.
// Journals and commits from before that runner had a hook know them by those ids.
func (r *report) noteFormerIDs(others []results.Test) {
	if len(others) == 0 {
		return
	}
	type result struct {
		title   string
		outcome results.Outcome
	}
	unpaired := map[result][]string{}
	for _, t := range r.Tests {
		titles := results.WithoutOrdinal(results.ShortName(t.ID))
		for _, title := range slices.Compact([]string{titles, strings.ReplaceAll(titles, titleSeparator, " "), t.Name}) {
			key := result{title, t.Outcome}
			unpaired[key] = append(unpaired[key], t.ID)
		}
	}
	if r.CurrentIDs == nil {
		r.CurrentIDs = map[string]string{}
	}
	for _, other := range others {
		key := result{results.WithoutOrdinal(results.ShortName(other.ID)), other.Outcome}
		if len(unpaired[key]) == 0 {
			key.title = other.Title
		}
		if ids := unpaired[key]; len(ids) > 0 {
			r.CurrentIDs[other.ID] = ids[0]
			unpaired[key] = ids[1:]
		}
	}
}
