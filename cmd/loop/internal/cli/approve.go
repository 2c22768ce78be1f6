package cli

import (
	"errors"
	"fmt"
	"os"
	"regexp"
	"strings"

	"github.com/spf13/cobra"

	"github.com/loop/loop/runner"
	"github.com/loop/loop/runner/state"
)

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
	m := addSendFlags(cmd, configFile)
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
		// What looks like an id is taken for one, so that a typo in it decides no other gate.
		if len(args) == 0 || run.Task(args[0]) == nil && !idLike.MatchString(args[0]) {
			id, err := onlyWaitingGate(run)
			if err != nil {
				return err
			}
			args = append([]string{id}, args...)
		}
		text := "/" + name + " " + strings.Join(append(args[1:], *comment), " ")
		return m.send(cmd.Context(), os.Stdout, spec, args[0], strings.TrimSpace(text))
	}
	return cmd
}

var idLike = regexp.MustCompile(`^(?:\S*\d\S*|(?i:gate)\S*)$`)

func onlyWaitingGate(run *state.Run) (string, error) {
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
