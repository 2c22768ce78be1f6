// Package forgeclient is how loop uses a forge: it gives each write an identity, and sends a token only where it may go.
//
// It knows no SDK and no task.
package forgeclient

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/loop/loop/runner/forge"
)

// MaxBody is how many bytes a description or a comment may have, on any forge.
const MaxBody = 65000

// A Client reads a repository, and writes to it at most once.
//
// A write is known by what it says. If the token's owner has made the same one before, that comes back, and
// made is false. A key tells apart writes that say the same. When a reply is lost the client looks whether
// the write is there, and if it is not, the outcome is [forge.Unknown]. It is safe for concurrent use.
type Client struct {
	forge.Reader
	// Address and Variable, which holds the token, are set only if the client was made from a [forge.Access].
	Address  forge.Address
	Variable string

	api       forge.API
	reviewers []string
	writers   sync.Map      // The map says for each login whether it has write access.
	writeLock chan struct{} // This lock allows one write at a time, and guards the fields below.
	me        string
	uncertain map[marker]time.Time // The outcome of these writes has been unknown since the given time.
}

// New returns a client that goes through an adapter.
func New(api forge.API) *Client {
	return &Client{Reader: api, api: api, writeLock: make(chan struct{}, 1), uncertain: map[marker]time.Time{}}
}

// Trusts reports whether what someone says may steer an agent: they have write access, or the settings name them as a reviewer.
func (c *Client) Trusts(ctx context.Context, login string) (bool, error) {
	if login == "" {
		return false, nil
	}
	if slices.ContainsFunc(c.reviewers, func(name string) bool { return strings.EqualFold(name, login) }) {
		return true, nil
	}
	if known, asked := c.writers.Load(login); asked {
		return known == true, nil
	}
	can, err := c.CanWrite(ctx, login)
	if err == nil {
		c.writers.Store(login, can)
	}
	return can && err == nil, err
}

const (
	inFlight      = 2 * time.Minute // A forge may work this long on a request that it never answered.
	recentIssues  = 300             // A marker is looked for in this many issues of the token's owner.
	maxTitleChars = 255
)

// writeOnce sends a write unless find finds it.
func writeOnce[T any](
	ctx context.Context, c *Client, id marker, find func() (T, bool, error), send func() (T, error),
) (result T, made bool, err error) {
	select {
	case c.writeLock <- struct{}{}:
		defer func() { <-c.writeLock }()
	case <-ctx.Done():
		return result, false, context.Cause(ctx)
	}
	result, found, err := find()
	since, doubted := c.uncertain[id]
	switch {
	case found:
		delete(c.uncertain, id)
		return result, false, nil
	case doubted && (err != nil || time.Since(since) < inFlight):
		return result, false, errorf(forge.Unknown, "the same write got no answer before, and may still take effect; try again in %.0f minutes",
			inFlight.Minutes())
	case err != nil:
		return result, false, err
	}
	result, err = send()
	if forge.CodeOf(err) != forge.Unknown {
		delete(c.uncertain, id)
		return result, err == nil, err
	}
	result, found, _ = find()
	if found {
		return result, true, nil
	}
	c.uncertain[id] = time.Now()
	return result, false, errorf(forge.Unknown, "%v; it is not known whether that took effect. Repeating it unchanged is safe", err)
}

// findMarked returns a find function for [writeOnce], which looks in a list for a marker of the token's owner.
// It checks the author because anyone could write the same marker.
func findMarked[T any](
	ctx context.Context, c *Client, id marker, list func() ([]T, error), said func(T) (author, body string),
) func() (T, bool, error) {
	return func() (none T, _ bool, err error) {
		if c.me == "" {
			c.me, err = c.Me(ctx)
			if err != nil {
				return none, false, err
			}
		}
		all, err := list()
		for _, item := range all {
			if author, body := said(item); author != "" && strings.EqualFold(author, c.me) && markerOf(body) == id {
				return item, true, nil
			}
		}
		return none, false, err
	}
}

// CreateIssue opens an issue.
func (c *Client) CreateIssue(ctx context.Context, key, title, body string) (_ forge.Issue, made bool, _ error) {
	title = sanitise(ctx, title)
	body = sanitise(ctx, body)
	if err := checkTitleAndBody(title, body); err != nil {
		return forge.Issue{}, false, err
	}
	id := markerFor("issue", key, title, body)
	find := findMarked(ctx, c, id, func() ([]forge.Issue, error) { return c.Issues(ctx, forge.Filter{Author: c.me, Limit: recentIssues}) },
		func(i forge.Issue) (string, string) { return i.Author, i.Body })
	return writeOnce(ctx, c, id, find, func() (forge.Issue, error) { return c.api.CreateIssue(ctx, title, id.prependTo(body)) })
}

// CreateComment comments on an issue or a pull request.
func (c *Client) CreateComment(ctx context.Context, key string, number int, body string) (_ forge.Comment, made bool, _ error) {
	body = sanitise(ctx, body)
	if err := checkBody(body, true); err != nil {
		return forge.Comment{}, false, err
	}
	id := markerFor("comment", key, number, body)
	find := findMarked(ctx, c, id, func() ([]forge.Comment, error) { return c.Comments(ctx, number) },
		func(c forge.Comment) (string, string) { return c.Author, c.Body })
	return writeOnce(ctx, c, id, find, func() (forge.Comment, error) { return c.api.CreateComment(ctx, number, id.prependTo(body)) })
}

// CreateReview reviews a pull request. That is a [forge.Conflict] if it has moved on from the review's commit.
func (c *Client) CreateReview(ctx context.Context, key string, number int, r forge.NewReview) (_ forge.Review, made bool, _ error) {
	r.Body = sanitise(ctx, r.Body)
	r.Notes = slices.Clone(r.Notes)
	for i, n := range r.Notes {
		r.Notes[i].Body = sanitise(ctx, n.Body)
	}
	if err := checkReview(r); err != nil {
		return forge.Review{}, false, err
	}
	id := markerFor("review", key, number, r.Commit, r.Verdict, r.Body, append([]forge.Note{}, r.Notes...))
	find := findMarked(ctx, c, id, func() ([]forge.Review, error) { return c.Reviews(ctx, number) },
		func(r forge.Review) (string, string) { return r.Author, r.Body })
	return writeOnce(ctx, c, id, find, func() (forge.Review, error) {
		p, err := c.Pull(ctx, number)
		if err != nil {
			return forge.Review{}, err
		}
		if err := checkOpenAt(p, r.Commit); err != nil {
			return forge.Review{}, err
		}
		r.Body = id.prependTo(r.Body)
		return c.api.CreateReview(ctx, number, r)
	})
}

func errorf(code forge.Code, format string, args ...any) error {
	return &forge.Error{Code: code, Message: fmt.Sprintf(format, args...)}
}
