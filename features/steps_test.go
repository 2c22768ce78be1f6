package features

import (
	"regexp"
	"strings"
	"sync"

	"github.com/cucumber/godog"
)

// addSteps adds the whole vocabulary. README.md has an overview of it.
func addSteps(s *godog.ScenarioContext, w *world) {
	v := vocabulary{s}
	projectSteps(v, w)
	actionSteps(v, w)
	commandSteps(v, w)
	textSteps(v, w)
	listSteps(v, w)
	statusSteps(v, w)
	repositorySteps(v, w)
	proofSteps(v, w)
	faultSteps(v, w)
	trainSteps(v, w)
	manualSteps(v, w)
	sandboxSteps(v, w)
	providerSteps(v, w)
	forgeSteps(v, w)
	serveSteps(v, w)
}

// A vocabulary is a scenario's set of steps.
type vocabulary struct{ scenario *godog.ScenarioContext }

// step defines a sentence, which is a regular expression with placeholders.
// If it ends in {text}, that text may also be written as a doc string.
func (v vocabulary) step(sentence string, handler any) {
	start, endsInText := strings.CutSuffix(sentence, " {text}")
	if !endsInText {
		v.scenario.Step(compile(sentence), handler)
		return
	}
	v.scenario.Step(compile(start+" `(.*)`"), handler)
	v.scenario.Step(compile(start+":"), handler)
}

// placeholders has the regular expression for each placeholder of a sentence. Each is one group.
var placeholders = strings.NewReplacer(
	"{text}", "`([^`]*)`",
	"{texts}", "(`[^`]*`(?:(?:, | and | or )`[^`]*`)*)",
	"{file}", "("+filePattern()+")",
	"{files}", "((?:"+filePattern()+")(?:(?:, | and )(?:"+filePattern()+"))*)",
	"{commit}", "("+commitPattern+")",
	"{task}", `(?:task )?([\w.-]+)`,
	"{word}", `([^\s,]+)`,
	"{n}", `(\d+)`,
	"{seconds}", `([\d.]+) seconds?`,
)

// compiled keeps the expressions by sentence, because godog defines every step anew for each scenario.
var compiled sync.Map

// compile returns the expression that matches a whole sentence.
func compile(sentence string) *regexp.Regexp {
	if expression, ok := compiled.Load(sentence); ok {
		return expression.(*regexp.Regexp)
	}
	expression := regexp.MustCompile("(?s)^" + placeholders.Replace(sentence) + "$")
	compiled.Store(sentence, expression)
	return expression
}

var (
	quotedText   = regexp.MustCompile("`([^`]*)`")
	groupOpening = regexp.MustCompile(`\(([^?])`)
)

// splitTexts returns the texts of a list such as "`a`, `b` and `c`".
func splitTexts(list string) []string {
	var texts []string
	for _, match := range quotedText.FindAllStringSubmatch(list, -1) {
		texts = append(texts, match[1])
	}
	return texts
}

// A phrase is a part of a sentence that stands for something that a scenario can look at.
type phrase[T any] struct {
	pattern string
	get     func(w *world, args []string) (T, error)
}

// anyOf returns one group that matches any of the phrases.
func anyOf[T any](phrases []phrase[T]) string {
	var patterns []string
	for _, p := range phrases {
		patterns = append(patterns, groupOpening.ReplaceAllString(placeholders.Replace(p.pattern), "(?:$1"))
	}
	return "(" + strings.Join(patterns, "|") + ")"
}

// lookUp returns what some words stand for. They must have matched anyOf(phrases).
func lookUp[T any](w *world, phrases []phrase[T], words string) (T, error) {
	for _, p := range phrases {
		if match := compile(p.pattern).FindStringSubmatch(words); match != nil {
			return p.get(w, match[1:])
		}
	}
	panic("no phrase matches " + words)
}

// rows returns a table's rows by the names in its first.
func rows(table *godog.Table) []map[string]string {
	var all []map[string]string
	for _, row := range table.Rows[1:] {
		cells := map[string]string{}
		for i, cell := range row.Cells {
			cells[table.Rows[0].Cells[i].Value] = cell.Value
		}
		all = append(all, cells)
	}
	return all
}

func errorOf(_ string, err error) error { return err }
