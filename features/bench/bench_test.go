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
	"testing"
	"time"
)

// loop is the path of the binary, which is built as it is released.
var loop string

func TestMain(m *testing.M) {
	folder, err := os.MkdirTemp("", "loop-bench-")
	if err == nil {
		loop = filepath.Join(folder, "loop")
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

func (p place) command(args ...string) *exec.Cmd {
	cmd := exec.CommandContext(p.Context(), args[0], args[1:]...)
	cmd.Dir = p.dir
	cmd.Env = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + p.home}
	return cmd
}

// run runs a program that must succeed, discards its results, and returns how long it took.
func (p place) run(args ...string) time.Duration {
	p.Helper()
	var stderr strings.Builder
	cmd := p.command(args...)
	cmd.Stderr = &stderr
	began := time.Now()
	if err := cmd.Run(); err != nil {
		p.Fatalf("%v: %v\n%s", args, err, &stderr)
	}
	return time.Since(began)
}

// median returns the middle time of several runs.
func (p place) median(runs int, args ...string) time.Duration {
	p.Helper()
	times := make([]time.Duration, runs)
	for i := range times {
		times[i] = p.run(args...)
	}
	slices.Sort(times)
	return times[runs/2]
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
