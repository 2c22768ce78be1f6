package fleet

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"sync"
	"time"

	"github.com/loop/loop/runner/internal/agent"
	"github.com/loop/loop/runner/internal/attempt"
	"github.com/loop/loop/runner/internal/sys/git"
)

// An Outfit is what a worker's machine gives to its attempts. An error from it refuses a task, which is then left to other workers.
type Outfit interface {
	// Admit gets consent for an attempt, and returns its workshop, less the crew and the callbacks. Release is called when the attempt is over.
	Admit(ctx context.Context, run string, in attempt.Input) (w attempt.Workshop, release func(), err error)
	// Hire returns the agent of a permit, and adds to that what the worker's settings say of the agent.
	Hire(p *attempt.Permit) (agent.Agent, error)
	// Check reports what would make a judgement worthless, such as a full disk.
	Check() error
}

// A Hand takes postings for one worker.
type Hand struct {
	Outfit
	Repo   *git.Repo
	Remote git.Remote
	Conn   Conn
	Name   string
	Agent  string // its own
	NoCost bool   // that agent reports none
	Say    func(format string, args ...any)

	slots chan struct{}
	mu    sync.Mutex
	away  bool
}

// Serve takes postings from queues, up to jobs at once, until ctx ends. It then hands in the turns that are under way.
func (h *Hand) Serve(ctx context.Context, queues []string, jobs int, ready func()) error {
	h.slots = make(chan struct{}, jobs)
	if err := h.forget(ctx); err != nil {
		return err
	}
	ctx, cancel := context.WithCancel(ctx)
	var shifts sync.WaitGroup
	defer shifts.Wait()
	defer cancel()
	return h.Conn.Serve(ctx, queues, jobs, ready, func(t Ticket, beat func(context.Context, Pulse) error) Note {
		shifts.Add(1)
		defer shifts.Done()
		result := Note{Kind: ended, Worker: h.Name}
		if isName(t.Run) && isName(t.ID) && t.Patience >= time.Second {
			result.Letter = h.take(ctx, t, beat)
		}
		return result
	})
}

// forget removes the refs that the worker's last start left in its clone.
func (h *Hand) forget(ctx context.Context) error {
	refs, err := h.Repo.Refs.List(ctx, localRefs+"*/*/"+string(Worker)+"-*")
	if err != nil {
		return err
	}
	return h.Repo.Refs.Delete(ctx, refs)
}

func (h *Hand) saw(err error) {
	if err != nil && !errors.Is(err, ErrUnreachable) {
		return
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	if away := err != nil; away && !h.away {
		h.Say("Temporal does not answer; turns go on, and are handed in when it does")
	} else if !away && h.away {
		h.Say("Temporal answers again")
	}
	h.away = err != nil
}

// take works on a posting, and returns the hash of its report, or "" if there is none.
func (h *Hand) take(ctx context.Context, t Ticket, beat func(context.Context, Pulse) error) (hash string) {
	k, err := newKey()
	if err != nil {
		h.Say("a task is refused: %v", err)
		return ""
	}
	line, hangUp := lingering(ctx)
	work, stopWork := context.WithCancelCause(ctx)
	s := &shift{Hand: h, ticket: t, line: line, hangUp: hangUp, stopWork: stopWork, name: "a task", answers: make(chan Note, 1)}
	s.mail = newMailbox(h.Repo, h.Remote, t.Run, t.ID, Worker, k)
	context.AfterFunc(line, func() { stopWork(context.Cause(line)) })
	var beside sync.WaitGroup
	beside.Go(s.listen)
	beside.Go(func() { s.pulse(beat) })
	defer func() {
		if p := recover(); p != nil { // or else the server would be given its text
			h.Say("this is a bug in loop: %v\n%s", p, debug.Stack())
		}
		hangUp(nil)
		beside.Wait()
		var own []Side
		if errors.Is(context.Cause(line), ErrGone) && s.mail.wrote.n > 0 { // the run may have swept before this side last wrote
			own = append(own, Worker)
		}
		_ = s.mail.discard(ctx, own...)
	}()

	o, err := readOrder(line, s.mail, t.Order)
	var r report
	switch {
	case errors.Is(err, errVersion):
		r.Refusal = err.Error()
	case err != nil:
		h.Say("a task is refused, since its run has withdrawn it or uses another remote than %s: %v", h.Remote.Name, err)
		return ""
	default:
		s.mail.patience = t.Patience
		s.mail.peer = o.Key
		s.name = fmt.Sprintf("task %s of %s", o.Input.Task.ID, o.Input.Spec)
		beside.Go(s.relayLogs)
		r = s.work(work, o)
		r.Left = r.Left || ctx.Err() != nil && r.Question == ""
	}
	if line.Err() == nil {
		hash, err = s.send(letter{Report: &r})
	}
	switch {
	case errors.Is(context.Cause(line), ErrGone):
		h.Say("%s: its run has given this worker up, so what was not handed in is dropped", s.name)
	case hash == "":
		h.Say("%s: it cannot be handed back: %v", s.name, errors.Join(err, context.Cause(line)))
	case r.Refusal != "":
		h.Say("%s: refused: %s", s.name, r.Refusal)
	case r.Error != "" && work.Err() == nil:
		h.Say("%s: handed back after an error: %s", s.name, r.Error)
	default:
		h.Say("%s: handed back", s.name)
	}
	return hash
}

var errVersion = errors.New("it has another version of loop than the run; install the same one on both")

func readOrder(ctx context.Context, m *mailbox, hash string) (order, error) {
	switch l, _, err := m.read(ctx, hash); {
	case errors.Is(err, errUnreadable), err == nil && (l.Order == nil || l.Order.Shape != shape()):
		return order{}, errVersion
	case err != nil:
		return order{}, err
	default:
		return *l.Order, nil
	}
}
