package agent

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/loop/loop/runner/internal/sys/proc"
	"github.com/loop/loop/runner/internal/toolchain"
)

// codexSandbox returns the arguments that give Codex's own sandbox the limits of loop's. It has the temporary folders by itself.
func codexSandbox(p program, t Turn) []string {
	args := []string{"-c", "approval_policy=never", "--sandbox", "workspace-write", "-c", "sandbox_workspace_write.network_access=true"}
	gitFolder := filepath.Join(t.Dir, ".git") // It is read-only unless it is named.
	for _, path := range existing(slices.Concat([]string{t.Private, gitFolder}, p.rules.granted, toolchain.CachesOfAnyProject(t.Dir))) {
		if info, err := os.Stat(path); err == nil && info.IsDir() { // With a file among them, every command would fail.
			args = append(args, "--add-dir", path)
		}
	}
	return args
}

// codexHook returns the arguments that have Codex ask the hook before each command. It runs only a hook whose hash
// it has been told to trust. Telling it that of loop's own leaves any other that the user has not trusted switched off.
func codexHook(h *hook) []string {
	const seconds = 600
	handler := object{"type": "command", "command": h.command, "timeout": seconds, "async": false}
	identity := plainJSON(object{"event_name": "pre_tool_use", "matcher": "Bash", "hooks": []object{handler}})
	source := "/<session-flags>/config.toml"
	if runtime.GOOS == "windows" {
		source = `C:\<session-flags>\config.toml`
	}
	return []string{
		"-c", "features.hooks=true",
		"-c", fmt.Sprintf(`hooks.%s=[{matcher="Bash", hooks=[{type="command", command=%s, timeout=%d}]}]`, beforeTool, plainJSON(h.command), seconds),
		"-c", fmt.Sprintf(`hooks.state={%s={trusted_hash="sha256:%x"}}`, plainJSON(source+":pre_tool_use:0:0"), sha256.Sum256([]byte(identity))),
	}
}

// plainJSON encodes as Codex does for a hash: with sorted keys, no spaces and no escapes for HTML. A string of it is one of TOML too.
func plainJSON(value any) string {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // Maps of strings and numbers always encode.
	return strings.TrimSpace(text.String())
}

// answer judges a command, whose folder the hook is not told. Codex's sandbox limits its writes and its edits.
func (c *codex) answer(e hookEvent) object {
	if denial := c.gate.policy.ScriptInAnyFolder(e.Input.Command); denial != nil {
		return stopTool(c.gate.deny(e.request(), denial))
	}
	return nil
}

// checkCodexSandbox runs a command in Codex's sandbox, without which every one of a turn would fail.
func (p program) checkCodexSandbox(ctx context.Context, root string) error {
	if runtime.GOOS == "windows" {
		return nil
	}
	var out proc.Excerpt
	status, err := proc.Run(ctx, proc.Command{Args: slices.Concat(p.args, []string{"sandbox", "--", "true"}), Dir: root, Inherits: proc.NoSecrets(ctx), Stdout: &out, Limit: checkLimit})
	if err == nil && status == 0 {
		return nil
	}
	const remedy = "on Linux it needs bubblewrap and user namespaces, which Ubuntu 24.04 grants only through an AppArmor profile for bwrap; see whether `codex sandbox -- true` runs"
	return fmt.Errorf("agent %s cannot run a command in its sandbox (%w); %s", p.name, cmp.Or(err, exited(p.name, status, out.String())), remedy)
}
