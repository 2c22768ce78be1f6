// Package markdown turns a file into blocks that know their lines, and edits a file in the encoding that it was saved in.
//
// It knows nothing of tasks. Inline markup is left as it was written, because
// readers take meaning from it.
package markdown

import (
	"iter"
	"regexp"
	"slices"
	"strings"
)

// Kind is what a block is.
type Kind int

// The kinds of block. A list is not a block: its items stand in its place.
const (
	Paragraph Kind = iota
	Heading
	Item
	Quote
	Fence
	HTML
)

// A Block is one structural part of a document.
type Block struct {
	Kind      Kind
	Line, End int    // These are the first and the last line, from 1. For a fence, they bound its content.
	Text      string // The text has a line for each line of the source. It is empty for items and quotes.
	Level     int    // The level is 0 unless the block is a heading.
	Number    int    // This is the number that an item of an ordered list is shown with.
	Language  string // Only a fence has a language.
	Children  []*Block
}

// A Document is a parsed file. Its lines are numbered as in the file.
type Document struct {
	FrontMatter     string
	FrontMatterLine int // This is the line of the opening "---", or 0 without front matter.
	Blocks          []*Block
	lines           []string
	scanned         []Line
	pasted          bool // The document was copied from a rendered page, so its headings have no marks.
}

// Parse reads Markdown, or the text that copying its rendered page gives.
func Parse(src []byte) *Document { return Scan(src).Parsed() }

// Scan is [Parse] for a reader that goes line by line. It leaves Blocks empty.
func Scan(src []byte) *Document {
	doc := &Document{lines: splitLines(validText(src))}
	doc.cutFrontMatter()
	doc.pasted = restoreMarkup(doc.lines)
	for i, line := range doc.lines {
		doc.lines[i] = asciiHead(line)
	}
	return doc
}

// Fragment is [Scan] for text that is a piece of a document, and so has no front matter.
func Fragment(text string) *Document { return &Document{lines: splitLines(text)} }

// Parsed fills in the blocks, and returns the document.
func (d *Document) Parsed() *Document {
	if d.Blocks == nil {
		d.Blocks = blocksOf(d.lines)
	}
	return d
}

// Lines returns the text from line first to line last.
func (d *Document) Lines(first, last int) string {
	return strings.Join(d.lines[first-1:min(last, len(d.lines))], "\n")
}

// Section returns the blocks under the heading at d.Blocks[i], subsections included.
func (d *Document) Section(i int) []*Block {
	end := i + 1
	for end < len(d.Blocks) && (d.Blocks[end].Kind != Heading || d.Blocks[end].Level > d.Blocks[i].Level) {
		end++
	}
	return d.Blocks[i+1 : end]
}

// SectionText returns the heading at d.Blocks[i] and its section, as they were written.
func (d *Document) SectionText(i int) string {
	return d.Lines(d.Blocks[i].Line, d.Blocks[i+len(d.Section(i))].lastLine())
}

// lastLine is End, or for a fence the line that closes it.
func (b *Block) lastLine() int {
	if b.Kind == Fence {
		return b.End + 1
	}
	return b.End
}

// Walk yields the blocks and all that they contain, in document order.
func Walk(blocks []*Block) iter.Seq[*Block] {
	return func(yield func(*Block) bool) { walk(blocks, yield) }
}

func walk(blocks []*Block, yield func(*Block) bool) bool {
	for _, b := range blocks {
		if !yield(b) || !walk(b.Children, yield) {
			return false
		}
	}
	return true
}

// Outline yields each top-level block but the headings, with the headings that it stands under.
func (d *Document) Outline() iter.Seq2[*Block, []*Block] {
	return func(yield func(*Block, []*Block) bool) {
		var headings []*Block
		for _, b := range d.Blocks {
			if b.Kind == Heading {
				headings = append(slices.DeleteFunc(headings, func(above *Block) bool { return above.Level >= b.Level }), b)
			} else if !yield(b, headings) {
				return
			}
		}
	}
}

// LineAt returns the line of the file that holds b.Text[offset].
func (b *Block) LineAt(offset int) int {
	return b.Line + strings.Count(b.Text[:offset], "\n")
}

var frontKey = regexp.MustCompile(`^[\w-]+[:：]`)

// cutFrontMatter takes the front matter from the top, or from below a title.
func (d *Document) cutFrontMatter() {
	isRule := func(line string) bool { return strings.TrimSpace(line) == "---" }
	open := 0
	titled := false
	for ; open < len(d.lines) && !isRule(d.lines[open]); open++ {
		if strings.TrimSpace(d.lines[open]) != "" {
			if titled {
				return
			}
			titled = true
		}
	}
	if open+1 >= len(d.lines) || titled && !frontKey.MatchString(d.lines[open+1]) { // The dashes are only a rule.
		return
	}
	for end := open + 1; end < len(d.lines) && !boxedItem.MatchString(d.lines[end]); end++ {
		if isRule(d.lines[end]) {
			d.FrontMatter = strings.Join(d.lines[open+1:end], "\n")
			d.FrontMatterLine = open + 1
			clear(d.lines[open : end+1])
			return
		}
	}
}
