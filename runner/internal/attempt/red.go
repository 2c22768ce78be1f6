package attempt

import (
	"context"
	"errors"
	"path"
	"slices"
	"strings"

	"github.com/loop/loop/runner/internal/proof"
	"github.com/loop/loop/runner/internal/sys/git"
	"github.com/loop/loop/runner/state"
	"github.com/loop/loop/specs"
)

// judgeTests judges a turn's tests alone, on the base.
func (a *attempt) judgeTests(ctx context.Context) error {
	if refused, err := a.refuseLeaks(ctx); refused || err != nil {
		return err
	}
	if refusal, err := a.checkResolution(a.Work.Head); err != nil {
		return err
	} else if refusal != nil {
		return a.refuse(refusal)
	}
	s, err := a.separate(ctx, a.Work.Head)
	if err != nil {
		return err
	}
	if len(s.tests) == 0 && len(a.Work.Owed) > 0 && a.Task.Kind == specs.Code && a.Work.Merged == "" {
		if covered, err := a.tryOwed(ctx, &s); covered || err != nil {
			return err
		}
	}
	return a.judgeSeparated(ctx, s)
}

func (a *attempt) judgeSeparated(ctx context.Context, s separation) error {
	a.heading("judging the tests")
	files, err := a.testFiles(s.commit, s.tests)
	if err != nil {
		return err
	}
	commands := a.Rules.Commands(a.Task, s.tests)
	red := state.Red{}
	refusal := proof.NoTests()
	if len(commands) == 0 && len(a.Rules.Suite) == 0 && len(s.tests) > 0 && a.Work.Plea == nil {
		return a.refuse(proof.NoRunner())
	}
	if len(commands) > 0 && (len(s.tests) > 0 || a.Task.Kind != specs.Tests) {
		red, refusal, err = a.seeRed(ctx, s.commit, commands, files)
		if err != nil {
			return err
		}
	}
	red.Unseparated = s.unseparated
	red.Owed = a.Work.Red.Owed
	switch {
	case a.Task.Kind == specs.Tests && len(s.tests) > 0:
		return a.judgeTestsTask(ctx, s, commands, files, red, refusal)
	case refusal == nil:
		return a.record(state.RedSeen{Of: a.of, Red: red, SetAside: len(s.aside) > 0})
	case a.Work.Phase == state.PhaseRed && a.Task.Kind == specs.Code && a.mayAsk() && proof.ShowsNothing(refusal):
		return a.waiveRed(ctx, s, refusal)
	case a.Task.Kind == specs.Tests && a.Work.Plea != nil:
		return a.record(state.RedWaived{Of: a.of, Kind: string(specs.Chore), Step: state.StepJudge, Exceptions: []state.Exception{{Kind: state.ExceptNoRed, Subject: refusal.Reason}}})
	}
	return a.refuse(refusal)
}

// seeRed judges whether the tests in files fail on a commit, for the right reason and twice.
func (a *attempt) seeRed(ctx context.Context, commit string, commands []string, files []proof.File) (state.Red, *state.Refusal, error) {
	r, err := a.confirm(ctx, commit, commands)
	if r.Refusal != nil || err != nil {
		return state.Red{}, r.Refusal, err
	}
	paths, errPaths := a.Repo.Paths(a.Work.Head)
	owing, errOwing := a.Repo.Paths(commit)
	named, errNamed := a.testFiles(commit, proof.NamedByTest(a.Task, paths...))
	claim := proof.RedClaim{Task: a.Task, Files: files, Named: named, Paths: slices.Concat(paths, owing), Reports: r.Reports}
	claim.Unseparated = slices.ContainsFunc(files, func(f proof.File) bool {
		return !a.Rules.IsTestFile(a.Task, f.Path) && a.owed[f.Path] == git.File{}
	})
	red, refusal := a.Rules.Red(claim)
	if refusal != nil && len(r.Flaky) > 0 {
		refusal = proof.FlakyRed(r.Flaky)
	}
	red.Commit = commit
	red.Commands = commands
	for _, f := range files {
		red.Files = append(red.Files, f.Path)
	}
	return red, refusal, errors.Join(errPaths, errOwing, errNamed)
}

// judgeTestsTask judges a task that only adds tests. If they fail they are owed; but where nothing
// says that they should, and no task is left to mend that, the agent first gets to check them.
func (a *attempt) judgeTestsTask(ctx context.Context, s separation, commands []string, files []proof.File, red state.Red, notRed *state.Refusal) error {
	switch {
	case notRed == nil && (a.Task.Test.MustFail || a.Others || a.Work.Plea != nil || a.Work.Failures+1 >= a.Attempts):
		return a.owe(s, red)
	case notRed == nil:
		return a.refuse(&state.Refusal{Reason: red.Summary, Detail: "If the test is right and the code is at fault, leave it as it is."})
	case !proof.ShowsNothing(notRed):
		return a.refuse(notRed)
	case a.Task.Test.MustFail:
		return a.refuse(&state.Refusal{Reason: "the task says that its tests must fail, and they pass", Detail: notRed.Detail})
	}
	r, err := a.test(ctx, s.commit, commands)
	if err != nil {
		return err
	}
	green := state.Green{Commit: s.commit, Proof: state.Covered, Commands: commands, ByExitStatus: r.Reports.ByExitStatus()}
	if r.Refusal == nil {
		green.Tests, r.Refusal = a.Rules.Green(r.Reports, nil, files, !green.ByExitStatus)
	}
	if r.Refusal != nil {
		return a.refuse(r.Refusal)
	}
	return a.record(state.GreenSeen{Of: a.of, Dropped: s.aside, Green: green})
}

// notTheAgents reports whether a change is to be dropped in any phase: an owed test, an edit
// of the task document, one of the testing plan that the task does not ask for, or what running the suite leaves behind by itself.
func (a *attempt) notTheAgents(c git.Change) bool {
	if version, isOwed := a.besideTheWork()[c.Path]; isOwed && (version == c.To || !a.mayEditOwed()) {
		return true
	}
	blob, rewritten := a.Rules.Baseline.Rewrites[c.Path]
	isPlan := c.Path == a.Rules.TestingPlan && (a.Task.Kind == specs.Check || !strings.Contains(a.Task.Text, path.Base(c.Path)))
	return c.Path == a.Rules.Document || isPlan || rewritten && (blob == c.To.Blob || blob == "*" && c.From == git.File{})
}

func (a *attempt) testFiles(commit string, paths []string) ([]proof.File, error) {
	var files []proof.File
	for _, path := range paths {
		before, errBefore := a.Repo.Read(a.Work.Ground(), path)
		after, errAfter := a.Repo.Read(commit, path)
		if err := errors.Join(errBefore, errAfter); err != nil {
			return nil, err
		}
		files = append(files, proof.File{Path: path, Before: before, After: after})
	}
	return files, nil
}
