package testrun

import (
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/loop/loop/runner/internal/lazy"
	"github.com/loop/loop/runner/internal/shell"
	"github.com/loop/loop/runner/internal/toolchain"
)

// CheckSuite returns an error for a suite whose first run shows that a task could break it unseen.
func CheckSuite(suite Reports, tree toolchain.Tree) error {
	for _, report := range suite {
		if report.Runner != "" && !report.stopped {
			continue
		}
		reached, err := toolchain.Reach([]string{report.Command}, tree)
		if err != nil {
			return err
		}
		if report.stopped {
			err = checkNoStepIsHidden(report.Command, reached)
		} else {
			err = checkCanFail(report.Command, reached)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

var (
	scriptName  = lazy.Compile(`^[\w:.-]+: |^[\s@+]+`)
	hidesStatus = lazy.Compile(`\|\|\s*(?:true|:|exit 0)(?:\s|;|$)|[^|]\|\s*(?:tee|tail|head|cat)\b`)
	// With one of these, a script may well learn of a failure in another way.
	looksAgain = lazy.Compile(`pipefail|PIPESTATUS|\$\?|\b(?:grep|diff|cmp)\b|\bexit [^0]`)
)

// checkCanFail is for a command that gives only an exit status. It may lose that in a recipe or a script, where [Unmasked] does not reach.
func checkCanFail(command string, reached toolchain.Reached) error {
	lines := slices.Sorted(maps.Keys(reached.Lines()))
	if slices.ContainsFunc(lines, looksAgain.MatchString) {
		return nil
	}
	for _, line := range lines {
		step := strings.TrimSpace(scriptName.ReplaceAllString(line, ""))
		isMasked := strings.HasPrefix(step, "-") || hidesStatus.MatchString(step) && Unmasked(step) != step
		if reached.Lines()[line] && line != command && isMasked {
			return fmt.Errorf("`%s` passes even if a test fails, because it runs `%s`. "+
				`Let that line fail with its tests, or set "suite" under "test" in loop.yaml to the command that runs them`, command, step)
		}
	}
	return nil
}

// checkNoStepIsHidden is for a command that ends at the failed tests of a runner which no hook reaches. Those may be excused, and later steps would then never run.
func checkNoStepIsHidden(command string, reached toolchain.Reached) error {
	if !hasStepAfterTests(command) && countTestSteps(command, reached) < 2 {
		return nil
	}
	return fmt.Errorf("`%s` stops at tests that fail already, so its later steps would never run. "+
		`Fix those tests, or list each step as a command of its own in "suite" under "test" in loop.yaml`, command)
}

func hasStepAfterTests(command string) bool {
	c, _ := shell.Parse(command)
	var roles []shell.Role
	for _, call := range c.Calls {
		if role := roleOf(call.Args()); role > shell.Housekeeping && !call.Captured {
			roles = append(roles, role)
		}
	}
	return len(roles) > 1 && slices.Index(roles, shell.Test) != len(roles)-1
}

// countTestSteps returns how many different tests and checks the recipes and scripts behind a command run.
func countTestSteps(command string, reached toolchain.Reached) int {
	steps := map[string]bool{}
	for line := range reached.Lines() {
		if line == command {
			continue
		}
		c, _ := shell.Parse(scriptName.ReplaceAllString(line, ""))
		for _, call := range c.Calls {
			text := strings.Join(call.Args(), " ")
			role := roleOf(call.Args())
			isStep := role == shell.Test || role == shell.Unknown && testLike.MatchString(text)
			if isStep && !leadsOn(call) {
				steps[text] = true
			}
		}
	}
	return len(steps)
}

// leadsOn reports whether a call only starts other recipes or scripts, whose own lines are reached.
func leadsOn(call shell.Call) bool {
	args := call.Args()
	program := path.Base(args[shell.Unwrap(args)])
	return isMake(call) || slices.Contains([]string{"", ".", "npm", "pnpm", "yarn"}, program)
}
