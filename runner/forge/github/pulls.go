package github

import (
	"context"
	"strings"

	sdk "github.com/google/go-github/v93/github"

	"github.com/loop/loop/runner/forge"
	"github.com/loop/loop/runner/forge/internal/wire"
)

func pullOf(p *sdk.PullRequest) forge.Pull {
	state := forge.State(p.GetState())
	if !p.GetMergedAt().IsZero() { // A list's items have no field "merged".
		state = forge.Merged
	}
	return forge.Pull{
		Issue: forge.Issue{
			Number: p.GetNumber(), Title: p.GetTitle(), State: state, Author: p.GetUser().GetLogin(),
			Labels: namesOf(p.GetLabels()), URL: p.GetHTMLURL(), Body: p.GetBody(),
		},
		Head: p.GetHead().GetRef(), Base: p.GetBase().GetRef(), Commit: p.GetHead().GetSHA(),
		Fork: p.GetHead().GetRepo().GetID() != p.GetBase().GetRepo().GetID(),
	}
}

func reviewOf(r *sdk.PullRequestReview) forge.Review {
	verdict := forge.Remark
	switch r.GetState() {
	case "APPROVED":
		verdict = forge.Approve
	case "CHANGES_REQUESTED":
		verdict = forge.RequestChanges
	case "DISMISSED":
		verdict = forge.Dismissed
	}
	return forge.Review{
		Comment: forge.Comment{ID: r.GetID(), Author: r.GetUser().GetLogin(), URL: r.GetHTMLURL(), Body: r.GetBody()},
		Verdict: verdict, Commit: r.GetCommitID(),
	}
}

func (a api) Pull(ctx context.Context, number int) (forge.Pull, error) {
	p, _, err := a.sdk.PullRequests.Get(ctx, a.owner, a.name, number)
	return pullOf(p), wire.ReadError(err)
}

func (a api) Pulls(ctx context.Context, f forge.Filter) ([]forge.Pull, error) {
	o := sdk.PullRequestListOptions{State: stateFor(f)}
	if f.Head != "" {
		r, err := a.Repository(ctx) // The repository may have moved to another owner.
		if err != nil {
			return nil, err
		}
		owner, _, _ := strings.Cut(r.Name, "/")
		o.Head = owner + ":" + f.Head
	}
	return list(f.Limit, func(page sdk.ListOptions) ([]*sdk.PullRequest, *sdk.Response, error) {
		o.ListOptions = page
		return a.sdk.PullRequests.List(ctx, a.owner, a.name, &o)
	}, func(found *sdk.PullRequest) (forge.Pull, bool) {
		p := pullOf(found)
		return p, f.Head == "" || p.Head == f.Head && !p.Fork
	})
}

func (a api) Reviews(ctx context.Context, number int) ([]forge.Review, error) {
	return a.reviews(ctx, number, false)
}

// reviews lists the submitted reviews, or the pending one, which GitHub shows only to its author.
func (a api) reviews(ctx context.Context, number int, pending bool) ([]forge.Review, error) {
	return list(0, func(page sdk.ListOptions) ([]*sdk.PullRequestReview, *sdk.Response, error) {
		return a.sdk.PullRequests.ListReviews(ctx, a.owner, a.name, number, &page)
	}, func(r *sdk.PullRequestReview) (forge.Review, bool) {
		return reviewOf(r), (r.GetState() == "PENDING") == pending
	})
}

func (a api) CreatePull(ctx context.Context, n forge.NewPull) (forge.Pull, error) {
	request := sdk.CreatePullRequest{Title: &n.Title, Body: &n.Body, Head: n.Head, Base: n.Base}
	p, _, err := a.sdk.PullRequests.Create(ctx, a.owner, a.name, request)
	return pullOf(p), wire.WriteError(err)
}

func (a api) EditPull(ctx context.Context, number int, e forge.Edit) (forge.Pull, error) {
	request := &sdk.PullRequest{Title: optional(e.Title), Body: e.Body, State: optional(e.State)}
	p, _, err := a.sdk.PullRequests.Edit(ctx, a.owner, a.name, number, request)
	return pullOf(p), wire.WriteError(err)
}

func (a api) CreateReview(ctx context.Context, number int, n forge.NewReview) (forge.Review, error) {
	drafts, err := a.reviews(ctx, number, true)
	if err != nil {
		return forge.Review{}, err
	}
	if len(drafts) > 0 {
		return forge.Review{}, wire.PendingReviewError(number)
	}
	request := &sdk.PullRequestReviewRequest{CommitID: &n.Commit, Body: &n.Body, Event: new(strings.ToUpper(string(n.Verdict)))}
	for _, note := range n.Notes {
		comment := &sdk.DraftReviewComment{Path: &note.Path, Line: &note.Line, Side: new("RIGHT"), Body: &note.Body}
		request.Comments = append(request.Comments, comment)
	}
	r, _, err := a.sdk.PullRequests.CreateReview(ctx, a.owner, a.name, number, request)
	return reviewOf(r), wire.WriteError(err)
}

func (a api) Merge(ctx context.Context, number int, head string, m forge.Method) error {
	result, _, err := a.sdk.PullRequests.Merge(ctx, a.owner, a.name, number, "", &sdk.PullRequestOptions{SHA: head, MergeMethod: string(m)})
	if err == nil && !result.GetMerged() {
		return &forge.Error{Code: forge.Unknown, Message: "GitHub does not say that it has merged"}
	}
	return wire.WriteError(err)
}
