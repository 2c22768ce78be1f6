package diagram

import (
	"regexp"
	"strings"
	"unicode/utf8"
)

// ID is the pattern of a task's id: 1, 5a, 1.2, T1 or T-1.
const ID = `(?:[A-Z]{1,4}-?|t-?)?\d+(?:\.\d+)*[a-z]?`

const (
	idList = ID + `(?:\s*(?:[,/&+–—-]|\.\.+|…)\s*` + ID + `)*`
	step   = `(?:\{\s*` + idList + `\s*\}|\b` + idList + `\b)`
	arrow  = `(?:[─-]*[→⟶►▶]|[─-]+>|=>)`
)

var (
	chainOfSteps = regexp.MustCompile(`(` + step + `)?(?:\s*` + arrow + `\s*` + step + `)+`)
	anArrow      = regexp.MustCompile(arrow)
	wordTask     = regexp.MustCompile(`(?i)\btasks?\b`)
)

// HasArrow reports whether text has an arrow at all.
func HasArrow(text string) bool { return anArrow.MatchString(text) }

// bare turns "Task 1" into the id, in the same column.
func bare(text string) string {
	return wordTask.ReplaceAllStringFunc(text, func(word string) string { return strings.Repeat(" ", len(word)) })
}

// Chain returns the steps of the first chain in text, such as "1 → 2/3 → 4".
func Chain(text string) []string {
	if chain := chainOfSteps.FindString(bare(text)); chain != "" {
		return steps(chain)
	}
	return nil
}

// Arrows returns the edges of every chain in text, such as "{1, 2} → 3 → 4".
// A line that starts with an arrow branches off where the arrow above it did,
// or else goes on from the end of the line before.
func Arrows(text string) []Edge {
	var edges []Edge
	sourceAt := map[int]string{}
	last := ""
	for number, line := range strings.Split(bare(text), "\n") {
		for _, at := range chainOfSteps.FindAllStringIndex(line, -1) {
			chain := line[at[0]:at[1]]
			names := steps(chain)
			for i, a := range anArrow.FindAllStringIndex(chain, -1) {
				column := utf8.RuneCountInString(line[:at[0]+a[0]])
				if names[i] == "" {
					if strings.TrimSpace(line[:at[0]]) != "" {
						continue
					}
					names[i] = sourceAt[column]
					if names[i] == "" {
						names[i] = last
					}
				}
				sourceAt[column] = names[i]
				if names[i] != "" {
					edges = append(edges, join(names[i:i+1], names[i+1:i+2], number)...)
				}
			}
			last = names[len(names)-1]
		}
	}
	return edges
}

// steps splits a chain at its arrows. Within a step, commas then separate the ids.
func steps(chain string) []string {
	names := anArrow.Split(chain, -1)
	for i, name := range names {
		names[i] = strings.NewReplacer("/", ",", "&", ",", "+", ",").Replace(strings.Trim(name, "{} \t\n"))
	}
	return names
}
