package pool

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"time"

	"github.com/loop/loop/runner/config"
	"github.com/loop/loop/runner/internal/sys/awake"
	"github.com/loop/loop/runner/internal/sys/disk"
	"github.com/loop/loop/runner/internal/sys/proc"
	"github.com/loop/loop/runner/internal/toolchain/results"
	"github.com/loop/loop/runner/state"
)

// testJobs returns how many trials run at once. Most runners use several processors
// by themselves. With fewer than two, one slow test would hold up every task.
func testJobs(t config.Test) int { return cmp.Or(t.Jobs, max(2, runtime.GOMAXPROCS(0)/2)) }

func testMemory(t config.Test) int64 { return cmp.Or(t.Memory, proc.MemoryShare(testJobs(t))) }

// watchDisk goes on until stop is called, which reports whether room ran out meanwhile. Then what
// a command showed or wrote counts for nothing, even if it succeeded: a file may have been cut short.
func (s *Slot) watchDisk() (stop func() error) {
	return disk.Watch(nil, filepath.Dir(s.Dir), os.TempDir())
}

// runAwake runs commands once more if they fail across a suspension, because a runner's own time-outs count that time.
func (p *Pool) runAwake(ctx context.Context, t Trial, commands []string) (results.Reports, *state.Refusal, error) {
	awake.Start()
	begun := time.Now()
	reports, refusal, err := p.runOnce(ctx, t, commands)
	failed := refusal != nil || len(reports.Failing()) > 0
	if err != nil || !failed || len(awake.Suspensions(begun)) == 0 {
		return reports, refusal, err
	}
	fmt.Fprintln(t.Log, "(loop was suspended meanwhile, so that is run again)")
	return p.runOnce(ctx, t, commands)
}
