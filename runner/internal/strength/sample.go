package strength

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"
	"sync"
	"time"

	"github.com/loop/loop/runner/internal/proof"
	"github.com/loop/loop/runner/state"
)

// afterFirstKill is the time that the other mutants have in all, once it is settled that the tests are not weak.
const afterFirstKill = 30 * time.Second

// A tryFunc runs the tests on a mutant.
type tryFunc func(context.Context, state.Mutant) (proof.Fate, error)

// sample tries candidates in order, one a line, and returns those that were killed or survived, sorted by place.
// It tries at most twice as many as are wanted, since one that does not build counts for nothing.
func sample(ctx context.Context, candidates []state.Mutant, wanted int, try tryFunc, log io.Writer) ([]state.Mutant, error) {
	budget, stop := context.WithCancel(ctx)
	defer stop()
	startClock := sync.OnceFunc(func() { time.AfterFunc(afterFirstKill, stop) })
	var mutants []state.Mutant
	tries := 0
	for _, m := range candidates {
		if len(mutants) == wanted || tries == 2*wanted {
			break
		}
		if slices.ContainsFunc(mutants, m.SharesLine) {
			continue
		}
		tries++
		fate, err := try(budget, m)
		if budget.Err() != nil {
			break
		}
		if err != nil {
			return nil, err
		}
		fmt.Fprintf(log, "%s: %s\n", fate, m)
		m.Killed = fate == proof.Killed
		if m.Killed {
			startClock()
		}
		if fate != proof.Void {
			mutants = append(mutants, m)
		}
	}
	slices.SortFunc(mutants, func(a, b state.Mutant) int { return cmp.Or(cmp.Compare(a.File, b.File), a.Line-b.Line) })
	return mutants, ctx.Err()
}
