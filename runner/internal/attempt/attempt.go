// Package attempt takes one task from its base to a commit whose own tests pass.
//
// This is the seam for distance: [Input] and [Output] are plain data, and all
// that is local to a machine is in the [Workshop]. An attempt knows nothing of
// other tasks, the branch or the journal.
package attempt

import (
	"context"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/loop/loop/runner/internal/agent"
	"github.com/loop/loop/runner/internal/git"
	"github.com/loop/loop/runner/internal/history"
	"github.com/loop/loop/runner/internal/judge"
	"github.com/loop/loop/runner/internal/pool"
	"github.com/loop/loop/runner/state"
	"github.com/loop/loop/specs"
)

// Input is all that an attempt is told.
type Input struct {
	Spec         history.Spec `json:"spec"`
	Task         specs.Task   `json:"task"`
	Dependencies []Dependency `json:"dependencies,omitempty"`
	Work         state.Work   `json:"work"` // its base, and how far it has come
	Rules        judge.Rules  `json:"rules"`
	// Onto is a newer base for work that began before its sub-tasks landed.
	Onto      string        `json:"onto,omitempty"`
	Attempts  int           `json:"attempts"`
	TurnLimit time.Duration `json:"turn_limit"`
}

// A Dependency is a task that is done, with its landing if it has one.
type Dependency struct {
	ID     string `json:"id"`
	Title  string `json:"title"`
	Commit string `json:"commit,omitempty"`
}

// Output is how an attempt ended. With nothing set but its Work, that is ready to land.
type Output struct {
	Work     state.Work `json:"work"`
	Blocked  string     `json:"blocked,omitempty"`
	Waiting  string     `json:"waiting,omitempty"`
	Question string     `json:"question,omitempty"`
	Yielded  bool       `json:"yielded,omitempty"` // it was told to hold
}

// Steering is what people have said to a task, as it stands before a turn.
type Steering struct {
	Hold    bool         `json:"hold,omitempty"` // take no turn now
	Model   string       `json:"model,omitempty"`
	Effort  string       `json:"effort,omitempty"`
	Earlier []state.Line `json:"earlier,omitempty"` // questions and messages that turns have had
	Unread  []string     `json:"unread,omitempty"`
}

// A Workshop is what a machine has for making attempts.
type Workshop struct {
	Repo           *git.Repo
	Agent          agent.Agent
	Agents, Judges *pool.Pool // the caller releases a task's slot in Agents, once it has no more turns to come
	Private        func(task string) string
	Log            func(task string) io.Writer
	// Record returns once an event is durable. Given the Work that the recorded
	// events lead to, an attempt goes on from there and repeats no finished turn.
	Record func(state.TaskEvent) error
	Steer  func(task string) Steering
}

type attempt struct {
	*Workshop
	Input
	of       state.Of
	log      io.Writer
	steering Steering
	stop     Output // why it cannot go on, if that is so
}

func (w *Workshop) begin(in Input) *attempt {
	return &attempt{Workshop: w, Input: in, of: state.Of{Task: in.Task.ID}, log: w.Log(in.Task.ID)}
}

// Run has turns taken and judged until the task is ready to land, blocked or
// waiting. An error is the environment's, and has used no attempt.
func (w *Workshop) Run(ctx context.Context, in Input) (Output, error) {
	a := w.begin(in)
	for {
		var err error
		a.Rules.Baseline.Failing = a.Work.Failing
		switch work := a.Work; {
		case work.Unsaved != "":
			err = a.save(ctx)
		case a.stop.Waiting != "" || a.stop.Question != "":
			a.stop.Work = work
			return a.stop, nil
		case work.Behind && in.Onto != "" && work.Step != state.StepLand:
			err = a.rebase(ctx, in.Rules.Baseline.Failing)
		case work.Step == state.StepTurn && work.Failures >= in.Attempts:
			return Output{Work: work, Blocked: fmt.Sprintf("%s (after %s)", work.Refusal.Reason, attempts(work.Failures))}, nil
		case work.Step == state.StepJudge && work.Phase == state.PhaseRed:
			err = a.judgeTests(ctx)
		case work.Step == state.StepJudge:
			err = a.judgeWork(ctx)
		default:
			switch a.steering = a.Steer(a.Task.ID); {
			case a.steering.Hold:
				return Output{Work: work, Yielded: true}, nil
			case work.Step == state.StepTurn:
				err = a.turn(ctx)
			case len(a.steering.Unread) > 0:
				err = a.record(state.TurnAdded{Of: a.of})
			default:
				return Output{Work: work}, nil
			}
		}
		if err != nil {
			return Output{Work: a.Work}, err
		}
	}
}

// rebase merges the work so far into a newer base. Tests and code are then parted
// and judged there as if one turn had written them, which costs no turn.
func (a *attempt) rebase(ctx context.Context, failing []string) error {
	a.heading("moving onto %.10s, which has its sub-tasks", a.Onto)
	tree, conflicts, err := a.Repo.Merge(ctx, a.Work.Head, a.Onto)
	if err != nil {
		return err
	}
	e := state.WorkRebased{Of: a.of, Base: a.Onto, Failing: failing}
	if e.Head, err = a.keep(ctx, "merge", tree, a.workMessage(), a.Work.Head, a.Onto); err != nil {
		return err
	}
	if e.Phase, e.Step = Opening(a.Task.Kind); len(conflicts) > 0 {
		e.Lesson.Reason = "its sub-tasks were merged in, with conflicts to resolve in " + strings.Join(conflicts, ", ")
	} else if a.Work.Red.Commit != "" {
		e.Step = state.StepJudge
	}
	return a.record(e)
}

// Salvage saves the tree of a turn that a dead run left in its worktree.
func (w *Workshop) Salvage(ctx context.Context, in Input) error {
	return w.begin(in).save(ctx)
}

// Opening returns how a task of a kind begins. A check needs no agent unless it fails.
func Opening(kind specs.Kind) (state.Phase, state.Step) {
	switch kind {
	case specs.Chore, specs.Manual:
		return state.PhaseGreen, state.StepTurn
	case specs.Check:
		return state.PhaseFix, state.StepJudge
	default:
		return state.PhaseRed, state.StepTurn
	}
}

// NeedsPerson says why no attempt can prove a task, or returns "".
func NeedsPerson(t specs.Task) string {
	switch {
	case t.Kind == specs.Manual:
		return "it is for a person: do it, and then complete it"
	case t.Kind == specs.Check && (t.Test.MustFail || len(t.Test.Commands)+len(t.Test.Paths) == 0):
		return "no command can settle this check: name one that must pass in its Test field, or do it and then complete it"
	case t.Kind == specs.Tests && t.Test.MustFail:
		return failingTests
	}
	return ""
}

const failingTests = "it only writes failing tests, and those cannot land on a branch that stays green: " +
	"join it with the task that makes them pass, which loop builds test first anyway"

func (a *attempt) record(e state.TaskEvent) error {
	if err := a.Record(e); err != nil {
		return err
	}
	a.Work.Apply(e)
	return nil
}

func (a *attempt) refuse(r *state.Refusal) error {
	fmt.Fprintf(a.log, "refused: %s\n", r.Reason)
	return a.record(state.WorkRefused{Of: a.of, Refusal: *r})
}

func (a *attempt) heading(format string, args ...any) {
	fmt.Fprintf(a.log, "\n── %s\n", fmt.Sprintf(format, args...))
}

// keep makes a commit, with a ref that keeps it.
func (a *attempt) keep(ctx context.Context, what, tree, message string, parents ...string) (string, error) {
	commit, err := a.Repo.Commit(ctx, tree, message, parents...)
	if err != nil {
		return "", err
	}
	return commit, a.Repo.SetRef(ctx, a.Spec.Keep(a.Task.ID, what, commit), commit)
}

// evidence returns the task's log, joined by one that has only what red or green showed.
func (a *attempt) evidence() io.Writer {
	part := a.Log(a.Task.ID + "." + string(state.PhaseGreen))
	if a.Work.Phase == state.PhaseRed {
		part = a.Log(a.Task.ID + "." + string(state.PhaseRed))
	}
	fmt.Fprintf(part, "\n── attempt %d\n", a.Work.Failures+1)
	return io.MultiWriter(a.log, part)
}

func (a *attempt) workMessage() string {
	return a.Spec.WorkMessage(a.Task.ID, a.Task.Title, a.Work.Phase)
}

func attempts(n int) string {
	if n == 1 {
		return "1 attempt"
	}
	return fmt.Sprintf("%d attempts", n)
}
