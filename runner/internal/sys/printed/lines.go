package printed

import (
	"bytes"
	"strings"
)

// LastLine returns the last line of output, which is where most programs say why they failed.
func LastLine(output string) string {
	output = strings.TrimSpace(output)
	return strings.TrimSpace(output[strings.LastIndexByte(output, '\n')+1:])
}

// Lines is a writer that hands each line to a function, without its end. The
// part of a line beyond 16 MB is dropped.
type Lines struct {
	Each    func(line []byte)
	partial []byte
}

const maxLineBytes = 16 << 20

func (l *Lines) Write(p []byte) (int, error) {
	for line := range bytes.Lines(p) {
		l.partial = append(l.partial, line[:min(len(line), maxLineBytes-len(l.partial))]...)
		if line[len(line)-1] == '\n' {
			l.Flush()
		}
	}
	return len(p), nil
}

// Flush hands over a last line that has no end.
func (l *Lines) Flush() {
	if len(l.partial) > 0 {
		l.Each(bytes.TrimRight(l.partial, "\r\n"))
		l.partial = l.partial[:0]
	}
}
