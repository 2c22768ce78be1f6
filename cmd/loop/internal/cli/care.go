package cli

import (
	"os"
	"slices"

	"github.com/spf13/cobra"

	"github.com/loop/loop/runner"
	"github.com/loop/loop/runner/app/upkeep"
	"github.com/loop/loop/runner/config"
	"github.com/loop/loop/specs"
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
			Dir: ".", Cache: cache, Kit: standard,
			Settings: func(root string) (config.Config, error) { return existingSettings(*configFile, root) },
			Consent: func(texts []string) error {
				if len(texts) == 0 {
					return nil
				}
				return askConsent(ctx, bareCommands(texts), *yes)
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
		if err == nil && slices.ContainsFunc(findings, func(f upkeep.Finding) bool { return f.Health == upkeep.Failed }) {
			return doesNotHold
		}
		return err
	}
	return cmd
}

// bareCommands are for a consent that has no sources to show.
func bareCommands(texts []string) []runner.Command {
	commands := make([]runner.Command, len(texts))
	for i, text := range texts {
		commands[i].Text = text
	}
	return commands
}

func cleanCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "clean [SPEC...]",
		Short: "Free worktrees, logs and refs",
		Long: `Remove the worktrees of runs that are over, and the logs and refs of tasks that have
landed. Work that has not landed stays, unless you pass --unlanded. Branches and
journals always stay, and a live run is left alone.`,
		Example:           "  loop clean --dry-run\n  loop clean calc --unlanded",
		ValidArgsFunction: taskDocuments.complete,
	}
	o := upkeep.CleanOptions{Dir: "."}
	cmd.Flags().BoolVar(&o.Unlanded, "unlanded", false, "also remove work that has not landed, and taken worktrees; those tasks start over")
	cmd.Flags().BoolVarP(&o.DryRun, "dry-run", "n", false, "only say what would be removed")
	cmd.RunE = func(cmd *cobra.Command, args []string) (err error) {
		for _, arg := range args {
			if spec, err := specs.Load(arg); err == nil { // or else it is a name, and its document may be gone
				o.Documents = append(o.Documents, spec)
			} else {
				o.Specs = append(o.Specs, arg)
			}
		}
		o.Cache, err = cacheFolder()
		if err != nil {
			return err
		}
		cleaned, err := upkeep.Clean(cmd.Context(), o)
		if err == nil || len(cleaned) > 0 {
			printerFor(os.Stdout).Cleaned(cleaned, o.DryRun)
		}
		return err
	}
	return cmd
}
