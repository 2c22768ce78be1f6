package cli

import (
	"context"
	"errors"
	"fmt"
	"os"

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

// forgePack takes all the settings for the user's own: where the token goes is among what is agreed to with the grant.
func forgePack(c config.Config, root string) tool.Pack {
	return forgepack.Pack(forge.Access{Adapters: adapters(), Settings: c.Forge, Own: c.Forge}, root)
}

// forgeAccess is for a command that can ask.
func forgeAccess(ctx context.Context, userFile, root string, yes bool) (forge.Access, error) {
	own, err := config.Load(userSettings(userFile)...)
	if err != nil {
		return forge.Access{}, err
	}
	settings, err := existingSettings(userFile, root)
	return forge.Access{Adapters: adapters(), Settings: settings.Forge, Own: own.Forge, Consent: func(variable, url string) error {
		printerFor(os.Stderr).Message(fmt.Sprintf("The token in %s would go to %s, which your own settings do not say.", variable, url))
		if yes {
			return nil
		}
		remedy := fmt.Sprintf("To agree for good, add this to your own loop/config.yaml:\n  forge: {url: %q, token: %s}", url, variable)
		if !isTerminal(os.Stdin) {
			return errors.New("there is no terminal to ask on, so nothing was sent; pass --yes to agree. " + remedy)
		}
		printerFor(os.Stderr).Message(remedy)
		agreed, err := confirm(ctx, "Send it?")
		if err == nil && !agreed {
			return errors.New("not agreed, so nothing was sent")
		}
		return err
	}}, err
}
