package forgeclient

import (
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
	p.Title = sanitise(ctx, p.Title)
	p.Body = sanitise(ctx, p.Body)
	if err := checkTitleAndBody(p.Title, p.Body); err != nil {
		return forge.Pull{}, false, err
	}
	isOwnBranch := func(name string) bool { return name != "" && !strings.Contains(name, ":") }
	if !isOwnBranch(p.Head) || !isOwnBranch(p.Base) || p.Head == p.Base {
		return forge.Pull{}, false, errorf(forge.Invalid, "a pull request needs two different branches of this repository")
	}
	find := func() (forge.Pull, bool, error) { return c.OpenPull(ctx, p.Head, p.Base) }
	return writeOnce(ctx, c, markerFor("pull", p.Head), find, func() (forge.Pull, error) {
		opened, err := c.api.CreatePull(ctx, p)
		if code := forge.CodeOf(err); code == forge.Conflict || code == forge.Invalid { // Another process may have come first.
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
	e.Title = strings.TrimSpace(sanitise(ctx, e.Title))
	if e.Body != nil {
		e.Body = new(sanitise(ctx, *e.Body))
	}
	if err := checkEdit(e); err != nil {
		return none, false, err
	}
	var own marker
	return writeOnce(ctx, c, markerFor("edit", number, e), func() (T, bool, error) {
		now, err := read(ctx, number)
		own = markerOf(issue(now).Body)
		return now, err == nil && isApplied(e, issue(now)), err
	}, func() (T, error) {
		sent := e
		if e.Body != nil {
			sent.Body = new(own.prependTo(*e.Body))
		}
		return write(ctx, number, sent)
	})
}

// isApplied reports whether an issue is already as the edit would leave it.
func isApplied(e forge.Edit, i forge.Issue) bool {
	normalise := func(text string) string { return strings.TrimSpace(strings.ReplaceAll(text, "\r\n", "\n")) }
	sameTitle := e.Title == "" || e.Title == i.Title
	sameState := e.State == "" || e.State == i.State
	sameBody := e.Body == nil || normalise(*e.Body) == normalise(Unmarked(i.Body))
	return sameTitle && sameState && sameBody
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
	return writeOnce(ctx, c, markerFor("merge", number, head), func() (_ forge.Pull, _ bool, err error) {
		p, err = c.Pull(ctx, number)
		return p, err == nil && p.State == forge.Merged && p.Commit == head, err
	}, func() (forge.Pull, error) {
		if err := checkOpenAt(p, head); err != nil {
			return forge.Pull{}, err
		}
		if err := c.api.Merge(ctx, number, head, m); err != nil {
			return forge.Pull{}, err
		}
		p.State = forge.Merged
		return p, nil
	})
}
