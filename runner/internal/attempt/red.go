package attempt

import (
	"bytes"
	"context"
	"errors"
	"go/format"
	"slices"
	"strings"

	"github.com/loop/loop/runner/internal/git"
	"github.com/loop/loop/runner/internal/judge"
	"github.com/loop/loop/runner/internal/testrun"
	"github.com/loop/loop/runner/state"
	"github.com/loop/loop/specs"
)

// judgeTests judges a red turn: its tests alone, on the base.
func (a *attempt) judgeTests(ctx context.Context) error {
	a.heading("judging the tests")
	s, err := a.separate(ctx)
	if err != nil {
		return err
	}
	commands := a.Rules.Commands(a.Task, s.tests)
	if len(commands) == 0 || len(s.tests) == 0 && a.Task.Kind == specs.Tests {
		return a.refuse(judge.NoTests())
	}
	reports, refusal, err := a.test(ctx, s.commit, commands)
	if err != nil {
		return err
	} else if refusal != nil {
		return a.refuse(refusal)
	}
	files, errFiles := a.testFiles(s.commit, s.tests)
	paths, errPaths := a.Repo.Paths(a.Work.Head)
	named, errNamed := a.testFiles(s.commit, judge.NamedByTest(a.Task, paths...))
	if err := errors.Join(errFiles, errPaths, errNamed); err != nil {
		return err
	}
	red, refusal := a.Rules.Red(judge.RedClaim{Task: a.Task, Files: files, Named: named, Paths: paths, Reports: reports})
	switch {
	case a.Task.Kind == specs.Tests && refusal == nil && red.By == state.ByBuild:
		a.stop.Waiting = failingTests
		return nil
	case a.Task.Kind == specs.Tests:
		return a.judgeCoverage(s, commands, reports, files)
	case refusal != nil:
		return a.refuse(refusal)
	}
	red.Commit, red.Commands, red.Files = s.commit, commands, s.tests
	return a.record(state.RedSeen{Of: a.of, Red: red, SetAside: len(s.aside) > 0})
}

// judgeCoverage judges a task that only adds tests for code that is there.
func (a *attempt) judgeCoverage(s separation, commands []string, reports testrun.Reports, files []judge.TestFile) error {
	passed, refusal := a.Rules.Green(reports, nil, files, !reports.ByExitStatus())
	if refusal != nil {
		return a.refuse(refusal)
	}
	return a.record(state.GreenSeen{Of: a.of, Dropped: s.aside, Green: state.Green{
		Commit: s.commit, Proof: state.Covered, Commands: commands, Tests: passed, ByExitStatus: reports.ByExitStatus(),
	}})
}

// A separation is a turn's tests, apart from the rest of what it wrote.
type separation struct {
	commit string   // the base with the test files and manifests
	tests  []string // the test files that it adds or changes
	aside  []string // the other files, which come back for green
}

func (a *attempt) separate(ctx context.Context) (separation, error) {
	var s separation
	changes, err := a.Repo.Changes(a.Work.Base, a.Work.Head)
	if err != nil {
		return s, err
	}
	files := map[string]git.File{}
	for _, c := range slices.DeleteFunc(changes, a.notTheAgents) {
		switch {
		case judge.IsManifest(c.Path):
			files[c.Path] = c.To
		case !a.Rules.IsTestFile(a.Task, c.Path):
			s.aside = append(s.aside, c.Path)
		case c.To == git.File{}:
			files[c.Path] = c.To
		default:
			if files[c.Path], err = a.formatted(ctx, c); err != nil {
				return s, err
			}
			s.tests = append(s.tests, c.Path)
		}
	}
	tree, err := a.Repo.Overlay(ctx, a.Work.Base, files)
	if err != nil {
		return s, err
	}
	message := a.Spec.RedMessage(a.Task)
	if a.Task.Kind == specs.Tests {
		message = a.workMessage()
	}
	s.commit, err = a.keep(ctx, "red", tree, message, a.Work.Base)
	return s, err
}

// formatted returns a Go test as gofmt writes it. Once frozen, it could not be
// brought past a project's format check.
func (a *attempt) formatted(ctx context.Context, c git.Change) (git.File, error) {
	if !strings.HasSuffix(c.Path, "_test.go") || strings.Contains(c.Path, "testdata/") || !c.To.Mode.IsRegular() {
		return c.To, nil
	}
	src, err := a.Repo.Read(a.Work.Head, c.Path)
	if tidy, syntaxErr := format.Source(src); err == nil && syntaxErr == nil && !bytes.Equal(tidy, src) {
		return a.Repo.Store(ctx, tidy, c.To)
	}
	return c.To, err
}

// notTheAgents reports whether a change is to be dropped in any phase: an edit
// of the task document, or what running the suite leaves behind by itself.
func (a *attempt) notTheAgents(c git.Change) bool {
	blob, rewritten := a.Rules.Baseline.Rewrites[c.Path]
	return c.Path == a.Rules.Document || rewritten && (blob == c.To.Blob || blob == "*" && c.From == git.File{})
}

func (a *attempt) testFiles(commit string, paths []string) ([]judge.TestFile, error) {
	var files []judge.TestFile
	for _, path := range paths {
		before, errBefore := a.Repo.Read(a.Work.Base, path)
		after, errAfter := a.Repo.Read(commit, path)
		if err := errors.Join(errBefore, errAfter); err != nil {
			return nil, err
		}
		files = append(files, judge.TestFile{Path: path, Before: before, After: after})
	}
	return files, nil
}
