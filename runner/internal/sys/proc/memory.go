package proc

import (
	"context"
	"fmt"
	"os"
	"sync"
	"time"

	"github.com/loop/loop/runner/internal/sys/disk"
)

// A MemoryError says that a command was ended at its memory limit.
type MemoryError struct{ Limit int64 }

func (e *MemoryError) Error() string {
	return fmt.Sprintf("reached the memory limit of %s (test.memory)", disk.Size(e.Limit))
}

// MemoryShare returns the bytes that each of so many commands at once may use, of the machine's memory
// or of its container's. It is 0 where that is not known.
func MemoryShare(jobs int) int64 { return share(totalMemory(), jobs) }

// share divides three quarters of the total among the jobs. It has a floor, because one honest build may
// well need several gigabytes, and many seldom need that at the same moment.
func share(total int64, jobs int) int64 {
	usable := total / 4 * 3
	return max(usable/int64(max(jobs, 1)), total/3, min(usable, 4<<30))
}

// The kernel has no limit that suits: one on address space breaks Go, Node and the JVM, one on data holds for
// each process alone, and a control group needs privileges. So memory is measured, more often the nearer the limit is.
const (
	maxBytesPerSecond = 4 << 30
	minPollInterval   = 25 * time.Millisecond
	maxPollInterval   = time.Second
)

// watchMemory kills the tree and calls exceeded, if that comes to use more than limit bytes. It goes on until stop is called.
func watchMemory(t *processTree, limit int64, exceeded func()) (stop func()) {
	ctx, cancel := context.WithCancel(context.Background())
	var watching sync.WaitGroup
	watching.Go(func() {
		for used := int64(0); used <= limit; used = t.memory(limit) {
			gap := min(float64(limit-used)/maxBytesPerSecond, maxPollInterval.Seconds())
			select {
			case <-ctx.Done():
				return
			case <-time.After(max(time.Duration(gap*float64(time.Second)), minPollInterval)):
			}
		}
		t.update() // Children that have left the group are known only while their parents live.
		exceeded()
		t.kill()
	})
	return func() {
		cancel()
		watching.Wait()
	}
}

// A processTree is the processes of one command: those of its session, those that have its marker, and their descendants.
type processTree struct {
	session int
	marker  string       // It is empty if the command has none.
	belongs map[int]bool // It has each process that was alive at the last update.
}

// update looks at the processes that are new. One that belongs goes on doing so, even after its parent has ended.
func (t *processTree) update() {
	known := t.belongs
	t.belongs = make(map[int]bool, len(known))
	var decide func(pid int) bool
	decide = func(pid int) bool {
		belongs, decided := t.belongs[pid]
		if !decided {
			belongs, decided = known[pid]
		}
		if !decided {
			t.belongs[pid] = false // This ends the search at a process that is its own parent.
			parent, session := parentAndSession(pid)
			belongs = session == t.session || parent > 0 && decide(parent)
			if !belongs && t.marker != "" {
				belongs = hasMarker(pid, t.marker)
			}
		}
		t.belongs[pid] = belongs
		return belongs
	}
	for _, pid := range processes() {
		decide(pid)
	}
}

// memory returns the bytes that the tree uses. Pages that its processes share are costly
// to tell apart, so they are counted for each unless that takes the sum over the limit.
func (t *processTree) memory(limit int64) int64 {
	t.update()
	if used := t.sum(memoryOf); used <= limit {
		return used
	}
	return t.sum(proportionalMemoryOf)
}

func (t *processTree) sum(measure func(pid int) int64) (total int64) {
	for pid, belongs := range t.belongs {
		if belongs {
			total += measure(pid)
		}
	}
	return total
}

func (t *processTree) kill() {
	for pid, belongs := range t.belongs {
		if !belongs {
			continue
		}
		if p, err := os.FindProcess(pid); err == nil {
			_ = p.Kill()
			_ = p.Release()
		}
	}
}
