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
	"github.com/loop/loop/runner/state"
	"github.com/loop/loop/specs"
)

// runs has each command's one run on each commit, which landings share.
type runs struct {
	sync.Mutex
	started map[[2]string]func() (pool.Result, error)
}

// setupOf returns all that set-up runs on the commits on which landings are replayed.
func (a *auditor) setupOf(landings []*landing) ([]string, error) {
	commits := []string{a.tip}
	for _, l := range landings {
		commits = slices.Concat(commits, []string{l.ID, l.Parents[0]}, l.Trailers["Red"], l.Trailers["Fails-On"])
	}
	var all []string
	for _, commit := range commits {
		commands, err := a.worktrees.SetupCommands(commit)
		if err != nil {
			return nil, err
		}
		all = append(all, slices.DeleteFunc(slices.Clone(commands), func(c string) bool { return slices.Contains(all, c) })...)
	}
	return all, nil
}

// checkEnvironment finds what would make every proof seem false, and settles the set-up as a run does.
func (a *auditor) checkEnvironment(ctx context.Context, landings []*landing) error {
	if _, err := a.repo.CheckLFS(ctx); err != nil {
		return err
	}
	for _, l := range slices.Backward(landings) {
		if suite := l.Trailers["Suite"]; len(suite) > 0 {
			if setup, err := a.worktrees.SetupCommands(l.ID); len(setup) == 0 || err != nil {
				return err
			}
			defer a.worktrees.Release(l.ID)
			_, err := a.worktrees.Hold(l.ID, "").PrepareFirst(ctx, l.ID, suite, io.Discard)
			return err
		}
	}
	return nil
}

// run returns what commands show on a commit. A failure that does not come again is none.
func (a *auditor) run(ctx context.Context, commit string, commands []string) (results.Reports, error) {
	var reports results.Reports
	for _, command := range commands {
		key := [2]string{commit, command}
		a.runs.Lock()
		if a.runs.started == nil {
			a.runs.started = map[[2]string]func() (pool.Result, error){}
		}
		if a.runs.started[key] == nil {
			a.runs.started[key] = sync.OnceValues(func() (pool.Result, error) {
				return a.worktrees.Try(ctx, pool.Trial{
					Owner: commit + command, Base: commit, Commit: commit, Commands: []string{command}, Log: io.Discard, Doubt: proof.RetryOnce,
					Excused: a.excusedIn(command),
				})
			})
		}
		once := a.runs.started[key]
		a.runs.Unlock()
		r, err := once()
		if err != nil {
			return nil, err
		}
		reports = append(reports, r.Reports...)
		for _, f := range r.Reports[0].Faults {
			if f.Kind == results.MissingProgram { // that says nothing of the proof
				return nil, errors.New(f.Summary)
			}
		}
	}
	return reports, nil
}

// excusedIn says which of a command's failures it may go on past. The commits name those of a task's own test, but not those of the suite.
func (a *auditor) excusedIn(command string) func(id string) bool {
	return func(id string) bool {
		return slices.ContainsFunc(a.landings, func(l *landing) bool {
			return slices.Contains(l.Trailers["Suite"], command) || slices.Contains(l.Trailers["Excused"], id)
		})
	}
}

func (l *landing) tests() []string {
	return slices.Concat(l.Trailers["Test"], l.Trailers["Hidden-Test"])
}

// breaksNothing returns the commands that are all the proof of a landing without a red.
func (l *landing) breaksNothing() []string {
	if l.Proof != state.Checked {
		return nil
	}
	return slices.Concat(l.Trailers["Suite"], l.Trailers["Check"])
}

// replay has one rule for each kind of proof.
func (a *auditor) replay(ctx context.Context, l *landing) error {
	switch l.Proof {
	case state.RedGreen:
		return errors.Join(a.replayRed(ctx, l), a.replayGreen(ctx, l), a.replayAtTip(ctx, l))
	case state.RedOnly:
		return a.replayRed(ctx, l)
	case state.Covered:
		return errors.Join(a.replayGreen(ctx, l), a.replayAtTip(ctx, l))
	}
	return errors.Join(a.replayGreen(ctx, l), a.replayChecked(ctx, l))
}

func outcomes(reports results.Reports) map[string]results.Outcome {
	all := map[string]results.Outcome{}
	for _, t := range reports.Tests() {
		if all[t.ID] != results.Failed {
			all[t.ID] = t.Outcome
		}
	}
	return all
}

func (a *auditor) replayRed(ctx context.Context, l *landing) error {
	reports, err := a.run(ctx, l.Trailers.One("Red"), l.Trailers["Test"])
	if err != nil {
		return err
	}
	seen := outcomes(reports)
	for _, id := range reports.Current(l.Trailers["Failed"]) {
		if seen[id] != results.Failed {
			l.fault("%s does not fail on the red commit", results.ShortName(id))
		}
	}
	if len(l.Trailers["Failed"]) > 0 {
		return nil
	}
	wasUnnamed := l.ByExitStatus || l.Trailers.One("Red-By") == string(state.ByExitStatus) // Its runner may be read now, and was not then.
	if why := proof.NotFailing(reports); why != "" {
		l.fault("its tests must fail on the red commit, and %s", why)
	} else if !slices.ContainsFunc(reports, func(r results.Report) bool { return len(r.Faults) > 0 }) && !wasUnnamed {
		l.fault("its tests build on the red commit, and it names none that fails")
	}
	return nil
}

func excusing(ids []string) proof.Rules { return proof.Rules{Baseline: state.Baseline{Failing: ids}} }

func (a *auditor) replayGreen(ctx context.Context, l *landing) error {
	reports, err := a.run(ctx, l.ID, l.tests())
	if err != nil || len(reports) == 0 {
		return err
	}
	if l.Proof != state.Checked && len(l.Trailers["Passed"]) == 0 && !reports.ByExitStatus() && !l.ByExitStatus {
		l.fault("it names no test that passed")
	}
	return a.expectPassing(ctx, l, reports, l.Trailers["Passed"])
}

// expectPassing faults what fails on a landing, but for other tests than its own that failed before it too.
func (a *auditor) expectPassing(ctx context.Context, l *landing, reports results.Reports, wanted []string) error {
	excused := slices.Concat(l.Trailers["Excused"], l.Trailers["Flaky"])
	for _, r := range reports {
		if excusing(excused).Passing(results.Reports{r}, nil) != nil && r.Runner != "" {
			before, err := a.run(ctx, l.Parents[0], []string{r.Command})
			if err != nil {
				return err
			}
			excused = append(excused, before.Failing()...)
			if before[0].Besides != "" {
				excused = append(excused, before[0].ID())
			}
		}
	}
	if refusal := excusing(excused).Passing(reports, wanted); refusal != nil {
		l.fault("on its landing, %s", refusal.Reason)
	}
	return nil
}

func (a *auditor) replayChecked(ctx context.Context, l *landing) error {
	failing, err := a.run(ctx, l.Trailers.One("Fails-On"), l.Trailers["Fails"])
	if err != nil {
		return err
	}
	if why := proof.NotFailing(failing); why != "" && len(failing) > 0 {
		l.fault("it expects the tests to fail, and %s", why)
	}
	if l.Proof != state.Checked {
		return nil
	}
	last, err := a.lastOfTrain(l)
	if err != nil {
		return err
	}
	suite, errSuite := a.run(ctx, last.ID, l.Trailers["Suite"])
	checks, errChecks := a.run(ctx, l.ID, l.Trailers["Check"])
	if err := errors.Join(errSuite, errChecks); err != nil {
		return err
	}
	return a.expectPassing(ctx, l, slices.Concat(suite, checks), nil)
}

// lastOfTrain returns the landing whose tree the suite saw for l. Unless an unbroken line of landings that all say so leads there, that is l.
func (a *auditor) lastOfTrain(l *landing) (*landing, error) {
	seen := l.Trailers.One("Suite-Tree")
	at := l
	for _, next := range a.landings[slices.Index(a.landings, l)+1:] {
		if seen == "" || next.Trailers.One("Suite-Tree") != seen || len(next.Parents) == 0 || next.Parents[0] != at.ID {
			break
		}
		at = next
	}
	if tree, err := a.repo.Tree(at.ID); tree != seen {
		return l, err
	}
	return at, nil
}

// replayAtTip checks that a task's tests still pass, unless a later exception took them away.
func (a *auditor) replayAtTip(ctx context.Context, l *landing) error {
	later := slices.Concat(a.landings[slices.Index(a.landings, l)+1:], a.foreign)
	if l.ID == a.tip || len(l.entry.Faults) > 0 {
		return nil
	}
	if slices.ContainsFunc(a.atTip.Tasks, func(t specs.Task) bool { return t.ID == l.Task && t.Boxed && !t.Done }) {
		l.note("its box is open again, so its tests need not pass at the tip")
		return nil
	}
	reports, err := a.run(ctx, a.tip, l.tests())
	if err != nil {
		return err
	}
	seen := outcomes(reports)
	passed := reports.Current(l.Trailers["Passed"])
	if slices.ContainsFunc(passed, func(id string) bool { return seen[id] == "" }) { // a runner stops at a path that is gone
		suite, err := a.run(ctx, a.tip, l.Trailers["Suite"])
		if err != nil {
			return err
		}
		seen = outcomes(slices.Concat(reports, suite))
		passed = suite.Current(passed)
	}
	for _, id := range passed {
		switch by := removedBy(later, func(subject string) bool {
			return strings.HasPrefix(id+"/", subject+"/") || strings.HasPrefix(id, subject+"::")
		}); {
		case seen[id] == results.Passed:
		case seen[id] == results.Failed:
			l.fault("at the tip, %s", reports.Hinted(results.ShortName(id)+" fails"))
		case by != "":
			l.note("%s was taken away by an exception of %s", results.ShortName(id), by)
		default:
			l.fault("at the tip, %s does not run", results.ShortName(id))
		}
	}
	for _, r := range reports {
		switch by := removedBy(later, func(subject string) bool { return strings.Contains(r.Command, subject) }); {
		case r.Passed(), r.Runner != "" && !l.ByExitStatus:
		case by != "":
			l.note("`%s` was changed by an exception of %s", r.Command, by)
		default:
			l.fault("at the tip, %s", excusing(nil).Passing(results.Reports{r}, nil).Reason)
		}
	}
	return nil
}

// removedBy returns the id of the first landing with an exception that takes away a test of which the subject fits.
func removedBy(landings []*landing, fits func(subject string) bool) string {
	for _, l := range landings {
		for _, e := range l.Trailers["Exception"] {
			kind, subject, _ := strings.Cut(e, ": ")
			if slices.Contains([]state.ExceptionKind{state.ExceptRemoved, state.ExceptSkipped, state.ExceptRewritten}, state.ExceptionKind(kind)) && subject != "" && fits(subject) {
				return l.Task
			}
		}
	}
	return ""
}
