//go:build bench && linux

package bench

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
)

// A taskGraph gives the tasks that each task waits for. Tasks count from 0 here, and from 1 in documents.
type taskGraph [][]int

// seededGraph has each task wait for three of the thousand before it, or for all if there are fewer.
func seededGraph(tasks int) taskGraph {
	random := rand.New(rand.NewPCG(1, 2))
	g := make(taskGraph, tasks)
	for task := range g {
		for len(g[task]) < min(task, 3) {
			if on := task - 1 - random.IntN(min(task, 1000)); !slices.Contains(g[task], on) {
				g[task] = append(g[task], on)
			}
		}
		slices.Sort(g[task])
	}
	return g
}

// leaves returns the tasks that nothing waits for. Building them builds all.
func (g taskGraph) leaves() (leaves []int) {
	awaited := make([]bool, len(g))
	for _, on := range slices.Concat(g...) {
		awaited[on] = true
	}
	for task := range g {
		if !awaited[task] {
			leaves = append(leaves, task)
		}
	}
	return leaves
}

func taskNames(prefix string, tasks []int) []string {
	names := make([]string, len(tasks))
	for i, task := range tasks {
		names[i] = fmt.Sprint(prefix, task+1)
	}
	return names
}

var (
	titleVerbs = []string{"Parse", "Validate", "Store", "Render", "Export", "Cache", "Index", "Merge", "Retry", "Sign", "Filter"}
	titleAreas = []string{"invoice", "order", "user", "cart", "report", "ledger", "session"}
	titleParts = []string{"header", "totals", "history", "settings", "events"}
)

func titleOf(task int) string {
	return fmt.Sprintf("%s the %s %s", titleVerbs[task%len(titleVerbs)], areaOf(task), titleParts[task%len(titleParts)])
}

func areaOf(task int) string { return titleAreas[task%len(titleAreas)] }

// testOf is also the command that the other tools would run for a task.
func testOf(task int) string { return fmt.Sprintf("go test ./%s -run Case%d", areaOf(task), task+1) }

// document gives each task a title and the usual fields. At 100,000 tasks that nearly fills the 16 MB that a document may have.
func (g taskGraph) document() string {
	var text strings.Builder
	text.WriteString("# Tasks: Shop\n")
	for task, on := range g {
		if task%100 == 0 {
			fmt.Fprintf(&text, "\n## Milestone %d\n\n", task/100+1)
		}
		fmt.Fprintf(&text, "- [ ] %d. %s\n  - _Depends on:_ %s\n  - _Requirements:_ R%d.%d\n  - _Test:_ `%s`\n",
			task+1, titleOf(task), dependsOn(on), task/100+1, task%9+1, testOf(task))
	}
	return text.String()
}

func dependsOn(tasks []int) string {
	if len(tasks) == 0 {
		return "none"
	}
	return strings.Join(taskNames("", tasks), ", ")
}

func (g taskGraph) ninjaFile() string {
	var text strings.Builder
	text.WriteString("rule run\n  command = $test\n")
	for task, on := range g {
		fmt.Fprintf(&text, "build t%d: run %s\n  test = %s\n", task+1, strings.Join(taskNames("t", on), " "), testOf(task))
	}
	return text.String()
}

// makefile has phony targets, which spares make its search for implicit rules.
func (g taskGraph) makefile() string {
	var text strings.Builder
	fmt.Fprintf(&text, "all: %s\n", strings.Join(taskNames("t", g.leaves()), " "))
	for task, on := range g {
		fmt.Fprintf(&text, ".PHONY: t%d\nt%[1]d: %s\n\t%s\n", task+1, strings.Join(taskNames("t", on), " "), testOf(task))
	}
	return text.String()
}

// taskfile has "run: once", without which task would walk every path and not every task.
func (g taskGraph) taskfile() string {
	var text strings.Builder
	fmt.Fprintf(&text, "version: '3'\nrun: once\ntasks:\n  default:\n    deps: [%s]\n", strings.Join(taskNames("t", g.leaves()), ", "))
	for task, on := range g {
		fmt.Fprintf(&text, "  t%d:\n    deps: [%s]\n    cmds: [%s]\n", task+1, strings.Join(taskNames("t", on), ", "), testOf(task))
	}
	return text.String()
}
