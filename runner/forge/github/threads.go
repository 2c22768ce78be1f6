package github

import (
	"cmp"
	"context"
	"fmt"
	"net/http"

	"github.com/loop/loop/runner/forge"
	"github.com/loop/loop/runner/forge/internal/wire"
)

// Only GraphQL tells whether a thread is resolved.
const (
	commentFields = `pageInfo { hasNextPage endCursor } nodes { fullDatabaseId url body state pullRequestReview { state } author { __typename login } }`
	threadsQuery  = `query($owner: String!, $name: String!, $number: Int!, $after: String) {
  repository(owner: $owner, name: $name) { pullRequest(number: $number) { reviewThreads(first: 50, after: $after) {
    pageInfo { hasNextPage endCursor }
    nodes { id isResolved path line originalLine comments(first: 50) { ` + commentFields + ` } }
  } } }
}`
	repliesQuery = `query($thread: ID!, $after: String) {
  node(id: $thread) { ... on PullRequestReviewThread { comments(first: 100, after: $after) { ` + commentFields + ` } } }
}`
)

type connection[T any] struct {
	PageInfo struct {
		HasNextPage bool
		EndCursor   *string
	}
	Nodes []T
}

type thread struct {
	ID, Path           string
	IsResolved         bool
	Line, OriginalLine int
	Comments           connection[reply]
}

type reply struct {
	ID                int64 `json:"fullDatabaseId,string"`
	URL, Body, State  string
	PullRequestReview struct{ State string }
	Author            struct {
		Type  string `json:"__typename"`
		Login string
	}
}

func (a api) Threads(ctx context.Context, number int) ([]forge.Thread, error) {
	var after *string
	found, err := wire.Pages(0, func(int) ([]thread, bool, error) {
		var data struct {
			Repository struct {
				PullRequest struct{ ReviewThreads connection[thread] }
			}
		}
		err := a.query(ctx, threadsQuery, map[string]any{"owner": a.owner, "name": a.name, "number": number, "after": after}, &data)
		page := data.Repository.PullRequest.ReviewThreads
		after = page.PageInfo.EndCursor
		return page.Nodes, page.PageInfo.HasNextPage, err
	}, func(t thread) (thread, bool) { return t, true })
	var threads []forge.Thread
	for _, t := range found {
		comments, err := a.replies(ctx, t)
		if err != nil {
			return nil, err
		}
		if len(comments) > 0 {
			threads = append(threads, forge.Thread{Path: t.Path, Line: cmp.Or(t.Line, t.OriginalLine), Resolved: t.IsResolved, Comments: comments})
		}
	}
	return threads, err
}

func (a api) replies(ctx context.Context, t thread) ([]forge.Comment, error) {
	return wire.Pages(0, func(page int) (_ []reply, _ bool, err error) {
		if page > 1 {
			var data struct{ Node thread }
			err = a.query(ctx, repliesQuery, map[string]any{"thread": t.ID, "after": t.Comments.PageInfo.EndCursor}, &data)
			t.Comments = data.Node.Comments
		}
		return t.Comments.Nodes, t.Comments.PageInfo.HasNextPage, err
	}, func(r reply) (forge.Comment, bool) {
		if r.Author.Type == "Bot" { // REST adds this suffix too. Without it, an app could pass for the user of its name.
			r.Author.Login += "[bot]"
		}
		approving := r.PullRequestReview.State == "APPROVED"
		return forge.Comment{ID: r.ID, Author: r.Author.Login, URL: r.URL, Body: r.Body, Approving: approving}, r.State != "PENDING"
	})
}

// query asks GraphQL, whose refusals come with the status 200.
func (a api) query(ctx context.Context, query string, variables map[string]any, data any) error {
	request, err := a.sdk.NewRequest(wire.Query(ctx), http.MethodPost, a.graphQL, map[string]any{"query": query, "variables": variables})
	if err != nil {
		return wire.ReadError(err)
	}
	body := struct {
		Data   any
		Errors []struct{ Type, Message string }
	}{Data: data}
	answer, err := a.sdk.Do(request, &body)
	if err != nil || len(body.Errors) == 0 {
		return wire.ReadError(err)
	}
	fault := &forge.Error{Code: forge.Failed, Message: fmt.Sprintf("%s answers: %.500s", request.URL.Host, body.Errors[0].Message)}
	switch body.Errors[0].Type {
	case "RATE_LIMITED", "RATE_LIMIT":
		return wire.RateLimitError(request.URL.Host, answer.Header)
	case "NOT_FOUND":
		fault.Code = forge.NotFound
	case "FORBIDDEN", "INSUFFICIENT_SCOPES":
		fault.Code = forge.Denied
	}
	return fault
}
