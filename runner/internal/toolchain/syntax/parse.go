package syntax

import (
	"regexp"
	"slices"
	"strings"
)

// A Statement is a statement or a declaration with all that is nested in it, or an item of a list.
type Statement struct {
	// Start and End are its offsets in the source.
	Start, End int
	// FirstLine is how it begins in the source.
	FirstLine string
	// Words has all its words. They are the same for two statements that differ only in comments and layout.
	Words []string
	// Outer has its words without what stands between brackets.
	Outer []string
	// Groups has what stands between each pair of its outer brackets.
	Groups     []Group
	BeginsLine bool
}

// A Group is what stands between two brackets, or in an indented block.
type Group struct {
	Bracket string
	// IsList says that the items are separated by commas.
	IsList bool
	Items  []Statement
}

// maxDepth bounds the work on a file of endless brackets. Deeper ones count as plain words.
const maxDepth = 64

// Parse returns the statements of a source.
func (n *Notation) Parse(src string) []Statement {
	p := parser{notation: n, src: src, tokens: n.lex(src)}
	return p.group("", 0).Items
}

// Same reports whether two sources differ in nothing but comments and layout.
func (n *Notation) Same(a, b string) bool {
	return a == b || slices.Equal(WordsOf(n.Parse(a)), WordsOf(n.Parse(b)))
}

// WordsOf returns the words of statements, one after another.
func WordsOf(statements []Statement) []string {
	var all []string
	for _, s := range statements {
		all = append(all, s.Words...)
	}
	return all
}

type parser struct {
	notation *Notation
	src      string
	tokens   []token
	next     int
}

// group reads up to the bracket that closes the given one. The whole source has no bracket.
func (p *parser) group(bracket string, depth int) Group {
	var items []Statement
	for !p.endsGroup(bracket) {
		items = append(items, p.statement(bracket, depth))
	}
	g := Group{Bracket: bracket, IsList: p.isList(bracket, items)}
	for _, s := range items {
		if g.IsList && endsInComma(s) {
			s.Words = s.Words[:len(s.Words)-1]
			s.Outer = s.Outer[:len(s.Outer)-1]
		}
		if p.notation.optionalSemicolons {
			s.Words = slices.DeleteFunc(s.Words, isSemicolon)
			s.Outer = slices.DeleteFunc(s.Outer, isSemicolon)
		}
		if p.notation.indented && !g.IsList && bracket != "{" { // The end of a line has a meaning there.
			s.Words = append(s.Words, "\n")
		}
		if len(s.Outer) > 0 {
			g.Items = append(g.Items, s)
		}
	}
	return g
}

// isList tells a list from a block. Between braces, only the commas at the ends of its lines do.
func (p *parser) isList(bracket string, items []Statement) bool {
	if bracket == "(" || bracket == "[" {
		return true
	}
	mayBeList := bracket == "{" || bracket == Indent && p.notation.ignoresBrackets
	if !mayBeList || len(items) == 0 || !endsInComma(items[0]) {
		return false
	}
	return !slices.ContainsFunc(items[:len(items)-1], func(s Statement) bool { return !endsInComma(s) })
}

func endsInComma(s Statement) bool { return s.Outer[len(s.Outer)-1] == "," }

func (p *parser) endsGroup(bracket string) bool {
	return p.next == len(p.tokens) || bracket != "" && p.tokens[p.next].role == closes
}

func isSemicolon(word string) bool { return word == ";" }

func (p *parser) statement(bracket string, depth int) Statement {
	first := p.tokens[p.next]
	line, _, _ := strings.Cut(p.src[first.start:min(len(p.src), first.start+maxLineBytes)], "\n")
	s := Statement{Start: first.start, FirstLine: strings.TrimSpace(strings.ToValidUTF8(line, "")), BeginsLine: first.beginsLine}
	lineHead := first.text
	for {
		t := p.take(&s)
		if t.role == opens && depth < maxDepth {
			p.nest(&s, t.text, depth)
		}
		if p.endsGroup(bracket) || p.endsStatement(bracket, lineHead) {
			return s
		}
		if next := p.tokens[p.next]; next.beginsLine {
			lineHead = next.text
		}
	}
}

const maxLineBytes = 400

func (p *parser) take(s *Statement) token {
	t := p.tokens[p.next]
	p.next++
	s.Words = append(s.Words, t.text)
	s.Outer = append(s.Outer, t.text)
	s.End = t.end
	return t
}

// nest reads a group into a statement, with its closing bracket.
func (p *parser) nest(s *Statement, bracket string, depth int) {
	isCall := len(s.Outer) > 1 && endsCallee.MatchString(s.Outer[len(s.Outer)-2]) && !takesValue.MatchString(s.Outer[len(s.Outer)-2])
	g := p.group(bracket, depth+1)
	s.Groups = append(s.Groups, g)
	for i, item := range g.Items {
		if i > 0 && g.IsList {
			s.Words = append(s.Words, ",")
		}
		s.Words = append(s.Words, item.Words...)
	}
	isTupleOfOne := bracket == "(" && len(g.Items) == 1 && p.tokens[p.next-1].text == "," && !isCall
	if isTupleOfOne {
		s.Words = append(s.Words, ",")
	}
	if p.next < len(p.tokens) {
		p.take(s)
	}
}

var (
	endsCallee = regexp.MustCompile(`[\pL\pN_$)\]>!]$`)
	takesValue = regexp.MustCompile(`^(?:return|yield|in|and|or|not|else|assert)$`)
	// A line that begins with one of these words carries on the statement before it.
	followsBlock    = regexp.MustCompile(`^(?:else|elif|elsif|except|catch|finally|rescue|ensure|end|fi|done|esac|[})\]]+;?)$`)
	followsOperand  = regexp.MustCompile(`^(?:[.?:+={|]|&&|\|\||->|=>|throws|extends|implements|where)$`)
	precedesOperand = regexp.MustCompile(`^(?:[.?:+*/=&|-]|&&|\|\||->|=>|:=|[=!<>+]=+)$`)
)

// endsStatement reports whether the next token begins another statement. The line at hand began with the word lineHead.
func (p *parser) endsStatement(bracket, lineHead string) bool {
	last, next := p.tokens[p.next-1], p.tokens[p.next]
	isBlock := last.role == closes && (last.text == "}" || last.text == dedent)
	isAnnotation := (lineHead == "@" || lineHead == "#") && !isBlock && last.text != ";"
	switch {
	case bracket == "(" || bracket == "[":
		return last.text == ","
	case !next.beginsLine:
		return false
	case last.text == ",":
		return true
	case isAnnotation, followsBlock.MatchString(next.text):
		return false
	}
	isLine := p.notation.indented && bracket != "{"
	return isLine || !precedesOperand.MatchString(last.text) && !followsOperand.MatchString(next.text)
}
