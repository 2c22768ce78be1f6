package cli

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/loop/loop/runner/config"
	"github.com/loop/loop/runner/kit"
	"github.com/loop/loop/runner/packs/mcp"
)

func mcpCommand(configFile *string) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "mcp",
		Short: "Serve the granted tools to an MCP client",
		Long: `Serve the granted tools over standard input and output. They work in the
checkout that this is started in. If its loop.yaml or its plugins add grants,
servers, programs or hosts to your own, or loosen the sandbox, that needs --yes.`,
		Args: cobra.NoArgs,
	}
	yes := cmd.Flags().BoolP("yes", "y", false, "agree to what the repository's settings let tools do")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		root, err := kit.Root(cmd.Context(), ".")
		if err != nil {
			return err
		}
		settings, box, err := openTools(*configFile, root)
		if err != nil {
			return err
		}
		defer box.Close()
		if !*yes {
			if err := checkRepositoryGrants(*configFile, root, settings, box); err != nil {
				return err
			}
		}
		ctx, workspace := kit.Checkout(cmd.Context(), settings, root)
		if goal := os.Getenv("LOOP_GOAL"); goal != "" { // The client is a task's agent.
			workspace.Private = filepath.Dir(goal)
		}
		tools, err := box.Tools(ctx)
		if err != nil {
			return err
		}
		for _, fault := range tools.Refused() {
			printerFor(os.Stderr).Message("warning: " + fault.Error())
		}
		return mcp.Serve(ctx, versionText(), tools, workspace, os.Stdin, os.Stdout)
	}
	return cmd
}

// checkRepositoryGrants refuses what a repository's settings add to the user's own, since standard input is not there to ask on.
func checkRepositoryGrants(userFile, root string, settings config.Config, box *kit.Box) error {
	own, err := config.Load(userSettings(userFile)...)
	if err != nil {
		return err
	}
	own.Plugins = settings.Plugins // The user may grant a pack that only a repository has.
	ownBox, err := standardKit.Open(own, root)
	if err != nil {
		return err
	}
	defer ownBox.Close()
	own.Plugins = loadPlugins()
	agreed := kit.Reach(own, root)
	added := slices.DeleteFunc(kit.Reach(settings, root), func(line string) bool { return slices.Contains(agreed, line) })
	for _, pack := range box.Packs() {
		for _, t := range pack.Tools {
			if line := "grant " + t.ID; box.Grants.Allow(t) && !ownBox.Grants.Allow(t) && !slices.Contains(added, line) {
				added = append(added, line)
			}
		}
	}
	if len(added) == 0 {
		return nil
	}
	return fmt.Errorf("this repository asks for:\n  %s\npass --yes to agree to that", strings.Join(added, "\n  "))
}
