package cli

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/loop/loop/runner"
	"github.com/loop/loop/runner/command"
	"github.com/loop/loop/specs"
)

// addTaskFlags makes cmd a command about one task, and returns a function that finds the task's spec.
func addTaskFlags(cmd *cobra.Command) func() (*specs.Spec, error) {
	name := cmd.Flags().String("spec", "", "the task's `SPEC`; by default that of the latest run")
	named := func() []string {
		if *name == "" {
			return nil
		}
		return []string{*name}
	}
	_ = cmd.RegisterFlagCompletionFunc("spec", taskDocuments.complete)
	cmd.ValidArgsFunction = func(*cobra.Command, []string, string) ([]string, cobra.ShellCompDirective) {
		return completeTasks(named())
	}
	return func() (*specs.Spec, error) { return loadRun(cmd.Context(), named()) }
}

// sendFlags holds the flags of the commands that send something to a task.
type sendFlags struct {
	find       func() (*specs.Spec, error)
	configFile *string
	yes        *bool
}

func addSendFlags(cmd *cobra.Command, configFile *string) sendFlags {
	return sendFlags{
		find:       addTaskFlags(cmd),
		configFile: configFile,
		yes:        cmd.Flags().BoolP("yes", "y", false, "agree to a plugin's program without being asked"),
	}
}

// send sends text to a task, and prints the reply on out.
func (m sendFlags) send(ctx context.Context, out *os.File, spec *specs.Spec, task, text string) error {
	o, err := optionsFor(ctx, spec, *m.configFile)
	if err != nil {
		return err
	}
	warnOfPlugins(o.Config)
	var refusal error
	o.Consent = func(commands []runner.Command) error {
		refusal = askConsent(ctx, commands, *m.yes)
		return refusal
	}
	reply, err := runner.Send(ctx, o, runner.Input{Task: task, Text: text, Sender: sender()})
	if recent, _ := runner.Recent(ctx, "."); len(recent) > 1 {
		reply.Text = spec.Name + ": " + reply.Text
	}
	switch {
	case err != nil:
		return err
	case reply.Failed && refusal != nil:
		return refusal
	case reply.Failed:
		printerFor(os.Stderr).Message(reply.Text)
		return exitFailure
	}
	printerFor(out).Message(reply.Text)
	if !reply.Live && out == os.Stdout {
		printerFor(os.Stderr).Message(`No run is live; "loop run" goes on with whatever is open.`)
	}
	return nil
}

func sendCommand(configFile *string) *cobra.Command {
	var list strings.Builder
	for _, c := range command.NewRegistry().Commands() {
		fmt.Fprintf(&list, "\n    %-25s %s", "/"+c.Name+" "+c.Args, c.Summary)
	}
	cmd := &cobra.Command{
		Use:   "send TASK TEXT...",
		Short: "Send a task's agent a message or an answer, or give a /command",
		Long: `A message reaches the agent at its next turn, and wakes a task that waits for an
answer. These commands, and your plugins', never call the model; any other /word is
a message:
` + list.String(),
		Example: "  loop send 3 \"Use the existing parser\"\n  loop send 3 /sub-task Document the format",
		Args:    cobra.MinimumNArgs(2),
	}
	m := addSendFlags(cmd, configFile)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		spec, err := m.find()
		if err != nil {
			return err
		}
		return m.send(cmd.Context(), os.Stdout, spec, args[0], strings.Join(args[1:], " "))
	}
	return cmd
}

// shortcuts returns the slash commands that are also commands of their own.
func shortcuts(configFile *string) []*cobra.Command {
	var all []*cobra.Command
	for _, c := range command.NewRegistry().Commands() {
		if !slices.Contains([]string{"retry", "skip", "cancel", "complete"}, c.Name) {
			continue
		}
		summary := strings.ToUpper(c.Summary[:1]) + c.Summary[1:]
		cmd := &cobra.Command{
			Use:   c.Name + " TASK",
			Short: summary,
			Long:  summary + `. The same as "loop send TASK /` + c.Name + `".`,
			Args:  cobra.ExactArgs(1),
		}
		m := addSendFlags(cmd, configFile)
		fresh := false
		if c.Name == "retry" {
			cmd.Flags().BoolVar(&fresh, "fresh", false, "begin again with the tests")
		}
		cmd.RunE = func(cmd *cobra.Command, args []string) error {
			spec, err := m.find()
			if err != nil {
				return err
			}
			text := "/" + c.Name
			if fresh {
				text += " fresh"
			}
			return m.send(cmd.Context(), os.Stdout, spec, args[0], text)
		}
		all = append(all, cmd)
	}
	return all
}
