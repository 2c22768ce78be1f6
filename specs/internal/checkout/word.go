package checkout

import (
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// unknown stands in a word's text for a part that only the shell can tell.
const unknown = "\x00"

// A wordText is what a word of a command says, with where each byte of that comes from.
type wordText struct {
	text          string
	origins       []origin
	substitutions []syntax.Node
}

type origin struct {
	from, to int
	quote    byte // This is the quote that the byte stands within, or 0.
}

// unquote takes a word's quotes and escapes away, and writes $HOME as a tilde.
func unquote(src source, word *syntax.Word) wordText {
	var w wordText
	var text strings.Builder
	var read func(parts []syntax.WordPart, quote byte)
	add := func(c byte, from, to int, quote byte) {
		text.WriteByte(c)
		w.origins = append(w.origins, origin{src.offset + from, src.offset + to, quote})
	}
	read = func(parts []syntax.WordPart, quote byte) {
		for _, part := range parts {
			from := int(part.Pos().Offset())
			to := min(int(part.End().Offset()), len(src.text))
			switch p := part.(type) {
			case *syntax.Lit:
				for i := from; i < to; i++ {
					start := i
					if src.text[i] == '\\' && i+1 < to && quote == 0 {
						i++
					}
					add(src.text[i], start, i+1, quote)
				}
			case *syntax.SglQuoted:
				for i := to - 1 - len(p.Value); i < to-1; i++ {
					add(src.text[i], i, i+1, '\'')
				}
			case *syntax.DblQuoted:
				read(p.Parts, '"')
			default:
				if raw := src.text[from:to]; raw == "$HOME" || raw == "${HOME}" {
					add('~', from, to, quote)
					continue
				}
				add(unknown[0], from, to, quote)
				w.substitutions = append(w.substitutions, part)
			}
		}
	}
	read(word.Parts, 0)
	w.text = text.String()
	return w
}

func (w wordText) quoteAt(i int) byte { return w.origins[i].quote }

// replace returns the edits that put something in the place of a part of the text. The quotes in that part stay.
func (w wordText) replace(from, to int, with string) []edit {
	edits := make([]edit, to-from)
	for i, o := range w.origins[from:to] {
		edits[i] = edit{from: o.from, to: o.to}
	}
	edits[0].with = with
	return edits
}

// isQuotedText reports whether a word is one pair of quotes, with text in them that the shell leaves as it is.
func isQuotedText(word *syntax.Word) bool {
	if len(word.Parts) != 1 {
		return false
	}
	switch p := word.Parts[0].(type) {
	case *syntax.SglQuoted:
		return !p.Dollar
	case *syntax.DblQuoted:
		text := (&syntax.Word{Parts: p.Parts}).Lit()
		return text != "" && !strings.Contains(text, `\`)
	}
	return false
}
