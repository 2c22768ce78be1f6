package fleet

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/loop/loop/runner/internal/schedule"

	"github.com/loop/loop/runner/internal/agent"
	"github.com/loop/loop/runner/internal/attempt"
	"github.com/loop/loop/runner/state"
)

// A posting is the run's end of one worker's time on an attempt. It belongs to the attempt's goroutine.
//
// Some of its methods take two contexts. The first ends when the run is stopped. graceCtx outlasts it,
// so that the worker can still hand its turn in.
type posting struct {
	*remoteAttempt
	id      string
	mailbox *mailbox
	worker  string // It is empty until a worker has called.

	lastAnswered  int            // This is the Seq of a call.
	disagreements int            // The run could not confirm this many of the worker's judgements in a row.
	result        *postingResult // Once it is set, the worker is dismissed.

	heartbeat     Heartbeat
	taken         bool
	silentFor     time.Duration // For this long the server has answered, and has had no new heartbeat.
	unclaimedFor  time.Duration // It counts from the last check for idle workers.
	overdrawnTurn int           // The worker has been told to end this turn.
}

// post has a worker go on with the attempt, or finds the one that is doing so.
func (a *remoteAttempt) post(ctx context.Context) postingResult {
	s := a.TaskState(a.task)
	p := &posting{remoteAttempt: a, id: s.Posting.ID, worker: s.Posting.Worker}
	isNew := p.id == ""
	if isNew {
		p.id = strings.ToLower(rand.Text())
		p.worker = ""
	}
	p.mailbox = newMailbox(a.attemptEnv.Repo, a.remote, a.run, p.id, CoordinatorSide, a.key)
	graceCtx, cancel := withGrace(ctx)
	defer cancel(nil)
	defer a.setWorker(p.id, "")

	var result postingResult
	if isNew {
		result.err = p.open(ctx, s)
	} else {
		a.setWorker(p.id, p.worker)
		result.err = p.mailbox.resume(graceCtx)
	}
	p.mailbox.retryFor = a.settings.HeartbeatTimeout
	finished := false
	if result.err == nil {
		result, finished = p.serve(ctx, graceCtx)
	}
	if !finished { // Terminating the posting fences the worker off: the server takes nothing more from it.
		_ = retryUntilReachable(graceCtx, a.observeServer, func() error { return a.conn.Terminate(graceCtx, p.id) })
	}
	if graceCtx.Err() != nil { // The worker may yet have a turn to hand in, to the next run.
		return postingResult{err: ctx.Err()}
	}
	result.err = errors.Join(result.err, a.recordClosed())
	a.cleanups.Go(func() {
		_ = p.mailbox.discard(ctx, CoordinatorSide, WorkerSide) // If this fails, the last sweep tries again and reports it.
	})
	return result
}

// open journals the posting before anything else knows of it, so that a crash leaves nothing that cannot be found.
func (p *posting) open(ctx context.Context, s TaskState) error {
	if err := p.Record(p.postedEvent(state.Posting{ID: p.id})); err != nil {
		return err
	}
	in := p.in
	in.Work = s.Work
	in.Move = nil // The run has made it already.
	msg := message{Assignment: &assignment{Version: version(), Input: in, PublicKey: p.key.public()}}
	hash, err := p.mailbox.send(ctx, msg, commitsOf(s.Work, s.Tip)...)
	if err != nil {
		return err
	}
	ticket := Ticket{Run: p.run, ID: p.id, Queue: p.queue, Assignment: hash, HeartbeatTimeout: p.settings.HeartbeatTimeout}
	return retryUntilReachable(ctx, p.observeServer, func() error { return p.conn.Post(ctx, ticket) })
}

func (p *posting) postedEvent(posted state.Posting) state.Event {
	return state.AttemptPosted{Of: state.Of{Task: p.task}, Posting: posted}
}

// serve answers the worker until the posting is over, and reports whether it has finished on the server too.
// Once ctx ends, the worker is told to stop, and is served for as long as graceCtx lasts.
func (p *posting) serve(ctx, graceCtx context.Context) (_ postingResult, finished bool) {
	type outcome struct {
		signal Signal
		err    error
	}
	calls := make(chan Signal)
	done := make(chan outcome, 1)
	go func() {
		signal, err := p.conn.Listen(graceCtx, p.id, CoordinatorSide, func(call Signal) {
			select {
			case calls <- call:
			case <-graceCtx.Done():
			}
		})
		done <- outcome{signal, err}
	}()
	timeout := p.settings.HeartbeatTimeout
	interval := pollInterval(timeout)
	tick := time.NewTicker(interval)
	defer tick.Stop()
	stopped := ctx.Done()
	for {
		var err error
		select {
		case <-stopped:
			stopped = nil
			if p.worker == "" {
				return postingResult{}, false
			}
			err = p.signal(graceCtx, Signal{Kind: signalStop})
		case call := <-calls:
			err = p.answer(ctx, graceCtx, call)
		case <-tick.C:
			err = p.pollHeartbeat(graceCtx, interval)
		case o := <-done:
			return p.finish(graceCtx, o.signal, o.err), o.err == nil
		}
		switch {
		case p.result != nil && (err != nil || p.silentFor > timeout):
			return *p.result, false
		case err != nil:
			return postingResult{err: err}, false
		case p.silentFor > timeout:
			return p.workerLost(fmt.Sprintf("has been silent for %s", timeout)), false
		}
	}
}

// signal sends the worker a signal. A posting that has ended is not an error here, since the listener learns how it ended.
func (p *posting) signal(ctx context.Context, s Signal) error {
	err := retryUntilReachable(ctx, p.observeServer, func() error { return p.conn.Send(ctx, p.id, WorkerSide, s) })
	if errors.Is(err, ErrGone) {
		return nil
	}
	return err
}

// receive returns a message, and appends the logs of all the messages up to it that are new.
func (p *posting) receive(ctx context.Context, hash string) (message, error) {
	msg, fresh, err := p.mailbox.receive(ctx, hash)
	for _, m := range fresh {
		for i, name := range logNames(p.task) {
			if len(m.Logs[i]) > 0 {
				_, _ = p.attemptEnv.Log(name).Write(m.Logs[i])
			}
		}
	}
	return msg, err
}

func (p *posting) workerLost(how string) postingResult {
	if p.worker != "" {
		p.notef("worker %s %s; task %s goes to the next that is free, from its last saved turn", p.worker, how, p.task)
	}
	return postingResult{worker: p.worker, lost: true}
}

// finish interprets what [Conn.Listen] has returned.
func (p *posting) finish(ctx context.Context, signal Signal, err error) postingResult {
	var msg message
	if err == nil && signal.Message != "" {
		msg, err = p.receive(ctx, signal.Message)
	}
	worker := cmp.Or(p.worker, sanitizeName(signal.Worker))
	switch {
	case p.result != nil:
		return *p.result
	case errors.Is(err, ErrGone):
		return p.workerLost("has lost its workflow")
	case err != nil:
		return postingResult{err: fmt.Errorf("the result of worker %s: %w", worker, err)}
	case msg.Report == nil && p.worker != "":
		return p.workerLost("could not hand its work in")
	case msg.Report != nil && msg.Report.Left:
		return p.workerLost("has been stopped")
	default:
		return resultOf(worker, msg.Report)
	}
}

// resultOf interprets a worker's report. A report can stop a task, but can never make one ready to land.
func resultOf(worker string, r *report) postingResult {
	result := postingResult{worker: worker}
	switch {
	case r == nil:
		result.refusal = "it cannot fetch from the run's git remote, or push to it; " +
			"both must name the same repository with --remote, and see what the worker prints"
	case r.Refusal != "":
		result.refusal = r.Refusal
	case r.Unavailable != nil && (r.Unavailable.Cause == agent.RateLimit || r.Unavailable.Cause == agent.Outage):
		result.err = r.Unavailable
	case r.Error != "":
		result.err = fmt.Errorf("on worker %s: %.4000s", worker, r.Error)
	case r.Blocked != "":
		result.out = &attempt.Output{Outcome: schedule.Blocked, Reason: fmt.Sprintf("%.4000s", r.Blocked)}
	case r.Question != "":
		result.out = &attempt.Output{Outcome: schedule.Asked, Reason: fmt.Sprintf("%.4000s", r.Question)}
	}
	return result
}
