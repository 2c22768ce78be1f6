package testrun

import (
	"bytes"
	"path"
	"regexp"
	"slices"
	"strings"
)

// A declaration is the way in which a test is written in its file.
type declaration int

const (
	byFunction declaration = iota // in Go or Python
	byTitle
	byAttribute // in Rust
	byDocComment
	byMention // of a runner that says nothing of its language
)

// In reports whether a test is one of those in a file with the given content.
func (t Test) In(file string, content []byte) bool {
	switch {
	case t.Scenario: // or its steps are
		return file == t.home && bytes.Contains(content, []byte(t.Name)) || path.Dir(file) == t.suite && bytes.Contains(content, []byte(godogModule))
	case t.declared == byTitle:
		return (file == t.home || mayCompileTo(file, t.home)) && hasTitle(string(content), t.Name)
	case t.declared == byAttribute:
		return t.inRust(file, content)
	case t.declared == byDocComment:
		return file == t.home && bytes.Contains(content, []byte("```")) && (t.Name == path.Base(file) || hasWord(content, t.Name))
	case t.home != "" && t.home != path.Dir(file) && file != t.home && !strings.HasSuffix(file, "/"+t.home):
		return false
	case t.declared == byMention:
		return hasWord(content, t.Name) || hasTitle(string(content), t.Name)
	}
	declared, _ := regexp.Match(`\b(func|def)\s+`+regexp.QuoteMeta(t.Name)+`\s*\(`, content)
	return declared
}

func hasWord(content []byte, word string) bool {
	found, _ := regexp.Match(`(^|\W)`+regexp.QuoteMeta(word)+`(\W|$)`, content)
	return found
}

var (
	// The first argument of test(…), it.skip(…) or test.each(table)(…).
	titleArgument = regexp.MustCompile(`(?:\b[xf]?(?:it|test)(?:\.\w+)*|[)\x60])\s*\(\s*('(?:\\.|[^'\\\n])*'|"(?:\\.|[^"\\\n])*"|\x60(?:\\.|[^\x60\\])*\x60)`)
	placeholder   = regexp.MustCompile(`%[sdifjoOp#$]|\$\{[^}]*\}|\$[\w.#]+`)
	escaped       = regexp.MustCompile(`\\(.)`)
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
