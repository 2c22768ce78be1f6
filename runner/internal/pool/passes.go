package pool

import (
	"fmt"
	"io"
	"slices"
	"sync"

	"github.com/loop/loop/runner/internal/testrun"
)

// passes are the latest commands that passed, each with its tree. A failure is never kept: it
// may be flaky, or the environment's, and whoever asks again wants to know.
type passes struct {
	mu     sync.Mutex
	latest []pass
}

type pass struct {
	tree   string
	report testrun.Report
}

// mostPasses bounds memory, since a report may name thousands of tests. A tree comes again soon, or never.
const mostPasses = 64

func (p *passes) note(tree string, reports testrun.Reports) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, r := range reports {
		if len(r.Faults)+len(testrun.Reports{r}.Failing()) == 0 {
			p.latest = append(p.latest, pass{tree, r})
		}
	}
	p.latest = slices.Delete(p.latest, 0, max(0, len(p.latest)-mostPasses))
}

// recall returns what commands showed on a tree, or nil unless all have passed there: one may need what another leaves.
func (p *passes) recall(tree string, commands []string, log io.Writer) (reports testrun.Reports) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, command := range commands {
		i := slices.IndexFunc(p.latest, func(known pass) bool { return known.tree == tree && known.report.Command == command })
		if i < 0 {
			return nil
		}
		reports = append(reports, p.latest[i].report)
	}
	for _, r := range reports {
		fmt.Fprintf(log, "$ %s\n(not run again: it has passed on this tree)\n%s\n", r.Command, r.Output)
	}
	return reports
}
