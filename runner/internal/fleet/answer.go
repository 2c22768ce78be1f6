package fleet

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"

	"github.com/loop/loop/runner/internal/attempt"
	"github.com/loop/loop/runner/internal/store"
	"github.com/loop/loop/runner/state"
)

// mostCalls keeps a posting's history small: each call adds up to eight events. The next turn is then another posting's.
const mostCalls = 500

// answer serves one call. What is judged ends with ctx, and the rest with the line.
//
// A run that has started again hears every call anew. Those that it had journalled are only
// acknowledged; the others change nothing but what follows from the journal.
func (p *posting) answer(ctx, line context.Context, call Note) error {
	s := p.Standing(p.task)
	if call.Seq <= p.answeredUpTo || call.Seq < s.Posting.Heard {
		return nil
	}
	p.answeredUpTo, p.silent = call.Seq, 0
	reply := Note{Kind: answered, Seq: call.Seq}
	var l *letter
	var err error
	switch {
	case call.Seq == s.Posting.Heard:
	case call.Kind == callHello && call.Seq == 1:
		l, err = p.greet(line, call, s)
	case p.worker == "":
		err = errors.New("it has called before it said who it is")
	case p.verdict != nil:
	case call.Kind == callRecord:
		l, err = p.hear(ctx, line, call, s)
	case call.Kind == callSteer:
		if steering := p.workshop.Steer(p.task); steering.Hold || len(steering.Earlier)+len(steering.Unread) > 0 {
			l = &letter{Steering: &steering}
		}
	case call.Seq > mostCalls:
		p.verdict = &ending{}
	case call.Kind == callPermit || asideOf(call.Kind) != "":
		l = (&letter{Permit: new(p.workshop.Permit(p.task, asideOf(call.Kind)))})
		if l.Permit.Denied != (attempt.Denial{}) {
			p.verdict = &ending{out: &attempt.Output{Outcome: attempt.Denied, Denial: l.Permit.Denied}}
			l = nil
		}
	default:
		err = fmt.Errorf("it has made a call of kind %d", call.Kind)
	}
	if err != nil {
		return fmt.Errorf("worker %s was turned away: %w", asName(call.Worker), err)
	}
	if l != nil {
		var carried []string
		if l.Work != nil {
			carried = commitsOf(*l.Work)
		}
		reply.Letter, err = p.mail.send(line, *l, carried...)
		if err != nil {
			return err
		}
	}
	if p.verdict != nil {
		reply.Kind = dismissed
	}
	return p.tell(line, reply)
}

// greet journals who has the posting. A worker is sent hidden tests only for a review that is to decide on them.
func (p *posting) greet(ctx context.Context, call Note, s Standing) (*letter, error) {
	l, err := p.read(ctx, call.Letter)
	if err != nil {
		return nil, err
	}
	if l.Hello == nil || len(l.Hello.Key) == 0 {
		return nil, errors.New("it has not said who it is")
	}
	p.worker = asName(call.Worker)
	p.mail.peer = l.Hello.Key
	p.engage(p.id, p.worker)
	if s.Posting.Worker == "" {
		s.Posting.Worker = p.worker
		s.Posting.Agent = fmt.Sprintf("%.100s", l.Hello.Agent)
		if err := p.Record(state.AttemptPosted{Of: state.Of{Task: p.task}, Posting: s.Posting}); err != nil {
			return nil, err
		}
		if l.Hello.NoCost {
			p.sayNoCost(s.Posting.Agent)
		}
		fmt.Fprintf(p.workshop.Log(store.TaskLog(p.task)), "\n── on worker %s\n", p.worker)
	}
	tests := store.UnsealHidden(p.workshop.Sealed(p.task))
	if len(tests) == 0 {
		return nil, nil
	}
	if !slices.ContainsFunc(s.Work.Raised, func(e state.Exception) bool { return e.Kind == state.ExceptHidden }) {
		tests = store.HiddenTests{"kept by the run": nil} // so that it writes none again
	}
	return &letter{Hidden: tests}, nil
}

// hear takes in an event that the worker would record. If something else is recorded, the letter has the work that follows from that.
func (p *posting) hear(ctx, line context.Context, call Note, s Standing) (*letter, error) {
	l, err := p.read(line, call.Letter)
	if err != nil {
		return nil, err
	}
	if l.Event == nil {
		return nil, errors.New("its letter has no event")
	}
	claimed, err := l.Event.Event()
	if err != nil {
		return nil, err
	}
	in, vetting := p.in, line
	in.Work = s.Work
	if len(l.Hidden) > 0 { // they are run
		vetting = ctx
	}
	event, err := p.workshop.Vet(vetting, in, attempt.Claim{Event: claimed, InTurn: s.Posting.Turn != 0, Hidden: l.Hidden})
	if errors.Is(err, attempt.ErrUnproven) {
		return p.judgeAgain(ctx, claimed, s.Work), nil
	} else if err != nil {
		return nil, err
	}
	s.Posting.Heard = call.Seq
	s.Posting.Turn = 0
	if _, starts := event.(state.TurnStarted); starts {
		s.Posting.Turn = call.Seq
	}
	if err := p.Record(placed(event, p.worker), state.AttemptPosted{Of: state.Of{Task: p.task}, Posting: s.Posting}); err != nil {
		return nil, err
	}
	if reflect.DeepEqual(event, claimed) {
		return nil, nil
	}
	return &letter{Work: new(p.Standing(p.task).Work)}, nil
}

// judgeAgain has this machine judge what the worker has found good. The worker goes on only if that calls for another turn.
func (p *posting) judgeAgain(ctx context.Context, claimed state.Event, before state.Work) *letter {
	fmt.Fprintf(p.workshop.Log(store.TaskLog(p.task)), "\n── worker %s has passed it; the run now sees for itself\n", p.worker)
	out, err := p.judge(ctx)
	switch claimed.(type) {
	case state.RedSeen, state.GreenSeen:
		if w := out.Work; err == nil && w.Refusal.Reason != "" && w.Red.Commit == before.Red.Commit && before.Step == state.StepJudge {
			p.note("what worker %s saw of task %s does not hold here: %s", p.worker, p.task, w.Refusal.Reason)
		}
	}
	p.disagreed++
	if !reflect.DeepEqual(out.Work, before) {
		p.disagreed = 0
	}
	switch {
	case err != nil || !out.Denial.NeedsWorker:
		p.verdict = &ending{out: &out, err: err}
	case p.disagreed >= mostSetbacks:
		p.verdict = &ending{err: fmt.Errorf("worker %s keeps finding what does not hold here; give both machines the same tools", p.worker)}
	default:
		return &letter{Work: &out.Work}
	}
	return nil
}
