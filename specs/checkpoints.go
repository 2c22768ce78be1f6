package specs

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/loop/loop/specs/internal/diagram"
	"github.com/loop/loop/specs/internal/markdown"
)

// afterClause is "after", and then every task, the last, a list of them, or a group.
var afterClause = regexp.MustCompile(`(?:\b|_)(?i:after) [*_]*(?:(?P<each>(?i:each|every))[*_]* task|` +
	`(?P<last>(?i:the last|the final|all)) task|` +
	`(?P<list>(?:(?i:tasks?) )?` + diagram.ID + `(?:(?:\s*[,–—/-]\s*|,? and | to )` + diagram.ID + `)*)(?:\b|_)|` +
	`(?P<group>[A-Z][a-z]+ [A-Z\d]+)\b(?: \(tasks? (?P<named>[^)]+)\))?)`)

// readCheckpoints reads the blocks under a "Checkpoints" heading: list items,
// table rows, or prose with a clause for each checkpoint.
func (r *reader) readCheckpoints(blocks []*markdown.Block, ids *taskIndex) {
	for b := range markdown.Walk(blocks) {
		switch {
		case b.Kind == markdown.Fence && len(r.spec.Checkpoints) > 0:
			last := &r.spec.Checkpoints[len(r.spec.Checkpoints)-1]
			last.Commands = append(last.Commands, fencedCommands(b)...)
		case b.Kind != markdown.Paragraph:
		case strings.HasPrefix(b.Text, "|"):
			for i, row := range strings.Split(b.Text, "\n") {
				first, rest, _ := strings.Cut(strings.Trim(row, "| "), "|")
				text := "After " + strings.TrimPrefix(strings.TrimSpace(first), "After ") + ":" + rest
				r.readClauses(&markdown.Block{Text: text, Line: b.Line + i}, ids)
			}
		default:
			r.readClauses(b, ids)
		}
	}
}

// readClauses takes a checkpoint from each "after" in a block. One that has a
// command is kept even if it does not say when it falls.
func (r *reader) readClauses(b *markdown.Block, ids *taskIndex) {
	s := r.spec
	prose := markdown.Prose(b.Text)
	starts := []int{0}
	line := b.Line
	for i, at := range afterClause.FindAllStringIndex(prose, -1) {
		if i > 0 {
			starts = append(starts, at[0])
		}
	}
	starts = append(starts, len(prose))
	for i, start := range starts[:len(starts)-1] {
		if len(s.Checkpoints) > maxCheckpoints || r.edges > maxEdges {
			return
		}
		end := starts[i+1]
		text := b.Text[start:end]
		c := Checkpoint{Text: strings.TrimRight(cleanTitle(text), ",;"), Line: line}
		line += strings.Count(text, "\n")
		// What follows the "after" clause leads to a command, as if a colon stood there.
		if at := afterClause.FindStringIndex(prose[start:end]); at != nil {
			text = text[:at[1]] + ":" + afterMarks.ReplaceAllString(text[at[1]:], " ")
		}
		c.Commands = commandsIn(markdown.WithoutRemarks(text))
		if len(c.Commands) == 0 { // The command may be in a remark: "after task 4 (`make test` green)".
			c.Commands = commandsIn(text)
		}
		expectsRed := saysRed.MatchString(prose[start:end]) && !endsGreen.MatchString(prose[start:end])
		c.Commands = slices.DeleteFunc(c.Commands, func(command string) bool {
			return expectsRed || placeholder.MatchString(strings.ReplaceAll(command, Changed, ""))
		})
		for _, unknown := range r.readScope(&c, prose[start:end], ids) {
			s.report(Error, "unknown-id", c.Line,
				"a checkpoint follows task %s, which does not exist%s; correct the id", unknown, ids.suggest(unknown, ""))
		}
		if c.Each || len(c.After)+len(c.Commands) > 0 {
			s.Checkpoints = append(s.Checkpoints, c)
			r.edges += len(c.After)
		}
	}
}

var afterMarks = regexp.MustCompile(`^[*_\s,:：→\p{Pd}]*`)

// A command that is meant to fail cannot be a checkpoint's, which must pass.
var saysRed = regexp.MustCompile(`(?i)\bred\b|\b(?:must|should|to) fail\b`)

// readScope reads when a checkpoint falls, and returns the ids that no task has. Findings
// come after every checkpoint, and so none covers them.
func (r *reader) readScope(c *Checkpoint, text string, ids *taskIndex) (unknown []string) {
	m := afterClause.FindStringSubmatch(text)
	if m == nil {
		return nil
	}
	part := func(name string) string { return m[afterClause.SubexpIndex(name)] }
	c.Each = part("each") != ""
	list := ids.parseList(part("list") + part("named"))
	tasks := slices.Concat(list.everyTask(), ids.underHeading(part("group")))
	if part("last") != "" {
		for task := range r.spec.Tasks {
			tasks = append(tasks, task)
		}
	}
	slices.Sort(tasks)
	c.After = ids.idsOf(slices.DeleteFunc(slices.Compact(tasks), func(task int) bool { return r.spec.Tasks[task].Finding != "" }))
	if part("list") != "" && isDigit(part("list")[0]) {
		return nil // A bare number need not be a task: "after 30 minutes".
	}
	return list.unknown
}

var leadingAfter = regexp.MustCompile(`(?i)^after\s+`)

// Select returns the tasks that text such as "3", "after tasks 1–4" or "Layer B" refers to, in document order.
func (s *Spec) Select(text string) ([]string, error) {
	ids := indexTasks(s.Tasks)
	list := ids.parseList(leadingAfter.ReplaceAllString(strings.TrimSpace(text), ""))
	switch {
	case len(list.unknown) > 0:
		return nil, fmt.Errorf("%s has no task %s%s", s.Path, list.unknown[0], ids.suggest(list.unknown[0], ""))
	case !list.onlyTasks():
		return nil, fmt.Errorf("%q is not a task or a heading of %s", text, s.Path)
	}
	return ids.idsOf(slices.Compact(slices.Sorted(slices.Values(list.everyTask())))), nil
}
