package forgeclient

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/loop/loop/runner/config"
	"github.com/loop/loop/runner/forge"
	"github.com/loop/loop/runner/internal/sys/git"
)

// settingsFor returns what the settings say of a site: nothing, if they name another.
func settingsFor(s config.Forge, site string) config.Forge {
	public := publicSite(strings.TrimPrefix(site, "https://")) != ""
	otherSite := s.URL != "" && siteOf(s.URL) != site
	otherKind := public && s.Kind != "" && s.Kind != kindOf(site)
	if otherSite || otherKind {
		s = config.Forge{}
	}
	s.URL = site
	s.Kind = cmp.Or(s.Kind, kindOf(site))
	return s
}

// tokenVariable returns the first of a site's variables that is set, or "".
func tokenVariable(s config.Forge) string {
	names := s.Tokens()
	if i := slices.IndexFunc(names, func(name string) bool { return os.Getenv(name) != "" }); i >= 0 {
		return names[i]
	}
	return ""
}

// tokenMayGo reports whether the user's own settings let the token in a variable go to a forge.
func tokenMayGo(a forge.Access, at forge.Address, variable string) bool {
	own := settingsFor(a.Own, at.URL)
	own.Kind = cmp.Or(own.Kind, at.Kind)
	return (at.URL == publicGitHub || at.URL == siteOf(a.Own.URL)) && slices.Contains(own.Tokens(), variable)
}

// connect gets consent where that is needed. Without a variable, it gives no token.
func connect(a forge.Access, at forge.Address, variable string) (*Client, error) {
	adapter := a.Adapters[at.Kind]
	switch {
	case adapter == nil:
		return nil, fmt.Errorf("this program has no adapter for %s", at.Kind)
	case variable == "" || tokenMayGo(a, at, variable):
	case a.Consent == nil:
		return nil, errorf(forge.Denied, `nobody has agreed that %s goes to %s; name it as "url" under "forge" in the settings`,
			variable, at.URL)
	default:
		if err := a.Consent(variable, at.URL); err != nil {
			return nil, err
		}
	}
	c := New(adapter(at, strings.TrimSpace(os.Getenv(variable))))
	c.Address = at
	c.Variable = variable
	c.reviewers = settingsFor(a.Settings, at.URL).Reviewers
	return c, nil
}

// Open returns a client for the forge of the repository around dir. It contacts nobody.
func Open(ctx context.Context, a forge.Access, dir string) (*Client, error) {
	repo, err := git.Open(ctx, dir)
	if err != nil {
		return nil, err
	}
	remote, err := repo.Remote(ctx, a.Settings.Remote)
	if err != nil {
		return nil, err
	}
	at, err := parseRemote(remote.Address, siteOf(a.Settings.URL))
	if err != nil {
		return nil, fmt.Errorf(`the remote %s is on no forge: %w; set "remote" or "url" under "forge" in %s`,
			remote.Name, err, config.FileName)
	}
	s := settingsFor(a.Settings, at.URL)
	at.Kind = s.Kind
	if at.Kind == "" {
		return nil, fmt.Errorf("nothing tells which kind of forge %s is; say it in the settings, as\n"+
			"  forge: {kind: gitea, url: %[1]q}\nwhere the kind is github, gitea or forgejo", at.URL)
	}
	name := tokenVariable(s)
	if name == "" {
		return nil, errorf(forge.Denied, "there is no token for %s; put one in %s", at.URL, strings.Join(s.Tokens(), " or "))
	}
	return connect(a, at, name)
}
