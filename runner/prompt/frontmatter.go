package prompt

import (
	"errors"
	"regexp"
	"slices"
	"strings"

	"github.com/goccy/go-yaml"
	"github.com/goccy/go-yaml/ast"
	"github.com/goccy/go-yaml/parser"
	"golang.org/x/text/width"

	"github.com/loop/loop/runner/tool"
)

const maxFrontMatterBytes = 4 << 10 // This also bounds how deep the YAML parser goes.

var (
	margin      = regexp.MustCompile(`^\s*(?:[*+•–—] )?`)
	plainMargin = strings.NewReplacer("\t", "  ", "*", "-", "+", "-", "•", "-", "–", "-", "—", "-")
	keyOnly     = regexp.MustCompile(`^(\w+):(\S)`)
	use         = regexp.MustCompile(`^(?:([a-z\d][a-z\d.-]*)/)?([a-z][a-z\d-]*)$`)
)

// readFrontMatter reads the front matter, which may stand under a title, and returns the index of the first line after it.
func (r *reader) readFrontMatter() (next int) {
	isRule := func(line string) bool { return strings.TrimSpace(line) == "---" }
	from := slices.IndexFunc(r.lines, func(line string) bool {
		level, title := headingOf(line)
		return strings.TrimSpace(line) != "" && (level != 1 || slices.Contains(phases, title))
	})
	if from < 0 || !isRule(r.lines[from]) {
		r.findStrayUses()
		return 0
	}
	length := slices.IndexFunc(r.lines[from+1:], isRule)
	if length < 0 {
		r.fail(from+1, `the front matter never ends; close it with "---"`)
		return from + 1
	}
	var text strings.Builder
	for _, line := range r.lines[from+1 : from+1+length] {
		line = margin.ReplaceAllStringFunc(width.Fold.String(line), plainMargin.Replace)
		text.WriteString(keyOnly.ReplaceAllString(line, "$1: $2") + "\n")
	}
	if text.Len() > maxFrontMatterBytes {
		r.fail(from+1, "the front matter has more than %d KB; it only lists packs", maxFrontMatterBytes>>10)
	} else {
		r.readYAML(text.String(), from+1)
	}
	return from + length + 2
}

// findStrayUses refuses a list of packs that would pass for a remark.
func (r *reader) findStrayUses() {
	for i, line := range r.lines {
		if level, _ := headingOf(line); level == 2 || fence.MatchString(line) {
			return
		}
		if strings.HasPrefix(strings.ToLower(line), "uses:") {
			r.fail(i+1, `"uses:" belongs at the top of the file, between two lines of "---"`)
		}
	}
}

// readYAML reads the front matter's text, which begins below the given line.
func (r *reader) readYAML(text string, below int) {
	file, err := parser.ParseBytes([]byte(text), 0)
	if syntax, ok := errors.AsType[yaml.Error](err); ok {
		r.fail(below+syntax.GetToken().Position.Line, "this is not valid YAML: %s", syntax.GetMessage())
		return
	}
	if err != nil {
		r.fail(below, "this is not valid YAML: %v", err)
		return
	}
	lineOf := func(n ast.Node) int { return below + n.GetToken().Position.Line }
	for _, doc := range file.Docs {
		mapping, ok := doc.Body.(*ast.MappingNode)
		if !ok {
			if doc.Body != nil {
				r.fail(below+1, `the front matter is to list packs, as in "uses: [fs, web]"`)
			}
			continue
		}
		for _, pair := range mapping.Values {
			if key := pair.Key.GetToken().Value; !strings.EqualFold(key, "uses") {
				r.fail(lineOf(pair.Key), `unknown key %.40q; the front matter has only "uses"`, key)
			} else if list, ok := pair.Value.(*ast.SequenceNode); ok {
				for _, item := range list.Values {
					r.readUse(item, lineOf(item))
				}
			} else if pair.Value.Type() != ast.NullType {
				r.readUse(pair.Value, lineOf(pair.Value))
			}
		}
	}
}

func (r *reader) readUse(node ast.Node, line int) {
	var m []string
	if text, ok := node.(*ast.StringNode); ok {
		m = use.FindStringSubmatch(strings.ToLower(text.Value))
	}
	switch {
	case m == nil:
		r.fail(line, `uses: write a list of packs, each as "pack" or "vendor/pack", as in [fs, acme/kit]`)
	case m[2] == tool.AdhocPack || m[2] == tool.SearchPack:
		r.fail(line, "uses: the pack id %s is reserved, and every block has that pack; leave it out", m[2])
	default:
		r.Uses = append(r.Uses, Use{m[1], m[2], line})
	}
}
