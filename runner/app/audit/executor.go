package audit

import (
	"context"
	"errors"
	"io"
	"slices"
	"strings"
	"sync"

	"github.com/loop/loop/runner/internal/proof"
	"github.com/loop/loop/runner/internal/sys/pool"
	"github.com/loop/loop/runner/internal/toolchain/results"
)

// poolName begins the names of an audit's worktrees.
const poolName = "audit"

// An executor runs each command at most once on each commit, and shares the result among landings. It is safe for concurrent use.
type executor struct {
	worktrees *pool.Pool
	claims    []*claim

	mu   sync.Mutex
	runs map[execution]func() (pool.Result, error)
}

type execution struct{ commit, command string }

func newExecutor(worktrees *pool.Pool, claims []*claim) *executor {
	return &executor{worktrees: worktrees, claims: claims, runs: map[execution]func() (pool.Result, error){}}
}

// run returns what commands show on a commit. A failure counts only if it comes twice.
// A missing program is an error, since it says nothing of the proof.
func (e *executor) run(ctx context.Context, commit string, commands []string) (results.Reports, error) {
	var reports results.Reports
	for _, command := range commands {
		r, err := e.runOnce(ctx, commit, command)
		if err != nil {
			return nil, err
		}
		for _, f := range r.Reports[0].Faults {
			if f.Kind == results.MissingProgram {
				return nil, errors.New(f.Summary)
			}
		}
		reports = append(reports, r.Reports...)
	}
	return reports, nil
}

func (e *executor) runOnce(ctx context.Context, commit, command string) (pool.Result, error) {
	key := execution{commit, command}
	e.mu.Lock()
	result, started := e.runs[key]
	if !started {
		trial := e.trial(commit, []string{command})
		result = sync.OnceValues(func() (pool.Result, error) { return e.worktrees.Try(ctx, trial) })
		e.runs[key] = result
	}
	e.mu.Unlock()
	return result()
}

// trial returns one in which a failure counts only if it comes twice.
func (e *executor) trial(commit string, commands []string) pool.Trial {
	return pool.Trial{
		Owner:    commit + strings.Join(commands, "\n"),
		Base:     commit,
		Commit:   commit,
		Commands: commands,
		Log:      io.Discard,
		Retries:  proof.RetryOnce,
		Excused:  func(id string) bool { return e.isExcused(commands, id) },
	}
}

// isExcused reports whether commands may go on past a failure.
// The commits name the excused failures of a task's own test, but not those of the suite.
func (e *executor) isExcused(commands []string, id string) bool {
	return slices.ContainsFunc(e.claims, func(c *claim) bool {
		isOfSuite := func(command string) bool { return slices.Contains(c.evidence.Suite, command) }
		return slices.ContainsFunc(commands, isOfSuite) || slices.Contains(c.evidence.Excused, id)
	})
}
