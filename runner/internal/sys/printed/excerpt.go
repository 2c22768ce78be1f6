// Package printed reads what a program prints, in bounded memory.
//
// It does not know about processes, so that packages which start none can use it.
package printed

import (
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
