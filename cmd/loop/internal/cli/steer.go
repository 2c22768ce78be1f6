package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/loop/loop/runner"
	"github.com/loop/loop/runner/command"
	"github.com/loop/loop/runner/state"
	"github.com/loop/loop/specs"
)

// taskFlags makes cmd a command about one task, and returns what finds the task's spec.
func taskFlags(cmd *cobra.Command) func() (*specs.Spec, error) {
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

// A messenger is what the commands that say something to a task share.
type messenger struct {
	find       func() (*specs.Spec, error)
	configFile *string
	yes        *bool
}

func messengerFlags(cmd *cobra.Command, configFile *string) messenger {
	return messenger{taskFlags(cmd), configFile, cmd.Flags().BoolP("yes", "y", false, "agree to a plugin's program without being asked")}
}

// send says text to a task, and prints the reply on out.
func (m messenger) send(ctx context.Context, out *os.File, spec *specs.Spec, task, text string) error {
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
		return doesNotHold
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
	m := messengerFlags(cmd, configFile)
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
		cmd := &cobra.Command{Use: c.Name + " TASK", Short: summary, Long: summary + `. The same as "loop send TASK /` + c.Name + `".`, Args: cobra.ExactArgs(1)}
		m := messengerFlags(cmd, configFile)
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

// decisionCommand returns "approve" or "reject".
func decisionCommand(name string, configFile *string) *cobra.Command {
	cmd := &cobra.Command{
		Use: "approve [GATE [COMMENT...]]", Short: "Pass a gate, a manual task, or a task's exceptions",
		Example: "  loop approve\n  loop approve gate1 \"Looks right on a phone too\"",
	}
	if name == "reject" {
		cmd.Use = "reject [GATE] COMMENT..."
		cmd.Short = "Send what waits for approval to an agent, with what is wrong"
		cmd.Example = "  loop reject gate1 \"The button is cut off\""
	}
	cmd.Long = cmd.Short + `.

GATE is the id of a gate or of a task, and may be left out where only one waits. The
decision goes under "Review comments" in the task document on the run's branch, with your name.`
	m := messengerFlags(cmd, configFile)
	comment := cmd.Flags().StringP("comment", "m", "", "the comment, as `TEXT` in place of arguments")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		spec, err := m.find()
		if err != nil {
			return err
		}
		run, _, err := runner.Status(cmd.Context(), spec)
		if err != nil {
			return err
		}
		// What looks like an id is taken for one, so that a slip in it decides no other gate.
		if len(args) == 0 || run.Task(args[0]) == nil && !idLike.MatchString(args[0]) {
			id, err := onlyGate(run)
			args = append([]string{id}, args...)
			if err != nil {
				return err
			}
		}
		return m.send(cmd.Context(), os.Stdout, spec, args[0], strings.TrimSpace("/"+name+" "+strings.Join(append(args[1:], *comment), " ")))
	}
	return cmd
}

var idLike = regexp.MustCompile(`^(?:\S*\d\S*|(?i:gate)\S*)$`)

func onlyGate(run *state.Run) (string, error) {
	var waiting []string
	for _, t := range run.Nodes {
		if t.Awaiting == state.AwaitingApproval {
			waiting = append(waiting, t.ID)
		}
	}
	switch len(waiting) {
	case 0:
		return "", errors.New(`nothing waits for approval; "loop status" shows where the run stands`)
	case 1:
		return waiting[0], nil
	}
	return "", fmt.Errorf("several wait for approval; name one of %s", strings.Join(waiting, ", "))
}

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
	m := messengerFlags(cmd, configFile)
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
		switch t := run.Task(id); {
		case t.Awaiting == state.AwaitingRetry && t.Work.Taken != "":
			return t.Work.Taken, nil
		case !live || t.Finished() || t.Status == state.Waiting && t.Awaiting == "":
			return "", errors.New("the task was not handed over; try again: " + t.Reason)
		}
		time.Sleep(100 * time.Millisecond)
	}
}
