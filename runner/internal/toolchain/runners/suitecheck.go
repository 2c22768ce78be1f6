package runners

import (
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/loop/loop/runner/internal/sys/shell"
	"github.com/loop/loop/runner/internal/toolchain"
	"github.com/loop/loop/runner/internal/toolchain/results"
)

// CheckSuite returns an error for a suite whose first run shows that a task could break it unseen.
func CheckSuite(suite results.Reports, tree toolchain.Tree) error {
	for _, report := range suite {
		reached, err := toolchain.Reach([]string{report.Command}, tree)
		if err != nil {
			return err
		}
		cannotGoOn := report.Stopped && !report.Hooked && len(report.Tests) > 0
		if cannotGoOn && hasMoreSteps(report.Command, reached) {
			return fmt.Errorf("`%s` stops at tests that fail already, so its later steps would never run. "+
				`Fix those tests, or list each step as a command of its own in "suite" under "test" in loop.yaml`, report.Command)
		}
		if report.Runner != "" && !report.Hooked { // JUnit or TAP shows the failures that a script swallows.
			continue
		}
		if place := whereStatusIsLost(report, reached); place != "" {
			return fmt.Errorf("`%s` passes even if a test fails, because %s. "+
				`Let that fail with its tests, or set "suite" under "test" in loop.yaml to the command that runs them`, report.Command, place)
		}
	}
	return nil
}

var (
	scriptName       = regexp.MustCompile(`^[\w:.-]+: |^[\s@+]+`)
	pipe             = regexp.MustCompile(`([^|])\|([^|])`)
	keepsPipes       = regexp.MustCompile(`(?i)pipefail|pipestatus`)
	stopsAtError     = regexp.MustCompile(`(?:\bset|^#!.*sh|SHELLFLAGS.*=) +(?:[-+]?\w+ +)*-[a-zA-Z]*e|\berrexit\b`)
	remembersFailure = regexp.MustCompile(`\$\?|\(\(|(?:\|\|[\s{(]*(?:[^}\n]*; *)?|\b(?:if !|else)\s(?s:.*[\s;])?)\w+\+?=`)
	exitsOnFailure   = regexp.MustCompile(`\b(?:exit|return)(?: [^0]|\s*(?:[;}\n]|$))|\b(?:false|die|fail|trap .* ERR)\b`)
	looksAtFile      = regexp.MustCompile(`\b(?:grep|diff|cmp|test)\s|\[ `)
	writtenFile      = regexp.MustCompile(`(?:>|\btee(?: -a)?) *["']?([\w$./{}()-]+)`)
	guard            = regexp.MustCompile(`(?m)^\s*(?:cd|pushd|command -v|which|source|\.|trap .*\b(?:EXIT|INT|TERM|HUP|QUIT|\d+)\b)(?: .*)?$`)
)

// stepOf returns a line of a recipe or a package's script as the shell gets it.
func stepOf(line string) string {
	return strings.ReplaceAll(strings.TrimSpace(scriptName.ReplaceAllString(line, "")), "$$", "$")
}

// whereStatusIsLost says which recipe or script loses the status of tests that show nothing else, or returns "". [Unmasked] does not reach those.
func whereStatusIsLost(report results.Report, reached toolchain.Reached) string {
	lines := slices.Sorted(maps.Keys(reached.Lines()))
	sources := reached.Sources()
	all := strings.Join(slices.Concat(lines, slices.Collect(maps.Values(sources))), "\n")
	for _, line := range lines {
		step := stepOf(line)
		isRead := report.Hooked && callsRunner(strings.TrimPrefix(step, "-"))
		isTestStep := reached.Lines()[line] && line != report.Command
		if isTestStep && !isRead && losesStatus(step, all) {
			return "it runs `" + step + "`"
		}
	}
	role := roleOf
	if report.Hooked {
		role = roleBesideRunners
	}
	for _, file := range slices.Sorted(maps.Keys(sources)) {
		src := sources[file]
		isScript := reached.MakefileOf(file) == nil
		if isScript && !stopsAtError.MatchString(src+"\n"+report.Command) && goesOnAfterFailure(guard.ReplaceAllString(src, ":"), role) {
			return file + ` goes on after a failed test, as it would not with "set -e"`
		}
	}
	return ""
}

// callsRunner reports whether a step may lead to a runner that is read, whose failures show whatever becomes of its status.
func callsRunner(step string) bool {
	c, _ := shell.Parse(step)
	return len(c.Calls) == 0 || slices.ContainsFunc(c.Calls, func(call shell.Call) bool {
		return isKnownRunner(call) || startsOtherSteps(call) || call.Captured
	})
}

// roleBesideRunners counts as tests only those calls whose failure no hook would see.
func roleBesideRunners(args []string) shell.Role {
	role := roleOf(args)
	call := callOf(args)
	mayBeHooked := isKnownRunner(call) || startsOtherSteps(call)
	if role == shell.Test && !mayBeHooked && !slices.Contains(args, "check") {
		return role
	}
	return min(role, shell.Subject)
}

// losesStatus reports whether one line hides the failure of its tests. All is the text of everything that the suite reaches.
func losesStatus(step, all string) bool {
	switch {
	case remembersFailure.MatchString(step), outputIsChecked(step, all):
		return false
	case strings.HasPrefix(step, "-"):
		return true
	case shell.HidesByOrder(step, roleOf):
		return !stopsAtError.MatchString(all) && goesOnAfterFailure(step, roleOf)
	case keepsPipes.MatchString(all): // A pipeline then fails as a chain does.
		step = pipe.ReplaceAllString(step, "$1&&$2")
	}
	return Unmasked(step) != step && !exitsOnFailure.MatchString(step[strings.LastIndex(step, "|")+1:])
}

// goesOnAfterFailure reports whether a script runs more after a test, and has no way to remember its failure.
func goesOnAfterFailure(script string, role func(args []string) shell.Role) bool {
	mayRemember := exitsOnFailure.MatchString(script) || remembersFailure.MatchString(script) || outputIsChecked(script, script)
	return shell.HidesByOrder(script, role) && !mayRemember
}

// outputIsChecked reports whether a step writes a file that some check reads, and so may learn of a failure in that way.
func outputIsChecked(step, all string) bool {
	for _, m := range writtenFile.FindAllStringSubmatch(step, -1) {
		for line := range strings.Lines(all) {
			if at := looksAtFile.FindStringIndex(line); at != nil && m[1] != "/dev/null" && isArgument(m[1], line[at[1]:]) {
				return true
			}
		}
	}
	return false
}

func isArgument(file, arguments string) bool {
	own, _, _ := strings.Cut(arguments, "|")
	return strings.Contains(own, file)
}

// hasMoreSteps reports whether a command has work to do after its first tests.
func hasMoreSteps(command string, reached toolchain.Reached) bool {
	calls := workingCalls(command)
	firstTest := slices.IndexFunc(calls, func(call shell.Call) bool { return roleOf(call.Args()) == shell.Test })
	return len(calls) > 1 && firstTest != len(calls)-1 || countTestSteps(command, reached) > 1
}

// countTestSteps returns how many different tests and checks the recipes and scripts behind a command run.
func countTestSteps(command string, reached toolchain.Reached) int {
	steps := map[string]bool{}
	for line := range reached.Lines() {
		if line == command {
			continue
		}
		for _, call := range workingCalls(stepOf(line)) {
			text := strings.Join(call.Args(), " ")
			role := roleOf(call.Args())
			isStep := role == shell.Test || role == shell.Unknown && testLike.MatchString(text)
			if isStep && !startsOtherSteps(call) {
				steps[text] = true
			}
		}
	}
	return len(steps)
}

// startsOtherSteps reports whether a call only starts other recipes or scripts, or is of a program that only the shell can name.
func startsOtherSteps(call shell.Call) bool {
	args := call.Args()
	program := path.Base(args[shell.Unwrap(args)])
	return isMake(call) || slices.Contains([]string{".", "npm", "pnpm", "yarn"}, program)
}
