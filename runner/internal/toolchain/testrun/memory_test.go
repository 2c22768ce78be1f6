//go:build linux || darwin

package testrun

import (
	"io"
	"testing"
	"time"

	"github.com/loop/loop/runner/internal/toolchain/results"
)

func TestTheMemoryLimitIsTheOnlyFaultOfAReportThatItCutsOff(t *testing.T) {
	const command = `printf 'TAP version 13\nok 1 - first\n'; x=$(head -c 20000000 /dev/zero | tr '\0' x); sleep 60`
	bench := Bench{Dir: t.TempDir(), Limit: time.Minute, Memory: 10 << 20, Log: io.Discard}
	reports, err := bench.Run(t.Context(), []string{command})
	if err != nil {
		t.Fatal(err)
	}
	if faults := reports[0].Faults; len(faults) != 1 || faults[0].Kind != results.OutOfMemory {
		t.Errorf("got %+v", faults)
	}
}
