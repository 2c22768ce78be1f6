package proof

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/loop/loop/runner/internal/toolchain"
)

// A block is a declaration of a test file in any language, from its first line up to the next one's.
type block struct {
	head   string
	nested bool
	lines  []line
}

type line struct{ text, key string }

var (
	opensBlock = regexp.MustCompile(`^[\pL_@]|^\s*(?:(?:async |pub )*(?:def|fn|class|mod) |(?:it|test|describe|t\.Run)(?:\.\w+)*\(|Scenario|Example|Rule:|Background:)` +
		`|^\s*(?:func test|(?:it|test|describe|context|specify) ["'A-Z].* do\b|(?:public|private|protected|internal) .*[({]\s*$)`)
	// An annotation or an attribute begins the declaration that follows it.
	annotation = regexp.MustCompile(`^(?:@[A-Z]|\[[A-Z]\w*(?:\]|\(.*\)\])$)`)
	onlyCloses = regexp.MustCompile(`^(?:[\s})\];,]*|end)$`)
	// Imports are regrouped all the time. What counts is that the same modules are still imported.
	imports       = regexp.MustCompile(`^(?:from (\S+) import\b|import\b.*?["']([^"']+)["'];?$|import (?:static )?(\S+)$|using (?:static )?([\w.]+);$|use (\w+)|(?:\w+ |\. )?"([\w./-]+)"$|import \($|package \w+$)`)
	dataRow       = regexp.MustCompile(`^[{(\[]$|^\||^[{(\["'].*,$|^[^=]*,$`)
	literal       = regexp.MustCompile(`"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|` + "`[^`]*`")
	evades        = regexp.MustCompile(`\b(?:return|continue|break|goto|recover|[sS]kip\w*|xfail|only|[eE]xit)\b|/\*|["'` + "`]")
	assignsMember = regexp.MustCompile(`^[\w.]+\.\w+ ?=[^=]`)
	definition    = regexp.MustCompile(`^(?:async )?(?:def|func|function) (\w+)|^(?:const |let |var )?(\w+) ?=[^=]`)
	spaces        = strings.NewReplacer(" ", "", "\t", "", "\r", "")
	importedNames = regexp.MustCompile(`(?m)^from (\S+) import (\([^)]*\)|.*)|^import [^{\n]*\{([^}]*)\}\s*from\s*["']([^"']+)`)
	importedName  = regexp.MustCompile(`(\w+)(?: as (\w+))?`)
)

// keyOf is the same for two lines that differ only in layout. What a literal holds is no layout.
func keyOf(text string) string {
	sealed := literal.ReplaceAllStringFunc(text, func(l string) string { return fmt.Sprintf(`"%x"`, l[1:len(l)-1]) })
	return strings.TrimRight(spaces.Replace(sealed), ",;")
}

// bindings returns what each imported name stands for.
func bindings(src string) map[string]string {
	bound := map[string]string{}
	for _, m := range importedNames.FindAllStringSubmatch(src, -1) {
		for _, name := range importedName.FindAllStringSubmatch(m[2]+m[3], -1) {
			bound[cmp.Or(name[2], name[1])] = m[1] + m[4] + " " + name[1]
		}
	}
	return bound
}

func blocksOf(src string) (blocks []block, modules []string) {
	blocks = []block{{}}
	annotated := false
	for text := range strings.Lines(src) {
		trimmed := strings.TrimSpace(text)
		if m := imports.FindStringSubmatch(trimmed); m != nil {
			modules = append(modules, strings.Join(m[1:], ""))
			continue
		}
		l := line{trimmed, keyOf(trimmed)}
		isAnnotation := annotation.MatchString(trimmed)
		if !annotated && (isAnnotation || opensBlock.MatchString(text)) {
			blocks = append(blocks, block{head: l.key, nested: text[0] == ' ' || text[0] == '\t'})
		}
		annotated = isAnnotation || annotated && (trimmed == "" || toolchain.IsComment(trimmed))
		if last := &blocks[len(blocks)-1]; !toolchain.IsComment(trimmed) && !onlyCloses.MatchString(trimmed) {
			last.lines = append(last.lines, l)
		}
	}
	return blocks, modules
}

// MayWeaken reports whether a later version of a test file may prove less than an earlier one.
func MayWeaken(before, after []byte) bool { return weakening(string(before), string(after)) != "" }

// weakening says how a test file may have come to prove less, or returns "". New tests, new
// rows of a table, checks at the end of a test, comments and formatting cannot do that.
func weakening(before, after string) string {
	old, oldModules := blocksOf(before)
	now, modules := blocksOf(after)
	for _, module := range oldModules {
		if !slices.Contains(modules, module) && module != "" {
			return "it no longer imports " + short(module)
		}
	}
	was := bindings(before)
	is := bindings(after)
	for _, name := range slices.Sorted(maps.Keys(was)) {
		if is[name] != "" && is[name] != was[name] {
			return name + " is imported as something else"
		}
	}
	if joined(old) == joined(now) {
		return ""
	}
	taken := make([]bool, len(now))
	for _, b := range old {
		fault := "this is gone or changed: " + short(b.first())
		for i := range now {
			if !taken[i] && now[i].head == b.head && fault != "" {
				fault = b.within(now[i])
				taken[i] = fault == ""
			}
		}
		if fault != "" {
			return fault
		}
	}
	inNewClass := false
	for i, b := range now {
		if !b.nested {
			inNewClass = !taken[i] && strings.HasPrefix(b.first(), "class ")
		}
		overrides := toolchain.OverridesTests(b.first()) || assignsMember.MatchString(b.first())
		if !taken[i] && !inNewClass && (overrides || b.redefines(before)) {
			return "this may override what was there: " + short(b.first())
		}
	}
	return ""
}

// redefines reports whether a block defines a name that a file declares or calls already.
func (b block) redefines(src string) bool {
	m := definition.FindStringSubmatch(b.first())
	if m == nil {
		return false
	}
	found, _ := regexp.MatchString(`[^\w.]`+m[1]+m[2]+`\(`, src)
	return found
}

func (b block) first() string { return append(b.lines, line{})[0].text }

func joined(blocks []block) string {
	var all strings.Builder
	for _, b := range blocks {
		for _, l := range b.lines {
			all.WriteString(l.key)
		}
	}
	return strings.NewReplacer(",", "", ")", "", "}", "", "]", "").Replace(all.String())
}

// within returns "" if all of b is in its later version, with nothing before its last line but rows of data.
func (b block) within(later block) string {
	rest := b.lines
	for _, l := range later.lines {
		switch {
		case len(rest) == 0:
			return ""
		case l.key == rest[0].key:
			rest = rest[1:]
		case !slices.ContainsFunc(later.lines, func(l line) bool { return l.key == rest[0].key }):
			return "this is gone or changed: " + short(rest[0].text)
		case !dataRow.MatchString(l.text) || evades.MatchString(literal.ReplaceAllString(l.text, "")):
			return "this is put into a test that was there: " + short(l.text)
		}
	}
	if len(rest) > 0 {
		return "this is gone or changed: " + short(rest[0].text)
	}
	return ""
}

var (
	gherkinTags  = regexp.MustCompile(`(?m)^\s*(?:@|Feature:).*`)
	gherkinBlock = regexp.MustCompile(`(?m)^\s*(?:Scenario|Example:|Rule:|Background:)`)
)

// provingScenarios returns a feature without what proves nothing: its head, its tags and its skeletons.
// A tag that keeps a scenario from running shows in the inventory.
func provingScenarios(src string) string {
	blocks := strings.Split(gherkinBlock.ReplaceAllString(gherkinTags.ReplaceAllString(src, ""), "\x00$0"), "\x00")
	return strings.Join(slices.DeleteFunc(blocks[1:], func(b string) bool { return strings.Contains(b, toolchain.ScenarioGuard) }), "")
}
