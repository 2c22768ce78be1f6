package cli

import (
	"os"
	"slices"

	"github.com/spf13/cobra"

	"github.com/loop/loop/runner/app/upkeep"
	"github.com/loop/loop/runner/config"
	"github.com/loop/loop/ui"
)

func doctorCommand(configFile *string) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "doctor",
		Short: "Check git, the agent, set-up, tests, hooks and disk",
		Long: `Check what a run needs, without asking a model or spending anything. Set-up, the
suite and the pre-commit hook run in a worktree of your last commit, so they are
shown first. It exits with 1 if a check fails.`,
		Args: cobra.NoArgs,
	}
	format := formatFlag(cmd, "text", "json")
	yes := cmd.Flags().BoolP("yes", "y", false, "agree to the commands without being asked")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		ctx := cmd.Context()
		cache, err := cacheFolder()
		if err != nil {
			return err
		}
		var findings []upkeep.Finding
		err = upkeep.Doctor(ctx, upkeep.DoctorOptions{
			Dir: ".", Cache: cache, Kit: standardKit,
			Settings: func(root string) (config.Config, error) { return existingSettings(*configFile, root) },
			Consent: func(texts []string) error {
				if len(texts) == 0 {
					return nil
				}
				return askConsent(ctx, commandsWithoutSource(texts), *yes)
			},
			Report: func(f upkeep.Finding) {
				findings = append(findings, f)
				if format.value == "text" {
					printerFor(os.Stdout).Finding(f)
				}
			},
		})
		if err == nil && format.value == "json" {
			err = ui.FindingsJSON(os.Stdout, findings)
		}
		if err == nil && slices.ContainsFunc(findings, func(f upkeep.Finding) bool { return f.Status == upkeep.Failed }) {
			return exitFailure
		}
		return err
	}
	return cmd
}
