package cli

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/loop/loop/runner"
	"github.com/loop/loop/runner/state"
	"github.com/loop/loop/ui"
)

const plainUsage = "print one line an event, without colour"

func runCommand(configFile *string) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "run [SPEC]",
		Short: "Build a spec's open tasks on the branch loop/<spec>",
		Long: `Have agents build the open tasks, in parallel and test first, each in a worktree
of its own. Your checkout, index and branch are not touched.

The commands that will run are shown first, and you are asked once. Stop it at
any moment: the same command resumes, and no finished turn is paid for twice.`,
		Example:           "  loop run docs/specs/calc\n  loop run calc --agent codex -j 2 --yes\n  loop run calc --only 3",
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: completeSpecs,
	}
	flags := cmd.Flags()
	agent := flags.String("agent", "", "the agent's `NAME`: claude, codex, or one from the configuration")
	jobs := flags.IntP("jobs", "j", 0, "work on `N` tasks at once (default 4, or as configured)")
	only := flags.StringSlice("only", nil, "run just the task `ID`, afresh if it is blocked; may be repeated")
	plain := flags.Bool("plain", false, plainUsage)
	yes := flags.BoolP("yes", "y", false, "agree to the commands without being asked")
	_ = cmd.RegisterFlagCompletionFunc("only", func(_ *cobra.Command, args []string, _ string) ([]string, cobra.ShellCompDirective) {
		return completeTasks(args)
	})
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		ctx := cmd.Context()
		if flags.Changed("only") && len(*only) == 0 {
			return usageError(cmd, errors.New("--only needs a task's id"))
		}
		spec, err := loadSpec(args)
		if err != nil {
			return err
		}
		root, err := runner.Root(ctx, filepath.Dir(spec.Path))
		if err != nil {
			return err
		}
		settings, err := loadSettings(*configFile, root)
		if err != nil {
			return err
		}
		if flags.Changed("agent") {
			settings.Agent = *agent
		}
		if flags.Changed("jobs") {
			settings.Jobs = *jobs
		}
		consent := func(commands []runner.Command) error { return askConsent(ctx, commands, *yes) }
		run, err := runSpec(ctx, runner.Options{Spec: spec, Config: settings, Only: *only, Consent: consent}, *plain)
		if err != nil {
			return err
		}
		plainly(printerFor(os.Stdout), *plain).Status(run, false, spec.Path)
		return exitFor(run.Outcome)
	}
	return cmd
}

func plainly(p ui.Printer, plain bool) ui.Printer {
	p.Colour = p.Colour && !plain
	return p
}

// runSpec runs a spec with its progress on stderr.
func runSpec(ctx context.Context, o runner.Options, plain bool) (run *state.Run, err error) {
	progress := plainly(printerFor(os.Stderr), plain)
	progress.Diagnostics(o.Spec)
	o.OnEvent = progress.Event
	if o.Cache, err = cacheFolder(); err != nil {
		return nil, err
	}
	if run, err = runner.Run(ctx, o); err == nil {
		progress.Message("")
	}
	return run, err
}

func exitFor(outcome state.Outcome) error {
	switch outcome {
	case state.Finished:
		return nil
	case state.NeedsPerson:
		return needsPerson
	case state.Interrupted:
		return interrupted
	default:
		return doesNotHold
	}
}

func askConsent(ctx context.Context, commands []runner.Command, yes bool) error {
	printerFor(os.Stderr).Commands(commands)
	fmt.Fprintln(os.Stderr)
	if yes {
		return nil
	}
	if !isTerminal(os.Stdin) {
		return errors.New("there is no terminal to ask on, so nothing was run; pass --yes to agree to these commands")
	}
	fmt.Fprint(os.Stderr, "Run them? [y/N] ")
	answer := make(chan string, 1)
	go func() {
		line, _ := bufio.NewReader(os.Stdin).ReadString('\n')
		answer <- strings.ToLower(strings.TrimSpace(line))
	}()
	select {
	case <-ctx.Done():
		fmt.Fprintln(os.Stderr)
		return ctx.Err()
	case word := <-answer:
		if word != "y" && word != "yes" {
			return errors.New("not agreed, so nothing was run")
		}
		return nil
	}
}
