package runners

import (
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/loop/loop/runner/internal/sys/shell"
	"github.com/loop/loop/runner/internal/toolchain"
)

// A Terminal is where an agent types commands. None of the hooks that a [Bench] installs is there.
type Terminal struct {
	Dir   string // the worktree
	JUnit string // where a command may write its report
}

// A Typed is a command that needs no hook.
type Typed struct {
	Command string
	// Only names the test files or scenarios that count, if the command runs others too.
	Only []string
}

const junitVariable = "LOOP_JUNIT"

var (
	junitUse    = regexp.MustCompile(`\$` + junitVariable + `\b|\$\{` + junitVariable + `\}`)
	selectorUse = regexp.MustCompile(`(?:` + fileSelector + `|` + selector + `)=(?:'[^']*'|\\'|[^\s'])*\s+`)
	quotedInUse = regexp.MustCompile("`[^`\n]*(?:" + fileSelector + "|" + selector + ")=[^`\n]*`")
)

// Env returns the variables that the project's scripts may expect of loop.
func (t Terminal) Env() []string { return []string{junitVariable + "=" + t.JUnit} }

// Type returns a command that runs the same tests without loop's hooks, or else the fewest that include them.
func (t Terminal) Type(command string) Typed {
	var typed Typed
	c, _ := shell.Parse(command)
	for _, call := range slices.Backward(c.Calls) {
		names := strings.FieldsFunc(call.Variables[fileSelector]+"|"+call.Variables[selector], func(r rune) bool { return r == '|' })
		if len(names) == 0 {
			continue
		}
		variables := selectorUse.ReplaceAllString(command[call.Start:call.Words[0].Start], "")
		end := call.Words[len(call.Words)-1].End
		words := t.narrowed(call, command, names)
		if words == "" {
			words = command[call.Words[0].Start:end]
			typed.Only = names
		}
		command = command[:call.Start] + variables + words + command[end:]
	}
	// Agents are often denied a command with a variable in it. A path that needs quoting is left to the variable.
	if shell.Quote(t.JUnit) == t.JUnit {
		command = junitUse.ReplaceAllString(command, t.JUnit)
	}
	typed.Command = command
	return typed
}

// Retype rewrites the commands that a message has in backticks.
func (t Terminal) Retype(message string) string {
	for _, quoted := range quotedInUse.FindAllString(message, -1) {
		message = strings.Replace(message, quoted, "`"+t.Type(strings.Trim(quoted, "`")).Command+"`", 1)
	}
	return message
}

// narrowed returns a call's words with arguments that select the named tests, or "".
func (t Terminal) narrowed(call shell.Call, command string, names []string) string {
	in, known := invoked(call, command)
	if !known {
		return ""
	}
	switch r := in.runner.(type) {
	case goTest:
		return t.withScenarios(in, names)
	case unittest:
		return t.discovering(in, relativeTo(in.Dir, names))
	case jsFileTaker:
		if t.needsAllFiles(r, in.Dir) {
			return ""
		}
		return r.withFiles(in, "", relativeTo(in.Dir, names))
	case packageScript:
		return t.scriptWithFiles(in, names)
	}
	return ""
}

// wordsUpTo returns the call as it was written, from its first word up to the one at end.
func (in invocation) wordsUpTo(end int) string {
	return in.command[in.Words[0].Start:in.Words[end-1].End]
}

// withScenarios selects godog's subtests. It does so only where that is sure to find them, since a pattern that matches nothing passes.
func (t Terminal) withScenarios(in invocation, names []string) string {
	files := toolchain.ScenarioFiles(t.Dir)
	if hasOption(in.Args(), "-run", "-args") || !t.scenariosAreSubtests(files) {
		return ""
	}
	g := godogRun{}
	g.written, _ = toolchain.ScanScenarios(t.Dir, files)
	for _, name := range names {
		before := len(g.selected)
		g.choose(name, nil)
		if len(g.selected) == before {
			return ""
		}
	}
	var patterns []string
	for _, f := range g.selected {
		if strings.ContainsAny(f.Title, "/<") { // a slash begins another level, and an outline's examples have other names
			return ""
		}
		patterns = append(patterns, regexp.QuoteMeta(anySpace.ReplaceAllString(f.Title, "_")))
	}
	return in.wordsUpTo(len(in.Words)) + " -run " + shell.Quote("/^("+strings.Join(patterns, "|")+")(#[0-9]+)?$")
}

// scenariosAreSubtests reports whether each godog suite runs its scenarios directly under a Go test.
func (t Terminal) scenariosAreSubtests(files []string) bool {
	found := false
	for _, file := range files {
		if !(goTest{}).owns(file) {
			continue
		}
		src := string(readPlain(filepath.Join(t.Dir, file)))
		if !strings.Contains(src, godogModule) || !strings.Contains(src, "TestSuite{") {
			continue
		}
		if !strings.Contains(src, "TestingT") || strings.Contains(src, "t.Run(") {
			return false
		}
		found = true
	}
	return found
}

// relativeTo returns paths from the root as they are from dir.
func relativeTo(dir string, files []string) []string {
	paths := make([]string, len(files))
	for i, file := range files {
		rel, err := filepath.Rel(dir, file)
		if err != nil {
			rel = file
		}
		paths[i] = path.Clean(filepath.ToSlash(rel))
	}
	return paths
}
