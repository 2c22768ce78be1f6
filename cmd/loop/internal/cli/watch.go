package cli

import (
	"context"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/loop/loop/runner"
	"github.com/loop/loop/runner/app/plugin"
	"github.com/loop/loop/specs"
	"github.com/loop/loop/ui/tui"
)

func watchCommand(configFile *string) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "watch [SPEC]",
		Short: "Open the dashboard on a live or a finished run",
		Long: `Watch and steer a run from another terminal. Quitting leaves the run alone.
Without a terminal, this prints the run's events for as long as it is live.`,
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: taskDocuments.complete,
	}
	d := addDisplayFlags(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		spec, err := loadRun(cmd.Context(), args)
		if err != nil {
			return err
		}
		if !d.dashboard() {
			return d.follow(cmd.Context(), spec)
		}
		return watch(cmd.Context(), spec, *configFile)
	}
	return cmd
}

func watch(ctx context.Context, spec *specs.Spec, configFile string) error {
	root, err := runner.Root(ctx, spec)
	if err != nil {
		return err
	}
	plugins := loadPlugins(filepath.Join(root, plugin.Folder))
	options := func() (runner.Options, error) { return optionsFor(context.WithoutCancel(ctx), spec, configFile) }
	return tui.Show(ctx, dashboardOptions(ctx, spec, plugins, options))
}

const howToBegin = `Nothing has been run here yet. To begin:

  loop demo              watch loop build a small program, without a model
  loop plan [SPEC]       see the plan of a task document
  loop run [SPEC]        build it
  loop do "objective"    build one thing, without a spec

"loop --help" lists every command.`

// runWithoutCommand runs "loop" without a command. It shows the dashboard of the latest run, or how to begin.
func runWithoutCommand(ctx context.Context, configFile string) error {
	if recent, _ := runner.Recent(ctx, "."); len(recent) == 0 {
		printerFor(os.Stdout).Message(howToBegin)
		return nil
	}
	spec, err := loadRun(ctx, nil)
	if err != nil {
		return err
	}
	if canShowDashboard() {
		return watch(ctx, spec, configFile)
	}
	run, live, err := runner.Status(ctx, spec)
	if err == nil {
		printerFor(os.Stdout).Status(run, live, spec.Path)
	}
	return err
}
