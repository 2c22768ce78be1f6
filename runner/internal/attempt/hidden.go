package attempt

import (
	"cmp"
	"context"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/loop/loop/runner/internal/agent"
	"github.com/loop/loop/runner/internal/proof"
	"github.com/loop/loop/runner/internal/store"
	"github.com/loop/loop/runner/internal/sys/git"
	"github.com/loop/loop/runner/internal/sys/leak"
	"github.com/loop/loop/runner/internal/sys/pool"
	"github.com/loop/loop/runner/internal/toolchain"
	"github.com/loop/loop/runner/internal/toolchain/runners"
	"github.com/loop/loop/runner/state"
)

var hiddenStep = step{isDue: needsHiddenTests, run: writeHiddenTests}

// needsHiddenTests reports whether hidden tests are still to be written.
func needsHiddenTests(a *attempt) bool {
	w := a.Work
	isEligible := a.Rules.Hidden && w.IsFrozen()
	if !isEligible || w.Hidden.Tries >= a.Attempts {
		return false
	}
	return !w.Hidden.Kept || len(store.UnsealHidden(a.Sealed(a.Task.ID))) == 0
}

func askHidden(lastFault string) ask {
	k := ask{"write more tests", "Write them in new test files, with names of their own; any other change is dropped. " +
		"Put the id of its requirement, such as R1.2, in a comment above each test. They must fail today because the behaviour is missing."}
	if lastFault != "" {
		k.rules += "\n\n# What went wrong\n\n" + lastFault + ".\n"
	}
	return k
}

// writeHiddenTests has a turn write more tests, and keeps them if they are red too.
func writeHiddenTests(ctx context.Context, a *attempt) error {
	a.heading("hidden tests")
	j, err := newHiddenJudge(a)
	if err != nil {
		return err
	}
	var tests store.HiddenTests
	err = takeAside(ctx, a, aside{
		phase: state.PhaseHidden, commit: a.Work.Red.Commit, try: a.Work.Hidden.Tries + 1, secret: true,
		ask:      func(context.Context, prompter) (ask, error) { return askHidden(a.Work.Hidden.Fault), nil },
		conclude: func(t agent.Turn, _ string, _ *state.TurnEnded) { tests = j.collect(t.Dir) },
	})
	if err != nil {
		return err
	}
	formatted, err := a.Judges.Format(ctx, a.trees.formatting(io.Discard), tests)
	if err != nil {
		return err
	}
	maps.Copy(tests, formatted)
	fault, err := j.sealIfRed(ctx, tests)
	if err != nil {
		return err
	}
	a.logf("%s", cmp.Or(fault, "they are red, and sealed"))
	return a.record(state.HiddenJudged{Of: a.of, Fault: fault})
}

// A hiddenJudge judges tests that the task's agent must not see. Nothing that it logs or returns quotes them.
type hiddenJudge struct {
	a *attempt
	// paths has the files of the red commit, sorted.
	paths []string
}

func newHiddenJudge(a *attempt) (hiddenJudge, error) {
	paths, err := a.Repo.Paths(a.Work.Red.Commit)
	return hiddenJudge{a: a, paths: paths}, err
}

func (j hiddenJudge) isNewTestFile(name string) bool {
	return !hasPath(j.paths, name) && j.a.Rules.MayBeHidden(j.a.Task, name)
}

// collect reads the new test files in a worktree.
func (j hiddenJudge) collect(dir string) store.HiddenTests {
	tests := store.HiddenTests{}
	for _, name := range toolchain.ScenarioFiles(dir) {
		file := filepath.Join(dir, name)
		info, err := os.Lstat(file)
		if err == nil && info.Mode().IsRegular() && j.isNewTestFile(name) {
			tests[name], _ = os.ReadFile(file)
		}
	}
	return tests
}

// sealIfRed keeps the tests, or else says why they will not do.
func (j hiddenJudge) sealIfRed(ctx context.Context, tests store.HiddenTests) (fault string, err error) {
	fault, err = j.findFault(ctx, tests)
	if fault != "" || err != nil {
		return fault, err
	}
	return "", tests.Seal(j.a.Sealed(j.a.Task.ID))
}

// findFault says why tests will not do, or returns "". They must be red by themselves, and fit beside the visible ones.
func (j hiddenJudge) findFault(ctx context.Context, tests store.HiddenTests) (string, error) {
	a := j.a
	if len(tests) == 0 {
		return "no new test file was written", nil
	}
	if leaks := leak.InFiles(ctx, tests); len(leaks) > 0 {
		return leaks.Refusal().Reason, nil // Only the detail would name their files.
	}
	alone, err := j.withoutVisibleTests(ctx)
	if err != nil {
		return "", err
	}
	claim := proof.RedClaim{Task: a.Task, Paths: slices.AppendSeq(slices.Clone(j.paths), maps.Keys(tests)), Files: proof.HiddenFiles(tests)}
	for _, f := range claim.Files {
		if len(a.Rules.Project(a.Task).InSettings(f)) > 0 {
			return "the hidden tests would change how tests run", nil
		}
	}
	for _, commit := range []string{alone, a.Work.Red.Commit} {
		r, err := a.Judges.Try(ctx, pool.Trial{
			Owner: a.Task.ID, Base: a.Work.Base, Commit: commit, Commands: a.Rules.HiddenCommands(tests), Hidden: tests,
			Log: io.Discard, Retries: proof.RetryOnce,
		})
		if err != nil || r.Refusal != nil {
			return "the hidden tests could not be set up", err
		}
		claim.Reports = r.Reports
		if _, refusal := a.Rules.Red(claim); refusal != nil {
			return "the hidden tests pass without the change, have an error of their own, or clash with the visible ones", nil
		}
	}
	return "", nil
}

// withoutVisibleTests returns the red commit with its tests taken back. Its helpers and fixtures stay, if they can be told from tests.
func (j hiddenJudge) withoutVisibleTests(ctx context.Context) (string, error) {
	a := j.a
	red := a.Work.Red
	canTell := slices.ContainsFunc(red.Files, runners.HoldsTests)
	before := map[string]git.File{}
	for _, name := range red.Files {
		if canTell && !runners.HoldsTests(name) {
			continue
		}
		file, err := a.Repo.File(a.Work.Base, name)
		if err != nil {
			return "", err
		}
		before[name] = file
	}
	tree, err := a.Repo.Overlay(ctx, red.Commit, before)
	if err != nil {
		return "", err
	}
	return a.Repo.Commit(ctx, tree, a.trees.workMessage(), a.Work.Base)
}
