package sandbox

import (
	"fmt"
	"os"
	"slices"
	"syscall"

	"github.com/loop/loop/runner/internal/sys/shell"
)

// launchArgument makes this program a launcher. The writable paths follow it, then "--", and then a program's path and its arguments.
const launchArgument = "--loop-confine"

// Launcher returns shell text that confines a process which loop does not start itself, such as an agent's shell.
// Followed by a program and its arguments, it replaces the shell with that. With nil it confines nothing.
func Launcher(writable []string) (string, error) {
	hasSandbox := Check() == nil
	if writable == nil || !hasSandbox {
		return "exec", nil
	}
	self, err := os.Executable()
	if err != nil {
		return "", fmt.Errorf("cannot find this program, which confines an agent's commands: %w", err)
	}
	// PATH is passed on as an argument, since cmd/loop hides it while packages are initialised.
	return "exec " + shell.Join(slices.Concat([]string{self, launchArgument}, writable, []string{"--", "/usr/bin/env"})) + ` "PATH=$PATH"`, nil
}

// The launcher takes the program over before its main, so that no program, and no test, needs a hook for it.
func init() {
	end := slices.Index(os.Args, "--")
	if end < 2 || end == len(os.Args)-1 || os.Args[1] != launchArgument {
		return
	}
	writable := os.Args[2:end]
	args := os.Args[end+1:]
	err := Confine(writable, func() error { return syscall.Exec(args[0], args, os.Environ()) })
	fmt.Fprintf(os.Stderr, "loop: cannot run %s in the sandbox: %v\n", args[0], err)
	os.Exit(126)
}
