//go:build bench && linux

// Package bench measures the built binary against the targets in docs/performance.md. Each
// figure is a ratio of two measurements of one run, so that it says little about the machine.
package bench

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"
)

var loop string // the binary, built as it is released

func TestMain(m *testing.M) {
	folder, err := os.MkdirTemp("", "loop-bench-")
	if loop = filepath.Join(folder, "loop"); err == nil {
		err = build("../../cmd/loop", loop)
	}
	status := 1
	if err == nil {
		status = m.Run()
	} else {
		fmt.Fprintln(os.Stderr, err)
	}
	_ = os.RemoveAll(folder)
	os.Exit(status)
}

func build(source, binary string) error {
	cmd := exec.CommandContext(context.Background(), "go", "build", "-o", binary, source)
	cmd.Env = append(os.Environ(), "CGO_ENABLED=0")
	if out, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("%w: %s", err, out)
	}
	return nil
}

// A place is a folder to run programs in, with a home of its own beside it.
type place struct {
	*testing.B
	dir, home string
}

func newPlace(b *testing.B) place {
	b.Helper()
	return place{b, b.TempDir(), b.TempDir()}
}

func (p place) write(name, text string) {
	p.Helper()
	path := filepath.Join(p.dir, name)
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		p.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		p.Fatal(err)
	}
}

// A cost is what one run of a program took.
type cost struct {
	wall time.Duration
	peak int64 // bytes of memory
}

func (p place) command(args ...string) *exec.Cmd {
	cmd := exec.CommandContext(p.Context(), args[0], args[1:]...)
	cmd.Dir, cmd.Env = p.dir, []string{"PATH=" + os.Getenv("PATH"), "HOME=" + p.home}
	return cmd
}

// run runs a program that must succeed, and discards its results.
func (p place) run(args ...string) cost {
	p.Helper()
	var stderr strings.Builder
	cmd := p.command(args...)
	cmd.Stderr = &stderr
	began := time.Now()
	if err := cmd.Run(); err != nil {
		p.Fatalf("%v: %v\n%s", args, err, &stderr)
	}
	return cost{time.Since(began), cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss << 10}
}

// median returns the middle one of several runs, by their time.
func (p place) median(runs int, args ...string) cost {
	p.Helper()
	costs := make([]cost, runs)
	for i := range costs {
		costs[i] = p.run(args...)
	}
	slices.SortFunc(costs, func(a, b cost) int { return int(a.wall - b.wall) })
	return costs[runs/2]
}

// report gives figures by their units, in place of the time that the whole benchmark took.
func (p place) report(figures map[string]float64) {
	p.ReportMetric(0, "ns/op")
	for unit, figure := range figures {
		p.ReportMetric(figure, unit)
	}
}

func ratio[T time.Duration | int64](a, b T) float64 { return float64(a) / float64(b) }

func ms(d time.Duration) float64 { return ratio(d, time.Millisecond) }
