package config

import (
	"cmp"
	"fmt"
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/agnivade/levenshtein"
	"github.com/bmatcuk/doublestar/v4"
	"github.com/goccy/go-yaml/ast"
	"github.com/goccy/go-yaml/token"
)

// A decoder reads values from YAML's syntax tree, so that each fault has its
// line and its key, and a file's faults are all found at once.
type decoder struct {
	path    string
	keyPath []string // the keys down to the current value
	anchors map[string]ast.Node
	faults  []error
}

// keyReaders gives the reader of each key that a mapping may have.
type keyReaders map[string]func(ast.Node)

func (d *decoder) fail(at ast.Node, format string, args ...any) {
	where := fmt.Sprintf("%s:%d", d.path, at.GetToken().Position.Line)
	if len(d.keyPath) > 0 {
		where += ": " + strings.Join(d.keyPath, ".")
	}
	d.faults = append(d.faults, fmt.Errorf("%s: %s", where, fmt.Sprintf(format, args...)))
}

// resolve looks through anchors, aliases and tags. An empty value is nil.
func (d *decoder) resolve(node ast.Node) ast.Node {
	switch n := node.(type) {
	case *ast.AnchorNode:
		value := d.resolve(n.Value)
		d.anchors[n.Name.GetToken().Value] = value
		return value
	case *ast.AliasNode:
		value, known := d.anchors[n.Value.GetToken().Value]
		if !known {
			d.fail(n, "there is no anchor %q; put text that starts with * in quotes", n.Value.GetToken().Value)
		}
		return value
	case *ast.TagNode:
		return d.resolve(n.Value)
	case *ast.NullNode, *ast.CommentGroupNode, *ast.DirectiveNode:
		return nil
	}
	return node
}

func (d *decoder) each(node ast.Node, visit func(name string, key, value ast.Node)) {
	node = d.resolve(node)
	if node == nil {
		return
	}
	mapping, ok := node.(ast.MapNode)
	if !ok {
		d.fail(node, `expected keys with values, as in "key: value"`)
		return
	}
	for pair := mapping.MapRange(); pair.Next(); {
		name := pair.Key().GetToken().Value
		d.keyPath = append(d.keyPath, name)
		visit(name, pair.Key(), d.resolve(pair.Value()))
		d.keyPath = d.keyPath[:len(d.keyPath)-1]
	}
}

func (d *decoder) mapping(node ast.Node, readers keyReaders) {
	d.each(node, func(name string, key, value ast.Node) {
		read, known := readers[strings.ToLower(name)]
		switch {
		case !known && len(d.keyPath) == 1 && sections[name] != "":
			d.fail(key, "unknown key; it belongs under %q", sections[name])
		case !known:
			names := slices.Sorted(maps.Keys(readers))
			d.fail(key, "unknown key; %s", cmp.Or(didYouMean(name, names), "use "+orList(names)))
		case value != nil:
			read(value)
		}
	})
}

func (d *decoder) text(node ast.Node) string {
	switch n := node.(type) {
	case *ast.LiteralNode:
		return strings.TrimSpace(n.Value.Value)
	case *ast.StringNode:
		return withTabs(n)
	case ast.ScalarNode: // "suite: true" names the program true.
		return n.GetToken().Value
	}
	d.fail(node, "expected text; put it in quotes if it holds a colon or a bracket")
	return ""
}

// withTabs returns a string's value. The parser drops the tabs within one that has no quotes, which would join a command's words.
func withTabs(n *ast.StringNode) string {
	written := strings.TrimSpace(n.Token.Origin)
	if n.Token.Type != token.StringType || !strings.Contains(written, "\t") {
		return n.Value
	}
	var lines []string
	for line := range strings.Lines(written) {
		lines = append(lines, strings.TrimSpace(line))
	}
	return strings.Join(lines, " ")
}

// isSwitchedOff reports whether a value is "off" or the like, without quotes.
func isSwitchedOff(node ast.Node) bool {
	t := node.GetToken()
	return isOff(t.Value) && t.Type != token.SingleQuoteType && t.Type != token.DoubleQuoteType
}

// command reads a shell command, and "off" as none.
func (d *decoder) command(node ast.Node) string {
	if isSwitchedOff(node) {
		return ""
	}
	return d.text(node)
}

// commands reads a list of shell commands, and "off" as an empty one. It is never nil, which would mean that they are detected.
func (d *decoder) commands(node ast.Node) []string {
	if isSwitchedOff(node) {
		return []string{}
	}
	return append([]string{}, d.list(node)...)
}

// items returns the values of a list, or the one value that stands for it.
func (d *decoder) items(node ast.Node) []ast.Node {
	all := []ast.Node{node}
	if sequence, ok := node.(*ast.SequenceNode); ok {
		all = sequence.Values
	}
	var items []ast.Node
	for _, item := range all {
		item = d.resolve(item)
		if item != nil {
			items = append(items, item)
		}
	}
	return items
}

func isMapping(node ast.Node) bool {
	_, is := node.(ast.MapNode)
	return is
}

// list reads one text, or a list of them.
func (d *decoder) list(node ast.Node) []string {
	var texts []string
	for _, item := range d.items(node) {
		texts = append(texts, d.text(item))
	}
	return texts
}

func (d *decoder) globs(node ast.Node) []string {
	globs := d.list(node)
	for _, glob := range globs {
		if !doublestar.ValidatePattern(glob) {
			d.fail(node, `%q is not a glob; write one like "**/*.golden"`, glob)
		}
	}
	return globs
}

var variableName = regexp.MustCompile(`^[A-Z_][A-Z\d_]*$`)

// variables reads the names of variables. It never quotes what it refuses, since that may be a key itself.
func (d *decoder) variables(node ast.Node) []string {
	names := d.list(node)
	if slices.ContainsFunc(names, func(name string) bool { return !variableName.MatchString(name) }) {
		d.fail(node, "expected the names of variables, such as ANTHROPIC_API_KEY, and never their values")
	}
	return names
}

// address reads an HTTP URL. It never quotes what it refuses, since that may hold a password.
func (d *decoder) address(node ast.Node) string {
	text := d.text(node)
	u, err := url.Parse(text)
	if err != nil || u.Host == "" || !slices.Contains([]string{"http", "https"}, u.Scheme) {
		d.fail(node, "expected an address that begins with http:// or https://")
	}
	return text
}

func (d *decoder) boolean(node ast.Node) bool {
	word := d.text(node)
	if !isOn(word) && !isOff(word) {
		d.fail(node, "%q is not known; use true or false", word)
	}
	return isOn(word)
}

// isOn and isOff know the words that any version of YAML has for true and false, in any case.
func isOn(word string) bool {
	return slices.Contains([]string{"true", "yes", "on"}, strings.ToLower(word))
}

func isOff(word string) bool {
	return slices.Contains([]string{"false", "no", "off"}, strings.ToLower(word))
}

func (d *decoder) arguments(node ast.Node) []string {
	if sequence, ok := node.(*ast.SequenceNode); !ok || len(sequence.Values) == 0 {
		d.fail(node, "expected a program and its arguments, as in [python3, agent.py]")
		return nil
	}
	return d.list(node)
}

func (d *decoder) number(node ast.Node, minimum int) int {
	n, err := strconv.Atoi(node.GetToken().Value)
	if err != nil || n < minimum {
		d.fail(node, "expected a whole number of at least %d", minimum)
	}
	return n
}

func (d *decoder) duration(node ast.Node) time.Duration {
	length, err := time.ParseDuration(strings.ToLower(strings.ReplaceAll(node.GetToken().Value, " ", "")))
	if err != nil || length <= 0 {
		d.fail(node, "expected a length of time, such as 90s, 30m or 2h")
	}
	return length
}

func (d *decoder) oneOf(at ast.Node, value string, allowed ...string) {
	if !slices.Contains(allowed, value) {
		d.fail(at, "%q is not known; use %s", value, orList(allowed))
	}
}

func didYouMean(word string, known []string) string {
	distance := func(name string) int { return levenshtein.ComputeDistance(strings.ToLower(word), name) }
	nearest := slices.MinFunc(known, func(a, b string) int { return distance(a) - distance(b) })
	if distance(nearest) > 2 {
		return ""
	}
	return fmt.Sprintf("did you mean %q?", nearest)
}

func orList(words []string) string {
	last := len(words) - 1
	if last == 0 {
		return words[0]
	}
	return strings.Join(words[:last], ", ") + " or " + words[last]
}
