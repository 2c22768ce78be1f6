package specs

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/loop/loop/specs/internal/markdown"
)

// A TestingPlan says how a spec's work will be proved.
type TestingPlan struct {
	Path  string
	Rows  []Row  // The rows are the plan's matrix.
	Cases []Case // The cases are the plan's trace.

	activities []activity
	index      planIndex
}

// A Row is one kind of testing. One that applies has commands, is manual, or both.
type Row struct {
	ID           string   `json:"id"`
	Type         string   `json:"type,omitempty"`
	Scope        string   `json:"scope,omitempty"`
	Where        string   `json:"where,omitempty"` // This is the cell as it was written.
	Line         int      `json:"line"`
	Applies      bool     `json:"applies"`
	Reason       string   `json:"reason,omitempty"` // This says why the row does not apply.
	Commands     []string `json:"commands,omitempty"`
	Manual       bool     `json:"manual,omitempty"`   // The row needs a person.
	Attested     bool     `json:"attested,omitempty"` // Someone has ticked all its activities.
	Requirements []string `json:"requirements,omitempty"`
}

// A Case is one thing that rows prove of requirements.
type Case struct {
	Title              string
	Scenario           bool // The case is planned as a scenario with this title, and not only described.
	Rows, Requirements []string
	Line               int

	cited string // This is what the trace says that the case proves, as it was written.
}

// An activity is a box in the plan's checklist.
type activity struct {
	line           int
	text           string
	done           bool
	rows, commands []string
	manual         bool // The activity asks for more than commands can show.
}

// Row returns the row with an id, or else the one that it is a part of, as T9a is of T9.
func (p *TestingPlan) Row(id string) (Row, bool) {
	for _, id := range []string{id, strings.TrimRight(id, "abcdefghijklmnopqrstuvwxyz")} {
		i, found := p.index.rows[rowKey(id)]
		if p.index.rows == nil { // The plan was not read from a document.
			i = slices.IndexFunc(p.Rows, func(r Row) bool { return rowKey(r.ID) == rowKey(id) })
			found = i >= 0
		}
		if found {
			return p.Rows[i], true
		}
	}
	return Row{}, false
}

var (
	idColumn          = regexp.MustCompile(`(?i)^(?:#|id|no\.?|rows?(?:\(s\))?)$`)
	typeColumn        = regexp.MustCompile(`(?i)^(?:test )?(?:type|kind|level|layer)`)
	appliesColumn     = regexp.MustCompile(`(?i)^(?:appli|in scope|required|needed)`)
	scopeColumn       = regexp.MustCompile(`(?i)^(?:scope|what|proves|description|notes?|reason)`)
	whereColumn       = regexp.MustCompile(`(?i)^(?:where|commands?|runs?\b|how)`)
	commandColumn     = regexp.MustCompile(`(?i)^commands?\b`)
	reasonColumn      = regexp.MustCompile(`(?i)^(?:reason|notes?|why)`)
	rowColumn         = regexp.MustCompile(`(?i)^rows?\b`)
	requirementColumn = regexp.MustCompile(`(?i)^(?:requirement|reqs?\b|criteri|covers)`)
	caseColumn        = regexp.MustCompile(`(?i)^(?:scenario|(?:test )?case)`)
	scenarioColumn    = regexp.MustCompile(`(?i)^scenarios?$`)

	wholeRowID      = regexp.MustCompile(`^[A-Za-z]{1,3}-?\d+[a-z]?$`)
	matrixSection   = regexp.MustCompile(`(?i)\bmatrix`)
	activitySection = regexp.MustCompile(`(?i)\bactivity|\bactivities|\bchecklist`)
	resultsSection  = regexp.MustCompile(`(?i)^(?:\d+\.? )?(?:verification )?results$`)
)

func readTestingPlan(path string, doc *markdown.Document) *TestingPlan {
	p := &TestingPlan{Path: path}
	var traces []markdown.Table
	var boxes, items []*markdown.Block
	for b, headings := range doc.Outline() {
		under := func(name *regexp.Regexp) bool { return slices.ContainsFunc(headings, titled(name)) }
		switch t, isTable := b.Table(); {
		case under(resultsSection), under(commentSection):
		case hasBox(b) && under(activitySection):
			boxes = append(boxes, b)
		case b.Kind == markdown.Item:
			items = append(items, b)
		case !isTable:
		case p.isMatrix(t, under(matrixSection)):
			p.readMatrix(t)
		default:
			traces = append(traces, t)
		}
	}
	for b := range markdown.Walk(items) {
		if b.Kind == markdown.Paragraph {
			_, rest := scenariosIn(b.Text, true)
			p.addScenarios(Case{Line: b.Line, Rows: p.rowsNamed(rest), Requirements: requirementsNamed(rest)}, b.Text)
		}
	}
	for _, t := range traces {
		p.readTrace(t)
	}
	for _, b := range boxes {
		p.readActivity(b)
	}
	p.indexTrace()
	p.completeRows()
	return p
}

// isMatrix tells a table of rows from a table of the trace.
func (p *TestingPlan) isMatrix(t markdown.Table, underMatrixHeading bool) bool {
	has := func(column *regexp.Regexp) bool { return t.Column(column) >= 0 }
	switch {
	case !has(idColumn):
		return false
	case has(appliesColumn), has(whereColumn) && !has(caseColumn):
		return true
	}
	isFirstWithTypes := has(typeColumn) && len(p.Rows) == 0
	return isFirstWithTypes && (underMatrixHeading || has(whereColumn))
}

func titled(name *regexp.Regexp) func(*markdown.Block) bool {
	return func(b *markdown.Block) bool {
		return b.Kind == markdown.Heading && name.MatchString(cleanTitle(b.Text))
	}
}

// columnsOf returns a table's Column method, which then looks for each name only once.
func columnsOf(t markdown.Table) func(name *regexp.Regexp) int {
	known := map[*regexp.Regexp]int{}
	return func(name *regexp.Regexp) int {
		if _, asked := known[name]; !asked {
			known[name] = t.Column(name)
		}
		return known[name]
	}
}

// readTrace takes a table's column of cases, and a scenario from any other.
func (p *TestingPlan) readTrace(t markdown.Table) {
	column := columnsOf(t)
	for _, line := range t.Rows {
		cited := line.Cell(column(requirementColumn))
		text := line.Cell(column(caseColumn))
		rows := cmp.Or(line.Cell(column(rowColumn)), line.Cell(column(idColumn)))
		c := Case{Line: line.Line, cited: cited, Requirements: requirementsListed(cited), Rows: p.rowsNamed(rows)}
		before := len(p.Cases)
		for i := range min(len(t.Head), line.Width()) {
			p.addScenarios(c, line.Cell(i))
		}
		if len(p.Cases) == before && meaningfulText(text) != "" {
			c.Title = text
			c.Scenario = column(scenarioColumn) >= 0
			c.Requirements = appendNew(c.Requirements, abuseCasesNamed(text)...)
			p.Cases = append(p.Cases, c)
		}
	}
}

func (p *TestingPlan) addScenarios(c Case, text string) {
	titles, _ := scenariosIn(lineBreak.ReplaceAllString(text, "; "), false)
	for _, title := range titles {
		c.Title = title
		c.Scenario = true
		p.Cases = append(p.Cases, c)
	}
}

var (
	activityLead  = regexp.MustCompile(`^(?:[\s*_,/&+–-]|and\b|[A-Z]{1,3}-?\d+[a-z]?\b)*`)
	activityLabel = regexp.MustCompile("^[^`]*?\\s\\p{Pd}\\s")
	// If an activity is just its rows, a label or a command follows them. "T2 on Windows" asks for more.
	justRows = regexp.MustCompile("(?i)^(?:$|[—:(`]|(?:green|pass(?:es)?)\\W*$)")
)

func (p *TestingPlan) readActivity(b *markdown.Block) {
	text := b.Children[0].Text
	m := boxPrefix.FindStringSubmatch(text)
	text = text[len(m[0]):]
	lead := activityLead.FindString(text)
	a := activity{line: b.Line, text: text, done: strings.EqualFold(m[1], "x"), rows: p.rowsNamed(lead)}
	a.commands, a.manual = commandsInCell(activityLabel.ReplaceAllString(text, ""))
	labelled := strings.HasSuffix(lead, " - ") || strings.HasSuffix(lead, " – ") || justRows.MatchString(text[len(lead):])
	asksForMore := len(a.rows) > 0 && len(a.commands) == 0 && !labelled
	a.manual = a.manual || saysManual(text) || asksForMore
	p.activities = append(p.activities, a)
}

// rowsNamed returns the rows that text names, also those that the matrix lacks. What
// looks like an id of another sort, such as R2 or S3, is left out.
func (p *TestingPlan) rowsNamed(text string) []string {
	return slices.DeleteFunc(rowIDsIn(text), func(id string) bool { return !p.index.letters[rowKey(lettersOf(id))] })
}
