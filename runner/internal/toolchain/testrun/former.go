package testrun

import (
	"regexp"
	"slices"
	"strings"
)

// ReadersVersion changes whenever a command's tests get other ids. A baseline of another version is taken again.
const ReadersVersion = 1

// ordinal is what tells tests of one title apart.
var ordinal = regexp.MustCompile(` #\d+$`)

// noteFormerIDs pairs the tests that a hook recorded with those that their runner also reported in JUnit or TAP.
// Journals and commits from before that runner had a hook know them by those ids.
func (r *Report) noteFormerIDs(others []Test) {
	if len(others) == 0 {
		return
	}
	type result struct {
		title   string
		outcome Outcome
	}
	unpaired := map[result][]string{}
	for _, t := range r.Tests {
		titles := ordinal.ReplaceAllString(ShortName(t.ID), "")
		for _, title := range slices.Compact([]string{titles, strings.ReplaceAll(titles, titleSeparator, " "), t.Name}) {
			key := result{title, t.Outcome}
			unpaired[key] = append(unpaired[key], t.ID)
		}
	}
	if r.currentIDs == nil {
		r.currentIDs = map[string]string{}
	}
	for _, other := range others {
		key := result{ordinal.ReplaceAllString(ShortName(other.ID), ""), other.Outcome}
		if len(unpaired[key]) == 0 {
			key.title = other.title
		}
		if ids := unpaired[key]; len(ids) > 0 {
			r.currentIDs[other.ID] = ids[0]
			unpaired[key] = ids[1:]
		}
	}
}

// Current returns stored ids, with the present id in the place of each that an earlier release gave to one of these tests.
func (rs Reports) Current(stored []string) []string {
	ids := slices.Clone(stored)
	for _, r := range rs {
		if len(r.currentIDs) == 0 {
			continue
		}
		reported := map[string]bool{}
		for _, t := range r.Tests {
			reported[t.ID] = true
		}
		for i, id := range ids {
			current, known := r.currentIDs[id]
			if !known { // The run that gave it its number had more files.
				current, known = r.currentIDs[ordinal.ReplaceAllString(id, "")]
			}
			if known && !reported[id] && reported[current] {
				ids[i] = current
			}
		}
	}
	return ids
}
