//go:build bench && linux

package bench

import (
	"encoding/json"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"
)

var (
	ninjaDry = []string{"ninja", "-n"}
	makeDry  = []string{"make", "-n"}
	taskDry  = []string{"task", "--dry"}
)

func (p place) planJSON() []string { return []string{loop, "plan", p.dir, "--format", "json"} }

// BenchmarkPlan plans 10,000 tasks, beside dry runs of ninja and make on the same graph.
func BenchmarkPlan(b *testing.B) {
	p, g := placeWithGraph(b, 10_000)
	p.walk(g, ninjaDry)
	p.walk(g, makeDry)
	times := p.inTurns(11, p.planJSON(), ninjaDry, makeDry)
	ours := times[0]
	byNinja := times[1]
	byMake := times[2]
	p.report(map[string]float64{
		"loop-ms": ms(ours), "ninja-ms": ms(byNinja), "make-ms": ms(byMake),
		"x-ninja": ratio(ours, byNinja), "x-make": ratio(ours, byMake),
		"loop-MB": p.peakMB(p.planJSON()), "ninja-MB": p.peakMB(ninjaDry), "make-MB": p.peakMB(makeDry),
	})
}

// BenchmarkPlanBesideTask stands apart, and runs task once, because that takes far longer than the rest.
func BenchmarkPlanBesideTask(b *testing.B) {
	p, g := placeWithGraph(b, 10_000)
	ours := p.median(5, p.planJSON()...)
	byTask := p.walk(g, taskDry)
	p.report(map[string]float64{"loop-ms": ms(ours), "task-ms": ms(byTask), "x-task": ratio(ours, byTask)})
}

// BenchmarkPlanGrowth plans 100,000 tasks, beside 10,000 and beside ninja. make is too slow at that size.
func BenchmarkPlanGrowth(b *testing.B) {
	small, _ := placeWithGraph(b, 10_000)
	p, g := placeWithGraph(b, 100_000)
	p.walk(g, ninjaDry)
	times := p.inTurns(5, small.planJSON(), p.planJSON(), ninjaDry)
	before := times[0]
	after := times[1]
	byNinja := times[2]
	beforeMB := p.peakMB(small.planJSON())
	afterMB := p.peakMB(p.planJSON())
	p.report(map[string]float64{
		"loop-ms": ms(after), "ninja-ms": ms(byNinja), "loop-MB": afterMB,
		"x-time": ratio(after, before), "x-memory": afterMB / beforeMB, "x-ninja": ratio(after, byNinja),
	})
}

// placeWithGraph writes one graph for every tool, and checks that loop finds all its tasks and edges.
func placeWithGraph(b *testing.B, tasks int) (place, taskGraph) {
	b.Helper()
	p := newPlace(b)
	g := seededGraph(tasks)
	p.write("tasks.md", g.document())
	p.write("build.ninja", g.ninjaFile())
	p.write("Makefile", g.makefile())
	p.write("Taskfile.yml", g.taskfile())

	var plan struct {
		Specs []struct {
			Tasks []struct {
				ID        string
				DependsOn []string `json:"depends_on"`
				Test      struct{ Commands []string }
			}
		}
	}
	out, err := p.command(p.planJSON()...).Output()
	if err == nil {
		err = json.Unmarshal(out, &plan)
	}
	if err != nil || len(plan.Specs) != 1 || len(plan.Specs[0].Tasks) != tasks {
		b.Fatalf("the plan does not have %d tasks: %v\n%.500s", tasks, err, out)
	}
	for task, t := range plan.Specs[0].Tasks {
		hasEdges := slices.Equal(t.DependsOn, taskNames("", g[task]))
		if t.ID != strconv.Itoa(task+1) || !hasEdges || !slices.Equal(t.Test.Commands, []string{testOf(task)}) {
			b.Fatalf("task %d is planned as %+v", task+1, t)
		}
	}
	return p, g
}

var printedTest = regexp.MustCompile(`go test \S+ -run Case(\d+)`)

// walk times a tool's dry run, which must print each task's command once, and after those that it waits for.
func (p place) walk(g taskGraph, tool []string) time.Duration {
	p.Helper()
	began := time.Now()
	out, err := p.command(tool...).CombinedOutput()
	took := time.Since(began)
	printed := printedTest.FindAllSubmatch(out, -1)
	if err != nil || len(printed) != len(g) {
		p.Fatalf("%v printed %d of %d commands: %v\n%.500s", tool, len(printed), len(g), err, out)
	}
	seen := make([]bool, len(g))
	for _, m := range printed {
		number, _ := strconv.Atoi(string(m[1]))
		if seen[number-1] || slices.ContainsFunc(g[number-1], func(on int) bool { return !seen[on] }) {
			p.Fatalf("%v printed task %d twice, or too early", tool, number)
		}
		seen[number-1] = true
	}
	return took
}

// inTurns is median for several programs. They take turns, so that a busy moment slows them alike.
func (p place) inTurns(runs int, programs ...[]string) []time.Duration {
	p.Helper()
	times := make([][]time.Duration, len(programs))
	for range runs {
		for i, args := range programs {
			times[i] = append(times[i], p.run(args...))
		}
	}
	medians := make([]time.Duration, len(programs))
	for i := range times {
		slices.Sort(times[i])
		medians[i] = times[i][runs/2]
	}
	return medians
}

// peakSource is a program that runs another, and prints its peak memory in KB.
const peakSource = `package main

import (
	"fmt"
	"log"
	"os"
	"os/exec"
	"syscall"
)

func main() {
	cmd := exec.Command(os.Args[1], os.Args[2:]...)
	if err := cmd.Run(); err != nil {
		log.Fatal(err)
	}
	fmt.Println(cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss)
}
`

// peakMB starts a program from a small one. Linux counts the peak of the process
// that starts a child as the child's own, and this one has held whole plans.
func (p place) peakMB(args []string) float64 {
	p.Helper()
	p.write("peak.go", peakSource)
	peak := filepath.Join(p.dir, "peak")
	if err := build(peak+".go", peak); err != nil {
		p.Fatal(err)
	}
	out, err := p.command(append([]string{peak}, args...)...).Output()
	if err != nil {
		p.Fatalf("%v: %v", args, err)
	}
	kb, err := strconv.ParseFloat(strings.TrimSpace(string(out)), 64)
	if err != nil {
		p.Fatal(err)
	}
	return kb / 1024
}
