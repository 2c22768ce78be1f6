package printed

import (
	"io"
	"strings"
	"testing"
)

func TestExcerptKeepsBothEnds(t *testing.T) {
	t.Parallel()
	var e Excerpt
	for _, part := range []string{"start", strings.Repeat("é", 1<<20), "end\n"} {
		_, _ = io.WriteString(&e, part)
	}
	if got := e.String(); len(got) > 9<<10 || !strings.HasPrefix(got, "start") || !strings.HasSuffix(got, "end") || !strings.Contains(got, "left out") {
		t.Errorf("%d bytes: %.40q", len(got), got)
	}
}

func TestLines(t *testing.T) {
	t.Parallel()
	var got []string
	l := Lines{Each: func(line []byte) { got = append(got, string(line)) }}
	for _, part := range []string{"a", "b\r\n\nc\nd"} {
		_, _ = io.WriteString(&l, part)
	}
	l.Flush()
	if strings.Join(got, "|") != "ab||c|d" {
		t.Errorf("got %q", got)
	}
}
