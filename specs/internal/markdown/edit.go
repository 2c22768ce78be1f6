package markdown

import (
	"bytes"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
)

// saved is a document's bytes, read as the code units of its encoding.
type saved struct {
	src        []byte
	width, low int // of a code unit, and the place of an ASCII character within it
}

func savedAs(src []byte) saved {
	switch {
	case bytes.HasPrefix(src, []byte{0xff, 0xfe}):
		return saved{src, 2, 0}
	case bytes.HasPrefix(src, []byte{0xfe, 0xff}):
		return saved{src, 2, 1}
	}
	return saved{src, 1, 0}
}

// at returns the ASCII character at an offset, or else something that is none.
func (s saved) at(i int) byte {
	if i+s.width > len(s.src) || s.width == 2 && s.src[i+1-s.low] != 0 {
		return 0
	}
	return s.src[i+s.low]
}

// line returns where a line starts, and where its text ends.
func (s saved) line(number int) (start, end int) {
	for i := 0; i < len(s.src); i += s.width {
		if c := s.at(i); c != '\n' && c != '\r' {
			continue
		}
		if number--; number == 0 {
			return start, i
		}
		if s.at(i) == '\r' && s.at(i+s.width) == '\n' {
			i += s.width
		}
		start = i + s.width
	}
	return start, len(s.src)
}

// BoxOffset returns where in src the mark of the first box on a line is: the
// one byte between its brackets, whatever the encoding and the line endings.
func BoxOffset(src []byte, line int) (offset int, found bool) {
	s := savedAs(src)
	for i, end := s.line(line); i < end; i += s.width {
		if s.at(i) == '[' && s.at(i+s.width) != 0 && s.at(i+2*s.width) == ']' {
			return i + s.width + s.low, true
		}
	}
	return 0, false
}

var lead = regexp.MustCompile(`^\s*(#+ )?`)

// Lead returns the indentation of a line of src, and the marks that make it a heading.
func Lead(src []byte, line int) string {
	return lead.FindString(splitLines(decode(src))[line-1])
}

// InsertAfter returns src with more lines behind one of its own, in its encoding and with its line endings.
func InsertAfter(src []byte, line int, lines []string) []byte {
	s, ending := savedAs(src), "\n"
	if _, first := s.line(1); s.at(first) == '\r' {
		if ending = "\r"; s.at(first+s.width) == '\n' {
			ending = "\r\n"
		}
	}
	text := []byte(ending + strings.Join(lines, ending))
	if s.width == 2 {
		order := []unicode.Endianness{unicode.LittleEndian, unicode.BigEndian}[s.low]
		// The encoder replaces what it cannot write, and so never fails.
		text, _ = unicode.UTF16(order, unicode.IgnoreBOM).NewEncoder().Bytes(text)
	}
	_, end := s.line(line)
	return slices.Concat(src[:end], text, src[end:])
}
