package agent

import (
	"context"
	"encoding/json"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/loop/loop/runner/config"
	"github.com/loop/loop/runner/internal/agent/standing"
	"github.com/loop/loop/runner/internal/sys/proc"
)

// A preset is all that loop knows of an agent program that needs no entry in the settings. Each has a file
// preset_NAME.go that registers it, and its name in [config.Presets]. No other file tells programs apart.
//
// The first three fields are required. The zero preset stands for an unknown program, which is spoken to in plain ACP.
type preset struct {
	name    string // the agent's name in the settings
	title   string // the name that its makers give the program
	command string // the program, and the arguments with which it speaks ACP
	// alias is another name of the program. It is too common a word to be detected, and is tried only if the preset is asked for.
	alias string

	// account says who is billed and how to log in. It is given an account that uses the program's own login.
	account func(a *account, entry config.Agent)
	// ownVariables are the prefixes of the variables with the program's own settings, whose secrets it is given.
	ownVariables []string
	// loginToken is a variable that holds a login and no API key, so the program is given it without being asked.
	loginToken string
	// ruleFiles are the files in which projects keep rules for this program. Every agent is told of them.
	ruleFiles []standing.Format
	// enforcesMaxCost says that the program stops by itself at [Turn.MaxCost].
	enforcesMaxCost bool
	// checkSandbox returns an error if the program's own sandbox cannot run a command.
	checkSandbox func(ctx context.Context, p program, root string) error

	// drive runs a turn of a program that does not speak ACP. Such a program also needs loginStatusArgs.
	drive driver
	// loginStatusArgs are the arguments with which the program fails if it is logged out.
	loginStatusArgs []string

	// prepare adds to an ACP program's command what it needs beyond the protocol, such as the settings that make it ask.
	prepare func(*proc.Command, program, Turn) error
	// completeCall fills in what an ACP program leaves out of a tool call.
	completeCall func(*toolCall)
	// notifications handle the messages that an ACP program adds to the protocol, by method.
	notifications map[string]func(*session, json.RawMessage)
	// signInPrompt is text that an ACP program prints, outside the protocol, when it waits for a person to sign in.
	signInPrompt string
	// stopsAtDenial says that an ACP program ends its turn when it is denied something, and must be told to go on.
	stopsAtDenial bool
	// usagePerRequest says that an ACP program sends a usage update for each request, and its total only if the turn ends well.
	usagePerRequest bool
}

// presets is written only while the package is initialised.
var presets = map[string]preset{}

func register(p preset) {
	presets[p.name] = p
	standing.Register(p.ruleFiles...)
}

func (p preset) program() string { return strings.Fields(p.command)[0] }

func (p preset) speaksACP() bool { return p.drive == nil }

// presetArgs returns the program of the agent with that name, and its arguments.
func presetArgs(name string) []string {
	p, known := presets[name]
	if !known {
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
	for _, name := range config.Presets {
		if p, known := presets[name]; known && isInstalled(p.program()) {
			return name
		}
	}
	return ""
}

// presetOf returns the preset of the program that an entry runs, under whatever name, or the zero preset.
func presetOf(name string, entry config.Agent) preset {
	if len(entry.Command) > 0 || entry.Provider != "" {
		return preset{}
	}
	if len(entry.ACP) == 0 {
		return presets[name]
	}
	file := filepath.Base(entry.ACP[0])
	for _, p := range presets {
		if p.speaksACP() && p.program() == strings.TrimSuffix(file, filepath.Ext(file)) {
			return p
		}
	}
	return preset{}
}

// presetTitles lists the known programs for a person.
func presetTitles() string {
	var titles []string
	for _, name := range config.Presets {
		titles = append(titles, presets[name].title)
	}
	last := len(titles) - 1
	return strings.Join(titles[:last], ", ") + " or " + titles[last]
}

// isLoginToken reports whether a variable holds the login of some known program.
func isLoginToken(variable string) bool {
	for _, p := range presets {
		if p.loginToken != "" && p.loginToken == variable {
			return true
		}
	}
	return false
}

// isSignInPrompt tries the prompt of every preset, since a wrapper such as npx hides which program is running.
func isSignInPrompt(line string) bool {
	for _, p := range presets {
		if p.signInPrompt != "" && strings.Contains(line, p.signInPrompt) {
			return true
		}
	}
	return false
}
