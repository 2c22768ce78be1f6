// Package github is the adapter for GitHub, its Enterprise Server and its Enterprise Cloud.
//
// It alone knows go-github, and knows nothing of settings or markers.
package github

import (
	"context"
	"net/url"
	"slices"
	"strings"

	sdk "github.com/google/go-github/v93/github"

	"github.com/loop/loop/runner/forge"
	"github.com/loop/loop/runner/forge/internal/wire"
)

type api struct {
	sdk                  *sdk.Client
	owner, name, graphQL string
}

// New returns the API of a repository. It contacts nobody. With an empty token, it reads what is public.
func New(at forge.Address, token string) forge.API {
	rest, graphQL := endpoints(at.URL)
	// Rate limits are the transport's to keep, and it alone has the token.
	options := []sdk.ClientOptionsFunc{sdk.WithHTTPClient(wire.Client(rest, "Bearer", token)), sdk.WithDisableRateLimitCheck()}
	client, err := sdk.NewClient(append(options, sdk.WithURLs(&rest, nil))...)
	if err != nil { // The URL is invalid, and so the transport refuses every request.
		client, _ = sdk.NewClient(options...)
	}
	return api{client, at.Owner, at.Name, graphQL}
}

func endpoints(site string) (rest, graphQL string) {
	if u, err := url.Parse(site); err == nil && (u.Host == "github.com" || strings.HasSuffix(u.Host, ".ghe.com")) {
		return "https://api." + u.Host + "/", "https://api." + u.Host + "/graphql"
	}
	return site + "/api/v3/", site + "/api/graphql"
}

// list gathers the pages of a REST list.
func list[S, T any](limit int, fetch func(sdk.ListOptions) ([]S, *sdk.Response, error), take func(S) (T, bool)) ([]T, error) {
	return wire.Pages(limit, func(page int) ([]S, bool, error) {
		items, answer, err := fetch(sdk.ListOptions{Page: page, PerPage: 100})
		return items, err == nil && (answer.NextPage != 0 || answer.After != ""), err
	}, take)
}

func (a api) Me(ctx context.Context) (string, error) {
	me, _, err := a.sdk.Users.Get(ctx, "")
	if forge.CodeOf(err) == forge.Denied { // REST denies this to an app's token, such as a workflow's.
		var data struct{ Viewer struct{ Login string } }
		errQuery := a.query(ctx, "query { viewer { login } }", nil, &data)
		if errQuery == nil && data.Viewer.Login != "" {
			return data.Viewer.Login, nil
		}
	}
	return me.GetLogin(), wire.ReadError(err)
}

func (a api) Repository(ctx context.Context) (forge.Repository, error) {
	r, _, err := a.sdk.Repositories.Get(ctx, a.owner, a.name)
	return forge.Repository{
		Name: r.GetFullName(), Description: r.GetDescription(), URL: r.GetHTMLURL(),
		DefaultBranch: r.GetDefaultBranch(), Private: r.GetPrivate(),
	}, wire.ReadError(err)
}

func (a api) Branch(ctx context.Context, name string) (string, error) {
	ref, _, err := a.sdk.Git.GetRef(ctx, a.owner, a.name, "heads/"+name)
	return ref.GetObject().GetSHA(), wire.ReadError(err)
}

func (a api) CanWrite(ctx context.Context, login string) (bool, error) {
	level, _, err := a.sdk.Repositories.GetPermissionLevel(ctx, a.owner, a.name, url.PathEscape(login))
	if forge.CodeOf(err) == forge.NotFound { // There is no such user.
		return false, nil
	}
	return slices.Contains([]string{"admin", "write"}, level.GetPermission()), wire.ReadError(err)
}
