// Package process is the pack of tools that run a project's tests and programs.
//
// A model names a profile, or an allowed program and its arguments, and no shell reads those.
// That guards against mistakes but is not a security boundary: a toolchain runs code that the model wrote,
// and only the sandbox behind [tool.Workspace.Writable] bounds what that can change.
//
// The package knows no task, and does not read a test's output.
package process

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/loop/loop/runner/internal/sys/printed"
	"github.com/loop/loop/runner/internal/sys/proc"
	"github.com/loop/loop/runner/internal/sys/sandbox"
	"github.com/loop/loop/runner/packs/internal/confine"
	"github.com/loop/loop/runner/tool"
)

// Options say what may be run. The zero Options allow what any agent may run.
type Options struct {
	// Allow has the programs for run: names on PATH, and paths that are absolute or from the worktree's root. The
	// entry "default" stands for the usual toolchains, the project's scripts and tests, file and text commands, and local git.
	// Nil is ["default"]. No entry allows a call that pushes, publishes or deploys.
	Allow []string
	// Profiles are shell commands for test, by name. A workspace's profile of the same name comes first.
	Profiles map[string][]string
	// Env names more variables to pass on. One that holds an API key is withheld even so.
	Env []string
	// Timeout bounds one call. Zero is 15 minutes.
	Timeout time.Duration
}

// Pack returns the tools test and run, each of which is its own capability.
func Pack(o Options) tool.Pack {
	o.Timeout = cmp.Or(o.Timeout, 15*time.Minute)
	if o.Allow == nil {
		o.Allow = []string{defaultPrograms}
	}
	return tool.Pack{
		ID:          "process",
		Vendor:      tool.Loop,
		Description: "Run the project's tests and its toolchain",
		Tools: []tool.Tool{
			define(o, "process/test", "Run the tests. Without a profile it runs the task's tests, or else the whole suite.", invocation.test),
			define(o, "process/run", "Run one allowed program, such as a compiler, a package manager or a formatter. "+
				"There is no shell: no pipes, globs or variables.", invocation.run),
		},
	}
}

// An invocation has the options and the workspace of one call.
type invocation struct {
	options   Options
	workspace tool.Workspace
	root      *confine.Root
}

func define[A any](o Options, id, description string, run func(invocation, context.Context, A) (string, error)) tool.Tool {
	t := tool.Tool{ID: id, Description: description, Effect: tool.Executes, Timeout: o.Timeout}
	return tool.Typed(t, func(ctx context.Context, c tool.Call, arguments A) (string, error) {
		root, err := confine.Open(c.Workspace.Dir)
		if err != nil {
			return "", err
		}
		defer root.Close()
		return run(invocation{o, c.Workspace, root}, ctx, arguments)
	})
}

type testArgs struct {
	Profile string `json:"profile,omitempty" jsonschema:"task, suite, or another name that the user has set up"`
}

func (s invocation) test(ctx context.Context, a testArgs) (string, error) {
	commands, err := s.profile(a.Profile)
	if err != nil {
		return "", err
	}
	sh, err := s.lookPath("sh")
	if err != nil {
		return "", err
	}
	var report strings.Builder
	for _, command := range commands {
		output, passed, err := s.execute(ctx, ".", sh, "-c", command)
		report.WriteString("$ " + command + "\n" + output)
		if !passed {
			return report.String(), err
		}
	}
	return report.String() + "[passed]", nil
}

func (s invocation) profile(name string) ([]string, error) {
	profiles := map[string][]string{}
	for _, given := range []map[string][]string{s.options.Profiles, s.workspace.Tests} {
		for name, commands := range given {
			if len(commands) > 0 {
				profiles[name] = commands
			}
		}
	}
	if name == "" && profiles["task"] != nil {
		name = "task"
	}
	name = cmp.Or(name, "suite")
	switch {
	case len(profiles) == 0:
		return nil, errors.New("no test command is set up; start the test runner with process_run")
	case profiles[name] == nil:
		return nil, tool.Errorf(tool.Invalid, "there is no profile %.80q; use one of %s", name, strings.Join(slices.Sorted(maps.Keys(profiles)), ", "))
	}
	return profiles[name], nil
}

type runArgs struct {
	Program string   `json:"program" jsonschema:"its name alone, such as go"`
	Args    []string `json:"args,omitempty" jsonschema:"one string for each argument"`
	Dir     string   `json:"dir,omitempty" jsonschema:"the folder to run in; the worktree's root if left out"`
}

func (s invocation) run(ctx context.Context, a runArgs) (string, error) {
	argv := append([]string{a.Program}, a.Args...)
	if a.Program == "" || strings.ContainsRune(strings.Join(argv, ""), 0) {
		return "", tool.Errorf(tool.Invalid, "name a program, and use no NUL character")
	}
	dir, err := s.root.Resolve(a.Dir)
	if err != nil {
		return "", err
	}
	if info, err := s.root.Stat(dir); err != nil || !info.IsDir() {
		return "", tool.Errorf(tool.Invalid, "%s is not a folder; give one of the worktree's, or leave dir out", a.Dir)
	}
	file, err := s.program(dir, argv)
	if err != nil {
		return "", err
	}
	if err := checkBatch(file, a.Args); err != nil {
		return "", err
	}
	output, passed, err := s.execute(ctx, dir, append([]string{file}, a.Args...)...)
	if passed {
		output += "[exit status 0]"
	}
	return output, err
}

// execute runs a command in a folder of the worktree. A failure is not an error: the output ends with it.
func (s invocation) execute(ctx context.Context, dir string, args ...string) (output string, passed bool, err error) {
	var excerpt printed.Excerpt
	status, err := proc.Run(ctx, proc.Command{
		Args: args, Dir: s.root.Abs(dir), Env: s.workspace.Env, Inherits: s.options.inherits,
		Stdout: &excerpt, Limit: s.options.Timeout, Writable: s.workspace.Writable,
	})
	output = excerpt.String()
	if output != "" {
		output += "\n"
	}
	switch {
	case err != nil || status == 0:
		return output, err == nil, err
	case status < 0:
		output += "[failed: a signal ended it]"
	default:
		output += fmt.Sprintf("[failed: exit status %d]", status)
	}
	if hint := sandbox.Hint(output, s.workspace.Writable); hint != "" {
		output += "\n[" + hint + "]"
	}
	return output, false, nil
}

// inherits reports whether a process is given one of the harness's own variables.
func (o Options) inherits(name string) bool { return slices.Contains(o.Env, name) || proc.Usual(name) }
