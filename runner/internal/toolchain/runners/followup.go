package runners

import (
	_ "embed"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/loop/loop/runner/internal/sys/shell"
	"github.com/loop/loop/runner/internal/toolchain/results"
)

var (
	//go:embed hooks/compiled.sh
	compiledShim string
	//go:embed hooks/tests.gradle
	gradleHook string
)

const (
	followUpArgument = "--loop-follow-up"
	gradleHookName   = "tests.gradle"
)

// addCompiledHooks adds the files that the shim needs for go, cargo, Maven and Gradle.
func addCompiledHooks(files map[string]string) error {
	self, err := os.Executable()
	if err != nil {
		return fmt.Errorf("cannot find this program, which the hooks of a test run call: %w", err)
	}
	call := shell.Join([]string{filepath.ToSlash(self), followUpArgument})
	files["compiled.sh"] = "follow_up=" + shell.Quote(call) + "\n" + strings.ReplaceAll(compiledShim, "\r\n", "\n")
	files[gradleHookName] = gradleHook
	return nil
}

// The shim asks a copy of this program what to run next, so that further runs have the folder, the variables and
// the services of the first. The copy is taken over before its main, so that no program, and no test, needs a hook.
func init() {
	if len(os.Args) < 4 || os.Args[1] != followUpArgument {
		return
	}
	next, err := followUp(os.Args[2], os.Args[3], os.Args[4:])
	if err != nil {
		fmt.Fprintln(os.Stderr, "loop:", err)
		os.Exit(1)
	}
	fmt.Print(shell.Join(next))
	os.Exit(0)
}

// followUp returns the arguments of a runner's next run, or none. The folder is the call's, or before a call that of the hooks.
func followUp(step, folder string, args []string) ([]string, error) {
	c := call{folder: folder}
	root := os.Getenv("LOOP_ROOT")
	switch step {
	case "go":
		return restOfGoTests(recordedCall(root, folder), args), nil
	case "cargo":
		return restOfCargoTests(c, args), nil
	case "maven-start":
		return startMavenCall(root, folder, args)
	case "gradle-start":
		return watchedGradleArgs(args, filepath.Join(folder, gradleHookName)), nil
	case "maven":
		return nil, endMavenCall(c, root)
	case "gradle":
		return nil, keepReports(c, root)
	}
	return nil, fmt.Errorf("unknown step %q of a test run", step)
}

// rounds returns the files with the output of a call's first run, and of each that followed it up.
func (c call) rounds() []string {
	files := []string{filepath.Join(c.folder, "out")}
	for round := 2; exists(c.folder, strconv.Itoa(round)); round++ {
		files = append(files, filepath.Join(c.folder, strconv.Itoa(round), "out"))
	}
	return files
}

// unfinished is the fault that some tests never had their turn. It is the whole command's, so no baseline can excuse it.
func (r *report) unfinished(what string) results.Fault {
	return results.Fault{Kind: results.Exited, ID: r.ID(), Summary: fmt.Sprintf("in `%s`, the tests of %s stop before their end, and the rest cannot be run", r.Command, what)}
}

// checkFollowUp adds a fault if the shim could not ask what to run next.
func (r *report) checkFollowUp(c call) {
	if exists(c.folder, "unfinished") {
		r.addFaults(results.Fault{Kind: results.Exited, ID: r.ID(), Summary: fmt.Sprintf("the results of `%s` could not be collected", r.Command)})
	}
}

// withoutOptions returns arguments less some switches, and less some options with their values.
func withoutOptions(args, switches, valued []string) []string {
	var kept []string
	for i := 0; i < len(args); i++ {
		switch {
		case slices.Contains(valued, args[i]):
			i++
		case !slices.Contains(switches, args[i]) && !hasOption(args[i:i+1], valued...):
			kept = append(kept, args[i])
		}
	}
	return kept
}

// cutArgs splits arguments before a separator, such as "--". Without one, they are all in the first part.
func cutArgs(args []string, separator string) (before, rest []string) {
	at := slices.Index(args, separator)
	if at < 0 {
		return args, nil
	}
	return args[:at], args[at:]
}
