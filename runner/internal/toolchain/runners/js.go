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

const (
	vitest jsRunner = "vitest"
	jest   jsRunner = "jest"
)

var (
	jsTestFile = regexp.MustCompile(`(\.(test|spec)|(^|/)__tests__/.*)\.[cm]?[jt]sx?$`)
	jsSwitch   = regexp.MustCompile(`^(--|-i|--(run|ci|verbose|silent|globals|coverage|runInBand|passWithNoTests` +
		`|forceExit|detectOpenHandles|no-[\w-]+))$`)
	jsManagers = []string{"npm", "pnpm", "yarn", "bun"}
)

func (j jsRunner) name() string              { return string(j) }
func (jsRunner) owns(file string) bool       { return jsTestFile.MatchString(file) }
func (jsRunner) isSwitch(option string) bool { return jsSwitch.MatchString(option) }

func (j jsRunner) hook() hook {
	return hook{recorder: string(j), shimmed: []string{"node"}, notInstalled: `npx canceled due to missing packages`}
}

func (j jsRunner) match(args []string) int {
	i := 0
	if slices.Contains([]string{"npx", "node", "npm", "pnpm", "yarn"}, path.Base(args[0])) {
		isLaunchWord := func(arg string) bool { return strings.HasPrefix(arg, "-") || arg == "exec" || arg == "dlx" }
		i = 1
		for i < len(args) && isLaunchWord(args[i]) {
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
		if j == jest && strings.ContainsAny(p, "()[]{}+$^?") { // Jest takes a pattern.
			words = append(words, shell.Quote(regexp.QuoteMeta(p[2:])))
		} else {
			words = append(words, quoteGlob(p))
		}
	}
	return strings.Join(words, " ") + suite.options()
}

// A packageScript is "npm test" or the like. Whatever runner is behind it records its own results.
type packageScript struct{}

func (packageScript) name() string                { return "" }
func (packageScript) owns(file string) bool       { return mocha{}.owns(file) }
func (packageScript) isSwitch(option string) bool { return jsSwitch.MatchString(option) }
func (packageScript) hook() hook                  { return hook{selectsFiles: true} }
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
