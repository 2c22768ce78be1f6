package pull

import (
	"context"
	"errors"
	"fmt"

	"github.com/loop/loop/runner/config"
	"github.com/loop/loop/runner/forge"
	"github.com/loop/loop/runner/internal/forgeclient"
	"github.com/loop/loop/runner/internal/sys/git"
	"github.com/loop/loop/runner/internal/sys/leak"
	"github.com/loop/loop/runner/internal/sys/secrets"
)

// MaxSectionBytes is how many bytes loop's part of a description may have, which leaves some for people.
const MaxSectionBytes = forgeclient.MaxBody - 10000

// A Text is what a pull request says.
type Text struct {
	Title string // The title is set only on a new pull request. From then on it is for people to change.
	// Body returns loop's part of the description, in at most so many bytes if it can.
	Body func(room int) string
}

// An Outcome is what publishing did.
type Outcome string

// The outcomes.
const (
	Opened    Outcome = "opened"
	Updated   Outcome = "updated"
	Unchanged Outcome = "unchanged"
	Merged    Outcome = "merged" // All of the branch is merged, so nothing was pushed.
)

// A Result is how a branch was published.
type Result struct {
	Outcome Outcome
	Pull    forge.Pull // The pull request is zero if the base itself has the branch's commits.
	Base    string
}

// Publish pushes the branch, never by force, and opens or updates its pull request. It is safe to repeat after any failure.
// Before the push, warn is told of each thing in the commits that a person may not expect.
func (p Proposal) Publish(
	ctx context.Context, access forge.Access, settings config.Config, text Text, warn func(string),
) (r Result, err error) {
	c, err := forgeclient.Open(ctx, access, p.repo.Root)
	if err != nil {
		return r, err
	}
	ctx = leak.WithSecrets(secrets.With(ctx, []string{c.Variable}), p.repo.Root, settings)
	s, err := p.readRemote(ctx, c, settings.Forge)
	r = Result{Outcome: Merged, Pull: s.pull, Base: s.base}
	if err != nil || len(s.commits) == 0 {
		return r, err
	}
	if err := p.checkNoLeak(ctx, s.commits); err != nil {
		return r, err
	}
	if err := p.checkCommits(s.commits); err != nil {
		return r, err
	}
	for _, warning := range append(p.warnings(s.commits, s.base+" on the forge"), p.rebaseWarnings(s.commits)...) {
		warn(warning)
	}
	if err := p.push(ctx, s.remote); err != nil {
		return r, err
	}
	if r.Pull.State != forge.Open {
		body, _ := describe(ctx, "", text)
		var made bool
		r.Pull, made, err = c.CreatePull(ctx, forge.NewPull{Title: text.Title, Body: body, Head: p.Run.Branch, Base: r.Base})
		if made || err != nil {
			r.Outcome = Opened
			return r, err
		}
	}
	r.Pull, r.Outcome, err = p.update(ctx, c, r.Pull, text)
	return r, err
}

func (p Proposal) push(ctx context.Context, remote git.Remote) error {
	err := remote.Push(ctx, p.Commit, p.ref())
	if errors.Is(err, git.ErrDiverged) {
		return refusef("%s on %s has commits that yours lacks, so nothing was pushed\n"+
			"  to take them in: git switch %[1]s && git pull --no-rebase --no-edit %[2]s %[1]s && git switch -\n"+
			"  to drop them:    git push --force %[2]s %[1]s", p.Run.Branch, remote.Name)
	}
	if err != nil {
		return fmt.Errorf("%w\nMend what keeps \"git push %s %s\" from working without a prompt, and ask again", err, remote.Name, p.Run.Branch)
	}
	return nil
}

// update reads the description anew, since a push takes time, and no forge can edit one conditionally.
func (p Proposal) update(ctx context.Context, c *forgeclient.Client, before forge.Pull, text Text) (forge.Pull, Outcome, error) {
	now, err := c.Pull(ctx, before.Number)
	if err != nil {
		return now, "", err
	}
	body, fits := describe(ctx, now.Body, text)
	if !fits {
		return now, "", refusef("the branch is pushed, but the description of %s has no room left for its tasks; shorten what was added to it", now.URL)
	}
	now, edited, err := c.EditPull(ctx, now.Number, forge.Edit{Body: &body})
	if edited || before.Commit != p.Commit {
		return now, Updated, err
	}
	return now, Unchanged, err
}

// describe returns a description with loop's part brought up to date. Keys are masked first, or its hash would not hold.
func describe(ctx context.Context, old string, text Text) (body string, fits bool) {
	d := parseDescription(forgeclient.Unmarked(old))
	room := min(MaxSectionBytes, forgeclient.MaxBody-len(d.with("…")))
	body = d.with(secrets.MaskOf(ctx).Text(text.Body(room)))
	return body, len(body) <= forgeclient.MaxBody
}
