package agent

import (
	"github.com/loop/loop/runner/config"
)

func init() {
	register(preset{
		name:         config.Cursor,
		title:        "Cursor",
		command:      "cursor-agent acp",
		alias:        "agent",
		ownVariables: []string{"CURSOR_"},
		account:      loginOrKey("cursor-agent login", "CURSOR_API_KEY"),
	})
}
