package landing

import (
	"context"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"

	"github.com/loop/loop/runner/internal/proof"
	"github.com/loop/loop/runner/internal/sys/git"
	"github.com/loop/loop/runner/internal/sys/pool"
	"github.com/loop/loop/runner/internal/toolchain/results"
	"github.com/loop/loop/runner/internal/toolchain/runners"
	"github.com/loop/loop/runner/state"
)

// ownTest returns what later landings must keep passing of this one.
func (o *offer) ownTest() state.TaskTest {
	green := o.Work.Green
	tests := slices.Compact(slices.Sorted(slices.Values(slices.Concat(green.Tests, o.beyondSuite))))
	return state.TaskTest{Task: o.Task.ID, Commands: slices.Concat(green.Commands, o.HiddenTests), Tests: tests, ByExitStatus: green.ByExitStatus}
}

// tryEarlier runs those of some earlier tasks' tests that the suite has not covered on the offer, and returns the ones that no longer pass.
func (l *Landing) tryEarlier(ctx context.Context, o *offer, earlier []state.TaskTest, suite results.Reports) ([]proof.Regression, error) {
	tests, commands := l.Rules.Uncovered(earlier, suite)
	if len(commands) == 0 {
		return nil, nil
	}
	fmt.Fprintln(l.Log, "the tests of earlier tasks that the suite may not run:")
	named := slices.DeleteFunc(slices.Clone(tests), func(test state.TaskTest) bool { return len(test.Tests) == 0 })
	_, namedCommands := l.Rules.Uncovered(named, suite)
	othersPass, err := l.passTogether(ctx, o.commit, proof.Without(commands, slices.Sorted(slices.Values(namedCommands))))
	if err != nil {
		return nil, err
	}
	if othersPass {
		tests = named
		commands = namedCommands
	}
	r, err := l.try(ctx, o.commit, commands, l.Rules.Doubt(nil))
	if err != nil {
		return nil, err
	}
	if r.Refusal != nil { // Set-up passed on this commit a moment ago.
		return nil, fmt.Errorf("%s: %s", r.Refusal.Reason, r.Refusal.Detail)
	}
	o.Flaky = proof.MergeFlaky(o.Flaky, r.Flaky)
	return l.Rules.Regressions(tests, r.Reports), nil
}

// passTogether reports whether several commands that give only an exit status all pass. Their number grows with each
// landing, so they are first run as one. If that fails, it does not show which of them does.
func (l *Landing) passTogether(ctx context.Context, commit string, commands []string) (bool, error) {
	if len(commands) < 2 {
		return false, nil
	}
	r, err := l.Judges.Try(ctx, pool.Trial{Owner: l.Task.ID, Base: l.Tip, Commit: commit, Commands: runners.Together(commands), Log: io.Discard})
	if err != nil || r.Refusal != nil || len(r.Reports.Failing()) > 0 {
		return false, err
	}
	fmt.Fprintf(l.Log, "%d commands pass, by exit status\n", len(commands))
	return true, nil
}

// keepEarlier refuses an offer that breaks an earlier task's test. One that it takes away is an exception, as it would be in the suite.
func (l *Landing) keepEarlier(ctx context.Context, o *offer, suite results.Reports) (*state.Refusal, error) {
	regressions, err := l.tryEarlier(ctx, o, l.Earlier, suite)
	if len(regressions) == 0 || err != nil {
		return nil, err
	}
	changes, err := l.changes(l.Tip, o.tree)
	if err != nil {
		return nil, err
	}
	// A command that is a test in itself stands in the spec, where no agent can change it.
	pleads := l.Work.Plea != nil && l.Work.Phase == state.PhaseFix
	for _, r := range regressions {
		if r.TestFails {
			return r.Refusal, nil
		}
		for _, command := range r.Failing {
			if !pleads && !deletesPartOf(command, changes) {
				r.Refusal.Detail += "\n\nIf this task makes that test wrong, change the test. If it is only a command, which you cannot change, give your reason as for an exception."
				return r.Refusal, nil
			}
			o.raised = append(o.raised, state.Exception{Kind: state.ExceptRemoved, Subject: command, Detail: "it is the test of task " + r.Test.Task + ", and no longer passes"})
		}
		o.raised = append(o.raised, r.Lost...)
	}
	return nil, nil
}

// deletesPartOf reports whether a change deletes a test file that a command names, by its path or its folder.
func deletesPartOf(command string, changes []git.Change) bool {
	scripts, _ := runners.Scripts(command)
	return slices.ContainsFunc(changes, func(c git.Change) bool {
		isNamed := strings.Contains(command, path.Base(c.Path)) || path.Dir(c.Path) != "." && strings.Contains(command, path.Dir(c.Path))
		return c.To == git.File{} && (slices.Contains(scripts, c.Path) || isNamed && runners.HoldsTests(c.Path))
	})
}
