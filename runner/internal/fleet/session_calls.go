package fleet

import (
	"context"
	"errors"
	"io"
	"slices"
	"time"

	"github.com/loop/loop/runner/internal/store"
)

var errDismissed = errors.New("the run has no more for this worker to do")

// call sends the run a signal, with a message if there is one, and returns the message of the reply.
// It waits for as long as the run is away, since the journal is the only place for what a turn has done.
func (s *session) call(kind int, msg *message, carried ...string) (message, error) {
	signal := Signal{Kind: kind, Seq: int(s.seq.Add(1)), Worker: s.worker.Name}
	if msg != nil {
		hash, err := s.send(*msg, carried...)
		if err != nil {
			return message{}, err
		}
		signal.Message = hash
	}
	var reply message
	err := retryUntilReachable(s.graceCtx, s.worker.observeServer, func() error {
		return s.worker.Conn.Send(s.graceCtx, s.ticket.ID, CoordinatorSide, signal)
	})
	if err == nil {
		reply, err = s.awaitReply(signal.Seq)
	}
	if errors.Is(err, ErrGone) {
		s.disconnect(err)
	}
	return reply, err
}

func (s *session) awaitReply(seq int) (message, error) {
	for {
		select {
		case reply := <-s.replies:
			switch {
			case reply.Seq != seq:
				continue
			case reply.Kind == replyDismissed:
				return message{}, errDismissed
			case reply.Message == "":
				return message{}, nil
			}
			msg, _, err := s.mailbox.receive(s.graceCtx, reply.Message)
			return msg, err
		case <-time.After(s.ticket.HeartbeatTimeout):
			if s.mailbox.peerIsGone(s.graceCtx) {
				return message{}, ErrGone
			}
		case <-s.graceCtx.Done():
			return message{}, context.Cause(s.graceCtx)
		}
	}
}

// listen receives the run's signals. When the posting ends, it ends the work at once.
func (s *session) listen() {
	_, err := s.worker.Conn.Listen(s.graceCtx, s.ticket.ID, WorkerSide, func(signal Signal) {
		switch {
		case signal.Kind == signalStop:
			s.stopWork(context.Canceled)
		case signal.Kind == signalOverdrawn:
			s.overdrawnTurn.Store(int64(signal.Seq))
		case signal.Seq == int(s.seq.Load()):
			select { // A run that has started again may have answered the last call twice.
			case <-s.replies:
			default:
			}
			s.replies <- signal
		}
	})
	if err == nil {
		err = ErrGone
	}
	s.disconnect(err)
}

func (s *session) updateHeartbeat(change func(*Heartbeat)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	change(&s.heartbeat)
}

// sendHeartbeats sends one whenever there is news, and otherwise often enough that several may be lost.
func (s *session) sendHeartbeats(beat func(context.Context, Heartbeat) error) {
	timeout := s.ticket.HeartbeatTimeout
	var sent Heartbeat
	var sentAt time.Time
	for count := 1; ; count++ {
		s.mu.Lock()
		current := s.heartbeat
		s.mu.Unlock()
		if current != sent || time.Since(sentAt) >= timeout/8 {
			numbered := current
			numbered.Count = count
			err := beat(s.graceCtx, numbered)
			s.worker.observeServer(err)
			if err == nil {
				sent = current
				sentAt = time.Now()
			}
		}
		if sleep(s.graceCtx, pollInterval(timeout)) != nil {
			return
		}
	}
}

// send sends a message, along with what has been logged since the last one.
func (s *session) send(msg message, carried ...string) (string, error) {
	s.sendMu.Lock()
	defer s.sendMu.Unlock()
	s.mu.Lock()
	msg.Logs = s.logs
	s.logs = [3][]byte{}
	s.mu.Unlock()
	hash, err := s.mailbox.send(s.graceCtx, msg, carried...)
	if err != nil {
		return "", err
	}
	s.updateHeartbeat(func(h *Heartbeat) { h.Message = hash })
	return hash, nil
}

// relayLogs keeps the run's logs live between calls. A message that could not be pushed goes with the next.
func (s *session) relayLogs() {
	for sleep(s.graceCtx, 2*pollInterval(s.ticket.HeartbeatTimeout)) == nil {
		s.mu.Lock()
		pending := slices.ContainsFunc(s.logs[:], func(text []byte) bool { return len(text) > 0 })
		s.mu.Unlock()
		if pending {
			_, _ = s.send(message{})
		}
	}
}

// maxLogBytes is how much of one log a message can have.
const maxLogBytes = 256 << 10

func (s *session) log(name store.LogName) io.Writer {
	names := logNames(s.task)
	return logWriter{s, max(0, slices.Index(names[:], name))}
}

// A logWriter collects one of a session's logs for the next message. If there is too much, it keeps the end.
type logWriter struct {
	session *session
	index   int
}

func (w logWriter) Write(p []byte) (int, error) {
	w.session.mu.Lock()
	defer w.session.mu.Unlock()
	text := &w.session.logs[w.index]
	*text = append(*text, p...)
	if len(*text) > maxLogBytes {
		*text = append([]byte("\n[… more was printed than can be relayed]\n"), (*text)[len(*text)-maxLogBytes/2:]...)
	}
	return len(p), nil
}
