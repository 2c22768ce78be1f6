package cli

import (
	"os"

	"github.com/spf13/cobra"

	"github.com/loop/loop/runner/app/upkeep"
	"github.com/loop/loop/specs"
)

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
			// An argument that is not a document is a name, whose document may be gone.
			if spec, err := specs.Load(arg); err == nil {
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
