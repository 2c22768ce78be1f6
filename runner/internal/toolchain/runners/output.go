package runners

import (
	"bufio"
	"bytes"
	"io"

	"github.com/loop/loop/runner/internal/sys/printed"
)

// An output takes what a watched command prints. It passes on what a person would read, and looks for TAP
// in the parts that no runner printed. The hooks print a mark before and after a runner, which goes no further.
type output struct {
	events   *goResults
	lines    printed.Lines
	readable *bufio.Writer
	// TAP is read apart for the runners and for other programs.
	runnersTAP, othersTAP tapResults

	beginMark, endMark []byte
	// begun and ended count the marks that have come.
	begun, ended int
}

func newOutput(readable io.Writer, root, mark string) *output {
	o := &output{
		readable:   bufio.NewWriterSize(readable, 64<<10),
		runnersTAP: tapResults{root: root},
		othersTAP:  tapResults{root: root},
		beginMark:  []byte(mark + " begins"),
		endMark:    []byte(mark + " ends"),
	}
	o.lines.Each = o.line
	o.events = newGoResults(&o.lines)
	return o
}

// Write passes on all whole lines at once, since each write to a log opens its file.
func (o *output) Write(p []byte) (int, error) {
	_, _ = o.events.Write(p) // It cannot fail.
	return len(p), o.readable.Flush()
}

// flush passes on a last line that has no end.
func (o *output) flush() {
	o.events.Flush()
	o.lines.Flush()
	_ = o.readable.Flush() // A log that is lost must not fail the tests.
}

func (o *output) line(line []byte) {
	line, begins := bytes.CutSuffix(line, o.beginMark)
	line, ends := bytes.CutSuffix(line, o.endMark)
	isMark := begins || ends
	if len(line) > 0 || !isMark {
		_, _ = o.readable.Write(line) // The error comes again when it is flushed.
		_ = o.readable.WriteByte('\n')
		if o.begun == o.ended {
			o.othersTAP.line(string(line))
		} else {
			o.runnersTAP.line(string(line))
		}
	}
	switch {
	case begins:
		o.begun++
	case ends:
		o.ended++
	}
}

// addTAP adds the tests that other programs than the runners printed. If a runner's marks
// did not come through, any of them may be what a test printed, so none is added.
func (o *output) addTAP(r *report, calls []call) {
	r.noteFormerIDs(o.runnersTAP.read(*r).Tests)
	others := o.othersTAP.read(*r)
	if o.begun < len(calls) {
		r.noteFormerIDs(others.Tests)
		return
	}
	r.addUnseen(others)
}
