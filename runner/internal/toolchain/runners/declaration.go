package runners

import (
	"regexp"
	"slices"
	"strings"

	"github.com/loop/loop/runner/internal/toolchain/results"
)

// byMention declares the tests of a runner that says nothing of its language: a file has those whose names it mentions.
type byMention struct{}

func (byMention) Declares(t results.Test, file string, content []byte) bool {
	return t.MayBeIn(file) && (hasWord(content, t.Name) || hasTitle(string(content), t.Name))
}

// byTitle declares the tests of JavaScript, whose titles are strings.
type byTitle struct{}

func (byTitle) Declares(t results.Test, file string, content []byte) bool {
	return (file == t.Home || mayCompileTo(file, t.Home)) && hasTitle(string(content), t.Name)
}

func hasWord(content []byte, word string) bool {
	found, _ := regexp.Match(`(^|\W)`+regexp.QuoteMeta(word)+`(\W|$)`, content)
	return found
}

var (
	// titleArgument matches the first argument of test(…), it.skip(…) or test.each(table)(…).
	titleArgument = regexp.MustCompile(`(?:\b[xf]?(?:it|test)(?:\.\w+)*|[)\x60])\s*\(\s*` +
		`('(?:\\.|[^'\\\n])*'|"(?:\\.|[^"\\\n])*"|\x60(?:\\.|[^\x60\\])*\x60)`)
	placeholder = regexp.MustCompile(`%[sdifjoOp#$]|\$\{[^}]*\}|\$[\w.#]+`)
	escaped     = regexp.MustCompile(`\\(.)`)
)

// hasTitle reports whether JavaScript has a title as a string, or a pattern that gives it.
func hasTitle(src, title string) bool {
	if slices.ContainsFunc([]string{`'`, `"`, "`"}, func(quote string) bool { return strings.Contains(src, quote+title+quote) }) {
		return true
	}
	for _, m := range titleArgument.FindAllStringSubmatch(src, -1) {
		parts := placeholder.Split(escaped.ReplaceAllString(m[1][1:len(m[1])-1], "$1"), -1)
		for i, part := range parts {
			parts[i] = regexp.QuoteMeta(strings.ReplaceAll(part, "%%", "%"))
		}
		if found, _ := regexp.MatchString(`(?s)^`+strings.Join(parts, ".*")+`$`, title); found {
			return true
		}
	}
	return false
}
