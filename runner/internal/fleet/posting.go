package fleet

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/loop/loop/runner/state"
)

// A posting is the run's end of one worker's time on an attempt. It belongs to the errand's goroutine.
type posting struct {
	*errand
	id     string
	mail   *mailbox
	worker string // once one has called

	answeredUpTo int
	disagreed    int     // judgements in a row that came to nothing here
	verdict      *ending // that stands once the worker has been dismissed

	last    Pulse
	taken   bool
	silent  time.Duration // in which the server answered, and had no new pulse
	waited  time.Duration // for a worker, since that was last looked into
	stopped int           // the last turn that was found overdrawn
}

// post has a worker go on with the attempt, or finds the one that is doing so.
func (e *errand) post(ctx context.Context) ending {
	s := e.Standing(e.task)
	p := &posting{errand: e, id: s.Posting.ID, worker: s.Posting.Worker}
	if p.id == "" {
		p.id = strings.ToLower(rand.Text())
		p.worker = ""
	}
	p.mail = newMailbox(e.workshop.Repo, e.remote, e.run, p.id, Coordinator, e.key)
	line, hangUp := lingering(ctx)
	defer hangUp(nil)
	defer e.engage(p.id, "")

	var end ending
	if s.Posting.ID == "" {
		end.err = p.open(ctx, s)
	} else {
		e.engage(p.id, p.worker)
		end.err = p.mail.recall(line)
	}
	finished := false
	p.mail.patience = e.settings.Patience
	if end.err == nil {
		end, finished = p.serve(ctx, line)
	}
	// Once the workflow has ended, the server takes nothing more from the worker. That is the fence.
	if !finished {
		_ = persist(line, e.saw, func() error { return e.conn.End(line, p.id) })
	}
	if line.Err() != nil { // its worker may yet have a turn to hand in, to the next run
		return ending{err: ctx.Err()}
	}
	end.err = errors.Join(end.err, e.Record(Closing(e.task, e.Standing(e.task))...))
	e.tidying.Go(func() {
		_ = p.mail.discard(ctx, Coordinator, Worker) // or else the last sweep does, or says why not
	})
	return end
}

// open journals the posting before anything else knows of it, so that a crash leaves nothing that cannot be found.
func (p *posting) open(ctx context.Context, s Standing) error {
	if err := p.Record(state.AttemptPosted{Of: state.Of{Task: p.task}, Posting: state.Posting{ID: p.id}}); err != nil {
		return err
	}
	in := p.in
	in.Work, in.Onto = s.Work, "" // it has been moved onto that here
	hash, err := p.mail.send(ctx, letter{Order: &order{Shape: shape(), Input: in, Key: p.key.public()}}, commitsOf(s.Work, s.Tip)...)
	if err != nil {
		return err
	}
	ticket := Ticket{Run: p.run, ID: p.id, Queue: p.queue, Order: hash, Patience: p.settings.Patience}
	return persist(ctx, p.saw, func() error { return p.conn.Post(ctx, ticket) })
}

// serve answers the worker until the posting is over, and reports whether the server has ended that.
// Once ctx ends, the worker is told to stop, and is served for as long as the line lasts.
func (p *posting) serve(ctx, line context.Context) (_ ending, finished bool) {
	type outcome struct {
		result Note
		err    error
	}
	calls := make(chan Note)
	over := make(chan outcome, 1)
	go func() {
		result, err := p.conn.Listen(line, p.id, Coordinator, func(n Note) {
			select {
			case calls <- n:
			case <-line.Done():
			}
		})
		over <- outcome{result, err}
	}()
	pace := paceOf(p.settings.Patience)
	tick := time.NewTicker(pace)
	defer tick.Stop()
	for stopping := ctx.Done(); ; {
		var err error
		select {
		case <-stopping:
			stopping = nil
			if p.worker == "" {
				return ending{}, false
			}
			err = p.tell(line, Note{Kind: stop})
		case n := <-calls:
			err = p.answer(ctx, line, n)
		case <-tick.C:
			err = p.feel(line, pace)
		case o := <-over:
			return p.conclude(line, o.result, o.err), o.err == nil
		}
		switch {
		case p.verdict != nil && (err != nil || p.silent > p.settings.Patience):
			return *p.verdict, false
		case err != nil:
			return ending{err: err}, false
		case p.silent > p.settings.Patience:
			return p.lose(fmt.Sprintf("has been silent for %s", p.settings.Patience)), false
		}
	}
}

// tell makes no error of a posting that has ended, since the listener hears how it did.
func (p *posting) tell(ctx context.Context, n Note) error {
	err := persist(ctx, p.saw, func() error { return p.conn.Tell(ctx, p.id, Worker, n) })
	if errors.Is(err, ErrGone) {
		return nil
	}
	return err
}

func (p *posting) lose(how string) ending {
	if p.worker != "" {
		p.note("worker %s %s; task %s goes to the next that is free, from its last saved turn", p.worker, how, p.task)
	}
	return ending{worker: p.worker, lost: true}
}

// conclude reads the worker's result.
func (p *posting) conclude(ctx context.Context, result Note, err error) ending {
	var l letter
	if err == nil && result.Letter != "" {
		l, err = p.read(ctx, result.Letter)
	}
	switch worker := cmp.Or(p.worker, asName(result.Worker)); {
	case p.verdict != nil:
		return *p.verdict
	case errors.Is(err, ErrGone):
		return p.lose("has lost its workflow")
	case err != nil:
		return ending{err: fmt.Errorf("the result of worker %s: %w", worker, err)}
	case l.Report == nil && p.worker != "":
		return p.lose("could not hand its work in")
	case l.Report != nil && l.Report.Left:
		return p.lose("has been stopped")
	default:
		return reported(worker, l.Report)
	}
}

// read returns a letter, and logs what is new up to it.
func (p *posting) read(ctx context.Context, hash string) (letter, error) {
	l, fresh, err := p.mail.read(ctx, hash)
	for _, f := range fresh {
		for i, name := range logNames(p.task) {
			if len(f.Logs[i]) > 0 {
				_, _ = p.workshop.Log(name).Write(f.Logs[i])
			}
		}
	}
	return l, err
}

// feel takes in the worker's pulse. Silence is counted in looks that the server answers,
// so that no worker is blamed for a time in which the server or this process was away.
func (p *posting) feel(ctx context.Context, pace time.Duration) error {
	pulse, taken, err := p.conn.Pulse(ctx, p.id)
	p.saw(err)
	switch {
	case errors.Is(err, ErrUnreachable), errors.Is(err, ErrGone):
		return nil
	case err != nil:
		return err
	case !taken:
		p.waited += pace
		if !p.taken && p.waited >= 3*pace {
			p.waited = 0
			p.sayIfNobody(ctx)
		}
		return nil
	case p.taken && pulse == p.last:
		if !p.justBack() {
			p.silent += pace
		}
	default:
		p.silent = 0
	}
	was := p.last
	p.last, p.taken = pulse, true
	if err := p.meter(ctx, was); err != nil || pulse.Letter == was.Letter || pulse.Letter == "" {
		return err
	}
	// A stop must not wait long for mere logs. Those that are not fetched come with the next letter.
	brief, cancel := context.WithTimeout(ctx, 5*time.Second)
	defer cancel()
	_, _ = p.read(brief, pulse.Letter)
	return nil
}

// meter records what the turn at hand has consumed, and has it ended once that is too much.
func (p *posting) meter(ctx context.Context, was Pulse) error {
	turn := p.Standing(p.task).Posting.Turn
	if turn == 0 {
		return nil
	}
	if now := usageOf(p.last); p.last.Turn == turn && now != (state.Usage{}) && (was.Turn != turn || now != usageOf(was)) {
		if err := p.Record(state.TurnMetered{Of: state.Of{Task: p.task}, Usage: now}); err != nil {
			return err
		}
	}
	if p.stopped == turn || !p.workshop.Overdrawn(p.task) {
		return nil
	}
	p.stopped = turn
	return p.tell(ctx, Note{Kind: overdrawn, Seq: turn})
}

func usageOf(p Pulse) state.Usage {
	return state.Usage{InputTokens: p.InputTokens, OutputTokens: p.OutputTokens, CostUSD: p.CostUSD}
}
