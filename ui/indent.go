package ui

import (
	"io"
	"slices"
)

// An indenter lays out the compact JSON that is written to it, as json.Indent would. It trusts its input
// and passes it on in parts, so it is several times quicker and makes no second copy of a large plan.
type indenter struct {
	w                 io.Writer
	depth             int
	opened            bool // the last byte began an object or a list, which may yet be empty
	inString, escaped bool
}

func (in *indenter) Write(compact []byte) (written int, err error) {
	var out []byte
	for part := range slices.Chunk(compact, 16<<10) {
		out = in.layOut(out[:0], part)
		if _, err := in.w.Write(out); err != nil {
			return written, err
		}
		written += len(part)
	}
	return written, nil
}

func (in *indenter) layOut(out, compact []byte) []byte {
	for _, c := range compact {
		if in.inString {
			in.inString = in.escaped || c != '"'
			in.escaped = !in.escaped && c == '\\'
			out = append(out, c)
			continue
		}
		closes := c == '}' || c == ']'
		if closes {
			in.depth--
		}
		if in.opened != closes { // what is empty stays on one line
			out = in.newLine(out)
		}
		out = append(out, c)
		in.opened = c == '{' || c == '['
		switch c {
		case '{', '[':
			in.depth++
		case '"':
			in.inString = true
		case ',':
			out = in.newLine(out)
		case ':':
			out = append(out, ' ')
		}
	}
	return out
}

func (in *indenter) newLine(out []byte) []byte {
	out = append(out, '\n')
	for range in.depth {
		out = append(out, "  "...)
	}
	return out
}
