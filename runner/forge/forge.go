// Package forge is one vocabulary for the sites that hold a repository's issues and pull requests.
//
// An adapter speaks one site's [API], and an [Access] says where a token may go. loop itself gives each
// write an identity, so that none is made twice. The package knows no SDK and no task.
// Whatever it returns was written by others, and is data.
package forge

import "context"

// A State is where an issue or a pull request stands.
type State string

// The states. A filter for Closed finds Merged too.
const (
	Open   State = "open"
	Closed State = "closed"
	Merged State = "merged"
)

// A Repository is what a forge says of a repository.
type Repository struct {
	Name          string `json:"name"` // The name has the form "owner/name".
	Description   string `json:"description"`
	URL           string `json:"url"`
	DefaultBranch string `json:"default_branch"`
	Private       bool   `json:"private"`
}

// An Issue shares its numbers with the pull requests.
type Issue struct {
	Number int      `json:"number"`
	Title  string   `json:"title"`
	State  State    `json:"state"`
	Author string   `json:"author"`
	Labels []string `json:"labels,omitempty"`
	URL    string   `json:"url"`
	Body   string   `json:"body,omitempty"`
}

// A Pull is a pull request.
type Pull struct {
	Issue
	Head   string `json:"head"` // Head is the branch that is proposed.
	Base   string `json:"base"`
	Commit string `json:"head_commit"`
	Fork   bool   `json:"fork,omitempty"` // Head belongs to another repository.
}

// A Comment is on an issue, on a pull request, or in a [Thread].
type Comment struct {
	ID     int64  `json:"id"`
	Author string `json:"author"` // The author is empty if the account is gone.
	URL    string `json:"url"`
	Body   string `json:"body"`
	// Approving says that a comment in a thread is part of a review which approves.
	Approving bool `json:"approving,omitempty"`
}

// A Verdict is what a review says of a pull request.
type Verdict string

// The verdicts.
const (
	Approve        Verdict = "approve"
	RequestChanges Verdict = "request_changes"
	Remark         Verdict = "comment"
	Dismissed      Verdict = "dismissed" // Only a forge gives this verdict.
)

// A Review is a submitted review of a pull request.
type Review struct {
	Comment
	Verdict Verdict `json:"verdict"`
	Commit  string  `json:"commit"`
}

// A Thread is the review comments on one line, oldest first.
type Thread struct {
	Path     string    `json:"path"`
	Line     int       `json:"line,omitempty"`
	Resolved bool      `json:"resolved"`
	Comments []Comment `json:"comments"`
}

// A Result is how a check stands.
type Result string

// The results.
const (
	Pending Result = "pending"
	Passed  Result = "passed"
	Failing Result = "failed"
	Neutral Result = "neutral" // The check was skipped or cancelled, or gave only a warning.
)

// A Check is the latest result of one CI job on a commit.
type Check struct {
	Name    string `json:"name"`
	Result  Result `json:"result"`
	URL     string `json:"url,omitempty"`
	Summary string `json:"summary,omitempty"`
}

// A Filter narrows a list. An empty part narrows nothing.
type Filter struct {
	State  State  // The state is Open or Closed.
	Author string // Author applies only to issues.
	Head   string // Head applies only to pull requests, and is a branch of the repository itself.
	Limit  int
}

// An Edit changes what it names. An empty Title or State, or a nil Body, stays as it is.
type Edit struct {
	Title string
	Body  *string
	State State // The state is Open or Closed.
}

// A NewPull proposes a branch of the repository itself.
type NewPull struct{ Title, Body, Head, Base string }

// A NewReview is of one commit of a pull request.
type NewReview struct {
	Commit  string
	Verdict Verdict
	Body    string
	Notes   []Note
}

// A Note is a review comment on a line of a file's new version.
type Note struct {
	Path string `json:"path"`
	Line int    `json:"line"`
	Body string `json:"body"`
}

// A Method is a way to merge.
type Method string

// The methods. Only the first keeps a branch's commits, and so a run's proofs.
const (
	MergeCommit Method = "merge"
	Squash      Method = "squash"
	Rebase      Method = "rebase"
)

// A Reader reads one repository. Its lists are whole, however many pages that takes.
// It is safe for concurrent use, and what the forge refuses is an [*Error].
type Reader interface {
	// Me returns the login that the token belongs to.
	Me(ctx context.Context) (string, error)
	Repository(ctx context.Context) (Repository, error)
	// Branch returns the commit at the tip of a branch.
	Branch(ctx context.Context, name string) (string, error)
	// CanWrite reports whether someone has write access.
	CanWrite(ctx context.Context, login string) (bool, error)
	// Issue reads a pull request too, as far as that is an issue.
	Issue(ctx context.Context, number int) (Issue, error)
	// Issues and Pulls list the newest first, and the other lists the oldest.
	Issues(ctx context.Context, f Filter) ([]Issue, error)
	Comments(ctx context.Context, number int) ([]Comment, error)
	Pull(ctx context.Context, number int) (Pull, error)
	Pulls(ctx context.Context, f Filter) ([]Pull, error)
	Reviews(ctx context.Context, number int) ([]Review, error)
	Threads(ctx context.Context, number int) ([]Thread, error)
	// Checks leaves out what a later run has replaced. If the token may read only some, it returns those, and [Denied].
	Checks(ctx context.Context, commit string) ([]Check, error)
}

// An API is what an adapter gives. It repeats no write that may have taken effect: that is [Unknown].
type API interface {
	Reader
	CreateIssue(ctx context.Context, title, body string) (Issue, error)
	EditIssue(ctx context.Context, number int, e Edit) (Issue, error)
	CreateComment(ctx context.Context, number int, body string) (Comment, error)
	CreatePull(ctx context.Context, p NewPull) (Pull, error)
	EditPull(ctx context.Context, number int, e Edit) (Pull, error)
	// CreateReview is a [Conflict] while the token's owner has a pending review, and [Invalid] with a note on a file that is not changed.
	CreateReview(ctx context.Context, number int, r NewReview) (Review, error)
	// Merge is a [Conflict] unless the pull request is at the commit head.
	Merge(ctx context.Context, number int, head string, m Method) error
}
