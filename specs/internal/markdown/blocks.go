package markdown

import (
	"sort"
	"strings"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
)

// blocksOf parses lines as CommonMark, without their inline markup.
func blocksOf(lines []string) []*Block {
	c := &converter{items: map[ast.Node][]*Block{}}
	var kept strings.Builder
	blanks := 0
	for i, line := range lines {
		blanks++
		if strings.TrimLeft(line, " \t") != "" {
			blanks = 0
		}
		// goldmark keeps a record of each blank line for every list that is open. Only the ends of a run of them say anything.
		isInnerBlank := blanks > 1 && i+1 < len(lines) && strings.TrimLeft(lines[i+1], " \t") == ""
		if !isInnerBlank {
			c.starts = append(c.starts, kept.Len())
			c.numbers = append(c.numbers, i+1)
			kept.WriteString(line)
			kept.WriteByte('\n')
		}
	}
	c.text = kept.String()
	c.src = []byte(c.text)
	parsers := parser.DefaultBlockParsers()
	for i, p := range parsers {
		if p.Value == parser.NewListParser() {
			parsers[i].Value = listConverter{parser.NewListParser(), c}
		}
	}
	return c.children(parser.NewParser(parser.WithBlockParsers(parsers...)).Parse(text.NewReader(c.src)))
}

// A listConverter converts a list at the margin as soon as it ends, and empties it. Lists are nearly all
// of a task document, and goldmark would keep their nodes to the end and go over them twice more.
type listConverter struct {
	parser.BlockParser
	c *converter
}

func (t listConverter) Close(list ast.Node, _ text.Reader, _ parser.Context) {
	if list.Parent().Kind() == ast.KindDocument {
		t.c.items[list] = t.c.children(list)
		list.RemoveChildren(list)
	}
}

// converter makes blocks of goldmark's nodes.
type converter struct {
	text    string                // The blocks' texts are slices of this.
	src     []byte                // This is the same text, for goldmark.
	starts  []int                 // This has the offset of each line of the text.
	numbers []int                 // This has the number that each line has in the document.
	items   map[ast.Node][]*Block // This has the items of the lists that are converted already.
}

func (c *converter) children(parent ast.Node) []*Block {
	var blocks []*Block
	number := 0
	if list, ok := parent.(*ast.List); ok && list.IsOrdered() {
		number = list.Start
	}
	for node := parent.FirstChild(); node != nil; node = node.NextSibling() {
		var b *Block
		switch n := node.(type) {
		case *ast.List:
			blocks = append(blocks, c.items[n]...)
			blocks = append(blocks, c.children(n)...)
		case *ast.ListItem:
			b = c.container(n, &Block{Kind: Item, Number: number})
			if number > 0 {
				number++
			}
		case *ast.Blockquote:
			b = c.container(n, &Block{Kind: Quote})
		case *ast.Heading:
			b = c.leaf(n, &Block{Kind: Heading, Level: n.Level})
		case *ast.FencedCodeBlock:
			b = c.leaf(n, &Block{Kind: Fence, Language: strings.ToLower(string(n.Language(c.src)))})
		case *ast.HTMLBlock:
			if n.HTMLBlockType != ast.HTMLBlockType2 { // Type 2 is a comment.
				b = c.leaf(n, &Block{Kind: HTML})
			}
		case *ast.Paragraph, *ast.CodeBlock: // In these documents, deep indentation is layout and not code.
			b = c.leaf(n, &Block{Kind: Paragraph})
		}
		if b != nil {
			blocks = append(blocks, b)
		}
	}
	return blocks
}

func (c *converter) container(node ast.Node, b *Block) *Block {
	b.Children = c.children(node)
	if len(b.Children) == 0 {
		return nil
	}
	b.Line = b.Children[0].Line
	b.End = b.Children[len(b.Children)-1].lastLine()
	return b
}

func (c *converter) leaf(node ast.Node, b *Block) *Block {
	segments := node.Lines()
	if segments.Len() == 0 {
		return nil
	}
	first := sort.SearchInts(c.starts, segments.At(0).Start+1) - 1
	b.Line = c.numbers[first]
	b.End = c.numbers[first+segments.Len()-1]
	lines := make([]string, b.End-b.Line+1)
	for i := range segments.Len() {
		s := segments.At(i)
		line := strings.TrimRight(c.text[s.Start:s.Stop], " \t\n")
		if b.Kind != Fence {
			line = strings.TrimLeft(line, " \t")
		}
		lines[c.numbers[first+i]-b.Line] = line
	}
	b.Text = strings.Join(lines, "\n")
	if b.Kind != Fence {
		b.Text = withoutComments(b.Text)
	}
	return b
}
