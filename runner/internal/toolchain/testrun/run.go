package testrun

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/loop/loop/runner/internal/sys/proc"
	"github.com/loop/loop/runner/internal/sys/secrets"
	"github.com/loop/loop/runner/internal/sys/shell"
	"github.com/loop/loop/runner/internal/toolchain"
)

// A Bench is where commands run.
type Bench struct {
	Dir     string
	Limit   time.Duration // for each command
	Idle    time.Duration // how long one may print nothing; 0 is until Limit
	Memory  int64         // the bytes that one may use; zero or less is no limit
	Env     []string      // more variables
	Log     io.Writer
	Reports []string // globs, from Dir, of the JUnit files that a command may write
	Tracked []string // the paths of the commit in Dir, if they are known, which may spare a search of that
	// Writable are the only folders that a command may write to, and must include the system's temporary one. Nil is no limit.
	Writable []string
	// GoOn has a runner exit with 0 after failed tests, so that the command's later steps run. See [Report.MayHideMore].
	GoOn bool
}

// Run runs every command, whatever the ones before it did. The error is for
// what kept one from running at all.
func (b Bench) Run(ctx context.Context, commands []string) (Reports, error) {
	var reports Reports
	for _, command := range commands {
		r, err := b.run(ctx, command)
		if err != nil {
			return nil, err
		}
		reports = append(reports, r)
	}
	return reports, nil
}

func (b Bench) run(ctx context.Context, command string) (Report, error) {
	root, err := realPath(b.Dir) // as runners report it
	if err != nil {
		return Report{}, err
	}
	scratch, err := os.MkdirTemp("", "loop-test-")
	if err != nil {
		return Report{}, err
	}
	defer os.RemoveAll(scratch)
	fmt.Fprintf(b.Log, "$ %s\n", command)
	script := Unmasked(command)
	if script != command {
		fmt.Fprintln(b.Log, "(run so that a failed test fails the command)")
	}

	var excerpt proc.Excerpt
	readable := io.MultiWriter(&excerpt, b.Log)
	c, _ := shell.Parse(script)
	w := watch{root: root, scratch: scratch, tracked: b.Tracked, env: b.Env}
	junit := watchJUnit(root, scratch, slices.Concat(b.Reports, usualReports(c)))
	watched := newOutput(readable, root, w.mark())
	// Without CI, some runners watch for changes, or write a missing snapshot and pass.
	env := []string{"CI=1", "PYTHONDONTWRITEBYTECODE=1", "NO_COLOR=1", "LOOP_JUNIT=" + junit.own}
	stdout := readable
	named := invocations(c, script)
	if watchable(c, named) {
		variables, err := w.install(c)
		if err != nil {
			return Report{}, err
		}
		script = w.script(script, named)
		stdout = watched
		env = append(env, variables...)
		env = append(env, b.goOnSetting())
	} else {
		named = nil
	}
	script, err = secrets.Restore(ctx, script)
	if err != nil {
		return Report{}, err
	}
	status, err := proc.Run(ctx, proc.Command{
		Args: []string{"sh", "-c", script}, Dir: root, Stdout: stdout, Limit: b.Limit, Idle: b.Idle, Env: slices.Concat(b.Env, env), Writable: b.Writable,
		Memory: b.Memory,
	})
	r := Report{Command: command, Dir: b.Dir}
	if err != nil && !errors.Is(err, proc.ErrTimeout) && !isOutOfMemory(err) {
		return r, err
	}
	watched.flush()

	calls := w.calls()
	for i := range calls {
		calls[i].output = excerpt.String()
		calls[i].show = func(text string) { _, _ = io.WriteString(readable, secrets.MaskOf(ctx).Text(text)) }
	}
	r.readCalls(calls, err != nil)
	if isOutOfMemory(err) {
		fmt.Fprintf(readable, "\nloop ended the command, which %v\n", err)
	}
	r.Output = excerpt.String()
	runnersFailures := len(Reports{r}.Failing())
	r.addUnseen(junit.read(r))
	watched.addTAP(&r, calls)
	r.othersFail = len(Reports{r}.Failing()) > runnersFailures
	for i := range r.Tests { // a parameter may be a path, and the next run is in another worktree
		r.Tests[i].ID = strings.ReplaceAll(r.Tests[i].ID, root+string(filepath.Separator), "")
	}
	if r.Runner == "" && len(named) > 0 && named[len(named)-1].Start == c.Calls[len(c.Calls)-1].Start {
		r.neverRan(named[len(named)-1])
	}
	r.explain(status, err, calls, b.GoOn)
	r.noteDenials(b.Writable)
	r.mask(secrets.MaskOf(ctx))
	return r, nil
}

// lookupEnv returns the value that a variable has for a command which is given env.
func lookupEnv(env []string, name string) string {
	for _, variable := range slices.Backward(env) {
		if value, found := strings.CutPrefix(variable, name+"="); found {
			return value
		}
	}
	return os.Getenv(name)
}

// usualReports returns globs of the JUnit files that a command's programs write without being asked.
func usualReports(c shell.Command) []string {
	var globs []string
	for _, call := range c.Calls {
		args := call.Args()
		for _, glob := range toolchain.Reports(args[shell.Unwrap(args)]) {
			globs = append(globs, path.Join(call.Dir, glob))
		}
	}
	return globs
}

// mask is for what was read from files. What a command prints is masked as it comes.
func (r *Report) mask(m secrets.Mask) {
	r.Output, r.Hint = m.Text(r.Output), m.Text(r.Hint)
	r.Besides = m.Text(r.Besides)
	for i, t := range r.Tests {
		r.Tests[i].ID = m.Text(t.ID)
	}
	for i, f := range r.Faults {
		r.Faults[i].ID = m.Text(f.ID)
		r.Faults[i].Summary = m.Text(f.Summary)
		r.Faults[i].Detail = m.Text(f.Detail)
	}
}

func realPath(dir string) (string, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(dir)
}

// neverRan is for a command that was to end in a runner. What stopped it earlier is no failed test.
func (r *Report) neverRan(in invocation) {
	if isPackageScript(in) {
		return
	}
	r.Runner = in.runner.name()
	if noRunner.MatchString(r.Output) {
		r.Faults = append(r.Faults, Fault{Kind: MissingProgram, ID: r.ID(), Summary: proc.LastLine(r.Output)})
	}
}

var (
	noRunner = regexp.MustCompile(pythonLacksProgram + "|" + cargoLacksProgram + "|" + nodeLacksProgram)
	// Make does not pass on the shell's status.
	noProgram = regexp.MustCompile(`(?m)^g?make.*\*\*\* .*Error 127$`)
	notFound  = regexp.MustCompile(`(?m)(\S+): (?:command not found|not found|No such file or directory)$`)
)

// explain makes sure that a command which went wrong has a fault or a failed test to show for it.
// If its runners all exited with 0, the failure is another step's, whatever they reported.
func (r *Report) explain(status int, limit error, calls []call, wentOn bool) {
	allEnded := len(calls) > 0 && !slices.ContainsFunc(calls, func(c call) bool { return !c.ended })
	r.hooked = allEnded && r.Runner == runnersOf(calls)
	sawEveryFailure := allEnded && !r.othersFail
	allPassed := sawEveryFailure && !slices.ContainsFunc(calls, func(c call) bool { return c.status != 0 })
	fault := Fault{Kind: Exited, ID: r.ID(), Summary: fmt.Sprintf("`%s` exits with status %d", r.Command, status)}
	switch {
	case isOutOfMemory(limit):
		// That a runner left its report unfinished is only an effect, and must not hide the cause.
		r.Faults = slices.DeleteFunc(r.Faults, func(f Fault) bool { return f.ID == r.ID() || f.Kind == Exited || f.Kind == NoTests })
		fault.Kind = OutOfMemory
		fault.Summary = fmt.Sprintf("`%s` %v", r.Command, limit)
	case limit != nil:
		fault.Kind = TimedOut
		fault.Summary = fmt.Sprintf("`%s` %v", r.Command, limit)
	case !r.Passed() && (status == 0 || !allPassed):
		r.stopped = status != 0
		if r.stopped && sawEveryFailure && wentOn {
			r.noteLaterStep(status)
		}
		return
	case status == 0 && r.Runner != "" && len(r.Tests) == 0:
		fault = r.noTests()
	case status == 0:
		return
	case (status == 126 || status == 127 || noProgram.MatchString(r.Output)) && !missesOwnScript(r.Output):
		reason := cmp.Or(notFound.FindString(r.Output), proc.LastLine(r.Output))
		fault.Kind = MissingProgram
		fault.Summary = fmt.Sprintf("`%s` needs a program that is missing: %s", r.Command, reason)
	case r.Runner == "" && noRunner.MatchString(r.Output):
		fault.Kind = MissingProgram
		fault.Summary = fmt.Sprintf("`%s` needs a program that is missing: %s", r.Command, noRunner.FindString(r.Output))
	}
	r.addFaults(fault)
}

// noteLaterStep is for a command that fails though its runners were made to exit with 0. While there are no tests,
// a step such as "go vet" may fail for want of code, so then it is a fault that a baseline can excuse.
func (r *Report) noteLaterStep(status int) {
	what := fmt.Sprintf("another step exits with status %d", status)
	if len(r.Tests) > 0 {
		r.noteBesides(what)
		return
	}
	fault := r.noTests()
	fault.ID += " (and another step fails)"
	fault.Summary += ", and " + what
	r.addFaults(fault)
}

func isOutOfMemory(err error) bool {
	_, is := errors.AsType[*proc.MemoryError](err)
	return is
}

func (r *Report) noTests() Fault {
	return Fault{Kind: NoTests, ID: NoTestsID(r.Command), Summary: fmt.Sprintf("`%s` ran no tests", r.Command)}
}

// missesOwnScript reports whether what the shell did not find is a file of the project.
func missesOwnScript(output string) bool {
	m := notFound.FindStringSubmatch(output)
	return m != nil && strings.Contains(m[1], "/") && !path.IsAbs(m[1]) && !slices.ContainsFunc(strings.Split(m[1], "/"), toolchain.IsDependencyFolder)
}
