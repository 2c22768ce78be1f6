package agent

import (
	"cmp"
	"fmt"
	"net/netip"
	"net/url"
	"os"
	"slices"
	"strings"

	"github.com/loop/loop/runner/config"
	"github.com/loop/loop/runner/harness"
)

// providerDefaults has each provider's own host, and the variable that its key is commonly in.
var providerDefaults = map[string]struct{ host, key string }{
	"anthropic":   {"api.anthropic.com", "ANTHROPIC_API_KEY"},
	"openai":      {"api.openai.com", "OPENAI_API_KEY"},
	"openai-chat": {"api.openai.com", "OPENAI_API_KEY"},
}

// usesOwnHost reports whether an entry sends its requests to the provider's own host.
func usesOwnHost(entry config.Agent) bool {
	if entry.BaseURL == "" {
		return true
	}
	u, err := url.Parse(entry.BaseURL)
	return err == nil && u.Scheme == "https" && u.Host == providerDefaults[entry.Provider].host
}

// Keys returns the variables with API keys that an agent is given. Unless its entry lists any, a provider's usual key goes
// to that provider's own address, or through a proxy on this machine, and to nobody else. A local model needs none.
func Keys(c config.Config, name string) []string {
	entry := c.Agents[name]
	key := providerDefaults[entry.Provider].key
	if key == "" || entry.Keys != nil || slices.Contains(c.Test.Keys, key) {
		return entry.Keys
	}
	proxied := entry.Provider != "openai-chat" && isLocal(entry.BaseURL) && os.Getenv(key) != ""
	if usesOwnHost(entry) || proxied {
		return []string{key}
	}
	return nil
}

func isLocal(address string) bool {
	u, err := url.Parse(address)
	if err != nil {
		return false
	}
	ip, err := netip.ParseAddr(u.Hostname())
	return u.Hostname() == "localhost" || err == nil && ip.IsLoopback()
}

// Destination says where a provider agent's requests go, without any password. It is "" for another agent.
func Destination(entry config.Agent) string {
	u, err := url.Parse(entry.BaseURL)
	if entry.Provider != "" && entry.BaseURL != "" && err == nil {
		return entry.Provider + " at " + u.Redacted()
	}
	return entry.Provider
}

func (a *account) fromProvider(c config.Config, entry config.Agent) {
	_, priced := c.Prices[entry.Model]
	a.keyVariables = a.listed
	a.Billing = "is given no API key"
	a.NoCost = !priced
	if len(a.keyVariables) == 0 && !isLocal(entry.BaseURL) {
		a.keyVariables = []string{providerDefaults[entry.Provider].key}
	}
	a.login = "put a valid key into a variable, and name that under agents." + a.agent + ".keys"
	a.bill(a.key())
}

// key returns the first of the listed variables that is set, or "".
func (a *account) key() string {
	if i := slices.IndexFunc(a.listed, func(key string) bool { return slices.Contains(a.keys.given, key) }); i >= 0 {
		return a.listed[i]
	}
	return ""
}

func (a *account) endpoint(entry config.Agent) (harness.Endpoint, error) {
	if a.key() == "" && (len(a.listed) > 0 || usesOwnHost(entry)) {
		return harness.Endpoint{}, fmt.Errorf("agent %s has no key: set %s, or name another variable under agents.%[1]s.keys",
			a.agent, cmp.Or(strings.Join(a.listed, " or "), "a variable for it alone"))
	}
	return harness.Endpoint{BaseURL: entry.BaseURL, Key: strings.TrimSpace(os.Getenv(a.key()))}, nil
}
