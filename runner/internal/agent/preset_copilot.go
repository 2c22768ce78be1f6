package agent

import (
	"cmp"
	"os"
	"strings"

	"github.com/loop/loop/runner/config"
	"github.com/loop/loop/runner/internal/sys/proc"
	"github.com/loop/loop/runner/internal/sys/shell"
)

func init() {
	register(preset{
		name:          config.Copilot,
		title:         "Copilot",
		command:       "copilot --acp",
		ownVariables:  []string{"COPILOT_"},
		account:       copilotAccount,
		prepare:       prepareCopilot,
		stopsAtDenial: true,
	})
}

func copilotAccount(a *account, _ config.Agent) {
	a.login = "run `copilot login`"
	a.NoCost = true
	if os.Getenv("COPILOT_PROVIDER_BASE_URL") != "" {
		a.keyVariables = []string{"COPILOT_PROVIDER_API_KEY"}
		a.login = "give the provider at COPILOT_PROVIDER_BASE_URL its key"
		a.Billing = "uses the provider at COPILOT_PROVIDER_BASE_URL"
		a.bill(a.billableKeys())
	}
}

// copilotMemory has the tools with which Copilot remembers. With the last two it searches all earlier sessions, an author's among them.
const copilotMemory = "store_memory,vote_memory,read_memories,session_store_sql,sql"

// prepareCopilot takes away Copilot's memory and its tools for GitHub, keeps its keys from its commands, and confines those.
func prepareCopilot(c *proc.Command, p program, t Turn) error {
	secrets := append([]string{"COPILOT_GITHUB_TOKEN"}, p.account.keys.given...)
	c.Args = append(c.Args, "--disable-builtin-mcps", "--no-ask-user",
		"--excluded-tools="+copilotMemory, "--secret-env-vars="+strings.Join(secrets, ","))
	return confineCopilot(c, t)
}

// confineCopilot gives it a bash that confines its commands. The flag that has it read BASH_ENV would stay in the user's settings.
func confineCopilot(c *proc.Command, t Turn) error {
	const variable = "COPILOT_BASH_PATH"
	bash := cmp.Or(os.Getenv(variable), "bash")
	text := func(launcher string) string { return launcher + " " + shell.Quote(bash) + ` "$@"` }
	return shellScript{name: "bash", text: text, variable: variable}.install(c, t)
}
