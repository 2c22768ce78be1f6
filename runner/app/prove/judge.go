package prove

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/loop/loop/runner/config"
	"github.com/loop/loop/runner/internal/attempt"
	"github.com/loop/loop/runner/internal/baseline"
	"github.com/loop/loop/runner/internal/landing"
	"github.com/loop/loop/runner/internal/proof"
	"github.com/loop/loop/runner/internal/schedule"
	"github.com/loop/loop/runner/internal/store"
	"github.com/loop/loop/runner/internal/sys/git"
	"github.com/loop/loop/runner/internal/sys/pool"
	"github.com/loop/loop/runner/internal/sys/secrets"
	"github.com/loop/loop/runner/internal/toolchain"
	"github.com/loop/loop/runner/state"
	"github.com/loop/loop/specs"
)

// name stands for the spec and the task that the work lacks.
const name = "prove"

var task = specs.Task{ID: name, Title: "The checkout's work", Kind: specs.Code}

// A judge takes work through the baseline, an attempt that has no turn, and a landing.
type judge struct {
	repo      *git.Repo
	worktrees *pool.Pool
	work      work
	rules     proof.Rules
	progress  func(text string)
}

func newJudge(ctx context.Context, repo *git.Repo, settings config.Config, w work) *judge {
	given := secrets.Masked(secrets.MaskOf(ctx), toolchain.GivenIn(settings.Test))
	given.Format = []string{} // A run lands what it has formatted. Here the files are judged as they are.
	return &judge{
		repo:      repo,
		worktrees: pool.New(repo, "", name, settings),
		work:      w,
		rules:     proof.Rules{Given: given, TestFiles: settings.Test.Files, Mutants: settings.Mutants},
		progress:  func(string) {},
	}
}

// commands returns all that may run, with the work and without it. A part of the suite stands for the tests that are run alone.
func (j *judge) commands() ([]string, error) {
	var all []string
	for _, commit := range []string{j.work.base, j.work.commit} {
		project, errProject := toolchain.Detect(j.repo.At(commit), j.rules.Given)
		setup, errSetup := j.worktrees.SetupCommands(commit)
		if err := errors.Join(errProject, errSetup); err != nil {
			return nil, err
		}
		for _, command := range slices.Concat(setup, project.Suite.Texts(), project.Checks.Texts()) {
			if !slices.Contains(all, command) {
				all = append(all, command)
			}
		}
		if commit == j.work.commit && len(project.Suite) == 0 { // A project with tests must not be taken for one without.
			return all, toolchain.CheckUntested(j.repo.Root)
		}
	}
	return all, nil
}

// judge fills a report in.
func (j *judge) judge(ctx context.Context, report *Report) error {
	j.progress("running the suite and the checks without the work")
	if err := j.takeBaseline(ctx); err != nil {
		return err
	}
	report.Excused = j.rules.Baseline.FailingTests()
	j.progress("running the work's tests without its source, with it, and on mutants")
	out, err := j.attempt(ctx)
	if err != nil {
		return err
	}
	report.addAttempt(out)
	if out.Outcome != schedule.Ready {
		return nil
	}
	j.progress("running the suite and the checks with the work")
	l := landing.Landing{
		Repo: j.repo, Judges: j.worktrees, Log: io.Discard, Record: ignore, Spec: name, Rules: j.rules, Attempts: 1,
		Tip: j.work.base, Node: state.Node{ID: task.ID, Kind: string(task.Kind)}, Task: task, Work: out.Work,
	}
	judgement, err := l.Judge(ctx)
	report.addLanding(judgement)
	return err
}

func (j *judge) takeBaseline(ctx context.Context) error {
	project, err := toolchain.Detect(j.repo.At(j.work.base), j.rules.Given)
	if err != nil {
		return err
	}
	survey := baseline.Survey{
		Repo: j.repo, Judges: j.worktrees, Log: io.Discard, Project: project,
		AfterSetUp:  func([]*pool.SetupError) error { return nil },
		Where:       fmt.Sprintf("the merge base %.10s", j.work.base),
		Consequence: "nothing was judged",
	}
	j.rules = j.rules.For(project)
	j.rules.Baseline, _, err = survey.Take(ctx, j.work.base)
	return err
}

// attempt judges the work as if a task's only turn had left it. Where an agent would get another turn, the attempt ends.
func (j *judge) attempt(ctx context.Context) (attempt.Output, error) {
	w := state.Work{}
	w.Apply(state.TaskStarted{Base: j.work.base, Phase: state.PhaseGreen, Step: state.StepJudge, Failing: j.rules.Baseline.Failing})
	w.Head = j.work.commit
	w.Paid = true
	w.Heard = proof.DoubtKinds
	env := attempt.Env{
		Repo:   j.repo,
		Judges: j.worktrees,
		Log:    func(store.LogName) io.Writer { return io.Discard },
		Record: ignore,
		Steer:  func(string) schedule.Steering { return schedule.Steering{} },
		Permit: func(string, state.Phase) schedule.Permit {
			return schedule.Permit{Denied: schedule.Denial{Reason: "there is no agent"}}
		},
	}
	return env.Run(ctx, attempt.Input{Spec: name, Task: task, Work: w, Rules: j.rules, Attempts: 1})
}

func ignore(state.TaskEvent) error { return nil }
