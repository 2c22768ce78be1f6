package state

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"strings"
	"testing"
	"time"
)

var one, two, three = Of{Task: "1"}, Of{Task: "2"}, Of{Task: "3"}

// A line of a transcript is an event, and how the run must be described after it.
type line struct {
	event Event
	want  string
}

func planned(nodes ...Node) *Run {
	r := &Run{}
	r.Apply(Record{Event: Planned{Tasks: nodes}})
	return r
}

func apply(r *Run, events ...Event) *Run {
	for _, e := range events {
		r.Apply(Record{Event: e})
	}
	return r
}

func replay(t *testing.T, r *Run, describe func(*Run) string, lines []line) {
	t.Helper()
	for i, l := range lines {
		if got := describe(apply(r, l.event)); got != l.want {
			t.Fatalf("after event %d, %T: %q, want %q", i, l.event, got, l.want)
		}
	}
}

func same(t *testing.T, what string, got, want any) {
	t.Helper()
	if fmt.Sprint(got) != fmt.Sprint(want) {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

// standings describes each node by its standing, or by what it waits for.
func standings(r *Run) string {
	var words []string
	for _, t := range r.Nodes {
		words = append(words, cmp.Or(string(t.Awaiting), t.Standing()))
	}
	return strings.Join(words, " ")
}

func TestPeopleSteerATask(t *testing.T) {
	replay(t, planned(Node{ID: "1"}), standings, []line{
		{TaskPaused{Of: one, Paused: true}, "paused"},
		{RunStarted{}, "paused"},
		{TaskPaused{Of: one}, "pending"},
		{TaskStarted{Of: one, Phase: PhaseRed, Step: StepTurn}, "running"},
		{TaskPaused{Of: one, Paused: true}, "running"},
		{TaskYielded{Of: one}, "paused"},
		{TaskPaused{Of: one}, "pending"},
		{TaskWaiting{Of: one, Awaiting: AwaitingAnswer, Reason: "Which?"}, "awaiting-answer"},
		{InputHandled{Of: one, Text: "/status"}, "awaiting-answer"},
		{InputHandled{Of: one, Text: "That one.", Message: true}, "pending"},
		{TaskWaiting{Of: one, Awaiting: AwaitingBudget}, "awaiting-budget"},
		{TaskWoken{Of: one}, "pending"},
		{TaskWaiting{Of: one, Awaiting: AwaitingAgent}, "awaiting-agent"},
		{RunStarted{}, "pending"},
		{TaskTaken{TaskStarted: TaskStarted{Of: one}, Worktree: "w"}, "taken"},
		{TaskRetried{Of: one}, "pending"},
		{TaskDropped{Of: one, Status: Cancelled, By: "alice"}, "cancelled"},
		{TaskRetried{Of: one}, "pending"},
		{TaskAttested{Of: one}, "pending"},
		{TaskLanded{Of: one, Proof: Attested}, "landed"},
	})
}

func TestASkipKeepsItsCause(t *testing.T) {
	for cause, conditional := range map[DropCause]bool{DroppedByPerson: false, DroppedAsIdle: false, DroppedAsOptional: true, DroppedAsShelved: true} {
		r := apply(planned(Node{ID: "1"}), TaskDropped{Of: one, Status: Skipped, By: "someone", Cause: cause})
		same(t, "the reason", r.Task("1").Reason, "skipped by someone")
		same(t, string(cause), r.Task("1").SkipCause.IsConditional(), conditional)
	}
}

func TestAnOpenTaskWaitsForMoreOnceItHasLanded(t *testing.T) {
	describe := func(r *Run) string {
		task := r.Task("1")
		return fmt.Sprintf("%s %q %d", standings(r), task.Round, len(task.Unread))
	}
	replay(t, planned(Node{ID: "1", Open: true}), describe, []line{
		{TaskLanded{Of: one, Commit: "a"}, `awaiting-next-message "" 0`},
		{InputHandled{Of: one, Text: "more", Message: true}, `pending "" 1`},
		{TaskStarted{Of: one}, `running "more" 1`},
		{TurnEnded{Of: one, Read: 1}, `running "more" 0`},
		{InputHandled{Of: one, Text: "and more", Message: true}, `running "more" 1`},
		{TaskLanded{Of: one, Commit: "b"}, `pending "" 1`},
	})
}

func TestASubTaskHoldsItsParent(t *testing.T) {
	r := apply(planned(Node{ID: "1"}),
		TaskTuned{Of: one, Model: "large"},
		TaskStarted{Of: one, Base: "base", Phase: PhaseRed, Step: StepTurn},
		SubTaskAdded{Of: one, SubTask: SubTask{ID: "2", Parent: "1"}},
		Planned{Tasks: []Node{{ID: "2", Parent: "1"}, {ID: "1", DependsOn: []string{"2"}}}},
	)
	same(t, "the sub-task's model", r.Task("2").Model, "large")
	describe := func(r *Run) string {
		return fmt.Sprint(r.OpenSubTasks("1"), r.Unmet(r.Task("1")), r.Task("1").Work.Behind)
	}
	replay(t, r, describe, []line{
		{TaskYielded{Of: one}, "[2] [2] true"},
		{TaskDropped{Of: two, Status: Cancelled}, "[] [] true"},
		{WorkRebased{Of: one, Base: "tip"}, "[] [] false"},
	})
}

func TestOrderHoldsAcrossATaskThatWasNotBuilt(t *testing.T) {
	r := planned(Node{ID: "1"}, Node{ID: "2", DependsOn: []string{"1"}}, Node{ID: "3", DependsOn: []string{"2"}})
	replay(t, r, func(r *Run) string { return fmt.Sprint(r.Unmet(r.Task("3"))) }, []line{
		{RunStarted{}, "[2]"},
		{TaskDropped{Of: two, Status: Skipped}, "[1]"},
		{TaskLanded{Of: one}, "[]"},
	})
	same(t, "landed", r.Count(Landed), 1)
}

func TestTheEventsOfARun(t *testing.T) {
	r := apply(planned(),
		CommandsAgreed{Commands: []string{"make"}}, CommandsAgreed{Commands: []string{"make test"}},
		BranchStrayed{Commits: []string{"stray"}},
		BaselineTaken{Baseline: Baseline{Commands: []string{"make"}}},
		BranchSet{Commit: "tip", Untested: true},
		AmendmentsFound{Findings: []Finding{{Title: "old"}}}, FeedbackAdded{Findings: []Finding{{Title: "new"}}},
		RunPaused{Paused: true}, JournalLost{Reason: "damaged"},
	)
	same(t, "agreed", r.Agreed, "[make make test]")
	same(t, "strays", r.Strays, "[stray]")
	same(t, "the tip", r.Tip, "tip")
	same(t, "the baseline's commands", r.Baseline.Commands, "[]")
	same(t, "findings", len(r.Findings), 2)
	same(t, "paused", r.Paused, true)
	same(t, "lost", r.Lost, "damaged")
	same(t, "lost, after a start", apply(r, RunStarted{}).Lost, "")

	replay(t, r, func(r *Run) string { return fmt.Sprint(r.Rebuilding, " ", r.RebuildFailure()) }, []line{
		{RebuildStarted{}, "true "},
		{RebuildEnded{Rebuild: Rebuild{Failure: Refusal{Reason: "it fails"}}}, "false it fails"},
		{CheckoutSeen{Checkout: Checkout{Merged: true}}, "false "},
	})
}

func TestTheFoldGoesOnFromASnapshot(t *testing.T) {
	events := []Event{
		Planned{Tasks: []Node{{ID: "1"}, {ID: "2"}, {ID: "gate1", Role: RoleGate}}},
		RunStarted{Agent: "a"},
		TaskStarted{Of: two, Base: "base", Phase: PhaseRed, Step: StepTurn},
		TurnEnded{Of: two, Usage: Usage{InputTokens: 10, CostUSD: 1}},
		TaskDropped{Of: two, Status: Skipped, Cause: DroppedAsShelved},
		Planned{Tasks: []Node{{ID: "1"}, {ID: "gate1", Role: RoleGate}}},
		TaskStarted{Of: one, Base: "base", Phase: PhaseRed, Step: StepTurn},
		TurnEnded{Of: one, Usage: Usage{InputTokens: 20}},
		Planned{Tasks: []Node{{ID: "1"}, {ID: "2"}}},
	}
	var whole, resumed Run
	for i, event := range events {
		record := Record{Event: event, Time: time.Unix(int64(i), 0).UTC()}
		whole.Apply(record)
		resumed.Apply(record)
		data, err := resumed.MarshalBinary()
		resumed = Run{}
		if err := errors.Join(err, resumed.UnmarshalBinary(data)); err != nil {
			t.Fatal(err)
		}
		if !reflect.DeepEqual(whole, resumed) {
			t.Fatalf("after event %d:\n%+v\nwant\n%+v", i, resumed, whole)
		}
	}
	same(t, "the cost, with unpriced tokens at the average price", resumed.Spent().Cost, 3)
	if err := resumed.UnmarshalBinary([]byte("{")); err == nil {
		t.Error("a snapshot that is cut short was read")
	}
}

func TestDenialsAreKeptOnceEach(t *testing.T) {
	a, b := Denial{What: "a"}, Denial{What: "b"}
	same(t, "a repeated one", AddDenials([]Denial{a, b}, a), []Denial{b, a})
	var many []Denial
	for i := range MaxDenials + 1 {
		many = AddDenials(many, Denial{What: fmt.Sprint(i)})
	}
	same(t, "the oldest of too many", many[0].What, "1")
}
