package agent

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/loop/loop/runner/config"
	"github.com/loop/loop/runner/internal/sys/proc"
	"github.com/loop/loop/runner/internal/sys/sandbox"
	"github.com/loop/loop/runner/internal/sys/shell"
)

func init() {
	register(preset{
		name:            config.Gemini,
		title:           "Gemini CLI",
		command:         "gemini --acp",
		ownVariables:    []string{"GEMINI_", "GOOGLE_GEMINI_"},
		account:         geminiAccount,
		prepare:         prepareGemini,
		signInPrompt:    "Please visit the following URL to authorize",
		usagePerRequest: true,
	})
}

func geminiAccount(a *account, _ config.Agent) {
	// Signing in with a personal Google account has ended, so that is not advised.
	a.login = "set GEMINI_API_KEY, and list it under agents." + a.agent + ".keys"
	a.NoCost = true
	home := geminiHome()
	var own struct {
		Security struct{ Auth struct{ SelectedType string } }
	}
	readJSON(&own, home, "settings.json")
	if os.Getenv("GOOGLE_GENAI_USE_VERTEXAI") == "true" {
		a.provider = "vertex"
	}
	switch authType := own.Security.Auth.SelectedType; authType {
	case "vertex-ai":
		a.keyVariables = []string{"GOOGLE_API_KEY"}
		a.provider = "vertex"
		a.bill("Google Vertex AI")
	case "", "gemini-api-key", "gateway":
		a.keyVariables = []string{"GEMINI_API_KEY"}
		envFile := filepath.Join(home, ".env")
		if strings.Contains(string(readSmall(envFile, maxSettingsBytes)), "GEMINI_API_KEY=") {
			a.bill(keyIn(envFile))
		} else if authType == "gemini-api-key" {
			a.bill("any key that it has stored")
		}
		a.bill(a.billableKeys())
	}
}

// prepareGemini has Gemini CLI ask before it acts, and lets it reach the private folder.
func prepareGemini(c *proc.Command, p program, t Turn) error {
	c.Args = append(c.Args, "--include-directories", t.Private)
	c.Env = append(c.Env, "NO_BROWSER=true") // Nobody is there to sign in.
	const trust = "GEMINI_CLI_TRUST_WORKSPACE"
	if os.Getenv(trust) == "" && geminiTrusts(p.permissions.checkout) {
		c.Env = append(c.Env, trust+"=true") // Without that it does not load GEMINI.md.
	}
	// In a trusted folder, the user's choice of mode could let it write its memory files unasked.
	choosesMode := slices.ContainsFunc(c.Args, func(arg string) bool {
		return strings.HasPrefix(arg, "--approval-mode") || arg == "--yolo" || arg == "-y"
	})
	if !choosesMode {
		c.Args = append(c.Args, "--approval-mode", "default")
	}
	return wrapGeminiShell(c, p, t)
}

// wrapGeminiShell keeps Gemini's keys from its commands, and confines those. It runs
// each in bash, with GEMINI_CLI set; a bash that starts Gemini itself must stay as it is.
func wrapGeminiShell(c *proc.Command, p program, t Turn) error {
	launcher, err := sandbox.Launcher(t.writable(t.Private))
	if err != nil {
		return err
	}
	script := `if [ -n "${GEMINI_CLI-}" ] && [ -z "${LOOP_WRAPPED-}" ] && [ -n "${BASH_EXECUTION_STRING-}" ]; then
	export LOOP_WRAPPED=1
	` + p.unsetKeys() + `
	` + launcher + ` "$BASH" -c "$BASH_EXECUTION_STRING" "$0" "$@"
fi
`
	if own := os.Getenv("BASH_ENV"); own != "" {
		script += ". " + shell.Quote(own) + "\n"
	}
	file, err := writeScript(t, "bashenv", script)
	c.Env = append(c.Env, "BASH_ENV="+file, "GEMINI_CLI=", "LOOP_WRAPPED=")
	return err
}

func geminiHome() string { return filepath.Join(dirFromEnv("GEMINI_CLI_HOME", ""), ".gemini") }

// geminiTrusts reports whether the user has told Gemini CLI to trust a folder. As there, the longest rule that covers it counts.
func geminiTrusts(dir string) bool {
	var levels map[string]string
	readJSON(&levels, "", cmp.Or(os.Getenv("GEMINI_CLI_TRUSTED_FOLDERS_PATH"), filepath.Join(geminiHome(), "trustedFolders.json")))
	dir, _ = filepath.EvalSymlinks(dir)
	longest := ""
	for path, level := range levels {
		covered := path
		if level == "TRUST_PARENT" {
			covered = filepath.Dir(path)
		}
		covered, _ = filepath.EvalSymlinks(covered)
		rel, err := filepath.Rel(covered, dir)
		covers := covered != "" && err == nil && filepath.IsLocal(rel)
		if covers && len(path) > len(longest) {
			longest = path
		}
	}
	return levels[longest] == "TRUST_FOLDER" || levels[longest] == "TRUST_PARENT"
}
