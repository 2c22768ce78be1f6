package proc

import (
	"context"
	"math"
	"os"
	"strconv"
	"sync"
)

// KeepAwake keeps a Mac from idle sleep until release is called or this process ends. Where there is no caffeinate, it does nothing.
func KeepAwake(ctx context.Context) (release func()) {
	ctx, cancel := context.WithCancel(Owner("").Own(ctx))
	var running sync.WaitGroup
	running.Go(func() {
		// It needs no watchdog, because -w ends it with this process.
		_, _ = Run(ctx, Command{Args: []string{"caffeinate", "-i", "-w", strconv.Itoa(os.Getpid())}, Limit: math.MaxInt64, Trusted: true})
	})
	return func() {
		cancel()
		running.Wait()
	}
}
