package runners

import (
	"encoding/json"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/loop/loop/runner/internal/sys/shell"
)

// A jsFileTaker is a runner for JavaScript that can be given test files.
type jsFileTaker interface {
	runner
	// fileArguments returns the arguments that select test files.
	fileArguments(files []string) string
	// withFiles returns a call for just these files. The launcher goes before a program that is named without its folder.
	withFiles(in invocation, launcher string, files []string) string
	// needsAllFiles reports whether a run of only some files in a project's folder would go without set-up.
	needsAllFiles(dir string) bool
}

// withJSFiles returns a call of a runner for just the named files, or "".
func (t Terminal) withJSFiles(r jsFileTaker, in invocation, names []string) string {
	if r.needsAllFiles(filepath.Join(t.Dir, in.Dir)) {
		return ""
	}
	return r.withFiles(in, "", relativeTo(in.Dir, names))
}

func (j jsRunner) typed(t Terminal, in invocation, names []string) string {
	return t.withJSFiles(j, in, names)
}

func (jsRunner) needsAllFiles(string) bool { return false }

// wholeRunOption matches an option that a run of some files must do without: it waits for changes, or wants all the code covered.
var wholeRunOption = regexp.MustCompile(` --(?:watch|watchAll|coverage|coverage\.enabled|collectCoverage` +
	`|test-coverage-(?:lines|branches|functions))(?:[= ](?:true|false|\d+))?(?: |$)`)

// fileArguments selects test files, and switches coverage off as the hook does.
func (j jsRunner) fileArguments(files []string) string {
	words := []string{"--coverage.enabled=false"}
	if j == jest {
		words = []string{"--coverage=false"}
	}
	for _, file := range files {
		switch {
		case j != jest:
			file = "./" + file
		case strings.ContainsAny(file, "()[]{}+$^?") || strings.HasPrefix(file, "-"): // Jest takes a pattern.
			file = "/" + regexp.QuoteMeta(file)
		}
		words = append(words, shell.Quote(file))
	}
	return strings.Join(words, " ")
}

func (j jsRunner) withFiles(in invocation, launcher string, files []string) string {
	return in.launchedBy(launcher) + " " + j.fileArguments(files) + in.partialRunOptions()
}

// launchedBy returns the words that invoke the runner, with a launcher before a program that is named without its folder.
func (in invocation) launchedBy(launcher string) string {
	if in.Words[in.program].Text != in.runner.name() {
		launcher = ""
	}
	program := in.Words[in.program].Start
	return in.command[in.Words[0].Start:program] + launcher + in.command[program:in.Words[in.words-1].End]
}

// partialRunOptions returns the options that a run of some files keeps.
func (in invocation) partialRunOptions() string {
	options := in.options()
	for wholeRunOption.MatchString(options) {
		options = wholeRunOption.ReplaceAllString(options, " ")
	}
	return strings.TrimRight(options, " ")
}

var launchers = map[string]string{"npm": "npx ", "pnpm": "pnpm exec ", "yarn": "yarn ", "bun": "bunx "}

// typed narrows a package's script that has one call of a runner. It gives the
// files to the script where they would reach that call and narrow it, and else makes the call itself.
func (packageScript) typed(t Terminal, in invocation, files []string) string {
	args := in.Args()
	if hasOption(args, "--prefix", "-C", "--dir", "--cwd", "-w", "--workspace", "--workspaces", "-ws", "--filter", "-r", "--recursive") {
		return ""
	}
	script := t.expandScript(in)
	c, _ := shell.Parse(script)
	calls := chainedRunners(script)
	if len(calls) != 1 || calls[0].Dir != "." {
		return ""
	}
	call := calls[0]
	runner, isJS := call.runner.(jsFileTaker)
	if !isJS || runner.needsAllFiles(filepath.Join(t.Dir, in.Dir)) {
		return ""
	}
	if runner.hook().selectsFiles && len(c.Calls) > 1 && slices.ContainsFunc(files, tsExtension.MatchString) {
		return "" // An earlier step may compile them.
	}
	files = relativeTo(in.Dir, files)
	manager := path.Base(args[in.program])
	isLast := call.Start == c.Calls[len(c.Calls)-1].Start
	isOwn := script == t.packageScript(in)
	argumentsReachCall := isOwn && isLast && in.words == len(args)
	argumentsNarrowCall := len(call.operands()) == 0 && !wholeRunOption.MatchString(call.options())
	if argumentsReachCall && argumentsNarrowCall {
		separator := " "
		if manager == "npm" {
			separator = " -- "
		}
		return in.wordsUpTo(in.words) + separator + runner.fileArguments(files)
	}
	variables := script[call.Start:call.Words[0].Start]
	return variables + runner.withFiles(call, launchers[manager], files)
}

// packageScript returns the command of the package's script that a call names, or "".
func (t Terminal) packageScript(in invocation) string {
	var manifest struct{ Scripts map[string]string }
	if json.Unmarshal(readPlain(filepath.Join(t.Dir, in.Dir, "package.json")), &manifest) != nil {
		return ""
	}
	name := in.Words[in.words-1].Text
	if name == "t" {
		name = "test"
	}
	return strings.ReplaceAll(manifest.Scripts[name], "cross-env ", "env ")
}

const maxScriptDepth = 5

// expandScript returns what a call of a script runs, with its arguments, through scripts that only call another.
func (t Terminal) expandScript(in invocation) string {
	dir := in.Dir
	for range maxScriptDepth {
		in.Dir = dir
		words := []string{t.packageScript(in)}
		for _, word := range in.Words[in.words:] {
			if word.Text != "--" {
				words = append(words, in.command[word.Start:word.End])
			}
		}
		script := strings.Join(words, " ")
		calls := chainedRunners(script)
		if len(calls) != 1 || !calls[0].isWrapper() {
			return script
		}
		if calls[0].Words[0].Start != 0 || slices.Contains(strings.Fields(script), "&&") {
			return script
		}
		in = calls[0]
	}
	return ""
}
