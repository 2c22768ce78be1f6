package branch

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/loop/loop/runner/internal/branch/history"
	"github.com/loop/loop/runner/internal/sys/git"
	"github.com/loop/loop/runner/internal/sys/leak"
)

// A Branch is the one on which a spec's tasks land.
type Branch struct {
	Repo *git.Repo
	Name history.Spec
}

// Tips is where the branch and the user's checkout stand.
type Tips struct {
	Branch string // "" if there is none yet
	Head   string
	// Start is where work goes on from: the branch, unless the user's commit has all of it.
	Start string
}

// IsMerged reports whether the branch has nothing that the user's commit lacks.
func (t Tips) IsMerged() bool { return t.Start == t.Head }

// Tips reads the refs.
func (b Branch) Tips(ctx context.Context) (Tips, error) { return b.tipsAt(ctx, b.Name.Ref()) }

// FetchedTips has origin's copy in the place of the branch. That is all that a plain clone has of it.
func (b Branch) FetchedTips(ctx context.Context) (Tips, error) {
	return b.tipsAt(ctx, "refs/remotes/origin/"+b.Name.Branch())
}

func (b Branch) tipsAt(ctx context.Context, ref string) (Tips, error) {
	head, err := b.Repo.Resolve(ctx, "HEAD")
	if err != nil {
		return Tips{}, err
	}
	tip, err := b.Repo.Resolve(ctx, ref)
	if err != nil {
		return Tips{}, err
	}
	tips := Tips{Branch: tip, Head: head, Start: cmp.Or(tip, head)}
	if tip == "" || head == "" {
		return tips, nil
	}
	merged, err := b.Repo.History.Contains(ctx, head, tip)
	if merged {
		tips.Start = head
	}
	return tips, err
}

// CheckFree returns an error if the branch cannot be moved from the tip that it has, or be made if that is "".
func (b Branch) CheckFree(ctx context.Context, tip string) error {
	checkout, err := b.Repo.Refs.CheckedOutAt(ctx, b.Name.Ref())
	if checkout != "" {
		const format = `%s is checked out in %s, and loop must move it; switch to another branch there, or look at it with "git switch --detach %[1]s"`
		return fmt.Errorf(format, b.Name.Branch(), checkout)
	}
	if err != nil || tip != "" {
		return err
	}
	inTheWay, err := b.Repo.Resolve(ctx, "refs/heads/loop")
	if inTheWay != "" {
		return fmt.Errorf(`git cannot have %s beside the branch "loop"; rename that one with "git branch -m loop NAME"`, b.Name.Branch())
	}
	return err
}

// Move moves the branch from at.Branch to a commit, by compare-and-swap.
func (b Branch) Move(ctx context.Context, at Tips, to, reason string) error {
	if at.Branch == to {
		return nil
	}
	if err := b.CheckFree(ctx, at.Branch); err != nil {
		return err
	}
	if err := b.checkNoLeak(ctx, cmp.Or(at.Branch, at.Head), to); err != nil {
		return err
	}
	errSwap := b.Repo.Refs.Swap(ctx, b.Name.Ref(), to, at.Branch, "loop: "+reason)
	if errSwap == nil {
		return nil
	}
	if err := b.CheckUnmoved(ctx, at); err != nil {
		return err
	}
	return errSwap
}

// checkNoLeak is the last check for secrets. A task's work has been through
// earlier ones, so what this finds is in the spec's documents or in evidence.
func (b Branch) checkNoLeak(ctx context.Context, from, to string) error {
	leaks, err := leak.Since(ctx, b.Repo, from, to)
	if len(leaks) > 0 {
		return fmt.Errorf("%s would get a secret: %s; take the value out, or write the variable's name in its place, and run again. "+
			"If it is not a secret, commit it yourself", b.Name.Branch(), leaks)
	}
	return err
}

// A MovedError says that something other than the run has moved the branch.
type MovedError struct {
	// Commits are those that it put there. They must never be taken for landings.
	Commits []string

	branch, from, to string
}

func (e *MovedError) Error() string {
	const format = `something else moved %s to %s during the run; undo that with "git branch -f %[1]s %.12[3]s", or run again to go on from there`
	return fmt.Sprintf(format, e.branch, e.to, e.from)
}

// CheckUnmoved returns an error if the branch is no longer at at.Branch.
func (b Branch) CheckUnmoved(ctx context.Context, at Tips) error {
	now, err := b.Repo.Refs.Read(ctx, b.Name.Ref(), at.Branch)
	if err != nil || now == at.Branch {
		return err
	}
	if now == "" {
		return fmt.Errorf(`something else deleted %s during the run; bring it back with "git branch %[1]s %.12s"`, b.Name.Branch(), at.Branch)
	}
	moved := &MovedError{branch: b.Name.Branch(), from: cmp.Or(at.Branch, at.Head), to: now}
	entries, err := b.Repo.History.Between(ctx, moved.from, now)
	for _, entry := range entries {
		moved.Commits = append(moved.Commits, entry.Commit)
	}
	return errors.Join(moved, err)
}
