package specs

import (
	"bytes"
	"io"
	"os"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/loop/loop/specs/internal/markdown"
	"github.com/loop/loop/specs/internal/saved"
)

// Beyond these a document is refused. Below them, time and memory grow in step with its size.
const (
	largest        = 16 << 20 // bytes
	maxLines       = 2_000_000
	maxTextLines   = 1_000_000 // of those, that are not blank
	maxCheckpoints = 1_000
	mostTasks      = 100_000
	mostEdges      = 1_000_000
	deepest        = 64
	longestFields  = 16 << 10 // bytes of a task's tests and requirements
	maxRange       = 200      // requirements or rows in a range
)

// readLimited reads just enough of a file to show that it is too large, if it is.
func readLimited(path string) ([]byte, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	var src bytes.Buffer
	if info, err := f.Stat(); err == nil {
		src.Grow(int(min(info.Size(), largest)) + bytes.MinRead)
	}
	_, err = src.ReadFrom(io.LimitReader(f, largest+1))
	return src.Bytes(), err
}

// admit returns a document, unless reading it would take too long.
func (s *Spec) admit(path string, src []byte) *document {
	refuse := func(line int, format string, args ...any) *document {
		s.report(Error, "limit", line, format, args...)
		s.Diagnostics[len(s.Diagnostics)-1].File = path
		return nil
	}
	if len(src) > largest {
		return refuse(1, "the document is larger than %d MB; split it into several specs", largest>>20)
	}
	if all, withText := countLines(src); all > maxLines || withText > maxTextLines {
		return refuse(1, "the document has more than %d lines, or more than %d that are not blank; split it into several specs", maxLines, maxTextLines)
	}
	d := documentOf(src)
	if line := d.TooDeep(deepest); line > 0 {
		return refuse(line, "lists and quotations are nested more than %d deep here; flatten them", deepest)
	}
	if path == s.Path && max(d.counted().identified, d.counted().headingTasks) > mostTasks {
		return refuse(1, tooManyTasks, mostTasks)
	}
	if !utf8.ValidString(d.text) {
		at := strings.Index(strings.ToValidUTF8(d.text, "\xff"), "\xff")
		s.report(Warning, "encoding", len(saved.Lines(d.text[:at])), "this is neither UTF-8 nor UTF-16, so agents would get garbled text; save the document as UTF-8")
		s.Diagnostics[len(s.Diagnostics)-1].File = path
	}
	return d
}

// countLines takes any line ending, and UTF-16 too.
func countLines(src []byte) (all, withText int) {
	var previous byte
	blank := true
	for _, c := range src {
		switch c {
		case 0:
			continue
		case '\n', '\r':
			if c == '\r' || previous != '\r' {
				all++
			}
			blank = true
		case ' ', '\t':
		default:
			if blank {
				withText++
			}
			blank = false
		}
		previous = c
	}
	return all, withText
}

const tooManyTasks = "the document has more than %d tasks; split it into several specs"

// checkSize takes the tasks out of a spec that has turned out too large.
func (s *Spec) checkSize() {
	switch {
	case len(s.Tasks) > mostTasks:
		s.Diagnostics = nil
		s.report(Error, "limit", 1, tooManyTasks, mostTasks)
	case len(s.Checkpoints) > maxCheckpoints:
		s.report(Error, "limit", s.Checkpoints[maxCheckpoints].Line, `the document has more than %d checkpoints; write one "after each task" instead`, maxCheckpoints)
	case s.edges > mostEdges:
		s.report(Error, "limit", 1, "the tasks have more than %d dependencies among them; put a task between two large groups, so that each waits for just that", mostEdges)
	default:
		return
	}
	s.Tasks = nil
	s.Checkpoints = nil
	s.wholes = nil
}

var idRange = regexp.MustCompile(`(?:^|[\s,])(?:[A-Z]{1,3}-?)?(?:\d+\.)?(\d+)\s*(?:\p{Pd}|\.\.+|to|through)\s*(?:[A-Z]{1,3}-?)?(?:\d+\.)?(\d{3,})\b`)

func (s *Spec) checkRanges(f field) {
	if mostDigitsInARow(f.value) < 3 || f.label == testLabel && !strings.HasPrefix(f.value, "T") {
		return
	}
	for _, m := range idRange.FindAllStringSubmatch(markdown.WithoutRemarks(markdown.Prose(f.value)), 1) {
		from, _ := strconv.Atoi(m[1])
		if to, _ := strconv.Atoi(m[2]); to-from > maxRange {
			s.report(Error, "limit", f.line, "the range %s has more than %d ids; correct it, or split it", strings.Trim(m[0], ", "), maxRange)
		}
	}
}

func mostDigitsInARow(text string) (most int) {
	run := 0
	for _, c := range []byte(text) {
		run++
		if !isDigit(c) {
			run = 0
		}
		most = max(most, run)
	}
	return most
}
