package attempt

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/loop/loop/runner/internal/schedule"

	"github.com/loop/loop/runner/harness/goal"
	"github.com/loop/loop/runner/internal/agent"
	"github.com/loop/loop/runner/internal/proof"
	"github.com/loop/loop/runner/internal/store"
	"github.com/loop/loop/runner/internal/sys/git"
	"github.com/loop/loop/runner/internal/sys/git/gittest"
	"github.com/loop/loop/runner/internal/sys/pool"
	"github.com/loop/loop/runner/internal/sys/proc"
	"github.com/loop/loop/runner/internal/toolchain"
	"github.com/loop/loop/runner/state"
	"github.com/loop/loop/specs"
)

// A fixture is a repository, an environment and one task. Its agent runs a shell script for each turn.
// The suite runs every script under tests/, and shows only its exit status.
type fixture struct {
	t        *testing.T
	ctx      context.Context
	env      Env
	in       Input
	steering schedule.Steering
	denial   schedule.Denial

	scripts []string
	turns   []agent.Turn
	events  []string
}

const suite = `for test in tests/*.sh; do [ ! -f "$test" ] || sh "$test" || exit 1; done`

// These are the scripts of the turns that most cases need. A script finds its private folder in $PRIVATE.
const (
	writeTest = "echo 'test -f feature' > tests/feature.sh"
	writeCode = "echo made > feature"
	doNothing = "true"
	plead     = `echo 'it is needed' > "$PRIVATE/EXCEPTION.json"`
	approve   = `echo '{"approve": true}' > "$PRIVATE/VERDICT.json"`
	object    = `echo '{"approve": false, "findings": [{"title": "It is wrong", "detail": "See line 1."}]}' > "$PRIVATE/VERDICT.json"`
	// timeOut stands for a turn that reaches its time limit.
	timeOut = "time out"
)

func newFixture(t *testing.T) *fixture {
	t.Helper()
	dir := gittest.New(t, gittest.Files{"tasks.md": "- [ ] 1\n", "run.sh": suite + "\n", "tests/old.sh": "true\n"})
	repo, err := git.Open(t.Context(), dir)
	check(t, err)
	scratch := t.TempDir()
	f := &fixture{t: t, ctx: t.Context()}
	f.env = Env{
		Repo: repo, AgentsByName: map[string]agent.Agent{"scripted": f}, TaskFiles: store.TaskFiles(scratch),
		Agents:    &pool.Pool{Repo: repo, Folder: scratch, Name: "agent", Limit: time.Minute},
		Judges:    &pool.Pool{Repo: repo, Folder: scratch, Name: "judge", Limit: time.Minute},
		Log:       func(store.LogName) io.Writer { return io.Discard },
		Record:    f.record,
		Steer:     func(string) schedule.Steering { return f.steering },
		Permit:    func(string, state.Phase) schedule.Permit { return schedule.Permit{Agent: "scripted", Denied: f.denial} },
		Overdrawn: func(string) bool { return false },
	}
	f.in = Input{
		Spec: "spec", Task: specs.Task{ID: "1", Title: "Add the feature", Text: "Add the feature.", Kind: specs.Code},
		Rules:    proof.Rules{Document: "tasks.md", Given: toolchain.Given{Suite: []string{"sh run.sh"}}, Suite: []string{"sh run.sh"}},
		Attempts: 2, TurnLimit: time.Minute, Continuations: goal.DefaultCap,
	}
	return f
}

func (f *fixture) Name() string { return "scripted" }

func (f *fixture) Take(_ context.Context, turn agent.Turn) (agent.Result, error) {
	if len(f.scripts) == 0 {
		f.t.Fatalf("a %s turn was not expected after: %s\n%s", turn.Phase, strings.Join(f.events, ", "), turn.Request)
	}
	script := f.scripts[0]
	f.scripts = f.scripts[1:]
	f.turns = append(f.turns, turn)
	if script == timeOut {
		return agent.Result{}, proc.ErrTimeout
	}
	gittest.Sh(f.t, turn.Dir, fmt.Sprintf("PRIVATE='%s' DISK_MARK='%s'; %s", turn.Private, f.env.DiskMark(turn.Task), script))
	return agent.Result{}, nil
}

// record does what the coordinator would, and notes the event in a few words.
func (f *fixture) record(event state.TaskEvent) error {
	word := reflect.TypeOf(event).Name()
	switch e := event.(type) {
	case state.TurnStarted:
		word = string(cmp.Or(e.Aside, f.in.Work.Phase)) + " turn"
	case state.TurnEnded:
		f.steering.Unread = f.steering.Unread[e.Read:]
		word = ""
	case state.TurnSaved:
		if e.Refusal == nil {
			word = ""
		}
	case state.WorkExamined:
		word = ""
		if e.Lesson.Exists() {
			word = "doubted"
		}
	case state.GreenSeen:
		word = "proof " + string(e.Green.Proof)
	}
	if word != "" {
		f.events = append(f.events, word)
	}
	f.in.Work.Apply(event)
	return nil
}

func (f *fixture) sh(script string) string { return gittest.Sh(f.t, f.env.Repo.Root, script) }

// commit moves the branch on by what a script changes.
func (f *fixture) commit(script string) string {
	return f.sh(script + "; git add -A; git commit -qm other; git rev-parse HEAD")
}

// start begins the work on the tip, unless it has begun.
func (f *fixture) start(owed ...state.Debt) {
	f.in.Work.Owed = append(f.in.Work.Owed, owed...)
	phase, step := f.in.Opening()
	f.in.Work.Apply(state.TaskStarted{Base: f.sh("git rev-parse HEAD"), Phase: phase, Step: step, Owed: owed})
}

// run makes an attempt, which must take just these turns. It forgets the turns and events of earlier attempts.
func (f *fixture) run(scripts ...string) Output {
	f.t.Helper()
	f.start()
	f.scripts = scripts
	f.turns = nil
	f.events = nil
	out, err := f.env.Run(f.ctx, sent(f.t, f.in))
	check(f.t, err)
	if len(f.scripts) > 0 {
		f.t.Errorf("%d turns were not taken after: %s", len(f.scripts), strings.Join(f.events, ", "))
	}
	return out
}

// owe starts the work with a test file that an earlier task wrote, and that is not on the branch.
func (f *fixture) owe(file, content string) {
	red := f.commit(fmt.Sprintf("echo '%s' > %s", content, file))
	f.sh("git reset -q --hard HEAD^")
	f.start(state.Debt{File: file, Tasks: []string{"0"}, Red: red, Commands: []string{"sh run.sh"}})
}

// conflict builds the task, and has its landing refused over a file that another task has added too.
func (f *fixture) conflict(file, theirs string) {
	work := f.run(writeTest, writeCode).Work.Green.Commit
	tip := f.commit(fmt.Sprintf("echo '%s' > %s", theirs, file))
	merge := f.commit("git checkout -q --detach " + work + "; git merge -q " + tip + " >/dev/null || true")
	f.in.Work.Apply(state.LandingRefused{
		Refusal: state.Refusal{Reason: "it conflicts"}, Merge: merge, Parents: []string{work, tip}, Conflicts: []string{file}, Blameless: true,
	})
}

// A story is one attempt, from the scripts of its turns to what it must lead to.
type story struct {
	given func(f *fixture)
	turns []string

	events  string
	outcome schedule.Outcome
	// reason is part of the outcome's reason.
	reason string
	// told has parts of the prompt of the last turn.
	told []string
	// files is how the commit that is ready to land differs from the one that it stands on.
	files string
	// asked has the exceptions that the work needs.
	asked string
	// dropped has the files whose edits were undone.
	dropped string
	// doubts has the doubts that are left, and reviewer the agent that has approved the work.
	doubts, reviewer string
}

func runStories(t *testing.T, stories map[string]story) {
	t.Helper()
	for name, s := range stories {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t)
			if s.given != nil {
				s.given(f)
			}
			s.check(t, f, f.run(s.turns...))
		})
	}
}

func (s story) check(t *testing.T, f *fixture, out Output) {
	t.Helper()
	if got := strings.Join(f.events, ", "); got != s.events {
		t.Errorf("the events are\n%s\nwant\n%s", got, s.events)
	}
	if out.Outcome != s.outcome || !strings.Contains(out.Reason, s.reason) {
		t.Fatalf("the outcome is %s (%s), want %s (%s)", out.Outcome, out.Reason, s.outcome, s.reason)
	}
	if !reflect.DeepEqual(sent(t, out.Work), sent(t, f.in.Work)) {
		t.Errorf("the attempt's work is %+v, and its events lead to %+v", out.Work, f.in.Work)
	}
	for _, part := range s.told {
		last := f.turns[len(f.turns)-1]
		if text := last.Brief + last.Request; !strings.Contains(text, part) {
			t.Errorf("the last prompt lacks %q:\n%s", part, text)
		}
	}
	if got := listExceptions(out.Work.Asked); !strings.HasPrefix(got, s.asked) || (got == "") != (s.asked == "") {
		t.Errorf("it asks for %q, want %q", got, s.asked)
	}
	if got := strings.Join(out.Work.Dropped, " "); got != s.dropped {
		t.Errorf("it has undone %q, want %q", got, s.dropped)
	}
	if got := listExceptions(out.Work.Examined.Doubts); got != s.doubts || out.Work.Review.By != s.reviewer {
		t.Errorf("it is doubted for %q and approved by %q, want %q and %q", got, out.Work.Review.By, s.doubts, s.reviewer)
	}
	if out.Outcome != schedule.Ready {
		return
	}
	changes, err := f.env.Repo.Changes(out.Work.Ground(), out.Work.Green.Commit)
	check(t, err)
	if got := strings.Join(slices.Sorted(slices.Values(pathsOf(changes))), " "); got != s.files {
		t.Errorf("it would land %q, want %q", got, s.files)
	}
}

func ofKind(kind specs.Kind, commands ...string) func(*fixture) {
	return func(f *fixture) {
		f.in.Task.Kind = kind
		f.in.Task.Test.Commands = commands
	}
}

func all(changes ...func(*fixture)) func(*fixture) {
	return func(f *fixture) {
		for _, change := range changes {
			change(f)
		}
	}
}
