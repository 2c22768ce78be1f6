package gitea

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	sdk "code.gitea.io/sdk/gitea"

	"github.com/loop/loop/runner/forge"
	"github.com/loop/loop/runner/forge/internal/wire"
)

func pullOf(found *sdk.PullRequest) forge.Pull {
	p := orZero(found)
	head := orZero(p.Head)
	base := orZero(p.Base)
	state := forge.State(p.State)
	if p.HasMerged {
		state = forge.Merged
	}
	return forge.Pull{
		Issue: forge.Issue{
			Number: int(p.Index), Title: p.Title, State: state, Author: loginOf(p.Poster),
			Labels: namesOf(p.Labels), URL: p.HTMLURL, Body: p.Body,
		},
		Head: head.Name, Base: base.Name, Commit: head.Sha, Fork: head.RepoID != base.RepoID,
	}
}

func reviewOf(found *sdk.PullReview) forge.Review {
	r := orZero(found)
	verdict := forge.Remark
	switch {
	case r.Dismissed:
		verdict = forge.Dismissed
	case r.State == sdk.ReviewStateApproved:
		verdict = forge.Approve
	case r.State == sdk.ReviewStateRequestChanges:
		verdict = forge.RequestChanges
	}
	return forge.Review{
		Comment: forge.Comment{ID: r.ID, Author: loginOf(r.Reviewer), URL: r.HTMLURL, Body: r.Body},
		Verdict: verdict, Commit: r.CommitID,
	}
}

func (a api) Pull(ctx context.Context, number int) (forge.Pull, error) {
	p, _, err := a.client(ctx).GetPullRequest(a.owner, a.name, int64(number))
	return pullOf(p), wire.ReadError(err)
}

func (a api) Pulls(ctx context.Context, f forge.Filter) ([]forge.Pull, error) {
	id := func(p *sdk.PullRequest) int64 { return orZero(p).ID }
	return list(f.Limit, id, func(page sdk.ListOptions) ([]*sdk.PullRequest, *sdk.Response, error) {
		return a.client(ctx).ListRepoPullRequests(a.owner, a.name, sdk.ListPullRequestsOptions{ListOptions: page, State: stateFor(f)})
	}, func(found *sdk.PullRequest) (forge.Pull, bool) {
		p := pullOf(found)
		return p, f.Head == "" || p.Head == f.Head && !p.Fork
	})
}

func listReviews[T any](ctx context.Context, a api, number int, take func(*sdk.PullReview) (T, bool)) ([]T, error) {
	return list(0, func(r *sdk.PullReview) int64 { return orZero(r).ID }, func(page sdk.ListOptions) ([]*sdk.PullReview, *sdk.Response, error) {
		return a.client(ctx).ListPullReviews(a.owner, a.name, int64(number), sdk.ListPullReviewsOptions{ListOptions: page})
	}, take)
}

// submitted leaves out drafts, and requests for a review, which Gitea lists as reviews.
func submitted[T any](ctx context.Context, a api, number int, as func(*sdk.PullReview) T) ([]T, error) {
	return listReviews(ctx, a, number, func(r *sdk.PullReview) (T, bool) {
		return as(r), r != nil && r.State != sdk.ReviewStatePending && r.State != sdk.ReviewStateRequestReview
	})
}

func (a api) Reviews(ctx context.Context, number int) ([]forge.Review, error) {
	return submitted(ctx, a, number, reviewOf)
}

// Threads gathers comments by their line, as Gitea's pages do. Only the first comment of a thread is marked as resolved.
func (a api) Threads(ctx context.Context, number int) ([]forge.Thread, error) {
	reviews, err := submitted(ctx, a, number, orZero)
	var comments []sdk.PullReviewComment
	approving := map[int64]bool{} // The keys are the ids of comments.
	for _, r := range reviews {
		if r.CodeCommentsCount == 0 {
			continue
		}
		found, _, err := a.client(ctx).ListPullReviewComments(a.owner, a.name, int64(number), r.ID)
		if err != nil {
			return nil, wire.ReadError(err)
		}
		for _, c := range found {
			comments = append(comments, orZero(c))
			approving[orZero(c).ID] = r.State == sdk.ReviewStateApproved
		}
	}
	slices.SortFunc(comments, func(a, b sdk.PullReviewComment) int { return cmp.Compare(a.ID, b.ID) })
	type place struct {
		path          string
		line, oldLine uint64
	}
	var threads []forge.Thread
	latest := map[place]int{}
	for _, c := range comments {
		at := place{c.Path, c.LineNum, c.OldLineNum}
		// What is said on a resolved line may be of new code there, and must not be lost with the old thread.
		if i, found := latest[at]; !found || threads[i].Resolved && !sameCode(comments, threads[i], c) {
			latest[at] = len(threads)
			threads = append(threads, forge.Thread{Path: c.Path, Line: int(cmp.Or(c.LineNum, c.OldLineNum)), Resolved: c.Resolver != nil})
		}
		t := &threads[latest[at]]
		t.Comments = append(t.Comments, forge.Comment{
			ID: c.ID, Author: loginOf(c.Reviewer), URL: c.HTMLURL, Body: c.Body, Approving: approving[c.ID],
		})
	}
	return threads, err
}

// sameCode reports whether a comment is on the version of the line that began a thread.
func sameCode(all []sdk.PullReviewComment, t forge.Thread, c sdk.PullReviewComment) bool {
	return slices.ContainsFunc(all, func(first sdk.PullReviewComment) bool {
		return first.ID == t.Comments[0].ID && first.CommitID == c.CommitID
	})
}

func (a api) CreatePull(ctx context.Context, n forge.NewPull) (forge.Pull, error) {
	request := sdk.CreatePullRequestOption{Title: n.Title, Body: n.Body, Head: n.Head, Base: n.Base}
	p, _, err := a.client(ctx).CreatePullRequest(a.owner, a.name, request)
	return pullOf(p), wire.WriteError(err)
}

func (a api) EditPull(ctx context.Context, number int, e forge.Edit) (forge.Pull, error) {
	request := sdk.EditPullRequestOption{Title: e.Title, Body: e.Body, State: stateAfter(e)}
	p, _, err := a.client(ctx).EditPullRequest(a.owner, a.name, int64(number), request)
	return pullOf(p), wire.WriteError(err)
}

// checkNoDraft keeps a pending review private. Gitea adds a new review's notes to that, and then submits all of it.
func (a api) checkNoDraft(ctx context.Context, number int) error {
	drafters, err := listReviews(ctx, a, number, func(r *sdk.PullReview) (string, bool) {
		return loginOf(orZero(r).Reviewer), orZero(r).State == sdk.ReviewStatePending
	})
	if len(drafters) == 0 {
		return err
	}
	me, err := a.Me(ctx) // An administrator sees everyone's drafts.
	if err == nil && slices.Contains(drafters, me) {
		return wire.PendingReviewError(number)
	}
	return err
}

// checkPaths refuses a note on a file that is not changed, which Gitea would take.
func (a api) checkPaths(ctx context.Context, number int, notes []forge.Note) error {
	if len(notes) == 0 {
		return nil
	}
	path := func(f *sdk.ChangedFile) string { return orZero(f).Filename }
	changed, err := list(0, path, func(page sdk.ListOptions) ([]*sdk.ChangedFile, *sdk.Response, error) {
		return a.client(ctx).ListPullRequestFiles(a.owner, a.name, int64(number), sdk.ListPullRequestFilesOptions{ListOptions: page})
	}, func(f *sdk.ChangedFile) (string, bool) { return path(f), true })
	if i := slices.IndexFunc(notes, func(n forge.Note) bool { return !slices.Contains(changed, n.Path) }); i >= 0 && err == nil {
		message := fmt.Sprintf("pull request %d does not change %.200q; say that in the review's text", number, notes[i].Path)
		return &forge.Error{Code: forge.Invalid, Message: message}
	}
	return err
}

func (a api) CreateReview(ctx context.Context, number int, n forge.NewReview) (forge.Review, error) {
	if err := a.checkPaths(ctx, number, n.Notes); err != nil {
		return forge.Review{}, err
	}
	if err := a.checkNoDraft(ctx, number); err != nil {
		return forge.Review{}, err
	}
	states := map[forge.Verdict]sdk.ReviewStateType{
		forge.Approve: sdk.ReviewStateApproved, forge.RequestChanges: sdk.ReviewStateRequestChanges, forge.Remark: sdk.ReviewStateComment,
	}
	request := sdk.CreatePullReviewOptions{State: states[n.Verdict], Body: n.Body, CommitID: n.Commit}
	for _, note := range n.Notes {
		request.Comments = append(request.Comments, sdk.CreatePullReviewComment{Path: note.Path, Body: note.Body, NewLineNum: int64(note.Line)})
	}
	r, _, err := a.client(ctx).CreatePullReview(a.owner, a.name, int64(number), request)
	return reviewOf(r), wire.WriteError(err)
}

// Merge waits a little while Gitea works out whether it can, which it does after every push.
func (a api) Merge(ctx context.Context, number int, head string, m forge.Method) error {
	const maxTries = 10
	request := sdk.MergePullRequestOption{Style: sdk.MergeStyle(m), HeadCommitId: head}
	for try := 1; ; try++ {
		merged, _, err := a.client(ctx).MergePullRequest(a.owner, a.name, int64(number), request)
		if err == nil && !merged {
			return &forge.Error{Code: forge.Unknown, Message: "Gitea does not say that it has merged"}
		}
		// Only Gitea's own words tell this conflict from the others.
		stillChecking := forge.CodeOf(err) == forge.Conflict && strings.Contains(err.Error(), "try again later")
		if !stillChecking || try == maxTries {
			return wire.WriteError(err)
		}
		if slept := wire.Sleep(ctx, time.Duration(try)*200*time.Millisecond); !slept {
			return wire.WriteError(err)
		}
	}
}
