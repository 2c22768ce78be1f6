package toolchain

import (
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
)

const makefileNames = "{Makefile,makefile,GNUmakefile}"

// makefiles stands for make and the task runners like it, which any language may use.
var makefiles = language{
	variables: "MAKEFLAGS",
	commands: commands{
		programs: "make gmake just task",
		scripts:  "make ..., gmake ..., just ..., task ...",
		valued:   "make -C --directory, gmake -C --directory, just -d --working-directory, task -d --dir",
	},
	detect:      detectMake,
	launchWords: "make",
	needs:       "make,gmake:Makefile,makefile,GNUmakefile",
	lacksEntry:  lacksTarget,
	settings: []settingsFile{
		{"**/{justfile,Justfile,Taskfile.yml,Taskfile.yaml}", wholeFile},
		{"**/{Makefile,makefile,GNUmakefile,*.mk}", makeSettings},
	},
}

var (
	makeVariable  = regexp.MustCompile(`^\s*(?:(?:override|export|private) +)*([\w.-]+)\s*(?::{1,3}|[?+!])?=\s*([^#]*)`)
	makeDefine    = regexp.MustCompile(`^\s*(?:(?:override|export) +)*define +([\w.-]+)`)
	makeCondition = regexp.MustCompile(`^\s*(?:ifn?eq|ifn?def|else|endif)\b`)
	makeRule      = regexp.MustCompile(`^ *([^\s:=#][^:=]*)::?(.*)`)
	makeName      = regexp.MustCompile(`[\w./-]+`)
	// These act on every rule.
	makeGlobal = regexp.MustCompile(`^ *(?:(?:(?:-|s)?include|export|unexport|undefine|SHELL|MAKEFLAGS|PATH|GOFLAGS|PYTEST_ADDOPTS)(?:$|[^\w.-])|` +
		`\.(?:SHELLFLAGS|IGNORE|ONESHELL|DEFAULT|RECIPEPREFIX|EXPORT_ALL_VARIABLES)|%\s*:|\$[({](?:eval|foreach|call)\b)`)
)

// A makefile is what a Makefile says, as far as its text shows that.
type makefile struct {
	parts   map[string]string   // the text of each target and variable, with the conditions that it stands under
	values  map[string]string   // of the variables
	recipes map[string][]string // of the targets, and the lines of each "define"
	targets []string            // in order
	global  []string            // the lines that act on every rule
}

func newMakefile() makefile {
	return makefile{parts: map[string]string{}, values: map[string]string{}, recipes: map[string][]string{}}
}

func parseMakefile(src []byte) makefile {
	m := newMakefile()
	texts := map[string][]string{}
	var current, phony, conditions []string
	inDefine := false
	for _, text := range significantLines(strings.NewReplacer("\\\n", " ", "\\\r\n", " ").Replace(string(src))) {
		under := strings.Join(conditions, " ")
		rule := makeRule.FindStringSubmatch(text)
		variable := makeVariable.FindStringSubmatch(text)
		define := makeDefine.FindStringSubmatch(text)
		names := current
		switch {
		case inDefine, strings.HasPrefix(text, "\t") && current != nil:
			inDefine = inDefine && strings.TrimSpace(text) != "endef"
			for _, name := range current {
				m.recipes[name] = append(m.recipes[name], text)
			}
		case makeCondition.MatchString(text):
			conditions = nestedConditions(conditions, strings.TrimSpace(text))
			continue
		case define != nil:
			current, names = define[1:], define[1:]
			inDefine = true
		case variable != nil:
			current, names = nil, variable[1:2]
			m.values[variable[1]] = strings.TrimSpace(m.values[variable[1]] + " " + variable[2])
		case makeGlobal.MatchString(text) && !strings.HasPrefix(text, "%"):
			current, names = nil, nil
		case rule != nil && rule[1] == ".PHONY":
			phony = append(phony, strings.Fields(rule[2])...)
			current, names = nil, nil
		case rule != nil:
			current = strings.Fields(rule[1])
			names = current
			m.targets = append(m.targets, current...)
			_, recipe, _ := strings.Cut(rule[2], ";")
			for _, name := range current {
				m.recipes[name] = append(m.recipes[name], recipe)
			}
		}
		if makeGlobal.MatchString(text) && !inDefine {
			m.global = append(m.global, text)
			m.global = append(m.global, conditions...)
		}
		if rule != nil && variable == nil && !inDefine && text[0] != '\t' {
			text, _, _ = strings.Cut(rule[2], "#")
		}
		for _, name := range names {
			texts[name] = append(texts[name], strings.TrimSpace(under+" "+strings.TrimSpace(text)))
		}
	}
	for name, lines := range texts {
		m.parts[name] = " " + strings.Join(lines, " ")
	}
	for _, name := range slices.Compact(slices.Sorted(slices.Values(phony))) {
		m.parts[name] += " (phony)" // Without that, a file of its name could stand for it.
	}
	return m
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
	reached, asked := map[string]bool{}, map[string]bool{}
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

func (f folder) makefile() makefile {
	return parseMakefile([]byte(f.read(f.find(makefileNames)...)))
}

func detectMake(f folder) part {
	m := f.makefile()
	reach := func(target string) []string {
		if !slices.Contains(m.targets, target) {
			return nil
		}
		return m.reachedBy(target)
	}
	p := part{commands: map[purpose]string{}, reach: reach}
	for purpose, target := range checksAmong(reach) {
		p.commands[purpose] = "make " + target
	}
	if slices.Contains(m.targets, "test") {
		p.commands[forTests] = "make test"
	}
	for _, target := range []string{"format", "fmt"} {
		if isFormatScript(reach(target)) {
			p.formatters = []Formatter{{Command: "make " + target}}
			break
		}
	}
	return p
}

// lacksTarget can tell only of a plain call, and of a Makefile that has nothing which may bring in more targets.
func lacksTarget(f folder, args []string) string {
	m := f.makefile()
	if len(args) != 2 || strings.ContainsAny(args[1], "-=") || len(m.global) > 0 || len(m.reach(args[1:])) > 0 {
		return ""
	}
	return "the target " + args[1]
}

func makeSettings(commands []string, src []byte) []string {
	m := parseMakefile(src)
	if slices.Contains(commands, "make") && len(m.targets) > 0 {
		m.parts["make"] = m.firstTarget()
	}
	return append(m.reachedBy(slices.Concat([]string{"test"}, commands, m.global)...), m.global...)
}
