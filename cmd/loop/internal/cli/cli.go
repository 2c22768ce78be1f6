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
	"golang.org/x/term"

	"github.com/loop/loop/cmd/loop/internal/tracing"
	"github.com/loop/loop/runner"
	"github.com/loop/loop/specs"
	"github.com/loop/loop/ui"
)

// An exit is a status to end with, once all that there is to say has been said.
type exit int

const (
	doesNotHold exit = 1
	wrongCall   exit = 2
	needsPerson exit = 3
	interrupted exit = 130
)

func (e exit) Error() string { return fmt.Sprintf("exit status %d", int(e)) }

// version is set by "make release".
var version string

// Main runs a command line and returns its exit status.
func Main(args []string) int {
	endings := []os.Signal{os.Interrupt, syscall.SIGTERM}
	if !signal.Ignored(syscall.SIGHUP) { // as it is under nohup
		endings = append(endings, syscall.SIGHUP)
	}
	ctx, stop := signal.NotifyContext(context.Background(), endings...)
	defer stop()
	context.AfterFunc(ctx, stop) // a second Ctrl-C kills at once, which is safe too

	defer trace(ctx)()

	root := Root()
	root.SetArgs(args)
	err := root.ExecuteContext(ctx)
	if status, said := errors.AsType[exit](err); said || err == nil {
		return int(status)
	}
	if ctx.Err() != nil {
		return int(interrupted)
	}
	printerFor(os.Stderr).Message("loop: " + strings.TrimSpace(err.Error()))
	return int(wrongCall)
}

// trace exports spans, if that is configured, until it is stopped. No fault of the collector's stops a command.
func trace(ctx context.Context) (stop func()) {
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
	root.SetFlagErrorFunc(usageError)
	configFile := root.PersistentFlags().String("config", "", "read `FILE` in place of your own loop/config.yaml")
	dialect := root.PersistentFlags().String("dialect", "", "read the task document as `NAME`: "+strings.Join(specs.Dialects(), ", "))
	_ = root.RegisterFlagCompletionFunc("dialect", cobra.FixedCompletions(specs.Dialects(), cobra.ShellCompDirectiveNoFileComp))
	root.PersistentPreRunE = func(cmd *cobra.Command, _ []string) error {
		cmd.SetContext(context.WithValue(cmd.Context(), dialectKey{}, *dialect))
		// In a worktree from "loop take", commands are about the checkout that it came from.
		if owner := runner.Owner("."); owner != "" && !slices.Contains([]string{"plan", "verify", "scenarios", "demo", "mcp"}, cmd.Name()) {
			return os.Chdir(owner)
		}
		return nil
	}
	root.RunE = func(cmd *cobra.Command, _ []string) error { return bare(cmd.Context(), *configFile) }
	group := func(title string, commands ...*cobra.Command) {
		root.AddGroup(&cobra.Group{ID: title, Title: title + ":"})
		for _, cmd := range commands {
			cmd.GroupID = title
			root.AddCommand(cmd)
		}
	}
	group("Every day", planCommand(), runCommand(configFile), statusCommand(), watchCommand(configFile), serveCommand(configFile), logsCommand(), doCommand(configFile))
	group("Steer a task", slices.Concat([]*cobra.Command{sendCommand(configFile), decisionCommand("approve", configFile), decisionCommand("reject", configFile)},
		shortcuts(configFile), []*cobra.Command{takeCommand(configFile)})...)
	group("Check and ship", verifyCommand(configFile), scenariosCommand(), auditCommand(configFile), prCommand(configFile))
	group("Get started", demoCommand(), initCommand(), newCommand(), draftCommand(configFile), doctorCommand(configFile))
	group("Machines and tools", workerCommand(configFile), tokenCommand(), toolsCommand(configFile), mcpCommand(configFile), cleanCommand())
	root.AddCommand(replayCommand())
	root.InitDefaultCompletionCmd()
	for _, cmd := range root.Commands() {
		if check := cmd.Args; check != nil {
			cmd.Args = func(cmd *cobra.Command, args []string) error { return usageError(cmd, check(cmd, args)) }
		}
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

func usageError(cmd *cobra.Command, err error) error {
	if err == nil {
		return nil
	}
	if strings.Contains(cmd.Use, "...") && cmd.Name() != "plan" && strings.Contains(err.Error(), "flag") {
		err = fmt.Errorf(`%w; if it is part of the text, put "--" before the text`, err)
	}
	return fmt.Errorf("%w\nusage: %s\nsee:   %s --help", err, cmd.UseLine(), cmd.CommandPath())
}

func versionText() string {
	if info, ok := debug.ReadBuildInfo(); ok && version == "" {
		return strings.Trim(info.Main.Version, "()")
	}
	return version
}

func isTerminal(f *os.File) bool { return term.IsTerminal(int(f.Fd())) }

func printerFor(f *os.File) ui.Printer {
	width, _, err := term.GetSize(int(f.Fd()))
	if err != nil {
		return ui.Printer{W: f}
	}
	return ui.Printer{W: f, Width: width, Colour: os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb"}
}

// masked returns a printer for text that comes straight from a spec, where someone may have typed a secret.
func masked(ctx context.Context, p ui.Printer) ui.Printer {
	p.W = runner.Masking(ctx, p.W)
	return p
}

// A choice is a flag that takes one of a few words. The first is the default.
type choice struct {
	value   string
	allowed []string
}

func formatFlag(cmd *cobra.Command, allowed ...string) *choice {
	c := &choice{allowed[0], allowed}
	cmd.Flags().Var(c, "format", "one of "+strings.Join(allowed, ", "))
	_ = cmd.RegisterFlagCompletionFunc("format", cobra.FixedCompletions(allowed, cobra.ShellCompDirectiveNoFileComp))
	return c
}

func (c *choice) String() string { return c.value }
func (c *choice) Type() string   { return "FORMAT" }

func (c *choice) Set(value string) error {
	if !slices.Contains(c.allowed, value) {
		return fmt.Errorf("use one of %s", strings.Join(c.allowed, ", "))
	}
	c.value = value
	return nil
}
