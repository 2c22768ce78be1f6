//go:build faults

// Package fault makes loop fail at a write, as its tests ask through the environment.
package fault

import (
	"fmt"
	"os"
	"strconv"
	"strings"
	"sync"
	"syscall"
)

// LOOP_FAULT is "before N" or "after N", for a kill at the Nth write, or "full N", for a disk that is full from
// that on. LOOP_WRITES is a file to list the writes in.
var (
	mode, nth, _ = strings.Cut(os.Getenv("LOOP_FAULT"), " ")
	listFile     = os.Getenv("LOOP_WRITES")

	mu     sync.Mutex
	writes int
)

// Around does a write, unless it is to fail there.
func Around(what string, write func() error) error {
	if mode == "" && listFile == "" {
		return write()
	}
	mu.Lock()
	defer mu.Unlock()
	writes++
	if f, err := os.OpenFile(listFile, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600); err == nil {
		fmt.Fprintln(f, what)
		_ = f.Close()
	}
	n, _ := strconv.Atoi(nth)
	switch {
	case mode == "full" && writes >= n:
		return syscall.ENOSPC
	case writes != n:
		return write()
	case mode == "after":
		_ = write()
	}
	self, _ := os.FindProcess(os.Getpid())
	_ = self.Kill()
	select {}
}
