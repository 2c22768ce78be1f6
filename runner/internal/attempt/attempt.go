// Package attempt takes one task from its base to a commit whose own tests pass.
//
// This is the seam for distance: [Input] and [Output] are plain data, and all
// that is local to a machine is in the [Workshop]. An attempt knows nothing of
// other tasks, the branch or the journal.
package attempt

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/loop/loop/runner/harness/goal"
	"github.com/loop/loop/runner/internal/agent"
	"github.com/loop/loop/runner/internal/agent/standing"
	"github.com/loop/loop/runner/internal/branch"
	"github.com/loop/loop/runner/internal/branch/history"
	"github.com/loop/loop/runner/internal/proof"
	"github.com/loop/loop/runner/internal/store"
	"github.com/loop/loop/runner/internal/sys/git"
	"github.com/loop/loop/runner/internal/sys/pool"
	"github.com/loop/loop/runner/internal/toolchain"
	"github.com/loop/loop/runner/prompt"
	"github.com/loop/loop/runner/state"
	"github.com/loop/loop/specs"
)

// Input is all that an attempt is told.
type Input struct {
	Spec     history.Spec       `json:"spec"`
	Task     specs.Task         `json:"task"`
	Role     state.Role         `json:"role,omitempty"`
	Rework   bool               `json:"rework,omitempty"`  // it answers a person's rejection
	Verified state.Verification `json:"verified,omitzero"` // the latest run of the testing plan
	// Others says that tasks which may make the owed tests pass are still to come.
	Others       bool           `json:"others,omitempty"`
	ByPerson     bool           `json:"by_person,omitempty"`  // exceptions are decided so
	Companions   []string       `json:"companions,omitempty"` // the documents beside the tasks
	Dependencies []Dependency   `json:"dependencies,omitempty"`
	Work         state.Work     `json:"work"` // its base, and how far it has come
	Rules        proof.Rules    `json:"rules"`
	Prompts      prompt.File    `json:"prompts,omitzero"`
	Standing     standing.Files `json:"standing,omitempty"` // the rule files of the user's checkout
	// Onto is a newer base for work that began before its sub-tasks landed.
	Onto          string        `json:"onto,omitempty"`
	Attempts      int           `json:"attempts"`
	TurnLimit     time.Duration `json:"turn_limit"`
	IdleLimit     time.Duration `json:"idle_limit,omitempty"`
	Continuations goal.Cap      `json:"continuations"`
}

// A Dependency is a task that is done, with its landing if it has one.
type Dependency struct {
	ID     string `json:"id"`
	Title  string `json:"title"`
	Commit string `json:"commit,omitempty"`
}

// Steering is what people have said to a task, as it stands before a turn.
type Steering struct {
	Hold    bool         `json:"hold,omitempty"`    // take no turn now
	Earlier []state.Line `json:"earlier,omitempty"` // questions and messages that turns have had
	Unread  []string     `json:"unread,omitempty"`
}

// A Workshop is what a machine has for making attempts.
type Workshop struct {
	Repo           *git.Repo
	Crew           map[string]agent.Agent // by name
	Agents, Judges *pool.Pool             // the caller releases a task's slot in Agents, once it has no more turns to come
	store.TaskFiles
	Log func(store.LogName) io.Writer
	// Record returns once an event is durable. Given the Work that the recorded
	// events lead to, an attempt goes on from there and repeats no finished turn.
	Record func(state.TaskEvent) error
	Steer  func(task string) Steering
	// Permit is asked before each turn. The phase is that of a turn aside, or "".
	Permit func(task string, aside state.Phase) Permit
	// Overdrawn is asked during a turn, and ends it by reporting true.
	Overdrawn func(task string) bool
}

type attempt struct {
	*Workshop
	Input
	of       state.Of
	log      io.Writer
	steering Steering
	stop     Output // why it cannot go on, if that is so

	planned   specs.Kind        // Task has the kind that it is being built as
	project   toolchain.Project // as the work so far has it
	owed      map[string]git.File
	triedOwed bool
	handed    string      // the commit that the turn at hand was given
	taker     agent.Agent // of that turn
}

func (w *Workshop) begin(in Input) *attempt {
	return &attempt{Workshop: w, Input: in, of: state.Of{Task: in.Task.ID}, log: w.Log(store.TaskLog(in.Task.ID)), planned: in.Task.Kind}
}

// Run has turns taken and judged until the task is ready to land, blocked or
// waiting. An error is the environment's, and has used no attempt.
func (w *Workshop) Run(ctx context.Context, in Input) (Output, error) {
	a := w.begin(in)
	if in.Role == state.RoleCheckpoint {
		if err := a.fillChanged(); err != nil {
			return Output{Work: a.Work}, err
		}
		if len(a.Task.Test.Commands) == 0 {
			return Output{Outcome: Idle, Work: a.Work}, nil
		}
	}
	for failing := in.Rules.Baseline.Failing; ; {
		var err error
		a.Rules.Baseline.Failing, a.Task.Kind = a.Work.Failing, cmp.Or(specs.Kind(a.Work.Kind), a.planned)
		a.owed, err = branch.OwedFiles(ctx, a.Repo, a.Work.Owed, a.Work.Ground())
		if err != nil {
			return Output{Work: a.Work}, err
		}
		if err := a.detect(); err != nil {
			return Output{Work: a.Work}, err
		}
		switch work := a.Work; {
		case work.Unsaved != "":
			_, err = a.save(ctx)
		case a.stop.Outcome != "":
			a.stop.Work = work
			return a.stop, nil
		case work.Behind && in.Onto != "" && work.Step != state.StepLand:
			err = a.rebase(ctx, failing)
		case work.Step == state.StepTurn && work.Failures >= in.Attempts:
			return Output{Outcome: Blocked, Work: work, Reason: fmt.Sprintf("%s (after %s)", work.Refusal.Reason, attempts(work.Failures))}, nil
		case work.Step == state.StepTurn && work.Unchanged >= agent.MostUnchanged:
			return Output{Outcome: Blocked, Work: work, Reason: fmt.Sprintf("%d turns in a row changed nothing: %s", work.Unchanged, work.Refusal.Reason)}, nil
		case work.Step == state.StepJudge:
			err = a.judge(ctx)
		case len(work.Owed) > 0 && a.Task.Kind == specs.Code && work.Phase == state.PhaseRed && work.Head == work.Base && !a.triedOwed:
			_, err = a.tryOwed(ctx, nil)
		default:
			var ready bool
			ready, err = a.steer(ctx)
			if a.steering.Hold {
				return Output{Outcome: Yielded, Work: work}, nil
			}
			if ready {
				return Output{Outcome: Ready, Work: work}, nil
			}
		}
		if err != nil {
			return Output{Work: a.Work}, err
		}
	}
}

// steer does what needs an agent or a person's leave, unless the work is ready to land.
func (a *attempt) steer(ctx context.Context) (ready bool, err error) {
	a.steering = a.Steer(a.Task.ID)
	switch stop := a.goalStops(); {
	case a.steering.Hold:
	case stop != "":
		a.stop = Output{Outcome: Blocked, Reason: stop}
	case a.wantsHidden():
		err = a.writeHidden(ctx)
	case a.Work.Step == state.StepTurn:
		err = a.turn(ctx)
	case len(a.steering.Unread) > 0:
		err = a.record(state.TurnAdded{Of: a.of})
	case a.Work.Step == state.StepReview:
		err = a.decideExceptions(ctx)
	default:
		ready = true
	}
	if errors.Is(err, errDenied) || errors.Is(err, agent.ErrSpent) { // the next permit says how to go on
		err = nil
	} else if failure, ok := errors.AsType[prompt.Failure](err); ok { // it would only fail again
		a.stop = Output{Outcome: Blocked, Reason: failure.Error()}
		err = nil
	}
	return ready, err
}

func (a *attempt) judge(ctx context.Context) error {
	if a.Work.Phase == state.PhaseReview {
		return a.judgeVerdict(ctx)
	}
	escape, err := a.escape()
	if err != nil {
		return err
	}
	switch kind := a.asksForKind(); {
	case escape != nil:
		return a.refuse(escape)
	case kind != "":
		return a.changeKind(kind)
	case a.Work.Phase == state.PhaseRed, a.Task.Kind == specs.Tests:
		return a.judgeTests(ctx)
	}
	return a.judgeWork(ctx)
}

// escape returns a refusal if the work so far names a path that no clone of it would have.
func (a *attempt) escape() (*state.Refusal, error) {
	changes, err := a.Repo.Changes(a.Work.Ground(), a.Work.Head)
	if err != nil {
		return nil, err
	}
	return a.Judges.Escape(a.Work.Head, slices.DeleteFunc(changes, a.notTheAgents), a.Task.Text)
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
	e.Head, err = a.keep(ctx, "merge", tree, a.workMessage(), a.Work.Head, a.Onto)
	if err != nil {
		return err
	}
	e.Phase, e.Step = a.Opening()
	if len(conflicts) > 0 {
		e.Lesson.Reason = "its sub-tasks were merged in, with conflicts to resolve in " + strings.Join(conflicts, ", ")
	} else if a.Work.Red.Commit != "" {
		e.Step = state.StepJudge
	}
	return a.record(e)
}

// Salvage saves the tree of a turn that a dead run left in its worktree.
func (w *Workshop) Salvage(ctx context.Context, in Input) error {
	_, err := w.begin(in).save(ctx)
	return err
}

// Opening returns how the work begins. A check needs no agent unless it fails.
func (in Input) Opening() (state.Phase, state.Step) {
	switch kind := in.Task.Kind; {
	case in.Role == state.RoleReview:
		return state.PhaseReview, state.StepTurn
	case in.Rework:
		return state.PhaseFix, state.StepTurn
	case kind == specs.Chore, kind == specs.Manual:
		return state.PhaseGreen, state.StepTurn
	case in.needsAWord():
		return state.PhaseReview, state.StepTurn
	case kind == specs.Check:
		return state.PhaseFix, state.StepJudge
	}
	return state.PhaseRed, state.StepTurn
}

// needsAWord reports whether the task is a check that no command can settle, so that an agent must look.
func (in Input) needsAWord() bool {
	return in.Task.Kind == specs.Check && in.Role == "" && len(in.Rules.Commands(in.Task, nil))+len(in.Work.Owed) == 0
}

// NeedsPerson says why no attempt can prove the task, or returns "".
func (in Input) NeedsPerson() string {
	switch t := in.Task; {
	case t.Kind == specs.Manual && in.Role == "":
		return "it is for a person: do it, and then approve it or reject it"
	case t.Kind == specs.Manual:
		return "it is for a person: approve it, or reject it with a comment for the agent"
	}
	return ""
}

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
	return commit, a.Repo.Refs.Set(ctx, a.Spec.Keep(a.Task.ID, what, commit), commit)
}

// evidence returns the task's log, joined by one that has only what red or green showed.
func (a *attempt) evidence() io.Writer {
	part := a.Log(store.PhaseLog(a.Task.ID, state.PhaseGreen))
	if a.Work.Phase == state.PhaseRed {
		part = a.Log(store.PhaseLog(a.Task.ID, state.PhaseRed))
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
