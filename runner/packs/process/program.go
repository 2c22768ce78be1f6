package process

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/loop/loop/runner/internal/agent/policy"
	"github.com/loop/loop/runner/internal/sys/shell"
	"github.com/loop/loop/runner/internal/toolchain/runners"
	"github.com/loop/loop/runner/tool"
)

// defaultPrograms is the entry of [Options.Allow] that stands for what any agent may run.
const defaultPrograms = "default"

// program returns the file to run for a call that is made in dir, if that is allowed.
func (s invocation) program(dir string, args []string) (string, error) {
	name := s.canonical(dir, args[0])
	listed := s.listed()
	var more []string
	switch {
	case slices.Contains(listed, name):
		more = []string{shell.Quote(name)}
	case !isPath(name) && strings.ContainsAny(name, " \t\n"):
		return "", tool.Errorf(tool.Invalid, "put only the program's name in program, and each of its arguments in args")
	}
	// The workspace is asked about every call, since it keeps a record of denials.
	err := s.permit(s.root.Abs(dir), args, more)
	switch {
	case len(s.options.Allow) == 0:
		return "", tool.Errorf(tool.Denied, "%.80s is not allowed, and no program is; use process_test", args[0])
	case more == nil && !slices.Contains(s.options.Allow, defaultPrograms):
		return "", tool.Errorf(tool.Denied, "%.80s is not allowed; use one of %s", args[0], strings.Join(listed, ", "))
	case err != nil:
		return "", tool.Errorf(tool.Denied, "%.600s", err)
	}
	switch {
	case filepath.IsAbs(name):
		return name, nil
	case isPath(name):
		return s.root.Abs(name), nil
	}
	return s.lookPath(name)
}

// listed returns the programs that the options name, sorted and in canonical form.
func (s invocation) listed() []string {
	var programs []string
	for _, entry := range s.options.Allow {
		if entry != defaultPrograms {
			programs = append(programs, s.canonical(".", entry))
		}
	}
	slices.Sort(programs)
	return slices.Compact(programs)
}

// permit asks the workspace, or else the policy of an agent whose task is the workspace's tests.
func (s invocation) permit(dir string, args, more []string) error {
	if s.workspace.Permit != nil {
		return s.workspace.Permit(dir, args, more)
	}
	p := policy.Policy{Dir: s.root.Dir, Env: s.workspace.Env, Allow: more}
	for _, commands := range s.workspace.Tests {
		for _, command := range commands {
			p.Commands = append(p.Commands, runners.Prefixes(command)...)
		}
	}
	if denial := p.Call(dir, args); denial != nil {
		return errors.New(denial.String())
	}
	return nil
}

func isPath(program string) bool { return strings.Contains(filepath.ToSlash(program), "/") }

// canonical spells a program that is named in dir in one way: as a bare name, as "./" and its path in
// the worktree, or as an absolute path. It follows no link, since a virtual environment's Python is one.
func (s invocation) canonical(dir, program string) string {
	if !isPath(program) {
		return program
	}
	if !filepath.IsAbs(program) {
		program = filepath.Join(s.root.Abs(dir), program)
	}
	for _, root := range []string{s.root.Dir, s.workspace.Dir} {
		if rel, inside := within(root, program); inside {
			return "./" + filepath.ToSlash(rel)
		}
	}
	return filepath.Clean(program)
}

func within(dir, file string) (rel string, inside bool) {
	rel, err := filepath.Rel(dir, file)
	return rel, err == nil && filepath.IsLocal(rel)
}

// lookPath finds a name on the PATH that the process will have, but never among the workspace's own files.
func (s invocation) lookPath(name string) (string, error) {
	folders := os.Getenv("PATH")
	for _, variable := range s.workspace.Env {
		if value, found := strings.CutPrefix(variable, "PATH="); found {
			folders = value
		}
	}
	for _, dir := range filepath.SplitList(folders) {
		if !filepath.IsAbs(dir) || s.owns(dir) {
			continue
		}
		if file, err := exec.LookPath(filepath.Join(dir, name)); err == nil && !s.owns(file) {
			return file, nil
		}
	}
	return "", fmt.Errorf("%s is not installed; do without it", name)
}

// owns reports whether a file is, or leads to, something in the worktree or its private folder.
func (s invocation) owns(file string) bool {
	target, _ := filepath.EvalSymlinks(file)
	private, _ := filepath.EvalSymlinks(s.workspace.Private)
	return slices.ContainsFunc([]string{s.root.Dir, s.workspace.Dir, s.workspace.Private, private}, func(dir string) bool {
		_, named := within(dir, file)
		_, reached := within(dir, target)
		return filepath.IsAbs(dir) && (named || reached)
	})
}

// checkBatch denies arguments that would be shell text after all: Windows runs a batch file, such as npm's, through cmd.exe.
func checkBatch(file string, args []string) error {
	const special = `&|<>^%!"`
	batch := slices.Contains([]string{".bat", ".cmd"}, strings.ToLower(filepath.Ext(file)))
	if batch && strings.ContainsAny(strings.Join(args, ""), special+"\r\n") {
		return tool.Errorf(tool.Denied, "%s is a batch file; give it arguments without line breaks or any of %s", filepath.Base(file), special)
	}
	return nil
}
