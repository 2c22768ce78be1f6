package cli

import (
	"context"
	"errors"
	"os"
	"time"

	"github.com/spf13/cobra"

	"github.com/loop/loop/runner"
	"github.com/loop/loop/runner/state"
	"github.com/loop/loop/specs"
)

func takeCommand(configFile *string) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "take TASK",
		Short: "Get a worktree with a task's saved work, to edit yourself",
		Long: `Stop the task's agent, and print the path of a worktree that has its work. When
you have edited that, "loop retry" has it judged as an agent's would be. To change
a frozen test, use "loop retry --fresh": the tests must then be red again.`,
		Example: `  cd "$(loop take 3)"`,
		Args:    cobra.ExactArgs(1),
	}
	m := addSendFlags(cmd, configFile)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		spec, err := m.find()
		if err != nil {
			return err
		}
		if err := m.send(cmd.Context(), os.Stderr, spec, args[0], "/take"); err != nil {
			return err
		}
		dir, err := awaitWorktree(cmd.Context(), spec, args[0])
		if err == nil {
			printerFor(os.Stdout).Message(dir)
		}
		return err
	}
	return cmd
}

func awaitWorktree(ctx context.Context, spec *specs.Spec, id string) (string, error) {
	for {
		run, live, err := runner.Status(ctx, spec)
		if err != nil {
			return "", err
		}
		t := run.Task(id)
		requeued := t.Status == state.Waiting && t.Awaiting == ""
		switch {
		case t.Awaiting == state.AwaitingRetry && t.Work.Taken != "":
			return t.Work.Taken, nil
		case !live || t.Finished() || requeued:
			return "", errors.New("the task was not handed over; try again: " + t.Reason)
		}
		time.Sleep(100 * time.Millisecond)
	}
}
