package cli

import (
	"os"

	"github.com/spf13/cobra"

	"github.com/loop/loop/runner"
	"github.com/loop/loop/ui"
	"github.com/loop/loop/ui/web"
)

func statusCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "status [SPEC]",
		Short: "Show where each task stands, and what needs you",
		Long: `Show each task's state and proof, during a run or after it. It exits 0 whatever
the tasks' states are. As html it is the page of "loop serve", in one file.`,
		Example:           "  loop status --format html > status.html",
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: taskDocuments.complete,
	}
	format := formatFlag(cmd, "text", "json", "html")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		spec, err := loadRun(cmd.Context(), args)
		if err != nil {
			return err
		}
		if format.value == "html" {
			return web.Report(cmd.Context(), os.Stdout, spec)
		}
		run, live, err := runner.Status(cmd.Context(), spec)
		if err != nil {
			return err
		}
		if format.value == "json" {
			return ui.StatusJSON(os.Stdout, run, live)
		}
		printerFor(os.Stdout).Status(run, live, spec.Path)
		return nil
	}
	return cmd
}
