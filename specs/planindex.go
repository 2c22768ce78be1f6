package specs

import "strings"

// A planIndex finds the parts of a testing plan, so that nothing need go through all of them. Its numbers are indexes into the plan's lists.
type planIndex struct {
	rows    map[string]int  // This has the first row with each rowKey.
	letters map[string]bool // These begin the ids of rows.

	activities map[string][]activity // These are by the id of a row, as are the next two.
	cases      map[string][]int
	citations  map[string]*Citations
	scenarios  map[string][]int // These are the cases by ScenarioKey.
}

func rowKey(id string) string { return strings.ToLower(strings.ReplaceAll(id, "-", "")) }

func (p *TestingPlan) addRow(r Row) {
	if p.index.rows == nil {
		p.index.rows = map[string]int{}
		p.index.letters = map[string]bool{}
	}
	if _, taken := p.index.rows[rowKey(r.ID)]; !taken {
		p.index.rows[rowKey(r.ID)] = len(p.Rows)
	}
	if wholeRowID.MatchString(r.ID) {
		p.index.letters[rowKey(lettersOf(r.ID))] = true
	}
	p.Rows = append(p.Rows, r)
}

// indexTrace must be called after all the cases and activities have been read.
func (p *TestingPlan) indexTrace() {
	x := &p.index
	x.activities = map[string][]activity{}
	x.cases = map[string][]int{}
	x.citations = map[string]*Citations{}
	x.scenarios = map[string][]int{}
	for _, a := range p.activities {
		for _, id := range a.rows {
			x.activities[id] = append(x.activities[id], a)
		}
	}
	for i, c := range p.Cases {
		if c.Scenario {
			key := ScenarioKey(c.Title)
			x.scenarios[key] = append(x.scenarios[key], i)
		}
		for _, id := range c.Rows {
			if x.citations[id] == nil {
				x.citations[id] = &Citations{}
			}
			x.citations[id].Add(i, c.Requirements)
			x.cases[id] = append(x.cases[id], i)
		}
	}
}

// casesFor returns the first cases of a row that prove some requirements, or with none, of all its cases.
func (p *TestingPlan) casesFor(row string, requirements []string) []int {
	all := p.index.cases[row]
	if len(requirements) == 0 || len(all) == 0 {
		return all[:min(len(all), maxQuotedCases)]
	}
	return p.index.citations[row].Of(requirements, maxQuotedCases)
}

// maxQuotedCases is how many of a row's cases a task is shown.
const maxQuotedCases = 100
