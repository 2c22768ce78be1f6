// Package attempt takes one task from its base to a commit whose own tests pass.
//
// An attempt repeats one thing: it takes the first step that is due from the list in steps.go. A step records an event, and
// the event moves the task's [state.Work] on. So the next step follows from the folded work alone, in this process or another.
//
// [Input] and [Output] are plain data, and all that is local to a machine is in the [Env], so that an attempt can run on
// a worker. An attempt knows nothing of other tasks, the branch or the journal.
package attempt

import (
	"context"
	"fmt"
	"io"

	"github.com/loop/loop/runner/internal/agent"
	"github.com/loop/loop/runner/internal/schedule"
	"github.com/loop/loop/runner/internal/store"
	"github.com/loop/loop/runner/internal/sys/git"
	"github.com/loop/loop/runner/internal/sys/pool"
	"github.com/loop/loop/runner/internal/toolchain"
	"github.com/loop/loop/runner/state"
)

// An Env is what a machine has for making attempts.
type Env struct {
	Repo         *git.Repo
	AgentsByName map[string]agent.Agent
	// Agents and Judges have the worktrees for turns and for tests.
	// The caller releases a task's slot in Agents once the task has no more turns to come.
	Agents, Judges *pool.Pool
	store.TaskFiles
	Log func(store.LogName) io.Writer
	// Record returns once an event is durable. Given the Work that the recorded
	// events lead to, an attempt goes on from there and repeats no finished turn.
	Record func(state.TaskEvent) error
	Steer  func(task string) schedule.Steering
	// Permit is asked before each turn. The phase is that of a turn aside, or "".
	Permit func(task string, aside state.Phase) schedule.Permit
	// Overdrawn is asked during a turn, and ends it by reporting true.
	Overdrawn func(task string) bool
}

// Run takes steps until the attempt has an outcome. An error is the environment's, and has used no attempt.
func (env *Env) Run(ctx context.Context, in Input) (Output, error) {
	a := env.newAttempt(in)
	err := a.run(ctx)
	if err != nil {
		return Output{Work: a.Work}, err
	}
	a.out.Work = a.Work
	return a.out, nil
}

// Salvage saves the tree of a turn that a dead run left in its worktree.
func (env *Env) Salvage(ctx context.Context, in Input) error {
	return saveStep.run(ctx, env.newAttempt(in))
}

// An attempt is what the steps of one [Env.Run] share. Its Input has the work as recorded so far.
type attempt struct {
	*Env
	Input
	trees  *trees
	tester *tester
	of     state.Of
	log    io.Writer

	// out has an Outcome once a step has ended the attempt.
	out Output
	// failingAtTip is what fails at the tip of the branch. Rules has what fails where the work stands.
	failingAtTip []string
	// triedOwed keeps the owed tests from being tried twice. To forget it costs only a test run.
	triedOwed bool
	// knownSteering is nil until the step at hand has asked for it.
	knownSteering *schedule.Steering
}

func (env *Env) newAttempt(in Input) *attempt {
	a := &attempt{
		Env: env, Input: in, of: state.Of{Task: in.Task.ID}, log: env.Log(store.TaskLog(in.Task.ID)),
		failingAtTip: in.Rules.Baseline.Failing,
	}
	a.trees = &trees{in: &a.Input, repo: env.Repo, judges: env.Judges, log: a.log}
	a.tester = &tester{in: &a.Input, trees: a.trees, judges: env.Judges, openLog: a.evidenceLog, record: a.record}
	return a
}

func (a *attempt) run(ctx context.Context) error {
	if prepare := a.role().prepare; prepare != nil {
		if err := prepare(a); err != nil {
			return err
		}
	}
	for a.out.Outcome == "" {
		if err := a.refresh(ctx); err != nil {
			return err
		}
		if err := a.takeStep(ctx); err != nil {
			return err
		}
	}
	return nil
}

// refresh derives from the work all that a step goes by.
func (a *attempt) refresh(ctx context.Context) error {
	a.knownSteering = nil
	a.Rules.Baseline.Failing = a.Work.Failing
	if err := a.trees.loadOwed(ctx); err != nil {
		return err
	}
	if err := a.detectProject(); err != nil {
		return err
	}
	diff, err := a.trees.diff()
	if err != nil {
		return err
	}
	a.Rules, err = a.Rules.ForChange(diff)
	return err
}

// detectProject has the rules go by the project as the work so far has it, since a task may be the one that creates it.
func (a *attempt) detectProject() error {
	project, err := toolchain.Detect(a.Repo.At(a.Work.Head), a.Rules.Given)
	a.trees.project = project
	a.Rules = a.Rules.For(project)
	return err
}

// steering returns what people have said. It asks at most once a step, so that a turn goes by the answer that made it due.
func (a *attempt) steering() schedule.Steering {
	if a.knownSteering == nil {
		a.knownSteering = new(a.Steer(a.Task.ID))
	}
	return *a.knownSteering
}

func (a *attempt) record(e state.TaskEvent) error {
	if err := a.Record(e); err != nil {
		return err
	}
	a.Work.Apply(e)
	return nil
}

// refuse sends the work back to its agent.
func (a *attempt) refuse(r *state.Refusal) error {
	a.logf("refused: %s", r.Reason)
	return a.record(state.WorkRefused{Of: a.of, Refusal: *r})
}

// block ends the attempt, because no further turn would help.
func (a *attempt) block(reason string) {
	a.out = Output{Outcome: schedule.Blocked, Reason: reason}
}

func (a *attempt) logf(format string, args ...any) {
	fmt.Fprintf(a.log, format+"\n", args...)
}

func (a *attempt) heading(format string, args ...any) {
	a.logf("\n── "+format, args...)
}

// evidenceLog returns the task's log, joined by one that has only what red or green showed.
func (a *attempt) evidenceLog() io.Writer {
	phase := state.PhaseGreen
	if a.Work.Phase == state.PhaseRed {
		phase = state.PhaseRed
	}
	part := a.Log(store.PhaseLog(a.Task.ID, phase))
	fmt.Fprintf(part, "\n── attempt %d\n", a.Work.Failures+1)
	return io.MultiWriter(a.log, part)
}
