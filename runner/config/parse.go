package config

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/goccy/go-yaml/ast"
	"github.com/goccy/go-yaml/parser"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const (
	// maxBytes is low because the parser's time grows with the square of a mapping's keys.
	maxBytes = 64 << 10
	maxDepth = 64
)

var (
	plainSigns  = strings.NewReplacer("\r\n", "\n", "\r", "\n", "\u00a0", " ", "\u3000", " ")
	plainMargin = strings.NewReplacer("\t", "  ", "*", "-", "+", "-", "•", "-")
	wideColon   = regexp.MustCompile(`(?m)^([ \t-]*[\w-]+)：`)
	wideList    = regexp.MustCompile(`(?m)^[ \t]*[\w-]+: +［.*］[ \t]*$`)
	margin      = regexp.MustCompile(`^[ \t]*(?:[*+•] )?`)
	bulleted    = regexp.MustCompile(`(?m):[ \t]*\n[ \t]*[*+•] `)
	opensBlock  = regexp.MustCompile(`[-:][ \t]+[|>][-+\d]*(?:[ \t]+#.*)?\s*$`)
	nested      = regexp.MustCompile(fmt.Sprintf(`(?:[\[{][^\]}]*?){%d}|(?:[-?][ \t]+){%[1]d}`, maxDepth))
)

// plainText returns a file's text without what editors and keyboards put in place of YAML's signs.
func plainText(src []byte) string {
	// The decoder replaces what it cannot read, and so never fails.
	src, _, _ = transform.Bytes(unicode.BOMOverride(unicode.UTF8.NewDecoder()), src)
	text := wideColon.ReplaceAllString(plainSigns.Replace(string(src)), "$1: ")
	return wideList.ReplaceAllStringFunc(text, strings.NewReplacer("［", "[", "］", "]", "，", ", ").Replace)
}

// parse also takes tabs for indentation and bullets for dashes, and reports whether it had to.
func parse(text string) (_ *ast.File, rewritten bool, _ error) {
	if nested.MatchString(text) {
		return nil, false, fmt.Errorf("it is nested more than %d deep", maxDepth)
	}
	file, err := parser.ParseBytes([]byte(text), 0)
	if err == nil && !bulleted.MatchString(text) {
		return file, false, nil
	}
	file, err = parser.ParseBytes([]byte(withPlainMargins(text)), 0)
	return file, true, err
}

// withPlainMargins writes each line's margin with spaces and dashes. The text of a block scalar, which may be a script, stays as it is.
func withPlainMargins(text string) string {
	var plain strings.Builder
	var block string // the indentation of the current block scalar
	opener := -1     // the width of the line that has just opened one
	for line := range strings.Lines(text) {
		if strings.TrimSpace(line) == "" {
			plain.WriteString(plainMargin.Replace(line))
			continue
		}
		indentation := indentationOf(line)
		width := len(plainMargin.Replace(indentation))
		if opener >= 0 && width > opener {
			block = indentation
		}
		opener = -1
		start := block
		if block == "" || !strings.HasPrefix(line, block) {
			block = ""
			start = margin.FindString(line)
		}
		line = plainMargin.Replace(start) + line[len(start):]
		if block == "" && opensBlock.MatchString(line) {
			opener = width
		}
		plain.WriteString(line)
	}
	return plain.String()
}

func indentationOf(line string) string { return line[:len(line)-len(strings.TrimLeft(line, " \t"))] }

// mixedIndentation returns the first line that is indented with a tab, if some indentation has spaces too, and else 0.
func mixedIndentation(text string) int {
	firstTab := 0
	spaces := false
	for i, line := range strings.Split(text, "\n") {
		if content := strings.TrimSpace(line); content == "" || content[0] == '#' {
			continue
		}
		indentation := indentationOf(line)
		spaces = spaces || strings.Contains(indentation, " ")
		if firstTab == 0 && strings.Contains(indentation, "\t") {
			firstTab = i + 1
		}
	}
	if !spaces {
		return 0
	}
	return firstTab
}
