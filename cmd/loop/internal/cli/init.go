package cli

import (
	"os"

	"github.com/spf13/cobra"

	"github.com/loop/loop/runner/upkeep"
)

func initCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "init",
		Short: "Write a commented loop.yaml from what the repository shows",
		Long: `Write loop.yaml at the repository's root, with the test and set-up commands that
its files point to. An existing one is never overwritten.`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			path, err := upkeep.Init(cmd.Context(), ".")
			if err == nil {
				printerFor(os.Stdout).Message("Wrote " + path + "; read it over.\nNext: loop plan")
			}
			return err
		},
	}
}
