package agent

import (
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/loop/loop/runner/internal/agent/policy"
	"github.com/loop/loop/runner/internal/sys/sandbox"
)

// settingFor returns the line of loop.yaml that would lift a denial, or "" if there is none.
func (g *guard) settingFor(d *policy.Denial) string {
	switch {
	case d.Folder != "" && !g.permissions.sandbox.Off: // A list of paths would switch the sandbox on.
		return g.settingWith(g.permissions.sandbox.Write, d.Folder, sandbox.Setting)
	case d.Allow != "":
		return g.settingWith(g.permissions.allow, d.Allow, func(entries ...string) string {
			return fmt.Sprintf("agents: {%s: {allow: %s}}", yamlText(g.permissions.agent), yamlList(entries))
		})
	}
	return ""
}

// programSetting returns the line of loop.yaml that lists a program, which is named in dir, for the built-in agent.
func (g *guard) programSetting(dir, program string) string {
	if filepath.Base(program) != program && !filepath.IsAbs(program) {
		root, _ := filepath.EvalSymlinks(g.policy.Dir)
		if rel, err := filepath.Rel(root, filepath.Join(dir, program)); err == nil {
			program = "./" + filepath.ToSlash(rel)
		}
	}
	return g.settingWith(g.permissions.programs, program, func(entries ...string) string {
		return "tools: {process: {allow: " + yamlList(entries) + "}}"
	})
}

// settingWith returns the line for a list with one more entry. If that cannot be shown whole, it is the line for the entry alone, or else "".
func (g *guard) settingWith(list []string, entry string, lineOf func(...string) string) string {
	for _, line := range []string{lineOf(append(slices.Clone(list), entry)...), lineOf(entry)} {
		if g.maskedLine(line) == line {
			return line
		}
	}
	return ""
}

func yamlList(entries []string) string {
	items := make([]string, len(entries))
	for i, entry := range entries {
		items[i] = yamlText(entry)
	}
	return "[" + strings.Join(items, ", ") + "]"
}

var plainYAML = regexp.MustCompile(`^[A-Za-z_./][\w./ -]*$`)

func yamlText(text string) string {
	if plainYAML.MatchString(text) {
		return text
	}
	return strconv.Quote(text)
}
