package schedule

import (
	"cmp"
	"crypto/rand"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/loop/loop/runner/command"
	"github.com/loop/loop/runner/config"
	"github.com/loop/loop/runner/state"
	"github.com/loop/loop/specs"
)

// A simulation stands where the runner would. It folds the scheduler's events, and prints them with its actions.
type simulation struct {
	t   *testing.T
	out io.Writer

	document, dialect, settings string
	adHoc                       bool

	now       time.Time
	state     *state.Run
	scheduler *Scheduler
	stopped   bool

	commits    int
	killAtMove bool
	// landing has the tasks of the last TryLanding.
	landing []string
}

func TestMain(m *testing.M) {
	time.Local = time.UTC // Reasons give times in the local zone.
	os.Exit(m.Run())
}

func newSimulation(t *testing.T, out io.Writer) *simulation {
	t.Helper()
	return &simulation{t: t, out: out, dialect: "the-loop", now: time.Date(2026, 1, 2, 20, 0, 0, 0, time.UTC), state: &state.Run{}}
}

func (s *simulation) Opening(task string) state.TaskStarted {
	e := state.TaskStarted{Of: state.Of{Task: task}, Base: s.state.Tip, Phase: state.PhaseRed, Step: state.StepTurn}
	switch s.state.Task(task).Role {
	case state.RoleCheckpoint:
		e.Step = state.StepJudge
	case state.RolePlanning:
		e.Phase = state.PhasePlan
	}
	return e
}

func (s *simulation) EnforcesMaxCost(agent string) bool { return agent == "claude" }
func (s *simulation) Mask(text string) string           { return text }
func (s *simulation) IsInHistory(id string) bool        { return id == "F2" }

func (s *simulation) check(err error) {
	s.t.Helper()
	if err != nil {
		s.t.Fatal(err)
	}
}

func (s *simulation) duration(text string) time.Duration {
	d, err := time.ParseDuration(text)
	s.check(err)
	return d
}

func (s *simulation) print(format string, args ...any) {
	fmt.Fprintf(s.out, "  %s\n", fmt.Sprintf(format, args...))
}

// fold applies events without printing them.
func (s *simulation) fold(events ...state.Event) {
	for _, e := range events {
		s.state.Apply(state.Record{Time: s.now, Event: e})
	}
}

func (s *simulation) record(events ...state.Event) {
	for _, e := range events {
		if line := describeEvent(e); line != "" {
			s.print("%s", line)
		}
		s.fold(e)
	}
}

func (s *simulation) loadSettings(flags []string) Settings {
	settings := Settings{Config: config.Default()}
	if s.settings != "" {
		file := filepath.Join(s.t.TempDir(), config.FileName)
		s.check(os.WriteFile(file, []byte(s.settings), 0o600))
		var err error
		settings.Config, err = config.Load(file)
		s.check(err)
	}
	for _, word := range flags {
		if ids, isOnly := strings.CutPrefix(word, "--only="); isOnly {
			settings.Only = strings.Split(ids, ",")
		}
	}
	settings.Batch = slices.Contains(flags, "--batch")
	settings.SkipOptional = slices.Contains(flags, "--skip-optional")
	settings.OnWorkers = slices.Contains(flags, "--workers")
	if !settings.OnWorkers {
		settings.Config.Agent = cmp.Or(settings.Config.Agent, "codex")
	}
	return settings
}

// start begins a run with a new scheduler. Nothing but the fold is left of an earlier one.
func (s *simulation) start(flags []string) {
	if s.scheduler != nil {
		s.fold(state.RunEnded{Outcome: state.Interrupted, At: s.state.Last})
	}
	settings := s.loadSettings(flags)
	spec := specs.Options{Dialect: s.dialect, Eager: slices.Contains(flags, "--eager")}.Parse("tasks.md", []byte(s.document))
	if spec.Has(specs.Error) {
		s.t.Fatalf("the document has errors: %v", spec.Diagnostics)
	}
	layout := Layout{
		Document: "tasks.md", Gates: settings.Config.GatesOf(""), Reviews: settings.Config.Review,
		InDocumentOrder: settings.Config.InDocumentOrder, KeepsKinds: settings.Config.Require == config.RedGreen,
	}
	if s.adHoc {
		layout.Document = ""
	}
	plan, err := NewPlan(spec, layout, s.state)
	s.check(err)
	s.fold(plan.Event())

	tasks := &Tasks{Settings: settings, Facts: s, Plan: plan, State: s.state}
	s.scheduler = New(tasks)
	s.landing = nil
	selection, err := tasks.Select()
	s.record(selection...)
	if err := cmp.Or(err, tasks.CheckSelection()); err != nil {
		s.print("error: %v", err)
		s.stopped = true
		return
	}
	s.stopped = len(tasks.Open()) == 0
	if s.stopped {
		s.print("nothing is open")
		return
	}
	s.record(tasks.RestartSelected()...)
	s.fold(state.RunStarted{Agent: settings.Config.Agent, Only: tasks.Selected()})
	s.step(Rejoin{})
}

func (s *simulation) advance() {
	if !s.stopped {
		s.step(Heartbeat{})
	}
	for !s.stopped {
		out := s.scheduler.Step(Advance{}, s.now)
		if out.IsEmpty() {
			return
		}
		s.apply(out)
	}
}

func (s *simulation) step(in Input) { s.apply(s.scheduler.Step(in, s.now)) }

// report passes an attempt's events through the scheduler, without printing them.
func (s *simulation) report(events ...state.Event) {
	s.fold(s.scheduler.Step(Reported{events}, s.now).Events...)
}

func (s *simulation) apply(out Output) {
	s.record(out.Events...)
	for _, action := range out.Actions {
		s.perform(action)
	}
}

// perform answers at once the actions that the runner finishes before it goes on.
func (s *simulation) perform(action Action) {
	switch a := action.(type) {
	case RunAttempt:
		if a.Delay > 0 {
			s.print("-> attempt %s in %s", a.Task, a.Delay)
		} else {
			s.print("-> attempt %s", a.Task)
		}
		s.move(a.Task)
	case CancelJob:
		s.print("-> cancel %s", a.Task)
	case ReleaseJob:
		s.print("-> release %s", a.Task)
	case TryLanding:
		s.landing = a.Tasks
		s.print("-> try landing %s", strings.Join(a.Tasks, " "))
	case Preview:
		s.print("-> preview %s", a.Task)
	case Rehearse:
		s.print("-> rehearse %s", a.Task)
	case StopRehearsal:
		s.print("-> stop the rehearsal")
	case MoveBranch:
		s.print("-> move the branch: %s", a.Reason)
		if s.killAtMove {
			s.killAtMove = false
			s.stopped = true
			return
		}
		s.step(BranchMoved{a.Landings})
	case WriteDocuments:
		s.print("-> write the documents")
	case CommitTick:
		s.print("-> commit the tick of %s", a.Task)
		s.step(TickCommitted{state.TaskLanded{Of: state.Of{Task: a.Task}, Commit: "tick-" + a.Task, Proof: state.Attested}})
	case HandOver:
		s.print("-> hand over %s", a.Task)
		s.fold(state.TaskTaken{TaskStarted: s.Opening(a.Task), Worktree: "theirs"})
	case Rebuild:
		s.print("-> rebuild")
		s.step(RebuildOver{})
	case StopRun:
		s.print("-> stop: %v", a.Err)
		s.step(Interrupted{})
		s.stopped = true
	}
}

// move does what an attempt begins with, if a move is due.
func (s *simulation) move(id string) {
	t := s.state.Task(id)
	to := s.scheduler.NextMove(t)
	if to == nil {
		return
	}
	w := t.Work
	s.print("moved onto %s", strings.Join(append([]string{"the tip"}, to.Footing.EarlyTasks()...), " and "))
	s.report(state.WorkMoved{Of: state.Of{Task: id}, Footing: to.Footing, Phase: w.Phase, Step: state.StepTurn, Anew: to.IsChanged})
}

func (s *simulation) wait(d time.Duration) {
	for end := s.now.Add(d); s.now.Before(end); {
		s.now = s.now.Add(time.Second)
		s.advance()
	}
}

func (s *simulation) turn(id string, aside state.Phase) {
	permit := s.scheduler.GrantTurn(id, aside, s.now)
	if permit.Denied.Awaiting != "" {
		s.step(AttemptEnded{Task: id, Outcome: Denied, Denial: permit.Denied})
		return
	}
	who := strings.Join(strings.Fields(permit.Agent+" "+permit.Model+" "+permit.Effort), " ")
	s.print("permit: %s, up to $%.2f", who, permit.MaxCost)
	s.report(state.TurnStarted{Of: state.Of{Task: id}, Agent: permit.Agent, Aside: aside, Worktree: "worktree", Turn: rand.Text()})
}

func (s *simulation) landingOf(id string) state.TaskLanded {
	t := s.state.Task(id)
	return state.TaskLanded{Of: state.Of{Task: id}, Commit: "commit-" + id, Proof: t.Work.Green.Proof, With: s.scheduler.BatchOf(t)}
}

func (s *simulation) send(id, text string) {
	if !s.scheduler.AcceptsInput() {
		s.print("left in the inbox")
		return
	}
	handled := state.InputHandled{Of: state.Of{Task: id}, Sender: "me", Text: text}
	effects, err := s.answer(&handled)
	if err != nil {
		s.print("refused: %v", err)
		return
	}
	s.print("reply: %s", handled.Reply)
	s.fold(handled)
	s.record(effects...)
	s.step(InputAnswered{id})
}

func (s *simulation) answer(in *state.InputHandled) (effects []state.Event, err error) {
	t := s.state.Task(in.Task)
	commands := command.NewRegistry()
	name, args, isCommand := commands.Parse(in.Text)
	if !isCommand {
		in.Message = true
		in.Reply, err = AcceptMessage(t)
		return nil, err
	}
	result, err := commands.Do(command.Call{Name: name, Args: args, Task: t, Run: s.state, Models: []string{"big"}})
	if err != nil {
		return nil, err
	}
	c := Command{Result: result, Task: t.ID, Sender: in.Sender, HasWorktree: t.Work.Taken != ""}
	in.Reply, effects, err = s.scheduler.Obey(c, s.now)
	return effects, err
}

func (s *simulation) printStatus() {
	var nodes []string
	for _, t := range s.state.Nodes {
		nodes = append(nodes, t.ID+" "+t.Standing())
	}
	verdict := "at work"
	if s.scheduler.IsIdle() {
		verdict = string(s.scheduler.Outcome())
	}
	s.print("%s: %s", verdict, strings.Join(nodes, ", "))
}

func (s *simulation) describeTask(id string) string {
	task := s.scheduler.Current(id)
	owed := len(s.scheduler.OwedTo(id))
	return fmt.Sprintf("%s %q; owes %d, others may pay %t", task.Kind, task.Text, owed, s.scheduler.OthersMayPay(s.state.Task(id)))
}

// describeEvent returns an event's type, its task, and the field that matters most.
func describeEvent(event state.Event) string {
	line := reflect.TypeOf(event).Name()
	if e, ok := event.(state.TaskEvent); ok {
		line += " " + e.TaskID()
	}
	var detail string
	switch e := event.(type) {
	case state.ClockTicked:
		return ""
	case state.TaskStarted:
		detail = strings.Join(e.Batch, " ")
		if len(e.Lacks) > 0 {
			detail += " ahead of " + strings.Join(e.Lacks, " ")
		}
	case state.TaskYielded:
		detail = strings.Join(e.For, " ")
	case state.TaskDeferred:
		detail = fmt.Sprint(e.Deferral.Cause, " ", e.Deferral.Needs)
	case state.OrderPlanned:
		detail = fmt.Sprintf("%d placed, steps %v %s", len(e.Placements), e.Steps, strings.Join(e.Faults, "; "))
	case state.TaskWaiting:
		detail = strings.TrimPrefix(string(e.Awaiting)+", "+e.Reason, ", ")
	case state.TaskBlocked:
		detail = e.Reason
	case state.TaskDropped:
		detail = string(e.Status) + " by " + e.By
	case state.TaskReset:
		detail = e.Lesson.Reason
	case state.ExceptionsDecided:
		detail = e.Refusal.Reason
	case state.AgentPaused:
		detail = e.Agent + " until " + e.Pause.Until.Format(time.TimeOnly)
	case state.Planned:
		for _, n := range e.Tasks {
			detail += n.ID + " "
		}
	}
	return strings.TrimSuffix(line+": "+strings.TrimSpace(detail), ": ")
}
