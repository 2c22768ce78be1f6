package attempt

import (
	"encoding/json"
	"io"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/loop/loop/runner/internal/schedule"

	"github.com/loop/loop/runner/config"
	"github.com/loop/loop/runner/internal/agent"
	"github.com/loop/loop/runner/internal/proof"
	"github.com/loop/loop/runner/internal/store"
	"github.com/loop/loop/runner/internal/sys/git"
	"github.com/loop/loop/runner/internal/sys/git/gittest"
	"github.com/loop/loop/runner/internal/sys/pool"
	"github.com/loop/loop/runner/internal/toolchain"
	"github.com/loop/loop/runner/state"
	"github.com/loop/loop/specs"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// sent returns a value as another machine would get it.
func sent[T any](t *testing.T, value T) (received T) {
	t.Helper()
	text, err := json.Marshal(value)
	check(t, err)
	check(t, json.Unmarshal(text, &received))
	return received
}

// The process dies after each event in turn. Every time, a new environment gets
// nothing but the Input as JSON, and must go on without repeating a turn.
func TestAnAttemptGoesOnFromAnyEvent(t *testing.T) {
	repo, err := git.Open(t.Context(), gittest.New(t, gittest.Files{"tasks.md": ""}))
	check(t, err)
	base, err := repo.Resolve(t.Context(), "HEAD")
	check(t, err)
	scratch := t.TempDir()
	turns := filepath.Join(scratch, "turns")
	script := `echo $LOOP_PHASE >> "$0"; if [ $LOOP_PHASE = red ]; then echo 'test -f done' > t.sh; else touch done; fi`
	worker, _, err := agent.Choose(config.Config{Agent: "a", Agents: map[string]config.Agent{"a": {Command: []string{"sh", "-c", script, turns}}}}, repo.Root, nil)
	check(t, err)

	in := Input{
		Spec: "s", Task: specs.Task{ID: "1", Kind: specs.Code, Test: specs.Test{Commands: []string{"sh t.sh"}}},
		Rules: proof.Rules{Document: "tasks.md", Given: toolchain.Given{Suite: []string{"true"}}}, Attempts: 1, TurnLimit: time.Minute,
	}
	in.Work.Apply(state.TaskStarted{Base: base, Phase: state.PhaseRed, Step: state.StepTurn})
	for range 20 {
		w := Env{
			Repo: repo, AgentsByName: map[string]agent.Agent{"": worker},
			Permit:    func(string, state.Phase) schedule.Permit { return schedule.Permit{} },
			Overdrawn: func(string) bool { return false },
			Agents:    &pool.Pool{Repo: repo, Folder: scratch, Name: "agent", Limit: time.Minute},
			Judges:    &pool.Pool{Repo: repo, Folder: scratch, Name: "judge", Limit: time.Minute},
			TaskFiles: store.TaskFiles(scratch),
			Log:       func(store.LogName) io.Writer { return io.Discard },
			Steer:     func(string) schedule.Steering { return schedule.Steering{} },
			Record: func(e state.TaskEvent) error {
				in.Work.Apply(e)
				if _, started := e.(state.TurnStarted); started {
					return nil // dying here would rightly start the turn again, for ever
				}
				return io.ErrClosedPipe
			},
		}
		if out, err := w.Run(t.Context(), sent(t, in)); err == nil {
			taken, _ := os.ReadFile(turns)
			if out.Work.Green.Proof != state.RedGreen || string(taken) != "red\ngreen\n" || !reflect.DeepEqual(sent(t, out), out) {
				t.Errorf("turns %q gave %+v", taken, out)
			}
			return
		}
	}
	t.Fatalf("it never ended: %+v", in.Work)
}

func TestAPromptIsBounded(t *testing.T) {
	long := specs.Excerpt{Source: "design.md, All", Text: strings.Repeat("a line of the design\n", 5000)}
	brief := quoteTask(specs.Task{Cited: []specs.Excerpt{long, long, long, long, long, long}})
	if len(brief) > maxAllExcerptsBytes+2000 || !strings.Contains(brief, "design\n[the rest is in the document]") {
		t.Errorf("%d bytes", len(brief))
	}
}
