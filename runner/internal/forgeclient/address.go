package forgeclient

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/loop/loop/runner/config"
	"github.com/loop/loop/runner/forge"
)

const publicGitHub = "https://github.com"

// publicSite returns the forge that a host is known to serve, whatever the settings say.
func publicSite(host string) string {
	host = strings.ToLower(host)
	switch host {
	case "github.com", "www.github.com", "ssh.github.com":
		return publicGitHub
	case "codeberg.org", "gitea.com":
		return "https://" + host
	}
	return ""
}

// kindOf guesses from the name of a site's host.
func kindOf(site string) string {
	u, _ := url.Parse(site)
	host := u.Hostname()
	switch {
	case strings.Contains(host, "github"), strings.HasSuffix(host, ".ghe.com"):
		return config.GitHub
	case strings.Contains(host, "gitea"), strings.Contains(host, "forgejo"), host == "codeberg.org":
		return config.Gitea
	}
	return ""
}

// siteOf writes a forge's address in the one way that can be compared, and without any password. It is "" if there is none.
func siteOf(address string) string {
	u, err := url.Parse(address)
	if err != nil || u.Hostname() == "" {
		return ""
	}
	host := strings.TrimSuffix(strings.ToLower(u.Host), map[string]string{"http": ":80", "https": ":443"}[u.Scheme])
	return cmp.Or(publicSite(host), (&url.URL{Scheme: u.Scheme, Host: host, Path: strings.TrimRight(u.Path, "/")}).String())
}

// splitRepository takes a repository off the end of a path.
func splitRepository(path string) (a forge.Address, before string, ok bool) {
	parts := strings.Split(strings.TrimSuffix(strings.TrimRight(path, "/"), ".git"), "/")
	if len(parts) < 2 {
		return a, "", false
	}
	a.Owner = parts[len(parts)-2]
	a.Name = parts[len(parts)-1]
	return a, strings.Join(parts[:len(parts)-2], "/"), isName(a.Owner) && isName(a.Name)
}

var nameCharacters = regexp.MustCompile(`^[\w.-]+$`)

func isName(name string) bool {
	return nameCharacters.MatchString(name) && strings.Trim(name, ".") != ""
}

func isHTTP(u *url.URL) bool { return u.Scheme == "http" || u.Scheme == "https" }

// parseRemote reads the address of a git remote. One that does not tell its forge, as with SSH or a path, is on
// the site that the settings name. No error quotes the remote, which may hold a password.
func parseRemote(remote, named string) (forge.Address, error) {
	u := &url.URL{Path: strings.ReplaceAll(remote, `\`, "/")}
	if host, path, found := strings.Cut(remote, ":"); strings.HasPrefix(path, "//") {
		var err error
		u, err = url.Parse(remote)
		if err != nil {
			return forge.Address{}, errors.New("its address cannot be read")
		}
	} else if found && len(host) > 1 && !strings.Contains(host, "/") { // This is scp's form, HOST:PATH.
		u = &url.URL{Host: host[strings.LastIndex(host, "@")+1:], Path: path}
	}
	a, before, ok := splitRepository(u.Path)
	switch {
	case !ok:
		return a, errors.New("its address does not end in OWNER/NAME")
	case isHTTP(u):
		a.URL = siteOf((&url.URL{Scheme: u.Scheme, Host: u.Host, Path: before}).String())
	default:
		a.URL = cmp.Or(publicSite(u.Hostname()), named, siteOf("https://"+u.Hostname()))
	}
	if a.URL == "" {
		return a, errors.New("its address names no host")
	}
	return a, nil
}

// parseIssue reads the address of an issue's page, or a pull request's.
func parseIssue(address string) (a forge.Address, number int, err error) {
	u, err := url.Parse(address)
	if err != nil || u.Hostname() == "" || !isHTTP(u) {
		return a, 0, errors.New("an issue's address begins with https://; for anything else, save the text in a file, and name that")
	}
	parts := strings.Split(u.Path, "/")
	for i := len(parts) - 2; i > 0; i-- {
		number, _ := strconv.Atoi(parts[i+1])
		a, before, ok := splitRepository(strings.Join(parts[:i], "/"))
		isIssue := number > 0 && slices.Contains([]string{"issues", "pull", "pulls"}, parts[i])
		if ok && isIssue && !slices.Contains(parts, "..") {
			a.URL = siteOf((&url.URL{Scheme: u.Scheme, Host: u.Host, Path: before}).String())
			return a, number, nil
		}
	}
	return a, 0, fmt.Errorf("%s is not an issue's address, which ends in OWNER/NAME/issues/NUMBER; save its text in a file, and name that",
		u.Redacted())
}
