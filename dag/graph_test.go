package dag_test

import (
	"reflect"
	"strings"
	"testing"

	"github.com/loop/loop/dag"
)

// nodes reads "a b:a c:a,b" as three nodes and their dependencies.
func nodes(text string) []dag.Node {
	var all []dag.Node
	for word := range strings.FieldsSeq(text) {
		id, deps, _ := strings.Cut(word, ":")
		all = append(all, dag.Node{ID: id, DependsOn: strings.FieldsFunc(deps, func(r rune) bool { return r == ',' })})
	}
	return all
}

func build(t *testing.T, text string) *dag.Graph {
	t.Helper()
	g, err := dag.New(nodes(text))
	if err != nil {
		t.Fatal(err)
	}
	return g
}

func TestShape(t *testing.T) {
	for _, c := range []struct {
		graph string
		waves [][]string
		path  []string
		width int
	}{
		{"", nil, []string{}, 0},
		{"a", [][]string{{"a"}}, []string{"a"}, 1},
		{"c:a,b a b", [][]string{{"a", "b"}, {"c"}}, []string{"a", "c"}, 2},
		{"a b:a c:b x y z", [][]string{{"a", "x", "y", "z"}, {"b"}, {"c"}}, []string{"a", "b", "c"}, 2},
		{"a b:a,a c:a,b", [][]string{{"a"}, {"b"}, {"c"}}, []string{"a", "b", "c"}, 1},
	} {
		g := build(t, c.graph)
		if got := g.Waves(); !reflect.DeepEqual(got, c.waves) {
			t.Errorf("%q: waves %v, want %v", c.graph, got, c.waves)
		}
		if got := g.CriticalPath(); !reflect.DeepEqual(got, c.path) {
			t.Errorf("%q: critical path %v, want %v", c.graph, got, c.path)
		}
		if got := g.Workers(nil); got != c.width {
			t.Errorf("%q: %d workers, want %d", c.graph, got, c.width)
		}
	}
}

func TestNewRefuses(t *testing.T) {
	for graph, want := range map[string]string{
		"a a":     `"a" is there twice`,
		"a:b":     `"b", which is not there`,
		":":       "no id",
		"a:a":     "a → a",
		"a:b b:a": "a → b → a",
	} {
		if _, err := dag.New(nodes(graph)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %s", graph, err, want)
		}
	}
}

func TestCyclesGivesOneShortCycleForEachKnot(t *testing.T) {
	got := dag.Cycles(nodes("ok a:c,ok b:a c:b after:c s:s x:y,z y:x z:y u:missing"))
	want := [][]string{{"a", "b", "c", "a"}, {"s", "s"}, {"x", "y", "x"}}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestAncestors(t *testing.T) {
	got := build(t, "d:c a b c:a e:d").Ancestors("e")
	if want := []string{"d", "a", "c"}; !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
