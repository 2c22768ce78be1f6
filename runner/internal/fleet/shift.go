package fleet

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/loop/loop/runner/internal/agent"
	"github.com/loop/loop/runner/internal/attempt"
	"github.com/loop/loop/runner/internal/branch/history"
	"github.com/loop/loop/runner/internal/store"
	"github.com/loop/loop/runner/internal/store/journal"
	"github.com/loop/loop/runner/internal/sys/awake"
	"github.com/loop/loop/runner/internal/sys/pool"
	"github.com/loop/loop/runner/internal/sys/secrets"
	"github.com/loop/loop/runner/state"
)

// A shift is the worker's end of a posting.
type shift struct {
	*Hand
	ticket   Ticket
	name     string          // of its task, for messages
	line     context.Context // outlasts the work, so that its last turn is handed in
	hangUp   context.CancelCauseFunc
	stopWork context.CancelCauseFunc
	mail     *mailbox
	answers  chan Note
	seq      atomic.Int64 // of the call at hand
	spent    atomic.Int64 // the last turn that the run has found overdrawn
	sending  sync.Mutex   // guards the mailbox's outgoing side

	mu   sync.Mutex
	now  Pulse
	logs [3][]byte
	// The turn at hand ends at these, unless they are zero, even if the run is not there to say so.
	mostTokens int64
	maxTime    time.Duration
	permitted  awake.Instant // when maxTime began to count

	// These belong to the attempt's goroutine.
	order    order
	workshop attempt.Workshop
	refusal  error
	broken   error  // why the run could not be asked
	unsaved  string // the worktree of a turn that the run does not have yet
}

// overruled is the error with which an attempt is made to go on from other work than its own.
type overruled struct{ work state.Work }

func (overruled) Error() string { return "the run has judged it for itself" }

var errDismissed = errors.New("the run has no more for this worker to do")

// work runs the attempt.
func (s *shift) work(ctx context.Context, o order) report {
	select { // each queue gives as many postings as there are slots, so one may have to wait
	case s.slots <- struct{}{}:
		defer func() { <-s.slots }()
	case <-time.After(s.ticket.Patience): // another worker may be free by now
		return report{Left: true}
	case <-ctx.Done():
		return report{}
	}
	w, release, err := s.Admit(ctx, s.ticket.Run, o.Input)
	if err != nil {
		return report{Refusal: secrets.MaskOf(ctx).Text(err.Error())}
	}
	defer release()
	sealed := w.Sealed(o.Input.Task.ID)
	defer os.Remove(sealed)
	w.Crew = map[string]agent.Agent{}
	w.Record = s.record
	w.Steer = s.steer
	w.Permit = s.permit
	w.Overdrawn = s.overdrawn
	w.Log = func(name store.LogName) io.Writer { return secrets.MaskOf(ctx).Messages(s.log(name)) }
	s.order, s.workshop = o, w
	s.Say("%s: taken", s.name)

	var out attempt.Output
	for err = s.greet(sealed); err == nil; {
		o.Input.Work = localised(o.Input.Work, s.Name)
		out, err = w.Run(ctx, o.Input)
		judged, goesOn := errors.AsType[overruled](err)
		if !goesOn {
			break
		}
		o.Input.Work, err = judged.work, nil
	}
	if s.unsaved != "" && s.line.Err() != nil && !errors.Is(context.Cause(s.line), ErrGone) {
		s.rescue(context.WithoutCancel(ctx), o.Input)
	}
	return s.reportOf(secrets.MaskOf(ctx), out, cmp.Or(s.broken, err))
}

// rescue keeps the files of a turn that the run was not there to take, before the worktree goes.
func (s *shift) rescue(ctx context.Context, in attempt.Input) {
	work, err := pool.Work(ctx, s.Repo, s.unsaved)
	tree := work.Tree
	if len(work.Dropped) > 0 { // nothing here lands, and nothing may be lost
		tree = work.Left
	}
	var commit string
	if err == nil {
		commit, err = s.Repo.Commit(ctx, tree, in.Spec.WorkMessage(in.Task.ID, in.Task.Title, in.Work.Phase), in.Work.Base)
	}
	ref := in.Spec.KeepUnowned(history.UnsentOwner, in.Task.ID, commit)
	if err == nil {
		err = s.Repo.Refs.Set(ctx, ref, commit)
	}
	if err != nil {
		s.Say("%s: the files of its last turn cannot be kept: %v", s.name, err)
		return
	}
	s.Say("%s: the run is not there to take its last turn, whose files are kept here as %s", s.name, ref)
}

func (s *shift) reportOf(mask secrets.Mask, out attempt.Output, err error) report {
	u, unavailable := errors.AsType[*agent.Unavailable](err)
	switch {
	case s.refusal != nil:
		return report{Refusal: mask.Text(s.refusal.Error())}
	case unavailable && u.Cause == agent.Login: // another worker has another login
		return report{Refusal: mask.Text(fmt.Sprintf("%s cannot work: %s; %s", out.Work.Agent, u.Detail, cmp.Or(u.Remedy, "log it in")))}
	case unavailable:
		u.Detail = mask.Text(u.Detail)
		return report{Unavailable: u}
	case errors.Is(err, errDismissed):
		return report{}
	case err != nil:
		return report{Error: mask.Text(err.Error())}
	case out.Outcome == attempt.Asked:
		return report{Question: out.Reason}
	case out.Outcome == attempt.Blocked:
		return report{Blocked: out.Reason}
	}
	return report{}
}

// greet says who has the posting, and puts the hidden tests that it is sent where the attempt looks for them.
func (s *shift) greet(sealed string) error {
	l, err := s.call(callHello, &letter{Hello: &hello{Agent: s.Agent, NoCost: s.NoCost, Key: s.mail.own.public()}})
	_ = os.Remove(sealed)
	if len(l.Hidden) == 0 {
		return err
	}
	return l.Hidden.Seal(sealed)
}

func (s *shift) record(event state.TaskEvent) error {
	var l letter
	var carried []string
	var err error
	switch e := event.(type) {
	case state.TurnMetered: // it comes often, and is only numbers
		s.update(func(p *Pulse) {
			p.InputTokens = e.Usage.InputTokens
			p.OutputTokens = e.Usage.OutputTokens
			p.CostUSD = e.Usage.CostUSD
		})
		return nil
	case state.FlakySeen: // it would excuse the test for every task, and so is for the run to find
		return nil
	case state.TurnSaved:
		carried = commitsOf(state.Work{}, e.Commit)
	case state.HiddenJudged:
		if e.Fault == "" {
			l.Hidden = store.UnsealHidden(s.workshop.Sealed(e.Task))
		}
	case state.TurnStarted, state.WorkRefused:
		err = s.Check()
	}
	packed, errPack := journal.Pack(event)
	err = errors.Join(err, errPack)
	if err != nil {
		return err
	}
	l.Event = &packed
	answer, err := s.call(callRecord, &l, carried...)
	switch e := event.(type) {
	case state.TurnStarted:
		s.update(func(p *Pulse) { *p = Pulse{Letter: p.Letter, Turn: int(s.seq.Load())} })
		if err == nil {
			s.unsaved = e.Worktree
		}
	case state.TurnSaved:
		if err == nil {
			s.unsaved = ""
		}
	}
	if err == nil && answer.Work != nil {
		return overruled{*answer.Work}
	}
	return err
}

func (s *shift) steer(string) attempt.Steering {
	l, err := s.call(callSteer, nil)
	s.broken = cmp.Or(s.broken, err)
	if l.Steering == nil {
		return attempt.Steering{Hold: err != nil}
	}
	return *l.Steering
}

func (s *shift) permit(_ string, aside state.Phase) attempt.Permit {
	kinds := []int{callPermit, callPermitReview, callPermitHidden}
	l, err := s.call(kinds[slices.IndexFunc(kinds, func(kind int) bool { return asideOf(kind) == aside })], nil)
	s.broken = cmp.Or(s.broken, err)
	if l.Permit != nil {
		s.workshop.Crew[l.Permit.Agent], s.refusal = s.Hire(l.Permit)
		if s.refusal == nil {
			s.limit(*l.Permit)
			return *l.Permit
		}
	}
	return attempt.Permit{Denied: attempt.Denial{Reason: "it is handed back"}}
}

func (s *shift) limit(p attempt.Permit) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.mostTokens = p.MaxTokens
	s.maxTime = p.MaxTime
	s.permitted = awake.Now()
}

// overdrawn asks nobody, since it is polled: the run says so when it is, or has said beforehand.
func (s *shift) overdrawn(string) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	told := s.now.Turn != 0 && s.spent.Load() == int64(s.now.Turn)
	outOfTokens := s.mostTokens > 0 && usageOf(s.now).Tokens() >= s.mostTokens
	outOfTime := s.maxTime > 0 && awake.Since(s.permitted) > s.maxTime
	return told || outOfTokens || outOfTime
}

func (s *shift) log(name store.LogName) io.Writer {
	names := logNames(s.order.Input.Task.ID)
	return logWriter{s, max(0, slices.Index(names[:], name))}
}
