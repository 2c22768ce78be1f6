// Package gitea is the adapter for Gitea, and for Forgejo, which has kept its API.
//
// It alone knows Gitea's SDK, and knows nothing of settings or markers.
package gitea

import (
	"cmp"
	"context"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"

	sdk "code.gitea.io/sdk/gitea"

	"github.com/loop/loop/runner/forge"
	"github.com/loop/loop/runner/forge/internal/wire"
)

type api struct {
	http             *http.Client
	url, owner, name string
}

// New returns the API of a repository. It contacts nobody. With an empty token, it reads what is public.
func New(at forge.Address, token string) forge.API {
	return api{wire.Client(at.URL, "token", token), at.URL, at.Owner, at.Name}
}

// client returns a client for one call, since the SDK keeps its context in the client. It asks for
// no version, which Forgejo numbers otherwise, and so nothing in making it can fail.
func (a api) client(ctx context.Context) *sdk.Client {
	client, _ := sdk.NewClient(a.url, sdk.SetHTTPClient(a.http), sdk.SetContext(ctx), sdk.SetGiteaVersion(""))
	return client
}

// list gathers the pages of a list. A server sets its own size for them, links only some to the next,
// and gives others whole whichever is asked for. So a list ends with its count, or with a page that brings nothing new.
func list[S, T any, ID comparable](
	limit int, id func(S) ID, fetch func(sdk.ListOptions) ([]S, *sdk.Response, error), take func(S) (T, bool),
) ([]T, error) {
	seen := map[ID]bool{}
	return wire.Pages(limit, func(page int) ([]S, bool, error) {
		items, answer, err := fetch(sdk.ListOptions{Page: page, PageSize: 50})
		if err != nil {
			return nil, false, err
		}
		items = slices.DeleteFunc(items, func(item S) bool { return seen[id(item)] })
		for _, item := range items {
			seen[id(item)] = true
		}
		total, errCount := strconv.Atoi(answer.Header.Get("X-Total-Count"))
		return items, len(items) > 0 && (errCount != nil || len(seen) < total), nil
	}, take)
}

// orZero dereferences a pointer that the SDK may have left nil.
func orZero[T any](p *T) (value T) {
	if p != nil {
		value = *p
	}
	return value
}

// loginOf returns "" for the placeholders of deleted and migrated accounts, whose names anyone might have.
func loginOf(u *sdk.User) string {
	if u == nil || u.ID == 0 || u.ID == -1 {
		return ""
	}
	return u.UserName
}

func (a api) Me(ctx context.Context) (string, error) {
	me, _, err := a.client(ctx).GetMyUserInfo()
	return loginOf(me), wire.ReadError(err)
}

func (a api) Repository(ctx context.Context) (forge.Repository, error) {
	found, _, err := a.client(ctx).GetRepo(a.owner, a.name)
	r := orZero(found)
	return forge.Repository{
		Name: r.FullName, Description: r.Description, URL: r.HTMLURL, DefaultBranch: r.DefaultBranch, Private: r.Private,
	}, wire.ReadError(err)
}

func (a api) Branch(ctx context.Context, name string) (string, error) {
	b, _, err := a.client(ctx).GetRepoBranch(a.owner, a.name, name)
	return orZero(orZero(b).Commit).ID, wire.ReadError(err)
}

func (a api) CanWrite(ctx context.Context, login string) (bool, error) {
	level, _, err := a.client(ctx).CollaboratorPermission(a.owner, a.name, login)
	switch forge.CodeOf(err) {
	case forge.NotFound:
		return false, nil
	case forge.Denied:
		// Only an administrator may ask about others. Anyone may ask who can be assigned, which also depends on access.
		users, _, err := a.client(ctx).GetAssignees(a.owner, a.name)
		return slices.ContainsFunc(users, func(u *sdk.User) bool { return strings.EqualFold(loginOf(u), login) }), wire.ReadError(err)
	}
	writers := []sdk.AccessMode{sdk.AccessModeWrite, sdk.AccessModeAdmin, sdk.AccessModeOwner}
	return slices.Contains(writers, orZero(level).Permission), wire.ReadError(err)
}

// Checks reads every status, because the SDK asks for only the first page of the latest ones.
func (a api) Checks(ctx context.Context, commit string) ([]forge.Check, error) {
	all, err := list(0, func(s *sdk.Status) int64 { return s.ID }, func(page sdk.ListOptions) ([]*sdk.Status, *sdk.Response, error) {
		return a.client(ctx).ListStatuses(a.owner, a.name, commit, sdk.ListStatusesOption{ListOptions: page})
	}, func(s *sdk.Status) (*sdk.Status, bool) { return s, true })
	slices.SortFunc(all, func(a, b *sdk.Status) int { return cmp.Compare(a.ID, b.ID) })
	results := map[sdk.StatusState]forge.Result{
		sdk.StatusPending: forge.Pending, sdk.StatusSuccess: forge.Passed, sdk.StatusFailure: forge.Failing, sdk.StatusError: forge.Failing,
	}
	var checks []forge.Check
	for _, s := range all {
		checks = slices.DeleteFunc(checks, func(c forge.Check) bool { return c.Name == s.Context })
		checks = append(checks, forge.Check{
			Name: s.Context, Result: cmp.Or(results[s.State], forge.Neutral), URL: a.absolute(s.TargetURL), Summary: s.Description,
		})
	}
	return checks, err
}

// absolute resolves an address against the site, since Gitea's own CI gives only a path.
func (a api) absolute(address string) string {
	if site, err := url.Parse(a.url + "/"); err == nil && address != "" {
		if whole, err := site.Parse(address); err == nil {
			return whole.String()
		}
	}
	return address
}
