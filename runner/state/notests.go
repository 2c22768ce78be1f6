package state

import (
	"slices"
	"strings"
)

// NoTestsPrefix begins the id that a baseline has for a command that ran no tests. The command follows it.
const NoTestsPrefix = "no tests: "

// FailingTests returns the ids of what failed, without the commands that only ran no tests.
func (b Baseline) FailingTests() []string {
	return slices.DeleteFunc(slices.Clone(b.Failing), func(id string) bool { return strings.HasPrefix(id, NoTestsPrefix) })
}
