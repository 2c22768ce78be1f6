package github

import (
	"context"

	sdk "github.com/google/go-github/v93/github"

	"github.com/loop/loop/runner/forge"
	"github.com/loop/loop/runner/forge/internal/wire"
)

func issueOf(i *sdk.Issue) forge.Issue {
	return forge.Issue{
		Number: i.GetNumber(), Title: i.GetTitle(), State: forge.State(i.GetState()), Author: i.GetUser().GetLogin(),
		Labels: namesOf(i.GetLabels()), URL: i.GetHTMLURL(), Body: i.GetBody(),
	}
}

func namesOf(labels []*sdk.Label) (names []string) {
	for _, l := range labels {
		names = append(names, l.GetName())
	}
	return names
}

func commentOf(c *sdk.IssueComment) forge.Comment {
	return forge.Comment{ID: c.GetID(), Author: c.GetUser().GetLogin(), URL: c.GetHTMLURL(), Body: c.GetBody()}
}

// optional returns nil for an empty text, which a request then leaves out.
func optional[T ~string](text T) *string {
	if text == "" {
		return nil
	}
	return new(string(text))
}

func stateFor(f forge.Filter) string {
	if f.State == "" {
		return "all"
	}
	return string(f.State)
}

func (a api) Issue(ctx context.Context, number int) (forge.Issue, error) {
	i, _, err := a.sdk.Issues.Get(ctx, a.owner, a.name, number)
	return issueOf(i), wire.ReadError(err)
}

func (a api) Issues(ctx context.Context, f forge.Filter) ([]forge.Issue, error) {
	o := &sdk.IssueListByRepoOptions{State: stateFor(f), Creator: f.Author}
	return list(f.Limit, func(page sdk.ListOptions) ([]*sdk.Issue, *sdk.Response, error) {
		o.ListOptions = page
		issues, answer, err := a.sdk.Issues.ListByRepo(ctx, a.owner, a.name, o)
		if err == nil {
			o.After = answer.After // A long list of issues is paged by a cursor.
		}
		return issues, answer, err
	}, func(i *sdk.Issue) (forge.Issue, bool) { return issueOf(i), i.GetPullRequestLinks() == nil })
}

func (a api) Comments(ctx context.Context, number int) ([]forge.Comment, error) {
	return list(0, func(page sdk.ListOptions) ([]*sdk.IssueComment, *sdk.Response, error) {
		return a.sdk.Issues.ListComments(ctx, a.owner, a.name, number, &sdk.IssueListCommentsOptions{ListOptions: page})
	}, func(c *sdk.IssueComment) (forge.Comment, bool) { return commentOf(c), true })
}

func (a api) CreateIssue(ctx context.Context, title, body string) (forge.Issue, error) {
	i, _, err := a.sdk.Issues.Create(ctx, a.owner, a.name, sdk.CreateIssueRequest{Title: title, Body: &body})
	return issueOf(i), wire.WriteError(err)
}

func (a api) EditIssue(ctx context.Context, number int, e forge.Edit) (forge.Issue, error) {
	request := sdk.UpdateIssueRequest{Title: optional(e.Title), Body: e.Body, State: optional(e.State)}
	i, _, err := a.sdk.Issues.Update(ctx, a.owner, a.name, number, request)
	return issueOf(i), wire.WriteError(err)
}

func (a api) CreateComment(ctx context.Context, number int, body string) (forge.Comment, error) {
	c, _, err := a.sdk.Issues.CreateComment(ctx, a.owner, a.name, number, sdk.IssueCommentRequest{Body: body})
	return commentOf(c), wire.WriteError(err)
}
