package attempt

import (
	"context"
	"io"
	"slices"

	"github.com/loop/loop/runner/internal/proof"
	"github.com/loop/loop/runner/internal/sys/pool"
	"github.com/loop/loop/runner/state"
)

// A tester runs commands on commits, in worktrees that no agent uses. The only events that it records are of flaky tests.
type tester struct {
	in      *Input
	trees   *trees
	judges  *pool.Pool
	openLog func() io.Writer
	record  func(state.TaskEvent) error
}

// expectPass runs commands that should pass. What fails is tried again, unless it is the task's own.
func (t *tester) expectPass(ctx context.Context, commit string, commands []string, own ...string) (pool.Result, error) {
	return t.run(ctx, commit, commands, t.in.Rules.TaskRetries(t.in.Task, own))
}

// expectFailure runs commands that should fail. What fails is tried once more, since a flaky failure is not a red.
func (t *tester) expectFailure(ctx context.Context, commit string, commands []string) (pool.Result, error) {
	return t.run(ctx, commit, commands, proof.RetryOnce)
}

func (t *tester) run(ctx context.Context, commit string, commands []string, retries func(string) int) (pool.Result, error) {
	trial := t.trial(commit, commands)
	trial.Log = t.openLog()
	trial.Retries = retries
	trial.NoCache = t.in.Work.Refusal.Exists() // A pass may be what was refused, as when a test did not run.
	return t.try(ctx, trial)
}

// trial returns one that logs nothing, and tries nothing again.
func (t *tester) trial(commit string, commands []string) pool.Trial {
	w := t.in.Work
	return pool.Trial{Owner: t.in.Task.ID, Base: w.Base, Commit: commit, Commands: commands, Log: io.Discard, Excused: t.in.Rules.Excused(w.Red.Tests)}
}

func (t *tester) try(ctx context.Context, trial pool.Trial) (pool.Result, error) {
	r, err := t.judges.Try(ctx, trial)
	if err != nil || len(r.Flaky) == 0 {
		return r, err
	}
	return r, t.record(state.FlakySeen{Of: state.Of{Task: t.in.Task.ID}, Tests: r.Flaky})
}

// seeRed judges whether separated tests fail, for the right reason and twice.
func (t *tester) seeRed(ctx context.Context, s separation, commands []string) (state.Red, *state.Refusal, error) {
	r, err := t.expectFailure(ctx, s.commit, commands)
	if err != nil || r.Refusal != nil {
		return state.Red{}, r.Refusal, err
	}
	claim, err := t.redClaim(s)
	if err != nil {
		return state.Red{}, nil, err
	}
	claim.Reports = r.Reports
	red, refusal := t.in.Rules.Red(claim)
	if refusal != nil && len(r.Flaky) > 0 {
		refusal = proof.FlakyRed(r.Flaky)
	}
	red.Commit = s.commit
	red.Commands = commands
	red.Files = s.testPaths()
	red.Unseparated = s.unseparated
	return red, refusal, nil
}

// redClaim gathers what the rules need to know of the tests in a commit, apart from their results.
func (t *tester) redClaim(s separation) (proof.RedClaim, error) {
	inWork, err := t.trees.repo.Paths(t.in.Work.Head)
	if err != nil {
		return proof.RedClaim{}, err
	}
	inCommit, err := t.trees.repo.Paths(s.commit)
	if err != nil {
		return proof.RedClaim{}, err
	}
	named, err := t.trees.testFiles(s.commit, proof.NamedByTest(t.in.Task, inWork...))
	if err != nil {
		return proof.RedClaim{}, err
	}
	return proof.RedClaim{
		Task: t.in.Task, Files: s.tests, Named: named, Paths: slices.Concat(inWork, inCommit), Unseparated: s.unseparated,
	}, nil
}

// passed reports whether commands ran, and nothing failed in them that did not at the baseline.
func (t *tester) passed(r pool.Result) bool {
	return r.Refusal == nil && t.in.Rules.Passing(r.Reports, nil) == nil
}
