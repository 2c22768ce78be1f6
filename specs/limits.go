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
)

// Beyond these a document is refused. Below them, time and memory grow in step with its size.
const (
	maxDocumentBytes = 16 << 20
	maxLines         = 2_000_000
	maxTextLines     = 1_000_000 // Blank lines do not count towards this.
	maxCheckpoints   = 1_000
	maxTasks         = 100_000
	maxEdges         = 1_000_000
	maxNesting       = 64
	maxFieldBytes    = 16 << 10 // This bounds the tests and requirements of one task.
	maxRange         = 200      // This bounds the requirements or rows in a range.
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
		src.Grow(int(min(info.Size(), maxDocumentBytes)) + bytes.MinRead)
	}
	_, err = src.ReadFrom(io.LimitReader(f, maxDocumentBytes+1))
	return src.Bytes(), err
}

// scanDocument returns a file as a document. If the file is beyond a limit or is not text, it reports that and returns nil.
func (s *Spec) scanDocument(path string, src []byte) *document {
	refuse := func(code string, line int, format string, args ...any) *document {
		s.reportIn(path, Error, code, line, format, args...)
		return nil
	}
	if len(src) > maxDocumentBytes {
		return refuse("limit", 1, "the document is larger than %d MB; split it into several specs", maxDocumentBytes>>20)
	}
	if all, withText := countLines(src); all > maxLines || withText > maxTextLines {
		return refuse("limit", 1,
			"the document has more than %d lines, or more than %d that are not blank; split it into several specs", maxLines, maxTextLines)
	}
	d := newDocument(path, src)
	if strings.Contains(d.text[:min(len(d.text), 4)], "\x00") {
		return refuse("encoding", 1, "the document begins with zero bytes, as UTF-16 without a byte-order mark does; save it as UTF-8")
	}
	if line := d.TooDeep(maxNesting); line > 0 {
		return refuse("limit", line, "lists and quotations are nested more than %d deep here; flatten them", maxNesting)
	}
	if path == s.Path && max(d.stats().boxesWithID, d.stats().headingTasks) > maxTasks {
		return refuse("limit", 1, tooManyTasks, maxTasks)
	}
	if !utf8.ValidString(d.text) {
		at := strings.Index(strings.ToValidUTF8(d.text, "\xff"), "\xff")
		line := len(markdown.LineBounds(d.text[:at]))
		s.reportIn(path, Warning, "encoding", line,
			"this is neither UTF-8 nor UTF-16, so agents would get garbled text; save the document as UTF-8")
	}
	return d
}

// countLines works on the bytes of a file, before it is decoded. It accepts any line ending, and skips the zero bytes of UTF-16.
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
func (r *reader) checkSize() {
	s := r.spec
	switch {
	case len(s.Tasks) > maxTasks:
		s.Diagnostics = nil
		s.report(Error, "limit", 1, tooManyTasks, maxTasks)
	case len(s.Checkpoints) > maxCheckpoints:
		s.report(Error, "limit", s.Checkpoints[maxCheckpoints].Line,
			`the document has more than %d checkpoints; write one "after each task" instead`, maxCheckpoints)
	case r.edges > maxEdges:
		s.report(Error, "limit", 1,
			"the tasks have more than %d dependencies among them; put a task between two large groups, so that each waits for just that", maxEdges)
	default:
		return
	}
	s.Tasks = nil
	s.Checkpoints = nil
	s.taskGroups = nil
}

var idRange = regexp.MustCompile(`(?:^|[\s,])(?:[A-Z]{1,3}-?)?(?:\d+\.)?(\d+)\s*(?:\p{Pd}|\.\.+|to|` +
	`through)\s*(?:[A-Z]{1,3}-?)?(?:\d+\.)?(\d{3,})\b`)

func (s *Spec) checkRanges(f field) {
	if longestDigitRun(f.value) < 3 || f.label == testLabel && !strings.HasPrefix(f.value, "T") {
		return
	}
	for _, m := range idRange.FindAllStringSubmatch(markdown.WithoutRemarks(markdown.Prose(f.value)), 1) {
		from, _ := strconv.Atoi(m[1])
		if to, _ := strconv.Atoi(m[2]); to-from > maxRange {
			s.report(Error, "limit", f.line, "the range %s has more than %d ids; correct it, or split it", strings.Trim(m[0], ", "), maxRange)
		}
	}
}

func longestDigitRun(text string) (longest int) {
	run := 0
	for _, c := range []byte(text) {
		run++
		if !isDigit(c) {
			run = 0
		}
		longest = max(longest, run)
	}
	return longest
}
