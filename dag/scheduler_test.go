package dag_test

import (
	"flag"
	"os"
	"slices"
	"strconv"
	"testing"

	"pgregory.net/rapid"

	"github.com/loop/loop/dag"
)

func TestMain(m *testing.M) {
	if err := flag.Set("rapid.seed", "1"); err != nil {
		panic(err)
	}
	os.Exit(m.Run())
}

func drain(s *dag.Scheduler) []string {
	var ids []string
	for id, ok := s.Next(); ok; id, ok = s.Next() {
		ids = append(ids, id)
	}
	return ids
}

func TestLongestRemainingPathStartsFirst(t *testing.T) {
	got := drain(build(t, "x y a b:a").Schedule(nil))
	if want := []string{"a", "x", "y"}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestOrderHoldsAcrossANodeThatIsDone(t *testing.T) {
	s := build(t, "a b:a c:b").Schedule(func(id string) bool { return id == "b" })
	if got := drain(s); !slices.Equal(got, []string{"a"}) {
		t.Fatalf("ready at first: %v", got)
	}
	s.Finish("a")
	if got := drain(s); !slices.Equal(got, []string{"c"}) {
		t.Errorf("ready after a: %v", got)
	}
}

func anyGraph(t *rapid.T) (*dag.Graph, []dag.Node) {
	all := make([]dag.Node, rapid.IntRange(0, 25).Draw(t, "size"))
	for i := range all {
		all[i].ID = strconv.Itoa(i)
		if i > 0 {
			for _, dep := range rapid.SliceOfN(rapid.IntRange(0, i-1), 0, 3).Draw(t, "deps") {
				all[i].DependsOn = append(all[i].DependsOn, strconv.Itoa(dep))
			}
		}
	}
	all = rapid.Permutation(all).Draw(t, "order")
	g, err := dag.New(all)
	if err != nil {
		t.Fatal(err)
	}
	return g, all
}

// Whatever is done beforehand, fails, or finishes first: nothing starts before
// its dependencies or twice, the run ends, and only a failure's descendants are left.
func TestEveryRunIsOrderedAndEnds(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		g, all := anyGraph(t)
		done := map[string]bool{}
		started := map[string]bool{}
		failed := map[string]bool{}
		for _, n := range all {
			done[n.ID] = rapid.IntRange(0, 5).Draw(t, "done") == 5
			started[n.ID] = done[n.ID]
		}
		jobs := rapid.IntRange(1, 5).Draw(t, "jobs")
		s := g.Schedule(func(id string) bool { return done[id] })
		var running []string
		for {
			for len(running) < jobs {
				id, ok := s.Next()
				if !ok {
					break
				}
				if started[id] || slices.ContainsFunc(g.Ancestors(id), func(a string) bool { return !done[a] }) {
					t.Fatalf("%s started twice or too early", id)
				}
				started[id] = true
				running = append(running, id)
			}
			if len(running) == 0 {
				break
			}
			i := rapid.IntRange(0, len(running)-1).Draw(t, "ends")
			id := running[i]
			running = slices.Delete(running, i, i+1)
			failed[id] = rapid.IntRange(0, 7).Draw(t, "fails") == 7
			if !failed[id] {
				done[id] = true
				s.Finish(id)
			}
		}
		for _, n := range all {
			if !started[n.ID] && !slices.ContainsFunc(g.Ancestors(n.ID), func(a string) bool { return failed[a] }) {
				t.Fatalf("%s never started, and nothing held it", n.ID)
			}
		}
	})
}

func TestCriticalPathIsAChainThroughEveryWave(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		g, all := anyGraph(t)
		path := g.CriticalPath()
		if len(path) != len(g.Waves()) {
			t.Fatalf("path %v, waves %v", path, g.Waves())
		}
		for _, n := range all {
			if i := slices.Index(path, n.ID); i > 0 && !slices.Contains(n.DependsOn, path[i-1]) {
				t.Fatalf("%v is no chain at %s", path, n.ID)
			}
		}
	})
}

func TestAHeavyNodeGoesBeforeALongerChainOfLightOnes(t *testing.T) {
	g, err := dag.New([]dag.Node{{ID: "a"}, {ID: "b", DependsOn: []string{"a"}}, {ID: "heavy"}})
	if err != nil {
		t.Fatal(err)
	}
	for heavy, want := range map[int]string{0: "a", 2: "a", 3: "heavy"} { // the others count as 1 each, and a tie goes by order
		weights := map[string]int{"heavy": heavy}
		if first, _ := g.ScheduleWeighted(nil, func(id string) int { return weights[id] }).Next(); first != want {
			t.Errorf("with a weight of %d, %s is first; want %s", heavy, first, want)
		}
	}
}
