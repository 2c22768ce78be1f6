package cli

import (
	"os"

	"github.com/spf13/cobra"

	"github.com/loop/loop/runner/app/prove"
	"github.com/loop/loop/runner/config"
	"github.com/loop/loop/ui"
)

func proveCommand(configFile *string) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "prove [BASE]",
		Short: "Judge your branch or uncommitted work, with no spec and no agent",
		Long: `Judge all that the checkout has gained since its merge base with BASE, committed or not.
Its tests must fail without its source and pass with it, and must notice faults that are
put into that source. The suite and the project's checks must pass. BASE is by default
origin's main branch, or else main or master. The checkout is left as it is.
It exits with 0 if the work holds with no exception, and with 1 if not.`,
		Example: "  loop prove\n  loop prove HEAD   # only what is not committed\n" +
			"  loop prove main --yes --format markdown >> \"$GITHUB_STEP_SUMMARY\"",
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: cobra.NoFileCompletions,
	}
	format := formatFlag(cmd, "text", "json", "junit", "markdown")
	yes := cmd.Flags().BoolP("yes", "y", false, "agree to the commands without being asked")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		ctx := cmd.Context()
		options := prove.Options{
			Dir:      ".",
			Settings: func(root string) (config.Config, error) { return existingSettings(*configFile, root) },
			Consent:  func(texts []string) error { return askConsent(ctx, commandsWithoutSource(texts), *yes) },
			Progress: func(text string) { printerFor(os.Stderr).Message(text + "…") },
		}
		if len(args) > 0 {
			options.Base = args[0]
		}
		report, err := prove.Run(ctx, options)
		if err != nil {
			return err
		}
		switch format.value {
		case "json":
			err = ui.ProofJSON(os.Stdout, report)
		case "junit":
			err = report.WriteJUnit(os.Stdout)
		case "markdown":
			err = ui.ProofMarkdown(os.Stdout, report)
		default:
			printerFor(os.Stdout).Proof(report)
		}
		if err == nil && !report.Holds() {
			return exitFailure
		}
		return err
	}
	return cmd
}
