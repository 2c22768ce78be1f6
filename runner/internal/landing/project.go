package landing

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/loop/loop/runner/internal/proof"
	"github.com/loop/loop/runner/internal/sys/git"
	"github.com/loop/loop/runner/internal/sys/pool"
	"github.com/loop/loop/runner/internal/toolchain"
	"github.com/loop/loop/runner/internal/toolchain/results"
	"github.com/loop/loop/runner/state"
)

// detect finds the project's commands on the offer's tree. The rules then go by those.
func (l *Landing) detect(o *offer) (err error) {
	o.after, err = toolchain.Detect(l.Repo.At(o.tree), l.Rules.Given)
	l.Rules = l.Rules.For(o.after)
	return err
}

// A presence says whether a command can run on the tip, and on the offer's tree.
type presence struct{ onTip, onOffer bool }

// presenceOf tells that of a command of the offer. Before has those of its kind that the tip has.
// Only one that could not run at the baseline is looked for in the trees, since set-up may make what another needs.
func (l *Landing) presenceOf(o *offer, command string, before toolchain.Commands) (presence, error) {
	if !slices.Contains(l.Rules.Baseline.Absent, command) {
		return presence{onTip: slices.Contains(before.Texts(), command), onOffer: true}, nil
	}
	missingOnTip, err := toolchain.Missing(l.Repo.At(l.Tip), command)
	if err != nil || missingOnTip == "" {
		return presence{onTip: true, onOffer: true}, err
	}
	missing, err := toolchain.Missing(l.Repo.At(o.tree), command)
	return presence{onOffer: missing == ""}, err
}

// planCommands settles which of the suite's commands and of the checks are to run on the offer, and which of those it brings.
func (l *Landing) planCommands(o *offer) error {
	due := func(after, before toolchain.Commands) (toolchain.Commands, error) {
		var commands toolchain.Commands
		for _, c := range after {
			p, err := l.presenceOf(o, c.Text, before)
			if err != nil {
				return nil, err
			}
			if p.onOffer {
				commands = append(commands, c)
			}
			if p.onOffer && !p.onTip {
				o.landed.Brings = append(o.landed.Brings, c.Text)
			}
		}
		return commands, nil
	}
	suite, err := due(o.after.Suite, o.before.Suite)
	if err != nil {
		return err
	}
	o.Suite = suite.Texts()
	o.checks, err = due(o.after.Checks, o.before.Checks)
	for _, command := range o.landed.Brings { // A project that has just begun need not have a test yet.
		l.Rules.Baseline.Failing = append(slices.Clip(l.Rules.Baseline.Failing), results.NoTestsID(command))
	}
	for _, command := range o.before.Dropped(o.after) {
		if slices.Contains(l.Rules.Baseline.FailingChecks, command) {
			continue
		}
		o.raised = append(o.raised, state.Exception{
			Kind: state.ExceptSettings, Subject: "`" + command + "` is gone", Detail: "it held every landing, and no command of the project runs it any more",
		})
	}
	return err
}

// noteEmptySuites records the commands that the offer brings, and that have no test to run yet.
func (o *offer) noteEmptySuites(suite results.Reports) {
	for _, report := range suite {
		if report.Has(results.NoTests) && slices.Contains(o.landed.Brings, report.Command) {
			o.landed.Excused = append(o.landed.Excused, results.NoTestsID(report.Command))
		}
	}
	o.Work.Green.Excused = slices.Concat(o.Work.Green.Excused, o.landed.Excused)
}

// passChecks runs the project's checks on the offer, in a worktree that no test has left files in.
func (l *Landing) passChecks(ctx context.Context, o *offer) (*state.Refusal, error) {
	var commands []string
	var checks toolchain.Commands
	for _, check := range o.checks {
		filled, err := proof.WithChanged([]string{check.Text}, o.files)
		if err != nil {
			return nil, err
		}
		if len(filled) > 0 {
			commands = append(commands, filled[0])
			checks = append(checks, check)
		}
	}
	r, err := l.try(ctx, o.commit, commands, nil)
	if r.Refusal != nil || err != nil {
		return r.Refusal, err
	}
	var broken results.Reports
	for i, report := range r.Reports {
		if report.Passed() {
			o.Checks = append(o.Checks, report.Command)
			o.landed.ChecksPassed = append(o.landed.ChecksPassed, checks[i].Text)
			continue
		}
		blamed, err := l.isToBlame(ctx, o, checks[i], report)
		if err != nil {
			return nil, err
		}
		if blamed {
			broken = append(broken, report)
			continue
		}
		fmt.Fprintf(l.Log, "`%s` does not pass without this task either\n", report.Command)
		o.landed.ChecksFailing = append(o.landed.ChecksFailing, checks[i].Text)
	}
	return proof.FailedChecks(broken), nil
}

// isToBlame reports whether a check fails by the task's doing. It does not if what the tip has in its place fails too.
func (l *Landing) isToBlame(ctx context.Context, o *offer, check toolchain.Command, report results.Report) (bool, error) {
	onTip := []string{check.Text}
	if slices.Contains(o.landed.Brings, check.Text) {
		if report.Has(results.MissingProgram) && !check.Installed { // No agent can install a program on this machine.
			return false, nil
		}
		onTip = o.before.Predecessors(check)
	}
	failedBefore := func(command string) bool { return slices.Contains(l.Rules.Baseline.FailingChecks, command) }
	if slices.ContainsFunc(onTip, failedBefore) {
		return false, nil
	}
	if len(onTip) == 0 || report.Command != check.Text { // It is new, or it ran on the task's own files.
		return true, nil
	}
	// The baseline is not enough, since the machine may have changed.
	r, err := l.Judges.Try(ctx, pool.Trial{Owner: l.Task.ID, Base: l.Tip, Commit: l.Tip, Commands: onTip, Afresh: true, Log: l.Log})
	if err != nil {
		return false, err
	}
	return !slices.ContainsFunc(r.Reports, func(r results.Report) bool { return !r.Passed() }), nil
}

// format has the project's formatters rewrite the task's files in the offer. It comes before the tests, so that those see the files which land.
func (l *Landing) format(ctx context.Context, o *offer) (*state.Refusal, error) {
	files, err := l.formatted(ctx, o, l.Tip)
	if err != nil {
		return nil, err
	}
	// A formatter may be the task's own work, so of a frozen test it may change only the layout.
	for _, name := range o.Work.Red.Files {
		frozen, errFrozen := l.Repo.Read(o.tree, name)
		tidied, errTidied := l.Repo.Content(files[name])
		if err := errors.Join(errFrozen, errTidied); err != nil {
			return nil, err
		}
		if l.Rules.IsTestFile(l.Task, name) && proof.MayWeaken(frozen, tidied) {
			delete(files, name)
		}
	}
	if len(files) == 0 {
		return nil, nil
	}
	fmt.Fprintf(l.Log, "formatted %s\n", strings.Join(slices.Sorted(maps.Keys(files)), ", "))
	before := o.tree
	o.tree, err = l.Repo.Overlay(ctx, before, files)
	if err != nil {
		return nil, err
	}
	return l.renewRed(ctx, o, before, "the formatter")
}

// formatted returns those of the files that the offer has changed since a tree which the formatters would write otherwise.
func (l *Landing) formatted(ctx context.Context, o *offer, since string) (map[string]git.File, error) {
	changes, err := l.changes(since, o.tree)
	if err != nil {
		return nil, err
	}
	return l.Judges.FormatChanges(ctx, pool.Formatting{Owner: l.Task.ID, Base: l.Tip, Tree: o.tree, Formatters: o.after.Formatters, Log: l.Log}, changes)
}

// addPapers puts the node's papers into the offer, formatted, so that the project's format check still passes with them.
func (l *Landing) addPapers(ctx context.Context, o *offer) (err error) {
	if len(l.Papers.Files) == 0 && l.Papers.Plan == "" {
		return nil
	}
	before := o.tree
	o.tree, err = l.Papers.Onto(ctx, l.Repo, before)
	if err != nil {
		return err
	}
	files, err := l.formatted(ctx, o, before)
	if err != nil {
		return err
	}
	o.tree, err = l.Repo.Overlay(ctx, o.tree, files)
	return err
}
