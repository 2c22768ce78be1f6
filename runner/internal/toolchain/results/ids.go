package results

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/loop/loop/runner/state"
)

// These begin the ids of faults that belong to no test or package. Journals hold such ids.
const (
	commandPrefix = "$ "
	noTestsPrefix = state.NoTestsPrefix
)

// CommandID is the id of a fault of a command as a whole.
func CommandID(command string) string { return commandPrefix + command }

// CommandOf returns the command of an id from [CommandID], and any other id as it is.
func CommandOf(id string) string { return strings.TrimPrefix(id, commandPrefix) }

// NoTestsID is the id of the fault that a command ran no tests.
func NoTestsID(command string) string { return noTestsPrefix + command }

// IsTest reports whether an id from [Reports.Failing] is a test's, and not a package's or a command's.
func IsTest(id string) bool {
	return strings.Contains(id, "::") && !strings.HasPrefix(id, commandPrefix) && !strings.HasPrefix(id, noTestsPrefix)
}

// ShortName returns a test's id without its package or file, and any other id as code.
func ShortName(id string) string {
	if !IsTest(id) {
		return "`" + strings.TrimPrefix(id, commandPrefix) + "`"
	}
	_, name, _ := strings.Cut(id, "::")
	if strings.Contains(id, ".feature::") {
		return "the scenario " + strconv.Quote(name)
	}
	return name
}

// Failure says "TestA fails", "TestA and TestB fail" or "TestA and 2 more tests fail".
func Failure(ids []string) string {
	switch first := ShortName(ids[0]); len(ids) {
	case 1:
		return first + " fails"
	case 2:
		return first + " and " + ShortName(ids[1]) + " fail"
	default:
		return fmt.Sprintf("%s and %d more tests fail", first, len(ids)-1)
	}
}

var ordinal = regexp.MustCompile(` #\d+$`)

// WithoutOrdinal returns an id or a name without the number that tells tests of one title apart.
func WithoutOrdinal(id string) string { return ordinal.ReplaceAllString(id, "") }

// Current returns stored ids, with the present id in the place of each that an earlier release gave to one of these tests.
func (rs Reports) Current(stored []string) []string {
	ids := slices.Clone(stored)
	for _, r := range rs {
		if len(r.CurrentIDs) == 0 {
			continue
		}
		reported := map[string]bool{}
		for _, t := range r.Tests {
			reported[t.ID] = true
		}
		for i, id := range ids {
			current, known := r.CurrentIDs[id]
			if !known { // The run that gave it its number had more files.
				current, known = r.CurrentIDs[WithoutOrdinal(id)]
			}
			if known && !reported[id] && reported[current] {
				ids[i] = current
			}
		}
	}
	return ids
}
