package config

import (
	"net/url"
	"strings"

	"github.com/goccy/go-yaml/ast"
)

// The kinds of forge. Forgejo counts as Gitea.
const (
	GitHub = "github"
	Gitea  = "gitea"
)

// Forge says where the repository's issues and pull requests are. What is empty follows from the git remote.
type Forge struct {
	Kind      string
	URL       string   // the address of its front page
	Remote    string   // the name of the git remote
	Base      string   // the branch that pull requests go into
	Token     string   // the variable that holds the token
	Reviewers []string // logins whose reviews count, though they have no write access

	// tokenVariables has every variable that any file has given as Token, since one stays secret when a later file names another.
	tokenVariables []string
}

// Tokens returns the variables in which its token is looked for, in order. A token for github.com is never another forge's.
func (f Forge) Tokens() []string {
	switch site := strings.TrimRight(f.URL, "/"); {
	case f.Token != "":
		return []string{f.Token}
	case site == "" || site == "https://github.com":
		return []string{"GH_TOKEN", "GITHUB_TOKEN"}
	case f.Kind == GitHub:
		return []string{"GH_ENTERPRISE_TOKEN", "GITHUB_ENTERPRISE_TOKEN"}
	case f.Kind == Gitea:
		return []string{"GITEA_TOKEN", "FORGEJO_TOKEN"}
	}
	return []string{"GITEA_TOKEN", "FORGEJO_TOKEN", "GH_ENTERPRISE_TOKEN", "GITHUB_ENTERPRISE_TOKEN"}
}

func (f *Forge) read(d *decoder, node ast.Node) {
	d.mapping(node, keyReaders{
		"kind": func(n ast.Node) {
			f.Kind = d.text(n)
			d.oneOf(n, f.Kind, GitHub, Gitea, "forgejo")
			if f.Kind == "forgejo" {
				f.Kind = Gitea
			}
		},
		"url": func(n ast.Node) {
			f.URL = d.address(n)
			if u, err := url.Parse(f.URL); err == nil && !isFrontPage(u) {
				d.fail(n, "expected the address of the forge's front page, without a password or the path of its API")
			}
		},
		"remote":    func(n ast.Node) { f.Remote = d.text(n) },
		"base":      func(n ast.Node) { f.Base = d.text(n) },
		"reviewers": func(n ast.Node) { f.Reviewers = d.list(n) },
		"token": func(n ast.Node) {
			names := d.variables(n)
			f.Token = strings.Join(names, "")
			if len(names) != 1 || looksLikeToken(f.Token) {
				d.fail(n, "expected the name of one variable, such as GITEA_TOKEN, and never its value")
			}
			f.tokenVariables = append(f.tokenVariables, f.Token)
		},
	})
}

func isFrontPage(u *url.URL) bool {
	hasExtras := u.User != nil || u.RawQuery != "" || u.Fragment != ""
	return !hasExtras && !strings.Contains(u.Path+"/", "/api/")
}

// looksLikeToken recognises a forge's token, which would otherwise pass for the name of a variable and be shown.
func looksLikeToken(name string) bool { return len(name) >= 36 && name != strings.ToUpper(name) }
