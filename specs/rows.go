package specs

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/loop/loop/specs/internal/markdown"
)

var (
	notApplicable = regexp.MustCompile(`(?i)^(?:(?:\W{0,4}n\s?/\s?a|na|not (?:applicable|in scope|needed|required)|out of scope|` +
		`skip(?:ped)?|deferred)\b|` +
		`no(?:$|\s*[,;.:(—–]|\s+-)|[✗✘❌➖]|\p{Pd}+$)[*_` + "`" + `]*[\s\p{Pd}:：,;.]*`)
	soundsLikeReason = regexp.MustCompile(`(?i)\b(?:no|not|nothing|none|never|only|unchanged|because|since|covered|already)\b`)
	manualType       = regexp.MustCompile(`(?i)^(?:manual|exploratory)|\(manual\b|\bmanual (?:test|check|qa)`)
	manualWork       = regexp.MustCompile(`(?i)\b(no |not |without )?(?:manual(?:ly)?|by (?:hand|eye)|driven in|read-through|` +
		`review(?:ed)? (?:against|of|by)|` +
		`a (?:person|human|tester)|sign[- ]off|ask)\b`)
	// What follows a plus, and is neither code nor a row, is more work in words.
	moreInWords   = regexp.MustCompile("(?:\\+|\\bplus) [a-z][^`]*$")
	serverCommand = regexp.MustCompile(`\b(?:npm|pnpm|yarn|bun)(?: run)? (?:dev|start|serve)$`)
)

func saysManual(text string) bool {
	return slices.ContainsFunc(manualWork.FindAllStringSubmatch(markdown.Prose(text), -1), func(m []string) bool { return m[1] == "" })
}

func (p *TestingPlan) readMatrix(t markdown.Table) {
	column := columnsOf(t)
	for _, line := range t.Rows {
		cell := func(name *regexp.Regexp) string { return line.Cell(column(name)) }
		r := Row{
			ID: strings.Trim(cell(idColumn), "*_`. "), Type: cleanTitle(cell(typeColumn)), Scope: cell(scopeColumn),
			Where: cmp.Or(cell(commandColumn), cell(whereColumn)), Line: line.Line, Applies: true,
		}
		if r.ID != "" && isDigit(r.ID[0]) {
			r.ID = "T" + r.ID
		}
		if r.ID == "" && r.Where == "" { // The row is only a sub-heading.
			continue
		}
		applies := strings.TrimLeft(cell(appliesColumn), "*_` ")
		if column(appliesColumn) < 0 && strings.HasPrefix(strings.ToLower(r.Where), "n/a") {
			applies = r.Where
		}
		if mark := notApplicable.FindString(applies); mark != "" {
			r.Applies = false
			r.Reason = meaningfulText(applies[len(mark):])
			if r.Reason == "" && soundsLikeReason.MatchString(r.Scope) {
				r.Reason = r.Scope
			}
			inWhere := notApplicable.ReplaceAllString(markdown.Prose(r.Where), "")
			r.Reason = cmp.Or(r.Reason, meaningfulText(cell(reasonColumn)), meaningfulText(inWhere))
		} else {
			r.Commands, r.Manual = commandsInCell(r.Where)
			describesHandWork := slices.ContainsFunc([]string{applies, cell(whereColumn), r.Where}, saysManual)
			r.Manual = r.Manual || manualType.MatchString(r.Type) || describesHandWork
			r.Requirements = appendNew(requirementsNamed(r.Scope), requirementsListed(cell(requirementColumn))...)
			p.addScenarios(Case{Line: r.Line, Rows: []string{r.ID}, Requirements: r.Requirements}, r.Scope+" "+cell(caseColumn))
		}
		p.addRow(r)
	}
}

var (
	anyLetter = regexp.MustCompile(`\pL`)
	toBeDone  = regexp.MustCompile(`(?i)^(?:tbd|todo|n/a|<[^>]*>)\W*$`)
)

// meaningfulText returns text unless it is only a dash or a placeholder.
func meaningfulText(text string) string {
	if !anyLetter.MatchString(text) || toBeDone.MatchString(text) {
		return ""
	}
	return text
}

var (
	lineBreak        = regexp.MustCompile(`(?i)<br\s*/?>`)
	anyCall          = regexp.MustCompile(`^[A-Za-z./][\w.+/-]*\s+[^\s=→:]`)
	bareTool         = regexp.MustCompile(`^[a-z][a-z\d-]+$`)
	commandSeparator = regexp.MustCompile(`^(?:[\s,;+&·]|and\b|then\b)*$`)
)

// commandsInCell returns the commands in a cell that says where a row runs, in which any code with arguments
// is one. It also reports whether the cell asks for more than they do, since the row must not pass then.
func commandsInCell(text string) (commands []string, more bool) {
	text = lineBreak.ReplaceAllString(text, "; ")
	prose := markdown.Prose(text)
	outside := markdown.WithoutRemarks(text)
	end := 0
	all := commandsIn(outside)
	known := setOf(all)
	bare := setOf(bareCommands(markdown.Prose(outside)))
	commands = slices.DeleteFunc(all, func(c string) bool { return !bare[c] })
	for _, span := range markdown.Spans(text) {
		code := strings.TrimPrefix(rowPrefix.ReplaceAllString(span.Code, ""), "$ ")
		standsAlone := end > 0 || span.End == len(text)
		isTool := bareTool.MatchString(code) && commandSeparator.MatchString(prose[end:span.Start]) && standsAlone
		isCall := anyCall.MatchString(code) && !prosePhrase.MatchString(code)
		end = span.End
		switch {
		case !known[code] && !isTool && !isCall:
		case outside[span.Start] == ' ', placeholder.MatchString(code), serverCommand.MatchString(code), meantToFail.MatchString(prose[end:]):
			more = true
		default:
			commands = append(commands, code)
		}
	}
	if len(commands) > 0 && moreInWords.MatchString(markdown.Prose(outside)) && len(rowIDsIn(prose[end:])) == 0 {
		more = true
	}
	return unique(commands), more
}

// completeRows adds to each row what the trace, the activities and the other rows say of it.
func (p *TestingPlan) completeRows() {
	sources := make([]rowSource, len(p.Rows))
	for i, r := range p.Rows {
		sources[i] = p.sourceOf(r)
	}
	for i := range p.Rows {
		r := &p.Rows[i]
		if !r.Applies {
			continue
		}
		mine := p.index.activities[r.ID]
		r.Attested = len(mine) > 0 && !slices.ContainsFunc(mine, func(a activity) bool { return !a.done })
		commands, complete := commandsOf(i, sources)
		r.Commands = commands
		r.Manual = r.Manual || len(commands) == 0 || !complete
		requirements := slices.Clone(r.Requirements)
		for _, c := range p.index.cases[r.ID] {
			requirements = append(requirements, p.Cases[c].Requirements...)
		}
		r.Requirements = unique(requirements)
	}
}

// A rowSource is where a row's commands come from.
type rowSource struct {
	commands []string // These are its own, or else those of its activities.
	runsIn   []int    // These are the indexes of the rows whose commands it has too.
}

func (p *TestingPlan) sourceOf(r Row) rowSource {
	// A command in a manual row is only a step of what a person does.
	if !r.Applies || manualType.MatchString(r.Type) || manualType.MatchString(r.Where) {
		return rowSource{}
	}
	source := rowSource{commands: r.Commands}
	for _, a := range p.index.activities[r.ID] {
		if len(r.Commands) == 0 && !a.manual {
			source.commands = append(source.commands, a.commands...)
		}
	}
	if len(source.commands) > 0 && !saysRunsIn.MatchString(r.Where) {
		return source
	}
	for _, id := range p.rowsNamed(markdown.Prose(r.Where)) {
		if other, exists := p.index.rows[rowKey(id)]; exists {
			source.runsIn = append(source.runsIn, other)
		}
	}
	slices.Sort(source.runsIn)
	return source
}

// commandsOf returns a row's commands with those of the rows that it runs in, and whether it could follow all of those.
func commandsOf(row int, sources []rowSource) (commands []string, complete bool) {
	seen := map[int]bool{}
	var follow func(row int)
	follow = func(row int) {
		if seen[row] || len(seen) > maxRange {
			return
		}
		seen[row] = true
		commands = append(commands, sources[row].commands...)
		for _, other := range sources[row].runsIn {
			follow(other)
		}
	}
	follow(row)
	return unique(commands), len(seen) <= maxRange
}

var saysRunsIn = regexp.MustCompile(`(?i)\b(?:in|with|by|part of) [A-Z]{1,3}-?\d`)
