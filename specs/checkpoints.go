package specs

import (
	"regexp"
	"slices"
	"strings"

	"github.com/loop/loop/specs/internal/diagram"
	"github.com/loop/loop/specs/internal/markdown"
)

// afterClause is "after", and then every task, the last, a list of them, or a group.
var afterClause = regexp.MustCompile(`\b(?i:after) [*_]*(?:(?P<each>(?i:each|every))[*_]* task|(?P<last>(?i:the last|the final|all)) task|` +
	`(?P<list>(?:(?i:tasks?) )?` + diagram.ID + `(?:(?:\s*[,–—/-]\s*|,? and | to )` + diagram.ID + `)*)\b|` +
	`(?P<group>[A-Z][a-z]+ [A-Z\d]+)\b(?: \(tasks? (?P<named>[^)]+)\))?)`)

// readCheckpoints reads the blocks under a "Checkpoints" heading: list items,
// table rows, or prose with a clause for each checkpoint.
func (s *Spec) readCheckpoints(blocks []*markdown.Block, ids *index) {
	for b := range markdown.Walk(blocks) {
		switch {
		case b.Kind == markdown.Fence && len(s.Checkpoints) > 0:
			last := &s.Checkpoints[len(s.Checkpoints)-1]
			last.Commands = append(last.Commands, fencedCommands(b)...)
		case b.Kind != markdown.Paragraph:
		case strings.HasPrefix(b.Text, "|"):
			for i, row := range strings.Split(b.Text, "\n") {
				first, rest, _ := strings.Cut(strings.Trim(row, "| "), "|")
				text := "After " + strings.TrimPrefix(strings.TrimSpace(first), "After ") + ":" + rest
				s.readClauses(&markdown.Block{Text: text, Line: b.Line + i}, ids)
			}
		default:
			s.readClauses(b, ids)
		}
	}
}

// readClauses takes a checkpoint from each "after" in a block. One that has a
// command is kept even if it does not say when it falls.
func (s *Spec) readClauses(b *markdown.Block, ids *index) {
	prose := markdown.Prose(b.Text)
	starts := []int{0}
	for i, at := range afterClause.FindAllStringIndex(prose, -1) {
		if i > 0 {
			starts = append(starts, at[0])
		}
	}
	for i, start := range starts {
		end := append(starts, len(prose))[i+1]
		text := b.Text[start:end]
		c := Checkpoint{Text: strings.TrimRight(cleanTitle(text), ",;"), Line: b.LineAt(start), Commands: commandsIn(markdown.WithoutRemarks(text))}
		if m := afterClause.FindStringSubmatch(prose[start:end]); m != nil {
			s.readScope(&c, func(name string) string { return m[afterClause.SubexpIndex(name)] }, ids)
		}
		if c.Each || len(c.After)+len(c.Commands) > 0 {
			s.Checkpoints = append(s.Checkpoints, c)
		}
	}
}

func (s *Spec) readScope(c *Checkpoint, part func(name string) string, ids *index) {
	c.Each = part("each") != ""
	list := ids.list(part("list") + part("named"))
	tasks := slices.Concat(list.everyTask(), ids.group(part("group")))
	for task := 0; part("last") != "" && task < len(s.Tasks); task++ {
		tasks = append(tasks, task)
	}
	slices.Sort(tasks)
	c.After = ids.ids(slices.Compact(tasks))
	if part("list") != "" && isDigit(part("list")[0]) {
		return // a bare number may be no task: "after 30 minutes"
	}
	for _, unknown := range list.unknown {
		s.report(Error, "unknown-id", c.Line, "a checkpoint follows task %s, which does not exist%s; correct the id", unknown, ids.suggest(unknown, ""))
	}
}
