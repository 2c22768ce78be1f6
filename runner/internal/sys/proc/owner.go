package proc

import (
	"bytes"
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"slices"
	"sync/atomic"
	"syscall"
	"time"
)

// An Owner is an identity that is recorded in the environment of each process that it starts, and so
// of their children. By that they are found again, even if they have left their group or outlived loop.
type Owner string

// OwnerOf returns the owner that stands for a lock. Only whoever holds that may use it.
func OwnerOf(lock string) Owner {
	sum := sha256.Sum256([]byte(lock))
	return Owner(fmt.Sprintf("LOOP_OWNER_%X", sum[:8])) // The hash is in the name, so that a run within a run adds its own variable.
}

type ownerKey struct{}

// Own returns a context whose processes are the owner's. The zero Owner has none.
func (o Owner) Own(ctx context.Context) context.Context { return context.WithValue(ctx, ownerKey{}, o) }

// afterKey holds what is done after each command, about the processes that have left its group.
type afterKey struct{}

// WithSweep returns a context in which even the processes that leave their command's group end with the command.
// Otherwise those live until [Owner.EndAll], as a server that set-up starts must.
func WithSweep(ctx context.Context) context.Context {
	return context.WithValue(ctx, afterKey{}, func(marker string) { endMarked(marker) })
}

// WithDaemonCheck returns a context in which a command that leaves a process running sets left.
func WithDaemonCheck(ctx context.Context, left *bool) context.Context {
	return context.WithValue(ctx, afterKey{}, func(marker string) {
		*left = *left || slices.ContainsFunc(processes(), func(pid int) bool { return hasMarker(pid, marker) })
	})
}

// EndAll ends every process of the owner's, and returns how many there were.
func (o Owner) EndAll() int { return endMarked(string(o) + "=") }

var started atomic.Int64

// markerFor returns the variable that marks one command of ctx's owner, if it has one.
func markerFor(ctx context.Context) []string {
	if o, _ := ctx.Value(ownerKey{}).(Owner); o != "" {
		return []string{fmt.Sprintf("%s=%d.%d", o, os.Getpid(), started.Add(1))}
	}
	return nil
}

func hasMarker(pid int, marker string) bool {
	return pid != os.Getpid() && bytes.Contains(append([]byte{0}, environmentOf(pid)...), []byte("\x00"+marker))
}

// endMarked ends the processes that have a variable which begins so. It asks first, so that git can remove its locks.
func endMarked(marker string) int {
	seen := map[int]bool{}
	begun := time.Now()
	for left := true; left && time.Since(begun) < 5*grace; {
		left = false
		for _, pid := range processes() {
			if !hasMarker(pid, marker) {
				continue
			}
			p, err := os.FindProcess(pid)
			if err != nil {
				continue
			}
			left = true
			switch {
			case !hasMarker(pid, marker): // The id may have passed to another process before p got hold of it.
			case time.Since(begun) > grace/2:
				_ = p.Kill()
			case !seen[pid]:
				_ = p.Signal(syscall.SIGTERM)
			}
			seen[pid] = true
			_ = p.Release()
		}
		if left {
			time.Sleep(10 * time.Millisecond)
		}
	}
	return len(seen)
}
