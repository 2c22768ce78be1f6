//go:build bench && linux

package bench

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// maxGitProcesses is the target for one task.
const maxGitProcesses = 20

// reviewedAgent writes a test, then a script with as many lines to mutate as its argument says, and approves as the reviewer.
const reviewedAgent = `case $LOOP_PHASE in
red) echo "test \"\$(sh src/$LOOP_TASK.sh)\" = $1" > "tests/$LOOP_TASK.sh" ;;
review) echo '{"approve": true, "findings": []}' > "$LOOP_VERDICT"; echo >> "$HOME/reviews" ;;
*) for n in $(seq "$1"); do echo "n$n=\$((n$((n - 1)) + 1))"; done > "src/$LOOP_TASK.sh"; echo "echo \$n$1" >> "src/$LOOP_TASK.sh" ;;
esac
`

// BenchmarkGitProcesses counts the git processes that one more task of a chain starts, with its mutants and its review.
func BenchmarkGitProcesses(b *testing.B) {
	const tasks = 4
	for _, lines := range []int{1, 12} {
		b.Run(fmt.Sprint(lines, "-lines"), func(b *testing.B) {
			few, _ := countGit(b, tasks, lines)
			many, mutants := countGit(b, 2*tasks, lines)
			each := float64(many-few) / tasks
			place{B: b}.report(map[string]float64{"git/task": each, "mutants/task": float64(mutants) / (2 * tasks), "x-target": each / maxGitProcesses})
		})
	}
}

// countGit lands a chain of tasks, and returns how many git processes and mutants that took.
func countGit(b *testing.B, tasks, lines int) (processes, mutants int) {
	b.Helper()
	p := newPlace(b)
	var document strings.Builder
	document.WriteString("# Tasks\n\n")
	after := "none"
	for n := 1; n <= tasks; n++ {
		fmt.Fprintf(&document, "- [ ] %d. Add script %[1]d\n  - _Depends on:_ %s\n  - _Test:_ `sh tests/%[1]d.sh`\n", n, after)
		after = fmt.Sprint(n)
	}
	p.write("docs/specs/parts/tasks.md", document.String())
	p.write("agent.sh", reviewedAgent)
	p.write("loop.yaml", fmt.Sprintf("agent: mine\nagents: {mine: {command: [sh, agent.sh, '%d']}}\ntest: {suite: 'true'}\n", lines))
	p.write("tests/0.sh", "true\n")
	p.write("src/0.sh", "true\n")
	p.run("sh", "-ec", "git init -q; git config user.name bench; git config user.email bench@example.com; git add -A; git commit -qm start")

	git, err := exec.LookPath("git")
	if err != nil {
		b.Fatal(err)
	}
	shim := fmt.Sprintf("#!/bin/sh\necho >> '%s/calls'\nexec '%s' \"$@\"\n", p.home, git)
	if err := os.WriteFile(filepath.Join(p.home, "git"), []byte(shim), 0o700); err != nil {
		b.Fatal(err)
	}
	p.run("sh", "-c", `PATH="$HOME:$PATH" "$0" run --yes --plain`, loop)

	if reviews := countLines(p, "reviews"); reviews != tasks {
		b.Fatalf("%d tasks had %d reviews", tasks, reviews)
	}
	p.run("sh", "-c", `git log --format=%B loop/parts | grep -E '^Loop-(Killed|Survived):' > "$HOME/mutants"`)
	return countLines(p, "calls"), countLines(p, "mutants")
}

// countLines returns how many lines a file in the place's home has.
func countLines(p place, name string) int {
	p.Helper()
	text, err := os.ReadFile(filepath.Join(p.home, name))
	if err != nil {
		p.Fatal(err)
	}
	return strings.Count(string(text), "\n")
}
