package cli

import (
	"context"

	"github.com/loop/loop/runner/config"
	"github.com/loop/loop/runner/forge"
	"github.com/loop/loop/runner/forge/gitea"
	"github.com/loop/loop/runner/forge/github"
	forgepack "github.com/loop/loop/runner/packs/forge"
	"github.com/loop/loop/runner/tool"
)

func adapters() map[string]func(forge.Address, string) forge.API {
	return map[string]func(forge.Address, string) forge.API{config.GitHub: github.New, config.Gitea: gitea.New}
}

// forgePack treats all the settings as the user's own, because agreeing to the grant includes where the token goes.
func forgePack(c config.Config, root string) tool.Pack {
	return forgepack.Pack(forge.Access{Adapters: adapters(), Settings: c.Forge, Own: c.Forge}, root)
}

// forgeAccess returns access to the repository's forge, for a command that can ask where a token may go.
func forgeAccess(ctx context.Context, userFile, root string, yes bool) (forge.Access, error) {
	own, err := config.Load(userSettings(userFile)...)
	if err != nil {
		return forge.Access{}, err
	}
	settings, err := existingSettings(userFile, root)
	if err != nil {
		return forge.Access{}, err
	}
	return forge.Access{
		Adapters: adapters(), Settings: settings.Forge, Own: own.Forge,
		Consent: func(variable, url string) error { return askTokenConsent(ctx, variable, url, yes) },
	}, nil
}
