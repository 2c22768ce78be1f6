package gitea

import (
	"cmp"
	"context"

	sdk "code.gitea.io/sdk/gitea"

	"github.com/loop/loop/runner/forge"
	"github.com/loop/loop/runner/forge/internal/wire"
)

func issueOf(found *sdk.Issue) forge.Issue {
	i := orZero(found)
	return forge.Issue{
		Number: int(i.Index), Title: i.Title, State: forge.State(i.State), Author: loginOf(i.Poster),
		Labels: namesOf(i.Labels), URL: i.HTMLURL, Body: i.Body,
	}
}

func namesOf(labels []*sdk.Label) (names []string) {
	for _, l := range labels {
		names = append(names, orZero(l).Name)
	}
	return names
}

func commentOf(found *sdk.Comment) forge.Comment {
	c := orZero(found)
	return forge.Comment{ID: c.ID, Author: loginOf(c.Poster), URL: c.HTMLURL, Body: c.Body}
}

func stateFor(f forge.Filter) sdk.StateType { return cmp.Or(sdk.StateType(f.State), sdk.StateAll) }

func stateAfter(e forge.Edit) *sdk.StateType {
	if e.State == "" {
		return nil
	}
	return new(sdk.StateType(e.State))
}

func (a api) Issue(ctx context.Context, number int) (forge.Issue, error) {
	i, _, err := a.client(ctx).GetIssue(a.owner, a.name, int64(number))
	return issueOf(i), wire.ReadError(err)
}

func (a api) Issues(ctx context.Context, f forge.Filter) ([]forge.Issue, error) {
	return list(f.Limit, func(i *sdk.Issue) int64 { return orZero(i).ID }, func(page sdk.ListOptions) ([]*sdk.Issue, *sdk.Response, error) {
		return a.client(ctx).ListRepoIssues(a.owner, a.name, sdk.ListIssueOption{
			ListOptions: page, State: stateFor(f), Type: sdk.IssueTypeIssue, CreatedBy: f.Author,
		})
	}, func(i *sdk.Issue) (forge.Issue, bool) { return issueOf(i), true })
}

func (a api) Comments(ctx context.Context, number int) ([]forge.Comment, error) {
	if _, err := a.Issue(ctx, number); err != nil { // Gitea answers 500 for the comments of a missing issue.
		return nil, err
	}
	return list(0, func(c *sdk.Comment) int64 { return orZero(c).ID }, func(page sdk.ListOptions) ([]*sdk.Comment, *sdk.Response, error) {
		return a.client(ctx).ListIssueComments(a.owner, a.name, int64(number), sdk.ListIssueCommentOptions{ListOptions: page})
	}, func(c *sdk.Comment) (forge.Comment, bool) { return commentOf(c), true })
}

func (a api) CreateIssue(ctx context.Context, title, body string) (forge.Issue, error) {
	i, _, err := a.client(ctx).CreateIssue(a.owner, a.name, sdk.CreateIssueOption{Title: title, Body: body})
	return issueOf(i), wire.WriteError(err)
}

func (a api) EditIssue(ctx context.Context, number int, e forge.Edit) (forge.Issue, error) {
	i, _, err := a.client(ctx).EditIssue(a.owner, a.name, int64(number), sdk.EditIssueOption{Title: e.Title, Body: e.Body, State: stateAfter(e)})
	return issueOf(i), wire.WriteError(err)
}

func (a api) CreateComment(ctx context.Context, number int, body string) (forge.Comment, error) {
	c, _, err := a.client(ctx).CreateIssueComment(a.owner, a.name, int64(number), sdk.CreateIssueCommentOption{Body: body})
	return commentOf(c), wire.WriteError(err)
}
