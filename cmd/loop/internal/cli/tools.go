package cli

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/loop/loop/runner/config"
	"github.com/loop/loop/runner/kit"
	"github.com/loop/loop/runner/packs/mcp"
	"github.com/loop/loop/ui"
)

func toolsCommand(configFile *string) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "tools",
		Short: "List the built-in agent's packs, tools and grants",
		Long: `List every pack and tool, and show which the settings grant. It starts nothing,
so an MCP server is listed without its tools.`,
		Args: cobra.NoArgs,
	}
	format := formatFlag(cmd, "text", "json")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		root, _ := kit.Root(cmd.Context(), ".") // outside a repository there are still the user's settings
		_, box, err := openTools(*configFile, cmp.Or(root, "."))
		if err != nil {
			return err
		}
		defer box.Close()
		if format.value == "json" {
			return ui.ToolsJSON(os.Stdout, box.Packs(), box.Grants)
		}
		printerFor(os.Stdout).Tools(box.Packs(), box.Grants)
		return nil
	}
	return cmd
}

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
			if err := checkReach(*configFile, root, settings, box); err != nil {
				return err
			}
		}
		ctx, workspace := kit.Checkout(cmd.Context(), settings, root)
		if goal := os.Getenv("LOOP_GOAL"); goal != "" { // the client is a task's agent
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

func openTools(userFile, root string) (config.Config, *kit.Box, error) {
	settings, err := existingSettings(userFile, root)
	if err != nil {
		return settings, nil, err
	}
	warnOfPlugins(settings)
	box, err := standard.Open(settings, root)
	return settings, box, err
}

// checkReach refuses what a repository's settings add to the user's own, since standard input is not there to ask on.
func checkReach(userFile, root string, settings config.Config, box *kit.Box) error {
	own, err := config.Load(userSettings(userFile)...)
	if err != nil {
		return err
	}
	own.Plugins = settings.Plugins // the user may grant a pack that only a repository has
	ownBox, err := standard.Open(own, root)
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
