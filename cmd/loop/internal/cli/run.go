package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/loop/loop/runner"
	"github.com/loop/loop/runner/config"
	"github.com/loop/loop/runner/state"
	"github.com/loop/loop/specs"
)

var agentFlagUsage = "the agent's `NAME`: " + strings.Join(config.Presets, ", ") + ", or one from the configuration"

// runFlags holds the flags that "loop run" and "loop do" share.
type runFlags struct {
	*display
	cmd        *cobra.Command
	configFile *string
	agent      string
	yes, wait  bool
	caps       map[string]*string
}

func addRunFlags(cmd *cobra.Command, configFile *string) *runFlags {
	s := &runFlags{display: addDisplayFlags(cmd), cmd: cmd, configFile: configFile}
	cmd.Flags().StringVar(&s.agent, "agent", "", agentFlagUsage)
	cmd.Flags().BoolVarP(&s.yes, "yes", "y", false, "agree to the commands without being asked")
	cmd.Flags().BoolVar(&s.wait, "wait", false, "stay alive for answers and approvals, as under the dashboard, until every task has ended")
	s.caps = map[string]*string{
		"cost":   cmd.Flags().String("max-cost", "", "cap the run, earlier starts included, at `DOLLARS`"),
		"tokens": cmd.Flags().String("max-tokens", "", "cap it at `N` tokens, such as 20M"),
		"time":   cmd.Flags().String("max-time", "", "cap it at a `DURATION` of work, such as 8h"),
	}
	return s
}

func ringBell(runner.Alert) {
	if isTerminal(os.Stderr) {
		fmt.Fprint(os.Stderr, "\a")
	}
}

// start runs a spec, and ends with a summary.
func (s *runFlags) start(spec *specs.Spec, adjust func(*runner.Options)) error {
	ctx := s.cmd.Context()
	o, err := optionsFor(ctx, spec, *s.configFile)
	if err != nil {
		return err
	}
	warnOfPlugins(o.Config)
	o.Config.Agent = cmp.Or(s.agent, o.Config.Agent)
	o.Consent = func(commands []runner.Command) error { return askConsent(ctx, commands, s.yes) }
	o.Announce = s.printer(os.Stderr).Terms
	o.OnAlert = ringBell
	o.Linger = s.wait
	for name, value := range s.caps {
		if !s.cmd.Flags().Changed("max-" + name) {
			continue
		}
		if err := o.Config.Budget.Run.Set(name, *value); err != nil {
			return usageError(s.cmd, fmt.Errorf("--max-%s: %w", name, err))
		}
	}
	adjust(&o)
	run, err := s.run(ctx, o)
	if err != nil {
		return err
	}
	s.printer(os.Stdout).Status(run, false, spec.Path)
	return exitFor(run.Outcome)
}

func runCommand(configFile *string) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "run [SPEC]",
		Short: "Build a spec's open tasks on the branch loop/<spec>",
		Long: `Have agents build the open tasks, in parallel and test first, each in a worktree
of its own. Your checkout, index and branch are not touched.

The commands that will run are shown first, and you are asked once. On a terminal
the dashboard then opens. Stop it at any moment: the same command resumes, and no
finished turn is paid for twice.`,
		Example:           "  loop run docs/specs/calc\n  loop run calc --agent codex -j 2 --yes\n  loop run calc --only 3",
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: taskDocuments.complete,
	}
	s := addRunFlags(cmd, configFile)
	flags := cmd.Flags()
	jobs := flags.IntP("jobs", "j", 0, "work on `N` tasks at once (default 4, or as configured)")
	only := flags.StringSlice("only", nil, "run just the task `ID`, afresh if it is blocked or stale; may be repeated")
	eager := flags.Bool("eager", false, eagerUsage)
	skipOptional := flags.Bool("skip-optional", false, "skip the tasks that are marked as optional")
	batch := flags.Bool("batch", false, "do neighbouring chores of one group in one attempt")
	update := flags.Bool("update", false, "first merge your branch into the run's, if it has moved on")
	fleet := addFleetFlags(cmd)
	_ = cmd.RegisterFlagCompletionFunc("only", func(_ *cobra.Command, args []string, _ string) ([]string, cobra.ShellCompDirective) {
		return completeTasks(args)
	})
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if flags.Changed("only") && len(*only) == 0 {
			return usageError(cmd, errors.New("--only needs a task's id"))
		}
		if err := fleet.check(); err != nil {
			return err
		}
		spec, err := loadSpec(cmd.Context(), args)
		if errors.Is(err, errNoSpec) { // There may be an ad-hoc task to go on with.
			spec, err = loadRun(cmd.Context(), nil)
		}
		if err != nil {
			return err
		}
		return s.start(withEager(spec, *eager), func(o *runner.Options) {
			o.Only = *only
			o.SkipOptional = *skipOptional
			o.Batch = *batch
			o.Update = *update
			if flags.Changed("jobs") {
				o.Config.Jobs = *jobs
			}
			fleet.apply(o, s.agent)
		})
	}
	return cmd
}

func doCommand(configFile *string) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "do OBJECTIVE...",
		Short: "Build one thing without a spec",
		Long: `Run one task, test first, on a branch of its own. When its work has landed it waits
(awaiting-next-message): send it more to do, or complete it. Without the dashboard
the command exits with 3 at that point, and "loop run NAME" goes on after a message.`,
		Example: "  loop do \"Add a --json flag to the export command\"",
		Args:    cobra.MinimumNArgs(1),
	}
	s := addRunFlags(cmd, configFile)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		spec, err := runner.AdHoc(cmd.Context(), ".", strings.Join(args, " "))
		if err != nil {
			return err
		}
		err = s.start(spec, func(*runner.Options) {})
		if _, hasRun := errors.AsType[exitStatus](err); hasRun || err == nil { // The summary has said how to go on.
			return err
		}
		if errDiscard := runner.DiscardAdHoc(context.WithoutCancel(cmd.Context()), spec); errDiscard != nil {
			return errors.Join(err, errDiscard)
		}
		return err
	}
	return cmd
}

func exitFor(outcome state.Outcome) error {
	switch outcome {
	case state.Finished:
		return nil
	case state.NeedsPerson:
		return exitNeedsPerson
	case state.Interrupted:
		return exitInterrupted
	default:
		return exitFailure
	}
}
