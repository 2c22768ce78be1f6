package report

import (
	"regexp"
	"slices"
	"strings"
)

var (
	markupSign = regexp.MustCompile("[\\\\`*_<>\\[\\]&]")
	backticks  = regexp.MustCompile("`+")
	controls   = regexp.MustCompile(`\x1b\[[0-9;]*m|[\x00-\x08\x0b-\x1f\x7f]`)
)

func oneLine(s string) string {
	return strings.Join(strings.Fields(controls.ReplaceAllString(s, "")), " ")
}

// escape returns s as one line in which Markdown finds no markup.
func escape(s string) string { return markupSign.ReplaceAllString(oneLine(s), `\$0`) }

// fence returns backticks that nothing in s can close. Their number is at least shortest.
func fence(s, shortest string) string {
	if runs := backticks.FindAllString(s, -1); len(runs) > 0 {
		return max(shortest, slices.Max(runs)+"`")
	}
	return shortest
}

func codeSpan(s string) string {
	if ticks := fence(s, "`"); len(ticks) > 1 {
		return ticks + " " + oneLine(s) + " " + ticks
	}
	return "`" + oneLine(s) + "`"
}

func codeBlock(s string) string {
	s = controls.ReplaceAllString(s, "")
	ticks := fence(s, "```")
	return ticks + "text\n" + s + "\n" + ticks
}

func tableRow(cells ...string) string {
	var escaped []string
	for _, cell := range cells {
		escaped = append(escaped, strings.ReplaceAll(cell, "|", `\|`))
	}
	return "| " + strings.Join(escaped, " | ") + " |"
}
