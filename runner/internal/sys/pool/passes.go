package pool

import (
	"fmt"
	"io"
	"slices"
	"sync"

	"github.com/loop/loop/runner/internal/toolchain/results"
)

// A passCache holds the latest commands that passed, each with its tree. A failure is never kept: it
// may be flaky, or the environment's, and whoever asks again wants to know.
type passCache struct {
	mu     sync.Mutex
	latest []pass
}

// A pass is commands that ran one after another, from a clean checkout.
type pass struct {
	tree    string
	reports results.Reports
}

// maxPasses bounds memory, since a report may name thousands of tests. A tree comes again soon, or never.
const maxPasses = 64

// add keeps reports up to the first that is not a plain pass. A test may have been skipped for want of something that is there later.
func (p *passCache) add(tree string, reports results.Reports) {
	doubt := slices.IndexFunc(reports, func(r results.Report) bool {
		return len(r.Faults) > 0 || slices.ContainsFunc(r.Tests, func(t results.Test) bool { return t.Outcome != results.Passed })
	})
	if doubt >= 0 {
		reports = reports[:doubt]
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.latest = append(p.latest, pass{tree, slices.Clone(reports)})
	p.latest = slices.Delete(p.latest, 0, max(0, len(p.latest)-maxPasses))
}

// lookup returns what commands showed on a tree, or nil unless a pass began with just those: one may need what another leaves.
func (p *passCache) lookup(tree string, commands []string, log io.Writer) results.Reports {
	p.mu.Lock()
	defer p.mu.Unlock()
	i := slices.IndexFunc(p.latest, func(known pass) bool {
		return known.tree == tree && len(known.reports) >= len(commands) &&
			slices.EqualFunc(known.reports[:len(commands)], commands, func(r results.Report, command string) bool { return r.Command == command })
	})
	if i < 0 || len(commands) == 0 {
		return nil
	}
	reports := slices.Clone(p.latest[i].reports[:len(commands)])
	for _, r := range reports {
		fmt.Fprintf(log, "$ %s\n(not run again: it has passed on this tree)\n%s\n", r.Command, r.Output)
	}
	return reports
}
