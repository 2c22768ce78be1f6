package forge

import "github.com/loop/loop/runner/config"

// An Address is a repository on a forge.
type Address struct {
	Kind        string // The kind is config.GitHub or config.Gitea, or empty if it is unknown.
	URL         string // This is the forge's front page, without a trailing slash.
	Owner, Name string
}

func (a Address) String() string { return a.URL + "/" + a.Owner + "/" + a.Name }

// An Access says how to reach a forge, and whether it gets a token.
//
// Unasked, a token goes only to github.com and to the forge that Own names, and only from the variable that
// Own gives it. Neither a repository's settings nor a git remote nor a pasted address can widen that.
type Access struct {
	// Adapters has an adapter for each kind. An adapter must contact nobody until it is used. An empty token is none.
	Adapters map[string]func(at Address, token string) API
	// Settings are the merged settings, and Own only those that the user wrote or has agreed to.
	Settings config.Forge
	Own      config.Forge
	// Consent is asked before a variable's token goes to any other forge. An error refuses, and so does nil.
	Consent func(variable, url string) error
}
