package runners

import (
	"bytes"
	"io"
	"path/filepath"
	"strings"
	"testing"

	"github.com/loop/loop/runner/internal/store"
)

type countedWrites struct {
	text   string
	writes int
}

func (c *countedWrites) Write(p []byte) (int, error) {
	c.text += string(p)
	c.writes++
	return len(p), nil
}

func TestOutputIsLoggedInPiecesAndWithoutMarks(t *testing.T) {
	var log countedWrites
	o := newOutput(&log, "/", "mark")
	lines := strings.Repeat("a line\n\n", 1000)
	_, _ = io.WriteString(o, "mark begins\n"+lines+"no endmark ends\n")
	if log.writes != 1 || log.text != lines+"no end\n" {
		t.Errorf("%d writes of %q", log.writes, log.text)
	}
}

func BenchmarkLineOfOutput(b *testing.B) {
	const lines = 1000
	piece := bytes.Repeat([]byte("a line of output from the test\n"), lines)
	o := newOutput(store.LogFile(filepath.Join(b.TempDir(), "log")), "/", "mark")
	for b.Loop() {
		_, _ = o.Write(piece)
	}
	b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*lines), "ns/line")
}
