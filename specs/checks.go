package specs

import (
	"regexp"
	"slices"
	"strings"

	"github.com/loop/loop/dag"
	"github.com/loop/loop/specs/internal/diagram"
	"github.com/loop/loop/specs/internal/markdown"
)

func (s *Spec) checkCycles() {
	for _, cycle := range dag.Cycles(s.nodes()) {
		// The edge that closes the cycle points up the document, and is the likely slip.
		first := s.Tasks[slices.IndexFunc(s.Tasks, func(t Task) bool { return t.ID == cycle[0] })]
		edge := first.Edges[slices.Index(first.DependsOn(), cycle[len(cycle)-2])]
		s.report(Error, "cycle", edge.Line, "dependency cycle: %s; remove one of its edges, such as task %s's on %s (from the %s)",
			strings.Join(cycle, " → "), first.ID, edge.On, edge.Origin)
	}
}

var statedPath = regexp.MustCompile(`(?is)critical\s+path.*?(?:\.\s|\.?$)`)

// checkStatedPath compares the critical path that the document claims with the true one.
func (s *Spec) checkStatedPath(prose []passage, ids *index) {
	for _, p := range prose {
		text, offset := p.Text, 0
		if at := statedPath.FindStringIndex(text); at != nil {
			text, offset = text[at[0]:at[1]], at[0]
		} else if !strings.EqualFold(p.heading, "critical path") {
			continue
		}
		steps := diagram.Chain(strings.ReplaceAll(markdown.WithoutRemarks(text), "`", ""))
		if len(steps) == 0 {
			continue
		}
		g, err := s.Graph()
		if err != nil {
			return // the cycle has its own error
		}
		path, line := g.CriticalPath(), p.LineAt(offset)
		if len(steps) != len(path) {
			s.report(Warning, "critical-path-mismatch", line, "the stated critical path has %d tasks, but the longest chain has %d; write %s",
				len(steps), len(path), strings.Join(path, " → "))
		} else if i := s.firstBreak(steps, ids); i > 0 {
			s.report(Warning, "critical-path-mismatch", line, "the stated critical path is no chain: %s does not depend on %s; write %s",
				steps[i], steps[i-1], strings.Join(path, " → "))
		}
	}
}

// firstBreak returns the first step that does not depend on the one before it, or 0.
func (s *Spec) firstBreak(steps []string, ids *index) int {
	for i := 1; i < len(steps); i++ {
		before := ids.ids(ids.list(steps[i-1]).everyTask())
		follows := func(task int) bool {
			return slices.ContainsFunc(s.Tasks[task].Edges, func(e Edge) bool { return slices.Contains(before, e.On) })
		}
		if !slices.ContainsFunc(ids.list(steps[i]).everyTask(), follows) {
			return i
		}
	}
	return 0
}
