package agent

import (
	"cmp"
	"os"
	"strings"

	"github.com/loop/loop/runner/internal/agent/policy"
	"github.com/loop/loop/runner/internal/sys/proc"
	"github.com/loop/loop/runner/internal/sys/shell"
)

func claudeSettings(p program, t Turn, h *hook) string {
	// These rules keep the tests running where an administrator has switched hooks off.
	allow := []string{} // not --allowedTools, which splits a rule at its commas
	escape := strings.NewReplacer(`\`, `\\`, "(", `\(`, ")", `\)`, "*", `\*`)
	for _, call := range t.Commands {
		allow = append(allow, "Bash("+escape.Replace(call)+" *)")
	}
	running := func(matcher, command string) []object {
		return []object{{"matcher": matcher, "hooks": []object{{"type": "command", "command": command}}}}
	}
	hooks := object{beforeTool: running("Bash", h.command), permissionRequest: running("", h.command)}
	// It reads this file before each command. CLAUDE_CODE_SUBPROCESS_ENV_SCRUB would need bubblewrap, and end acceptEdits.
	if unset := p.unsetKeys(); unset != "" {
		hooks["SessionStart"] = running("", "echo "+shell.Quote(unset)+` >> "$CLAUDE_ENV_FILE"`)
	}
	return encode(object{"permissions": object{"allow": allow}, "hooks": hooks, "disableAllHooks": false})
}

// answer decides what Claude Code would ask a person. What the user's own settings allow is not asked, and only publishing is stopped even then.
func (c *claude) answer(e hookEvent) object {
	denial := judgeClaude(c.gate.policy, e)
	switch {
	case e.Name == beforeTool && denial != nil && denial.Firm():
		return stopTool(c.gate.deny(e.request(), denial))
	case e.Name != permissionRequest:
		return nil
	case denial != nil:
		return object{"hookEventName": e.Name, "decision": object{"behavior": "deny", "message": c.gate.deny(e.request(), denial)}}
	}
	return object{"hookEventName": e.Name, "decision": object{"behavior": "allow"}}
}

func judgeClaude(p policy.Policy, e hookEvent) *policy.Denial {
	switch e.Tool {
	case "Bash":
		return p.Script(e.Dir, e.Input.Command)
	case "Edit", "Write":
		return p.Write(e.Input.FilePath)
	case "Read", "Glob", "Grep":
		return p.Read(cmp.Or(e.Input.FilePath, e.Input.Path, e.Input.Pattern))
	}
	return &policy.Denial{What: e.request(), Reason: unknownTool}
}

// confineClaude has its commands run in the sandbox. Hooks come through the same script, and are the user's own, so they stay outside.
func confineClaude(c *proc.Command, t Turn) error {
	const prefix = "CLAUDE_CODE_SHELL_PREFIX"
	sh := cmp.Or(os.Getenv("CLAUDE_CODE_SHELL"), userShell())
	run := shell.Quote(sh) + ` -c "$1"`
	if own := os.Getenv(prefix); own != "" {
		run = own + ` "$1"`
	}
	text := func(launcher string) string {
		return `[ -z "$CLAUDE_PROJECT_DIR" ] || exec ` + run + "\n" + launcher + " " + run // Only a hook has that variable.
	}
	env := []string{"CLAUDE_CODE_SHELL=" + sh, "CLAUDE_PROJECT_DIR="}
	return shellScript{name: "prefix", text: text, variable: prefix, env: env}.install(c, t)
}
