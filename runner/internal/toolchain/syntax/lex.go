// Package syntax reads source code without its comments and its layout, as words and as nested statements.
//
// It is no parser: it knows strings, comments, brackets and indentation, and accepts any text. It must not know what a test is.
package syntax

import (
	"regexp"
	"strings"
	"sync"
)

// A Notation is how a family of languages writes comments, strings and blocks.
type Notation struct {
	// pattern matches one word. Its first group is set for a comment.
	pattern func() *regexp.Regexp
	// indented says that a line is a statement, and that indentation makes blocks.
	indented bool
	// ignoresBrackets is for languages in which brackets need not pair up.
	ignoresBrackets bool
	// anyQuote says that single and double quotes mean the same.
	anyQuote bool
	// optionalSemicolons says that the end of a line does as well as a semicolon.
	optionalSemicolons bool
	// hidesInComments matches a source in which what looks like a comment may be more. None is left out of such a source.
	hidesInComments  *regexp.Regexp
	hasDocstrings    bool
	hasRegexLiterals bool
}

const (
	slashComment  = `//.*|/\*(?s:.*?)\*/`
	exampleOutput = `//\s*(?i:(?:unordered )?output):.*(?:\n[ \t]*//.*)*`
	doubleQuoted  = `"(?:\\(?s:.)|[^"\\\n])*"`
	singleQuoted  = `'(?:\\(?s:.)|[^'\\\n])*'`
	tripleQuoted  = `"""(?s:\\.|.)*?"""`
	// A character must not be taken for the start of a string where a lone quote begins a lifetime, as in Rust.
	character = `'(?:\\[^'\n]*'?|[^'\\\n])'`
	plainWord = `[\pL\pN_$]+|[=!<>:+*/%&|^-]=+|=>|->|&&|\|\||\+\+|--|::|\\\r?\n|\S`
)

func words(comment string, others ...string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile("(" + comment + ")|" + strings.Join(others, "|")) })
}

// The notations.
var (
	// Braces is that of C, Java, Rust and their kin.
	Braces = &Notation{pattern: words(slashComment, tripleQuoted, `\br#"(?s:.*?)"#`, `"(?s:\\.|[^"\\])*"`, character, plainWord)}
	Go     = &Notation{
		pattern:            words(exampleOutput+"|"+slashComment, "`[^`]*`", doubleQuoted, character, plainWord),
		optionalSemicolons: true, hidesInComments: regexp.MustCompile(`(?m)^import "C"`),
	}
	// JavaScript has "://" as a word, since an address in markup is not quoted.
	JavaScript = &Notation{
		pattern:  words(slashComment, "`(?s:\\\\.|[^`\\\\])*`", doubleQuoted, singleQuoted, `://`, plainWord),
		anyQuote: true, optionalSemicolons: true, hasRegexLiterals: true,
	}
	Python = &Notation{
		pattern:  words(`#.*`, `[rR]?`+tripleQuoted, `[rR]?'''(?s:\\.|.)*?'''`, doubleQuoted, singleQuoted, plainWord),
		indented: true, anyQuote: true, hasDocstrings: true,
	}
	// Lines is that of shell, Ruby and Gherkin, and does for any language that is not known.
	Lines = &Notation{
		pattern:  words(`#+(?:[ \t].*|\r?(?m:$))`, `\\\r?\n`, `(?:`+doubleQuoted+`|`+singleQuoted+`|[^\s,;])+`, `\S`),
		indented: true, ignoresBrackets: true, hidesInComments: regexp.MustCompile(`<<[-~]?['"]?[A-Za-z]`),
	}
)

// Indentation is written as a pair of brackets.
const (
	Indent = "⇥"
	dedent = "⇤"
)

type role int

const (
	plain role = iota
	opens
	closes
)

// A token is a word, with where it stands in the source.
type token struct {
	text       string
	role       role
	start, end int
	beginsLine bool
}

// directive matches the comments that tell a compiler what to do, or a Go example what to print.
var directive = regexp.MustCompile(`^(?://go:(?:embed|linkname)|#!/|` + exampleOutput + `)`)

// SetsAnyName reports whether an assignment makes a variable where there is none, so that it needs no declaration.
func (n *Notation) SetsAnyName() bool { return n.indented }

// lex returns the words of a source, without its comments.
func (n *Notation) lex(src string) []token {
	var tokens []token
	beginsLine := true
	keepsComments := n.hidesInComments != nil && n.hidesInComments.MatchString(src)
	for done := 0; ; {
		at := n.pattern().FindStringSubmatchIndex(src[done:])
		if at == nil {
			break
		}
		start, end := done+at[0], done+at[1]
		beginsLine = beginsLine || strings.Contains(src[done:start], "\n")
		isComment := at[2] >= 0 && !keepsComments && !directive.MatchString(src[start:end])
		if n.hasRegexLiterals && src[start] == '/' && !isComment && expectsValue(tokens) {
			end = max(end, start+len(regexLiteral.FindString(src[start:])))
		}
		done = end
		t := n.token(strings.ReplaceAll(src[start:end], "\r\n", "\n"))
		if isComment || t.text == "\\\n" || t.text == "\ufeff" {
			continue
		}
		t.start = start
		t.end = end
		t.beginsLine = beginsLine
		tokens = append(tokens, t)
		beginsLine = false
	}
	if n.indented {
		return n.markBlocks(src, tokens)
	}
	return tokens
}

var (
	regexLiteral  = regexp.MustCompile(`^/(?:\\.|\[(?:\\.|[^\]\n])*\]|[^/\n\\\[])+/`)
	precedesValue = regexp.MustCompile(`^(?:[=(,:!?\[]|&&|\|\||=>|return)$`)
)

// expectsValue reports whether a slash after some tokens cannot be a division.
func expectsValue(tokens []token) bool {
	return len(tokens) > 0 && precedesValue.MatchString(tokens[len(tokens)-1].text)
}

func (n *Notation) token(text string) token {
	t := token{text: text}
	switch {
	case n.anyQuote && len(text) > 1 && strings.ContainsAny(text[:1], `"'`):
		t.text = `"` + unescapeQuotes(text[1:len(text)-1]) + `"`
	case n.ignoresBrackets:
	case text == "(" || text == "[" || text == "{":
		t.role = opens
	case text == ")" || text == "]" || text == "}":
		t.role = closes
	}
	return t
}

var unescapeQuotes = strings.NewReplacer(`\\`, `\\`, `\'`, `'`, `\"`, `"`).Replace

// markBlocks puts brackets around each indented block, and leaves of a docstring only its doctests.
func (n *Notation) markBlocks(src string, tokens []token) []token {
	var marked []token
	levels := []int{0}
	depth := 0
	closeDownTo := func(level int) {
		for ; level < levels[len(levels)-1]; levels = levels[:len(levels)-1] {
			end := marked[len(marked)-1].end
			marked = append(marked, token{text: dedent, role: closes, start: end, end: end})
		}
	}
	for i, t := range tokens {
		if t.beginsLine && depth == 0 {
			standsAlone := i+1 == len(tokens) || tokens[i+1].beginsLine
			if n.hasDocstrings && standsAlone && docstring.MatchString(src[t.start:t.end]) {
				t.text = strings.Join(strings.Fields(strings.Join(doctest.FindAllString(t.text, -1), " ")), " ")
			}
			if t.text == "" {
				continue
			}
			level := len(strings.TrimPrefix(src[strings.LastIndexByte(src[:t.start], '\n')+1:t.start], "\ufeff"))
			closeDownTo(level)
			if level > levels[len(levels)-1] {
				levels = append(levels, level)
				marked = append(marked, token{text: Indent, role: opens, start: t.start, end: t.start})
			}
		}
		switch t.role {
		case opens:
			depth++
		case closes:
			depth = max(0, depth-1)
		case plain:
		}
		marked = append(marked, t)
	}
	closeDownTo(0)
	return marked
}

var docstring = regexp.MustCompile(`^[rR]?(?:"""|''')`)

var doctest = regexp.MustCompile(`>>> .*(?:\n[ \t]*[^\s"].*)*`)
