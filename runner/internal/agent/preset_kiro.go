package agent

import (
	"github.com/loop/loop/runner/config"
	"github.com/loop/loop/runner/internal/agent/standing"
)

func init() {
	register(preset{
		name:         config.Kiro,
		title:        "Kiro",
		command:      "kiro-cli acp",
		ownVariables: []string{"KIRO_"},
		account:      loginOrKey("kiro-cli login", "KIRO_API_KEY"),
		ruleFiles:    []standing.Format{{Glob: ".kiro/steering/**/*.md", Parse: standing.ParseSteering}},
	})
}
