package specs

import (
	"regexp"
	"slices"
	"strings"

	"github.com/loop/loop/specs/internal/diagram"
	"github.com/loop/loop/specs/internal/markdown"
)

// covered is what may follow "after": every task, a list of tasks, or a group.
const covered = `(?:((?i:each|every))[*_]* task|((?i:the (?:last|final))) task|` +
	`((?:(?i:tasks?) )?` + diagram.ID + `(?:(?:\s*[,–—/-]\s*|,? and | to )` + diagram.ID + `)*)\b|([A-Z][a-z]+ [A-Z\d]+)\b(?: \(tasks? ([^)]+)\))?)`

var afterClause = regexp.MustCompile(`\b(?i:after) [*_]*` + covered)

// readCheckpoints reads the blocks under a "Checkpoints" heading: list items,
// table rows, or prose with a clause for each checkpoint.
func readCheckpoints(blocks []*markdown.Block, ids *index) []Checkpoint {
	var found []Checkpoint
	for b := range markdown.Walk(blocks) {
		switch {
		case b.Kind == markdown.Fence && len(found) > 0:
			last := &found[len(found)-1]
			last.Commands = append(last.Commands, commandsIn(strings.Join(fencedCommands(b), " "))...)
		case b.Kind != markdown.Paragraph:
		case strings.HasPrefix(b.Text, "|"):
			for i, row := range strings.Split(b.Text, "\n") {
				first, rest, _ := strings.Cut(strings.Trim(row, "| "), "|")
				text := "After " + strings.TrimPrefix(strings.TrimSpace(first), "After ") + ":" + rest
				found = append(found, checkpointsIn(&markdown.Block{Text: text, Line: b.Line + i}, ids)...)
			}
		default:
			found = append(found, checkpointsIn(b, ids)...)
		}
	}
	return found
}

func checkpointsIn(b *markdown.Block, ids *index) []Checkpoint {
	var found []Checkpoint
	prose := markdown.Prose(b.Text)
	clauses := afterClause.FindAllStringIndex(prose, -1)
	for i, at := range clauses {
		start, end := at[0], len(prose)
		if i == 0 {
			start = 0
		}
		if i+1 < len(clauses) {
			end = clauses[i+1][0]
		}
		text := strings.ReplaceAll(b.Text[start:end], "\n", " ")
		c := Checkpoint{Text: strings.TrimRight(cleanTitle(text), ",;"), Line: b.LineAt(at[0]), Commands: commandsIn(markdown.WithoutRemarks(text))}
		m := afterClause.FindStringSubmatch(prose[at[0]:at[1]])
		var tasks []int
		switch each, last, list, group, named := m[1], m[2], m[3], m[4], m[5]; {
		case each != "":
			c.Each = true
		case last != "":
			for task := range ids.tasks {
				tasks = append(tasks, task)
			}
		case list != "":
			tasks = ids.list(list).everyTask()
		default:
			tasks = slices.Concat(ids.group(group), ids.list(named).everyTask())
		}
		slices.Sort(tasks)
		if c.After = ids.ids(slices.Compact(tasks)); c.Each || len(c.After) > 0 {
			found = append(found, c)
		}
	}
	return found
}
