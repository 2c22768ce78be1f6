package proof

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/loop/loop/runner/state"
	"github.com/loop/loop/specs"
)

// maxCriteria bounds what a reviewer is asked to go through, and maxCriterionRunes how much of each is quoted.
const (
	maxCriteria       = 40
	maxCriterionRunes = 300
)

var (
	bullet = regexp.MustCompile(`^\s*(?:[-*+]|\d+[.)])\s+(?:\[.\]\s*)?(\S.*)`)
	// bookkeeping matches a bullet that says how a task is ordered, tested or staffed, and not what it is to do.
	bookkeeping = regexp.MustCompile(`(?i)^[_*]*(?:depend\w*(?: on)?|requirements?|tests?|leverage|boundary|kind|agent|model|effort|resources?|files?|prompt|` +
		`step \d+[_*]*: (?:commit|run\b).*)[_*]*(?::|$)`)
)

// Criteria returns what a task asks for: its title, its bullets, and the requirements that it cites.
func Criteria(t specs.Task) []state.Criterion {
	criteria := []state.Criterion{{Text: t.Title}}
	isFenced := false
	for line := range strings.Lines(t.Text) {
		isFenced = isFenced != fence.MatchString(line)
		m := bullet.FindStringSubmatch(line)
		if !isFenced && m != nil && !bookkeeping.MatchString(m[1]) && !strings.Contains(m[1], t.Title) {
			criteria = append(criteria, state.Criterion{Text: m[1]})
		}
	}
	var required []state.Criterion
	for _, e := range t.Required {
		_, id, _ := strings.Cut(e.Source, ", ")
		required = append(required, state.Criterion{Requirement: id, Text: e.Text})
	}
	required = required[:min(len(required), maxCriteria-1)]
	criteria = append(criteria[:min(len(criteria), maxCriteria-len(required))], required...)
	for i, c := range criteria {
		criteria[i].Text = fmt.Sprintf("%.*s", maxCriterionRunes, evenSpaces(c.Text))
	}
	return criteria
}

// Identify returns a reviewer's criterion with the id of the requirement that it is about, or with none.
// The reviewer may give that id by itself or at the start of the text, or only quote the requirement.
func Identify(said state.Criterion, asked []state.Criterion) state.Criterion {
	id := said.Requirement
	said.Requirement = ""
	for _, c := range asked {
		rest, isLed := strings.CutPrefix(said.Text, c.Requirement)
		isLed = isLed && (rest == "" || strings.ContainsAny(rest[:1], ": "))
		if c.Requirement != "" && (id == c.Requirement || isLed || said.Text == c.Text) {
			return state.Criterion{Requirement: c.Requirement, Text: c.Text, Tests: said.Tests}
		}
	}
	return said
}

// Uncited returns the first test that criteria cite, and that is not among some sorted ones that passed, or "".
func Uncited(criteria []state.Criterion, passed []string) string {
	for _, c := range criteria {
		if unseen := Without(c.Tests, passed); len(unseen) > 0 {
			return unseen[0]
		}
	}
	return ""
}
