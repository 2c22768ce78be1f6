package runners

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/loop/loop/runner/internal/sys/shell"
)

// A jsRunner is vitest or jest, which write the same report.
type jsRunner string

const vitest, jest jsRunner = "vitest", "jest"

var (
	jsTestFile = regexp.MustCompile(`(\.(test|spec)|(^|/)__tests__/.*)\.[cm]?[jt]sx?$`)
	jsSwitch   = regexp.MustCompile(`^(--|-i|--(run|ci|verbose|silent|globals|coverage|runInBand|passWithNoTests|forceExit|detectOpenHandles|no-[\w-]+))$`)
	jsManagers = []string{"npm", "pnpm", "yarn", "bun"}
)

func (j jsRunner) name() string              { return string(j) }
func (jsRunner) owns(file string) bool       { return jsTestFile.MatchString(file) }
func (jsRunner) isSwitch(option string) bool { return jsSwitch.MatchString(option) }

func (j jsRunner) match(args []string) int {
	i := 0
	if launcher := path.Base(args[0]); launcher == "npx" || launcher == "node" || slices.Contains(jsManagers[:3], launcher) {
		for i = 1; i < len(args) && (strings.HasPrefix(args[i], "-") || args[i] == "exec" || args[i] == "dlx"); {
			i++
		}
	}
	switch {
	case i == len(args) || strings.TrimSuffix(strings.TrimSuffix(path.Base(args[i]), ".js"), ".mjs") != string(j):
		return 0
	case j == vitest && i+1 < len(args) && args[i+1] == "run":
		return i + 2
	}
	return i + 1
}

func (j jsRunner) narrow(suite invocation, paths []string) string {
	// A part of the tests cannot reach a coverage threshold, and these options move what paths start from.
	if strings.Contains(suite.command, "--coverage") || hasOption(suite.Args(), "--root", "-r", "--dir", "--rootDir") {
		return suite.selecting(paths)
	}
	words := []string{suite.head()}
	for _, p := range paths {
		p, _ = within(suite.Dir, fileOf(p))
		if j == jest && strings.ContainsAny(p, "()[]{}+$^?") { // it takes a pattern
			words = append(words, shell.Quote(regexp.QuoteMeta(p[2:])))
		} else {
			words = append(words, quoteGlob(p))
		}
	}
	return strings.Join(words, " ") + suite.options()
}

// A packageScript is "npm test" or the like. Whatever runner is behind it records its own results.
type packageScript struct{}

// fileSelector is the variable by which a command narrows unittest and JavaScript's runners, wherever they stand
// in a script. Arguments would go to the script's last step. [Terminal.Type] gives the form that needs no hook.
const fileSelector = "LOOP_TEST_FILES"

func isPackageScript(in invocation) bool { return in.runner == packageScript{} }

func (packageScript) name() string                { return "" }
func (packageScript) owns(file string) bool       { return mocha{}.owns(file) }
func (packageScript) isSwitch(option string) bool { return jsSwitch.MatchString(option) }
func (packageScript) read(call, *report)          {}

var testScript = regexp.MustCompile(`^t$|(^|[:_-])(tests?|unit|spec|vitest|jest)($|[:_-])`)

func (packageScript) match(args []string) int {
	if !slices.Contains(jsManagers, path.Base(args[0])) {
		return 0
	}
	for i := 1; i < len(args); i++ {
		switch arg := args[i]; {
		case arg == "run", arg == "run-script", strings.HasPrefix(arg, "-"):
		case slices.Contains([]string{"--prefix", "-C", "--dir", "--cwd", "-w", "--workspace", "--filter"}, args[i-1]):
		case testScript.MatchString(arg):
			return i + 1
		default:
			return 0
		}
	}
	return 0
}

func (packageScript) narrow(suite invocation, paths []string) string { return suite.selecting(paths) }

// selecting returns the call with the variable that has the hooks run only these paths, or "".
func (in invocation) selecting(paths []string) string {
	files := make([]string, len(paths))
	for i, p := range paths {
		files[i] = fileOf(p)
		if strings.ContainsAny(files[i], "*|") {
			return ""
		}
	}
	start := in.Start
	if _, narrowed := in.Variables[fileSelector]; narrowed {
		start = in.Words[0].Start // the last of a repeated variable wins
	}
	return in.before(start) + fileSelector + "=" + shell.Quote(strings.Join(files, "|")) + " " + in.command[start:in.Words[len(in.Words)-1].End]
}

// nodeLacksProgram matches what npx says of a program that is not installed.
const nodeLacksProgram = `npx canceled due to missing packages`
