package runners

import (
	"maps"
	"os"
	"slices"

	"github.com/loop/loop/runner/internal/toolchain/results"
)

// A rustRerun is what follows when a test ends the process of its binary. One round lists the binary's tests. Further
// rounds run those that have no outcome, one at a time, so that it is clear which one ends the process.
type rustRerun struct {
	// binary is as the first round showed it, with the outcomes of later rounds added.
	binary *rustBinary
	// listed is set once a round has given the names of its tests.
	listed bool
	names  []string
	// blamed is set if a test was seen to end the process.
	blamed bool
	// givenUp is set if a round got no further.
	givenUp bool
}

// left returns the tests that have not had their turn.
func (r *rustRerun) left() []string {
	return slices.DeleteFunc(slices.Clone(r.names), func(name string) bool { return r.binary.outcomes[name] != "" })
}

func (r *rustRerun) isPending() bool { return !r.givenUp && (!r.listed || len(r.left()) > 0) }

// isExplained reports whether the outcomes of the tests say all that there is to say.
func (r *rustRerun) isExplained() bool { return r.blamed && len(r.left()) == 0 }

// take adds what a round showed. It may have run the same target of other packages too.
func (r *rustRerun) take(round []*rustBinary) {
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
func readCargoRounds(c call, build cargoBuild) (binaries []*rustBinary, reruns []*rustRerun) {
	for i, file := range c.rounds() {
		output, _ := os.ReadFile(file) // What was not recorded reads as empty.
		round := build.binariesIn(c, string(output))
		if i > 0 {
			if next := slices.IndexFunc(reruns, (*rustRerun).isPending); next >= 0 {
				reruns[next].take(round)
			}
			continue
		}
		binaries = round
		for _, b := range binaries {
			if b.running {
				reruns = append(reruns, &rustRerun{binary: b, givenUp: build.selectors[b.executable] == nil})
			}
		}
	}
	return binaries, reruns
}

// restOfCargoTests returns the arguments of the next round for a binary whose tests were cut short.
func restOfCargoTests(c call, args []string) []string {
	build := readCargoBuild(c)
	_, reruns := readCargoRounds(c, build)
	next := slices.IndexFunc(reruns, (*rustRerun).isPending)
	if next < 0 {
		return nil
	}
	rerun := reruns[next]
	own, forBinary := cutArgs(args, "--")
	targetSwitches := []string{"--lib", "--bins", "--tests", "--examples", "--benches", "--all-targets"}
	own = withoutOptions(own, targetSwitches, []string{"--bin", "--test", "--example", "--bench"})
	own = slices.Concat(own, build.selectors[rerun.binary.executable], []string{"--"})
	forBinary = withoutOptions(forBinary, []string{"--"}, []string{"--test-threads"})
	if !rerun.listed {
		return slices.Concat(own, forBinary, []string{"--list"})
	}
	own = slices.Concat(own, withoutOptions(forBinary, []string{"--exact"}, nil), []string{"--exact", "--test-threads=1"}, rerun.left())
	for _, name := range slices.Sorted(maps.Keys(rerun.binary.outcomes)) {
		if rerun.binary.outcomes[name] == results.Failed { // The call's own filter may name it.
			own = append(own, "--skip", name)
		}
	}
	return own
}
