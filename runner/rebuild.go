package runner

import (
	"context"
	"crypto/rand"
	"errors"
	"slices"
	"strings"

	"github.com/loop/loop/runner/internal/landing"
	"github.com/loop/loop/runner/internal/sys/git"
	"github.com/loop/loop/runner/internal/sys/pool"
	"github.com/loop/loop/runner/state"
)

// RebuildLog is the name under which [Log] has the output of building the branch from nothing.
const RebuildLog = "rebuild"

// lacksRebuild reports whether a tip has work that has not passed when built from nothing.
func (r *run) lacksRebuild(tip string) bool {
	hasWork := slices.ContainsFunc(r.state.Nodes, func(t *state.Task) bool { return t.Commit != "" && t.Proof != state.Attested })
	last := r.state.Rebuild
	switch {
	case !hasWork || r.state.Checkout.Merged:
		return false
	case last.Commit == "" || last.Failure.Reason != "":
		return true
	}
	changes, err := r.repo.Changes(last.Commit, tip)
	return err != nil || slices.ContainsFunc(changes, func(c git.Change) bool { return !slices.Contains(r.documents, c.Path) })
}

// rebuild has the tip built from nothing, once nothing else is under way.
// A tip that fails is tried again only at the next start, in case the cause was the machine's.
func (c *coordinator) rebuild(ctx context.Context) error {
	tip := c.state.Tip
	if c.workers > 0 || c.awaitsAgent() || tip == c.considered {
		return nil
	}
	c.considered = tip
	if !c.lacksRebuild(tip) {
		return nil
	}
	fork, err := c.repo.History.MergeBase(ctx, c.tips.head, tip)
	if err != nil {
		return err
	}
	if err := c.record(state.RebuildStarted{Commit: tip}); err != nil {
		return err
	}
	if err := c.tidy(ctx); err != nil { // A test that reaches into one of the old worktrees must not find it.
		return err
	}
	folder := c.workshop.Judges.Folder
	judges := pool.New(c.repo, folder, RebuildLog+"-"+strings.ToLower(rand.Text()[:6]), c.Config)
	judges.Skipped = c.workshop.Judges.Skipped
	everyRebuild := pool.New(c.repo, folder, RebuildLog, c.Config) // A run that was killed may have left one.
	b := landing.Rebuild{
		Repo: c.repo, Judges: judges, Log: c.workshop.Log(RebuildLog), Rules: c.rules(),
		Earlier: c.state.EarlierTests(), Fork: fork, Tip: tip, Last: c.state.Rebuild,
	}
	c.spawn(func() func() error {
		result, err := b.Try(ctx)
		errRemove := everyRebuild.Remove(context.WithoutCancel(ctx))
		return func() error {
			if err != nil {
				return errors.Join(errors.New("the branch could not be built from nothing"), err)
			}
			return c.rebuildEnded(result, errRemove)
		}
	})
	return nil
}

func (c *coordinator) rebuildEnded(result state.Rebuild, errRemove error) error {
	if result.Failure.Reason != "" {
		if err := c.checkDisk(); err != nil { // What tests show on a full disk is no judgement.
			return err
		}
	}
	if err := c.record(state.RebuildEnded{Rebuild: result}); err != nil || errRemove == nil {
		return err
	}
	return c.note("the worktree of that build could not be removed: %v", errRemove)
}
