package harness

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"strings"
	"sync"
	"testing"

	"github.com/loop/loop/runner/harness/goal"
)

const done = "---\nstatus: done\n---\n"

func TestContinuations(t *testing.T) {
	for name, c := range map[string]struct {
		file  string
		limit goal.Cap
		turns int
		want  goal.Status
	}{
		"no file":    {"", 2, 1, ""},
		"done":       {done, 2, 1, goal.Done},
		"blocked":    {"---\nstatus: blocked\n---\n", 2, 1, goal.Blocked},
		"to the cap": {"Add it.", 2, 3, goal.Blocked},
		"a cap of 0": {"Add it.", 0, 1, goal.Blocked},
		"off":        {"Add it.", goal.Off, 1, goal.Active},
	} {
		f := newFixture(t, silent)
		f.setCap(c.limit)
		if c.file != "" {
			f.setGoal(c.file)
		}
		o := f.run("Go.")
		stored, _ := goal.Read(f.config.Workspace.Private)
		if len(f.requests) != c.turns || o.Continuations != c.turns-1 || o.Goal.Status != c.want || stored != o.Goal {
			t.Errorf("%s: %d turns led to %+v, and left %+v", name, len(f.requests), o, stored)
		}
	}
}

func TestTheUsualCapAllows33Turns(t *testing.T) {
	f := newFixture(t, silent)
	f.setGoal("Add it.")
	f.run("Go.")
	same(t, "the turns", len(f.requests), 33)
}

// interrupted returns a fixture whose first continuation is admitted, and has had no answer.
func interrupted(t *testing.T) *fixture {
	t.Helper()
	f := newFixture(t, func(_ context.Context, n int, _ Request) (Response, error) {
		if n == 1 {
			return Response{}, &APIError{Fault: Login}
		}
		return says("Partly.")
	})
	f.setCap(2)
	f.setGoal("Add it.")
	if _, err := f.Run(t.Context(), Input{ID: "1", Text: "Go.", Model: "m"}); err == nil {
		t.Fatal("it was not interrupted")
	}
	return f
}

func TestAStagedRequestReplaysAsStaged(t *testing.T) {
	for _, edit := range []string{"Add another.", done} {
		f := interrupted(t)
		f.setGoal(edit)
		f.config.System = "Another prompt."
		f.setCap(goal.Off)
		f.resume()
		same(t, "the requests", f.requests[2:], f.requests[1:2])
	}
}

func TestEditsNeverResetTheCount(t *testing.T) {
	f := interrupted(t)
	for range 2 {
		f.setGoal("Add another.")
		f.reopen()
		if o := f.resume(); o.Continuations != 2 || o.Goal.Status != goal.Blocked || len(f.requests) != 4 || !strings.Contains(f.last().Text, "Add another.") {
			t.Errorf("%d requests led to %+v", len(f.requests), o)
		}
	}
	f.setGoal("Add a third.")
	f.run("Go on.")
	same(t, "the requests, after a message", len(f.requests), 4+3)
}

func TestASecondSubmitIsRejected(t *testing.T) {
	f := interrupted(t)
	f.model = func(context.Context, int, Request) (Response, error) {
		if err := f.Submit(Input{Text: "Also this."}); !errors.Is(err, ErrBusy) {
			t.Errorf("during a turn it gave %v", err)
		}
		return says("Partly.")
	}
	if err := f.Submit(Input{ID: "2", Text: "Also this."}); !errors.Is(err, ErrBusy) {
		t.Errorf("before the resume it gave %v", err)
	}
	for range 2 { // the same message is no second one
		_, err := f.Run(t.Context(), Input{ID: "1", Text: "Go."})
		must(t, err)
		same(t, "the requests", len(f.requests), 4)
	}
}

func TestAMessageSupersedesAContinuationThatIsNotAdmitted(t *testing.T) {
	f := newFixture(t, silent)
	f.config.OnEvent = func(e Event) {
		if e.Kind == TurnEnded && len(f.requests) == 2 { // at the cap
			must(t, f.Submit(Input{Text: "Rather this."}))
		}
	}
	f.setCap(1)
	f.setGoal("Add it.")
	f.run("Go.")
	var asked []string
	for _, r := range f.requests {
		asked = append(asked, r.Messages[len(r.Messages)-1].Text[:3])
	}
	same(t, "the turns", asked, []string{"Go.", "# Y", "Rat", "# Y"})
}

// A door is the harness's own guard, or none. It tells of whoever has to wait at it.
type door struct {
	guard   *sync.Mutex
	knocked func()
}

func (d door) Lock() {
	if d.guard != nil && !d.guard.TryLock() {
		d.knocked()
		d.guard.Lock()
	}
}

func (d door) Unlock() {
	if d.guard != nil {
		d.guard.Unlock()
	}
}

const unguarded = "TEST_WITHOUT_GUARD"

// Each of the two in turn is held between its decision and its record, until the other has got as far as it can.
func TestASubmitAndASettleAdmitOneTurn(t *testing.T) {
	for _, first := range []string{"submit", "settle"} {
		f := newFixture(t, silent)
		f.run("Go.")
		f.setGoal("Add it.")

		deciding := make(chan struct{}, 2)
		met := make(chan struct{})
		meet := sync.OnceFunc(func() { close(met) })
		d := door{f.guard.(*sync.Mutex), meet}
		if os.Getenv(unguarded) != "" {
			d.guard = nil
		}
		f.guard = d
		begun := make(chan struct{})
		f.transcript.beforeAppend = func() {
			deciding <- struct{}{}
			if len(deciding) == 2 {
				meet()
			} else {
				close(begun)
			}
			<-met
		}
		var errSubmit error
		acts := []func(){func() { errSubmit = f.Submit(Input{Text: "Rather this."}) }, func() { _, _, _ = f.continueIfDue() }}
		if first == "settle" {
			acts[0], acts[1] = acts[1], acts[0]
		}
		var both sync.WaitGroup
		both.Go(acts[0])
		<-begun
		both.Go(acts[1])
		both.Wait()

		if len(deciding) != 1 {
			t.Fatalf("%s first: both were admitted", first)
		}
		f.reopen()
		same(t, first+" first: whether the message was rejected", errors.Is(errSubmit, ErrBusy), first == "settle")
		same(t, first+" first: whether a continuation is open", f.conversation.turn.Continuation == 1, first == "settle")
	}
}

// The negative control has a process of its own, where the race detector may object too.
func TestWithoutTheGuardBothAreAdmitted(t *testing.T) {
	control := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^TestASubmitAndASettleAdmitOneTurn$")
	control.Env = append(os.Environ(), unguarded+"=1", "GORACE=halt_on_error=0")
	if out, err := control.CombinedOutput(); err == nil || !strings.Contains(string(out), "both were admitted") {
		t.Errorf("it ended with %v:\n%s", err, out)
	}
}

func TestEveryMessageThatIsAdmittedIsAsked(t *testing.T) {
	f := newFixture(t, silent)
	f.setCap(2)
	var people sync.WaitGroup
	for range 4 {
		people.Go(func() {
			for sent := 0; sent < 5; {
				_ = goal.Begin(f.config.Workspace.Private, "Add it.")
				if f.Submit(Input{Text: "Go."}) == nil {
					sent++
				}
				if _, err := f.Resume(t.Context()); err != nil {
					t.Error(err)
					return
				}
			}
		})
	}
	people.Wait()
	asked := 0
	for _, r := range f.requests {
		if r.Messages[len(r.Messages)-1].Text == "Go." {
			asked++
		}
	}
	same(t, "the messages asked", asked, 20)
}
