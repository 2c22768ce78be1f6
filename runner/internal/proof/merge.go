package proof

import (
	"regexp"
	"strings"
)

var conflictMarker = regexp.MustCompile(`(?m)^(<{7}|>{7}) `)

// Unresolved reports whether a file still has a merge's conflict markers.
func Unresolved(content []byte) bool { return conflictMarker.Match(content) }

// A resolution may regroup imports, and share a line of brackets between two sides.
var incidental = regexp.MustCompile(`^(?:(?:import|from|use|package)\b.*|(?:\w+ )?"[^"]*"|\W*)$`)

// DroppedLine returns a line that one side of a merge added to a frozen test
// file and that the resolution lacks, or "". A conflict lets an agent edit such a
// file; this keeps it from weakening the tests there.
func DroppedLine(base, resolved []byte, sides ...[]byte) string {
	before := lineSet(base)
	after := lineSet(resolved)
	for _, side := range sides {
		for line := range strings.Lines(string(side)) {
			line = evenSpaces(line)
			if !before[line] && !after[line] && !incidental.MatchString(line) {
				return line
			}
		}
	}
	return ""
}

func lineSet(content []byte) map[string]bool {
	set := map[string]bool{}
	for line := range strings.Lines(string(content)) {
		set[evenSpaces(line)] = true
	}
	return set
}

func evenSpaces(line string) string { return strings.Join(strings.Fields(line), " ") }
