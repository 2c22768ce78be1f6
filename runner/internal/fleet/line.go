package fleet

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"
)

// call asks the run, and waits for as long as that is away: the journal is the only place for what a turn has done.
func (s *shift) call(kind int, l *letter, carried ...string) (answer letter, err error) {
	n := Note{Kind: kind, Seq: int(s.seq.Add(1)), Worker: s.Name}
	if l != nil {
		n.Letter, err = s.send(*l, carried...)
	}
	if err == nil {
		err = persist(s.line, s.saw, func() error { return s.Conn.Tell(s.line, s.ticket.ID, Coordinator, n) })
	}
	for err == nil {
		select {
		case reply := <-s.answers:
			switch {
			case reply.Seq != n.Seq:
				continue
			case reply.Kind == dismissed:
				err = errDismissed
			case reply.Letter != "":
				answer, _, err = s.mail.read(s.line, reply.Letter)
			}
			return answer, err
		case <-time.After(s.ticket.Patience):
			if s.mail.withdrawn(s.line) {
				err = ErrGone
			}
		case <-s.line.Done():
			err = context.Cause(s.line)
		}
	}
	if errors.Is(err, ErrGone) {
		s.hangUp(err)
	}
	return answer, err
}

// listen takes in the run's notes. The end of the posting ends the work at once.
func (s *shift) listen() {
	_, err := s.Conn.Listen(s.line, s.ticket.ID, Worker, func(n Note) {
		switch {
		case n.Kind == stop:
			s.stopWork(context.Canceled)
		case n.Kind == overdrawn:
			s.spent.Store(int64(n.Seq))
		case n.Seq == int(s.seq.Load()):
			select { // a run that has started again may have answered the last call twice
			case <-s.answers:
			default:
			}
			s.answers <- n
		}
	})
	s.hangUp(cmp.Or(err, ErrGone))
}

func (s *shift) update(change func(*Pulse)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	change(&s.now)
}

// pulse gives one whenever there is news, and otherwise often enough that several may be lost.
func (s *shift) pulse(beat func(context.Context, Pulse) error) {
	var told Pulse
	var at time.Time
	for n, pace := 1, paceOf(s.ticket.Patience); ; n++ {
		var now Pulse
		s.update(func(p *Pulse) { now = *p })
		if now != told || time.Since(at) >= s.ticket.Patience/8 {
			numbered := now
			numbered.Beat = n
			err := beat(s.line, numbered)
			s.saw(err)
			if err == nil {
				told, at = now, time.Now()
			}
		}
		if sleep(s.line, pace) != nil {
			return
		}
	}
}

// send adds to a letter what has been logged since the last.
func (s *shift) send(l letter, carried ...string) (string, error) {
	s.sending.Lock()
	defer s.sending.Unlock()
	s.mu.Lock()
	l.Logs, s.logs = s.logs, [3][]byte{}
	s.mu.Unlock()
	hash, err := s.mail.send(s.line, l, carried...)
	if err == nil {
		s.update(func(p *Pulse) { p.Letter = hash })
	}
	return hash, err
}

// relayLogs keeps the run's logs live between calls. A letter that could not be pushed goes with the next.
func (s *shift) relayLogs() {
	for sleep(s.line, 2*paceOf(s.ticket.Patience)) == nil {
		s.mu.Lock()
		more := slices.ContainsFunc(s.logs[:], func(text []byte) bool { return len(text) > 0 })
		s.mu.Unlock()
		if more {
			_, _ = s.send(letter{})
		}
	}
}

// longestLog is how much of one log a letter has.
const longestLog = 256 << 10

// A logWriter collects one of a shift's logs. Of a flood it keeps the end.
type logWriter struct {
	*shift
	which int
}

func (w logWriter) Write(p []byte) (int, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	text := &w.logs[w.which]
	*text = append(*text, p...)
	if len(*text) > longestLog {
		*text = append([]byte("\n[… more was printed than can be relayed]\n"), (*text)[len(*text)-longestLog/2:]...)
	}
	return len(p), nil
}
