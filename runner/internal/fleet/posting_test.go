package fleet

import (
	"context"
	"slices"
	"testing"

	"github.com/loop/loop/runner/internal/schedule"

	"github.com/loop/loop/runner/internal/attempt"
	"github.com/loop/loop/runner/state"
)

// recordingConn keeps the signals for a worker. The scenarios have a real server, and cannot stop a run at these very calls.
type recordingConn struct {
	Conn
	signals []Signal
}

func (c *recordingConn) Send(_ context.Context, _ string, _ Side, n Signal) error {
	c.signals = append(c.signals, n)
	return nil
}

// answers returns what a run that has journalled up to a call says to some, none of which may be recorded or permitted.
func answers(t *testing.T, heard int, calls ...Signal) []Signal {
	t.Helper()
	conn := &recordingConn{}
	d := &Dispatcher{conn: conn, attemptEnv: &attempt.Env{Steer: func(string) schedule.Steering { return schedule.Steering{} }}}
	d.TaskState = func(string) TaskState { return TaskState{Posting: state.Posting{ID: "p", Worker: "a", Heard: heard}} }
	p := &posting{remoteAttempt: &remoteAttempt{Dispatcher: d}, worker: "a"}
	for _, call := range calls {
		check(t, p.answer(t.Context(), t.Context(), call))
	}
	return conn.signals
}

func TestACallThatIsJournalledIsOnlyAcknowledged(t *testing.T) {
	t.Parallel()
	got := answers(t, 4, Signal{Kind: callHello, Seq: 1}, Signal{Kind: callPermit, Seq: 3}, Signal{Kind: callRecord, Seq: 4},
		Signal{Kind: callRecord, Seq: 4}, Signal{Kind: callSteer, Seq: 5})
	if want := []Signal{{Kind: replyOK, Seq: 4}, {Kind: replyOK, Seq: 5}}; !slices.Equal(got, want) {
		t.Errorf("got %+v", got)
	}
}

func TestALongPostingEndsBetweenTwoTurns(t *testing.T) {
	t.Parallel()
	got := answers(t, maxCalls, Signal{Kind: callSteer, Seq: maxCalls + 1}, Signal{Kind: callPermit, Seq: maxCalls + 2})
	if want := []Signal{{Kind: replyOK, Seq: maxCalls + 1}, {Kind: replyDismissed, Seq: maxCalls + 2}}; !slices.Equal(got, want) {
		t.Errorf("got %+v", got)
	}
}
