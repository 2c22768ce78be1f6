// Package branch reads and moves a run's branch: its tips, its landings, the tests that are owed to it, and the commits
// that it has and the user's branch has dropped. The format of its refs and commits is in package history.
//
// It runs none of the project's commands, and does not know the journal.
package branch

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/loop/loop/runner/internal/branch/history"
	"github.com/loop/loop/runner/internal/sys/git"
	"github.com/loop/loop/runner/internal/sys/shell"
	"github.com/loop/loop/runner/state"
)

// FindDropped classifies the commits that a merge of the run's branch, which is at tip, would bring into head beside the run's own work.
// A commit is dropped if the run was built on it and the user's branch no longer has it.
// Only the fields Dropped, Rebased, Foreign and WorkSince of the result are set.
func FindDropped(ctx context.Context, repo *git.Repo, name history.Spec, head, tip string) (state.Checkout, error) {
	var found state.Checkout
	if head == "" || tip == "" {
		return found, nil
	}
	incoming, err := repo.History.Unmerged(ctx, tip, head)
	if err != nil {
		return found, err
	}
	others := slices.DeleteFunc(slices.Clone(incoming), func(c git.Commit) bool { return history.SpecOf(c.Message) == name })
	if len(others) == 0 {
		return found, nil
	}
	f := finder{repo: repo, name: name, head: head, tip: tip}
	if err := f.gather(ctx, incoming); err != nil {
		return found, err
	}
	for _, c := range others {
		subject, _, _ := strings.Cut(c.Message, "\n")
		commit := state.Commit{ID: c.ID, Subject: subject}
		switch {
		case f.madeOnBranch[c.ID], !f.inherited[c.ID] && f.neverHad[c.ID]: // Someone added it to the run's work.
		case f.rebased[c.ID]:
			found.Rebased = append(found.Rebased, commit)
		case f.neverHad[c.ID] && !f.orphaned[c.ID]:
			found.Foreign = append(found.Foreign, commit)
		case len(c.Parents) > 1 && !f.anyDropped(c.Parents): // A rebase leaves merges out, and loses nothing by that.
		default:
			found.Dropped = append(found.Dropped, commit)
		}
	}
	if len(found.Dropped) > 0 {
		found.WorkSince = workSince(name, incoming, found.Dropped)
	}
	return found, nil
}

// A finder knows where each of the commits that a merge would bring has been. Each map is a set of those commits.
type finder struct {
	repo      *git.Repo
	name      history.Spec
	head, tip string

	neverHad     map[string]bool // The log of the user's branch shows no time when it had them.
	orphaned     map[string]bool // None of the user's other branches has them, or one of those has dropped them.
	inherited    map[string]bool // The run took them from the user's checkout.
	madeOnBranch map[string]bool // Someone committed them with the run's branch checked out.
	rebased      map[string]bool // The user's branch has the same change under the same message.
}

func (f *finder) gather(ctx context.Context, incoming []git.Commit) (err error) {
	f.inherited = inherited(f.name, incoming)
	f.neverHad, err = f.findNeverHad(ctx)
	if err != nil {
		return err
	}
	f.orphaned, err = f.findOrphaned(ctx)
	if err != nil {
		return err
	}
	f.madeOnBranch, err = f.findMadeOnBranch(ctx)
	if err != nil {
		return err
	}
	f.rebased, err = f.findRebased(ctx)
	return err
}

// outside returns the commits that a merge would bring, and that none of some others has in its history.
func (f *finder) outside(ctx context.Context, others []string) (map[string]bool, error) {
	commits, err := f.repo.History.Unmerged(ctx, f.tip, append(others, f.head)...)
	set := map[string]bool{}
	for _, c := range commits {
		set[c.ID] = true
	}
	return set, err
}

func (f *finder) findNeverHad(ctx context.Context) (map[string]bool, error) {
	branch, err := f.repo.Refs.CurrentBranch(ctx)
	if err != nil {
		return nil, err
	}
	if branch == "HEAD" { // The log of HEAD itself has every branch that was ever looked at.
		return f.outside(ctx, nil)
	}
	return f.neverOn(ctx, branch)
}

// neverOn returns those of the commits that, by its log, a branch never had.
func (f *finder) neverOn(ctx context.Context, branch string) (map[string]bool, error) {
	moves, err := f.repo.Refs.Reflog(ctx, branch)
	if err != nil {
		return nil, err
	}
	var former []string
	for _, move := range moves {
		former = append(former, move.Commit)
	}
	return f.outside(ctx, former)
}

// findOrphaned leaves remote branches out, since those keep a commit that was dropped after it was pushed.
func (f *finder) findOrphaned(ctx context.Context) (map[string]bool, error) {
	branches, err := f.repo.Refs.List(ctx, "refs/heads/")
	if err != nil {
		return nil, err
	}
	branches = slices.DeleteFunc(branches, func(ref string) bool { return strings.Contains(ref, "/loop/") })
	orphaned, err := f.outside(ctx, branches)
	if err != nil {
		return nil, err
	}
	for _, branch := range branches {
		lacked, errNow := f.outside(ctx, []string{branch})
		neverHad, errBefore := f.neverOn(ctx, branch)
		if err := errors.Join(errNow, errBefore); err != nil {
			return nil, err
		}
		for id := range lacked {
			orphaned[id] = orphaned[id] || !neverHad[id]
		}
	}
	return orphaned, nil
}

func (f *finder) findMadeOnBranch(ctx context.Context) (map[string]bool, error) {
	made := map[string]bool{}
	if exists, err := f.repo.Resolve(ctx, f.name.Ref()); exists == "" {
		return made, err
	}
	moves, err := f.repo.Refs.Reflog(ctx, f.name.Ref())
	for _, move := range moves {
		// Git begins an entry with the command that made it, as in "commit (amend): ...".
		command, _, _ := strings.Cut(strings.Replace(move.Message, ":", " ", 1), " ")
		if slices.Contains([]string{"commit", "cherry-pick", "revert"}, command) {
			made[move.Commit] = true
		}
	}
	return made, err
}

func (f *finder) findRebased(ctx context.Context) (map[string]bool, error) {
	copies, err := f.repo.History.Copies(ctx, f.head, f.tip)
	uses := map[string]int{}
	for _, c := range copies {
		uses[c.Message]++
	}
	rebased := map[string]bool{}
	for _, c := range copies {
		rebased[c.Commit] = uses[c.Message] > 1
	}
	return rebased, err
}

func (f *finder) anyDropped(commits []string) bool {
	return slices.ContainsFunc(commits, func(id string) bool { return f.inherited[id] && !f.rebased[id] })
}

// inherited returns the commits that the run began on or that an update merged: all but those that follow some of its work.
func inherited(name history.Spec, incoming []git.Commit) map[string]bool {
	isWork := func(c git.Commit) bool { return history.SpecOf(c.Message) == name }
	followsWork := map[string]bool{}
	for _, c := range slices.Backward(incoming) {
		followsWork[c.ID] = isWork(c) || slices.ContainsFunc(c.Parents, func(id string) bool { return followsWork[id] })
	}
	// A commit that no work of the run's builds on was added after all of that work had been merged.
	underWork := map[string]bool{}
	set := map[string]bool{}
	for _, c := range incoming {
		for _, parent := range c.Parents {
			underWork[parent] = underWork[parent] || underWork[c.ID] || isWork(c)
		}
		set[c.ID] = underWork[c.ID] && !followsWork[c.ID]
	}
	return set
}

// workSince returns the commit that the run's own follow on the branch, or "" if anything else lies among those.
func workSince(name history.Spec, incoming []git.Commit, dropped []state.Commit) string {
	byID := map[string]git.Commit{}
	for _, c := range incoming {
		byID[c.ID] = c
	}
	id := incoming[0].ID
	for {
		kind := name.Trailers(byID[id].Message).First("Kind")
		if kind == "" {
			break
		}
		if kind == history.KindUpdate || len(byID[id].Parents) == 0 {
			return ""
		}
		id = byID[id].Parents[0]
	}
	if id != dropped[0].ID || id == incoming[0].ID {
		return ""
	}
	return id
}

const maxNamedCommits = 3

// DescribeDropped says that the run's branch has commits which the user's has dropped, and names the newest.
func DescribeDropped(name history.Spec, commits []state.Commit) string {
	var names []string
	for _, c := range commits[:min(len(commits), maxNamedCommits)] {
		names = append(names, c.String())
	}
	if len(commits) > maxNamedCommits {
		names = append(names, fmt.Sprintf("and %d more", len(commits)-maxNamedCommits))
	}
	return fmt.Sprintf("%s has what your branch has dropped: %s", name.Branch(), strings.Join(names, ", "))
}

// DroppedRemedy returns the commands that set the run's branch aside, named after the unwanted commit,
// and build the spec again on the user's commit.
func DroppedRemedy(name history.Spec, spec, unwanted string) string {
	return fmt.Sprintf("git branch -m %s %[1]s-with-%.7s && loop run %s", name.Branch(), unwanted, shell.Quote(spec))
}
