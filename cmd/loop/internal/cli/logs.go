package cli

import (
	"io"
	"os"

	"github.com/spf13/cobra"

	"github.com/loop/loop/runner"
)

func logsCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "logs TASK",
		Short: "Show what a task's agent and tests printed",
		Long: `Show a task's turns and judgements in order. TASK is the id of a task or a checkpoint, "` +
			runner.BaselineLog + `" or "` + runner.RebuildLog + `".`,
		Example: "  loop logs 3 -f",
		Args:    cobra.ExactArgs(1),
	}
	follow := cmd.Flags().BoolP("follow", "f", false, "go on until the task is settled or the run ends")
	find := addTaskFlags(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		spec, err := find()
		if err != nil {
			return err
		}
		out := &trackingWriter{Writer: printerFor(os.Stdout).Raw()}
		if err := runner.Log(cmd.Context(), out, spec, args[0], *follow); err != nil {
			return err
		}
		if !out.written {
			printerFor(os.Stderr).Message("Nothing has run for " + args[0] + " yet.")
		}
		return nil
	}
	return cmd
}

// A trackingWriter records whether anything was written to it.
type trackingWriter struct {
	io.Writer
	written bool
}

func (w *trackingWriter) Write(p []byte) (int, error) {
	w.written = true
	return w.Writer.Write(p)
}
