package runners

import (
	"fmt"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/loop/loop/runner/internal/sys/shell"
	"github.com/loop/loop/runner/internal/toolchain/results"
)

type gradle struct{}

var (
	gradleValued = regexp.MustCompile(`^(?:-[DIPbcgpx]|--(?:tests|exclude-task|project-dir|init-script|build-file|settings-file|console|` +
		`gradle-user-home|max-workers|warning-mode|include-build|project-cache-dir|system-prop|project-prop))$`)
	gradleTestTask = regexp.MustCompile(`(?:^|:)(?:test|check|build|allTests|\w+Test)$`)
	// gradleOtherTask matches the tasks that are named after a test task, and run none.
	gradleOtherTask = regexp.MustCompile(`(?:^|:)(?:clean|compile|assemble|generate|install|lint|checkstyle|pmd|spotbugs|detekt|ktlint)\w*$`)
)

func (gradle) name() string                { return "Gradle" }
func (gradle) owns(file string) bool       { return jvmTestFile.MatchString(file) }
func (gradle) isSwitch(option string) bool { return !gradleValued.MatchString(option) }

func (gradle) match(args []string) int {
	if slices.Contains([]string{"gradle", "gradlew"}, path.Base(args[0])) && gradleRunsTests(args[1:]) {
		return 1
	}
	return 0
}

// gradleHookName is the script among the hooks that keeps a test task from being spared.
const gradleHookName = "tests.gradle"

func (gradle) hook() hook {
	return hook{
		recorder: "gradle",
		shimmed:  []string{"gradle"},
		programs: "gradle | gradlew",
		script:   withCompiledHooks(`jvm_test gradle "$@"`),
		start: func(_, hooksDir string, args []string) ([]string, error) {
			return watchedGradleArgs(args, filepath.Join(hooksDir, gradleHookName)), nil
		},
		next: func(c call, _ []string) ([]string, error) { return nil, keepReports(c) },
	}
}

// targets returns none, since Gradle's operands are tasks.
func (gradle) targets(invocation) []target { return nil }

// endsWithItsTests is false for a call such as "gradle check", which leaves out the tasks that depend on failed tests.
func (g gradle) endsWithItsTests(in invocation) bool {
	return !slices.ContainsFunc(goalsAmong(in.Args()[in.words:], g), func(task string) bool { return task != "clean" && task != "test" })
}

func gradleRunsTests(args []string) bool {
	excluded := []string{optionValue(args, "-x"), optionValue(args, "--exclude-task")}
	if slices.Contains(excluded, "test") || slices.Contains(excluded, "check") || hasOption(args, "-m", "--dry-run") {
		return false
	}
	return slices.ContainsFunc(goalsAmong(args, gradle{}), func(task string) bool {
		return gradleTestTask.MatchString(task) && !gradleOtherTask.MatchString(task)
	})
}

// narrow takes the classes of one project, since Gradle fails any other in which a filter matches nothing.
func (gradle) narrow(suite invocation, paths []string) string {
	args := suite.Args()[suite.words:]
	classes := jvmClasses(paths)
	tasks := slices.DeleteFunc(goalsAmong(args, gradle{}), func(task string) bool { return task == "clean" })
	if classes == nil || !slices.Equal(tasks, []string{"test"}) || hasOption(args, "--tests", "-p", "--project-dir", "-b", "-c") {
		return ""
	}
	module := jvmModule(paths[0])
	if slices.ContainsFunc(paths, func(p string) bool { return jvmModule(p) != module }) {
		return ""
	}
	var filters []string
	for _, class := range classes {
		filters = append(filters, "--tests", class)
	}
	// A task's options follow its name.
	task := suite.Words[suite.words+slices.Index(args, "test")]
	command := suite.before(task.End) + " " + shell.Join(filters) + suite.command[task.End:suite.Words[len(suite.Words)-1].End]
	if module != suite.Dir {
		dir, _ := within(suite.Dir, module)
		command += " -p " + shell.Quote(dir)
	}
	return command
}

// watchedGradleArgs has Gradle go on past a failure, and adds the script that keeps a test task from being spared.
func watchedGradleArgs(args []string, script string) []string {
	if !gradleRunsTests(args) {
		return nil
	}
	kept := withoutOptions(args, []string{"--continue", "--no-continue", "--fail-fast"}, nil)
	return append([]string{"--continue", "--init-script", script}, kept...)
}

var (
	gradleFailure     = regexp.MustCompile(`(?m)^\* What went wrong:\n(.*)((?:\n.+)*)`)
	gradleFailedTask  = regexp.MustCompile(`^Execution failed for task '([^']+)'`)
	gradleFailedTests = regexp.MustCompile(`There were failing tests|did not discover any tests|No tests found for given includes`)
	gradleLostProcess = regexp.MustCompile(`Process 'Gradle Test Executor \d+' finished|Test process encountered an unexpected problem`)
	gradleSkippedTask = regexp.MustCompile(`(?m)^> Task (\S*:(?:test|\w+Test)) (UP-TO-DATE|FROM-CACHE)\r?$`)
)

func (gradle) read(c call, r *report) {
	output := plainOutput(c)
	r.readKeptReports(c)
	if c.status == 0 {
		return
	}
	var failures []jvmFailure
	for _, m := range gradleFailure.FindAllStringSubmatch(output, -1) {
		f := jvmFailure{step: "the Gradle build", reason: m[1] + m[2]}
		if task := gradleFailedTask.FindStringSubmatch(m[1]); task != nil {
			f = jvmFailure{step: task[1], reason: strings.TrimLeft(m[2], "\n> ")}
		}
		switch {
		case gradleLostProcess.MatchString(f.reason):
			r.addFaults(r.unfinishedFault(f.step))
		case !gradleFailedTests.MatchString(f.reason):
			failures = append(failures, f)
		}
	}
	r.addJVMFaults(c, output, failures)
}

// skippedTaskFaults returns a fault for each test task that Gradle did not run. That can happen only where no hook reached it.
// A task that was up to date is not a fault beside new reports, since an earlier call in the command may have run it.
func (r *report) skippedTaskFaults(hasReports bool) []results.Fault {
	if !strings.Contains(r.Output, "> Task ") {
		return nil
	}
	var faults []results.Fault
	for _, m := range gradleSkippedTask.FindAllStringSubmatch(r.Output, -1) {
		if !gradleOtherTask.MatchString(m[1]) && (m[2] == "FROM-CACHE" || !hasReports) {
			summary := fmt.Sprintf("in `%s`, Gradle did not run %s (%s); give it --rerun-tasks there", r.Command, m[1], m[2])
			faults = append(faults, results.Fault{Kind: results.Exited, ID: r.ID(), Summary: summary})
		}
	}
	return faults
}
