package pull

import (
	"context"
	"slices"

	"github.com/loop/loop/runner/config"
	"github.com/loop/loop/runner/forge"
	"github.com/loop/loop/runner/internal/forgeclient"
	"github.com/loop/loop/runner/internal/sys/secrets"
	"github.com/loop/loop/specs"
)

// Feedback is what is open on a pull request, from the people who may steer an agent.
type Feedback struct {
	Pull forge.Pull
	// Untrusted has the logins of those who ask for something, but may not steer an agent.
	Untrusted []string
	// Pending counts the checks that have not finished.
	Pending int
	// Denied says why some of the checks could not be read, if so.
	Denied error
	// Replies and Reviews count those that are in no task, since they are taken to ask for nothing.
	Replies, Reviews int

	spec     *specs.Spec
	threads  []forge.Thread
	requests []forge.Review
	failed   []forge.Check
	remarks  []forge.Review  // These reviews have a text, but are not standing requests for changes.
	approves map[string]bool // The map says for each login whether its last verdict approves.
}

// Feedback reads the threads that are not resolved, the requests for changes that stand, and the checks that fail at its head.
func (p Proposal) Feedback(ctx context.Context, access forge.Access, settings config.Config) (f Feedback, err error) {
	c, err := forgeclient.Open(ctx, access, p.repo.Root)
	if err != nil {
		return f, err
	}
	f.spec = p.Spec
	var found bool
	f.Pull, found, err = c.OpenPull(ctx, p.Run.Branch, settings.Forge.Base)
	if err != nil {
		return f, err
	}
	if !found {
		return f, p.whyNoneIsOpen(secrets.With(ctx, append(settings.Keys(), c.Variable)), c, settings.Forge)
	}
	for _, read := range []func(context.Context, *forgeclient.Client) error{f.readThreads, f.readReviews, f.readChecks} {
		if err := read(ctx, c); err != nil {
			return f, err
		}
	}
	f.countOmissions(p.Run)
	return f, nil
}

func (p Proposal) whyNoneIsOpen(ctx context.Context, c *forgeclient.Client, settings config.Forge) error {
	s, err := p.readRemote(ctx, c, settings)
	if err != nil {
		return err
	}
	if len(s.commits) == 0 {
		return refusef("%s is merged into %s, so no pull request is open to take feedback from", p.Run.Branch, s.base)
	}
	return refusef(`%s has no open pull request on %s; "loop pr" opens one`, p.Run.Branch, c.Address)
}

// trusts reports whether someone may steer an agent, and notes those who may not.
func (f *Feedback) trusts(ctx context.Context, c *forgeclient.Client, login string) (bool, error) {
	trusted, err := c.Trusts(ctx, login)
	if !trusted && login != "" && !slices.Contains(f.Untrusted, login) {
		f.Untrusted = append(f.Untrusted, login)
	}
	return trusted, err
}

// readThreads leaves out a thread that an untrusted person began, even if others answer: their answer may be no.
func (f *Feedback) readThreads(ctx context.Context, c *forgeclient.Client) error {
	threads, err := c.Threads(ctx, f.Pull.Number)
	for _, t := range slices.DeleteFunc(threads, func(t forge.Thread) bool { return t.Resolved }) {
		var kept []forge.Comment
		for i, comment := range t.Comments {
			trusted, err := f.trusts(ctx, c, comment.Author)
			if err != nil {
				return err
			}
			if trusted {
				kept = append(kept, comment)
			} else if i == 0 {
				break
			}
		}
		t.Comments = kept
		if len(kept) > 0 {
			f.threads = append(f.threads, t)
		}
	}
	return err
}

// readReviews takes a request for changes that has a text, unless a later verdict of its author's has replaced it.
func (f *Feedback) readReviews(ctx context.Context, c *forgeclient.Client) error {
	reviews, err := c.Reviews(ctx, f.Pull.Number)
	f.approves = map[string]bool{}
	for i, r := range reviews {
		if r.Verdict != forge.Remark {
			f.approves[r.Author] = r.Verdict == forge.Approve
		}
		replaced := slices.ContainsFunc(reviews[i+1:], func(later forge.Review) bool {
			return later.Author == r.Author && later.Verdict != forge.Remark
		})
		if visibleText(forgeclient.Unmarked(r.Body)) == "" {
			continue
		}
		if r.Verdict != forge.RequestChanges || replaced {
			f.remarks = append(f.remarks, r)
			continue
		}
		trusted, err := f.trusts(ctx, c, r.Author)
		if err != nil {
			return err
		}
		if trusted {
			f.requests = append(f.requests, r)
		}
	}
	return err
}

func (f *Feedback) readChecks(ctx context.Context, c *forgeclient.Client) error {
	checks, err := c.Checks(ctx, f.Pull.Commit)
	if forge.CodeOf(err) == forge.Denied {
		f.Denied = err
		err = nil
	}
	for _, check := range checks {
		repeated := slices.ContainsFunc(f.failed, func(other forge.Check) bool { return other.Name == check.Name })
		switch {
		case check.Result == forge.Pending:
			f.Pending++
		case check.Result == forge.Failing && !repeated:
			f.failed = append(f.failed, check)
		}
	}
	return err
}
