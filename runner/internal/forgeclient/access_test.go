package forgeclient_test

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/loop/loop/runner/config"
	"github.com/loop/loop/runner/forge"
	"github.com/loop/loop/runner/internal/forgeclient"
	"github.com/loop/loop/runner/internal/sys/git/gittest"
)

// unreachable is an adapter that contacts nobody, and finds nothing.
type unreachable struct{ forge.API }

func (unreachable) Issue(_ context.Context, number int) (forge.Issue, error) {
	return forge.Issue{}, &forge.Error{Code: forge.NotFound, Message: fmt.Sprint("no issue ", number)}
}

// recording returns an access that notes what it asks, and what each adapter is given. A token is its variable's name.
func recording(t *testing.T, own, repository config.Forge) (forge.Access, *[]string) {
	t.Helper()
	for name := range strings.FieldsSeq("GITHUB_TOKEN GH_ENTERPRISE_TOKEN GITEA_TOKEN WORK AWS_SECRET") {
		t.Setenv(name, name)
	}
	t.Setenv("GH_TOKEN", "")
	var notes []string
	noting := map[string]func(forge.Address, string) forge.API{}
	for _, kind := range []string{config.GitHub, config.Gitea} {
		noting[kind] = func(at forge.Address, token string) forge.API {
			notes = append(notes, fmt.Sprint(kind, " ", at, " ", cmp.Or(token, "anonymous")))
			return &unreachable{}
		}
	}
	settings := config.Forge{Kind: cmp.Or(repository.Kind, own.Kind), URL: cmp.Or(repository.URL, own.URL), Token: cmp.Or(repository.Token, own.Token), Remote: repository.Remote}
	return forge.Access{
		Adapters: noting, Settings: settings, Own: own,
		Consent: func(string, string) error {
			notes = append(notes, "asked")
			return nil
		},
	}, &notes
}

type settings = config.Forge

var work = settings{Kind: "gitea", URL: "https://Git.example.com:443/forge/", Token: "WORK"}

func TestARemoteTellsTheForgeAndATokenGoesOnlyWhereTheUserSaid(t *testing.T) {
	dir := gittest.New(t, nil)
	gittest.Sh(t, dir, "git remote add origin none")
	for _, c := range []struct {
		remote          string
		own, repository settings
		want            string
	}{
		{remote: "git@github.com:team/calc.git", want: "github https://github.com/team/calc GITHUB_TOKEN"},
		{remote: "https://me:secret@GitHub.com/team/calc/", want: "github https://github.com/team/calc GITHUB_TOKEN"},
		{remote: "ssh://git@ssh.github.com:443/team/calc.js.git", own: work, want: "github https://github.com/team/calc.js GITHUB_TOKEN"},
		{remote: "git@github.com:team/calc", own: settings{Kind: "gitea", Token: "WORK"}, want: "github https://github.com/team/calc GITHUB_TOKEN"},
		{remote: "git@github.com:team/calc", own: settings{Token: "WORK"}, want: "github https://github.com/team/calc WORK"},
		{remote: "git@github.com:team/calc", repository: settings{Token: "AWS_SECRET"}, want: "asked; github https://github.com/team/calc AWS_SECRET"},
		{remote: "https://github.com.example.com/team/calc", want: "asked; github https://github.com.example.com/team/calc GH_ENTERPRISE_TOKEN"},
		{remote: "https://codeberg.org/team/calc.git", own: work, want: "asked; gitea https://codeberg.org/team/calc GITEA_TOKEN"},
		{remote: "https://git.example.com/forge/team/calc.git", own: work, want: "gitea https://git.example.com/forge/team/calc WORK"},
		{remote: "ssh://git@ssh.example.com:2222/team/calc.git", own: work, want: "gitea https://git.example.com/forge/team/calc WORK"},
		{remote: "work:team/calc", own: work, repository: settings{URL: "https://other.example.com"}, want: "asked; gitea https://other.example.com/team/calc WORK"},
		{remote: "work:team/calc", own: work, repository: settings{URL: "http://git.example.com/forge"}, want: "asked; gitea http://git.example.com/forge/team/calc WORK"},
		{remote: "work:team/calc", own: work, repository: settings{Token: "AWS_SECRET"}, want: "asked; gitea https://git.example.com/forge/team/calc AWS_SECRET"},

		{remote: "https://me:secret@other.example.com/team/calc", own: work, want: "nothing tells which kind of forge https://other.example.com is"},
		{remote: "https://me:secret@github.com/calc", want: "does not end in OWNER/NAME"},
		{remote: "https://me:secret@github.com:port/team/calc", want: "cannot be read"},
		{remote: "https://github.com/team/..", want: "does not end in OWNER/NAME"},
		{remote: "/srv/team/calc.git", want: "names no host"},
		{remote: "git@github.com:team/calc", repository: settings{Remote: "--upload-pack=x"}, want: `there is no remote "--upload-pack=x"`},
		{remote: "git@github.com:team/calc", repository: settings{Token: "UNSET"}, want: "there is no token for https://github.com; put one in UNSET"},
	} {
		gittest.Sh(t, dir, "git remote set-url origin '"+c.remote+"'")
		access, notes := recording(t, c.own, c.repository)
		_, err := forgeclient.Open(t.Context(), access, dir)
		if got := strings.Join(*notes, "; "); err == nil && got != c.want || err != nil && (got != "" || !strings.Contains(err.Error(), c.want) || strings.Contains(err.Error(), "secret")) {
			t.Errorf("%s: got %q, %v; want %q", c.remote, got, err, c.want)
		}
	}
}

func TestWithoutConsentNoAdapterIsGivenTheToken(t *testing.T) {
	dir := gittest.New(t, nil)
	gittest.Sh(t, dir, "git remote add upstream https://gitea.example.com/team/calc")
	for _, consent := range []func(string, string) error{nil, func(string, string) error { return errors.New("no") }} {
		access, notes := recording(t, settings{}, settings{})
		access.Consent = consent
		if _, err := forgeclient.Open(t.Context(), access, dir); err == nil || len(*notes) > 0 {
			t.Errorf("got %v, %v", *notes, err)
		}
	}
}

func TestAPastedAddressGetsATokenOnlyIfTheSettingsNameItsForge(t *testing.T) {
	for _, c := range []struct {
		address         string
		own, repository settings
		want, says      string
	}{
		{address: "https://www.github.com/team/calc/issues/12#issuecomment-3", own: work, want: "github https://github.com/team/calc GITHUB_TOKEN", says: "no issue 12"},
		{address: "https://github.com/issues/pull/pull/7/files?w=1", want: "github https://github.com/issues/pull GITHUB_TOKEN", says: "no issue 7"},
		{address: "http://github.com/team/calc/issues/1", want: "github https://github.com/team/calc GITHUB_TOKEN"},
		{address: "https://git.example.com/forge/team/calc/issues/1", own: work, want: "gitea https://git.example.com/forge/team/calc WORK"},
		{address: "https://git.example.com/forge/team/calc/issues/1", own: work, repository: settings{URL: "https://other.example.com"}, want: "gitea https://git.example.com/forge/team/calc WORK"},
		{address: "https://git.example.com/forge/team/calc/issues/1", repository: work, want: "asked; gitea https://git.example.com/forge/team/calc WORK"},
		{address: "https://github.com@github.example.com/team/calc/issues/1", want: "github https://github.example.com/team/calc anonymous", says: "No token was sent"},
		{address: "https://git.example.com/team/calc/issues/1", own: work, want: "gitea https://git.example.com/team/calc anonymous; github https://git.example.com/team/calc anonymous"},
		{address: "https://github.com/team/calc/issues/0", says: "is not an issue's address"},
		{address: "https://github.com/a/../team/calc/issues/1", says: "is not an issue's address"},
		{address: "https://github.com/calc/issues/1", says: "is not an issue's address"},
		{address: "file:///team/calc/issues/1", says: "begins with https://"},
	} {
		access, notes := recording(t, c.own, c.repository)
		_, err := forgeclient.ReadIssue(t.Context(), access, c.address)
		if got := strings.Join(*notes, "; "); got != c.want || !strings.Contains(err.Error(), c.says) {
			t.Errorf("%s: got %q, %v; want %q, %q", c.address, got, err, c.want, c.says)
		}
	}
}
