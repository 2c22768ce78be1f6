//go:build bench && linux

package bench

import (
	"fmt"
	"strings"
)

// referenceDocument is a spec as a team pastes it from a rendered page: 22 tasks in
// five layers and some 15 KB, with steps, fields, scenarios, a critical path and checkpoints.
func referenceDocument() string {
	var text strings.Builder
	text.WriteString("Tasks: Bill every order once\n\nEach task is test-first: write its test, see it fail, and make it pass. The rows are those of testing-plan.md.\n\nTask list\n")
	first, earlier := 0, 0 // of this layer, and of the one before
	for layer, size := range []int{5, 6, 5, 2, 4} {
		fmt.Fprintf(&text, "\nLayer %c: %s\n\n", 'A'+layer, titleParts[layer])
		for task := first; task < first+size; task++ {
			var on []int
			for other := earlier + task%2; other < first; other += 2 {
				on = append(on, other)
			}
			fmt.Fprintf(&text, referenceTask, task+1, titleOf(task), areaOf(task), titleParts[task%len(titleParts)], dependsOn(on), layer+1)
			fmt.Fprintf(&text, referenceTests[task%len(referenceTests)], areaOf(task), task+1)
		}
		first, earlier = first+size, first
	}
	text.WriteString(referenceEnd)
	return text.String()
}

const referenceTask = `  • [ ] %[1]d. %[2]s, and refuse those that are malformed
    • shop/%[3]s/%[4]s.py gains Reader.load(path, strict=True) and Reader.flush, as in design § shop/%[3]s.
    • A record without an owner raises RecordError(path). Nothing is written before the whole batch is valid.
    • The limits come from Settings.%[3]s: the size of a page, the number of retries, and the pause between them.
    • Regenerate docs/schemas/%[3]s.json.
    • Depends on: %[5]s
    • Requirements: R%[6]d.1–%[6]d.4, R7.%[1]d; abuse cases 2, %[6]d
`

var referenceTests = []string{
	"    • Test: T1 tests/unit/%[1]s/test_reader_%[2]d.py (an empty file, a repeated key, an old version); T8 tests/security/test_%[1]s_owner.py\n",
	"    • Test: T2 tests/integration/test_%[1]s.py (Scenario: A batch of %[2]d records is kept whole; Scenario: A refused batch leaves nothing behind)\n",
	"    • Test: T3/T4 uv run pytest tests/contract/test_%[1]s_%[2]d.py -m slow\n",
}

const referenceEnd = `
Dependency graph (DAG)

Critical path: 1 → 7 → 12 → 17 → 19. The rest can be done whenever their inputs are ready.

Checkpoints

  • After each task: its named tests, plus uv run pre-commit run --files <changed> (format, types, lint).
  • After Layer B (task 11): uv run pytest tests/integration. Its scenarios must be green before the next layer builds on them.
  • After Layer C (task 16): uv run pytest tests/contract tests/security.
  • After Layer D (task 18): uv run pytest tests/unit.
  • After task 22: the verification runs testing-plan.md, and keeps its evidence.
`
