package agent

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/loop/loop/runner/config"
	"github.com/loop/loop/runner/internal/agent/policy"
	"github.com/loop/loop/runner/internal/store"
	"github.com/loop/loop/runner/internal/sys/shell"
	"github.com/loop/loop/runner/state"
)

// asksHook returns the line of a script that runs loop's hook for an event, and adds its answer to the file "answers".
func asksHook(t *testing.T, event, tool string, input jsonObject) string {
	t.Helper()
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	question := encodeJSON(jsonObject{"hook_event_name": event, "tool_name": tool, "tool_input": input})
	return fmt.Sprintf("{ printf %%s %s | %s %s; echo; } >> answers\n", shell.Quote(question), shell.Quote(self), hookArgument)
}

// decisions returns "allow", "deny" or "" for each of the hook's answers.
func decisions(t *testing.T, turn Turn) []string {
	t.Helper()
	var all []string
	for line := range strings.Lines(fileOf(t, turn, "answers")) {
		var answer struct {
			Output struct {
				PermissionDecision string
				Decision           struct{ Behavior string }
			} `json:"hookSpecificOutput"`
		}
		_ = json.Unmarshal([]byte(line), &answer)
		all = append(all, answer.Output.PermissionDecision+answer.Output.Decision.Behavior)
	}
	return all
}

func fileOf(t *testing.T, turn Turn, name string) string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(turn.Dir, name))
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func TestClaudeAsksTheHookAndIsStoppedFromPushingEvenUnasked(t *testing.T) {
	script := asksHook(t, permissionRequest, "Bash", jsonObject{"command": "npm install"}) +
		asksHook(t, permissionRequest, "Write", jsonObject{"file_path": ".npmrc"}) +
		asksHook(t, permissionRequest, "Bash", jsonObject{"command": "docker login -p secret-key-1"}) +
		asksHook(t, permissionRequest, "Write", jsonObject{"file_path": "~/.claude/memory/notes.md"}) +
		asksHook(t, beforeTool, "Bash", jsonObject{"command": "docker ps"}) +
		asksHook(t, beforeTool, "Bash", jsonObject{"command": "go vet && git push"}) +
		`echo "$CLAUDE_CODE_DISABLE_AUTO_MEMORY" > memory; cat > prompt; ` + prints(t, "claude done")
	turn := newTurn(t)
	got, err := standIn(t, "claude", script, "SOME_API_KEY=secret-key-1").Take(t.Context(), turn)
	if want := []string{"allow", "allow", "deny", "deny", "", "deny"}; err != nil || !slices.Equal(decisions(t, turn), want) {
		t.Errorf("%q, %v", decisions(t, turn), err)
	}
	home, _ := filepath.EvalSymlinks(os.Getenv("HOME"))
	want := []state.Denial{
		{What: "docker login -p [redacted]", Why: string(policy.Unlisted), Setting: "agents: {claude: {allow: [docker]}}"},
		{What: home + "/.claude/memory/notes.md", Why: string(policy.WritesOutside), Setting: "sandbox: {write: [~/.claude/memory]}"},
		{What: "git push", Why: string(policy.Publishes)},
	}
	if !slices.Equal(got.Denials, want) {
		t.Errorf("%+v", got.Denials)
	}
	if fileOf(t, turn, "memory") != "1\n" || !strings.Contains(fileOf(t, turn, "prompt"), "Never push, publish or deploy.") {
		t.Error("it has its memory, or is not told what it may run")
	}
}

func TestCodexAsksTheHookOfEachCommand(t *testing.T) {
	script := asksHook(t, beforeTool, "Bash", jsonObject{"command": "npm install"}) + asksHook(t, beforeTool, "Bash", jsonObject{"command": "docker ps"}) +
		`echo "$*" > arguments; ` + prints(t, "codex done")
	turn := newTurn(t)
	write(t, filepath.Join(turn.Dir, ".git", "config"), "")
	a := standIn(t, "codex", script)
	write(t, filepath.Join(os.Getenv("HOME"), "bin", "npm"), "")
	got, err := a.Take(t.Context(), turn)
	if err != nil || !slices.Equal(decisions(t, turn), []string{"", "deny"}) || len(got.Denials) != 1 {
		t.Errorf("%q, %+v, %v", decisions(t, turn), got, err)
	}
	for _, want := range []string{"/.git ", "/.npm ", "network_access=true", "memories.generate_memories=false"} {
		if arguments := fileOf(t, turn, "arguments"); !strings.Contains(arguments, want) {
			t.Errorf("no %q in %s", want, arguments)
		}
	}
}

func TestACodexThatSkipsTheHookIsReported(t *testing.T) {
	turn := newTurn(t)
	log := logged(&turn)
	script := `echo '{"type":"item.started","item":{"type":"command_execution","command":"ls"}}'; ` + prints(t, "codex done")
	if _, err := standIn(t, "codex", script).Take(t.Context(), turn); err != nil || !strings.Contains(log.String(), "has not run loop's hook") {
		t.Errorf("%v, after %s", err, log)
	}
}

func TestCopilotIsPromptedAgainAfterADenial(t *testing.T) {
	const denied = `ask '{"toolCallId":"1","kind":"execute","title":"git push"}' no; finish; `
	got, err := speaking(t, "copilot", `begin; expect session/prompt brief; `+denied+
		`expect session/prompt '"one"' 'git push' 'Go on'; say done; finish`).Take(t.Context(), newTurn(t))
	if err != nil || len(got.Denials) != 1 {
		t.Errorf("%+v, %v", got, err)
	}
	turn := newTurn(t)
	_, err = speaking(t, "copilot", `begin; while expect session/prompt; do echo >> prompts; `+denied+`done`).Take(t.Context(), turn)
	if prompts := len(fileOf(t, turn, "prompts")); err != nil || prompts != 1+maxReprompts {
		t.Errorf("%d prompts, %v", prompts, err)
	}
}

func TestEachPresetIsStartedAsItNeeds(t *testing.T) {
	for _, c := range []struct{ name, program, want string }{
		{"cursor", "cursor-agent", "acp "},
		{"cursor", "agent", "acp "},
		{"kiro", "kiro-cli", "acp "},
		{"goose", "goose", "acp approve"},
		{"copilot", "copilot", "--acp --disable-builtin-mcps --no-ask-user --excluded-tools=store_memory,vote_memory,read_memories,session_store_sql,sql "},
	} {
		script := "#!/bin/sh\n" + speech + `echo "$* $GOOSE_MODE" > started; begin; expect session/prompt; finish; hear`
		write(t, filepath.Join(machine(t), "bin", c.program), script)
		turn := newTurn(t)
		_, err := choose(t, c.name, config.Agent{}).Take(t.Context(), turn)
		if started := fileOf(t, turn, "started"); err != nil || !strings.HasPrefix(started, c.want) {
			t.Errorf("%s: %q, %v", c.program, started, err)
		}
	}
}

func TestGoosesToolsAreKnownByTheirArguments(t *testing.T) {
	got, err := speaking(t, "goose", `begin; expect session/prompt
		ask '{"toolCallId":"1","kind":"other","title":"shell","rawInput":{"command":"go vet"}}' yes
		ask '{"toolCallId":"2","title":"write","rawInput":{"path":"a.go","content":""}}' yes
		ask '{"toolCallId":"3","title":"remember_memory","rawInput":{"data":"x"}}' no; finish`).Take(t.Context(), newTurn(t))
	if err != nil || len(got.Denials) != 1 {
		t.Errorf("%+v, %v", got, err)
	}
}

func TestGeminiTrustsAWorkspaceAsItDoesTheCheckout(t *testing.T) {
	home := machine(t)
	checkout := filepath.Join(home, "src", "project")
	write(t, filepath.Join(checkout, "file"), "")
	write(t, filepath.Join(home, "bin", "gemini"), "#!/bin/sh\n"+speech+`echo "$GEMINI_CLI_TRUST_WORKSPACE" > trust; begin; expect session/prompt; finish; hear`)
	for levels, want := range map[string]string{
		`{}`:                                     "",
		`{"~/src": "TRUST_FOLDER"}`:              "true",
		`{"~/src/other": "TRUST_PARENT"}`:        "true",
		`{"~/src/project/file": "TRUST_FOLDER"}`: "",
		`{"~": "TRUST_FOLDER", "~/src/project": "DO_NOT_TRUST"}`: "",
	} {
		write(t, filepath.Join(home, ".gemini", "trustedFolders.json"), strings.ReplaceAll(levels, "~", home))
		a, _, err := Choose(config.Config{Agent: "gemini"}, checkout, &Toolbox{})
		if err != nil {
			t.Fatal(err)
		}
		turn := newTurn(t)
		if _, err := a.Take(t.Context(), turn); err != nil || fileOf(t, turn, "trust") != want+"\n" {
			t.Errorf("%s: %q, %v", levels, fileOf(t, turn, "trust"), err)
		}
	}
}

func TestTheLineOfADenialIsASettingThatAllowsIt(t *testing.T) {
	home := machine(t)
	write(t, filepath.Join(home, "a, b: #c"), "")
	turn := newTurn(t)
	for _, script := range []string{"docker ps", "git fetch", "npm run db:push", "cat ~/'a, b: #c'", "touch ~/'new [folder]'/file"} {
		g := permissions{agent: "claude"}.newGuard(t.Context(), turn)
		g.deny(script, g.policy.Script("", script))
		file := filepath.Join(t.TempDir(), "loop.yaml")
		write(t, file, g.denied()[0].Setting)
		settings, err := config.Load(file)
		if err != nil {
			t.Fatal(err)
		}
		r, err := permissionsOf(settings, "claude", home)
		if denial := r.policyOf(turn).Script("", script); err != nil || denial != nil {
			t.Errorf("with %s: %v, %v", g.denied()[0].Setting, denial, err)
		}
	}
}

func TestTheLineOfADenialKeepsWhatIsSetAlready(t *testing.T) {
	home := machine(t)
	turn := newTurn(t)
	for _, c := range []struct {
		rules        permissions
		script, want string
	}{
		{permissions{agent: "claude", allow: []string{"psql"}}, "docker ps", "agents: {claude: {allow: [psql, docker]}}"},
		{permissions{agent: "claude", allow: []string{strings.Repeat("x", 500)}}, "docker ps", "agents: {claude: {allow: [docker]}}"},
		{permissions{sandbox: config.Sandbox{Write: []string{"~/a"}}}, "touch ~/b/file", "sandbox: {write: [~/a, ~/b]}"},
		{permissions{agent: "claude", sandbox: config.Sandbox{Off: true}}, "cd . && touch ~/file", "agents: {claude: {allow: [" + yamlText("touch "+home+"/file") + "]}}"},
	} {
		g := c.rules.newGuard(t.Context(), turn)
		if got := g.settingFor(g.policy.Script("", c.script)); got != c.want {
			t.Errorf("%s: %s; want %s", c.script, got, c.want)
		}
	}
}

func TestAProgramThatIsNotListedIsRecordedWithItsPathFromTheRoot(t *testing.T) {
	turn := newTurn(t)
	g := permissions{programs: []string{"go"}}.newGuard(t.Context(), turn)
	if err := g.permitCall(filepath.Join(existingPaths([]string{turn.Dir})[0], "web"), []string{"./check"}, nil); err == nil {
		t.Fatal("it is allowed")
	}
	if got, want := g.denied()[0].Setting, "tools: {process: {allow: [go, ./web/check]}}"; got != want {
		t.Errorf("%s; want %s", got, want)
	}
}

func TestAnAgentMayReadTheFoldersThatAreLinkedBesideItsWorktree(t *testing.T) {
	home := machine(t)
	nest := store.Nest(filepath.Join(home, "run"))
	for link, target := range map[string]string{"near": "near", "../libs/far": "far", "agent-2/out": "private"} {
		write(t, filepath.Join(home, target, "file"), "")
		write(t, filepath.Join(nest, link, "..", "other"), "")
		if err := os.Symlink(filepath.Join(home, target), filepath.Join(nest, link)); err != nil {
			t.Fatal(err)
		}
	}
	turn := Turn{Dir: filepath.Join(nest, "agent-1")}
	write(t, filepath.Join(turn.Dir, "file"), "")
	p := permissions{}.policyOf(turn)
	for path, allowed := range map[string]bool{"../near/file": true, "../../libs/far/file": true, "~/private/file": false, "../agent-2/other": false} {
		if denial := p.Read(path); (denial == nil) != allowed || p.Write(path) == nil {
			t.Errorf("%s: %v", path, denial)
		}
	}
}
