package cli

import (
	"os"

	"github.com/spf13/cobra"

	"github.com/loop/loop/runner/app/upkeep"
)

func initCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "init",
		Short: "Write a commented loop.yaml from what the repository shows",
		Long: `Write loop.yaml at the repository's root, with the test and set-up commands that
its files point to. An existing one is never overwritten.`,
		Args: cobra.NoArgs,
	}
	prompts := cmd.Flags().Bool("prompts", false, "write the default prompts to .loop/prompts.md instead")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		write := upkeep.Init
		next := "read it over.\nNext: loop plan"
		if *prompts {
			write = upkeep.InitPrompts
			next = "edit what you want to change, and remove the rest.\nNext: loop doctor"
		}
		path, err := write(cmd.Context(), ".")
		if err == nil {
			printerFor(os.Stdout).Message("Wrote " + path + "; " + next)
		}
		return err
	}
	return cmd
}
