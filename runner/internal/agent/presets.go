package agent

import (
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/loop/loop/runner/config"
	"github.com/loop/loop/runner/internal/sys/proc"
)

// A preset is an agent program that needs no entry in the settings.
type preset struct {
	name    string
	command string // its program, and the arguments with which that speaks ACP
	// alias is another name of its program, which is too common a word to be looked for unless the preset is asked for.
	alias string
	// equip adds what an ACP agent needs beyond the protocol.
	equip func(*proc.Command, program, Turn) error
}

// presets are in the order in which they are looked for. Other programs are called copilot and goose too, so those come last.
var presets = []preset{
	{name: config.Claude, command: "claude"},
	{name: config.Codex, command: "codex"},
	{name: config.Gemini, command: "gemini --acp", equip: equipGemini},
	{name: config.OpenCode, command: "opencode acp", equip: equipOpenCode},
	{name: config.Cursor, command: "cursor-agent acp", alias: "agent"},
	{name: config.Kiro, command: "kiro-cli acp"},
	{name: config.Copilot, command: "copilot --acp", equip: equipCopilot},
	{name: config.Goose, command: "goose acp", equip: equipGoose},
}

// presetNamed returns the zero preset for any other name.
func presetNamed(name string) preset {
	if i := slices.IndexFunc(presets, func(p preset) bool { return p.name == name }); i >= 0 {
		return presets[i]
	}
	return preset{}
}

func (p preset) program() string { return strings.Fields(p.command)[0] }

func (p preset) speaksACP() bool { return p.command != p.program() }

// presetArgs returns the program of the agent with that name, and its arguments.
func presetArgs(name string) []string {
	p := presetNamed(name)
	if p.name == "" {
		return []string{name}
	}
	args := strings.Fields(p.command)
	if p.alias != "" && !isInstalled(p.program()) && isInstalled(p.alias) {
		args[0] = p.alias
	}
	return args
}

func isInstalled(program string) bool {
	_, err := exec.LookPath(program)
	return err == nil
}

// Detect returns the first known agent on PATH, or "".
func Detect() string {
	for _, p := range presets {
		if isInstalled(p.program()) {
			return p.name
		}
	}
	return ""
}

// productOf returns which of the known agents an entry runs, under whatever name, or "".
func productOf(name string, entry config.Agent) string {
	if len(entry.Command) > 0 || entry.Provider != "" {
		return ""
	}
	if len(entry.ACP) == 0 {
		return name
	}
	file := filepath.Base(entry.ACP[0])
	for _, p := range presets {
		if p.speaksACP() && p.program() == strings.TrimSuffix(file, filepath.Ext(file)) {
			return p.name
		}
	}
	return ""
}

// equipGoose has Goose ask before it acts, which it otherwise does not.
func equipGoose(c *proc.Command, _ program, _ Turn) error {
	c.Env = append(c.Env, "GOOSE_MODE=approve")
	return nil
}
