package ui

import (
	"fmt"
	"path/filepath"
	"strings"

	"github.com/loop/loop/specs"
	"github.com/loop/loop/ui/internal/say"
)

// originFormats says, for each origin of an edge, how to cite its line.
var originFormats = map[specs.Origin]string{
	specs.FromField:   "line %d says so",
	specs.FromDiagram: "the diagram, line %d",
	specs.FromWaves:   "the waves, line %d",
	specs.FromProse:   "what line %d on says of the stories",
	specs.FromSubTask: "its sub-task, line %d",
	specs.FromOrder:   "implied by its place, line %d",
	specs.FromPhase:   "implied: it opens a phase, line %d",
}

// Explanation says where each edge and kind came from, and what became of each box that is not a task.
func (p Printer) Explanation(s *specs.Spec) {
	how := "as you named it"
	if s.Detected {
		how = "by its content; --dialect names another"
	}
	p.line(bold.of("Read as %s", s.Dialect), faint.of("  (%s)", how))
	for _, path := range s.Companions {
		p.line(faint.of("  with %s", path))
	}
	for _, t := range s.Tasks {
		p.line()
		p.line(bold.of("%s", t.ID), faint.of("  line %d  ", t.Line), plain.of("%s", p.fit(t.Title, len(t.ID)+14)))
		p.line(cyan.of("  %s", t.Kind), faint.of(": %s", t.KindReason))
		for edges := t.Edges; len(edges) > 0; {
			first := edges[0]
			if first.Origin == specs.FromOrderFile {
				source := fmt.Sprintf("%s, line %d", filepath.Base(s.OrderFile()), first.Line)
				p.line(plain.of("  after %s", first.On), faint.of(": %s", say.Join(": ", source, t.Why[first.On])))
				edges = edges[1:]
				continue
			}
			var ids []string
			for ; len(edges) > 0 && edges[0].Origin == first.Origin && edges[0].Line == first.Line; edges = edges[1:] {
				ids = append(ids, edges[0].On)
			}
			p.line(plain.of("  after %s", strings.Join(say.Ranges(ids), ", ")),
				faint.of(": %s", fmt.Sprintf(originFormats[first.Origin], first.Line)))
		}
		if len(t.Files) > 0 {
			p.line(plain.of("  names %s", say.List(t.Files, 6)))
		}
	}
	for i, b := range s.OtherBoxes() {
		if i == 0 {
			p.line()
			p.line(bold.of("Boxes that are not tasks"))
		}
		where := fmt.Sprintf("  line %d, %s: ", b.Line, b.Reason)
		p.line(plain.of("%s", where), faint.of("%s", p.fit(b.Text, say.Width(where))))
	}
}
