package toolchain

import (
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
)

var (
	makeVariable  = regexp.MustCompile(`^\s*(?:(?:override|export|private) +)*([\w.-]+)\s*(?::{1,3}|[?+!])?=\s*([^#]*)`)
	makeDefine    = regexp.MustCompile(`^\s*(?:(?:override|export) +)*define +([\w.-]+)`)
	makeCondition = regexp.MustCompile(`^\s*(?:ifn?eq|ifn?def|else|endif)\b`)
	makeRule      = regexp.MustCompile(`^ *([^\s:=#][^:=]*)::?(.*)`)
	makeName      = regexp.MustCompile(`[\w./-]+`)
	// makeGlobal matches the lines that act on every rule.
	makeGlobal = regexp.MustCompile(`^ *(?:(?:(?:-|s)?include|export|unexport|undefine|SHELL|MAKEFLAGS|PATH|GOFLAGS|PYTEST_ADDOPTS)(?:$|[^\w.-])|` +
		`\.(?:SHELLFLAGS|IGNORE|ONESHELL|DEFAULT|RECIPEPREFIX|EXPORT_ALL_VARIABLES)|%\s*:|\$[({](?:eval|foreach|call)\b)`)
)

// A makefile is what a Makefile says, as far as its text shows that.
type makefile struct {
	// parts has the text of each target and variable, with the conditions that it stands under.
	parts map[string]string
	// values has the value of each variable.
	values map[string]string
	// recipes has the lines of each target, and of each "define".
	recipes map[string][]string
	// targets are in the order of the file.
	targets []string
	// global has the lines that act on every rule.
	global []string
}

func newMakefile() makefile {
	return makefile{parts: map[string]string{}, values: map[string]string{}, recipes: map[string][]string{}}
}

func parseMakefile(src []byte) makefile {
	p := makeParser{makefile: newMakefile(), texts: map[string][]string{}}
	for _, line := range significantLines(strings.NewReplacer("\\\n", " ", "\\\r\n", " ").Replace(string(src))) {
		p.read(line)
	}
	for name, lines := range p.texts {
		p.parts[name] = " " + strings.Join(lines, " ")
	}
	for _, name := range slices.Compact(slices.Sorted(slices.Values(p.phony))) {
		p.parts[name] += " (phony)" // Without that, a file of its name could stand for it.
	}
	return p.makefile
}

// A makeParser reads a Makefile line by line.
type makeParser struct {
	makefile
	// texts has the lines that make up each of the parts.
	texts map[string][]string
	phony []string
	// current has the targets, or the "define", that the next line of a recipe belongs to.
	current    []string
	conditions []string
	inDefine   bool
}

func (p *makeParser) read(line string) {
	rule := makeRule.FindStringSubmatch(line)
	variable := makeVariable.FindStringSubmatch(line)
	define := makeDefine.FindStringSubmatch(line)
	switch {
	case p.inDefine, strings.HasPrefix(line, "\t") && p.current != nil:
		p.inDefine = p.inDefine && strings.TrimSpace(line) != "endef"
		p.addToRecipes(line)
	case makeCondition.MatchString(line):
		p.conditions = nestedConditions(p.conditions, strings.TrimSpace(line))
		return
	case define != nil:
		p.current = define[1:]
		p.inDefine = true
	case variable != nil:
		p.current = nil
		p.values[variable[1]] = strings.TrimSpace(p.values[variable[1]] + " " + variable[2])
	case makeGlobal.MatchString(line) && !strings.HasPrefix(line, "%"):
		p.current = nil
	case rule != nil && rule[1] == ".PHONY":
		p.current = nil
		p.phony = append(p.phony, strings.Fields(rule[2])...)
	case rule != nil:
		p.current = strings.Fields(rule[1])
		p.targets = append(p.targets, p.current...)
		_, recipe, _ := strings.Cut(rule[2], ";")
		p.addToRecipes(recipe)
	}
	if makeGlobal.MatchString(line) && !p.inDefine {
		p.global = append(p.global, line)
		p.global = append(p.global, p.conditions...)
	}
	names := p.current
	if names == nil && variable != nil {
		names = variable[1:2]
	}
	isRecipe := p.inDefine || line[0] == '\t'
	if rule != nil && variable == nil && !isRecipe {
		line, _, _ = strings.Cut(rule[2], "#")
	}
	for _, name := range names {
		p.texts[name] = append(p.texts[name], strings.TrimSpace(strings.Join(p.conditions, " ")+" "+strings.TrimSpace(line)))
	}
}

func (p *makeParser) addToRecipes(line string) {
	for _, name := range p.current {
		p.recipes[name] = append(p.recipes[name], line)
	}
}

// nestedConditions returns the conditions that hold after a line that opens, turns or closes one.
func nestedConditions(conditions []string, line string) []string {
	last := len(conditions) - 1
	switch {
	case strings.HasPrefix(line, "if"):
		return append(conditions, line)
	case last < 0:
		return nil
	case strings.HasPrefix(line, "else"):
		return append(conditions[:last], conditions[last]+" "+line)
	}
	return conditions[:last]
}

// firstTarget returns the target that make builds when it is given none, or "".
func (m makefile) firstTarget() string {
	for _, target := range m.targets {
		if target[0] != '.' && !strings.Contains(target, "%") {
			return target
		}
	}
	return ""
}

// reach returns the targets and variables that some texts name, and all that those use.
func (m makefile) reach(texts []string) map[string]bool {
	var patterns []string
	for _, target := range m.targets {
		if strings.Contains(target, "%") {
			patterns = append(patterns, target)
		}
	}
	reached := map[string]bool{}
	asked := map[string]bool{}
	for queue := makeName.FindAllString(strings.Join(texts, " "), -1); len(queue) > 0; queue = queue[1:] {
		wanted := queue[0]
		if asked[wanted] {
			continue
		}
		asked[wanted] = true
		names := []string{wanted, "$(" + wanted + ")", "${" + wanted + "}"}
		for _, pattern := range patterns {
			if matches, _ := path.Match(strings.ReplaceAll(pattern, "%", "*"), wanted); matches {
				names = append(names, pattern)
			}
		}
		for _, name := range names {
			if text, known := m.parts[name]; known && !reached[name] {
				reached[name] = true
				queue = append(queue, makeName.FindAllString(text, -1)...)
			}
		}
	}
	return reached
}

// reachedBy returns the targets that the commands name, with the targets and variables that those use, each as "name: text".
func (m makefile) reachedBy(commands ...string) []string {
	var lines []string
	for _, name := range slices.Sorted(maps.Keys(m.reach(commands))) {
		lines = append(lines, name+": "+m.parts[name])
	}
	return lines
}
