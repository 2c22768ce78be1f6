package specs

import (
	"slices"
	"strings"
)

// Citations finds which of many things cite a requirement, in the sense of [Task.Cites]. Each thing has a number.
// The zero value is empty.
type Citations struct {
	exactly map[string][]int
	inPart  map[string][]int // These cite a part of the requirement.
}

// Add notes what a thing cites. No number may be lower than one that was added before.
func (c *Citations) Add(thing int, requirements []string) {
	if c.exactly == nil {
		c.exactly = map[string][]int{}
		c.inPart = map[string][]int{}
	}
	record := func(index map[string][]int, id string) {
		if things := index[id]; len(things) == 0 || things[len(things)-1] != thing {
			index[id] = append(things, thing)
		}
	}
	for _, id := range requirements {
		id = plainID(id)
		record(c.exactly, id)
		for _, whole := range wholesOf(id) {
			record(c.inPart, whole)
		}
	}
}

// Of returns the lowest numbers, up to a limit, of the things that cite any of some requirements.
func (c *Citations) Of(requirements []string, limit int) []int {
	var things []int
	take := func(more []int) { things = append(things, more[:min(len(more), limit)]...) }
	for _, id := range requirements {
		id = plainID(id)
		take(c.exactly[id])
		take(c.inPart[id])
		for _, whole := range wholesOf(id) {
			take(c.exactly[whole])
		}
	}
	slices.Sort(things)
	things = slices.Compact(things)
	return things[:min(len(things), limit)]
}

// Has reports whether anything cites a requirement.
func (c *Citations) Has(requirement string) bool { return len(c.Of([]string{requirement}, 1)) > 0 }

// plainID writes AC1 as R1, which is the same requirement.
func plainID(id string) string { return strings.Replace(id, "AC", "R", 1) }

// wholesOf returns the requirements that an id is a part of, such as R1 for R1.2.
func wholesOf(id string) []string {
	var wholes []string
	for i := range len(id) {
		if id[i] == '.' {
			wholes = append(wholes, id[:i])
		}
	}
	return wholes
}
