//go:build bench && linux

package bench

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// agent writes a test, then the script that makes it pass, and approves as the reviewer.
// Its arguments are how long a turn takes, and how long a review does.
const agent = `wait_for() { [ "$1" = 0 ] || sleep "$1"; }
case $LOOP_PHASE in
red) wait_for "$1"; echo "test \"\$(sh parts/$LOOP_TASK.sh 2)\" = 4" > "tests/$LOOP_TASK.sh" ;;
review) wait_for "$2"; echo '{"approve": true, "findings": []}' > "$LOOP_VERDICT" ;;
*) wait_for "$1"; echo 'echo $(($1 * 2))' > "parts/$LOOP_TASK.sh" ;;
esac
`

// A project is a repository with a spec for that agent.
type project struct {
	after  []string // This has the dependencies of each task.
	files  int
	turn   int // A turn takes this many seconds.
	review int // A review takes this many.
	suite  string
}

func independent(tasks int) []string { return make([]string, tasks) }

func (pr project) commit(b *testing.B) place {
	b.Helper()
	p := newPlace(b)
	var tasks strings.Builder
	tasks.WriteString("# Tasks\n\n")
	for i, after := range pr.after {
		if after == "" {
			after = "none"
		}
		fmt.Fprintf(&tasks, "- [ ] %d. Add part %[1]d\n  - _Depends on:_ %s\n  - _Test:_ `sh tests/%[1]d.sh`\n", i+1, after)
	}
	p.write("docs/specs/parts/tasks.md", tasks.String())
	p.write("agent.sh", agent)
	p.write("loop.yaml", fmt.Sprintf("agent: mine\nagents: {mine: {command: [sh, agent.sh, '%d', '%d']}}\ntest: {suite: '%s'}\n", pr.turn, pr.review, pr.suite))
	p.write("tests/0.sh", "true\n")
	p.write("parts/0.sh", "true\n")
	for i := range pr.files {
		p.write(fmt.Sprintf("src/%d/%d/file%d.c", i/500, i/20%25, i), strings.Repeat(fmt.Sprintf("int f%d(void) { return %[1]d; }\n", i), 100))
	}
	p.run("sh", "-ec", `git init -q; git config user.name bench; git config user.email bench@example.com; git config gc.auto 0
		git add -A; git commit -qm start; git gc -q`)
	return p
}

// land runs the spec, and checks that every task has landed red-green.
func (p place) land(jobs int) time.Duration {
	p.Helper()
	took := p.run(loop, "run", "--yes", "--plain", fmt.Sprint("-j", jobs))
	var status struct{ Tasks []struct{ ID, Proof string } }
	out, err := p.command(loop, "status", "--format", "json").Output()
	if err != nil || json.Unmarshal(out, &status) != nil || len(status.Tasks) == 0 {
		p.Fatalf("%v: %s", err, out)
	}
	for _, t := range status.Tasks {
		if t.Proof != "red-green" {
			p.Fatalf("task %s has the proof %q", t.ID, t.Proof)
		}
	}
	return took
}

// BenchmarkCriticalPath has 22 tasks with a longest chain of 9, and two turns of 2 s for each.
func BenchmarkCriticalPath(b *testing.B) {
	const chain, turn = 9, 2
	after := []string{
		"", "1", "1", "1", "2", "2, 3", "3, 4", "4", "5, 6", "6, 7", "7, 8",
		"9, 10", "10", "10, 11", "12, 13", "13, 14", "11", "15, 16", "16, 17", "18, 19", "18", "20, 21",
	}
	for _, jobs := range []int{8, 1} {
		b.Run(fmt.Sprint("j", jobs), func(b *testing.B) {
			p := project{after: after, turn: turn, suite: "true"}.commit(b)
			took := p.land(jobs)
			p.report(map[string]float64{"s": took.Seconds(), "x-critical-path": ratio(took, chain*2*turn*time.Second)})
		})
	}
}

// BenchmarkChain has 8 tasks in a row. Each turn, review and suite takes 2 s.
// The bound is the baseline, all red and green turns, and the last task's review and suite.
func BenchmarkChain(b *testing.B) {
	const seconds = 2
	after := []string{"", "1", "2", "3", "4", "5", "6", "7"}
	p := project{after: after, turn: seconds, review: seconds, suite: fmt.Sprint("sleep ", seconds)}.commit(b)
	took := p.land(4)
	bound := time.Duration(1+2*len(after)+2) * seconds * time.Second
	p.report(map[string]float64{"s": took.Seconds(), "x-bound": ratio(took, bound)})
}

// BenchmarkOverhead runs with the default of four jobs; and with one, where no overhead hides behind another task's.
func BenchmarkOverhead(b *testing.B) {
	for _, jobs := range []int{4, 1} {
		var few time.Duration
		for _, tasks := range []int{100, 1000} {
			b.Run(fmt.Sprintf("j%d/%d", jobs, tasks), func(b *testing.B) {
				p := project{after: independent(tasks), files: 5000, suite: "true"}.commit(b)
				worktree := p.median(9, "sh", "-ec", `git worktree add -q --detach "$0"; git worktree remove "$0"`, filepath.Join(p.home, "worktree"))
				each := p.land(jobs) / time.Duration(tasks)
				figures := map[string]float64{"ms/task": ms(each), "ms/worktree": ms(worktree), "x-worktree": ratio(each, worktree)}
				if few == 0 {
					few = each
				} else {
					figures["x-100-tasks"] = ratio(each, few)
				}
				p.report(figures)
			})
		}
	}
}

// BenchmarkBatch times the whole run: the turns too, and the baseline and the rebuild, which are one more suite each.
func BenchmarkBatch(b *testing.B) {
	const tasks, suite = 32, 2
	p := project{after: independent(tasks), suite: fmt.Sprint("sleep ", suite)}.commit(b)
	took := p.land(tasks)
	p.report(map[string]float64{"s": took.Seconds(), "x-32-suites": ratio(took, tasks*suite*time.Second)})
}
