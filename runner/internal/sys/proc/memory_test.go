//go:build linux || darwin

package proc

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"
)

// TestHoldMemory is the program that the other tests run. It reserves a gigabyte, uses some of it, and waits.
func TestHoldMemory(t *testing.T) {
	megabytes, err := strconv.Atoi(os.Getenv("PROC_TEST_MEGABYTES"))
	if err != nil {
		return
	}
	if os.Getenv("PROC_TEST_SETSID") != "" {
		_, _ = syscall.Setsid()
	}
	reserved, err := syscall.Mmap(-1, 0, 1<<30, syscall.PROT_READ|syscall.PROT_WRITE, syscall.MAP_ANON|syscall.MAP_PRIVATE)
	if err != nil {
		t.Fatal(err)
	}
	for i := 0; i < megabytes<<20; i += 4096 {
		reserved[i] = 1
	}
	hold, _ := time.ParseDuration(os.Getenv("PROC_TEST_HOLD"))
	time.Sleep(hold)
}

func holder(megabytes int, hold time.Duration) string {
	return fmt.Sprintf("PROC_TEST_MEGABYTES=%d PROC_TEST_HOLD=%s '%s' -test.run TestHoldMemory", megabytes, hold, os.Args[0])
}

func TestTheMemoryLimitHoldsForTheWholeTree(t *testing.T) {
	t.Parallel()
	small := holder(60, time.Hour)
	large := holder(160, time.Hour)
	for name, script := range map[string]string{
		"one process":                large,
		"several, each below it":     strings.Repeat(small+" & ", 3) + "wait",
		"a failure that is ignored":  large + " || true",
		"an orphan":                  "(" + large + " &); sleep 3600",
		"a child in a session apart": "env -i PROC_TEST_SETSID=1 " + large + " & wait",
		"a daemon":                   "(PROC_TEST_SETSID=1 " + large + " &); sleep 3600",
	} {
		t.Run(name, func(t *testing.T) {
			begin, open := grandchild(t)
			c := sh(begin + script)
			c.Memory = 150 << 20
			result := make(chan error)
			go func() {
				_, err := Run(OwnerOf(t.Name()).Own(t.Context()), c)
				result <- err
			}()
			r := open()
			err := <-result
			if _, is := errors.AsType[*MemoryError](err); !is || err.Error() != "reached the memory limit of 150 MB (test.memory)" {
				t.Fatalf("got %v", err)
			}
			expectGone(t, r)
		})
	}
}

func TestOnlyMemoryThatTheCommandUsesCounts(t *testing.T) {
	t.Parallel()
	others := bytes.Repeat([]byte{1}, 160<<20)
	c := sh(holder(10, 300*time.Millisecond))
	c.Memory = 150 << 20
	c.Stdout = io.Discard
	if status, err := Run(OwnerOf(t.Name()).Own(t.Context()), c); status != 0 || err != nil {
		t.Errorf("status %d, %v", status, err)
	}
	runtime.KeepAlive(others)
}

func TestTheDefaultShare(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ totalMB, jobs, wantMB int64 }{
		{24 << 10, 1, 18 << 10}, {24 << 10, 2, 9 << 10}, {24 << 10, 16, 8 << 10}, {8 << 10, 4, 4 << 10}, {2 << 10, 2, 1536}, {0, 2, 0},
	} {
		if got := share(c.totalMB<<20, int(c.jobs)) >> 20; got != c.wantMB {
			t.Errorf("%+v: got %d MB", c, got)
		}
	}
	if MemoryShare(2) <= 0 {
		t.Error("this machine's memory is not known")
	}
}
