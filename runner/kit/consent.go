package kit

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"

	"github.com/loop/loop/runner/config"
	"github.com/loop/loop/runner/internal/store"
	"github.com/loop/loop/runner/internal/sys/sandbox"
	"github.com/loop/loop/runner/internal/sys/secrets"
	"github.com/loop/loop/runner/internal/sys/shell"
	"github.com/loop/loop/runner/tool"
)

// Reach returns a line for each way in which the settings let tools go beyond the default ones, for a person to agree to.
func Reach(c config.Config, root string) []string {
	lines := sandbox.Exemptions(c.Sandbox, root)
	grants := tool.Grants(c.Grants)
	for _, grant := range grants {
		if !isWithinDefaults(grant) {
			lines = append(lines, "grant "+grant)
		}
	}
	process := c.Tools.Process
	for _, program := range process.Allow {
		if program != defaultGrant {
			lines = append(lines, shell.Quote(program)+" …")
		}
	}
	for _, name := range slices.Sorted(maps.Keys(process.Profiles)) {
		lines = append(lines, process.Profiles[name]...)
	}
	for _, name := range process.Env {
		lines = append(lines, name+"=… for the agent's programs")
	}
	if grants.Reach("web") {
		web := c.Tools.Web
		schemes := cmp.Or(strings.Join(web.Schemes, " or "), "https")
		for _, host := range web.Hosts {
			lines = append(lines, fmt.Sprintf("fetch from %s by %s, with %d redirects", host, schemes, web.Redirects))
		}
	}
	if grants.Reach("forge") {
		tokens := strings.Join(c.Forge.Tokens(), " or ")
		lines = append(lines, fmt.Sprintf("%s=… for the forge at %s", tokens, cmp.Or(c.Forge.URL, "https://github.com")))
	}
	if grants.Reach("mcp") {
		for _, name := range slices.Sorted(maps.Keys(c.Tools.MCP)) {
			lines = append(lines, serverLine(c.Tools.MCP[name]))
		}
	}
	for _, p := range c.Plugins.Packs {
		if grants.Reach(p.ID) {
			lines = append(lines, fmt.Sprintf("%s  # the pack %s/%s, in %q", serverLine(p.Server), p.Vendor, p.ID, store.Within(root, p.Dir)))
		}
	}
	for _, name := range secrets.Variables(context.Background()) {
		if secrets.IsForInstalls(name) {
			lines = append(lines, secrets.InstallsLine(name))
		}
	}
	return lines
}

// isWithinDefaults reports whether a grant allows nothing that the default grants do not.
func isWithinDefaults(grant string) bool {
	if grant == defaultGrant || slices.Contains(defaultGrants, grant) {
		return true
	}
	pack, _, _ := strings.Cut(grant, "/")
	readsGit := slices.Contains([]string{"git/status", "git/diff", "git/show", "git/log"}, grant)
	return readsGit || slices.Contains(defaultGrants, pack)
}

func serverLine(s config.MCPServer) string {
	var words []string
	for _, variable := range slices.Concat(s.Env, slices.Sorted(maps.Values(s.Headers))) {
		words = append(words, variable+"=…")
	}
	if len(s.Command) > 0 {
		words = append(words, shell.Join(s.Command))
	}
	if u, err := url.Parse(s.URL); s.URL != "" && err == nil {
		words = append(words, "connect to", u.Redacted())
	}
	return strings.Join(words, " ")
}
