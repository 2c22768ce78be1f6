package runner

import (
	"slices"

	"github.com/loop/loop/runner/internal/sys/proc"
	"github.com/loop/loop/runner/internal/sys/secrets"
	"github.com/loop/loop/runner/internal/toolchain"
)

// A Command is something that the spec or the settings would have a run execute.
type Command struct {
	Text string
	// Source is "agent", "notify", "keys", "sandbox", "tools", "plugin", "setup", "hook",
	// "suite", "check", "format", "later", "task", "checkpoint" or "row".
	Source string
	// Task is the id of the task, checkpoint or row that the command belongs to, if any.
	Task string
	// Agreed says that a person has agreed to the command before.
	Agreed bool

	// A detected command is one of the usual ones, to which a person agrees all at once.
	detected bool
}

// A consentKeeper asks a person about the commands that they have not agreed to yet, and remembers the answer.
// Runs and workers differ only in where they keep it.
type consentKeeper struct {
	ask    func([]Command) error // If it is nil, nothing new is agreed to.
	mask   secrets.Mask
	agreed func() []string
	record func(texts []string) error
}

// require returns nil once all the commands have been agreed to. If any is new, the person is shown them all.
func (k consentKeeper) require(commands []Command) error {
	agreed := k.agreed()
	shown := distinct(k.mask, commands)
	var fresh []string
	for i, c := range shown {
		shown[i].Agreed = c.isAmong(agreed)
		if !shown[i].Agreed {
			fresh = append(fresh, c.Text)
		}
	}
	if len(fresh) == 0 {
		return nil
	}
	if err := proc.AskConsent(k.ask, shown); err != nil {
		return err
	}
	return k.record(fresh)
}

// requirePlugin is called as a plugin's program is about to run, because
// input is answered before a run has asked, and also where there is no run.
func (k consentKeeper) requirePlugin(line string) error {
	return k.require(commandsFrom(sourcePlugin, "", line))
}

// isAmong reports whether a person has agreed to the command: to its text, or to all that is detected.
func (c Command) isAmong(agreed []string) bool {
	return slices.Contains(agreed, c.Text) || c.detected && slices.Contains(agreed, toolchain.DetectedCommands)
}

// distinct returns each command once, under its first source, with its secrets masked as they are in the journal.
func distinct(mask secrets.Mask, commands []Command) []Command {
	var list []Command
	seen := map[string]bool{"": true}
	for _, c := range commands {
		c.Text = mask.Named(c.Text)
		if !seen[c.Text] {
			seen[c.Text] = true
			list = append(list, c)
		}
	}
	return list
}
