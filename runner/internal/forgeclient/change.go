package forgeclient

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/loop/loop/runner/forge"
)

// These writes need no marker, because the forge's own state tells whether each was made.

// OpenPull returns the open pull request of a branch: the one into base, if there are several.
func (c *Client) OpenPull(ctx context.Context, head, base string) (_ forge.Pull, found bool, _ error) {
	open, err := c.Pulls(ctx, forge.Filter{State: forge.Open, Head: head})
	if err != nil || len(open) == 0 {
		return forge.Pull{}, false, err
	}
	return open[max(0, slices.IndexFunc(open, func(p forge.Pull) bool { return p.Base == base }))], true, nil
}

// CreatePull opens a pull request, unless its branch has an open one, by anyone.
func (c *Client) CreatePull(ctx context.Context, p forge.NewPull) (_ forge.Pull, made bool, _ error) {
	p.Title, p.Body = outgoing(ctx, p.Title), outgoing(ctx, p.Body)
	if err := cmp.Or(checkTitle(p.Title), checkBody(p.Body, false)); err != nil {
		return forge.Pull{}, false, err
	}
	if p.Head == "" || p.Base == "" || p.Head == p.Base || strings.Contains(p.Head+p.Base, ":") {
		return forge.Pull{}, false, errorf(forge.Invalid, "a pull request needs two different branches of this repository")
	}
	find := func() (forge.Pull, bool, error) { return c.OpenPull(ctx, p.Head, p.Base) }
	return once(ctx, c, markerFor("pull", p.Head), find, func() (forge.Pull, error) {
		opened, err := c.api.CreatePull(ctx, p)
		if code := forge.CodeOf(err); code == forge.Conflict || code == forge.Invalid { // another process may have come first
			if other, found, _ := find(); found {
				return other, nil
			}
		}
		return opened, err
	})
}

// EditIssue changes an issue. It keeps the identity that it was made with.
func (c *Client) EditIssue(ctx context.Context, number int, e forge.Edit) (_ forge.Issue, made bool, _ error) {
	return edit(ctx, c, number, e, c.Issue, c.api.EditIssue, func(i forge.Issue) forge.Issue { return i })
}

// EditPull changes a pull request.
func (c *Client) EditPull(ctx context.Context, number int, e forge.Edit) (_ forge.Pull, made bool, _ error) {
	return edit(ctx, c, number, e, c.Pull, c.api.EditPull, func(p forge.Pull) forge.Issue { return p.Issue })
}

func edit[T any](ctx context.Context, c *Client, number int, e forge.Edit,
	read func(context.Context, int) (T, error), write func(context.Context, int, forge.Edit) (T, error), issue func(T) forge.Issue,
) (none T, made bool, err error) {
	e.Title = strings.TrimSpace(outgoing(ctx, e.Title))
	if e.Title != "" {
		err = checkTitle(e.Title)
	}
	if e.Body != nil {
		e.Body = new(outgoing(ctx, *e.Body))
		err = cmp.Or(err, checkBody(*e.Body, false))
	}
	if e == (forge.Edit{}) || e.State != "" && e.State != forge.Open && e.State != forge.Closed {
		err = errorf(forge.Invalid, "an edit needs a title, a body, or the state %s or %s", forge.Open, forge.Closed)
	}
	if err != nil {
		return none, false, err
	}
	var own marker
	return once(ctx, c, markerFor("edit", number, e), func() (T, bool, error) {
		now, err := read(ctx, number)
		own = markerOf(issue(now).Body)
		return now, err == nil && holdsFor(e, issue(now)), err
	}, func() (T, error) {
		sent := e
		if e.Body != nil {
			sent.Body = new(own.on(*e.Body))
		}
		return write(ctx, number, sent)
	})
}

func holdsFor(e forge.Edit, i forge.Issue) bool {
	even := func(text string) string { return strings.TrimSpace(strings.ReplaceAll(text, "\r\n", "\n")) }
	return cmp.Or(e.Title, i.Title) == i.Title && cmp.Or(e.State, i.State) == i.State && (e.Body == nil || even(*e.Body) == even(Unmarked(i.Body)))
}

// Merge merges a pull request if it is at the commit head, which the forge itself holds it to.
func (c *Client) Merge(ctx context.Context, number int, head string, m forge.Method) (_ forge.Pull, made bool, _ error) {
	if !slices.Contains([]forge.Method{forge.MergeCommit, forge.Squash, forge.Rebase}, m) {
		return forge.Pull{}, false, errorf(forge.Invalid, "a method is %s, %s or %s", forge.MergeCommit, forge.Squash, forge.Rebase)
	}
	if err := checkCommit(head); err != nil {
		return forge.Pull{}, false, err
	}
	var p forge.Pull
	return once(ctx, c, markerFor("merge", number, head), func() (_ forge.Pull, _ bool, err error) {
		p, err = c.Pull(ctx, number)
		return p, err == nil && p.State == forge.Merged && p.Commit == head, err
	}, func() (forge.Pull, error) {
		err := expect(p, head)
		if err == nil {
			err = c.api.Merge(ctx, number, head, m)
		}
		if err != nil {
			return forge.Pull{}, err
		}
		p.State = forge.Merged
		return p, nil
	})
}

func checkCommit(id string) error {
	if len(id) != 40 || strings.Trim(id, "0123456789abcdef") != "" {
		return errorf(forge.Invalid, "%.80q is no commit; give all 40 digits of its id", id)
	}
	return nil
}

func expect(p forge.Pull, head string) error {
	if p.State != forge.Open {
		return errorf(forge.Conflict, "pull request %d is %s", p.Number, p.State)
	} else if p.Commit != head {
		return errorf(forge.Conflict, "pull request %d is at %s, and not at %s; read what has changed first", p.Number, p.Commit, head)
	}
	return nil
}
