package audit

import (
	"context"
	"errors"
	"slices"

	"github.com/loop/loop/runner/internal/proof"
	"github.com/loop/loop/runner/internal/proof/lines"
	"github.com/loop/loop/runner/internal/strength"
	"github.com/loop/loop/runner/state"
)

// checkStrength requires that a landing's score is that of the mutants which it names, and that those are of its own work.
// A landing without a score holds, as every one of the first release does.
func (k structureChecker) checkStrength(ctx context.Context, c *claim) error {
	s := c.evidence.Strength
	hasOwnTests := c.landing.Proof == state.RedGreen && len(c.evidence.Paid) == 0
	isWeak := func(e state.Exception) bool { return e.Kind == state.ExceptWeakTests }
	switch score := c.landing.Trailers.First("Strength"); {
	case score != s.Score():
		c.fault("its strength is given as %q, and the mutants that it names make it %q", score, s.Score())
		return nil
	case score == "":
		return nil
	case !k.isBehind(c, s.Commit) || len(s.Commands) == 0:
		c.fault("the commit that was mutated is not behind it, or it names no test for the mutants")
		return nil
	case s.Killed() == 0 && hasOwnTests && !slices.ContainsFunc(c.evidence.Exceptions, isWeak):
		c.fault("its tests killed no mutant, and it records no approval for that")
	}
	fork, err := k.subject.repo.History.MergeBase(ctx, s.Commit, c.base())
	if err != nil {
		return err
	}
	for i, m := range s.Mutants {
		if slices.ContainsFunc(s.Mutants[:i], m.SharesLine) {
			c.fault("it counts more than one mutant of %s:%d", m.File, m.Line)
		}
		isOwn, err := k.isOwnLine(fork, s.Commit, m)
		if err != nil {
			return err
		}
		if !isOwn {
			c.fault("%s:%d is not a line of code that it adds, and so is no place for a mutant", m.File, m.Line)
		}
	}
	return nil
}

// isOwnLine reports whether a mutant is of a line that the mutated commit has changed since it left the branch at a fork.
func (k structureChecker) isOwnLine(fork, mutated string, m state.Mutant) (bool, error) {
	repo := k.subject.repo
	before, errBefore := repo.Read(fork, m.File)
	after, errAfter := repo.Read(mutated, m.File)
	isMutated := func(l *lines.Line) bool { return l.Number == m.Line }
	return slices.ContainsFunc(lines.Read(m.File, string(before), string(after)).Added(), isMutated), errors.Join(errBefore, errAfter)
}

// replayStrength checks that each mutant which a landing says was killed is. A survivor claims nothing, and so is not run.
func (r replayer) replayStrength(ctx context.Context, c *claim) error {
	s := c.evidence.Strength
	if s.Killed() == 0 {
		return nil
	}
	trial := r.executor.trial(s.Commit, s.Commands)
	trial.Owner = c.commit.ID + " mutants"
	unmutated, err := r.executor.worktrees.Try(ctx, trial)
	if err != nil {
		return err
	}
	gauge := strength.Gauge{Repo: r.subject.repo, Judges: r.executor.worktrees, Trial: trial, Unmutated: unmutated.Reports}
	for _, m := range s.Mutants {
		if !m.Killed {
			continue
		}
		fate, err := gauge.Replay(ctx, m)
		if err != nil {
			return err
		}
		if fate != proof.Killed {
			c.fault("its tests do not kill the mutant %s (%s)", m, fate)
		}
	}
	return nil
}
