package specs

import (
	"cmp"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// trace joins the tasks to the documents beside them, and warns of what is missing from them.
func (s *Spec) trace(c companions) {
	s.companions = c
	s.Companions = c.paths
	if c.testing != nil {
		own := *c.testing // The spec may be read again with the same companions.
		own.Rows = slices.Clone(own.Rows)
		s.Testing = &own
	}
	s.confineCommands()
	for _, r := range c.requirements {
		s.Requirements = append(s.Requirements, r.list...)
	}
	for i := range s.Tasks {
		t := &s.Tasks[i]
		for _, r := range c.requirements {
			t.Requirements = appendNew(t.Requirements, r.namedBy(*t)...)
			t.Required = append(t.Required, r.citedBy(*t)...)
		}
		if len(t.Required) > 0 {
			t.Cited = slices.Concat(t.Required, t.Cited)
		}
		if c.design != nil {
			t.Cited = append(t.Cited, c.design.citedBy(*t)...)
		}
		if s.Testing != nil {
			s.Testing.resolve(t)
		}
	}
	s.Context = c.context
	checkTrace(s)
	placerOf(s).applyOrderFile()
	rank := func(d Diagnostic) int { return slices.Index(c.paths, d.File) }
	slices.SortStableFunc(s.Diagnostics, func(a, b Diagnostic) int { return cmp.Or(rank(a)-rank(b), a.Line-b.Line) })
}

var (
	namesPlan   = regexp.MustCompile(`(?i)testing[\s-]+plan|\bthe\s+plan\s+itself|\b(?:run|execute)\s+the\s+plan\b|\bloop verify\b`)
	callsVerify = regexp.MustCompile(`^loop verify(?: -y| --yes| [\w./]\S*)*$`)
)

// resolve gives a task the commands of its rows, and quotes them and their cases for it.
func (p *TestingPlan) resolve(t *Task) {
	test := &t.Test
	if len(p.Rows) == 0 {
		return
	}
	named := p.rowsNamed(strings.Join(t.maybeRows, " "))
	test.Rows = nil
	for _, id := range named {
		r, _ := p.Row(id)
		test.Rows = appendNew(test.Rows, cmp.Or(r.ID, id))
	}
	rows := test.Rows
	if len(rows) == 0 {
		rows = p.rowsOfScenarios(test.Scenarios)
	}
	for _, id := range rows {
		r, _ := p.Row(id)
		if len(test.Commands) == 0 {
			test.RowCommands = appendNew(test.RowCommands, r.Commands...)
		}
		if r.Applies {
			t.Cited = append(t.Cited, Excerpt{filepath.Base(p.Path) + ", " + r.ID, p.describe(r, *t)})
		}
	}
	namesNoTest := len(named)+len(test.Commands)+len(test.Paths)+len(test.Scenarios) == 0
	unspecific := namesNoTest && strings.Contains(strings.ToLower(t.Title), "verification")
	mustPass := t.Kind == Check && !test.MustFail
	test.RunsPlan = mustPass && (namesPlan.MatchString(t.Text) || unspecific)
	if test.RunsPlan {
		test.Commands = slices.DeleteFunc(test.Commands, callsVerify.MatchString)
	}
}

// rowsOfScenarios returns the rows that the trace gives for some scenarios, in its order.
func (p *TestingPlan) rowsOfScenarios(titles []string) []string {
	var cases []int
	for _, title := range titles {
		same := p.index.scenarios[ScenarioKey(title)]
		cases = append(cases, same[:min(len(same), maxQuotedCases)]...)
	}
	slices.Sort(cases)
	var rows []string
	for _, c := range cases {
		rows = append(rows, p.Cases[c].Rows...)
	}
	return unique(rows)
}

func (p *TestingPlan) describe(r Row, t Task) string {
	lines := []string{strings.TrimSuffix(r.Type+": "+r.Scope, ": ")}
	for _, i := range p.casesFor(r.ID, t.Requirements) {
		c := p.Cases[i]
		label := ""
		if c.Scenario {
			label = "Scenario: "
		}
		lines = append(lines, strings.TrimSuffix(fmt.Sprintf("- %s%s (%s)", label, c.Title, strings.Join(c.Requirements, ", ")), " ()"))
	}
	return strings.Join(lines, "\n")
}

// Cites reports whether a task names a requirement, the whole that it is a part of, or a part of it.
func (t Task) Cites(requirement string) bool {
	var c Citations
	c.Add(0, t.Requirements)
	return c.Has(requirement)
}
