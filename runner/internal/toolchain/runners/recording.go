package runners

import (
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/loop/loop/runner/internal/sys/printed"
	"github.com/loop/loop/runner/internal/sys/shell"
	"github.com/loop/loop/runner/internal/toolchain/results"
)

// A Command is a test command that is about to be run.
type Command struct {
	Text string
	// Root is the folder in which it runs, without symbolic links.
	Root string
	// Scratch is an empty folder for the hooks and their records.
	Scratch string
	// Env has the variables that it is given, beyond this program's own.
	Env []string
	// Log gets the part of the output that a person would read.
	Log io.Writer
	// Reports are globs, from Root, of the JUnit files that it may write.
	Reports []string
	// Tracked has the paths of the commit in Root, if they are known. They may spare a search of that folder.
	Tracked []string
	// GoOn has a runner exit with 0 after failed tests, so that the command's later steps run. See [MayHideMore].
	GoOn bool
}

// A Recording is a command with its hooks in place. The caller runs Script in a
// shell, with Env added and its output sent to Stdout, and then asks for the report.
type Recording struct {
	Script string
	Env    []string
	Stdout io.Writer

	command Command
	parsed  shell.Command
	// named has the runners that the command calls by name, if it is watched.
	named   []invocation
	watch   watch
	junit   junitFiles
	output  *output
	excerpt printed.Excerpt
	// readable takes what goes to both the excerpt and the log.
	readable io.Writer
}

// An Exit is how a command ended.
type Exit struct {
	Status int
	// Limit says which limit of time or memory ended the command. It is nil if the command ended by itself.
	Limit       error
	OutOfMemory bool
}

// Record writes the hooks for a command into its scratch folder.
func Record(c Command) (*Recording, error) {
	fmt.Fprintf(c.Log, "$ %s\n", c.Text)
	rec := &Recording{Script: Unmasked(c.Text), command: c}
	if rec.Script != c.Text {
		fmt.Fprintln(c.Log, "(run so that a failed test fails the command)")
	}
	rec.parsed, _ = shell.Parse(rec.Script)
	rec.readable = io.MultiWriter(&rec.excerpt, c.Log)
	rec.watch = watch{root: c.Root, scratch: c.Scratch, tracked: c.Tracked, env: c.Env}
	rec.junit = watchJUnit(c.Root, c.Scratch, slices.Concat(c.Reports, usualReports(rec.parsed)))
	rec.output = newOutput(rec.readable, c.Root, rec.watch.mark())
	rec.Stdout = rec.readable
	// Without CI, some runners watch for changes, or write a missing snapshot and pass.
	rec.Env = []string{"CI=1", "PYTHONDONTWRITEBYTECODE=1", "NO_COLOR=1", junitVariable + "=" + rec.junit.own}

	named := invocations(rec.parsed, rec.Script)
	if !watchable(rec.parsed, named) {
		return rec, nil
	}
	variables, err := rec.watch.install(rec.parsed)
	if err != nil {
		return nil, err
	}
	rec.named = named
	rec.Script = rec.watch.script(rec.Script, named)
	rec.Env = slices.Concat(rec.Env, variables, []string{goOnSetting(c.GoOn)})
	rec.Stdout = rec.output
	return rec, nil
}

// Report reads what the command showed, once it has ended. Whatever it adds to the log goes through mask.
func (rec *Recording) Report(exit Exit, mask func(string) string) results.Report {
	rec.output.flush()
	calls := rec.watch.calls()
	for i := range calls {
		calls[i].output = rec.excerpt.String()
		calls[i].show = func(text string) { _, _ = io.WriteString(rec.readable, mask(text)) }
	}
	r := newReport(rec.command.Text)
	r.readCalls(calls, exit.Limit != nil)
	if exit.OutOfMemory {
		fmt.Fprintf(rec.readable, "\nloop ended the command, which %v\n", exit.Limit)
	}
	r.Output = rec.excerpt.String()

	runnersFailures := len(r.Failing())
	r.addUnseen(rec.junit.read(r))
	rec.output.addTAP(&r, calls)
	r.othersFail = len(r.Failing()) > runnersFailures
	for i := range r.Tests { // A parameter may be a path, and the next run is in another worktree.
		r.Tests[i].ID = strings.ReplaceAll(r.Tests[i].ID, rec.command.Root+string(filepath.Separator), "")
	}
	if last, found := rec.finalRunner(); found && r.Runner == "" {
		r.neverRan(last)
	}
	r.explain(exit, calls, rec.command.GoOn)
	return r.Report
}

// finalRunner returns the runner that is the command's last call, if there is one.
func (rec *Recording) finalRunner() (invocation, bool) {
	if len(rec.named) == 0 {
		return invocation{}, false
	}
	last := rec.named[len(rec.named)-1]
	return last, last.Start == rec.parsed.Calls[len(rec.parsed.Calls)-1].Start
}
