// Package cli is loop's command line: flags, wiring and exit statuses.
//
// It alone knows the terminal, the working directory and the user's home.
package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"runtime/debug"
	"slices"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/loop/loop/cmd/loop/internal/tracing"
	"github.com/loop/loop/runner"
	"github.com/loop/loop/specs"
)

// An exitStatus is an error that only sets the exit status. The command has already printed why.
type exitStatus int

const (
	exitFailure     exitStatus = 1
	exitUsage       exitStatus = 2
	exitNeedsPerson exitStatus = 3
	exitInterrupted exitStatus = 130
)

func (e exitStatus) Error() string { return fmt.Sprintf("exit status %d", int(e)) }

// version is set by "make release".
var version string

// Main runs a command line and returns its exit status.
func Main(args []string) int {
	signals := []os.Signal{os.Interrupt, syscall.SIGTERM}
	if !signal.Ignored(syscall.SIGHUP) { // SIGHUP is ignored under nohup.
		signals = append(signals, syscall.SIGHUP)
	}
	ctx, stop := signal.NotifyContext(context.Background(), signals...)
	defer stop()
	context.AfterFunc(ctx, stop) // A second Ctrl-C kills at once, which is safe too.

	stopTracing := startTracing(ctx)
	defer stopTracing()

	root := Root()
	root.SetArgs(args)
	err := root.ExecuteContext(ctx)
	if err == nil {
		return 0
	}
	if status, ok := errors.AsType[exitStatus](err); ok {
		return int(status)
	}
	if ctx.Err() != nil {
		return int(exitInterrupted)
	}
	printerFor(os.Stderr).Message("loop: " + strings.TrimSpace(err.Error()))
	return int(exitUsage)
}

// startTracing exports spans, if that is configured, until it is stopped. No fault of the collector's stops a command.
func startTracing(ctx context.Context) (stop func()) {
	warn := func(err error) {
		if err != nil {
			printerFor(os.Stderr).Message("warning: spans are not exported: " + err.Error())
		}
	}
	flush, err := tracing.Start(ctx)
	warn(err)
	return func() { warn(flush()) }
}

// Root returns the tree of commands.
func Root() *cobra.Command {
	cobra.EnableCommandSorting = false
	root := &cobra.Command{
		Use:   "loop",
		Short: "Build a spec's tasks with coding agents, in parallel and test first",
		Long: `loop reads a task document, and has coding agents build its tasks in parallel.
A task lands on the branch loop/<spec> only when loop has seen its tests fail
without the change, and pass with it on the merged tree.

New here? "loop demo" shows it all in a minute, without a model.`,
		Version:       versionText(),
		SilenceUsage:  true,
		SilenceErrors: true,
	}
	root.SetFlagErrorFunc(flagError)
	configFile := root.PersistentFlags().String("config", "", "read `FILE` in place of your own loop/config.yaml")
	dialect := root.PersistentFlags().String("dialect", "", "read the task document as `NAME`: "+strings.Join(specs.Dialects(), ", "))
	_ = root.RegisterFlagCompletionFunc("dialect", cobra.FixedCompletions(specs.Dialects(), cobra.ShellCompDirectiveNoFileComp))
	root.PersistentPreRunE = func(cmd *cobra.Command, _ []string) error {
		cmd.SetContext(context.WithValue(cmd.Context(), dialectKey{}, *dialect))
		// In a worktree from "loop take", commands are about the checkout that it came from.
		if owner := runner.Owner("."); owner != "" && !slices.Contains([]string{"plan", "prove", "verify", "scenarios", "demo", "mcp"}, cmd.Name()) {
			return os.Chdir(owner)
		}
		return nil
	}
	root.RunE = func(cmd *cobra.Command, _ []string) error { return runWithoutCommand(cmd.Context(), *configFile) }
	group := func(title string, commands ...*cobra.Command) {
		root.AddGroup(&cobra.Group{ID: title, Title: title + ":"})
		for _, cmd := range commands {
			cmd.GroupID = title
			root.AddCommand(cmd)
		}
	}
	group("Every day", planCommand(configFile), runCommand(configFile), statusCommand(), watchCommand(configFile),
		serveCommand(configFile), logsCommand(), doCommand(configFile))
	steering := []*cobra.Command{sendCommand(configFile), decisionCommand("approve", configFile), decisionCommand("reject", configFile)}
	steering = append(steering, shortcuts(configFile)...)
	group("Steer a task", append(steering, takeCommand(configFile))...)
	group("Check and ship", proveCommand(configFile), verifyCommand(configFile), scenariosCommand(), auditCommand(configFile), prCommand(configFile))
	group("Get started", demoCommand(), initCommand(), newCommand(), draftCommand(configFile), doctorCommand(configFile))
	group("Machines and tools", workerCommand(configFile), tokenCommand(), toolsCommand(configFile), mcpCommand(configFile), cleanCommand())
	root.AddCommand(replayCommand())
	root.InitDefaultCompletionCmd()
	for _, cmd := range root.Commands() {
		addUsageToArgErrors(cmd)
		if cmd.Name() == "completion" {
			cmd.Use = "completion SHELL"
			cmd.Short = "Print a completion script for a shell"
			cmd.Long = "Print a script that completes commands, flags, specs and tasks. SHELL is bash,\nzsh, fish or powershell."
			cmd.Example = "  source <(loop completion bash)"
			// Without this, cobra would answer an unknown shell with help and status 0.
			cmd.RunE = func(cmd *cobra.Command, _ []string) error { return cmd.Help() }
		}
	}
	return root
}

// usageError adds to an error how the command is used.
func usageError(cmd *cobra.Command, err error) error {
	return fmt.Errorf("%w\nusage: %s\nsee:   %s --help", err, cmd.UseLine(), cmd.CommandPath())
}

// flagError is usageError for a flag that cannot be parsed, which may have been meant as a word of the command's text.
func flagError(cmd *cobra.Command, err error) error {
	if strings.Contains(cmd.Use, "...") && cmd.Name() != "plan" {
		err = fmt.Errorf(`%w; if it is part of the text, put "--" before the text`, err)
	}
	return usageError(cmd, err)
}

func addUsageToArgErrors(cmd *cobra.Command) {
	check := cmd.Args
	if check == nil {
		return
	}
	cmd.Args = func(cmd *cobra.Command, args []string) error {
		if err := check(cmd, args); err != nil {
			return usageError(cmd, err)
		}
		return nil
	}
}

func versionText() string {
	if info, ok := debug.ReadBuildInfo(); ok && version == "" {
		return strings.Trim(info.Main.Version, "()")
	}
	return version
}
