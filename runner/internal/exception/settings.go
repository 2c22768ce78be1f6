package exception

import (
	"encoding/json"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/loop/loop/runner/internal/lazy"
)

// A reader returns the lines of a file that have a say in how tests run.
type reader func(p Project, src []byte) []string

var readers = []struct {
	glob string
	read reader
}{
	{"**/{conftest.py,pytest.ini,.pytest.ini,pytest.toml,tox.ini,noxfile.py,sitecustomize.py,usercustomize.py,*.pth,pytest.py,pytest/__init__.py,_pytest/**}", whole},
	{"**/{jest.config.*,jest.setup.*,vitest.{config,setup,workspace}.*,vite.config.*,setupTests.*,babel.config.*,.babelrc,.mocharc.*,.npmrc,__mocks__/**}", whole},
	{"{loop.yaml,.loop/**,**/go.work,**/.cargo/config{,.toml},**/{justfile,Justfile,Taskfile.yml,Taskfile.yaml}}", whole},
	{"**/{Makefile,makefile,GNUmakefile,*.mk}", makefile},
	{"**/package.json", packageJSON},
	{"**/{pyproject.toml,setup.cfg}", sections(`pytest`, `^(?:tool\.)?pytest(?:\.|\s*=\s*\{\s*ini)`)},
	{"**/Cargo.toml", sections(`^\[+(?:test|profile\.test|patch)\b`, `^(?:test|doctest|harness|autotests|default-members)\s*=`)},
	{"**/go.mod", matching(`(?m)^.*=>.*`)},
	{"**/*.go", matching(`(?m)^//(?:go:build| \+build) .*|^func TestMain\((?s:.*?)(?:^\}|\}\s*\z)`)},
}

func settingsOf(file string) reader {
	if strings.Contains("/"+file, "/testdata/") || strings.Contains("/"+file, "/vendor/") {
		return nil
	}
	for _, r := range readers {
		if doublestar.MatchUnvalidated(r.glob, path.Clean(file)) {
			return r.read
		}
	}
	return nil
}

var buildTag = lazy.Compile(`^//(?:go:build| \+build) `)

func whole(_ Project, src []byte) []string {
	var lines []string
	for text := range strings.Lines(string(src)) {
		if text = strings.TrimRight(text, " \t\r\n"); text != "" && (!comment.MatchString(strings.TrimSpace(text)) || buildTag.MatchString(text)) {
			lines = append(lines, text)
		}
	}
	return lines
}

func matching(pattern string) reader {
	re := lazy.Compile(pattern)
	return func(p Project, src []byte) []string {
		return whole(p, []byte(strings.Join(re.FindAllString(string(src), -1), "\n")))
	}
}

// sections reads TOML and INI: the sections with a head, and certain keys anywhere.
func sections(head, key string) reader {
	heads, keys := lazy.Compile(head), lazy.Compile(key)
	return func(p Project, src []byte) []string {
		inside := false
		return slices.DeleteFunc(whole(p, src), func(text string) bool {
			if strings.HasPrefix(text, "[") {
				inside = heads.MatchString(text)
			}
			return !inside && !keys.MatchString(text)
		})
	}
}

var word = lazy.Compile(`[\w:./%-]+`)

// closure returns what the test commands name, and all that this names in turn.
func (p Project) closure(parts map[string]string, kin func(name string) []string) []string {
	var lines []string
	seen := map[string]bool{}
	for queue := append(word.FindAllString(strings.Join(p.Commands, " "), -1), "test"); len(queue) > 0; queue = queue[1:] {
		for _, name := range kin(queue[0]) {
			if text, known := parts[name]; known && !seen[name] {
				seen[name], lines, queue = true, append(lines, name+": "+text), append(queue, word.FindAllString(text, -1)...)
			}
		}
	}
	slices.Sort(lines)
	return lines
}

var replacedRunner = lazy.Compile(`^(?:file|link|npm|git\S*):`)

func packageJSON(p Project, src []byte) []string {
	var manifest struct {
		Scripts, Dependencies, DevDependencies map[string]string
		Jest, Mocha, Config                    any // the runner's own shapes
	}
	if json.Unmarshal(src, &manifest) != nil {
		return whole(p, src)
	}
	lines := p.closure(manifest.Scripts, func(name string) []string { return []string{name, "pre" + name, "post" + name} })
	if settings, _ := json.Marshal([]any{manifest.Jest, manifest.Mocha, manifest.Config}); string(settings) != "[null,null,null]" {
		lines = append(lines, string(settings))
	}
	for _, runner := range []string{"jest", "mocha", "vitest"} {
		if source := manifest.Dependencies[runner] + manifest.DevDependencies[runner]; replacedRunner.MatchString(source) {
			lines = append(lines, runner+" from "+source)
		}
	}
	return lines
}

var (
	makeVariable = lazy.Compile(`^(?:override )?([\w.]+)\s*(?:::?|[?+!])?=`)
	makeRule     = lazy.Compile(`^([^\s:=#][^:=]*)::?(.*)`)
	// These act on every rule.
	makeGlobal = lazy.Compile(`^(?:-?include|export|unexport|ifn?eq|ifn?def|else|define|SHELL|MAKEFLAGS|PATH|\.SHELLFLAGS|\.IGNORE|\.ONESHELL|\.DEFAULT|\.RECIPEPREFIX|%)`)
)

// makefile returns the test targets, with the targets and variables that they use.
func makefile(p Project, src []byte) []string {
	var global, current, phony []string
	parts := map[string]string{}
	for _, text := range whole(p, []byte(strings.ReplaceAll(string(src), "\\\n", " "))) {
		rule := makeRule.FindStringSubmatch(text)
		switch variable := makeVariable.FindStringSubmatch(text); {
		case strings.HasPrefix(text, "\t"):
		case makeGlobal.MatchString(text):
			global, current = append(global, text), nil
		case variable != nil:
			current = variable[1:]
		case rule != nil && rule[1] == ".PHONY":
			phony, current = append(phony, strings.Fields(rule[2])...), nil
		case rule != nil:
			if current, text = strings.Fields(rule[1]), strings.Split(rule[2], "#")[0]; parts["make"] == "" && slices.Contains(p.Commands, "make") {
				parts["make"] = rule[1] // the default target
			}
		}
		for _, name := range current {
			parts[name] += " " + strings.TrimSpace(text)
		}
	}
	for name := range maps.Keys(parts) {
		if slices.Contains(phony, name) { // or a file of its name could stand for it
			parts[name] += " (phony)"
		}
	}
	return append(p.closure(parts, func(name string) []string { return []string{name} }), global...)
}
