package data

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
	"unicode/utf8"

	"github.com/goccy/go-yaml"
	"github.com/goccy/go-yaml/ast"
	"github.com/goccy/go-yaml/parser"

	"github.com/loop/loop/specs/internal/markdown"
)

// maxAliasedBytes is how many bytes a document's aliases may stand for, all told.
const maxAliasedBytes = 1 << 20

// maxYAMLParts is lower than what other documents may have, because the parser takes more than a kilobyte for each.
const maxYAMLParts = 400_000

type yamlReader struct {
	text     string
	lines    [][2]int
	parsed   []string // These are the lines as the parser saw them.
	anchors  map[string]anchor
	size     int // This is the size of what has been read, with aliases written out.
	aliased  int
	parseErr *ParseError
}

type anchor struct {
	*Value
	size int
}

var (
	plainSigns  = strings.NewReplacer("\r\n", "\n", "\r", "\n", "\u00a0", " ", "\u3000", " ")
	wideColon   = regexp.MustCompile(`(?m)^([ \t-]*\w+)：`)
	margin      = regexp.MustCompile(`(?m)^[ \t]*(?:[*+•] )?`)
	bulleted    = regexp.MustCompile(`(?m):[ \t]*\n[ \t]*[*+•] `)
	plainMargin = strings.NewReplacer("\t", "  ", "*", "-", "+", "-", "•", "-")
	compact     = regexp.MustCompile(`(?m)^[ \t]*(?:[-?][ \t]+){` + fmt.Sprint(maxDepth) + `}`)
)

// YAML reads the first document of a text.
func YAML(text string) (*Value, *ParseError) {
	if v, parseErr := JSON(text); parseErr == nil {
		return v, nil
	}
	plain := plainSigns.Replace(text)
	if strings.Count(plain, "\n")+strings.Count(plain, ",")+strings.Count(plain, ": ") > maxYAMLParts {
		return nil, &ParseError{1, fmt.Sprintf("the YAML has more than %d lines, keys and commas", maxYAMLParts), true}
	}
	if strings.Contains(plain, "：") {
		plain = wideColon.ReplaceAllString(plain, "$1: ")
	}
	lineAt := func(offset int) int { return 1 + strings.Count(plain[:offset], "\n") }
	// The parser's time grows more than linearly with the depth, and with the keys of a map.
	if at := deepBracket(plain); at >= 0 {
		return nil, tooDeep(lineAt(at))
	}
	if at := compact.FindStringIndex(plain); at != nil {
		return nil, tooDeep(lineAt(at[0]))
	}
	if line := crowdedMap(plain); line > 0 {
		return nil, &ParseError{line, fmt.Sprintf("a map has more than %d keys", maxKeys), true}
	}
	file, err := parser.ParseBytes([]byte(plain), 0)
	if err != nil || bulleted.MatchString(plain) { // The text may be indented and bulleted like Markdown.
		plain = margin.ReplaceAllStringFunc(plain, plainMargin.Replace)
		file, err = parser.ParseBytes([]byte(plain), 0)
	}
	if err != nil {
		parseErr := &ParseError{Line: 1, Message: "this is not valid YAML: " + err.Error()}
		if syntax, ok := errors.AsType[yaml.Error](err); ok {
			parseErr.Line = syntax.GetToken().Position.Line
			parseErr.Message = "this is not valid YAML: " + syntax.GetMessage()
		}
		return nil, parseErr
	}
	r := &yamlReader{text: text, lines: markdown.LineBounds(text), parsed: strings.Split(plain, "\n"), anchors: map[string]anchor{}}
	for _, doc := range file.Docs {
		if v := r.value(doc.Body, 0); v.Kind != Null {
			return v, r.parseErr
		}
	}
	return &Value{Line: 1}, r.parseErr
}

const maxKeys = 1000

// crowdedMap returns the line at which a run of keys with one indentation grows too long, or 0.
func crowdedMap(text string) int {
	type run struct{ indent, keys int }
	var open []run
	number := 0
	for line := range strings.Lines(text) {
		number++
		rest := strings.TrimLeft(line, " \t")
		key, _, isKey := strings.Cut(rest, ":")
		if !isKey || strings.HasPrefix(rest, "#") {
			continue
		}
		indent := len(line) - len(rest)
		for len(open) > 0 && open[len(open)-1].indent > indent {
			open = open[:len(open)-1]
		}
		if len(open) == 0 || open[len(open)-1].indent < indent {
			open = append(open, run{indent: indent})
		}
		if !strings.ContainsAny(key[:min(len(key), 1)], "-{*+") {
			last := &open[len(open)-1]
			last.keys++
			if last.keys > maxKeys {
				return number
			}
		}
	}
	return 0
}

// deepBracket returns where brackets are open far deeper than a document's text would have them, or -1.
func deepBracket(text string) int {
	depth := 0
	for i := range len(text) {
		switch text[i] {
		case '[', '{':
			depth++
			if depth > 16*maxDepth {
				return i
			}
		case ']', '}':
			depth = max(0, depth-1)
		}
	}
	return -1
}

func (r *yamlReader) value(node ast.Node, depth int) *Value {
	if node == nil || r.parseErr != nil || node.GetToken() == nil {
		return &Value{}
	}
	token := node.GetToken()
	v := &Value{Line: token.Position.Line}
	r.size += 1 + len(token.Value)
	if depth > maxDepth {
		r.parseErr = tooDeep(v.Line)
	}
	switch n := node.(type) {
	case *ast.AnchorNode:
		before := r.size
		v = r.value(n.Value, depth)
		r.anchors[n.Name.GetToken().Value] = anchor{v, r.size - before}
	case *ast.AliasNode:
		return r.alias(n.Value.GetToken().Value, v.Line)
	case *ast.TagNode:
		return r.value(n.Value, depth)
	case *ast.SequenceNode:
		v.Kind = List
		v.Flow = n.IsFlowStyle
		for _, item := range n.Values {
			v.Items = append(v.Items, r.value(item, depth+1))
		}
	case ast.MapNode:
		r.readMap(v, n, depth)
		if m, is := n.(*ast.MappingNode); is && m.IsFlowStyle {
			v.Flow = true
			v.From = r.offset(v.Line, token.Position.Column, "{")
		}
	case *ast.LiteralNode:
		v.Kind = Scalar
		v.Text = n.Value.Value
		r.size += len(v.Text)
	case *ast.NullNode, *ast.CommentGroupNode, *ast.DirectiveNode:
	default:
		v.Kind = Scalar
		v.Text = token.Value
		v.From = r.offset(v.Line, token.Position.Column, token.Value)
		v.To = v.From + len(v.Text)
	}
	return v
}

func (r *yamlReader) readMap(v *Value, n ast.MapNode, depth int) {
	var merged []*Value
	v.Kind = Map
	for pair := n.MapRange(); pair.Next(); {
		key := r.value(pair.Key(), depth+1)
		item := *r.value(pair.Value(), depth+1)
		item.Key = key
		if key.Text != "<<" {
			v.Items = append(v.Items, &item)
			continue
		}
		for _, other := range item.Each() {
			for i := 0; other.Kind == Map && i < len(other.Items); i++ {
				shared := *other.Items[i]
				shared.Shared = true
				merged = append(merged, &shared)
			}
		}
	}
	v.Items = append(v.Items, merged...)
	if len(v.Items) > 0 {
		v.Line = v.Items[0].Key.Line
	}
}

func (r *yamlReader) alias(name string, line int) *Value {
	a, known := r.anchors[name]
	r.size += a.size
	r.aliased += a.size
	if r.aliased > maxAliasedBytes {
		r.parseErr = &ParseError{line, fmt.Sprintf("its aliases stand for more than %d MB", maxAliasedBytes>>20), true}
	}
	if !known {
		r.parseErr = &ParseError{Line: line, Message: fmt.Sprintf("there is no anchor %q; put text that starts with * in quotes", name)}
		return &Value{}
	}
	v := *a.Value
	v.Shared = true
	return &v
}

// offset returns where a token's text is, near the column that the parser gives; or -1.
func (r *yamlReader) offset(line, column int, text string) int {
	if line < 1 || line > len(r.lines) {
		return -1
	}
	start, end := r.lines[line-1][0], r.lines[line-1][1]
	if end-start > 1<<12 { // Otherwise a document on one line would be scanned once for each value.
		return -1
	}
	column -= utf8.RuneCountInString(r.parsed[line-1]) - utf8.RuneCountInString(r.text[start:end])
	for i := range r.text[start:end] {
		column--
		if column <= 0 && strings.HasPrefix(r.text[start+i:end], text) {
			return start + i
		}
	}
	return -1
}
