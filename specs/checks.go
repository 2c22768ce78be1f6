package specs

import (
	"regexp"
	"slices"
	"strings"

	"github.com/loop/loop/dag"
	"github.com/loop/loop/specs/internal/diagram"
	"github.com/loop/loop/specs/internal/markdown"
)

// maxReportedCycles is enough for the author to go on with.
const maxReportedCycles = 20

// checkCycles reports the cycles. If there are none, it keeps the graph for [Spec.Graph].
func (r *reader) checkCycles() {
	s := r.spec
	nodes := s.nodes()
	if g, err := dag.New(nodes); err == nil {
		s.graph = g
		s.graphNodes = nodes
		return
	}
	cycles := dag.Cycles(nodes)
	for _, cycle := range cycles[:min(len(cycles), maxReportedCycles)] {
		// The edge that closes the cycle points up the document, and is the likely mistake.
		first := s.Tasks[slices.IndexFunc(s.Tasks, func(t Task) bool { return t.ID == cycle[0] })]
		edge := first.Edges[slices.Index(first.DependsOn(), cycle[len(cycle)-2])]
		s.report(Error, "cycle", edge.Line, "dependency cycle: %s; remove one of its edges, such as task %s's on %s (from the %s)",
			strings.Join(cycle, " → "), first.ID, edge.On, edge.Origin)
	}
}

// pathClaim matches only at the start of a clause, so "off the critical path" is not a claim.
var (
	pathClaim = regexp.MustCompile(`(?im)(?:^|[.;] )[*_]*((?:the )?critical\s+path)`)
	clauseEnd = regexp.MustCompile(`\.\s|$`)
)

// statedPath finds the sentence, or in a fence the line, that claims a critical path.
func statedPath(in markdown.Kind, text string) (start, end int, found bool) {
	m := pathClaim.FindStringSubmatchIndex(text)
	if m == nil {
		return 0, 0, false
	}
	rest := text[m[3]:]
	if in == markdown.Fence {
		rest, _, _ = strings.Cut(rest, "\n")
	}
	return m[2], m[3] + clauseEnd.FindStringIndex(rest)[0], true
}

// checkCriticalPath compares the critical path that the document claims first with the true one.
func (r *reader) checkCriticalPath(prose []passage, ids *taskIndex) {
	for _, p := range prose {
		start, end, found := statedPath(p.Kind, p.Text)
		if !found && strings.EqualFold(p.heading, "critical path") {
			end = len(p.Text)
		}
		if steps := diagram.Chain(strings.ReplaceAll(markdown.WithoutRemarks(p.Text[start:end]), "`", "")); len(steps) > 0 {
			r.comparePath(steps, p.LineAt(start), ids)
			return
		}
	}
}

func (r *reader) comparePath(steps []string, line int, ids *taskIndex) {
	g, err := r.spec.Graph()
	if err != nil {
		return // The cycle is reported elsewhere.
	}
	path := g.CriticalPath()
	if len(steps) != len(path) {
		r.spec.report(Warning, "critical-path-mismatch", line, "the stated critical path has %d tasks, but the longest chain has %d; write %s",
			len(steps), len(path), strings.Join(path, " → "))
	} else if i := r.firstBreak(steps, ids); i > 0 {
		r.spec.report(Warning, "critical-path-mismatch", line, "the stated critical path is not a chain: %s does not depend on %s; write %s",
			steps[i], steps[i-1], strings.Join(path, " → "))
	}
}

// firstBreak returns the first step that does not depend on the one before it, or 0.
func (r *reader) firstBreak(steps []string, ids *taskIndex) int {
	for i := 1; i < len(steps); i++ {
		before := ids.idsOf(ids.parseList(steps[i-1]).everyTask())
		follows := func(task int) bool {
			return slices.ContainsFunc(r.spec.Tasks[task].Edges, func(e Edge) bool { return slices.Contains(before, e.On) })
		}
		if !slices.ContainsFunc(ids.parseList(steps[i]).everyTask(), follows) {
			return i
		}
	}
	return 0
}
