package cli

import (
	"os"
	"path/filepath"

	"github.com/loop/loop/runner/app/plugin"
	"github.com/loop/loop/runner/config"
	"github.com/loop/loop/runner/packs/mcp"
	"github.com/loop/loop/runner/tool"
)

// loadPlugins reads the plugins in the folders, and then the user's own.
func loadPlugins(folders ...string) config.Plugins {
	if own, err := userFolder("XDG_CONFIG_HOME", configHome); err == nil {
		folders = append(folders, filepath.Join(own, "plugins"))
	}
	var taken []string
	packs, _ := packsFor(config.Default(), "") // Only invalid settings cause an error.
	for _, p := range packs {
		taken = append(taken, p.ID)
	}
	return plugin.Load(taken, folders...)
}

func pluginPacks(c config.Config) (packs []tool.Pack) {
	for _, p := range c.Plugins.Packs {
		server := mcpServer(p.Dir, p.Server)
		server.Sparing = true
		packs = append(packs, mcp.As(tool.Pack{ID: p.ID, Vendor: p.Vendor, Description: p.Description}, server))
	}
	return packs
}

func warnOfPlugins(c config.Config) {
	for _, skipped := range c.Plugins.Skipped {
		printerFor(os.Stderr).Message("warning: " + skipped)
	}
}
