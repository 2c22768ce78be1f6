package proof

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/loop/loop/runner/internal/toolchain"
	"github.com/loop/loop/runner/internal/toolchain/syntax"
)

// MayWeaken reports whether a change to a test file may make it prove less.
func MayWeaken(f File) bool {
	return Project{IsTest: func(string) bool { return true }}.weakeningIn(f) != ""
}

// weakening says how the source of tests may have come to prove less, or returns "". It does not
// if every old statement is still there, and nothing that is new acts on one. Comments and layout do not count.
func (p Project) weakening(file, before, after string, moved []string) string {
	if before == after {
		return ""
	}
	notation := toolchain.NotationOf(file)
	after = caseAttribute.ReplaceAllStringFunc(after, func(line string) string {
		if strings.Contains(before, strings.TrimSpace(line)) {
			return line
		}
		return ""
	})
	oldImports, old := splitImports(notation.Parse(before))
	imports, now := splitImports(notation.Parse(after))
	if name := reboundName(before, after, moved); name != "" {
		return name + " is imported as something else"
	}
	lost, gained := missingFrom(imports, oldImports), missingFrom(oldImports, imports)
	if lost != "" && gained != "" && len(moved) == 0 {
		return "it no longer imports " + short(lost)
	}
	return place{leeway: leeway{trustsRows: p.TrustsRows, setsAnyName: notation.SetsAnyName()}}.compare(syntax.Group{Items: old}, syntax.Group{Items: now})
}

var (
	importStatement = regexp.MustCompile(`^(?:import\b|from \S+ import\b|(?:pub )?use |using [\w. ]+;|package )`)
	importedNames   = regexp.MustCompile(`(?m)^from (\S+) import (\([^)]*\)|.*)|^import [^{\n]*\{([^}]*)\}\s*from\s*["']([^"']+)`)
	// importedPath matches an import of one name, in Java, Rust or JavaScript.
	importedPath = regexp.MustCompile(`(?m)^(?:import (?:static )?|use )([\w.:]+[.:])(\w+);|^import (?:\* as )?(\w+)\b.*from\s*["']([^"']+)`)
	// caseAttribute matches a row that stands above its test.
	caseAttribute = regexp.MustCompile(`(?m)^[ \t]*#?\[(?:case|test_case|TestCase|InlineData|DataRow)\(.*\]\s*?\n`)
	importedName  = regexp.MustCompile(`(\w+)(?: as (\w+))?`)
)

// splitImports returns the words of a file's imports, which are regrouped all the time, and its other statements.
func splitImports(all []syntax.Statement) (imports []string, others []syntax.Statement) {
	for _, s := range all {
		if !importStatement.MatchString(s.FirstLine) {
			others = append(others, s)
			continue
		}
		imports = append(imports, slices.DeleteFunc(slices.Clone(s.Words), isPunctuation)...)
	}
	return imports, others
}

func isPunctuation(word string) bool { return !syntax.IsIdentifier(word) && word[0] != '"' }

// missingFrom returns the first of some words that a list lacks, or "".
func missingFrom(list, words []string) string {
	for _, word := range words {
		if !slices.Contains(list, word) {
			return word
		}
	}
	return ""
}

// bindings returns what each imported name stands for.
func bindings(src string) map[string]string {
	bound := map[string]string{}
	for _, m := range importedNames.FindAllStringSubmatch(src, -1) {
		for _, name := range importedName.FindAllStringSubmatch(m[2]+m[3], -1) {
			bound[cmp.Or(name[2], name[1])] = m[1] + m[4] + " " + name[1]
		}
	}
	for _, m := range importedPath.FindAllStringSubmatch(src, -1) {
		if m[3] != "type" {
			bound[m[2]+m[3]] = m[1] + m[4] + " " + m[2] + m[3]
		}
	}
	return bound
}

// reboundName returns an imported name that stands for something else after a change, or "". One that has moved does not count.
func reboundName(before, after string, moved []string) string {
	was := bindings(before)
	is := bindings(after)
	for _, name := range slices.Sorted(maps.Keys(was)) {
		hasMoved := slices.Contains(moved, name) && strings.HasSuffix(is[name], " "+name)
		if is[name] != "" && is[name] != was[name] && !hasMoved {
			return name
		}
	}
	return ""
}

// compare says how a later version of a group may prove less, or returns "".
func (p place) compare(old, now syntax.Group) string {
	if slices.Equal(syntax.WordsOf(old.Items), syntax.WordsOf(now.Items)) {
		return ""
	}
	origins, gone := pair(old.Items, now.Items)
	if gone >= 0 {
		return "this is gone or changed: " + short(old.Items[gone].FirstLine)
	}
	var following []syntax.Statement
	var ownNames []string
	for i, s := range now.Items {
		if origins[i] >= 0 {
			following = append(following, s)
		}
	}
	for i, s := range now.Items {
		if origins[i] < 0 {
			if !p.allows(addition{Statement: s, old: old, isListed: now.IsList, following: following, ownNames: ownNames}) {
				return "this may act on a test that was there: " + short(s.FirstLine)
			}
			ownNames = append(ownNames, s.Assigns()...)
			continue
		}
		following = following[1:]
		if slices.Equal(s.Words, old.Items[origins[i]].Words) {
			continue
		}
		for k, group := range old.Items[origins[i]].Groups {
			if change := p.within(s, now.IsList, s.Groups[k], following).compare(group, s.Groups[k]); change != "" {
				return change
			}
		}
	}
	return ""
}

// pair finds each old statement among the later ones. It returns for each later one the index of its old version, or -1 if it is new.
// It also returns the index of an old one that has no later version, or -1. Only a statement with a block may change its place.
func pair(old, now []syntax.Statement) (origins []int, gone int) {
	origins = slices.Repeat([]int{-1}, len(now))
	find := func(from int, fits func(syntax.Statement) bool) int {
		for i := from; i < len(now); i++ {
			if origins[i] < 0 && fits(now[i]) {
				return i
			}
		}
		return -1
	}
	next := 0
	for i, s := range old {
		from := next
		if mayMove(s) {
			from = 0
		}
		at := find(from, func(later syntax.Statement) bool { return slices.Equal(s.Words, later.Words) })
		if at < 0 {
			at = find(from, func(later syntax.Statement) bool { return extends(later, s) })
		}
		if at < 0 && len(s.Groups) > 0 { // It has changed within, and a comparison will say where.
			at = find(from, func(later syntax.Statement) bool { return sameFrame(s, later) && s.FirstLine == later.FirstLine })
		}
		if at < 0 {
			return nil, i
		}
		origins[at] = i
		if !mayMove(s) {
			next = at + 1
		}
	}
	return origins, -1
}

func mayMove(s syntax.Statement) bool {
	return s.Declares() != "" || opensTest.MatchString(s.FirstLine)
}

func sameFrame(a, b syntax.Statement) bool {
	return slices.Equal(a.Outer, b.Outer) && len(a.Groups) == len(b.Groups)
}

// extends reports whether a statement has all the words of an older one, and more only between its brackets.
func extends(later, old syntax.Statement) bool {
	if !sameFrame(old, later) {
		return false
	}
	rest := old.Words
	for _, word := range later.Words {
		if len(rest) > 0 && word == rest[0] {
			rest = rest[1:]
		}
	}
	return len(rest) == 0
}

var (
	skipsCase = regexp.MustCompile(`(?i)^\W*(?:skip\w*|xfail|only|ignored?|disabled)["']?\s*[:=]`)
	jsonKey   = regexp.MustCompile(`^\s*"[^"]*":`)
)

// onlyGainsLines reports whether data has all its old lines, in order. A line may gain a comma, as the last of a list does.
// A new line may not switch a case off, or give an old key a second value.
func onlyGainsLines(before, after string) bool {
	rest := slices.Collect(strings.Lines(before))
	lastKey := ""
	for line := range strings.Lines(after) {
		key := jsonKey.FindString(line)
		if len(rest) > 0 && strings.TrimRight(line, ",\r\n") == strings.TrimRight(rest[0], ",\r\n") {
			rest = rest[1:]
		} else if skipsCase.MatchString(line) || key != "" && key == lastKey {
			return false
		}
		lastKey = key
	}
	return len(rest) == 0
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
