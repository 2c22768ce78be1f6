package proof

import (
	"slices"
	"strings"

	"github.com/loop/loop/runner/internal/toolchain/results"
	"github.com/loop/loop/runner/state"
)

// Inventory returns the ids of the tests that ran, sorted.
func Inventory(suite results.Reports) []string {
	var ids []string
	for _, t := range suite.Tests() {
		if t.Outcome != results.Skipped {
			ids = append(ids, t.ID)
		}
	}
	slices.Sort(ids)
	return slices.Compact(ids)
}

// Without returns the ids that a sorted list lacks.
func Without(ids, sorted []string) []string {
	return slices.DeleteFunc(slices.Clone(ids), func(id string) bool {
		_, found := slices.BinarySearch(sorted, id)
		return found
	})
}

// Among returns the ids that a sorted list has.
func Among(ids, sorted []string) []string {
	return slices.DeleteFunc(slices.Clone(ids), func(id string) bool {
		_, found := slices.BinarySearch(sorted, id)
		return !found
	})
}

// Lost returns an exception for each test that ran before and does not in the suite. Subtests go with their test.
func Lost(gone []string, suite results.Reports) []state.Exception {
	skipped := map[string]bool{}
	for _, t := range suite.Tests() {
		skipped[t.ID] = t.Outcome == results.Skipped
	}
	var lost []state.Exception
	for _, id := range gone {
		if slices.ContainsFunc(lost, func(e state.Exception) bool { return strings.HasPrefix(id, e.Subject+"/") }) {
			continue
		}
		e := state.Exception{Kind: state.ExceptRemoved, Subject: id, Detail: "it ran before, and no longer does"}
		if skipped[id] {
			e.Kind = state.ExceptSkipped
		}
		lost = append(lost, e)
	}
	return lost
}
