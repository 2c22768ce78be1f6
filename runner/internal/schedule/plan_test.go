package schedule

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/loop/loop/runner/config"
	"github.com/loop/loop/runner/state"
	"github.com/loop/loop/specs"
)

// spec makes tasks from "1 2:1 3:1,2", where a star ticks one, and a checkpoint for each scope.
func spec(tasks string, checkpoints ...string) *specs.Spec {
	var text strings.Builder
	for task := range strings.FieldsSeq(tasks) {
		task, ticked := strings.CutPrefix(task, "*")
		id, after, _ := strings.Cut(task+":none", ":")
		fmt.Fprintf(&text, "- [%s] %s. A\n  - Depends on: %s\n", map[bool]string{false: " ", true: "x"}[ticked], id, strings.TrimSuffix(after, ":none"))
	}
	text.WriteString("\n## Checkpoints\n\n")
	for _, c := range checkpoints {
		fmt.Fprintf(&text, "- After %s\n", strings.ReplaceAll(c, "$", ": `make check`"))
	}
	return specs.Parse("tasks.md", []byte(text.String()))
}

func layOut(spec *specs.Spec, gates, reviews []string) (*Plan, error) {
	return NewPlan(spec, Layout{Document: "tasks.md", Gates: gates, Reviews: reviews}, &state.Run{})
}

func shape(p *Plan) string {
	var words []string
	for _, n := range p.Nodes {
		words = append(words, map[bool]string{true: "*"}[n.Ticked]+strings.TrimSuffix(n.ID+":"+strings.Join(n.DependsOn, ","), ":"))
	}
	return strings.Join(words, " ")
}

func TestLayout(t *testing.T) {
	withFinding, _ := spec("1 2:all").WithFinding(specs.Finding{ID: "F1", Review: "critic", Title: "B"})
	withFinding.Testing = &specs.TestingPlan{Rows: []specs.Row{{ID: "T1", Applies: true, Manual: true}}}
	for name, c := range map[string]struct {
		spec           *specs.Spec
		gates, reviews []string
		want           string
	}{
		"it holds dependants only":     {spec: spec("1 2:1 3:2 4", "task 1$"), want: "1 cp1:1 2:1,cp1 3:2 4"},
		"never an ancestor of its own": {spec: spec("1 2:1 3:2 4:2", "tasks 1, 3$"), want: "1 2:1 3:2 cp1:1,3 4:2,cp1"},
		"prose holds nothing":          {spec: spec("1 2:1", "task 1: look", "each task$"), want: "*cp2 1 *cp1:1 2:1"},
		"all is ticked":                {spec: spec("*1 *2:1", "task 1$"), reviews: []string{"self"}, want: "*1 *cp1:1 *2:1,cp1 *self:2"},
		"it holds an open task":        {spec: spec("*1 2:1", "task 1$"), want: "*1 cp1:1 2:1,cp1"},
		"a gate follows a checkpoint":  {spec: spec("1 2:1", "task 1$"), gates: []string{"after task 1", "end"}, want: "1 cp1:1 gate1:1,cp1 2:1,cp1,gate1 gate-end:2"},
		"a gate for each":              {spec: spec("1 2:1"), gates: []string{"each"}, want: "1 gate1:1 2:1,gate1 gate2:2"},
		"the ending":                   {spec: withFinding, reviews: []string{"self", "critic"}, want: "1 2:1 F1:2 verify:F1 self:verify critic:self,F1 gate-end:critic"},
	} {
		if p, err := layOut(c.spec, c.gates, c.reviews); err != nil || shape(p) != c.want {
			t.Errorf("%s:\n got %s, %v\nwant %s", name, shape(p), err, c.want)
		}
	}
	if _, err := layOut(spec("1"), []string{"7"}, nil); err == nil || !strings.Contains(err.Error(), "has no task 7") {
		t.Errorf("an unknown task: %v", err)
	}
}

func TestCheckpointsNeverMakeACycle(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 300 {
		tasks := []string{"1"}
		scopes := []string(nil)
		for id := 2; id <= 8; id++ {
			tasks = append(tasks, fmt.Sprintf("%d:%d", id, 1+random.IntN(id-1)))
		}
		for range 4 {
			scopes = append(scopes, fmt.Sprintf("tasks %d, %d", 1+random.IntN(8), 1+random.IntN(8)))
		}
		s := spec(strings.Join(tasks, " "), scopes[0]+"$", scopes[1]+"$")
		p, err := layOut(s, scopes[2:], nil)
		if err != nil {
			t.Fatalf("%s: %v", shape(p), err)
		}
		g := p.graph
		own, _ := s.Graph()
		covers := p.Node("cp1").Covers
		awaited := g.Ancestors("cp1")
		for _, task := range s.Tasks {
			depends := slices.ContainsFunc(own.Ancestors(task.ID), func(id string) bool { return slices.Contains(covers, id) })
			if depends && !slices.Contains(awaited, task.ID) && !slices.Contains(g.Ancestors(task.ID), "cp1") {
				t.Fatalf("%s: %s is not held", shape(p), task.ID)
			}
		}
	}
}

func TestNoTaskCanTakeTheIDOfAnotherNode(t *testing.T) {
	s := spec("1", "task 1$")
	s.Testing = &specs.TestingPlan{Rows: []specs.Row{{ID: "T1", Applies: true}}}
	layout := Layout{Document: "tasks.md", Gates: []string{"each", "end"}, Reviews: config.ReviewPhases}
	p, err := NewPlan(s, layout, &state.Run{Debts: []state.Debt{{}}})
	if want := 6 + len(config.ReviewPhases); err != nil || len(p.Nodes) != want {
		t.Fatalf("got %s, %v; want %d nodes", shape(p), err, want)
	}
	for _, n := range p.Nodes {
		named := specs.Parse("tasks.yaml", []byte("tasks:\n  - {id: '"+n.ID+"', title: A}\n"))
		if named.Has(specs.Error) == n.IsTask() {
			t.Errorf("a task with the id %s: %v", n.ID, named.Diagnostics)
		}
	}
}
