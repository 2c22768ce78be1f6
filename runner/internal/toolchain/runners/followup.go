package runners

import (
	_ "embed"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/loop/loop/runner/internal/sys/shell"
	"github.com/loop/loop/runner/internal/toolchain/results"
)

//go:embed hooks/compiled.sh
var compiledShim string

const followUpArgument = "--loop-follow-up"

// withCompiledHooks returns a hook's script that may call the functions of hooks/compiled.sh.
func withCompiledHooks(script string) string { return `. "$hooks/compiled.sh"; ` + script }

// addCompiledHooks adds hooks/compiled.sh to the files, with the call by which it asks what to run next.
func addCompiledHooks(files map[string]string) error {
	self, err := os.Executable()
	if err != nil {
		return fmt.Errorf("cannot find this program, which the hooks of a test run call: %w", err)
	}
	call := shell.Join([]string{filepath.ToSlash(self), followUpArgument})
	files["compiled.sh"] = "follow_up=" + shell.Quote(call) + "\n" + strings.ReplaceAll(compiledShim, "\r\n", "\n")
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

// followUp returns the arguments of a runner's next run, or none. The step is the name of its
// recorder, and the folder is the call's. Before a call, the step ends in "-start", and the folder is that of the hooks.
func followUp(step, folder string, args []string) ([]string, error) {
	root := os.Getenv("LOOP_ROOT")
	recorder, isStart := strings.CutSuffix(step, "-start")
	var h hook
	if r := recordedAs(recorder); r != nil {
		h = r.hook()
	}
	switch {
	case isStart && h.start != nil:
		return h.start(root, folder, args)
	case !isStart && h.next != nil:
		return h.next(recordedCall(root, folder), args)
	}
	return nil, fmt.Errorf("unknown step %q of a test run", step)
}

// unfinishedFault is the fault that some tests never had their turn. It is the whole command's, so no baseline can excuse it.
func (r *report) unfinishedFault(what string) results.Fault {
	return r.exitFault(fmt.Sprintf("in `%s`, the tests of %s stop before their end, and the rest cannot be run", r.Command, what))
}

// checkFollowUp adds a fault if the shim could not ask what to run next.
func (r *report) checkFollowUp(c call) {
	if exists(c.folder, "unfinished") {
		r.addFaults(r.exitFault(fmt.Sprintf("the results of `%s` could not be collected", r.Command)))
	}
}
