package fleet

import (
	"context"
	"slices"
	"testing"

	"github.com/loop/loop/runner/internal/attempt"
	"github.com/loop/loop/runner/state"
)

// told keeps the notes for a worker. The scenarios have a real server, and cannot stop a run at these very calls.
type told struct {
	Conn
	notes []Note
}

func (c *told) Tell(_ context.Context, _ string, _ Side, n Note) error {
	c.notes = append(c.notes, n)
	return nil
}

// answers returns what a run that has journalled up to a call says to some, none of which may be recorded or permitted.
func answers(t *testing.T, heard int, calls ...Note) []Note {
	t.Helper()
	conn := &told{}
	d := &Dispatcher{conn: conn, workshop: &attempt.Workshop{Steer: func(string) attempt.Steering { return attempt.Steering{} }}}
	d.Standing = func(string) Standing { return Standing{Posting: state.Posting{ID: "p", Worker: "a", Heard: heard}} }
	p := &posting{errand: &errand{Dispatcher: d}, worker: "a"}
	for _, call := range calls {
		check(t, p.answer(t.Context(), t.Context(), call))
	}
	return conn.notes
}

func TestACallThatIsJournalledIsOnlyAcknowledged(t *testing.T) {
	got := answers(t, 4, Note{Kind: callHello, Seq: 1}, Note{Kind: callPermit, Seq: 3}, Note{Kind: callRecord, Seq: 4},
		Note{Kind: callRecord, Seq: 4}, Note{Kind: callSteer, Seq: 5})
	if want := []Note{{Kind: answered, Seq: 4}, {Kind: answered, Seq: 5}}; !slices.Equal(got, want) {
		t.Errorf("got %+v", got)
	}
}

func TestALongPostingEndsBetweenTwoTurns(t *testing.T) {
	got := answers(t, mostCalls, Note{Kind: callSteer, Seq: mostCalls + 1}, Note{Kind: callPermit, Seq: mostCalls + 2})
	if want := []Note{{Kind: answered, Seq: mostCalls + 1}, {Kind: dismissed, Seq: mostCalls + 2}}; !slices.Equal(got, want) {
		t.Errorf("got %+v", got)
	}
}
