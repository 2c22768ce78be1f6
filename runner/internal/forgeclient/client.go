// Package forgeclient is how loop uses a forge: it gives each write an identity, and sends a token only where it may go.
//
// It knows no SDK and no task.
package forgeclient

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"
	"unicode/utf8"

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
	Address  forge.Address // if it is from an [forge.Access]
	Variable string        // that holds its token, likewise

	api       forge.API
	reviewers []string
	writers   sync.Map      // whether each login has write access
	turn      chan struct{} // one write at a time; it guards the rest
	me        string
	doubts    map[marker]time.Time // the writes whose outcome is unknown, and since when
}

// New returns a client that goes through an adapter.
func New(api forge.API) *Client {
	return &Client{Reader: api, api: api, turn: make(chan struct{}, 1), doubts: map[marker]time.Time{}}
}

// Heeds reports whether what someone says may steer an agent: they have write access, or the settings name them as a reviewer.
func (c *Client) Heeds(ctx context.Context, login string) (bool, error) {
	if login == "" || slices.ContainsFunc(c.reviewers, func(name string) bool { return strings.EqualFold(name, login) }) {
		return login != "", nil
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
	inFlight     = 2 * time.Minute // how long a forge may still be at work on a request that it never answered
	recentIssues = 300             // of the token's owner, among which a marker is looked for
	longestTitle = 255             // characters
)

// once sends a write unless find finds it.
func once[T any](ctx context.Context, c *Client, id marker, find func() (T, bool, error), send func() (T, error)) (result T, made bool, err error) {
	select {
	case c.turn <- struct{}{}:
		defer func() { <-c.turn }()
	case <-ctx.Done():
		return result, false, context.Cause(ctx)
	}
	result, found, err := find()
	since, doubted := c.doubts[id]
	switch {
	case found:
		delete(c.doubts, id)
		return result, false, nil
	case doubted && (err != nil || time.Since(since) < inFlight):
		return result, false, errorf(forge.Unknown, "the same write got no answer before, and may still take effect; try again in %.0f minutes", inFlight.Minutes())
	case err != nil:
		return result, false, err
	}
	result, err = send()
	if forge.CodeOf(err) != forge.Unknown {
		delete(c.doubts, id)
		return result, err == nil, err
	}
	result, found, _ = find()
	if found {
		return result, true, nil
	}
	c.doubts[id] = time.Now()
	return result, false, errorf(forge.Unknown, "%v; it is not known whether that took effect. Repeating it unchanged is safe", err)
}

// marked returns a find for [once], which looks in a list for a marker of the token's owner. Anyone could write the same one.
func marked[T any](ctx context.Context, c *Client, id marker, list func() ([]T, error), said func(T) (author, body string)) func() (T, bool, error) {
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

func checkTitle(title string) error {
	if strings.TrimSpace(title) == "" || utf8.RuneCountInString(title) > longestTitle || strings.ContainsAny(title, "\r\n") {
		return errorf(forge.Invalid, "a title is one line of 1 to %d characters", longestTitle)
	}
	return nil
}

func checkBody(body string, needed bool) error {
	if needed && strings.TrimSpace(body) == "" {
		return errorf(forge.Invalid, "the text is empty")
	} else if len(body) > MaxBody {
		return errorf(forge.Invalid, "the text has %d bytes; shorten it to %d", len(body), MaxBody)
	}
	return nil
}

// CreateIssue opens an issue.
func (c *Client) CreateIssue(ctx context.Context, key, title, body string) (_ forge.Issue, made bool, _ error) {
	title = outgoing(ctx, title)
	body = outgoing(ctx, body)
	if err := cmp.Or(checkTitle(title), checkBody(body, false)); err != nil {
		return forge.Issue{}, false, err
	}
	id := markerFor("issue", key, title, body)
	find := marked(ctx, c, id, func() ([]forge.Issue, error) { return c.Issues(ctx, forge.Filter{Author: c.me, Limit: recentIssues}) },
		func(i forge.Issue) (string, string) { return i.Author, i.Body })
	return once(ctx, c, id, find, func() (forge.Issue, error) { return c.api.CreateIssue(ctx, title, id.on(body)) })
}

// CreateComment comments on an issue or a pull request.
func (c *Client) CreateComment(ctx context.Context, key string, number int, body string) (_ forge.Comment, made bool, _ error) {
	body = outgoing(ctx, body)
	if err := checkBody(body, true); err != nil {
		return forge.Comment{}, false, err
	}
	id := markerFor("comment", key, number, body)
	find := marked(ctx, c, id, func() ([]forge.Comment, error) { return c.Comments(ctx, number) },
		func(c forge.Comment) (string, string) { return c.Author, c.Body })
	return once(ctx, c, id, find, func() (forge.Comment, error) { return c.api.CreateComment(ctx, number, id.on(body)) })
}

// CreateReview reviews a pull request. That is a [forge.Conflict] if it has moved on from the review's commit.
func (c *Client) CreateReview(ctx context.Context, key string, number int, r forge.NewReview) (_ forge.Review, made bool, _ error) {
	r.Body, r.Notes = outgoing(ctx, r.Body), slices.Clone(r.Notes)
	err := cmp.Or(checkCommit(r.Commit), checkBody(r.Body, r.Verdict != forge.Approve && len(r.Notes) == 0))
	if !slices.Contains([]forge.Verdict{forge.Approve, forge.RequestChanges, forge.Remark}, r.Verdict) {
		err = errorf(forge.Invalid, "a verdict is %s, %s or %s", forge.Approve, forge.RequestChanges, forge.Remark)
	}
	for i, n := range r.Notes {
		r.Notes[i].Body = outgoing(ctx, n.Body)
		if n.Path == "" || n.Line < 1 {
			err = errorf(forge.Invalid, "a note needs a path, and a line from 1")
		}
		err = cmp.Or(err, checkBody(r.Notes[i].Body, true))
	}
	if err != nil {
		return forge.Review{}, false, err
	}
	id := markerFor("review", key, number, r.Commit, r.Verdict, r.Body, append([]forge.Note{}, r.Notes...))
	find := marked(ctx, c, id, func() ([]forge.Review, error) { return c.Reviews(ctx, number) },
		func(r forge.Review) (string, string) { return r.Author, r.Body })
	return once(ctx, c, id, find, func() (forge.Review, error) {
		p, err := c.Pull(ctx, number)
		err = cmp.Or(err, expect(p, r.Commit))
		if err != nil {
			return forge.Review{}, err
		}
		r.Body = id.on(r.Body)
		return c.api.CreateReview(ctx, number, r)
	})
}

func errorf(code forge.Code, format string, args ...any) error {
	return &forge.Error{Code: code, Message: fmt.Sprintf(format, args...)}
}
