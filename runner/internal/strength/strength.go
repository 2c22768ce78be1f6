// Package strength runs a task's tests on mutants of its work.
//
// A run and an audit both go by it, and so cannot disagree. It records nothing, and must not know of agents or landings.
package strength

import (
	"context"
	"io"
	"slices"
	"time"

	"github.com/loop/loop/runner/internal/proof"
	"github.com/loop/loop/runner/internal/proof/lines"
	"github.com/loop/loop/runner/internal/proof/mutate"
	"github.com/loop/loop/runner/internal/sys/git"
	"github.com/loop/loop/runner/internal/sys/pool"
	"github.com/loop/loop/runner/internal/toolchain/results"
	"github.com/loop/loop/runner/state"
)

// A Gauge runs some commands on the mutants of one commit.
type Gauge struct {
	Repo   *git.Repo
	Judges *pool.Pool
	// Trial has the commit and the commands.
	Trial pool.Trial
	// Unmutated is what the commands showed on the commit itself.
	Unmutated results.Reports
	// Flaky has the tests that are known to fail by chance.
	Flaky []string
}

// Measure tries candidates until it has the fates of as many as are wanted, or its time is up.
func (g Gauge) Measure(ctx context.Context, candidates []state.Mutant, wanted int) (state.Strength, error) {
	mutants, err := sample(ctx, candidates, wanted, g.Try, g.Trial.Log)
	return state.Strength{Commit: g.Trial.Commit, Commands: g.Trial.Commands, Mutants: mutants}, err
}

// Try runs the commands on one mutant.
func (g Gauge) Try(ctx context.Context, m state.Mutant) (proof.Fate, error) {
	commit, err := g.commit(ctx, m)
	if commit == "" || err != nil {
		return proof.Void, err
	}
	trial := g.Trial
	trial.Base = g.Trial.Commit
	trial.Commit = commit
	trial.Log = io.Discard
	trial.Retries = nil
	trial.Limit = g.patience()
	r, err := g.Judges.Try(ctx, trial)
	if r.Refusal != nil || err != nil {
		return proof.Void, err
	}
	return proof.FateOf(g.Unmutated, r.Reports, g.Flaky), nil
}

// Replay tries a mutant that a commit names. Any line can be made to crash, so if loop makes no such mutant,
// the tests must also kill one that it does make of that line. An honest commit by another version of loop passes that.
func (g Gauge) Replay(ctx context.Context, named state.Mutant) (proof.Fate, error) {
	if fate, err := g.Try(ctx, named); fate != proof.Killed || err != nil {
		return fate, err
	}
	source, err := g.Repo.Read(g.Trial.Commit, named.File)
	if err != nil {
		return proof.Void, err
	}
	line := lines.Read(named.File, "", string(source)).Only(func(l *lines.Line) bool { return l.Number == named.Line })
	own := mutate.Candidates([]lines.File{line})
	if slices.ContainsFunc(own, func(m state.Mutant) bool { return m.Text == named.Text }) {
		return proof.Killed, nil
	}
	for _, m := range own {
		if fate, err := g.Try(ctx, m); fate == proof.Killed || err != nil {
			return fate, err
		}
	}
	return proof.Foreign, nil
}

// patience returns how long a command may run on a mutant before that is taken to hang. It leaves room for a build.
func (g Gauge) patience() time.Duration {
	var longest time.Duration
	for _, report := range g.Unmutated {
		longest = max(longest, report.Took)
	}
	return 20*time.Second + 5*longest
}

// commit returns a commit with the mutant in it, or "" if there is no line for the mutant.
func (g Gauge) commit(ctx context.Context, m state.Mutant) (string, error) {
	file, err := g.Repo.File(g.Trial.Commit, m.File)
	if err != nil || !file.IsPlain() {
		return "", err
	}
	source, err := g.Repo.Content(file)
	if err != nil {
		return "", err
	}
	mutated, fits := lines.Replace(string(source), m.Line, m.Text)
	if !fits {
		return "", nil
	}
	file, err = g.Repo.WriteBlob(ctx, []byte(mutated), file)
	if err != nil {
		return "", err
	}
	tree, err := g.Repo.Overlay(ctx, g.Trial.Commit, map[string]git.File{m.File: file})
	if err != nil {
		return "", err
	}
	return g.Repo.ScratchCommit(ctx, tree, g.Trial.Commit)
}
