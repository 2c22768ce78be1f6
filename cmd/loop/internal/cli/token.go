package cli

import (
	"fmt"
	"os"
	"time"

	"github.com/spf13/cobra"

	"github.com/loop/loop/runner/app/access"
)

func tokenCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "token",
		Short: "Add, list and revoke the tokens of loop serve",
		Long: `A token has a name, under which its input is journalled, and a role: a watcher reads,
and a participant also steers. It holds for every spec of this repository. A change
takes effect at once, also for a server that is running.`,
		Example: "  loop token add reviewer\n  loop token list\n  loop token revoke reviewer",
		Args:    cobra.NoArgs,
		RunE:    func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	var role string
	add := withTokens(&cobra.Command{
		Use: "add NAME", Short: "Make a token, and print it once", Args: cobra.ExactArgs(1),
		Example: "  loop token add reviewer\n  loop token add release-bot --role participant",
	}, func(tokens access.Tokens, args []string) error {
		secret, err := tokens.Add(args[0], access.Role(role))
		if err == nil {
			printerFor(os.Stderr).Message(fmt.Sprintf("The token of %s, a %s. It is not shown again:", args[0], role))
			printerFor(os.Stdout).Message(secret)
		}
		return err
	})
	add.Flags().StringVar(&role, "role", string(access.Watcher), "its `ROLE`: watcher or participant")
	roles := []string{string(access.Watcher), string(access.Participant)}
	_ = add.RegisterFlagCompletionFunc("role", cobra.FixedCompletions(roles, cobra.ShellCompDirectiveNoFileComp))
	cmd.AddCommand(add,
		withTokens(&cobra.Command{Use: "list", Short: "List the tokens' names and roles", Args: cobra.NoArgs}, listTokens),
		withTokens(&cobra.Command{Use: "revoke NAME", Short: "End every token of a name, and its open streams", Args: cobra.ExactArgs(1)},
			func(tokens access.Tokens, args []string) error { return tokens.Revoke(args[0]) }))
	return cmd
}

func withTokens(cmd *cobra.Command, do func(access.Tokens, []string) error) *cobra.Command {
	cmd.Long = cmd.Short + "."
	addUsageToArgErrors(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		tokens, err := access.Open(cmd.Context(), ".")
		if err != nil {
			return err
		}
		return do(tokens, args)
	}
	return cmd
}

func listTokens(tokens access.Tokens, _ []string) error {
	all, err := tokens.List()
	if len(all) == 0 && err == nil {
		printerFor(os.Stderr).Message(`There are no tokens; "loop token add NAME" makes one.`)
	}
	for _, t := range all {
		line := fmt.Sprintf("%s  %-11s  %s", t.Created.Local().Format(time.DateTime), t.Role, t.Name)
		if t.Link {
			line += " (a link of loop serve)"
		}
		printerFor(os.Stdout).Message(line)
	}
	return err
}
