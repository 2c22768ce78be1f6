package fleet

import (
	"errors"
	"os"

	"github.com/loop/loop/runner/internal/schedule"

	"github.com/loop/loop/runner/internal/store"
	"github.com/loop/loop/runner/internal/store/journal"
	"github.com/loop/loop/runner/internal/sys/awake"
	"github.com/loop/loop/runner/state"
)

// sayHello tells the run who has the posting, and puts any hidden tests in the reply where the attempt looks for them.
func (s *session) sayHello(sealed string) error {
	greeting := hello{Agent: s.worker.Agent, NoCost: s.worker.NoCost, PublicKey: s.mailbox.key.public()}
	reply, err := s.call(callHello, &message{Hello: &greeting})
	_ = os.Remove(sealed)
	if len(reply.Hidden) == 0 {
		return err
	}
	return reply.Hidden.Seal(sealed)
}

// record has the run journal an event. It returns an [overruledError] if the run has recorded something else.
func (s *session) record(event state.TaskEvent) error {
	var msg message
	var carried []string
	var errCheck error
	switch e := event.(type) {
	case state.TurnMetered: // It comes often and is only numbers, so it travels in the heartbeat.
		s.updateHeartbeat(func(h *Heartbeat) {
			h.InputTokens = e.Usage.InputTokens
			h.OutputTokens = e.Usage.OutputTokens
			h.CostUSD = e.Usage.CostUSD
		})
		return nil
	case state.FlakySeen: // It would excuse the test for every task, so only the run may find that.
		return nil
	case state.TurnSaved:
		carried = commitsOf(state.Work{}, e.Commit)
	case state.HiddenJudged:
		if e.Fault == "" {
			msg.Hidden = store.UnsealHidden(s.attemptEnv.Sealed(e.Task))
		}
	case state.TurnStarted, state.WorkRefused:
		errCheck = s.worker.Check()
	}
	packed, errPack := journal.Pack(event)
	if err := errors.Join(errCheck, errPack); err != nil {
		return err
	}
	msg.Event = &packed
	reply, err := s.call(callRecord, &msg, carried...)
	if _, startsTurn := event.(state.TurnStarted); startsTurn {
		s.updateHeartbeat(func(h *Heartbeat) { *h = Heartbeat{Message: h.Message, Turn: int(s.seq.Load())} })
	}
	if err != nil {
		return err
	}
	switch e := event.(type) {
	case state.TurnStarted:
		s.unsaved = e.Worktree
	case state.TurnSaved:
		s.unsaved = ""
	}
	if reply.Work != nil {
		return overruledError{*reply.Work}
	}
	return nil
}

// ask makes a call for a callback that cannot return an error. The first such error goes into the session's report.
func (s *session) ask(kind int) (reply message, ok bool) {
	reply, err := s.call(kind, nil)
	if s.callErr == nil {
		s.callErr = err
	}
	return reply, err == nil
}

func (s *session) steer(string) schedule.Steering {
	reply, ok := s.ask(callSteer)
	if reply.Steering == nil {
		return schedule.Steering{Hold: !ok}
	}
	return *reply.Steering
}

func (s *session) permit(_ string, aside state.Phase) schedule.Permit {
	denied := schedule.Permit{Denied: schedule.Denial{Reason: "it is handed back"}}
	reply, _ := s.ask(permitCall(aside))
	permit := reply.Permit
	if permit == nil {
		return denied
	}
	hired, err := s.worker.AgentFor(permit)
	s.agentErr = err
	if err != nil {
		return denied
	}
	s.attemptEnv.AgentsByName[permit.Agent] = hired
	s.mu.Lock()
	defer s.mu.Unlock()
	s.maxTokens = permit.MaxTokens
	s.maxTime = permit.MaxTime
	s.permittedAt = awake.Now()
	return *permit
}

// overdrawn makes no call, since it is polled. The run signals when a turn is overdrawn, and gives its limits in the permit.
func (s *session) overdrawn(string) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	turn := s.heartbeat.Turn
	signalled := turn != 0 && s.overdrawnTurn.Load() == int64(turn)
	outOfTokens := s.maxTokens > 0 && s.heartbeat.usageIn(turn).Tokens() >= s.maxTokens
	outOfTime := s.maxTime > 0 && awake.Since(s.permittedAt) > s.maxTime
	return signalled || outOfTokens || outOfTime
}
