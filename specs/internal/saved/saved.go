// Package saved reads and edits text in the encoding that it was saved in: UTF-8 or, behind its mark, UTF-16.
package saved

import (
	"bytes"
	"slices"

	"golang.org/x/text/encoding/unicode"
)

// split returns the byte order mark, and the encoding of the rest if that is not UTF-8.
func split(src []byte) (mark []byte, order unicode.Endianness, wide bool) {
	switch {
	case bytes.HasPrefix(src, []byte{0xff, 0xfe}):
		return src[:2], unicode.LittleEndian, true
	case bytes.HasPrefix(src, []byte{0xfe, 0xff}):
		return src[:2], unicode.BigEndian, true
	case bytes.HasPrefix(src, []byte("\ufeff")):
		return src[:3], order, false
	case len(src) > 3 && src[0] != 0 && src[1] == 0 && src[3] == 0: // no other text has zeros so
		return nil, unicode.LittleEndian, true
	case len(src) > 3 && src[1] != 0 && src[0] == 0 && src[2] == 0:
		return nil, unicode.BigEndian, true
	}
	return nil, order, false
}

// Text returns what src says. Its line endings stay, and so do bytes that are not valid UTF-8.
func Text(src []byte) string {
	mark, order, wide := split(src)
	src = src[len(mark):]
	if wide {
		src, _ = unicode.UTF16(order, unicode.IgnoreBOM).NewDecoder().Bytes(src) // it replaces what it cannot read
	}
	return string(src)
}

// Edit returns src with its [Text] changed, and saved as it was.
func Edit(src []byte, change func(text string) string) []byte {
	before := Text(src)
	after := change(before)
	if after == before {
		return slices.Clone(src)
	}
	mark, order, wide := split(src)
	text := []byte(after)
	if wide {
		text, _ = unicode.UTF16(order, unicode.IgnoreBOM).NewEncoder().Bytes(text) // it replaces what it cannot write
	}
	return slices.Concat(mark, text)
}

// Lines returns where each line of text starts and ends, less its line ending.
func Lines(text string) (bounds [][2]int) {
	start := 0
	for i := 0; i < len(text); i++ {
		if text[i] != '\n' && text[i] != '\r' {
			continue
		}
		bounds = append(bounds, [2]int{start, i})
		if text[i] == '\r' && i+1 < len(text) && text[i+1] == '\n' {
			i++
		}
		start = i + 1
	}
	return append(bounds, [2]int{start, len(text)})
}

// Ending returns the line ending that text has first.
func Ending(text string) string {
	if lines := Lines(text[:min(len(text), 1<<16)]); len(lines) > 1 {
		return text[lines[0][1]:lines[1][0]]
	}
	return "\n"
}

// A Splice replaces the bytes from From up to To of a text.
type Splice struct {
	From, To int
	With     string
}

// Apply returns src with splices made in its [Text]. Of two that overlap, the first counts.
func Apply(src []byte, splices []Splice) []byte {
	slices.SortStableFunc(splices, func(a, b Splice) int { return a.From - b.From })
	return Edit(src, func(text string) string {
		var out bytes.Buffer
		done := 0
		for _, s := range slices.Compact(splices) {
			if s.From >= done {
				out.WriteString(text[done:s.From] + s.With)
				done = s.To
			}
		}
		return out.String() + text[done:]
	})
}
