package proc

import (
	"bytes"
	"fmt"
	"strings"
)

// An Excerpt keeps the start and the end of what is written to it, which is
// where a failure shows, in bounded memory.
type Excerpt struct {
	head, tail []byte
	dropped    int
}

const (
	excerptHead = 2 << 10
	excerptTail = 6 << 10
)

func (e *Excerpt) Write(p []byte) (int, error) {
	room := min(len(p), excerptHead-len(e.head))
	e.head = append(e.head, p[:room]...)
	e.tail = append(e.tail, p[room:]...)
	if extra := len(e.tail) - excerptTail; extra > 0 {
		e.dropped += extra
		e.tail = e.tail[extra:]
	}
	return len(p), nil
}

func (e *Excerpt) String() string {
	gap := ""
	if e.dropped > 0 {
		gap = fmt.Sprintf("\n[… %d bytes left out …]\n", e.dropped)
	}
	return strings.TrimRight(strings.ToValidUTF8(string(e.head)+gap+string(e.tail), ""), " \r\n")
}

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
