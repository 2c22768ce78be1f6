package testrun

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/loop/loop/runner/internal/proc"
	"github.com/loop/loop/runner/internal/shell"
)

// A runner is a test program whose results can be read test by test.
// A new one is one more entry in runners.
type runner interface {
	name() string
	// match returns how many of a call's first words invoke this runner, or 0.
	match(args []string) int
	// owns reports whether the runner's convention names a file as one of tests.
	owns(file string) bool
	// narrow returns a command for just these paths. The suite is the project's own call of the runner, if it has one.
	narrow(suite *invocation, paths []string) string
	// start returns the command to run in place of the user's, and what reads its results.
	start(in invocation, root, scratch string, readable io.Writer) (command string, results collector)
}

// A collector takes a runner's output, and then adds what it learnt to a report.
type collector interface {
	io.Writer
	finish(r *Report, status int)
}

var runners = []runner{goTest{}, pytest{}}

// An invocation is a command that ends in a call of a known runner.
type invocation struct {
	shell.Call
	runner  runner
	command string
	words   int // that invoke the runner
}

// head returns the command up to the runner's first argument.
func (in invocation) head() string { return in.command[:in.Words[in.words-1].End] }

// options returns the call's arguments as they were written, less the paths of
// tests. A word that may be an option's value stays, which at worst runs more tests.
func (in invocation) options(isSwitch func(option string) bool) string {
	var kept strings.Builder
	args := in.Args()
	for i := in.words; i < len(args); i++ {
		previous := args[i-1]
		isValue := strings.HasPrefix(previous, "-") && !strings.Contains(previous, "=") && !isSwitch(previous)
		if strings.HasPrefix(args[i], "-") || isValue || args[i] == "" || slices.Contains(args[:i], "-args") {
			kept.WriteString(" " + in.command[in.Words[i].Start:in.Words[i].End])
		}
	}
	return kept.String()
}

func recognise(command string) (invocation, bool) {
	c, err := shell.Parse(command)
	if err != nil || !c.Straight || len(c.Calls) == 0 {
		return invocation{}, false
	}
	last := c.Calls[len(c.Calls)-1]
	for _, r := range runners {
		if words := r.match(last.Args()); words > 0 {
			return invocation{last, r, command, words}, true
		}
	}
	return invocation{}, false
}

// A Bench is where commands run.
type Bench struct {
	Dir   string
	Limit time.Duration // for each command
	Log   io.Writer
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
	scratch, err := os.MkdirTemp("", "loop-test-")
	if err != nil {
		return Report{}, err
	}
	defer os.RemoveAll(scratch)
	fmt.Fprintf(b.Log, "$ %s\n", command)

	var excerpt proc.Excerpt
	var results collector
	r, script, output := Report{Command: command}, command, io.MultiWriter(&excerpt, b.Log)
	if in, known := recognise(command); known {
		script, results = in.runner.start(in, b.Dir, scratch, output)
		r.Runner, output = in.runner.name(), results
	}
	status, err := proc.Run(ctx, proc.Command{
		Args: []string{"sh", "-c", script}, Dir: b.Dir, Stdout: output, Limit: b.Limit,
		// Without CI, some runners watch for changes, or write a missing snapshot and pass.
		Env: []string{"CI=1", "PYTHONDONTWRITEBYTECODE=1", "NO_COLOR=1"},
	})
	if err != nil && !errors.Is(err, proc.ErrTimeout) {
		return r, err
	}
	if results != nil {
		results.finish(&r, status)
	}
	r.Output = excerpt.String()
	r.explain(status, err)
	return r, nil
}

// explain makes sure that a command which went wrong has a fault or a failed test to show for it.
func (r *Report) explain(status int, timeout error) {
	fault := Fault{Kind: Exited, ID: r.ID(), Summary: fmt.Sprintf("`%s` exits with status %d", r.Command, status)}
	switch {
	case timeout != nil:
		fault.Kind, fault.Summary = TimedOut, fmt.Sprintf("`%s` %v", r.Command, timeout)
	case len(Reports{*r}.Failing()) > 0:
		return
	case status == 0 && r.Runner != "" && len(r.Tests) == 0:
		fault = r.noTests()
	case status == 0:
		return
	case (status == 126 || status == 127) && !missesOwnScript(r.Output):
		fault.Kind, fault.Summary = MissingProgram, fmt.Sprintf("`%s` needs a program that is missing: %s", r.Command, proc.LastLine(r.Output))
	}
	r.Faults = append(r.Faults, fault)
}

func (r *Report) noTests() Fault {
	return Fault{Kind: NoTests, ID: noTestsID + r.Command, Summary: fmt.Sprintf("`%s` ran no tests", r.Command)}
}

var notFound = regexp.MustCompile(`(?m)(\S+): (?:command not found|not found|No such file or directory)$`)

// missesOwnScript reports whether what the shell did not find is a file of the project.
func missesOwnScript(output string) bool {
	m := notFound.FindStringSubmatch(output)
	return m != nil && strings.Contains(m[1], "/") && !path.IsAbs(m[1])
}
