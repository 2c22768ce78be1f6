// Package diagram reads the edges of a mermaid flowchart or of arrow notation.
//
// It does not know which tasks exist: a node is only its name and its label.
package diagram

import (
	"regexp"
	"strings"
)

// A Node is one end of an edge. In arrow notation its name may be a list or a range.
type Node struct {
	Name, Label string
}

// An Edge says that From comes before To. Line counts from 0 within the diagram.
type Edge struct {
	From, To Node
	Line     int
}

var (
	flowchart = regexp.MustCompile(`(?m)^\s*(flowchart|graph)\b`)
	directive = regexp.MustCompile(`^(flowchart|graph|direction|style|classDef|class|click|linkStyle|accTitle|accDescr|title)\b`)
	nodeName  = regexp.MustCompile(`^[\pL\pN_]+(?:[-.][\pL\pN_]+)*`)
	nodeClass = regexp.MustCompile(`^:::[\w]+(-\w+)*`)
	// A link is "-->" and its variants, with text in its middle or in bars after it.
	link = regexp.MustCompile(`^(<?(?:--|==|-\.)\s*[^\s>=.|-][^>]*?(?:--+|==+|\.+-)>?|<?[-=.~]{2,}>?)\s*(?:\|[^|]*\|)?`)
)

// Mermaid returns the directed edges of a flowchart, and nothing for another
// type of diagram. An edge at a subgraph stands for one at each of its nodes.
func Mermaid(text string) []Edge {
	if !flowchart.MatchString(text) {
		return nil
	}
	c := chart{labels: map[string]string{}, members: map[string][]string{}}
	for i, line := range strings.Split(text, "\n") {
		for rest := line; rest != ""; {
			rest = c.statement(strings.TrimSpace(rest), i)
		}
	}
	var edges []Edge
	for _, e := range c.edges {
		for _, from := range c.nodesOf(e.From.Name) {
			for _, to := range c.nodesOf(e.To.Name) {
				edges = append(edges, Edge{from, to, e.Line})
			}
		}
	}
	return edges
}

type chart struct {
	edges   []Edge
	labels  map[string]string
	members map[string][]string // This has the nodes of each subgraph.
	open    []string            // These subgraphs enclose the current line.
}

// statement reads one statement, and returns what follows its semicolon.
func (c *chart) statement(s string, line int) string {
	switch {
	case strings.HasPrefix(s, "%%"):
		return ""
	case strings.HasPrefix(s, "subgraph "):
		name := nodeName.FindString(strings.TrimSpace(s[len("subgraph "):]))
		c.open = append(c.open, name)
		c.members[name] = nil
	case nodeName.FindString(s) == "end":
		c.open = c.open[:max(0, len(c.open)-1)]
	case !directive.MatchString(s):
		s = c.chain(s, line)
	}
	_, rest, _ := strings.Cut(s, ";")
	return rest
}

// chain reads "a & b --> c --> d".
func (c *chart) chain(s string, line int) string {
	left, s := c.nodes(s)
	for {
		m := link.FindStringSubmatch(s)
		if m == nil {
			return s
		}
		var right []string
		right, s = c.nodes(strings.TrimSpace(s[len(m[0]):]))
		if strings.HasSuffix(m[1], ">") && !strings.HasPrefix(m[1], "<") {
			c.edges = append(c.edges, join(left, right, line)...)
		}
		left = right
	}
}

func (c *chart) nodes(s string) (names []string, rest string) {
	for more := true; more; s = strings.TrimSpace(s) {
		name := nodeName.FindString(s)
		if name == "" {
			break
		}
		names = append(names, name)
		label, after := cutLabel(s[len(name):])
		if label != "" {
			c.labels[name] = label
		}
		for _, subgraph := range c.open {
			c.members[subgraph] = append(c.members[subgraph], name)
		}
		s, more = strings.CutPrefix(strings.TrimSpace(after[len(nodeClass.FindString(after)):]), "&")
	}
	return names, s
}

func (c *chart) nodesOf(name string) []Node {
	names, isSubgraph := c.members[name]
	if !isSubgraph {
		names = []string{name}
	}
	nodes := make([]Node, len(names))
	for i, n := range names {
		nodes[i] = Node{n, c.labels[n]}
	}
	return nodes
}

// cutLabel takes a label in any of mermaid's bracket shapes from the front of s.
func cutLabel(s string) (label, rest string) {
	if s == "" || !strings.ContainsRune("[({", rune(s[0])) {
		return "", s
	}
	depth := 0
	quoted := false
	for i, r := range s {
		switch {
		case r == '"':
			quoted = !quoted
		case quoted:
		case strings.ContainsRune("[({", r):
			depth++
		case strings.ContainsRune("])}", r):
			depth--
			if depth == 0 {
				return strings.Trim(s[:i], "[](){}/\\\"`* "), s[i+1:]
			}
		}
	}
	return "", ""
}

func join(from, to []string, line int) []Edge {
	var edges []Edge
	for _, a := range from {
		for _, b := range to {
			edges = append(edges, Edge{Node{Name: a}, Node{Name: b}, line})
		}
	}
	return edges
}
