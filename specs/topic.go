package specs

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/loop/loop/specs/internal/markdown"
)

// A topic is what a task is about. Its names are in lower case.
type topic struct {
	task       Task
	text       string
	boundary   []string
	names      []string       // These are the identifiers and files that the task mentions.
	partsWith  map[string]int // This counts the parts that have each name.
	titlesWith map[string]int // This counts the headings that have each name.
	traced     string         // These are the rows of tables that cite the task's requirements.
	words      map[string]bool
	titleWords map[string]bool
}

var (
	boundaryField = regexp.MustCompile(`(?im)^[\s>*_-]*(?:boundary|components?|境界|边界)[_*]*[:：](.*)`)
	boundaryBreak = regexp.MustCompile(`[,;()、，（）]| and `)
	identifier    = regexp.MustCompile(`\b(?:[A-Za-z][a-z\d]+(?:[A-Z][A-Za-z\d]*)+|[A-Z]{2,}[a-z]{2}\w*|` +
		`[A-Za-z][A-Za-z\d]*(?:_[A-Za-z\d]+)+)\b`)
)

// maxNames bounds the names of one task.
const maxNames = 100

func topicOf(t Task, parts []*part) *topic {
	c := &topic{task: t, text: strings.ToLower(t.Text), partsWith: map[string]int{}, titlesWith: map[string]int{}}
	c.words = wordsOf(t.Text)
	c.titleWords = wordsOf(t.Title)
	for _, m := range boundaryField.FindAllStringSubmatch(t.Text, maxNames) {
		c.boundary = appendNames(c.boundary, boundaryBreak.Split(m[1], maxNames)...)
	}
	c.names = slices.Clone(c.boundary)
	for _, file := range t.Files {
		c.names = appendNames(c.names, path.Base(file))
	}
	for _, span := range markdown.Spans(t.Text) {
		name, _, _ := strings.Cut(span.Code, "(")
		c.names = appendNames(c.names, name)
	}
	c.names = appendNames(c.names, identifier.FindAllString(t.Text, maxNames)...)
	var traced []writtenLine
	for _, p := range parts {
		text := strings.ToLower(p.text)
		title := strings.ToLower(p.title())
		for _, name := range c.names {
			if hasName(text, name) {
				c.partsWith[name]++
			}
			if !p.continues && hasName(title, name) {
				c.titlesWith[name]++
			}
		}
		for i, ids := range requirementsByLine(p.body) {
			if p.body[i].isRow() && slices.ContainsFunc(ids, t.Cites) {
				traced = append(traced, p.body[i])
			}
		}
	}
	c.traced = strings.ToLower(joinLines(traced))
	return c
}

func appendNames(names []string, written ...string) []string {
	for _, name := range written {
		name = strings.ToLower(strings.Trim(name, " \t`*_."))
		if len(name) > 2 && len(names) < maxNames {
			names = appendNew(names, name)
		}
	}
	return names
}

// hasName reports whether text has the name, and not only as a piece of a longer one.
func hasName(text, name string) bool {
	inName := func(at int) bool {
		return at >= 0 && at < len(text) && isAlphanumeric(text[at])
	}
	for from := 0; ; from++ {
		i := strings.Index(text[from:], name)
		if i < 0 {
			return false
		}
		from += i
		if !inName(from-1) && !inName(from+len(name)) {
			return true
		}
	}
}

var (
	wordPattern = regexp.MustCompile(`[A-Z]{2,}\b|[A-Z]?[a-z]+|[A-Z]+`)
	// These are in the headings of any design, and so tell no task's part from another's.
	commonWords = strings.Fields(`the and for with from into overview summary design detail note component interface layer module
		implementation implement test testing strategy requirement property task new add create file general other`)
)

// wordsOf returns the English words of text, also those within an identifier, in the singular.
func wordsOf(text string) map[string]bool {
	words := map[string]bool{}
	for _, w := range wordPattern.FindAllString(text, -1) {
		w = strings.ToLower(w)
		if stem, plural := strings.CutSuffix(w, "ies"); plural {
			w = stem + "y"
		}
		w = strings.TrimSuffix(w, "s")
		if len(w) > 2 && !slices.Contains(commonWords, w) {
			words[w] = true
		}
	}
	return words
}
