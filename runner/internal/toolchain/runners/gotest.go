package runners

import (
	"io"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/loop/loop/runner/internal/sys/shell"
)

type goTest struct{}

func (goTest) name() string          { return "go test" }
func (goTest) owns(file string) bool { return strings.HasSuffix(file, "_test.go") }

func (goTest) match(args []string) int {
	if len(args) >= 2 && path.Base(args[0]) == "go" && args[1] == "test" {
		return 2
	}
	return 0
}

var goSwitch = regexp.MustCompile(`^--?(a|v|x|artifacts|asan|benchmem|buildvcs|cover|failfast|fullpath|json` +
	`|linkshared|modcacherw|msan|race|short|trimpath|work)$`)

func (goTest) isSwitch(option string) bool { return goSwitch.MatchString(option) }

func (goTest) hook() hook {
	return hook{
		recorder: "go",
		shimmed:  []string{"go"},
		programs: "go",
		script:   withCompiledHooks(`[ "$(subcommand "$@")" != test ] || go_test "$@"`),
		next:     func(c call, args []string) ([]string, error) { return restOfGoTests(c, args), nil },
	}
}

// impliedCalls returns calls for the Go tests among paths, which need nothing but their module's folder.
// That is taken to be the one in which the suite's own command runs.
func (g goTest) impliedCalls(suite, paths []string) []invocation {
	if !slices.ContainsFunc(paths, func(p string) bool { return g.owns(fileOf(p)) }) {
		return nil
	}
	implied := chainedRunners("go test")
	for _, command := range suite {
		c, _ := shell.Parse(Unmasked(command))
		if !c.Straight || len(c.Calls) == 0 {
			continue
		}
		if last := c.Calls[len(c.Calls)-1]; isMake(last) {
			dir := path.Join(last.Dir, optionValue(last.Args(), "-C"))
			implied = append(implied, chainedRunners("cd "+shell.Quote(dir)+" && go test")...)
		}
	}
	return implied
}

func (goTest) narrow(suite invocation, paths []string) string {
	if hasOption(suite.Args(), "-C") {
		return ""
	}
	var packages []string
	for _, p := range paths {
		p, _, _ = strings.Cut(p, "::")
		if strings.HasSuffix(p, ".go") {
			p = path.Dir(p)
		}
		p, _ = within(suite.Dir, p)
		packages = append(packages, shell.Quote(strings.TrimSuffix(strings.TrimSuffix(p, "/."), "/")))
	}
	slices.Sort(packages)
	return suite.head() + " " + strings.Join(slices.Compact(packages), " ") + suite.options()
}

func readGoCall(c call) *goResults {
	events := newGoResults(io.Discard)
	dir := path.Join(c.dir, optionValue(c.args, "-C"))
	events.modules = goModulesAt(c.root, dir)
	events.root = c.root
	events.dir = filepath.Join(c.root, dir)
	events.readRounds(c)
	return events
}

func (goTest) read(c call, r *report) {
	events := readGoCall(c)
	r.MayFailAfterTests = events.packageToRetry() != ""
	if c.godog != nil && events.modules.useGodog(c.root) && !hasOption(c.args, "-overlay") {
		g := *c.godog
		g.steps = filepath.Join(c.folder, "steps")
		events.godog = &g
	}
	events.finish(r, c.show)
	r.checkFollowUp(c)
}
