package fleet

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"github.com/loop/loop/runner/internal/schedule"

	"github.com/loop/loop/runner/internal/agent"
	"github.com/loop/loop/runner/internal/attempt"
	"github.com/loop/loop/runner/internal/branch/history"
	"github.com/loop/loop/runner/internal/store"
	"github.com/loop/loop/runner/internal/sys/awake"
	"github.com/loop/loop/runner/internal/sys/pool"
	"github.com/loop/loop/runner/internal/sys/secrets"
	"github.com/loop/loop/runner/state"
)

// A session is the worker's end of a posting.
type session struct {
	worker        *Worker
	ticket        Ticket
	title         string          // It names the task in what the worker prints.
	graceCtx      context.Context // It outlasts the work, so that the last turn is handed in.
	disconnect    context.CancelCauseFunc
	stopWork      context.CancelCauseFunc
	mailbox       *mailbox
	sendMu        sync.Mutex // It guards the mailbox's outgoing side.
	replies       chan Signal
	seq           atomic.Int64 // This is the number of the current call.
	overdrawnTurn atomic.Int64 // This is the last turn that the run has found overdrawn.

	mu        sync.Mutex
	heartbeat Heartbeat
	logs      [3][]byte
	// The current turn ends at these limits, unless they are zero, even if the run is not there to say so.
	maxTokens   int64
	maxTime     time.Duration
	permittedAt awake.Instant

	// These belong to the attempt's goroutine.
	task       string
	attemptEnv attempt.Env
	agentErr   error  // The worker cannot provide the agent that was permitted.
	callErr    error  // This is the first failure of a callback that cannot return one.
	unsaved    string // This worktree has a turn that the run does not have yet.
}

// An overruledError makes an attempt go on from the run's version of the work, in place of its own.
type overruledError struct{ work state.Work }

func (overruledError) Error() string { return "the run has judged it for itself" }

func (s *session) runAttempt(ctx context.Context, in attempt.Input) report {
	select { // Each queue gives as many postings as there are slots, so a posting may have to wait.
	case s.worker.slots <- struct{}{}:
		defer func() { <-s.worker.slots }()
	case <-time.After(s.ticket.HeartbeatTimeout): // Another worker may be free by now.
		return report{Left: true}
	case <-ctx.Done():
		return report{}
	}
	mask := secrets.MaskOf(ctx)
	w, release, err := s.worker.Admit(ctx, s.ticket.Run, in)
	if err != nil {
		return report{Refusal: mask.Text(err.Error())}
	}
	defer release()
	sealed := w.Sealed(in.Task.ID)
	defer os.Remove(sealed)
	w.AgentsByName = map[string]agent.Agent{}
	w.Record = s.record
	w.Steer = s.steer
	w.Permit = s.permit
	w.Overdrawn = s.overdrawn
	w.Log = func(name store.LogName) io.Writer { return mask.Messages(s.log(name)) }
	s.task = in.Task.ID
	s.attemptEnv = w
	s.worker.Logf("%s: taken", s.title)

	var out attempt.Output
	err = s.sayHello(sealed)
	for err == nil {
		in.Work = withLocalPaths(in.Work, s.worker.Name)
		out, err = w.Run(ctx, in)
		overruled, ok := errors.AsType[overruledError](err)
		if !ok {
			break
		}
		in.Work = overruled.work
		err = nil
	}
	if s.unsaved != "" && s.graceCtx.Err() != nil && !s.isGivenUp() {
		s.keepUnsentTurn(context.WithoutCancel(ctx), in)
	}
	if s.callErr != nil {
		err = s.callErr
	}
	return s.reportOf(mask, out, err)
}

// isGivenUp reports whether the run has ended the posting.
func (s *session) isGivenUp() bool { return errors.Is(context.Cause(s.graceCtx), ErrGone) }

// keepUnsentTurn keeps the files of a turn that the run was not there to take, before the worktree is removed.
func (s *session) keepUnsentTurn(ctx context.Context, in attempt.Input) {
	ref, err := s.commitUnsaved(ctx, in)
	if err != nil {
		s.worker.Logf("%s: the files of its last turn cannot be kept: %v", s.title, err)
		return
	}
	s.worker.Logf("%s: the run is not there to take its last turn, whose files are kept here as %s", s.title, ref)
}

func (s *session) commitUnsaved(ctx context.Context, in attempt.Input) (ref string, err error) {
	repo := s.worker.Repo
	work, err := pool.Work(ctx, repo, s.unsaved)
	if err != nil {
		return "", err
	}
	tree := work.Tree
	if len(work.Dropped) > 0 { // This commit never lands, and nothing may be lost.
		tree = work.Left
	}
	commit, err := repo.Commit(ctx, tree, in.Spec.WorkMessage(in.Task.ID, in.Task.Title, in.Work.Phase), in.Work.Base)
	if err != nil {
		return "", err
	}
	ref = in.Spec.UnownedKeepRef(history.UnsentOwner, in.Task.ID, commit)
	return ref, repo.Refs.Set(ctx, ref, commit)
}

func (s *session) reportOf(mask secrets.Mask, out attempt.Output, err error) report {
	u, unavailable := errors.AsType[*agent.Unavailable](err)
	switch {
	case s.agentErr != nil:
		return report{Refusal: mask.Text(s.agentErr.Error())}
	case unavailable && u.Cause == agent.Login: // Another worker has another login.
		return report{Refusal: mask.Text(fmt.Sprintf("%s cannot work: %s; %s", out.Work.Agent, u.Detail, cmp.Or(u.Remedy, "log it in")))}
	case unavailable:
		u.Detail = mask.Text(u.Detail)
		return report{Unavailable: u}
	case errors.Is(err, errDismissed):
		return report{}
	case err != nil:
		return report{Error: mask.Text(err.Error())}
	case out.Outcome == schedule.Asked:
		return report{Question: out.Reason}
	case out.Outcome == schedule.Blocked:
		return report{Blocked: out.Reason}
	}
	return report{}
}

// handBack sends the run a report, and prints how that went. It returns the message's hash, or "" if none was sent.
func (s *session) handBack(workCtx context.Context, r report) (hash string) {
	var err error
	if s.graceCtx.Err() == nil {
		hash, err = s.send(message{Report: &r})
	}
	switch {
	case s.isGivenUp():
		s.worker.Logf("%s: its run has given this worker up, so what was not handed in is dropped", s.title)
	case hash == "":
		s.worker.Logf("%s: it cannot be handed back: %v", s.title, errors.Join(err, context.Cause(s.graceCtx)))
	case r.Refusal != "":
		s.worker.Logf("%s: refused: %s", s.title, r.Refusal)
	case r.Error != "" && workCtx.Err() == nil:
		s.worker.Logf("%s: handed back after an error: %s", s.title, r.Error)
	default:
		s.worker.Logf("%s: handed back", s.title)
	}
	return hash
}

// discardRefs removes the session's local refs. The run removes the remote ones, but may have done so before this side last wrote.
func (s *session) discardRefs(ctx context.Context) {
	var remote []Side
	if s.isGivenUp() && s.mailbox.sent.n > 0 {
		remote = append(remote, WorkerSide)
	}
	_ = s.mailbox.discard(ctx, remote...)
}
