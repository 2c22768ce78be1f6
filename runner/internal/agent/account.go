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
	NoCost  bool   // the agent never reports a cost
}

// Describe returns an agent's terms, and runs nothing. The name "" is the agent that Choose takes.
func Describe(c config.Config, name string) Terms {
	a := accountOf(c, cmp.Or(name, c.Agent, Detect()))
	if withheld := a.withheldNotice(); withheld != "" {
		a.Billing += "; " + withheld
	}
	return a.Terms
}

// EnforcesMaxCost reports whether an agent stops by itself at a turn's MaxCost.
func EnforcesMaxCost(c config.Config, name string) bool {
	return presetOf(name, c.Agents[name]).enforcesMaxCost
}

// An account is how one agent gets at its model.
type account struct {
	Terms
	agent          string
	listed         []string // the key variables that its entry lists
	keyVariables   []string // the variables in which the program looks for a key
	keys           keyring
	login          string // what a person does to log it in
	provider       string // whose models it uses, where that has a login of its own, as Bedrock has
	customProvider bool   // the program uses a provider that the user configured, so its own login does not count
	noCredentials  bool   // the program can start without a login or a key, and has neither
}

// A keyring has the key variables that are set: those that the agent is given, and those that are withheld from it.
type keyring struct{ given, withheld []string }

func (k keyring) all() []string { return slices.Concat(k.given, k.withheld) }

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
		a.fromProvider(c, entry)
		return a
	}
	if p.account != nil {
		a.Billing = "uses its own login"
		p.account(&a, entry)
	} else {
		a.keyVariables = a.keys.all()
		a.login = "log " + name + " in"
		a.Billing = "is given no API key"
		a.bill(a.billableKeys())
	}
	a.addLoginSecrets(ctx, p)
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
			keys.withheld = append(keys.withheld, name)
		}
	}
	return keys
}

// loginOrKey returns the [preset.account] of a program that has a login, and takes a key in its place.
func loginOrKey(loginCommand, keyVariable string) func(*account, config.Agent) {
	return func(a *account, _ config.Agent) {
		a.login = "run `" + loginCommand + "`"
		a.keyVariables = []string{keyVariable}
		a.bill(a.billableKeys())
	}
}

// bill records the first payer that is not "", and does nothing if there is none.
func (a *account) bill(payers ...string) {
	if payer := cmp.Or(payers...); payer != "" {
		a.Billing = "bills " + payer
		a.Metered = true
	}
}

// billableKeys lists the keys that the program looks for and will find.
func (a *account) billableKeys() string {
	return strings.Join(slices.DeleteFunc(slices.Clone(a.keyVariables), func(key string) bool {
		return os.Getenv(key) == "" || slices.Contains(a.keys.withheld, key)
	}), ", ")
}

// withheldNotice says which keys the program looks for and is not given, or returns "".
func (a *account) withheldNotice() string {
	keys := slices.DeleteFunc(slices.Clone(a.keys.withheld), func(key string) bool { return !slices.Contains(a.keyVariables, key) })
	switch len(keys) {
	case 0:
		return ""
	case 1:
		return keys[0] + " is set and withheld"
	}
	return strings.Join(keys, ", ") + " are set and withheld"
}

// remedy says what a person must do when the provider refuses the agent's login.
func (a *account) remedy() string {
	remedy := a.login
	if a.Metered {
		remedy = "it " + a.Billing + ": check that, and its credit; or " + remedy
	}
	if withheld := a.withheldNotice(); withheld != "" {
		remedy += "; " + withheld + ": to have a key billed, list it under agents." + a.agent + ".keys"
	}
	return remedy
}
