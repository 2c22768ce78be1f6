package specs

import (
	"cmp"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/loop/loop/specs/internal/markdown"
)

// A traceChecker compares a spec's tasks, requirements, design and testing plan, and warns of what is missing.
type traceChecker struct {
	spec *Spec

	// The ids of the spec's requirements begin with these letters.
	requirementLetters map[string]bool
}

func checkTrace(s *Spec) {
	k := &traceChecker{spec: s, requirementLetters: map[string]bool{}}
	for _, r := range s.Requirements {
		k.requirementLetters[lettersOf(r.ID)] = true
	}
	k.checkReferences()
	k.checkMatrix()
	if !s.dialect().skipsCoverage {
		k.checkCoverage()
		k.checkAbuseCases()
	}
}

// checkReferences warns of each requirement, design section and row that is named and is not there.
func (k *traceChecker) checkReferences() {
	s := k.spec
	for _, t := range s.Tasks {
		who := "task " + t.ID
		if len(s.Requirements) > 0 {
			named := appendNew(slices.Clone(t.Requirements), abuseCasesNamed(t.Text)...)
			k.checkRequirementIDs(s.Path, cmp.Or(t.lines[requirementsLabel], t.Line), who, named)
		}
		k.checkRowIDs(s.Path, t.lines[testLabel], who, t.Test.Rows)
		k.checkSections(s.Path, t.Line, who, t.Text)
	}
	p := s.Testing
	if p == nil {
		return
	}
	for i, c := range p.Cases {
		if i == 0 || p.Cases[i-1].Line != c.Line {
			k.checkRequirementIDs(p.Path, c.Line, "the trace", c.Requirements)
			k.checkRowIDs(p.Path, c.Line, "the trace", c.Rows)
			k.checkSections(p.Path, c.Line, "the trace", c.cited)
		}
	}
	for _, r := range p.Rows {
		if r.Applies { // A row may be n/a precisely because a section is missing.
			k.checkRequirementIDs(p.Path, r.Line, "row "+r.ID, requirementsNamed(r.Scope))
			k.checkRowIDs(p.Path, r.Line, "row "+r.ID, p.rowsNamed(markdown.Prose(r.Where)))
			k.checkSections(p.Path, r.Line, "row "+r.ID, r.Scope)
		}
	}
	for _, a := range p.activities {
		k.checkRowIDs(p.Path, a.line, "an activity", a.rows)
	}
}

// checkRequirementIDs ignores an id whose letters the requirements do not use, since it belongs to some other document.
func (k *traceChecker) checkRequirementIDs(file string, line int, who string, ids []string) {
	unknown := slices.DeleteFunc(slices.Clone(ids), func(id string) bool {
		return slices.ContainsFunc(k.spec.companions.requirements, func(r requirements) bool { return r.lookUp(id) != "" }) ||
			!k.requirementLetters[lettersOf(id)]
	})
	if len(unknown) > 0 {
		k.warnIn(file, line, "unknown-requirement", "%s names %s, which %s does not have; correct the id, or add the requirement",
			who, strings.Join(unknown, ", "), filepath.Base(k.spec.Requirements[0].File))
	}
}

func (k *traceChecker) checkRowIDs(file string, line int, who string, ids []string) {
	if k.spec.Testing == nil || len(k.spec.Testing.Rows) == 0 {
		return
	}
	unknown := slices.DeleteFunc(slices.Clone(ids), func(id string) bool {
		_, known := k.spec.Testing.Row(id)
		return known
	})
	if len(unknown) > 0 {
		k.warnIn(file, line, "unknown-row",
			"%s names row %s, which the testing plan does not have; correct the id, or add the row", who, strings.Join(unknown, ", "))
	}
}

func (k *traceChecker) checkSections(file string, line int, who, text string) {
	if d := k.spec.companions.design; d != nil {
		for _, name := range d.missing(text) {
			k.warnIn(file, line, "unknown-section",
				"%s cites %q of %s, which has no such section; use the words of its heading", who, name, d.name)
		}
	}
}

func (k *traceChecker) checkMatrix() {
	p := k.spec.Testing
	if p == nil {
		return
	}
	if len(p.Rows) == 0 {
		k.warnIn(p.Path, 1, "no-matrix",
			`the testing plan has no matrix, so nothing in it can be run; add a table with the columns "#", "Type", "Applies?" and "Where it runs"`)
	}
	for _, r := range p.Rows {
		first, _ := p.Row(r.ID)
		if !wholeRowID.MatchString(r.ID) {
			k.warnIn(p.Path, r.Line, "row-id", "no task can name the row %q; give it an id such as T1", r.ID)
		} else if first.Line != r.Line {
			k.warnIn(p.Path, r.Line, "duplicate-row",
				"the id %s is used again (first on line %d); give this row an id of its own", r.ID, first.Line)
		}
		if !r.Applies && r.Reason == "" {
			k.warnIn(p.Path, r.Line, "no-reason", `row %s does not apply, and does not say why; write "n/a — the reason"`, r.ID)
		}
	}
}

// checkCoverage warns of criteria that no task names, itself or through a row. A
// task that only checks builds nothing, and neither does a chore about "all" of them.
func (k *traceChecker) checkCoverage() {
	s := k.spec
	if len(s.companions.requirements) == 0 {
		return
	}
	var covered Citations
	tracing := false
	counted := map[string]bool{}
	for _, t := range s.Tasks {
		if t.citesAll && (t.Kind == Code || t.Kind == Tests) {
			return
		}
		covered.Add(0, t.Requirements)
		tracing = tracing || len(t.Requirements) > 0
		for _, id := range t.Test.Rows {
			if s.Testing != nil && t.Kind != Check && !counted[id] {
				counted[id] = true
				r, _ := s.Testing.Row(id)
				covered.Add(0, r.Requirements)
			}
		}
	}
	if rs := s.companions.requirements; tracing && len(rs) > 0 && len(s.Requirements) == 0 {
		k.warnIn(rs[0].path, 1, "no-requirements",
			`tasks name requirements, and none can be read here; number them under headings like "Requirement 1", or start each with an id like R1.2`)
	}
	if !tracing { // The author does not trace requirements at all.
		return
	}
	k.warnOfRequirements("uncovered-requirement",
		"no task covers %s; add one, or name it in a task's Requirements field", func(r Requirement) bool {
			return !r.IsAbuseCase() && lettersOf(r.ID) != "NFR" && !covered.Has(r.ID)
		})
}

var (
	securityRow  = regexp.MustCompile(`(?i)secur|abuse|negative`)
	negativeTest = regexp.MustCompile(`(?i)\b(?:negative|abuse|refus|reject|forg|unauthori|hostile)`)
)

// checkAbuseCases goes by numbers where the spec cites any. Where it cites none, it
// cannot tell one case from another, and warns only if nothing tests any.
func (k *traceChecker) checkAbuseCases() {
	s := k.spec
	if !slices.ContainsFunc(s.Requirements, Requirement.IsAbuseCase) {
		return
	}
	var cited []string
	hasNegativeTest := false
	numbered := !slices.ContainsFunc(s.Requirements, func(r Requirement) bool { return r.byPosition })
	for _, t := range s.Tasks {
		cited = append(cited, abuseCasesNamed(t.Text)...)
		hasNegativeTest = hasNegativeTest || strings.Contains(strings.ToLower(t.Text), "negative test")
	}
	if s.Testing != nil {
		for _, r := range s.Testing.Rows {
			cited = append(cited, onlyAbuseCases(r.Requirements)...)
			soundsNegative := securityRow.MatchString(r.Type) || !numbered && negativeTest.MatchString(r.Scope)
			hasNegativeTest = hasNegativeTest || r.Applies && soundsNegative
		}
		for _, c := range s.Testing.Cases {
			if len(c.Rows) == 0 {
				cited = append(cited, c.Requirements...)
			}
		}
	}
	if len(cited) == 0 && hasNegativeTest {
		return
	}
	tested := setOf(cited)
	k.warnOfRequirements("untested-abuse-case",
		`there is no negative test for %s; name each by its number in the testing plan's trace, or in the task that tests it`,
		func(r Requirement) bool { return r.IsAbuseCase() && !tested[r.ID] })
}

// warnOfRequirements gives one warning for all that are at fault under a heading.
func (k *traceChecker) warnOfRequirements(code, format string, atFault func(Requirement) bool) {
	whole := func(r Requirement) string {
		if id, _, isPart := strings.Cut(r.ID, "."); isPart {
			return id
		}
		return lettersOf(r.ID)
	}
	rest := slices.DeleteFunc(slices.Clone(k.spec.Requirements), func(r Requirement) bool { return !atFault(r) })
	for len(rest) > 0 {
		first := rest[0]
		var ids []string
		for ; len(rest) > 0 && whole(rest[0]) == whole(first); rest = rest[1:] {
			ids = append(ids, rest[0].ID)
		}
		k.warnIn(first.File, first.Line, code, format, strings.Join(ids, ", "))
	}
}

func (k *traceChecker) warnIn(file string, line int, code, format string, args ...any) {
	k.spec.reportIn(file, Warning, code, line, format, args...)
}
