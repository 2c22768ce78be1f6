package config

import "time"

// Plugins are what plugin folders declare. No file of settings has them: the package plugin reads them.
type Plugins struct {
	Packs    []PluginPack
	Commands []PluginCommand
	Skipped  []string // what is bad or repeated, and why; for warnings
}

// A PluginPack is an MCP server as a pack of its own.
type PluginPack struct {
	ID, Vendor, Description string
	Dir                     string // the plugin's folder, where the server runs
	Server                  MCPServer
}

// A PluginCommand is a slash command that a program answers.
type PluginCommand struct {
	Name, Args, Summary string
	Before              bool // the plugin is asked beforehand, and can only refuse
	Priority            int  // the highest comes first; a built-in command has 0
	Dir                 string
	Run                 []string
	Timeout             time.Duration
}
