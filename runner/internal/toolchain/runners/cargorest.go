package runners

import (
	"maps"
	"os"
	"slices"

	"github.com/loop/loop/runner/internal/toolchain/results"
)

// A rustRest is what follows when a test ends the process of its binary. One round lists the binary's tests. Further
// rounds run those that have no outcome, one at a time, so that it is clear which one ends the process.
type rustRest struct {
	binary  *rustBinary // as the first round showed it
	listed  bool
	names   []string
	blamed  bool // a test was seen to end the process
	givenUp bool // a round got no further
}

// left returns the tests that have not had their turn.
func (r *rustRest) left() []string {
	return slices.DeleteFunc(slices.Clone(r.names), func(name string) bool { return r.binary.outcomes[name] != "" })
}

func (r *rustRest) isPending() bool { return !r.givenUp && (!r.listed || len(r.left()) > 0) }

// isExplained reports whether the outcomes of the tests say all that there is to say.
func (r *rustRest) isExplained() bool { return r.blamed && len(r.left()) == 0 }

// take adds what a round showed. It may have run the same target of other packages too.
func (r *rustRest) take(round []*rustBinary) {
	i := slices.IndexFunc(round, func(b *rustBinary) bool { return b.file == r.binary.file && b.executable != "" })
	if i < 0 {
		r.givenUp = true
		return
	}
	later := round[i]
	if !r.listed {
		r.listed = true
		r.names = later.listed
		return
	}
	before := len(r.left())
	if later.running && later.waiting != "" {
		later.outcomes[later.waiting] = results.Failed
		r.blamed = true
	}
	maps.Copy(later.outcomes, r.binary.outcomes)
	r.binary.outcomes = later.outcomes
	r.givenUp = len(r.left()) == before
}

// readCargoRounds returns the binaries of a call's first run with all their outcomes, and what followed for those that were cut short.
func readCargoRounds(c call, build cargoBuild) (binaries []*rustBinary, rests []*rustRest) {
	for i, file := range c.rounds() {
		output, _ := os.ReadFile(file) // What was not recorded is unknown, and no more.
		round := build.binariesIn(c, string(output))
		if i > 0 {
			if next := slices.IndexFunc(rests, (*rustRest).isPending); next >= 0 {
				rests[next].take(round)
			}
			continue
		}
		binaries = round
		for _, b := range binaries {
			if b.running {
				rests = append(rests, &rustRest{binary: b, givenUp: build.selectors[b.executable] == nil})
			}
		}
	}
	return binaries, rests
}

// restOfCargoTests returns the arguments of the next round for a binary whose tests were cut short.
func restOfCargoTests(c call, args []string) []string {
	build := readCargoBuild(c)
	_, rests := readCargoRounds(c, build)
	next := slices.IndexFunc(rests, (*rustRest).isPending)
	if next < 0 {
		return nil
	}
	rest := rests[next]
	own, forBinary := cutArgs(args, "--")
	own = withoutOptions(own, []string{"--lib", "--bins", "--tests", "--examples", "--benches", "--all-targets"}, []string{"--bin", "--test", "--example", "--bench"})
	own = slices.Concat(own, build.selectors[rest.binary.executable], []string{"--"})
	forBinary = withoutOptions(forBinary, []string{"--"}, []string{"--test-threads"})
	if !rest.listed {
		return slices.Concat(own, forBinary, []string{"--list"})
	}
	own = slices.Concat(own, withoutOptions(forBinary, []string{"--exact"}, nil), []string{"--exact", "--test-threads=1"}, rest.left())
	for _, name := range slices.Sorted(maps.Keys(rest.binary.outcomes)) {
		if rest.binary.outcomes[name] == results.Failed { // The call's own filter may name it.
			own = append(own, "--skip", name)
		}
	}
	return own
}
