package agent

import (
	"cmp"
	"os"
	"path/filepath"
	"regexp"

	"github.com/coder/acp-go-sdk"

	"github.com/loop/loop/runner/config"
	"github.com/loop/loop/runner/internal/sys/proc"
)

func init() {
	register(preset{
		name:         config.Goose,
		title:        "Goose",
		command:      "goose acp",
		ownVariables: []string{"GOOSE_"},
		account:      gooseAccount,
		prepare:      prepareGoose,
		completeCall: inferGooseKind,
	})
}

func gooseAccount(a *account, _ config.Agent) {
	a.login = "run `goose configure`"
	a.Billing = "uses the provider that it is configured with"
	a.keyVariables = a.keys.all()
	a.provider = gooseProvider()
	a.bill(a.billableKeys())
}

var gooseSetting = regexp.MustCompile(`(?m)^(?:GOOSE_PROVIDER|active_provider):\s*(\S+)`)

func gooseProvider() string {
	settings := readSmall(filepath.Join(dirFromEnv("XDG_CONFIG_HOME", ".config"), "goose", "config.yaml"), maxSettingsBytes)
	return cmp.Or(os.Getenv("GOOSE_PROVIDER"), firstGroup(gooseSetting, string(settings)))
}

// prepareGoose has Goose ask before it acts, which it otherwise does not.
func prepareGoose(c *proc.Command, _ program, _ Turn) error {
	c.Env = append(c.Env, "GOOSE_MODE=approve")
	return nil
}

// inferGooseKind goes by a call's arguments, since Goose gives its own tools no kind.
func inferGooseKind(c *toolCall) {
	if c.Kind != "" && c.Kind != acp.ToolKindOther {
		return
	}
	switch {
	case c.Input["path"] != nil:
		c.Kind = acp.ToolKindEdit
	case c.Input["command"] != nil:
		c.Kind = acp.ToolKindExecute
	}
}
