package landing

import (
	"context"
	"io"

	"github.com/loop/loop/runner/internal/proof"
	"github.com/loop/loop/runner/internal/sys/pool"
)

// A tester runs commands on commits that stand on one base, and judges what they show. It writes nothing to git.
// A landing, a train and a rebuild all test with one.
type tester struct {
	judges   *pool.Pool
	owner    string // The worktrees are held in this name.
	base     string
	log      io.Writer
	rules    proof.Rules
	redTests []string // The task is to mend these tests, so the baseline does not excuse them.
	onFlaky  func(tests []string) error
}

// trial returns a trial that retries and excuses nothing.
func (t tester) trial(commit string, commands []string) pool.Trial {
	return pool.Trial{Owner: t.owner, Base: t.base, Commit: commit, Commands: commands, Log: t.log}
}

// run runs commands on a commit, and reports the tests that prove flaky.
func (t tester) run(ctx context.Context, commit string, commands []string, retries proof.Retries) (pool.Result, error) {
	trial := t.trial(commit, commands)
	trial.Retries = retries
	trial.Excused = t.rules.Excused(t.redTests)
	r, err := t.judges.Try(ctx, trial)
	if err != nil {
		return r, err
	}
	return r, t.reportFlaky(r.Flaky)
}

func (t tester) reportFlaky(tests []string) error {
	if len(tests) == 0 {
		return nil
	}
	return t.onFlaky(tests)
}
