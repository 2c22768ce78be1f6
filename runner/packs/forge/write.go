package forge

import (
	"cmp"
	"context"

	"github.com/loop/loop/runner/forge"
	"github.com/loop/loop/runner/internal/forgeclient"
	"github.com/loop/loop/runner/tool"
)

func (s *connector) writers() []tool.Tool {
	const safe = " Repeating the call unchanged does nothing twice."
	return []tool.Tool{
		define(s, writing, "open_issue", "Open an issue."+safe, createIssue),
		define(s, writing, "edit_issue", "Change an issue's title, text or state.", editIssue),
		define(s, writing, "comment", "Comment on an issue or a pull request."+safe, comment),
		define(s, writing, "open_pull", "Open a pull request for a branch that is pushed, unless it has an open one.", createPull),
		define(s, writing, "edit_pull", "Change a pull request's title, text or state.", editPull),
		define(s, reviewing, "review", "Review a pull request, if it is still at the commit that you read."+safe, review),
		define(s, merging, "merge", "Merge a pull request, if it is still at the commit that you read. It cannot be undone.", merge),
	}
}

// keyArg is the argument of every write that is known by what it says. The call's own id would
// not do for that: a model that tries again makes a new call.
type keyArg struct {
	Key string `json:"key,omitempty" jsonschema:"any new word, only to post again what was posted before"`
}

type createIssueArgs struct {
	keyArg
	Title string `json:"title"`
	Body  string `json:"body,omitempty"`
}

func createIssue(ctx context.Context, c *forgeclient.Client, a createIssueArgs) (string, error) {
	i, made, err := c.CreateIssue(ctx, a.Key, a.Title, a.Body)
	return writeResult(i.URL, i.Number, made, err)
}

type editArgs struct {
	numberArg
	Title string      `json:"title,omitempty"`
	Body  *string     `json:"body,omitempty" jsonschema:"replaces all of the text"`
	State forge.State `json:"state,omitempty" enum:"open,closed"`
}

func (a editArgs) edit() forge.Edit { return forge.Edit{Title: a.Title, Body: a.Body, State: a.State} }

func editIssue(ctx context.Context, c *forgeclient.Client, a editArgs) (string, error) {
	i, made, err := c.EditIssue(ctx, a.Number, a.edit())
	return writeResult(i.URL, a.Number, made, err)
}

func editPull(ctx context.Context, c *forgeclient.Client, a editArgs) (string, error) {
	p, made, err := c.EditPull(ctx, a.Number, a.edit())
	return writeResult(p.URL, a.Number, made, err)
}

type commentArgs struct {
	numberArg
	keyArg
	Body string `json:"body"`
}

func comment(ctx context.Context, c *forgeclient.Client, a commentArgs) (string, error) {
	posted, made, err := c.CreateComment(ctx, a.Key, a.Number, a.Body)
	return writeResult(posted.URL, a.Number, made, err)
}

type createPullArgs struct {
	Title string `json:"title"`
	Body  string `json:"body,omitempty"`
	Head  string `json:"head" jsonschema:"the branch to propose"`
	Base  string `json:"base,omitempty" jsonschema:"the repository's default branch if left out"`
}

func createPull(ctx context.Context, c *forgeclient.Client, a createPullArgs) (string, error) {
	if a.Base == "" {
		r, err := c.Repository(ctx)
		if err != nil {
			return "", err
		}
		a.Base = r.DefaultBranch
	}
	p, made, err := c.CreatePull(ctx, forge.NewPull(a))
	return writeResult(p.URL, p.Number, made, err)
}

// headArg is the argument of every write that holds for one commit alone.
type headArg struct {
	Head string `json:"expected_head" jsonschema:"all 40 digits of the head_commit that you read"`
}

type reviewArgs struct {
	numberArg
	headArg
	keyArg
	Verdict forge.Verdict `json:"verdict" enum:"approve,request_changes,comment"`
	Body    string        `json:"body,omitempty"`
	Notes   []forge.Note  `json:"notes,omitempty" jsonschema:"comments on lines of the diff, by their numbers in the new version"`
}

func review(ctx context.Context, c *forgeclient.Client, a reviewArgs) (string, error) {
	r, made, err := c.CreateReview(ctx, a.Key, a.Number, forge.NewReview{Commit: a.Head, Verdict: a.Verdict, Body: a.Body, Notes: a.Notes})
	return writeResult(r.URL, a.Number, made, err)
}

type mergeArgs struct {
	numberArg
	headArg
	Method forge.Method `json:"method,omitempty" enum:"merge,squash,rebase" jsonschema:"merge if left out; the others drop the proofs of a loop/ branch"`
}

func merge(ctx context.Context, c *forgeclient.Client, a mergeArgs) (string, error) {
	p, made, err := c.Merge(ctx, a.Number, a.Head, cmp.Or(a.Method, forge.MergeCommit))
	return writeResult(p.URL, a.Number, made, err)
}
