package attempt

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/loop/loop/runner/internal/agent"
	"github.com/loop/loop/runner/internal/proof"
	"github.com/loop/loop/runner/internal/store"
	"github.com/loop/loop/runner/internal/sys/git"
	"github.com/loop/loop/runner/internal/sys/pool"
	"github.com/loop/loop/runner/internal/sys/secrets"
	"github.com/loop/loop/runner/internal/toolchain"
	"github.com/loop/loop/runner/internal/toolchain/runners"
	"github.com/loop/loop/runner/state"
)

// turnAside takes a turn that is no part of the work: in a fresh context, and in a worktree and a folder
// that are emptied after it. Only collect, if there is one, sees what it left.
func (a *attempt) turnAside(ctx context.Context, phase state.Phase, commit string,
	request func(ctx context.Context, private string) (ask, error), collect func(dir string) error,
) (err error) {
	p, err := a.permit(phase)
	if err != nil {
		return err
	}
	owner := a.Task.ID + "." + string(phase)
	slot := a.Agents.Hold(owner, "")
	private := a.Aside(a.Task.ID, phase)
	defer func() {
		err = errors.Join(err, os.RemoveAll(private), slot.Wipe(context.WithoutCancel(ctx)))
		a.Agents.Release(owner)
	}()
	if err := errors.Join(slot.Prepare(ctx, commit, a.log), os.RemoveAll(private), os.MkdirAll(private, 0o700)); err != nil {
		return err
	}
	t := a.turnIn(slot, private, p)
	t.Phase = phase
	if phase == state.PhaseHidden {
		t.Attempt = a.Work.Hidden.Tries + 1
		t.Activity = io.Discard
	}
	t.Unheard = true
	unequip, err := a.equip(ctx, t, string(phase))
	if err != nil {
		return err
	}
	defer unequip()
	k, err := request(ctx, private)
	if err != nil {
		return err
	}
	t.Brief, err = a.briefAside(t)
	if err != nil {
		return err
	}
	t.Request = a.phrase(k, string(phase))
	t.Objective = a.objective(k)
	if err := a.record(state.TurnStarted{Of: a.of, Aside: phase, Agent: p.Agent, Model: p.Model}); err != nil {
		return err
	}
	result, err := a.take(ctx, agent.Pursuing(a.taker, a.Continuations, func() string {
		tree, _ := pool.Snapshot(ctx, a.Repo, slot.Dir) // without one, no progress shows
		return tree
	}), t)
	ended := state.TurnEnded{Of: a.of, Aside: phase, Usage: result.Usage, Denials: result.Denials}
	switch {
	case err != nil:
		ended.Error = secrets.MaskOf(ctx).Text(err.Error())
	case collect != nil:
		err = collect(slot.Dir)
	case result.Blocked != "":
		ended.Verdict = &state.Verdict{Fault: "the reviewer came to no end: " + result.Blocked}
	default:
		ended.Verdict = new(readVerdict(ctx, t))
	}
	return errors.Join(err, a.record(ended))
}

// wantsHidden reports whether hidden tests are still to be written. Owed tests are another's already.
func (a *attempt) wantsHidden() bool {
	w := a.Work
	if !a.Rules.Hidden || w.Red.Commit == "" || w.Red.Owed || w.Green.Proof == state.RedOnly || w.Hidden.Tries >= a.Attempts {
		return false
	}
	return !w.Hidden.Kept || len(store.UnsealHidden(a.Sealed(a.Task.ID))) == 0
}

var askHidden = ask{"write more tests", "Write them in new test files, with names of their own; any other change is dropped. " +
	"Put the id of its requirement, such as R1.2, in a comment above each test. They must fail today because the behaviour is missing."}

// writeHidden has a turn write more tests, and keeps them if they are red too.
func (a *attempt) writeHidden(ctx context.Context) error {
	a.heading("hidden tests")
	paths, err := a.Repo.Paths(a.Work.Red.Commit)
	if err != nil {
		return err
	}
	request := func(context.Context, string) (ask, error) {
		if fault := a.Work.Hidden.Fault; fault != "" {
			return ask{askHidden.now, askHidden.rules + "\n\n# What went wrong\n\n" + fault + ".\n"}, nil
		}
		return askHidden, nil
	}
	tests := store.HiddenTests{}
	err = a.turnAside(ctx, state.PhaseHidden, a.Work.Red.Commit, request, func(dir string) error {
		for _, name := range toolchain.ScenarioFiles(dir) {
			_, old := slices.BinarySearch(paths, name)
			if info, err := os.Lstat(filepath.Join(dir, name)); !old && err == nil && info.Mode().IsRegular() && a.Rules.MayBeHidden(a.Task, name) {
				tests[name], _ = os.ReadFile(filepath.Join(dir, name))
			}
		}
		return nil
	})
	if err != nil {
		return err
	}
	tidied, err := a.Judges.Format(ctx, a.formatting(io.Discard), tests)
	if err != nil {
		return err
	}
	maps.Copy(tests, tidied)
	fault, err := a.judgeHidden(ctx, tests, paths)
	if fault == "" && err == nil {
		err = tests.Seal(a.Sealed(a.Task.ID))
	}
	if err != nil {
		return err
	}
	fmt.Fprintln(a.log, cmp.Or(fault, "they are red, and sealed"))
	return a.record(state.HiddenJudged{Of: a.of, Fault: fault})
}

// judgeHidden says why tests will not do, in words that quote nothing of them. They must be red by themselves, and fit beside the visible ones.
func (a *attempt) judgeHidden(ctx context.Context, tests store.HiddenTests, paths []string) (fault string, err error) {
	if len(tests) == 0 {
		return "no new test file was written", nil
	}
	if fault := leakInHidden(ctx, tests); fault != "" {
		return fault, nil
	}
	visible := map[string]git.File{}
	for _, name := range a.Work.Red.Files {
		if runners.HoldsTests(name) || !slices.ContainsFunc(a.Work.Red.Files, runners.HoldsTests) {
			visible[name], err = a.Repo.File(a.Work.Base, name)
			if err != nil {
				return "", err
			}
		}
	}
	tree, err := a.Repo.Overlay(ctx, a.Work.Red.Commit, visible)
	if err != nil {
		return "", err
	}
	alone, err := a.Repo.Commit(ctx, tree, a.workMessage(), a.Work.Base)
	if err != nil {
		return "", err
	}
	claim := proof.RedClaim{Task: a.Task, Paths: slices.AppendSeq(paths, maps.Keys(tests)), Files: proof.HiddenFiles(tests)}
	for _, f := range claim.Files {
		if len(a.Rules.Project(a.Task).InSettings(f)) > 0 {
			return "the hidden tests would change how tests run", nil
		}
	}
	for _, commit := range []string{alone, a.Work.Red.Commit} {
		r, err := a.Judges.Try(ctx, pool.Trial{
			Owner: a.Task.ID, Base: a.Work.Base, Commit: commit, Commands: a.Rules.HiddenCommands(tests), Hidden: tests, Log: io.Discard, Doubt: proof.RetryOnce,
		})
		claim.Reports = r.Reports
		if err != nil || r.Refusal != nil {
			return "the hidden tests could not be set up", err
		}
		if _, refusal := a.Rules.Red(claim); refusal != nil {
			return "the hidden tests pass without the change, have an error of their own, or clash with the visible ones", nil
		}
	}
	return "", nil
}
