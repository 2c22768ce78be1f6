package markdown

import (
	"bytes"
	"slices"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Decode returns the text of a file: UTF-16 if a byte-order mark says so, and otherwise UTF-8.
// The mark is dropped. Line endings stay, and so do bytes that are not valid UTF-8.
func Decode(src []byte) string {
	// The decoder replaces what it cannot read, so it does not fail.
	text, _, _ := transform.Bytes(unicode.BOMOverride(transform.Nop), src)
	return string(text)
}

// encodeLike returns text in the encoding of the file src, with the same byte-order mark.
func encodeLike(src []byte, text string) []byte {
	var order unicode.Endianness
	switch {
	case bytes.HasPrefix(src, []byte{0xff, 0xfe}):
		order = unicode.LittleEndian
	case bytes.HasPrefix(src, []byte{0xfe, 0xff}):
		order = unicode.BigEndian
	case bytes.HasPrefix(src, []byte("\ufeff")):
		return []byte("\ufeff" + text)
	default:
		return []byte(text)
	}
	// The encoder replaces what it cannot write, so it does not fail.
	encoded, _ := unicode.UTF16(order, unicode.UseBOM).NewEncoder().Bytes([]byte(text))
	return encoded
}

// edit changes the text of src, and keeps its encoding.
func edit(src []byte, change func(text string) string) []byte {
	before := Decode(src)
	after := change(before)
	if after == before {
		return slices.Clone(src)
	}
	return encodeLike(src, after)
}

// LineBounds returns where each line of text starts and ends, without its line ending.
func LineBounds(text string) (bounds [][2]int) {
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

// LineEnding returns the line ending that text has first.
func LineEnding(text string) string {
	if lines := LineBounds(text[:min(len(text), 1<<16)]); len(lines) > 1 {
		return text[lines[0][1]:lines[1][0]]
	}
	return "\n"
}

// A Splice replaces the bytes from From up to To of a text.
type Splice struct {
	From, To int
	With     string
}

// ApplySplices returns src with splices made in its decoded text. Of two that overlap, the first counts.
func ApplySplices(src []byte, splices []Splice) []byte {
	slices.SortStableFunc(splices, func(a, b Splice) int { return a.From - b.From })
	return edit(src, func(text string) string {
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
