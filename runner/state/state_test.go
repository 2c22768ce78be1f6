package state

import (
	"fmt"
	"testing"
)

// A transcript: each event, and how task 1 stands after it.
func TestATasksLife(t *testing.T) {
	var r Run
	for i, line := range []struct {
		event Event
		want  string // status, phase, step, head, failures
	}{
		{Planned{Tasks: []Node{{ID: "1"}}}, "pending    0"},
		{TaskStarted{Of: one, Base: "base", Phase: PhaseRed, Step: StepTurn}, "running red turn base 0"},
		{TurnStarted{Of: one, Worktree: "w"}, "running red turn base 0"},
		{RunEnded{Outcome: Interrupted}, "pending red turn base 0"},
		{TurnSaved{Of: one, Commit: "half"}, "pending red turn half 0"}, // kept, but not judged
		{TaskStarted{Of: one, Base: "later", Phase: PhaseRed, Step: StepTurn}, "running red turn half 0"},
		{TurnEnded{Of: one}, "running red judge half 0"},
		{TurnSaved{Of: one, Commit: ""}, "running red turn half 0"}, // its worktree was lost
		{TurnEnded{Of: one, Error: "crashed"}, "running red turn half 0"},
		{TurnEnded{Of: one}, "running red judge half 0"},
		{TurnSaved{Of: one, Commit: "both"}, "running red judge both 0"},
		{RedSeen{one, Red{Commit: "red"}, true, nil}, "running green judge both 0"},
		{WorkRefused{Of: one}, "running green turn both 0"}, // what was set aside costs no attempt
		{TurnEnded{Of: one}, "running green judge both 0"},
		{WorkRefused{Of: one}, "running green turn both 1"},
		{GreenSeen{Of: one}, "running green land both 1"},
		{LandingRefused{Of: one, Merge: "merge", Blameless: true}, "running fix turn merge 1"},
		{LandingRefused{Of: one, Merge: "merge"}, "running fix turn merge 2"},
		{TestsReopened{Of: one, Base: "tip"}, "running red turn tip 2"},
		{LandingRefused{Of: one, Merge: "merge", Blameless: true}, "running fix turn merge 2"},
		{TaskWaiting{Of: one}, "waiting fix turn merge 2"},
		{RunStarted{}, "pending fix turn merge 2"},
		{TaskBlocked{Of: one}, "blocked fix turn merge 2"},
		{RunStarted{}, "blocked fix turn merge 2"},
		{TaskReset{Of: one}, "pending    0"},
		{Planned{Tasks: []Node{{ID: "1", Ticked: true}}}, "ticked    0"},
		{Planned{Tasks: []Node{{ID: "1"}}}, "pending    0"},
		{TaskLanded{Of: one}, "landed    0"},
		{Planned{Tasks: []Node{{ID: "1", Ticked: true}}}, "landed    0"},
	} {
		r.Apply(Record{Event: line.event})
		task := r.Task("1")
		if got := fmt.Sprint(task.Status, " ", task.Work.Phase, " ", task.Work.Step, " ", task.Work.Head, " ", task.Work.Failures); got != line.want {
			t.Fatalf("after event %d, %T: %q, want %q", i, line.event, got, line.want)
		}
	}
}

func TestHoldersNameTheRootCause(t *testing.T) {
	var r Run
	r.Apply(Record{Event: Planned{Tasks: []Node{
		{ID: "1"}, {ID: "2", DependsOn: []string{"1"}, Ticked: true}, {ID: "3", DependsOn: []string{"2"}}, {ID: "4"},
	}}})
	r.Apply(Record{Event: TaskBlocked{Of: Of{"1"}}})
	if held := r.Holders(); len(held) != 1 || held["3"] != r.Task("1") {
		t.Errorf("got %v", held)
	}
}
