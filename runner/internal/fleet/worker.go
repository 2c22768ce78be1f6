package fleet

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"sync"
	"time"

	"github.com/loop/loop/runner/internal/schedule"

	"github.com/loop/loop/runner/internal/agent"
	"github.com/loop/loop/runner/internal/attempt"
	"github.com/loop/loop/runner/internal/sys/git"
)

// An Env is what a worker's machine provides to its attempts. An error from it refuses a task, which is then left to other workers.
type Env interface {
	// Admit gets consent for an attempt, and returns its environment without agents or callbacks. Release is called when the attempt is over.
	Admit(ctx context.Context, run string, in attempt.Input) (w attempt.Env, release func(), err error)
	// AgentFor returns the agent that a permit names, and adds to the permit what the worker's settings say of that agent.
	AgentFor(p *schedule.Permit) (agent.Agent, error)
	// Check reports what would make a judgement worthless, such as a full disk.
	Check() error
}

// A Worker takes postings from a server, and runs their attempts on this machine.
type Worker struct {
	Env
	Repo   *git.Repo
	Remote git.Remote
	Conn   Conn
	Name   string
	Agent  string // This is the worker's default agent.
	NoCost bool   // That agent reports no cost.
	Logf   func(format string, args ...any)

	slots      chan struct{}
	mu         sync.Mutex
	serverDown bool
}

// Serve takes postings from queues, up to jobs at once, until ctx ends. It then hands in the turns that are under way.
func (w *Worker) Serve(ctx context.Context, queues []string, jobs int, ready func()) error {
	w.slots = make(chan struct{}, jobs)
	if err := w.removeOldRefs(ctx); err != nil {
		return err
	}
	ctx, cancel := context.WithCancel(ctx)
	var sessions sync.WaitGroup
	defer sessions.Wait()
	defer cancel()
	return w.Conn.Serve(ctx, queues, jobs, ready, func(t Ticket, beat func(context.Context, Heartbeat) error) Signal {
		sessions.Add(1)
		defer sessions.Done()
		result := Signal{Kind: signalResult, Worker: w.Name}
		if isName(t.Run) && isName(t.ID) && t.HeartbeatTimeout >= time.Second {
			result.Message = w.runSession(ctx, t, beat)
		}
		return result
	})
}

// removeOldRefs removes the refs that the worker's last start left in its clone.
func (w *Worker) removeOldRefs(ctx context.Context) error {
	refs, err := w.Repo.Refs.List(ctx, localRefs+"*/*/"+string(WorkerSide)+"-*")
	if err != nil {
		return err
	}
	return w.Repo.Refs.Delete(ctx, refs)
}

// observeServer takes the outcome of a call to the server, and says when the server goes down or comes back.
func (w *Worker) observeServer(err error) {
	down := errors.Is(err, ErrUnreachable)
	if err != nil && !down {
		return
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	switch {
	case down && !w.serverDown:
		w.Logf("Temporal does not answer; turns go on, and are handed in when it does")
	case !down && w.serverDown:
		w.Logf("Temporal answers again")
	}
	w.serverDown = down
}

// runSession works on a posting, and returns the hash of the message with its report, or "" if there is none.
func (w *Worker) runSession(ctx context.Context, t Ticket, beat func(context.Context, Heartbeat) error) string {
	key, err := newKey()
	if err != nil {
		w.Logf("a task is refused: %v", err)
		return ""
	}
	graceCtx, disconnect := withGrace(ctx)
	workCtx, stopWork := context.WithCancelCause(ctx)
	s := &session{
		worker: w, ticket: t, title: "a task", graceCtx: graceCtx, disconnect: disconnect, stopWork: stopWork,
		mailbox: newMailbox(w.Repo, w.Remote, t.Run, t.ID, WorkerSide, key), replies: make(chan Signal, 1),
	}
	context.AfterFunc(graceCtx, func() { stopWork(context.Cause(graceCtx)) })
	var background sync.WaitGroup
	background.Go(s.listen)
	background.Go(func() { s.sendHeartbeats(beat) })
	defer func() {
		if p := recover(); p != nil { // The server must not be given the panic's text.
			w.Logf("this is a bug in loop: %v\n%s", p, debug.Stack())
		}
		disconnect(nil)
		background.Wait()
		s.discardRefs(ctx)
	}()

	assigned, err := receiveAssignment(graceCtx, s.mailbox, t.Assignment)
	var r report
	switch {
	case errors.Is(err, errVersion):
		r.Refusal = err.Error()
	case err != nil:
		w.Logf("a task is refused, since its run has withdrawn it or uses another remote than %s: %v", w.Remote.Name, err)
		return ""
	default:
		s.mailbox.retryFor = t.HeartbeatTimeout
		s.mailbox.peerKey = assigned.PublicKey
		s.title = fmt.Sprintf("task %s of %s", assigned.Input.Task.ID, assigned.Input.Spec)
		background.Go(s.relayLogs)
		r = s.runAttempt(workCtx, assigned.Input)
		if ctx.Err() != nil && r.Question == "" {
			r.Left = true
		}
	}
	return s.handBack(workCtx, r)
}

func receiveAssignment(ctx context.Context, m *mailbox, hash string) (assignment, error) {
	msg, _, err := m.receive(ctx, hash)
	switch {
	case errors.Is(err, errUnreadable):
		return assignment{}, errVersion
	case err != nil:
		return assignment{}, err
	case msg.Assignment == nil:
		return assignment{}, errVersion
	}
	return *msg.Assignment, checkVersion(msg.Assignment.Version)
}
