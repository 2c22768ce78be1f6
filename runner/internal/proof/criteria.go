package proof

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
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
	bookkeeping = regexp.MustCompile(`(?i)^[_*]*(?:depend\w*(?: on)?|requirements?|tests?|leverage|boundary|kind|agent|model|effort|resources?|files?|` +
		`step \d+[_*]*: (?:commit|run\b).*)[_*]*(?::|$)|^_prompt:`)
)

// Criteria returns what a task asks for: its title and those of the other parts of its batch, its bullets, and the requirements that it cites.
func Criteria(t specs.Task, parts []string, cited []specs.Requirement) []state.Criterion {
	texts := append([]string{t.Title}, parts...)
	_, body, _ := strings.Cut(t.Text, "\n") // The first line has the title.
	isFenced := false
	for line := range strings.Lines(body) {
		isFenced = isFenced != fence.MatchString(line)
		m := bullet.FindStringSubmatch(line)
		if isFenced || m == nil || bookkeeping.MatchString(m[1]) {
			continue
		}
		if text := strings.TrimSpace(m[1]); !slices.Contains(texts, text) {
			texts = append(texts, text)
		}
	}
	var criteria []state.Criterion
	for _, text := range texts {
		criteria = append(criteria, state.Criterion{Text: CriterionText(text)})
	}
	required := AsCriteria(cited)
	return append(criteria[:min(len(criteria), maxCriteria+1-len(required))], required...)
}

// AsCriteria returns as many of some requirements as a reviewer can be asked to go through.
func AsCriteria(requirements []specs.Requirement) []state.Criterion {
	var criteria []state.Criterion
	for _, r := range requirements[:min(len(requirements), maxCriteria)] {
		criteria = append(criteria, state.Criterion{Requirement: r.ID, Text: CriterionText(r.Text)})
	}
	return criteria
}

// CriterionText returns a text as a criterion quotes it.
func CriterionText(text string) string {
	return strings.TrimSpace(fmt.Sprintf("%.*s", maxCriterionRunes, evenSpaces(text)))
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

// PassedOver returns the criteria that a reviewer was asked about, and did not name. It may have reworded those that it did.
func PassedOver(asked, named []state.Criterion) []state.Criterion {
	rest := slices.Clone(asked)
	for _, said := range named {
		if len(rest) == 0 {
			break
		}
		nearest := slices.MaxFunc(rest, func(a, b state.Criterion) int { return cmp.Compare(likeness(a, said), likeness(b, said)) })
		if said.Text == "" || likeness(nearest, said) >= minLikeness { // The commits of a private spec keep no text.
			rest = slices.DeleteFunc(rest, func(c state.Criterion) bool { return c.Text == nearest.Text })
		}
	}
	return rest
}

const minLikeness = 0.4

// likeness returns the share of two criteria's words that both have.
func likeness(a, b state.Criterion) float64 {
	wordsOf := func(c state.Criterion) []string {
		return slices.Compact(slices.Sorted(strings.FieldsSeq(spelledOut(c.Text))))
	}
	ofA, ofB := wordsOf(a), wordsOf(b)
	return 2 * float64(len(Among(ofA, ofB))) / float64(max(1, len(ofA)+len(ofB)))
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
