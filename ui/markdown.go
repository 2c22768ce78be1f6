package ui

import (
	"fmt"
	"strings"
	"unicode"

	"github.com/loop/loop/runner/state"
	"github.com/loop/loop/ui/internal/say"
)

// joiner has no width. A forge looks for mentions and references after it has read the Markdown, and in
// titles, so no backslash stops it. This does, within the word.
const joiner = "\u2060"

// unlinked returns one line in which no forge finds a mention, a reference, an address or an emoji, and so closes no issue.
func unlinked(text string) string {
	var b strings.Builder
	runes := []rune(say.OneLine(text))
	for i, r := range runes {
		b.WriteRune(r)
		if i+1 == len(runes) || !unicode.IsPunct(r) || unicode.IsSpace(runes[i+1]) {
			continue
		}
		before := strings.ToLower(string(runes[max(0, i-3) : i+1]))
		number := unicode.IsDigit(runes[i+1])
		if r == '@' || r == '#' || before == "www." || r == ':' && !number || number && (r == '!' || strings.HasSuffix(before, "gh-")) {
			b.WriteString(joiner)
		}
	}
	return b.String()
}

// inert returns the start of a text as Markdown that shows it, and does nothing else. It must not begin a line.
func inert(text string, most int) string {
	var b strings.Builder
	for _, r := range unlinked(shortened(text, most)) {
		if strings.ContainsRune("\\`*_<>[]&|~$", r) {
			b.WriteByte('\\')
		}
		b.WriteRune(r)
	}
	return b.String()
}

func shortened(text string, most int) string {
	if runes := []rune(text); len(runes) > most {
		return string(runes[:most-1]) + "…"
	}
	return text
}

// table writes at most so many rows, and names the command that shows the others.
func table(head string, rows [][]string, most int, command string) string {
	var b strings.Builder
	fmt.Fprintf(&b, "| %s |\n|%s\n", head, strings.Repeat("---|", strings.Count(head, "|")+1))
	for _, cells := range rows[:min(len(rows), most)] {
		for _, cell := range cells {
			b.WriteString("| " + inert(cell, 200) + " ")
		}
		b.WriteString("|\n")
	}
	if len(rows) > most {
		fmt.Fprintf(&b, "\nThere is no room for %s; `%s` shows them all.\n", say.Count(len(rows)-most, "more row"), command)
	}
	return b.String()
}

// largestGraph, in bytes, keeps a chart readable, and within the limits that forges set for mermaid.
const largestGraph = 5000

// pullGraph draws the tasks with their titles, or else with their ids alone, or else says that it cannot.
func pullGraph(run *state.Run) string {
	for _, titled := range []bool{true, false} {
		if chart := flowchart(run, titled); len(chart) <= largestGraph {
			return "\n## Graph\n\n```mermaid\n" + chart + "```\n"
		}
	}
	return "\n## Graph\n\nIt is too large to draw here; `loop plan --format mermaid` writes it.\n"
}

func flowchart(run *state.Run, titled bool) string {
	var b strings.Builder
	b.WriteString("flowchart TD\n  classDef landed fill:#d4edda,stroke:green,color:black\n")
	names := map[string]string{}
	for i, t := range run.Tasks {
		names[t.ID] = fmt.Sprint("t", i+1)
		text := t.ID
		if titled {
			text += " · " + shortened(t.Title, 40)
		}
		fmt.Fprintf(&b, "  %s[\"%s\"]%s\n", names[t.ID], nodeText(text), map[bool]string{true: ":::landed"}[t.Commit != ""])
	}
	for _, t := range run.Tasks {
		for _, id := range t.DependsOn {
			if names[id] != "" {
				fmt.Fprintf(&b, "  %s --> %s\n", names[id], names[t.ID])
			}
		}
	}
	return b.String()
}

// nodeText drops every sign that mermaid might read. Its escapes would not do: "#35;" is a reference to an issue too.
func nodeText(text string) string {
	return unlinked(strings.Join(strings.FieldsFunc(text, func(r rune) bool {
		return !unicode.In(r, unicode.L, unicode.M, unicode.N) && !strings.ContainsRune("·….,-+/'()?", r)
	}), " "))
}
