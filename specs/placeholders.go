package specs

import (
	"regexp"
	"slices"
	"strings"

	"github.com/loop/loop/specs/internal/markdown"
)

var (
	bracketed = regexp.MustCompile(`\[(?:[^\[\]]|\[[^\[\]]*\])*\]|\{\{[^{}]*\}\}|\x60?<[a-z][a-z -]*>\x60?`)
	// People also fill a value in between its brackets, so a placeholder must read like one.
	unfilledValue = regexp.MustCompile(`^(?:\{\{[A-Z_]+\}\}|` +
		`\[(?:[A-Z]+(?:_[A-Z\d]+)+|DATE|FEATURE(?: NAME)?|###.*|.* or NEEDS CLARIFICATION|.* - determines source structure|` +
		`(?:e\.g\.|if applicable|domain-specific|initial state|Gates determined|How to verify|Add more).*|` +
		`(?:Describe|Extract|Explain|Document|List|Brief|Insert|Replace) (?:your|the|this|from|any|how|key|what|description|Title)\b.*|` +
		`Add domain-specific.*)\]|` +
		`<(?:brief description|what requirement).*>)$`)
	boldLabel  = regexp.MustCompile(`\*\*[^*]+\*\*|^\s*\d+[.)]`)
	anyWord    = regexp.MustCompile(`[\pL\pN]`)
	onlyInName = regexp.MustCompile(`^\[[A-Z]+(?:_[A-Z\d]+)+\]$`)
)

// dropPlaceholders takes out the lines that have nothing but labels and placeholders.
func dropPlaceholders(lines []writtenLine) {
	for i, l := range lines {
		if l.isCode() || l.dropped || !strings.ContainsAny(l.written, "[{<") {
			continue
		}
		if l.Kind == markdown.Heading { // Any other heading stays as long as something is under it.
			lines[i].dropped = onlyInName.MatchString(l.Text)
			continue
		}
		end := i + 1
		if strings.Count(l.written, "[") > strings.Count(l.written, "]") && end < len(lines) { // A placeholder may wrap onto the next line.
			end++
		}
		if isUnfilled(markdown.OneLine(joinLines(lines[i:end]))) {
			drop(lines[i:end])
		}
	}
}

func isUnfilled(line string) bool {
	rest := boldLabel.ReplaceAllString(bracketed.ReplaceAllString(line, ""), "")
	return !anyWord.MatchString(rest) && slices.ContainsFunc(bracketed.FindAllString(line, -1), unfilledValue.MatchString)
}
