package cli

import (
	"os"

	"github.com/spf13/cobra"

	"github.com/loop/loop/runner/app/draft"
	"github.com/loop/loop/ui"
)

func newCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "new NAME",
		Short: "Write a blank spec to fill in",
		Long: `Write templates of requirements.md, design.md, testing-plan.md and tasks.md in
docs/specs/NAME. A document that is there already is left alone.`,
		Example:           "  loop new csv-export",
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(cmd *cobra.Command, args []string) error {
			folder, written, err := draft.WriteBlank(cmd.Context(), ".", args[0])
			printWritten(written)
			if err != nil {
				return err
			}
			out := printerFor(os.Stdout)
			if len(written) == 0 {
				out.Message(folder + " has all of its documents, so nothing was written.\nNext: loop plan " + ui.ShellPath(folder))
			} else {
				out.Message("Next: fill in what stands in parentheses, then: loop plan " + ui.ShellPath(folder))
			}
			return nil
		},
	}
}
