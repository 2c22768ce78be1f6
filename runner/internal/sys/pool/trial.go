package pool

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/loop/loop/runner/internal/proof"
	"github.com/loop/loop/runner/internal/store"
	"github.com/loop/loop/runner/internal/toolchain/results"
	"github.com/loop/loop/runner/internal/toolchain/runners"
	"github.com/loop/loop/runner/state"
)

// A Trial is commands to run on a commit, in a worktree that holds nothing else but its dependencies.
type Trial struct {
	Owner        string
	Base, Commit string // A set-up that fails on Commit, and passes on Base, is a refusal.
	Commands     []string
	Hidden       store.HiddenTests // These tests are in the worktree while the commands run.
	NoCache      bool              // The commands run even if they have passed on that tree before.
	Limit        time.Duration     // If it is set, and less than the pool's, each command may run only for this long.
	Log          io.Writer
	// Retries says how often a failure is to be tried again, to see whether it is flaky. Nil is never.
	Retries proof.Retries
	// Excused says whether a failure is an old one. A command with only such failures is made to go on past them. Nil excuses none.
	Excused func(id string) bool

	goOn bool
}

// ExcuseAll is for a commit that is not being judged, on which every failure is an old one.
func ExcuseAll(string) bool { return true }

// A Result is what a trial showed. In its reports, a flaky test has passed.
type Result struct {
	Reports results.Reports
	Flaky   []string
	Refusal *state.Refusal
}

// Try runs a trial.
func (p *Pool) Try(ctx context.Context, t Trial) (Result, error) {
	tree, err := p.Repo.Tree(t.Commit)
	if err != nil {
		return Result{}, err
	}
	if !t.NoCache && len(t.Hidden) == 0 {
		if reports := p.passes.lookup(tree, t.Commands, t.Log); reports != nil {
			return Result{Reports: reports}, nil
		}
	}
	reports, refusal, err := p.runAwake(ctx, t, t.Commands)
	if len(t.Hidden) == 0 && err == nil {
		p.passes.add(tree, reports)
	}
	if refusal != nil || err != nil {
		return Result{Reports: reports, Refusal: refusal}, err
	}
	return p.Recheck(ctx, t, reports)
}

// Recheck goes on with a trial whose commands have run once.
func (p *Pool) Recheck(ctx context.Context, t Trial, first results.Reports) (Result, error) {
	r := Result{Reports: first}
	rerun := func(command string) (results.Reports, error) {
		reports, _, err := p.runOnce(ctx, t, []string{command})
		return reports, err
	}
	for i := range r.Reports {
		var err error
		t.goOn, err = p.goPastOldFailures(ctx, t, &r.Reports[i])
		if err != nil {
			return r, err
		}
		flaky, err := proof.Retry(&r.Reports[i], t.Retries, rerun)
		r.Flaky = proof.MergeFlaky(r.Flaky, flaky)
		if err != nil {
			return r, err
		}
	}
	return r, nil
}

// goPastOldFailures replaces a report whose failures are all excused, and may hide others. It reports whether it did.
func (p *Pool) goPastOldFailures(ctx context.Context, t Trial, report *results.Report) (bool, error) {
	isNew := func(id string) bool { return t.Excused == nil || !t.Excused(id) }
	if slices.ContainsFunc(results.Reports{*report}.Failing(), isNew) {
		return false, nil
	}
	mayHide, err := runners.MayHideMore(*report, p.Repo.At(t.Commit))
	if !mayHide || err != nil {
		return false, err
	}
	fmt.Fprintln(t.Log, "(only old failures show, so that is run again, and goes on past them)")
	t.goOn = true
	again, _, err := p.runOnce(ctx, t, []string{report.Command})
	if len(again) > 0 {
		*report = again[0]
	}
	return true, err
}

func (p *Pool) runOnce(ctx context.Context, t Trial, commands []string) (results.Reports, *state.Refusal, error) {
	if len(commands) == 0 {
		return nil, nil, nil
	}
	var reports results.Reports
	refusal, err := p.withSlot(ctx, t, func(slot *Slot) error {
		remove, err := t.Hidden.WriteInto(slot.Dir)
		defer remove()
		if err == nil {
			reports, err = slot.run(ctx, commands, t)
		}
		return err
	})
	return reports, refusal, err
}

// withSlot calls do with a slot that is at the trial's commit. It waits for
// its turn before it takes one, so that no more are set up than can be used at once.
func (p *Pool) withSlot(ctx context.Context, t Trial, do func(*Slot) error) (*state.Refusal, error) {
	if p.trials != nil {
		select {
		case p.trials <- struct{}{}:
			defer func() { <-p.trials }()
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
	slot := p.Hold(t.Owner, "")
	defer p.Release(t.Owner)
	err := slot.Prepare(ctx, t.Commit, t.Log)
	if setup, failed := errors.AsType[*SetupError](err); failed && t.Base != t.Commit {
		if err := slot.Prepare(ctx, t.Base, t.Log); err != nil {
			return nil, err
		}
		return setup.Refusal(), nil
	}
	if err != nil {
		return nil, err
	}
	return nil, do(slot)
}
