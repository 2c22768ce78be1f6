package runners

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/loop/loop/runner/internal/sys/shell"
)

type maven struct{}

var (
	mavenValued = regexp.MustCompile(`^(?:-(?:[DPTbflst]|pl|rf|gs|gt)|--(?:define|activate-profiles|threads|builder|file|log-file|settings` +
		`|toolchains|projects|resume-from|global-\w+|color))$`)
	mavenRunsAny = regexp.MustCompile(`^(?:test|package|integration-test|verify|install|surefire:test|failsafe:integration-test)$`)
	mavenSkips   = regexp.MustCompile(`^(?:-D)?(?:skipTests|maven\.test\.skip)(?:=true)?$`)
	mavenSelects = regexp.MustCompile(`^(?:-D)?(?:it\.)?test=`)
)

func (maven) name() string                { return "Maven" }
func (maven) owns(file string) bool       { return jvmTestFile.MatchString(file) }
func (maven) isSwitch(option string) bool { return !mavenValued.MatchString(option) }

func (maven) match(args []string) int {
	if slices.Contains([]string{"mvn", "mvnw"}, path.Base(args[0])) && mavenRunsTests(args[1:]) {
		return 1
	}
	return 0
}

func (maven) hook() hook {
	return hook{
		recorder: "maven",
		shimmed:  []string{"mvn"},
		programs: "mvn | mvnw",
		script:   withCompiledHooks(`jvm_test maven "$@"`),
		start:    startMavenCall,
		next:     func(c call, _ []string) ([]string, error) { return nil, endMavenCall(c) },
	}
}

// targets returns none, since Maven's operands are goals.
func (maven) targets(invocation) []target { return nil }

func mavenRunsTests(args []string) bool {
	goals := goalsAmong(args, maven{})
	isSkipped := slices.ContainsFunc(args, mavenSkips.MatchString)
	return slices.ContainsFunc(goals, mavenRunsAny.MatchString) && !slices.Contains(goals, "deploy") && !isSkipped
}

// narrow has every module look for the classes, since a module's tests need the modules that it depends on built.
func (maven) narrow(suite invocation, paths []string) string {
	classes := jvmClasses(paths)
	if classes == nil || slices.ContainsFunc(suite.Args(), mavenSelects.MatchString) {
		return ""
	}
	selection := " -Dtest=" + shell.Quote(strings.Join(classes, ","))
	return suite.whole() + selection + " -Dsurefire.failIfNoSpecifiedTests=false -DfailIfNoTests=false"
}

// startMavenCall returns the arguments to run Maven with, or none if the call runs no tests.
func startMavenCall(root, hooks string, args []string) ([]string, error) {
	if !mavenRunsTests(args) {
		return nil, nil
	}
	began, err := os.Stat(filepath.Join(hooks, "shim.sh"))
	if err != nil {
		return nil, err
	}
	isPhase := func(goal string) bool { return mavenRunsAny.MatchString(goal) && !strings.Contains(goal, ":") }
	if slices.ContainsFunc(goalsAmong(args, maven{}), isPhase) { // A plugin's goal alone would not build them again.
		err = removeOldClasses(root, began.ModTime())
	}
	return mavenArgsToGoOn(args), err
}

// removeOldClasses removes what earlier commands left on the class path. Maven keeps a class or a resource whose source is gone.
func removeOldClasses(root string, began time.Time) error {
	return fs.WalkDir(os.DirFS(root), ".", func(dir string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.IsDir() || dir == "." {
			return nil //nolint:nilerr // A folder that cannot be read is on no class path.
		}
		if entry.Name() != "target" && mayHoldReports(dir) {
			return nil
		}
		if entry.Name() != "target" || !exists(root, path.Join(dir, "../pom.xml")) {
			return fs.SkipDir
		}
		err = doublestar.GlobWalk(os.DirFS(filepath.Join(root, dir)), "{classes,test-classes}/**", func(file string, entry fs.DirEntry) error {
			info, err := entry.Info()
			if err != nil || info.ModTime().After(began) {
				return err
			}
			return os.Remove(filepath.Join(root, dir, file))
		}, doublestar.WithFilesOnly(), doublestar.WithNoFollow())
		if err != nil {
			return err
		}
		return fs.SkipDir
	})
}

// mavenArgsToGoOn has Maven go on past a failure. It then exits with 0, so endMavenCall goes by its output.
func mavenArgsToGoOn(args []string) []string {
	kept := withoutOptions(args, []string{"-ff", "--fail-fast", "-fae", "--fail-at-end", "-fn", "--fail-never"}, []string{"-l", "--log-file"})
	kept = append(kept, "--fail-never", "-Dsurefire.skipAfterFailureCount=0")
	if !slices.Contains(args, "install") { // What fails its tests must not reach the user's local repository.
		kept = append(kept, "-Dmaven.test.failure.ignore=true")
	}
	return kept
}

var (
	mavenFailed = regexp.MustCompile(`(?m)^.*(?:\] (?:BUILD FAILURE|Build failures were ignored)` +
		`|ERROR\] (?:\[Help 1\]|Re-run Maven using|There (?:are|were) test failures|There was a timeout))`)
	mavenFailedGoal  = regexp.MustCompile(`(?m)^.*ERROR\] Failed to execute goal (?:\S*?([^\s:]+) \(\S+\) )?on project (\S+): (.*)`)
	mavenFailedTests = regexp.MustCompile(`^There (?:are|were) test failures`)
	mavenLostProcess = regexp.MustCompile(`(?m)^.*ERROR\] .*(The forked VM terminated` +
		`|There was (?:an error|a timeout|a timeout or other error) in the fork)`)
	mavenFailedToRead = regexp.MustCompile(`(?m)^.*ERROR\] +((?:Non-parseable|Non-resolvable|Malformed POM|Plugin \S+ or one of` +
		`|The goal you specified|Child module|'[\w.]+' ).*)`)
)

// endMavenCall keeps a call's reports, and gives it the status that Maven would have had without going on.
func endMavenCall(c call) error {
	if mavenFailed.MatchString(plainOutput(c)) {
		if err := os.WriteFile(filepath.Join(c.folder, "status"), []byte("1\n"), 0o600); err != nil {
			return err
		}
	}
	return keepReports(c)
}

func (maven) read(c call, r *report) {
	output := plainOutput(c)
	r.readKeptReports(c)
	if c.status == 0 {
		return
	}
	var failures []jvmFailure
	var failedProjects []string
	for _, m := range mavenFailedGoal.FindAllStringSubmatch(output, -1) {
		goal := m[1]
		project := m[2]
		reason := m[3]
		followsOn := slices.ContainsFunc(failedProjects, func(earlier string) bool { return strings.Contains(reason, ":"+earlier+":") })
		if !mavenFailedTests.MatchString(reason) && !followsOn {
			failures = append(failures, jvmFailure{step: strings.TrimSpace(project + " " + goal), reason: reason})
		}
		failedProjects = append(failedProjects, project)
	}
	if m := mavenFailedToRead.FindStringSubmatch(output); m != nil && len(failures)+len(r.Tests) == 0 {
		failures = append(failures, jvmFailure{step: "pom.xml", reason: m[1]})
	}
	r.addJVMFaults(c, output, failures)
	if mavenLostProcess.MatchString(output) {
		r.addFaults(r.unfinishedFault("a module"))
	}
}
