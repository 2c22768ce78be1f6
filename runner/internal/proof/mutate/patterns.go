package mutate

import (
	"regexp"
	"strconv"
	"strings"

	"github.com/loop/loop/runner/internal/proof/lines"
)

// A language is mutated by patterns, which are matched against lines whose comments and strings are masked.
type language struct {
	// spared matches a line that is left alone, with all that is indented below it: an import, a type, an annotation.
	spared *regexp.Regexp
	// signature matches a definition up to the bracket that opens its parameters. Only what follows those is mutated.
	signature *regexp.Regexp
	rules     []rule
}

// A rule is an operator as one language writes it.
type rule struct {
	operator operator
	// pattern has one group, which is the place to change.
	pattern *regexp.Regexp
	// change returns the edit for a place, or false if it has none.
	change func(site) (edit, bool)
}

func newRule(op operator, pattern string, change func(site) (edit, bool)) rule {
	return rule{operator: op, pattern: regexp.MustCompile(pattern), change: change}
}

// A site is a part of a line that a rule has matched.
type site struct {
	file       lines.File
	line       *lines.Line
	start, end int
}

func (s site) text() string { return s.line.Text[s.start:s.end] }

func (s site) becomes(text string) (edit, bool) {
	return edit{line: s.line, start: s.start, end: s.end, text: text}, true
}

func (lang language) edits(f lines.File) []edit {
	var edits []edit
	for _, l := range f.Added() {
		from, isOpen := lang.bodyOf(l)
		if !isOpen {
			continue
		}
		for _, r := range lang.rules {
			for _, at := range r.pattern.FindAllStringSubmatchIndex(strings.TrimRight(l.Code[from:], " "), -1) {
				if e, found := r.change(site{file: f, line: l, start: from + at[2], end: from + at[3]}); found {
					e.operator = r.operator
					edits = append(edits, e)
				}
			}
		}
	}
	return edits
}

// bodyOf returns where the part of a line begins that may be mutated, or false if none may.
func (lang language) bodyOf(l *lines.Line) (int, bool) {
	for above := l; above != nil; above = above.Parent {
		if lang.spared.MatchString(above.Code) {
			return 0, false
		}
	}
	at := lang.signature.FindStringIndex(l.Code)
	if at == nil {
		return 0, len(l.Text) <= maxLineBytes
	}
	end, _ := scan(l.Code, at[1], "")
	return end + 1, end < len(strings.TrimRight(l.Code, " "))
}

// scan returns where an expression ends: at one of some signs, at a bracket that it has not opened, or with the code of its line.
// It reports whether the expression has closed all its own brackets by then.
func scan(code string, start int, stops string) (end int, isClosed bool) {
	depth := 0
	for i := start; i < len(code); i++ {
		switch c := code[i : i+1]; {
		case depth == 0 && strings.ContainsAny(c, stops+")]}"):
			return i, true
		case strings.ContainsAny(c, "([{"):
			depth++
		case strings.ContainsAny(c, ")]}"):
			depth--
		}
	}
	return max(start, len(strings.TrimRight(code, " "))), depth == 0
}

var (
	awaitsMore = regexp.MustCompile(`(?:[-+*/%&|?=,.(\[\\]|=>)$`)
	carriesOn  = regexp.MustCompile(`^(?:[-+*/?:.]|&&|\|\|)`)
)

// expression returns the site of the expression that begins at this one, and reports whether that ends on its line.
func (s site) expression(stops string) (site, bool) {
	code := strings.TrimRight(s.line.Code, " ")
	end, isClosed := scan(code, s.start, stops)
	s.end = s.start + len(strings.TrimRight(code[s.start:end], " "))
	if end < len(code) {
		return s, true
	}
	goesOn := awaitsMore.MatchString(code) || carriesOn.MatchString(s.file.Neighbour(s.line, 1).Code)
	return s, isClosed && !goesOn
}

func swap(s site) (edit, bool) { return s.becomes(opposites[s.text()]) }

// swapArithmetic leaves strings alone, which can only be added.
func swapArithmetic(s site) (edit, bool) {
	if strings.ContainsAny(s.text(), "+%") && strings.Contains(s.line.Code, `"`) {
		return edit{}, false
	}
	return swap(s)
}

// negate returns the change of a condition that begins at a site, and ends at one of some signs.
func negate(not, stops string) func(site) (edit, bool) {
	return func(s site) (edit, bool) {
		condition, isWhole := s.expression(stops)
		if !isWhole || strings.Contains(" "+condition.text(), " let ") {
			return edit{}, false
		}
		return condition.becomes(not + "(" + condition.text() + ")")
	}
}

// isEmptyResult matches what another empty value would not change, and what the operator for truth values changes better.
var isEmptyResult = regexp.MustCompile(`^(?:|null|None|undefined|void|\(\)|true|false|True|False)$`)

// replaceResult has an expression give a value. One that goes on to further lines is kept, behind a lead that passes it by.
func replaceResult(s site, stops, value, lead string) (edit, bool) {
	result, isWhole := s.expression(stops)
	switch {
	case isEmptyResult.MatchString(result.text()), !isWhole && lead == "":
		return edit{}, false
	case isWhole:
		return result.becomes(value)
	}
	return s.becomes(lead)
}

var exports = regexp.MustCompile(`^(?:module\.)?exports\b`)

// deleteWith returns the change of a statement that is all of its site into one that does nothing.
// It must stand in a block, and so below a line with one of some endings.
func deleteWith(nothing, blockEndings string) func(site) (edit, bool) {
	return func(s site) (edit, bool) {
		statement, isWhole := s.expression(";")
		isInBlock := s.line.Parent == nil || strings.ContainsAny(lastSign(s.line.Parent), blockEndings)
		followsOther := awaitsMore.MatchString(strings.TrimSpace(s.file.Neighbour(s.line, -1).Code))
		isDefinition := s.line.Parent == nil && strings.Contains(s.line.Code, " = ") || exports.MatchString(s.line.Code)
		if isDefinition || !isInBlock {
			return edit{}, false
		}
		if !isWhole || followsOther {
			return edit{}, false
		}
		return statement.becomes(nothing)
	}
}

func lastSign(l *lines.Line) string {
	code := strings.TrimSpace(l.Code)
	return code[max(0, len(code)-1):]
}

func increment(s site) (edit, bool) {
	n, err := strconv.ParseInt(s.text(), 10, 32)
	if err != nil {
		return edit{}, false
	}
	return s.becomes(strconv.FormatInt(n+1, 10))
}

// stringMark is put into a string.
const stringMark = "X"

// markOffset returns where the mark goes in what follows a string's opening quote. Behind a first letter,
// it is noticed even by a test that only looks for the string within some text.
func markOffset(content string) int { return len(firstLetter.FindString(content)) }

var firstLetter = regexp.MustCompile(`^[A-Za-z]`)

// markString returns the change of a string that begins and ends on its line, with one of some quotes.
func markString(quotes string) func(site) (edit, bool) {
	return func(s site) (edit, bool) {
		text := s.text()
		at := len(text) - len(strings.TrimLeft(text, "bfruBFRU"))
		if at == len(text) || !strings.Contains(quotes, text[at:at+1]) {
			return edit{}, false
		}
		quote := text[at : at+1]
		isClosed := strings.Contains(s.line.Text[s.start+at+1:], quote)
		if !isClosed || strings.HasPrefix(text[at:], quote+quote+quote) {
			return edit{}, false
		}
		mark := at + 1 + markOffset(text[at+1:])
		return s.becomes(text[:mark] + stringMark + text[mark:])
	}
}
