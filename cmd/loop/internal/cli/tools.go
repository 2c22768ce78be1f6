package cli

import (
	"cmp"
	"os"

	"github.com/spf13/cobra"

	"github.com/loop/loop/runner/config"
	"github.com/loop/loop/runner/kit"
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
		root, _ := kit.Root(cmd.Context(), ".") // Outside a repository there are still the user's settings.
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

func openTools(userFile, root string) (config.Config, *kit.Box, error) {
	settings, err := existingSettings(userFile, root)
	if err != nil {
		return settings, nil, err
	}
	warnOfPlugins(settings)
	box, err := standardKit.Open(settings, root)
	return settings, box, err
}
