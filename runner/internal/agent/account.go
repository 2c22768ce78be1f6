package agent

import (
	"cmp"
	"context"
	"os"
	"slices"
	"strings"

	"github.com/loop/loop/runner/config"
	"github.com/loop/loop/runner/internal/sys/secrets"
)

// Terms are how an agent's turns are paid for, as far as variables and its own files show.
type Terms struct {
	Billing string // one short phrase, such as "bills ANTHROPIC_API_KEY"
	Metered bool   // an API key or a cloud account will be billed
	NoCost  bool   // it is known never to report a cost
}

// Describe returns an agent's terms, and runs nothing. The name "" is the agent that Choose takes.
func Describe(c config.Config, name string) Terms {
	a := accountOf(c, cmp.Or(name, c.Agent, Detect()))
	if withheld := a.withheld(); withheld != "" {
		a.Billing += "; " + withheld
	}
	return a.Terms
}

// HoldsCost reports whether an agent stops by itself at a turn's MaxCost.
func HoldsCost(c config.Config, name string) bool {
	return presetOf(name, c.Agents[name]).enforcesMaxCost
}

// An account is how one agent gets at its model.
type account struct {
	Terms
	agent   string
	listed  []string // the keys in its entry
	reads   []string // the variables in which it looks for a key
	login   string   // what a person does to log it in
	foreign bool     // it has a provider of the user's, to which its own login means nothing
	bare    bool     // it starts without a login or a key, and has neither
	keys    keyring
	// provider is whose models it uses, where that has a login of its own, as Bedrock has.
	provider string
}

// A keyring is the variables with keys that are set.
type keyring struct{ given, kept []string }

func (k keyring) all() []string { return slices.Concat(k.given, k.kept) }

// accountOf reads an agent's account from variables and files. A key in the system's keychain does not show.
func accountOf(c config.Config, name string) account {
	entry := c.Agents[name]
	p := presetOf(name, entry)
	a := account{agent: name, listed: Keys(c, name)}
	if p.loginToken != "" {
		a.listed = append(slices.Clip(a.listed), p.loginToken)
	}
	ctx := secrets.With(context.Background(), c.Keys())
	a.keys = keysInEnvironment(ctx, a.listed, c.Test.Keys)
	if entry.Provider != "" {
		a.ofProvider(c, entry)
		return a
	}
	if p.account != nil {
		a.Billing = "uses its own login"
		p.account(&a, entry)
	} else {
		a.reads = a.keys.all()
		a.login = "log " + name + " in"
		a.Billing = "is given no API key"
		a.bill(a.billable())
	}
	a.takeRoute(ctx, p)
	return a
}

// keysInEnvironment sorts the keys that are set into those that are listed for the agent and the others, less the tests' own.
func keysInEnvironment(ctx context.Context, listed, testKeys []string) keyring {
	var keys keyring
	for _, variable := range slices.Sorted(slices.Values(os.Environ())) {
		name, value, _ := strings.Cut(variable, "=")
		switch {
		case value == "":
		case slices.Contains(listed, name):
			keys.given = append(keys.given, name)
		case secrets.IsKey(ctx, name) && !slices.Contains(testKeys, name) && !isLoginToken(name):
			keys.kept = append(keys.kept, name)
		}
	}
	return keys
}

// loginOrKey returns the [preset.account] of a program that has a login, and takes a key in its place.
func loginOrKey(loginCommand, keyVariable string) func(*account, config.Agent) {
	return func(a *account, _ config.Agent) {
		a.login = "run `" + loginCommand + "`"
		a.reads = []string{keyVariable}
		a.bill(a.billable())
	}
}

// bill takes the first payer that is not "".
func (a *account) bill(payers ...string) {
	if payer := cmp.Or(payers...); payer != "" {
		a.Billing = "bills " + payer
		a.Metered = true
	}
}

// billable names the keys that it looks for and will find.
func (a *account) billable() string {
	return strings.Join(slices.DeleteFunc(slices.Clone(a.reads), func(key string) bool {
		return os.Getenv(key) == "" || slices.Contains(a.keys.kept, key)
	}), ", ")
}

// withheld says which keys it looks for and will not find, or is "".
func (a *account) withheld() string {
	keys := slices.DeleteFunc(slices.Clone(a.keys.kept), func(key string) bool { return !slices.Contains(a.reads, key) })
	switch len(keys) {
	case 0:
		return ""
	case 1:
		return keys[0] + " is set and withheld"
	}
	return strings.Join(keys, ", ") + " are set and withheld"
}

// remedy says what a person must do when it is not let in.
func (a *account) remedy() string {
	remedy := a.login
	if a.Metered {
		remedy = "it " + a.Billing + ": check that, and its credit; or " + remedy
	}
	if withheld := a.withheld(); withheld != "" {
		remedy += "; " + withheld + ": to have a key billed, list it under agents." + a.agent + ".keys"
	}
	return remedy
}
