package ui

import (
	"fmt"
	"strings"
	"unicode"

	"github.com/loop/loop/runner/state"
	"github.com/loop/loop/ui/internal/say"
)

// joiner is a character without width. A forge looks for mentions and references in titles, and after it has
// read the Markdown, so a backslash does not stop it. A joiner within the word does.
const joiner = "\u2060"

// breakLinks returns one line in which no forge finds a mention, a reference, an address or an emoji, and so closes no issue.
func breakLinks(text string) string {
	var b strings.Builder
	runes := []rune(say.OneLine(text))
	for i, r := range runes {
		b.WriteRune(r)
		if i+1 == len(runes) || !unicode.IsPunct(r) || unicode.IsSpace(runes[i+1]) {
			continue
		}
		before := strings.ToLower(string(runes[max(0, i-3) : i+1]))
		if startsLink(r, before, unicode.IsDigit(runes[i+1])) {
			b.WriteString(joiner)
		}
	}
	return b.String()
}

// startsLink reports whether a forge could take a punctuation mark for part of a link. The text before ends with that mark.
func startsLink(mark rune, before string, digitFollows bool) bool {
	switch mark {
	case '@', '#':
		return true
	case ':':
		return !digitFollows
	case '!':
		return digitFollows
	}
	return before == "www." || digitFollows && strings.HasSuffix(before, "gh-")
}

// escapeMarkdown returns the start of a text as Markdown that shows it, and does nothing else. It must not begin a line.
func escapeMarkdown(text string, limit int) string {
	var b strings.Builder
	for _, r := range breakLinks(truncate(text, limit)) {
		if strings.ContainsRune("\\`*_<>[]&|~$", r) {
			b.WriteByte('\\')
		}
		b.WriteRune(r)
	}
	return b.String()
}

func truncate(text string, limit int) string {
	if runes := []rune(text); len(runes) > limit {
		return string(runes[:limit-1]) + "…"
	}
	return text
}

// table writes at most limit rows, and names the command that shows the others.
func table(head string, rows [][]string, limit int, command string) string {
	var b strings.Builder
	fmt.Fprintf(&b, "| %s |\n|%s\n", head, strings.Repeat("---|", strings.Count(head, "|")+1))
	for _, cells := range rows[:min(len(rows), limit)] {
		for _, cell := range cells {
			b.WriteString("| " + escapeMarkdown(cell, 200) + " ")
		}
		b.WriteString("|\n")
	}
	if len(rows) > limit {
		fmt.Fprintf(&b, "\nThere is no room for %s; `%s` shows them all.\n", say.Count(len(rows)-limit, "more row"), command)
	}
	return b.String()
}

// maxGraphBytes keeps a chart readable, and within the limits that forges set for mermaid.
const maxGraphBytes = 5000

// pullGraph draws the tasks with their titles, or else with their ids alone, or else says that it cannot.
func pullGraph(run *state.Run) string {
	for _, titled := range []bool{true, false} {
		if chart := flowchart(run, titled); len(chart) <= maxGraphBytes {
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
			text += " · " + truncate(t.Title, 40)
		}
		class := ""
		if t.Commit != "" {
			class = ":::landed"
		}
		fmt.Fprintf(&b, "  %s[\"%s\"]%s\n", names[t.ID], nodeText(text), class)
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
	return breakLinks(strings.Join(strings.FieldsFunc(text, func(r rune) bool {
		return !unicode.In(r, unicode.L, unicode.M, unicode.N) && !strings.ContainsRune("·….,-+/'()?", r)
	}), " "))
}
