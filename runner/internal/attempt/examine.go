package attempt

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/loop/loop/runner/internal/branch"
	"github.com/loop/loop/runner/internal/proof"
	"github.com/loop/loop/runner/internal/strength"
	"github.com/loop/loop/runner/internal/sys/pool"
	"github.com/loop/loop/runner/internal/toolchain"
	"github.com/loop/loop/runner/internal/toolchain/results"
	"github.com/loop/loop/runner/state"
	"github.com/loop/loop/specs"
)

var examineStep = step{
	isDue: func(a *attempt) bool {
		w := a.Work
		return w.Step == state.StepLand && w.Head != w.Base && w.Green.Proof != state.Attested && !w.IsExamined()
	},
	run: examine,
}

// examine looks, with no model, for signs that green work has not done its task. The agent gets one turn for each kind of sign.
func examine(ctx context.Context, a *attempt) error {
	x, err := newExaminer(a)
	if err != nil {
		return err
	}
	refusal, err := x.runTests(ctx)
	if err != nil {
		return err
	}
	if refusal != nil {
		return a.refuse(refusal)
	}
	if err := errors.Join(x.measureStrength(ctx), x.readSigns(ctx)); err != nil {
		return err
	}
	return a.record(state.WorkExamined{Of: a.of, Examination: x.found, Lesson: lessonOf(x.found.Doubts, a.Work.Heard)})
}

// An examiner gathers the examination of a green commit.
type examiner struct {
	a       *attempt
	change  proof.Change
	written proof.Written
	found   state.Examination
	// trial and reports are the run of the task's tests, if it has any.
	trial   pool.Trial
	reports results.Reports
}

func newExaminer(a *attempt) (*examiner, error) {
	x := &examiner{a: a, found: state.Examination{Commit: a.Work.Green.Commit}}
	diff, err := a.trees.diffOf(a.Work.Green.Commit)
	if err != nil {
		return nil, err
	}
	x.change, err = a.Rules.Sort(a.Task, diff)
	if err != nil {
		return nil, err
	}
	isPlainChore := a.Task.Kind == specs.Chore && len(x.change.Source) == 0
	x.found.Reviewable = a.isReviewed() && !isPlainChore
	x.written, err = a.Rules.ReadLines(a.Task, diff)
	return x, err
}

// mayMutate reports whether the task has tests that are to show its code: its own, or those that it is owed.
func (x *examiner) mayMutate() bool {
	a := x.a
	return a.Rules.Mutants > 0 && (a.Work.Green.Proof == state.RedGreen || a.countsOnOwed() && a.Task.Kind == specs.Code)
}

// runTests runs all of the task's tests on the work as it is to land, which may have more of them than were frozen.
// That is mostly a run which has just passed, and so costs nothing.
func (x *examiner) runTests(ctx context.Context) (*state.Refusal, error) {
	a := x.a
	green := a.Work.Green
	x.found.Passed = green.Tests
	if !x.mayMutate() && !a.isReviewed() || a.Work.Owing {
		return nil, nil
	}
	commit, commands := green.Commit, x.commands()
	if a.countsOnOwed() {
		var err error
		commit, err = a.trees.withOwed(ctx, commit)
		if err != nil {
			return nil, err
		}
	}
	x.trial = a.tester.trial(commit, commands)
	x.trial.Retries = a.Rules.TaskRetries(a.Task, green.Tests)
	r, err := a.tester.try(ctx, x.trial)
	x.reports = r.Reports
	x.found.Passed = proof.PassedIn(r.Reports)
	if err != nil || green.Proof != state.RedGreen {
		return nil, err
	}
	return cmp.Or(r.Refusal, a.Rules.Passing(r.Reports, green.Tests)), nil
}

// commands returns those that made the work green, and any others that run the tests which it adds or is owed.
func (x *examiner) commands() []string {
	a := x.a
	commands := slices.Clone(a.Work.Green.Commands)
	var added, more []string
	for _, f := range x.change.Tests {
		if toolchain.DeclaresTests(f.Path, f.After) && !slices.Contains(a.Work.Red.Files, f.Path) {
			added = append(added, f.Path)
		}
	}
	if len(added) > 0 {
		more = a.Rules.Commands(specs.Task{}, added)
	}
	if len(commands) == 0 && a.countsOnOwed() {
		more = append(more, branch.OwedCommands(a.Work.Owed)...)
	}
	for _, command := range more {
		if !slices.Contains(commands, command) {
			commands = append(commands, command)
		}
	}
	return commands
}

// measureStrength runs the task's tests on mutants of its code, unless it has just done so on the same files.
func (x *examiner) measureStrength(ctx context.Context) error {
	a := x.a
	if !x.mayMutate() || len(x.found.Passed) == 0 {
		return nil
	}
	x.found.Strength = a.Work.Examined.Strength
	if !x.isMeasured(x.found.Strength) {
		a.heading("trying the tests on mutants")
		x.trial.Log = a.log
		gauge := strength.Gauge{Repo: a.Repo, Judges: a.Judges, Trial: x.trial, Unmutated: x.reports, Flaky: a.Rules.Baseline.Flaky}
		var err error
		x.found.Strength, err = gauge.Measure(ctx, x.written.Mutants(), a.Rules.Mutants)
		if err != nil {
			return err
		}
	}
	x.found.Strength.Commit = x.trial.Commit
	if a.Rules.Passing(x.reports, nil) == nil { // Owed tests that still fail may be just those of this code.
		x.found.Doubts = x.written.WeakTests(x.found.Strength)
	}
	return nil
}

func (x *examiner) isMeasured(last state.Strength) bool {
	if last.Commit == "" || !slices.Equal(last.Commands, x.trial.Commands) {
		return false
	}
	changes, err := x.a.Repo.Changes(last.Commit, x.trial.Commit)
	return err == nil && len(changes) == 0
}

// readSigns adds the doubts that the text of the change raises.
func (x *examiner) readSigns(ctx context.Context) error {
	a := x.a
	hasChecks := len(a.Rules.Baseline.Checks) > 0
	x.found.Doubts = slices.Concat(x.found.Doubts, x.written.Unfinished(), x.written.Suppressed(a.Task, hasChecks))
	// Tests that are written ahead of their code name what they cannot have, and a person's step may be what is missing.
	isWhole := a.Task.Kind != specs.Check && !a.isOnlyTests() && !a.Rework && a.Work.ManualStep == ""
	if !isWhole || len(x.written.Paths) == 0 {
		return nil
	}
	for _, ask := range x.written.Lacks(proof.AsksOf(a.Task.Text)) {
		isExcused, err := x.isExcused(ctx, ask)
		if err != nil {
			return err
		}
		if !isExcused {
			x.found.Doubts = append(x.found.Doubts, proof.Untouched(ask))
		}
	}
	return nil
}

// isExcused reports whether the change need not have something. That is so for the spec's own
// documents, for an owed test, and for a name that the project's code has already.
func (x *examiner) isExcused(ctx context.Context, ask proof.Ask) (bool, error) {
	a := x.a
	if ask.IsFile {
		return slices.ContainsFunc(slices.Concat([]string{a.Rules.Document}, a.Companions, branch.OwedPaths(a.Work.Owed)), ask.IsPath), nil
	}
	files, err := a.Repo.FilesContaining(ctx, a.Work.Ground(), ask.Text)
	return slices.ContainsFunc(files, func(file string) bool { return toolchain.IsSource(file) && !a.isTestFile(file) }), err
}

// remedies says what to do about each kind of doubt.
var remedies = map[state.ExceptionKind]string{
	state.ExceptWeakTests: "loop changed single lines of your code, and no test noticed. " +
		"Add tests that check what the code gives or does. If the code is only a stub, write the rest of it.",
	state.ExceptUnfinished: "Finish that work, and let every new test run.",
	state.ExceptSuppressed: "Mend what the check finds, and have the code behave the same under test.",
	state.ExceptUntouched:  "Do that part of the task too.",
}

// lessonOf returns what an agent is told of the doubts, or nothing if it has had a turn for every kind among them.
func lessonOf(doubts []state.Exception, heard []state.ExceptionKind) state.Refusal {
	if !slices.ContainsFunc(doubts, func(e state.Exception) bool { return !slices.Contains(heard, e.Kind) }) {
		return state.Refusal{}
	}
	var b strings.Builder
	for i, e := range doubts {
		fmt.Fprintln(&b, withRemark(e.String(), e.Detail))
		if i+1 == len(doubts) || doubts[i+1].Kind != e.Kind {
			fmt.Fprintf(&b, "%s\n\n", remedies[e.Kind])
		}
	}
	return state.Refusal{Code: state.RefusedDoubted, Reason: "it does not look done: " + listExceptions(doubts), Detail: strings.TrimSpace(b.String())}
}
