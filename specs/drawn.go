package specs

import (
	"regexp"
	"slices"
	"strings"

	"github.com/loop/loop/specs/internal/diagram"
	"github.com/loop/loop/specs/internal/markdown"
)

var (
	orderSection = regexp.MustCompile(`(?i)\b(dependenc(y|ies)|dag|order(ing)?|graph)\b`)
	orderLead    = regexp.MustCompile(`(?i)\b(dependencies|dag|order)[_*]*:`)
	leadingID    = regexp.MustCompile(`^(?:(?i:task)\s+)?(` + diagram.ID + `)(?:$|[^\w-])`)
	idAlone      = regexp.MustCompile(`^(?:[Tt]-?)?\d+(?:\.\d+)*[a-z]?$`)
)

func (l *linker) readDiagram(p passage) {
	switch {
	case p.Kind == markdown.Fence && p.Language == "mermaid":
		l.readMermaid(p.Block)
	case p.Text == "":
	case orderSection.MatchString(p.heading) || orderLead.MatchString(p.Text):
		l.readArrows(p.Block)
	}
}

func (l *linker) readArrows(b *markdown.Block) {
	text := strings.ReplaceAll(markdown.WithoutRemarks(b.Text), "`", " ")
	if at := statedPath.FindStringIndex(text); at != nil { // a claim about the graph, not a part of it
		text = text[:at[0]] + strings.Repeat("\n", strings.Count(text[at[0]:at[1]], "\n")) + text[at[1]:]
	}
	for _, e := range diagram.Arrows(text) {
		from, to := l.ids.list(e.From.Name), l.ids.list(e.To.Name)
		for _, unknown := range slices.Concat(from.unknown, to.unknown) {
			l.reportUnknownNode(unknown, b.Line+e.Line)
		}
		for _, task := range to.everyTask() {
			for _, on := range from.everyTask() {
				l.draw(task, on, b.Line+e.Line)
			}
		}
	}
}

// readMermaid takes the edges between tasks. A node that is no task, such as
// "start" or "join", passes order on. A chart without tasks is about something else.
func (l *linker) readMermaid(b *markdown.Block) {
	edges := diagram.Mermaid(b.Text)
	into, tasks := map[diagram.Node][]diagram.Node{}, map[diagram.Node]int{}
	for _, e := range edges {
		into[e.To] = append(into[e.To], e.From)
		for _, n := range []diagram.Node{e.From, e.To} {
			if task, ok := l.ids.find(idOfNode(n)); ok {
				tasks[n] = task
			}
		}
	}
	if len(tasks) == 0 {
		return
	}
	for _, e := range edges {
		for _, n := range []diagram.Node{e.From, e.To} {
			if _, known := tasks[n]; !known && idAlone.MatchString(idOfNode(n)) {
				l.reportUnknownNode(idOfNode(n), b.Line+e.Line)
			}
		}
		task, isTask := tasks[e.To]
		seen := map[diagram.Node]bool{}
		for queue := []diagram.Node{e.From}; isTask && len(queue) > 0; queue = queue[1:] {
			if on, ok := tasks[queue[0]]; ok {
				l.draw(task, on, b.Line+e.Line)
			} else if !seen[queue[0]] {
				seen[queue[0]] = true
				queue = append(queue, into[queue[0]]...)
			}
		}
	}
}

// idOfNode goes by the label, because a node's name is often not its task's id.
func idOfNode(n diagram.Node) string {
	if m := leadingID.FindStringSubmatch(n.Label); m != nil && (idAlone.MatchString(m[1]) || !idAlone.MatchString(n.Name)) {
		return m[1]
	}
	return n.Name
}

func (l *linker) draw(task, on, line int) {
	l.drawn.mention(on)
	l.drawn.add(task, on, line)
}

func (l *linker) reportUnknownNode(id string, line int) {
	message := "the diagram names task " + id + ", which does not exist"
	if !slices.ContainsFunc(l.spec.Diagnostics, func(d Diagnostic) bool { return strings.HasPrefix(d.Message, message) }) {
		l.spec.report(Error, "unknown-id", line, "%s%s; correct the id or remove the node", message, l.ids.suggest(id, ""))
	}
}
