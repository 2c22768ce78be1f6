package specs

import (
	"path"
	"regexp"
	"strconv"
	"strings"

	"github.com/loop/loop/specs/internal/markdown"
)

var (
	rowRef        = regexp.MustCompile(`(?:^|[\s,;/*(` + "`" + `])([A-Z]{1,3}-?)(\d+)([a-z]?)(?:(?:\p{Pd}|\.\.)(?:[A-Z]{1,3}-?)?(\d+))?\b`)
	scenarioLabel = regexp.MustCompile(`(?i:\bscenario(?: outline)?)[*_]*\s?[:：][*_]*\s*`)
	testPath      = regexp.MustCompile(`^(?:[\w.*-]+/)*(?:tests?/[\w./*-]*|test_[\w*-]+\.py|[\w*-]+(?:_test|\.test|\.spec|_spec)\.\w+|` +
		`[\w-]+\.feature)(?:::\S+)?$`)
	placeholder = regexp.MustCompile(`…|<[a-z][\w -]*>`)
	endsGreen   = regexp.MustCompile(`(?i)\b(?:green|pass(?:es)?)\b`)
)

// readTest reads a task's test fields.
func readTest(e entry) Test {
	t := Test{Text: strings.Join(e.values(testLabel), "; ")}
	for _, f := range e.fields {
		if f.label == testLabel {
			t.Commands = append(t.Commands, f.fenced...)
		}
	}
	if t.Text == "" {
		return t
	}
	var text string
	t.Scenarios, text = scenariosIn(t.Text, true)
	// Only the dialect's own mark says so: "an empty name must fail" is about the product.
	t.MustFail = containsFold(text, "(red)", "**red**") && !endsGreen.MatchString(text)
	t.add(markdown.WithoutRemarks(text))
	if len(t.Commands)+len(t.Paths) == 0 {
		t.add(text) // The command may be in a remark: "unit tests (`go test .`)".
	}
	return t
}

func (t *Test) add(text string) {
	for _, command := range commandsIn(text) {
		text = strings.Replace(text, command, "", 1)
		if !placeholder.MatchString(command) { // A command with a placeholder is shorthand, and cannot run.
			t.Commands = appendNew(t.Commands, command)
		}
	}
	t.Paths = pathsIn(text)
	t.Rows = appendNew(t.Rows, rowIDsIn(text)...)
}

// usualRows keeps the ids that begin as rows usually do. Only a testing plan can say that others are rows.
func usualRows(ids []string) (rows []string) {
	for _, id := range ids {
		if letters := lettersOf(id); letters == "T" || letters == "M" {
			rows = append(rows, id)
		}
	}
	return rows
}

// rowIDsIn returns all that may be the id of a row, with ranges expanded.
func rowIDsIn(text string) []string {
	var ids []string
	for _, m := range rowRef.FindAllStringSubmatch(text, -1) {
		ids = append(ids, m[1]+m[2]+m[3])
		from, _ := strconv.Atoi(m[2])
		to, _ := strconv.Atoi(m[4])
		ids = append(ids, idsInRange(m[1], from+1, to)...)
	}
	return unique(ids)
}

// scenariosIn returns the titles after each "Scenario:", and the text without them. A title
// ends with its backticks or its brackets, at the next one, and in a field at a semicolon.
func scenariosIn(text string, inField bool) (titles []string, rest string) {
	if !containsFold(text, "scenario") {
		return nil, text
	}
	var without strings.Builder
	spans := markdown.Spans(text)
	done := 0
	labels := append(scenarioLabel.FindAllStringIndex(text, -1), []int{len(text), len(text)})
	for i, at := range labels[:len(labels)-1] {
		if at[0] < done {
			continue
		}
		for len(spans) > 0 && spans[0].End < at[1] {
			spans = spans[1:]
		}
		start := at[0]
		var end int
		var title string
		if len(spans) > 0 && spans[0].Start < at[0] {
			s := spans[0]
			label := scenarioLabel.FindStringIndex(s.Code)
			if label == nil || label[0] > 0 { // It is an argument of a command.
				without.WriteString(text[done:s.End])
				done = s.End
				continue
			}
			start, end = max(s.Start, done), s.End
			title = s.Code[label[1]:]
		} else {
			title = text[at[1]:labels[i+1][0]]
			if i+2 < len(labels) {
				title = strings.TrimSuffix(title, "`")
			}
			end = at[1] + titleLength(title, inField)
			title = titleEdges.ReplaceAllString(text[at[1]:end], "")
		}
		if title != "" && !strings.Contains(title, "…") {
			titles = append(titles, markdown.OneLine(title))
		}
		without.WriteString(text[done:start])
		done = end
	}
	return unique(titles), without.String() + text[done:]
}

var titleEdges = regexp.MustCompile(`^["“'*_]+|(?:[\s,;./·"”'*_]| and| T\d+)+$|\s*\((?:red\b|(?:R|AC|NFR|FR)-?\d)[^)]*\)[\s.,;]*$|\s[—–]\s.*`)

func titleLength(text string, inField bool) int {
	depth := 0
	for i, c := range markdown.Prose(text) {
		switch c {
		case '(':
			depth++
		case ')':
			depth--
		}
		endsField := inField && c == ';' && depth == 0
		if depth < 0 || endsField {
			return i
		}
	}
	return len(text)
}

var (
	notInKey  = regexp.MustCompile(`[^\pL\pN+<=>%$#]+`)
	minusSign = regexp.MustCompile(`(^|\s)[-−](\d)`)
)

// ScenarioKey is the same for two titles that differ only in letter case, spacing or punctuation.
func ScenarioKey(title string) string {
	return strings.TrimSpace(notInKey.ReplaceAllString(minusSign.ReplaceAllString(strings.ToLower(title), "${1}minus $2"), " "))
}

// pathsIn returns the test files in prose. One without a folder is beside the one before it.
func pathsIn(text string) []string {
	var paths []string
	folder := ""
	for word := range strings.FieldsSeq(text) {
		word = strings.TrimRight(strings.TrimLeft(word, "(`"), "`,;.)")
		if !testPath.MatchString(word) {
			continue
		}
		if file, _, _ := strings.Cut(word, "::"); strings.Contains(file, "/") {
			folder, _ = path.Split(file)
		} else {
			word = folder + word
		}
		paths = appendNew(paths, word)
	}
	return paths
}
