package specs

import (
	"regexp"
	"slices"
	"strings"

	"github.com/loop/loop/specs/internal/diagram"
	"github.com/loop/loop/specs/internal/markdown"
)

var (
	orderSection = regexp.MustCompile(`(?i)\bdag\b|^(?:(?:the|task|execution|build|implementation|running) )*` +
		`(?:dependency \w+|dependencies|order(?:ing)?|graph)(?:$| \(| and | & | of )`)
	orderLead    = regexp.MustCompile(`(?i)\b(dependencies|dag|order)[_*]*:`)
	otherSubject = regexp.MustCompile(`(?i)data.?flow|architecture|pipeline|state machine|components`)
	leadingIDs   = regexp.MustCompile(`^(?:(?i:task)\s+)?(` + diagram.ID + `(?:\s*[,+&–]\s*` + diagram.ID + `)*)(?:$|[^\w-])`)
	idAlone      = regexp.MustCompile(`^(?i:t|task)?[-_]?(\d+(?:\.\d+)*[a-z]?)$`)
)

// readPassage takes edges from what is not part of any task.
func (l *linker) readPassage(p passage) {
	switch {
	case p.Language == "mermaid":
		if !otherSubject.MatchString(p.heading) {
			l.readMermaid(p)
		}
	case p.Text == "":
	case orderSection.MatchString(p.heading) || orderLead.MatchString(p.Text) && diagram.HasArrow(p.Text):
		l.readArrows(p.Block)
	case p.Kind == markdown.Paragraph:
		for _, f := range fieldsIn(p.Block, 0) {
			if f.label == dependsLabel && f.start == 0 && len(l.ids.parseList(f.value).everyTask()) > 0 {
				l.spec.report(Warning, "ignored-dependency", f.line, "this field is outside any task, and is ignored; indent it under its task")
			}
		}
	}
}

func (l *linker) readArrows(b *markdown.Block) {
	text := withoutClaims(b.Kind, strings.ReplaceAll(markdown.WithoutRemarks(b.Text), "`", " "))
	read := map[int]bool{}
	for _, e := range diagram.Arrows(text) {
		from := l.ids.parseList(e.From.Name)
		to := l.ids.parseList(e.To.Name)
		read[e.Line] = true
		if len(from.everyTask())+len(to.everyTask()) == 0 {
			continue // The arrow is not about tasks, as in "Go 1.21 → 1.22".
		}
		for _, unknown := range slices.Concat(from.unknown, to.unknown) {
			l.reportUnknownNode(unknown, b.Line+e.Line)
		}
		l.draw(from.everyTask(), to.everyTask(), b.Line+e.Line)
	}
	for i, line := range strings.Split(text, "\n") {
		if b.Kind == markdown.Fence && !read[i] && diagram.HasArrow(line) {
			l.spec.report(Warning, "ignored-dependency", b.Line+i,
				`this line of the diagram cannot be read, and is ignored; write ids at both ends, as in "{1, 2} → 3"`)
		}
	}
}

// withoutClaims takes out what is said of the critical path, which is about the graph and no part of it. No line moves.
func withoutClaims(in markdown.Kind, text string) string {
	var rest strings.Builder
	for start, end, found := statedPath(in, text); found; start, end, found = statedPath(in, text) {
		rest.WriteString(text[:start] + strings.Repeat("\n", strings.Count(text[start:end], "\n")))
		text = text[end:]
	}
	return rest.String() + text
}

// readMermaid takes the edges between tasks. A node that is not a task, such as
// "start" or "join", passes order on. A chart without tasks is about something else.
func (l *linker) readMermaid(p passage) {
	edges := diagram.Mermaid(p.Text)
	into := map[diagram.Node][]diagram.Node{}
	named := map[diagram.Node]selection{}
	aboutTasks := false
	for _, e := range edges {
		into[e.To] = append(into[e.To], e.From)
		for _, n := range []diagram.Node{e.From, e.To} {
			if _, seen := named[n]; !seen {
				named[n] = l.tasksOf(n)
				aboutTasks = aboutTasks || len(named[n].everyTask()) > 0
			}
		}
	}
	if !aboutTasks {
		if len(edges) > 0 && orderSection.MatchString(p.heading) {
			l.spec.report(Warning, "ignored-dependency", p.Line,
				"no node of this diagram names a task, so it is ignored; start each label with its task's id")
		}
		return
	}
	for _, e := range edges {
		for _, unknown := range slices.Concat(named[e.From].unknown, named[e.To].unknown) {
			l.reportUnknownNode(unknown, p.Line+e.Line)
		}
		to := named[e.To].everyTask()
		seen := map[diagram.Node]bool{}
		if len(to) == 0 {
			continue
		}
		for queue := []diagram.Node{e.From}; len(queue) > 0 && l.edges <= maxEdges; queue = queue[1:] {
			if from := named[queue[0]].everyTask(); len(from) > 0 {
				l.draw(from, to, p.Line+e.Line)
			} else if !seen[queue[0]] {
				seen[queue[0]] = true
				queue = append(queue, into[queue[0]]...)
				l.edges++ // A way through other nodes costs as much to follow.
			}
		}
	}
}

// tasksOf goes by a node's label first, because its name is often not its task's id.
func (l *linker) tasksOf(n diagram.Node) selection {
	var byLabel selection
	if m := leadingIDs.FindStringSubmatch(n.Label); m != nil {
		byLabel = l.ids.parseList(m[1])
	}
	if len(byLabel.everyTask()) > 0 || len(byLabel.unknown) == 1 && idAlone.MatchString(byLabel.unknown[0]) {
		return byLabel
	}
	if task, found := l.ids.withTitle(n.Label); found {
		return selection{tasks: []int{task}}
	}
	if task, found := l.ids.find(n.Name); found {
		return selection{tasks: []int{task}}
	}
	if m := idAlone.FindStringSubmatch(n.Name); m != nil {
		return l.ids.parseList(m[1])
	}
	return selection{}
}

func (l *linker) draw(from, to []int, line int) {
	l.edges += len(from) * len(to)
	if l.edges > maxEdges {
		return
	}
	for _, on := range from {
		l.drawn.mention(on)
		for _, task := range to {
			l.drawn.add(task, on, line)
		}
	}
}

func (l *linker) reportUnknownNode(id string, line int) {
	if !l.unknownNodes[id] {
		l.unknownNodes[id] = true
		l.spec.report(Error, "unknown-id", line,
			"the diagram names task %s, which does not exist%s; correct the id or remove the node", id, l.ids.suggest(id, ""))
	}
}
