package specs

import (
	"regexp"
	"slices"
	"strings"

	"github.com/loop/loop/specs/internal/markdown"
)

// Results are what running a testing plan showed.
type Results struct {
	Passed, Failed []string // These are ids of rows.
	Attested       []string // A person has done these manual rows.
	Text           string   // This is the Markdown for the section "Verification results".
}

const (
	resultsOpen  = "<!-- loop: results -->"
	resultsClose = "<!-- loop: end of results -->"
)

var notYetRun = regexp.MustCompile(`(?i)^\W*_?(?:not (?:yet )?(?:been )?(?:executed|run)(?: yet)?|none(?: yet)?|pending|tbd|todo|` +
	`to be (?:filled|completed|done)[\w ]*)\W*_?$`)

// Record returns the testing plan src with results in it. They replace earlier
// ones and a placeholder, and nothing that a person wrote.
func Record(src []byte, r Results) []byte {
	src = tickActivities(src, r)
	if first, last, found := resultsIn(src); found {
		src = removeBlock(src, first, last)
	}
	doc := markdown.Parse(src)
	if i := slices.IndexFunc(doc.Blocks, titled(resultsSection)); i >= 0 {
		for _, b := range slices.Backward(doc.Section(i)) {
			t, isTable := b.Table()
			isEmptyTable := isTable && !slices.ContainsFunc(t.Rows, func(r markdown.Row) bool { return !r.Blank() })
			if isEmptyTable || b.Kind == markdown.Paragraph && notYetRun.MatchString(b.Text) {
				src = removeBlock(src, b.Line, b.End)
			}
		}
	}
	block := slices.Concat([]string{resultsOpen, ""}, strings.Split(r.Text, "\n"), []string{"", resultsClose})
	return markdown.Append(src, titled(resultsSection), "Verification results", block)
}

// resultsIn returns the lines of the marks around the results.
func resultsIn(src []byte) (first, last int, found bool) {
	lines := markdown.Lines(src)
	first = slices.Index(lines, resultsOpen) + 1
	last = slices.Index(lines, resultsClose) + 1
	return first, last, first > 2 && last > first+3
}

// KeepResults returns the testing plan src with the results and the ticks of an earlier version, if its rows are the same.
func KeepResults(src, earlier []byte) []byte {
	first, last, found := resultsIn(earlier)
	now := readTestingPlan("", markdown.Parse(src))
	then := readTestingPlan("", markdown.Parse(earlier))
	same := func(a, b Row) bool {
		return a.ID == b.ID && a.Applies == b.Applies && slices.Equal(a.Commands, b.Commands)
	}
	if !found || !slices.EqualFunc(now.Rows, then.Rows, same) {
		return src
	}
	ticked := map[string]bool{}
	for _, a := range then.activities {
		ticked[a.text] = ticked[a.text] || a.done
	}
	var lines []int
	for _, a := range now.activities {
		if ticked[a.text] && !a.done {
			lines = append(lines, a.line)
		}
	}
	src = markdown.Tick(src, "x", lines...)
	return Record(src, Results{Text: strings.Join(markdown.Lines(earlier)[first+1:last-2], "\n")})
}

// removeBlock takes out lines, and a blank one before them.
func removeBlock(src []byte, first, last int) []byte {
	if first > 2 && markdown.Lines(src)[first-2] == "" {
		first--
	}
	return markdown.Remove(src, first, last)
}

var verbosity = regexp.MustCompile(` (?:-q+|-v+|--quiet|--verbose)\b`)

func withoutVerbosity(commands []string) []string {
	plain := make([]string, len(commands))
	for i, command := range commands {
		plain[i] = verbosity.ReplaceAllString(command, "")
	}
	return plain
}

// tickActivities ticks each activity whose rows all passed, and whose
// commands all ran in some row that passed. It unticks an activity that has a row that failed.
func tickActivities(src []byte, r Results) []byte {
	p := readTestingPlan("", markdown.Parse(src))
	var commands []string
	for _, id := range r.Passed {
		row, _ := p.Row(id)
		commands = append(commands, row.Commands...)
	}
	within := func(items []string, all map[string]bool) bool {
		return !slices.ContainsFunc(items, func(item string) bool { return !all[item] })
	}
	passed := setOf(r.Passed)
	failed := setOf(r.Failed)
	attested := setOf(r.Attested)
	ran := setOf(withoutVerbosity(commands))
	var toOpen, toTick []int
	for _, a := range p.activities {
		switch {
		case a.done:
			if slices.ContainsFunc(a.rows, func(id string) bool { return failed[id] }) {
				toOpen = append(toOpen, a.line)
			}
		case len(a.rows) > 0 && within(a.rows, attested):
			toTick = append(toTick, a.line)
		case a.manual, len(a.rows)+len(a.commands) == 0:
		case within(a.rows, passed) && within(withoutVerbosity(a.commands), ran):
			toTick = append(toTick, a.line)
		}
	}
	return markdown.Tick(markdown.Tick(src, " ", toOpen...), "x", toTick...)
}
