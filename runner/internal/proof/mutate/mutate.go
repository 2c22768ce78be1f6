// Package mutate makes mutants of the lines that a change adds: small faults that its tests should notice.
//
// It is pure. The mutants and their order follow from the change alone, and it must not know how they are run.
package mutate

import (
	"cmp"
	"crypto/sha256"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/loop/loop/runner/internal/proof/lines"
	"github.com/loop/loop/runner/state"
)

// An operator is a kind of fault. They are listed from the one that tests notice most often.
type operator int

const (
	negateCondition operator = iota
	changeComparison
	changeResult
	changeArithmetic
	changeBoolean
	deleteStatement
	changeNumber
	changeString
	operatorCount
)

// An edit replaces the bytes from start to end of a line's text.
type edit struct {
	operator   operator
	line       *lines.Line
	start, end int
	text       string
}

// mutators has, for each language, what finds the edits of a file.
var mutators = map[string]func(lines.File) []edit{
	"go":         goEdits,
	"python":     python.edits,
	"javascript": javaScript("null").edits,
	"typescript": javaScript("null as never").edits,
	"rust":       rust.edits,
	"java":       java.edits,
	"bash":       shell.edits,
}

// Knows reports whether mutants can be made in a file's language.
func Knows(f lines.File) bool { return mutators[f.Language] != nil }

// maxLineBytes leaves out minified code and data.
const maxLineBytes = 300

// Candidates returns the mutants of some files' added lines, in the order in which to try them. The operators take turns,
// and each goes through its lines in a scattered order, so that the first few mutants are of all kinds and from all parts.
func Candidates(files []lines.File) []state.Mutant {
	var queues [operatorCount][]state.Mutant
	for _, f := range files {
		if !Knows(f) {
			continue
		}
		type place struct {
			operator operator
			line     int
		}
		taken := map[place]bool{}
		for _, e := range mutators[f.Language](f) {
			l := e.line
			m := state.Mutant{File: f.Path, Line: l.Number, Was: withoutComment(l), Text: e.apply()}
			isPlain := len(l.Text) <= maxLineBytes && utf8.ValidString(l.Text)
			isNew := l.IsChanged && !taken[place{e.operator, l.Number}]
			if isPlain && isNew && m.Text != m.Was {
				taken[place{e.operator, l.Number}] = true
				queues[e.operator] = append(queues[e.operator], m)
			}
		}
	}
	longest := 0
	for _, queue := range queues {
		slices.SortStableFunc(queue, func(a, b state.Mutant) int { return cmp.Compare(scatter(a), scatter(b)) })
		longest = max(longest, len(queue))
	}
	var all []state.Mutant
	for round := range longest {
		for _, queue := range queues {
			if round < len(queue) {
				all = append(all, queue[round])
			}
		}
	}
	return all
}

func scatter(m state.Mutant) string {
	sum := sha256.Sum256([]byte(m.String()))
	return string(sum[:8])
}

func (e edit) apply() string {
	text := withoutComment(e.line)
	return text[:e.start] + e.text + text[min(e.end, len(text)):]
}

// withoutComment returns a line up to any comment that ends with it. A mutant is quoted in a commit, where prose could close an issue.
func withoutComment(l *lines.Line) string {
	end := len(strings.TrimRight(l.Code, " "))
	if rest := strings.TrimSpace(l.Text[end:]); strings.HasPrefix(rest, "//") || strings.HasPrefix(rest, "#") {
		return l.Text[:end]
	}
	return l.Text
}

// opposites has what each operator and truth value becomes.
var opposites = map[string]string{
	"==": "!=", "!=": "==", "===": "!==", "!==": "===", "<": ">=", ">=": "<", ">": "<=", "<=": ">",
	"is": "is not", "is not": "is",
	"-eq": "-ne", "-ne": "-eq", "-lt": "-ge", "-ge": "-lt", "-gt": "-le", "-le": "-gt", "-z": "-n", "-n": "-z", "=": "!=",
	"+": "-", "-": "+", "*": "/", "/": "*", "%": "*", "//": "*", "+=": "-=", "-=": "+=", "*=": "/=", "/=": "*=",
	"&&": "||", "||": "&&", "and": "or", "or": "and",
	"true": "false", "false": "true", "True": "False", "False": "True",
}
