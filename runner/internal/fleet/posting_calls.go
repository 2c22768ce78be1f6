package fleet

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"

	"github.com/loop/loop/runner/internal/schedule"

	"github.com/loop/loop/runner/internal/attempt"
	"github.com/loop/loop/runner/internal/store"
	"github.com/loop/loop/runner/state"
)

// maxCalls keeps a posting's history on the server small, since each call adds up to eight events to it.
// After so many calls, the next turn is taken in a new posting.
const maxCalls = 500

// answer serves one call. Running tests ends with ctx, and everything else with graceCtx.
//
// A run that has started again receives every call anew. Those that it had journalled are only
// acknowledged, and the others change nothing but what follows from the journal.
func (p *posting) answer(ctx, graceCtx context.Context, call Signal) error {
	s := p.TaskState(p.task)
	if call.Seq <= p.lastAnswered || call.Seq < s.Posting.Heard {
		return nil
	}
	p.lastAnswered = call.Seq
	p.silentFor = 0
	msg, err := p.handle(ctx, graceCtx, call, s)
	if err != nil {
		return fmt.Errorf("worker %s was turned away: %w", sanitizeName(call.Worker), err)
	}
	reply := Signal{Kind: replyOK, Seq: call.Seq}
	if p.result != nil {
		reply.Kind = replyDismissed
	}
	if msg != nil {
		var carried []string
		if msg.Work != nil {
			carried = commitsOf(*msg.Work)
		}
		reply.Message, err = p.mailbox.send(graceCtx, *msg, carried...)
		if err != nil {
			return err
		}
	}
	return p.signal(graceCtx, reply)
}

// handle does what a call asks for, and returns the message that goes with the reply, if any.
func (p *posting) handle(ctx, graceCtx context.Context, call Signal, s TaskState) (*message, error) {
	switch {
	case call.Seq == s.Posting.Heard:
		return nil, nil
	case call.Kind == callHello && call.Seq == 1:
		return p.onHello(graceCtx, call, s)
	case p.worker == "":
		return nil, errors.New("it has called before it said who it is")
	case p.result != nil:
		return nil, nil
	case call.Kind == callRecord:
		return p.onRecord(ctx, graceCtx, call, s)
	case call.Kind == callSteer:
		return p.onSteer(), nil
	case call.Seq > maxCalls:
		p.result = &postingResult{}
		return nil, nil
	case call.Kind == callPermit || asidePhase(call.Kind) != "":
		return p.onPermit(asidePhase(call.Kind)), nil
	}
	return nil, fmt.Errorf("it has made a call of kind %d", call.Kind)
}

func (p *posting) onSteer() *message {
	steering := p.attemptEnv.Steer(p.task)
	if steering.Hold || len(steering.Earlier) > 0 || len(steering.Unread) > 0 {
		return &message{Steering: &steering}
	}
	return nil
}

func (p *posting) onPermit(aside state.Phase) *message {
	permit := p.attemptEnv.Permit(p.task, aside)
	if permit.Denied != (schedule.Denial{}) {
		p.result = &postingResult{out: &attempt.Output{Outcome: schedule.Denied, Denial: permit.Denied}}
		return nil
	}
	return &message{Permit: &permit}
}

// onHello journals which worker has the posting. The worker is sent hidden tests only for a review that is to decide on them.
func (p *posting) onHello(ctx context.Context, call Signal, s TaskState) (*message, error) {
	msg, err := p.receive(ctx, call.Message)
	if err != nil {
		return nil, err
	}
	if msg.Hello == nil || len(msg.Hello.PublicKey) == 0 {
		return nil, errors.New("it has not said who it is")
	}
	p.worker = sanitizeName(call.Worker)
	p.mailbox.peerKey = msg.Hello.PublicKey
	p.setWorker(p.id, p.worker)
	if s.Posting.Worker == "" {
		s.Posting.Worker = p.worker
		s.Posting.Agent = fmt.Sprintf("%.100s", msg.Hello.Agent)
		if err := p.Record(p.postedEvent(s.Posting)); err != nil {
			return nil, err
		}
		if msg.Hello.NoCost {
			p.warnNoCost(s.Posting.Agent)
		}
		fmt.Fprintf(p.attemptEnv.Log(store.TaskLog(p.task)), "\n── on worker %s\n", p.worker)
	}
	tests := store.UnsealHidden(p.attemptEnv.Sealed(p.task))
	if len(tests) == 0 {
		return nil, nil
	}
	if !slices.ContainsFunc(s.Work.Raised, func(e state.Exception) bool { return e.Kind == state.ExceptHidden }) {
		tests = store.HiddenTests{"kept by the run": nil} // This placeholder keeps the worker from writing new ones.
	}
	return &message{Hidden: tests}, nil
}

// onRecord vets an event that the worker wants recorded. If the run records something else,
// the message that is returned has the work that follows from that.
func (p *posting) onRecord(ctx, graceCtx context.Context, call Signal, s TaskState) (*message, error) {
	msg, err := p.receive(graceCtx, call.Message)
	if err != nil {
		return nil, err
	}
	if msg.Event == nil {
		return nil, errors.New("its message has no event")
	}
	claimed, err := msg.Event.Event()
	if err != nil {
		return nil, err
	}
	in := p.in
	in.Work = s.Work
	vetCtx := graceCtx
	if len(msg.Hidden) > 0 { // Vetting hidden tests means running them.
		vetCtx = ctx
	}
	event, err := p.attemptEnv.Vet(vetCtx, in, attempt.Claim{Event: claimed, InTurn: s.Posting.Turn != 0, Hidden: msg.Hidden})
	if errors.Is(err, attempt.ErrUnproven) {
		return p.judgeAgain(ctx, claimed, s.Work), nil
	}
	if err != nil {
		return nil, err
	}
	s.Posting.Heard = call.Seq
	s.Posting.Turn = 0
	if _, startsTurn := event.(state.TurnStarted); startsTurn {
		s.Posting.Turn = call.Seq
	}
	if err := p.Record(withWorkerPaths(event, p.worker), p.postedEvent(s.Posting)); err != nil {
		return nil, err
	}
	if reflect.DeepEqual(event, claimed) {
		return nil, nil
	}
	return &message{Work: new(p.TaskState(p.task).Work)}, nil
}

// judgeAgain has this machine judge what the worker has found good. The worker goes on only if that calls for another turn.
func (p *posting) judgeAgain(ctx context.Context, claimed state.Event, before state.Work) *message {
	fmt.Fprintf(p.attemptEnv.Log(store.TaskLog(p.task)), "\n── worker %s has passed it; the run now sees for itself\n", p.worker)
	out, err := p.judge(ctx)
	if err == nil && contradicts(claimed, before, out.Work) {
		p.notef("what worker %s saw of task %s does not hold here: %s", p.worker, p.task, out.Work.Refusal.Reason)
	}
	if reflect.DeepEqual(out.Work, before) {
		p.disagreements++
	} else {
		p.disagreements = 0
	}
	switch {
	case err != nil || !out.Denial.NeedsWorker:
		p.result = &postingResult{out: &out, err: err}
	case p.disagreements >= maxSetbacks:
		p.result = &postingResult{err: fmt.Errorf("worker %s keeps finding what does not hold here; give both machines the same tools", p.worker)}
	default:
		return &message{Work: &out.Work}
	}
	return nil
}

// contradicts reports whether the run's judgement, which led from before to after, refused a red or a green that a worker claimed.
func contradicts(claimed state.Event, before, after state.Work) bool {
	switch claimed.(type) {
	case state.RedSeen, state.GreenSeen:
		return before.Step == state.StepJudge && after.Refusal.Exists() && after.Red.Commit == before.Red.Commit
	}
	return false
}
