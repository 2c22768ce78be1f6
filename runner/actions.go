package runner

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/loop/loop/runner/internal/agent"
	"github.com/loop/loop/runner/internal/attempt"
	"github.com/loop/loop/runner/internal/branch/history"
	"github.com/loop/loop/runner/internal/landing"
	"github.com/loop/loop/runner/internal/report"
	"github.com/loop/loop/runner/internal/schedule"
	"github.com/loop/loop/runner/internal/sys/disk"
	"github.com/loop/loop/runner/internal/sys/pool"
	"github.com/loop/loop/runner/state"
)

// perform does what the scheduler has decided, and gives it the result as an input, at once or later.
func (e *executor) perform(ctx context.Context, action schedule.Action) error {
	switch a := action.(type) {
	case schedule.RunAttempt:
		e.runAttempt(ctx, a)
	case schedule.CancelJob:
		e.jobs[a.Task].cancel()
	case schedule.ReleaseJob:
		e.releaseJob(a.Task)
	case schedule.Preview:
		e.preview(ctx, a.Task)
	case schedule.Rehearse:
		e.rehearse(a.Task)
	case schedule.StopRehearsal:
		e.takeRehearsal().stop()
	case schedule.TryLanding:
		if len(a.Tasks) == 1 {
			e.tryLanding(ctx, a.Tasks[0])
		} else {
			e.tryTrain(ctx, a.Tasks)
		}
	case schedule.MoveBranch:
		return e.moveBranch(ctx, a)
	case schedule.WriteDocuments:
		return e.writeDocuments(ctx)
	case schedule.CommitTick:
		return e.commitTick(ctx, a.Task)
	case schedule.HandOver:
		return e.handOver(ctx, a.Task)
	case schedule.Rebuild:
		return e.rebuild(ctx, a.Tip)
	case schedule.StopRun:
		return a.Err
	}
	return nil
}

func (e *executor) runAttempt(ctx context.Context, a schedule.RunAttempt) {
	job, exists := e.jobs[a.Task]
	if !exists {
		job.Context, job.cancel = context.WithCancel(ctx)
		e.jobs[a.Task] = job
	}
	in := e.run.briefs.attemptInput(a.Task)
	spec := e.run.tasks.Plan.Spec
	isTask := e.run.tasks.State.Task(a.Task).IsTask()
	run := e.run.env.Run
	if e.run.dispatcher != nil {
		run = e.run.dispatcher.Attempt
	}
	e.spawn(func() func() error {
		if isTask { // This reads the design, which the run's goroutine must not wait for.
			in.Task.Cited = spec.Excerpts(in.Task)
		}
		if isTask && in.Rules.Review {
			in.Duties = spec.DutiesOf(in.Task)
		}
		select {
		case <-time.After(a.Delay):
		case <-job.Done():
		}
		out, err := run(job, in)
		return func() error { return e.onJobReturned(ctx, a.Task, out, err) }
	})
}

// onJobReturned tells the scheduler how an attempt has ended, or that a landing has failed.
func (e *executor) onJobReturned(ctx context.Context, task string, out attempt.Output, err error) error {
	r := e.run
	if err := r.branch.checkUnmoved(context.WithoutCancel(ctx)); err != nil {
		return err
	}
	if v := r.tasks.State.Verification; v.By == task {
		_ = report.LastResultsOf(r.site.repo, r.site.name).Write(v) // Only "loop scenarios" would miss it.
	}
	if err == nil {
		return e.step(ctx, schedule.AttemptEnded{Task: task, Outcome: out.Outcome, Reason: out.Reason, Findings: out.Findings, Denial: out.Denial})
	}
	if u, ok := errors.AsType[*agent.Unavailable](err); ok {
		return e.step(ctx, schedule.AgentUnavailable{
			Task:       task,
			Cause:      string(u.Cause),
			Detail:     r.mask.Text(u.Detail),
			Until:      u.Until,
			NeedsLogin: u.Cause == agent.Login,
			Remedy:     u.Remedy,
		})
	}
	if e.jobs[task].Err() == nil { // On a full disk, no other task would fare better.
		if errDisk := r.checkDisk(); errDisk != nil {
			return errDisk
		}
		if errors.Is(err, disk.ErrFull) {
			return err
		}
	}
	return e.step(ctx, schedule.JobFailed{Task: task, Err: err})
}

// releaseJob frees a task's worktree too, unless its conversation will go on there.
func (e *executor) releaseJob(task string) {
	e.jobs[task].cancel()
	delete(e.jobs, task)
	if t := e.run.tasks.State.Task(task); t.Work.Conversation.ID == "" || !mayGoOn(t) {
		e.run.env.Agents.Release(task)
	}
}

func (e *executor) preview(ctx context.Context, task string) {
	l := e.run.briefs.landing(task)
	job := e.jobs[task]
	e.spawn(func() func() error {
		isClear, _ := l.IsClear(job) // The landing meets the same error, and reports it.
		return func() error { return e.step(ctx, schedule.Previewed{Task: task, IsClear: isClear}) }
	})
}

// A rehearsal is a landing's that is under way or done. The zero rehearsal is none.
type rehearsal struct {
	*landing.Rehearsal
	cancel context.CancelFunc
}

func (r rehearsal) stop() {
	if r.cancel != nil {
		r.cancel()
	}
}

func (e *executor) rehearse(task string) {
	ctx, cancel := context.WithCancel(e.jobs[task])
	r := rehearsal{e.run.briefs.landing(task).Rehearsal(), cancel}
	e.rehearsal = r
	e.spawn(func() func() error {
		r.Run(ctx)
		return func() error { return nil }
	})
}

func (e *executor) takeRehearsal() rehearsal {
	r := e.rehearsal
	e.rehearsal = rehearsal{}
	return r
}

func (e *executor) tryLanding(ctx context.Context, task string) {
	l := e.run.briefs.landing(task)
	job := e.jobs[task]
	try := l.Try
	if r := e.takeRehearsal(); r.Rehearsal != nil && r.Fits(l) {
		try = func(ctx context.Context) (state.TaskEvent, error) { return r.Finish(ctx, l) }
	} else {
		r.stop()
	}
	e.spawn(func() func() error {
		verdict, err := try(job)
		return func() error {
			if err != nil {
				return e.onJobReturned(ctx, task, attempt.Output{}, err)
			}
			if err := e.checkDiskFor(verdict); err != nil {
				return err
			}
			return e.step(ctx, schedule.LandingTried{Task: task, Verdict: verdict})
		}
	})
}

// tryTrain goes on until the job of any of its tasks ends.
func (e *executor) tryTrain(ctx context.Context, tasks []string) {
	e.takeRehearsal().stop()
	trainCtx, stop := context.WithCancel(ctx)
	var train landing.Train
	for _, task := range tasks {
		train = append(train, e.run.briefs.landing(task))
		context.AfterFunc(e.jobs[task], stop) // Every job ends, so this does not leak.
	}
	e.spawn(func() func() error {
		defer stop()
		arrival, err := train.Try(trainCtx)
		if err != nil && trainCtx.Err() == nil { // Whichever task meets the error again will be told.
			fmt.Fprintf(train[0].Log, "the train has failed: %v\n", err)
			arrival.Alone = tasks
		}
		return func() error {
			return e.step(ctx, schedule.TrainTried{Tasks: tasks, Landed: arrival.Landed, Alone: arrival.Alone})
		}
	})
}

// moveBranch is not interrupted, since its intent is in the journal.
func (e *executor) moveBranch(ctx context.Context, a schedule.MoveBranch) error {
	if err := e.run.branch.move(context.WithoutCancel(ctx), a.To, a.Reason); err != nil {
		return err
	}
	if err := e.run.briefs.detectProject(a.To); err != nil {
		return err
	}
	return e.step(ctx, schedule.BranchMoved{Landings: a.Landings})
}

func (e *executor) writeDocuments(ctx context.Context) error {
	if err := e.run.branch.writeAmendments(ctx); err != nil {
		return err
	}
	return e.run.branch.writeFailedResults(ctx, e.run.briefs.planResults(""))
}

func (e *executor) commitTick(ctx context.Context, task string) error {
	landed, err := e.run.briefs.landing(task).Attest(ctx)
	if err != nil {
		return err
	}
	return e.step(ctx, schedule.TickCommitted{Landed: landed})
}

// handOver gives a person a worktree of their own. loop never resets or removes it.
func (e *executor) handOver(ctx context.Context, task string) error {
	r := e.run
	work := r.tasks.State.Task(task).Work
	dir := work.Unsaved
	if dir == "" || Owner(dir) == "" { // Otherwise the task was retried, and the person's edits are still only there.
		dir = r.env.TakenWorktree(task, time.Now())
		err := r.env.Agents.AddForPerson(ctx, dir, cmp.Or(work.Head, r.tasks.State.Tip))
		if err == nil {
			err = setOwner(dir, r.site.repo)
		}
		if err != nil {
			return r.events.record(state.TaskWaiting{Of: state.Of{Task: task}, Reason: "its worktree could not be made: " + err.Error()})
		}
	}
	return r.events.record(state.TaskTaken{TaskStarted: r.briefs.Opening(task), Worktree: dir})
}

// RebuildLog is the name under which [Log] has the output of building the branch from nothing.
const RebuildLog = history.RebuildName

func (e *executor) rebuild(ctx context.Context, tip string) error {
	r := e.run
	if !r.branch.lacksRebuild(tip) {
		return e.step(ctx, schedule.RebuildOver{})
	}
	repo, fold := r.site.repo, r.tasks.State
	fork, err := repo.History.MergeBase(ctx, r.branch.tips.Head, tip)
	if err != nil {
		return err
	}
	if err := r.events.record(state.RebuildStarted{Commit: tip}); err != nil {
		return err
	}
	if err := r.removeWorktrees(ctx); err != nil { // A test that reaches into one of the old worktrees must not find it.
		return err
	}
	folder := r.env.Judges.Folder
	judges := pool.New(repo, folder, RebuildLog+"-"+strings.ToLower(rand.Text()[:6]), r.tasks.Config)
	judges.Skipped = r.env.Judges.Skipped
	everyRebuild := pool.New(repo, folder, RebuildLog, r.tasks.Config) // A run that was killed may have left one.
	rebuild := landing.Rebuild{
		Repo:    repo,
		Judges:  judges,
		Log:     r.env.Log(RebuildLog),
		Rules:   r.briefs.rules(),
		Earlier: fold.EarlierTests(),
		Fork:    fork,
		Tip:     tip,
		Last:    fold.Rebuild,
	}
	e.spawn(func() func() error {
		result, err := rebuild.Try(ctx)
		errRemove := everyRebuild.Remove(context.WithoutCancel(ctx))
		return func() error {
			if err != nil {
				return errors.Join(errors.New("the branch could not be built from nothing"), err)
			}
			return e.onRebuilt(ctx, result, errRemove)
		}
	})
	return nil
}

func (e *executor) onRebuilt(ctx context.Context, result state.Rebuild, errRemove error) error {
	if result.Failure.Exists() {
		if err := e.run.checkDisk(); err != nil { // Test results from a full disk cannot be trusted.
			return err
		}
	}
	events := []state.Event{state.RebuildEnded{Rebuild: result}}
	if errRemove != nil {
		events = append(events, state.Noted{Text: fmt.Sprintf("the worktree of that build could not be removed: %v", errRemove)})
	}
	if err := e.run.events.record(events...); err != nil {
		return err
	}
	return e.step(ctx, schedule.RebuildOver{})
}
