package ui

import (
	"fmt"
	"io"
	"strings"

	"github.com/loop/loop/specs"
	"github.com/loop/loop/ui/internal/say"
)

const maxLabelColumns = 60

func label(t specs.Task) string {
	return t.ID + ". " + Printer{Width: maxLabelColumns}.fit(strings.ReplaceAll(t.Title, "`", ""), 0)
}

var (
	mermaidText = strings.NewReplacer(
		"#", "#35;", `"`, "#quot;", "<", "#lt;", ">", "#gt;", "&", "#amp;", "%", "#37;", "`", "#96;", "$", "#36;", `\`, "#92;",
	)
	dotText = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "&", "&amp;")
)

// PlanMermaid writes plans as one mermaid flowchart, with the critical path in thick arrows.
func PlanMermaid(w io.Writer, all []*specs.Spec) error {
	var b strings.Builder
	b.WriteString("flowchart TD\n  classDef done fill:#d4edda,stroke:#2e7d32,color:#000\n")
	for i, s := range all {
		p := newPlan(s)
		names := map[string]string{}
		if len(all) > 1 {
			fmt.Fprintf(&b, "  subgraph s%d[\"%s\"]\n", i+1, mermaidText.Replace(say.OneLine(s.Name)))
		}
		for n, t := range s.Tasks {
			names[t.ID] = fmt.Sprintf("s%dt%d", i+1, n+1)
			// A label that began "1. " would be taken for a Markdown list.
			fmt.Fprintf(&b, "  %s[\"%s\"]", names[t.ID], mermaidText.Replace(strings.Replace(label(t), ". ", " · ", 1)))
			if t.Done {
				b.WriteString(":::done")
			}
			b.WriteString("\n")
		}
		for _, t := range s.Tasks {
			for _, e := range t.Edges {
				arrow := "-->"
				if p.critical(e.On, t.ID) {
					arrow = "==>"
				}
				fmt.Fprintf(&b, "  %s %s %s\n", names[e.On], arrow, names[t.ID])
			}
		}
		if len(all) > 1 {
			b.WriteString("  end\n")
		}
	}
	_, err := io.WriteString(w, b.String())
	return err
}

// PlanDOT writes a Graphviz graph for each plan, with the critical path in thick arrows.
func PlanDOT(w io.Writer, all []*specs.Spec) error {
	var b strings.Builder
	for _, s := range all {
		p := newPlan(s)
		fmt.Fprintf(&b, "digraph \"%s\" {\n  node [shape=box, style=rounded];\n", dotText.Replace(say.OneLine(s.Name)))
		for _, t := range s.Tasks {
			fill := ""
			if t.Done {
				fill = `, style="rounded,filled", fillcolor="#d4edda"`
			}
			fmt.Fprintf(&b, "  %q [label=\"%s\"%s];\n", t.ID, dotText.Replace(label(t)), fill)
		}
		for _, t := range s.Tasks {
			for _, e := range t.Edges {
				weight := ""
				if p.critical(e.On, t.ID) {
					weight = " [penwidth=3]"
				}
				fmt.Fprintf(&b, "  %q -> %q%s;\n", e.On, t.ID, weight)
			}
		}
		b.WriteString("}\n")
	}
	_, err := io.WriteString(w, b.String())
	return err
}
