package audit

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/loop/loop/runner/internal/proof"
	"github.com/loop/loop/runner/internal/toolchain/results"
	"github.com/loop/loop/runner/state"
	"github.com/loop/loop/specs"
)

// A replayer runs the commands that a landing names, and faults what does not come out as the landing says.
type replayer struct {
	subject  *subject
	executor *executor
}

// replay has one list of steps for each kind of proof.
func (r replayer) replay(ctx context.Context, c *claim) error {
	var steps []func(context.Context, *claim) error
	switch c.landing.Proof {
	case state.RedGreen:
		steps = append(steps, r.replayRed, r.replayGreen, r.replayAtTip)
	case state.RedOnly:
		steps = append(steps, r.replayRed)
	case state.Covered:
		steps = append(steps, r.replayGreen, r.replayAtTip)
		if c.restsOnSuite() {
			steps = append(steps, r.replaySuite)
		}
	default:
		steps = append(steps, r.replayGreen, r.replayExpectedFailure, r.replaySuite)
	}
	var errs []error
	for _, step := range append(steps, r.replayStrength) {
		errs = append(errs, step(ctx, c))
	}
	return errors.Join(errs...)
}

// outcomes returns how each test ended. A test that is reported twice has failed if either did.
func outcomes(reports results.Reports) map[string]results.Outcome {
	all := map[string]results.Outcome{}
	for _, t := range reports.Tests() {
		if all[t.ID] != results.Failed {
			all[t.ID] = t.Outcome
		}
	}
	return all
}

// excusing returns rules that excuse some failures.
func excusing(ids []string) proof.Rules { return proof.Rules{Baseline: state.Baseline{Failing: ids}} }

// replayRed checks that the task's tests fail on its red commit.
func (r replayer) replayRed(ctx context.Context, c *claim) error {
	reports, err := r.executor.run(ctx, c.evidence.Red, c.evidence.Tests)
	if err != nil {
		return err
	}
	if len(c.evidence.Failed) > 0 {
		seen := outcomes(reports)
		for _, id := range reports.Current(c.evidence.Failed) {
			if seen[id] != results.Failed {
				c.fault("%s does not fail on the red commit", results.ShortName(id))
			}
		}
		return nil
	}
	// A runner that gave only an exit status then may be one that loop can read now.
	wasUnnamed := c.landing.ByExitStatus || c.evidence.RedBy == state.ByExitStatus
	hasFaults := slices.ContainsFunc(reports, func(report results.Report) bool { return len(report.Faults) > 0 })
	if why := proof.NotFailing(reports); why != "" {
		c.fault("its tests must fail on the red commit, and %s", why)
	} else if !hasFaults && !wasUnnamed {
		c.fault("its tests build on the red commit, and it names none that fails")
	}
	return nil
}

// replayGreen checks that the task's tests pass on its landing.
func (r replayer) replayGreen(ctx context.Context, c *claim) error {
	reports, err := r.executor.run(ctx, c.commit.ID, c.evidence.AllTests())
	if err != nil || len(reports) == 0 {
		return err
	}
	canName := !reports.ByExitStatus() && !c.landing.ByExitStatus
	if canName && c.landing.Proof == state.RedGreen && len(c.evidence.Passed) == 0 {
		c.fault("it names no test that passed")
	}
	return r.expectPassing(ctx, c, reports, c.evidence.Passed)
}

// expectPassing faults what fails on a landing. It excuses what failed before the landing too, unless that is among the wanted tests.
func (r replayer) expectPassing(ctx context.Context, c *claim, reports results.Reports, wanted []string) error {
	excused := slices.Concat(c.evidence.Excused, c.evidence.Flaky)
	for _, report := range reports {
		if report.Runner == "" || excusing(excused).Passing(results.Reports{report}, nil) == nil {
			continue
		}
		before, err := r.executor.run(ctx, c.base(), []string{report.Command})
		if err != nil {
			return err
		}
		excused = append(excused, before.Failing()...)
		if before[0].OtherFailure != "" {
			excused = append(excused, before[0].ID())
		}
	}
	if refusal := excusing(excused).Passing(reports, wanted); refusal != nil {
		c.fault("on its landing, %s", refusal.Reason)
	}
	return nil
}

// replayExpectedFailure checks that the commands of a check which expects a failure do fail.
func (r replayer) replayExpectedFailure(ctx context.Context, c *claim) error {
	reports, err := r.executor.run(ctx, c.evidence.FailsOn, c.evidence.Fails)
	if err != nil || len(reports) == 0 {
		return err
	}
	if why := proof.NotFailing(reports); why != "" {
		c.fault("it expects the tests to fail, and %s", why)
	}
	return nil
}

// replaySuite runs the suite and the checks, which are all the proof of a landing without a red.
func (r replayer) replaySuite(ctx context.Context, c *claim) error {
	last, err := r.lastOfTrain(c)
	if err != nil {
		return err
	}
	suite, err := r.executor.run(ctx, last.commit.ID, c.evidence.Suite)
	if err != nil {
		return err
	}
	checks, err := r.executor.run(ctx, c.commit.ID, c.evidence.Checks)
	if err != nil {
		return err
	}
	return r.expectPassing(ctx, c, slices.Concat(suite, checks), nil)
}

// lastOfTrain returns the landing whose tree the suite saw for c.
// That is c itself, unless an unbroken line of landings that all name the same tree leads to that tree.
func (r replayer) lastOfTrain(c *claim) (*claim, error) {
	suiteTree := c.evidence.SuiteTree
	if suiteTree == "" {
		return c, nil
	}
	last := c
	for _, next := range r.subject.claimsAfter(c) {
		follows := len(next.commit.Parents) > 0 && next.base() == last.commit.ID
		if !follows || next.evidence.SuiteTree != suiteTree {
			break
		}
		last = next
	}
	if tree, err := r.subject.repo.Tree(last.commit.ID); tree != suiteTree {
		return c, err
	}
	return last, nil
}

// replayAtTip checks that a task's tests still pass, unless a later exception took them away.
func (r replayer) replayAtTip(ctx context.Context, c *claim) error {
	s := r.subject
	if c.commit.ID == s.tip || len(c.faults) > 0 {
		return nil
	}
	if slices.ContainsFunc(s.tasksAtTip, func(t specs.Task) bool { return t.ID == c.landing.Task && t.Boxed && !t.Done }) {
		c.note("its box is open again, so its tests need not pass at the tip")
		return nil
	}
	reports, err := r.executor.run(ctx, s.tip, c.evidence.AllTests())
	if err != nil {
		return err
	}
	later := slices.Concat(s.claimsAfter(c), s.foreign)
	if err := r.checkNamedAtTip(ctx, c, reports, later); err != nil {
		return err
	}
	for _, report := range reports {
		isJudgedByName := report.Runner != "" && !c.landing.ByExitStatus
		if report.Passed() || isJudgedByName {
			continue
		}
		if by := removedBy(later, func(subject string) bool { return strings.Contains(report.Command, subject) }); by != "" {
			c.note("`%s` was changed by an exception of %s", report.Command, by)
		} else {
			c.fault("at the tip, %s", excusing(nil).Passing(results.Reports{report}, nil).Reason)
		}
	}
	return nil
}

// checkNamedAtTip looks for each test that passed on a landing in the reports of its commands at the tip.
func (r replayer) checkNamedAtTip(ctx context.Context, c *claim, reports results.Reports, later []*claim) error {
	seen := outcomes(reports)
	wanted := reports.Current(c.evidence.Passed)
	// A runner stops at a path that is gone, so the suite is asked about what did not run.
	if slices.ContainsFunc(wanted, func(id string) bool { return seen[id] == "" }) {
		suite, err := r.executor.run(ctx, r.subject.tip, c.evidence.Suite)
		if err != nil {
			return err
		}
		seen = outcomes(slices.Concat(reports, suite))
		wanted = suite.Current(wanted)
	}
	for _, id := range wanted {
		name := results.ShortName(id)
		covers := func(subject string) bool {
			return strings.HasPrefix(id+"/", subject+"/") || strings.HasPrefix(id, subject+"::")
		}
		switch by := removedBy(later, covers); {
		case seen[id] == results.Passed:
		case seen[id] == results.Failed:
			c.fault("at the tip, %s", reports.Hinted(name+" fails"))
		case by != "":
			c.note("%s was taken away or renamed by %s", name, by)
		default:
			c.fault("at the tip, %s does not run", name)
		}
	}
	return nil
}

var removingKinds = []state.ExceptionKind{state.ExceptRemoved, state.ExceptSkipped, state.ExceptRewritten}

// removedBy returns the task of the first landing that takes a matching test away, by an exception or by renaming it.
func removedBy(claims []*claim, matches func(subject string) bool) string {
	for _, c := range claims {
		if slices.ContainsFunc(c.landing.Trailers["Renamed"], matches) {
			return c.landing.Task
		}
		for _, e := range c.evidence.Exceptions {
			if slices.Contains(removingKinds, e.Kind) && e.Subject != "" && matches(e.Subject) {
				return c.landing.Task
			}
		}
	}
	return ""
}
