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

// A line has the same key as any other that differs from it only in layout.
type line struct{ text, key string }

var (
	opensBlock = regexp.MustCompile(`^[\pL_@]` +
		`|^\s*(?:(?:async |pub )*(?:def|fn|class|mod) |(?:it|test|describe|t\.Run)(?:\.\w+)*\(|Scenario|Example|Rule:|Background:)` +
		`|^\s*(?:func test|(?:it|test|describe|context|specify) ["'A-Z].* do\b|(?:public|private|protected|internal) .*[({]\s*$)`)
	// An annotation or an attribute begins the declaration that follows it.
	annotation = regexp.MustCompile(`^(?:@[A-Z]|\[[A-Z]\w*(?:\]|\(.*\)\])$)`)
	onlyCloses = regexp.MustCompile(`^(?:[\s})\];,]*|end)$`)
	// Imports are regrouped all the time. What counts is that the same modules are still imported.
	imports = regexp.MustCompile(`^(?:from (\S+) import\b|import\b.*?["']([^"']+)["'];?$|import (?:static )?(\S+)$` +
		`|using (?:static )?([\w.]+);$|use (\w+)` +
		`|(?:\w+ |\. )?"([\w./-]+)"$|import \($|package \w+$)`)
	dataRow       = regexp.MustCompile(`^[{(\[]$|^\||^[{(\["'].*,$|^[^=]*,$`)
	literal       = regexp.MustCompile(`"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|` + "`[^`]*`")
	evades        = regexp.MustCompile(`\b(?:return|continue|break|goto|recover|[sS]kip\w*|xfail|only|[eE]xit)\b|/\*|["'` + "`]")
	assignsMember = regexp.MustCompile(`^[\w.]+\.\w+ ?=[^=]`)
	definition    = regexp.MustCompile(`^(?:async )?(?:def|func|function) (\w+)|^(?:const |let |var )?(\w+) ?=[^=]`)
	spaces        = strings.NewReplacer(" ", "", "\t", "", "\r", "")
	importedNames = regexp.MustCompile(`(?m)^from (\S+) import (\([^)]*\)|.*)|^import [^{\n]*\{([^}]*)\}\s*from\s*["']([^"']+)`)
	importedName  = regexp.MustCompile(`(\w+)(?: as (\w+))?`)
)

// keyOf returns a line without its layout. The spaces and commas within a literal are kept.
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

// blocksOf splits a test file into its declarations, and lists the modules that it imports.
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
		isComment := toolchain.IsComment(trimmed)
		isFiller := isComment || trimmed == ""
		annotated = isAnnotation || annotated && isFiller
		if !isComment && !onlyCloses.MatchString(trimmed) {
			last := &blocks[len(blocks)-1]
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
		if module != "" && !slices.Contains(modules, module) {
			return "it no longer imports " + short(module)
		}
	}
	if name := reboundName(before, after); name != "" {
		return name + " is imported as something else"
	}
	if joined(old) == joined(now) {
		return ""
	}
	isOld := make([]bool, len(now))
	for _, b := range old {
		if change := b.findIn(now, isOld); change != "" {
			return change
		}
	}
	inNewClass := false
	for i, b := range now {
		if !b.nested {
			inNewClass = !isOld[i] && strings.HasPrefix(b.first(), "class ")
		}
		if !isOld[i] && !inNewClass && b.mayOverride(before) {
			return "this may override what was there: " + short(b.first())
		}
	}
	return ""
}

// reboundName returns an imported name that stands for something else after a change, or "".
func reboundName(before, after string) string {
	was := bindings(before)
	is := bindings(after)
	for _, name := range slices.Sorted(maps.Keys(was)) {
		if is[name] != "" && is[name] != was[name] {
			return name
		}
	}
	return ""
}

// findIn marks as taken the first of the later blocks that keeps all of b. If there is none, it says what has changed.
func (b block) findIn(later []block, taken []bool) string {
	change := "this is gone or changed: " + short(b.first())
	for i := range later {
		if taken[i] || later[i].head != b.head {
			continue
		}
		change = b.changeIn(later[i])
		if change == "" {
			taken[i] = true
			break
		}
	}
	return change
}

// mayOverride reports whether a new block may act on the tests that a file had before.
func (b block) mayOverride(before string) bool {
	return toolchain.OverridesTests(b.first()) || assignsMember.MatchString(b.first()) || b.redefines(before)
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

func (b block) first() string {
	if len(b.lines) == 0 {
		return ""
	}
	return b.lines[0].text
}

// joined returns the text of blocks without what a formatter may add, drop or move.
func joined(blocks []block) string {
	var all strings.Builder
	for _, b := range blocks {
		for _, l := range b.lines {
			all.WriteString(l.key)
		}
	}
	return strings.NewReplacer(",", "", ")", "", "}", "", "]", "").Replace(all.String())
}

// changeIn says how a block's later version differs. It returns "" if that has all of the block,
// with nothing new before its last line but rows of data.
func (b block) changeIn(later block) string {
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
