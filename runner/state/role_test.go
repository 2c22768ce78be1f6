package state

import (
	"fmt"
	"testing"
)

func TestTheWordsOfEachRole(t *testing.T) {
	for role, want := range map[Role]string{
		RoleTask:         "task x: pending, ticked (), landed, landed",
		RoleCheckpoint:   "checkpoint x: pending, not-run (its tasks were ticked), passed, attested",
		RoleGate:         "x: pending, not-run (its tasks were ticked), approved, approved",
		RoleVerification: "verification: pending, not-run (its tasks were ticked), passed, attested",
		RoleReview:       "review x: pending, not-run (its tasks were ticked), passed, attested",
		RoleDebt:         "the debt of owed tests: pending, not-run (nothing is owed), passed, attested",
		RoleEach:         "checkpoint x: each-task, each-task (part of every landing), each-task, each-task",
		RoleProse:        "checkpoint x: prose, prose (nothing checks it), prose, prose",
		"of-the-future":  "checkpoint x: pending, not-run (its tasks were ticked), passed, attested",
	} {
		node := Node{ID: "x", Role: role}
		pending, ticked := &Task{Node: node, Status: Pending}, &Task{Node: node, Status: Ticked}
		landed, attested := &Task{Node: node, Status: Landed}, &Task{Node: node, Status: Landed, Proof: Attested}
		got := fmt.Sprintf("%s: %s, %s (%s), %s, %s",
			node.Name(), pending.Standing(), ticked.Standing(), ticked.WhyNotRun(), landed.Standing(), attested.Standing())
		same(t, string(role), got, want)
		same(t, string(role)+" is run", pending.WhyNotRun() == "", node.Runs())
	}
}

func TestWhichTasksARoleSees(t *testing.T) {
	r := planned(Node{ID: "1"}, Node{ID: "2"})
	for role, want := range map[Role]string{RoleTask: "[1]", RoleCheckpoint: "[1]", RoleGate: "[2]", RoleReview: "[1 2]", RoleVerification: "[]"} {
		same(t, string(role), r.Seen(&Task{Node: Node{Role: role, DependsOn: []string{"1"}, Covers: []string{"2"}}}), want)
	}
}

func TestAGate(t *testing.T) {
	r := planned(Node{ID: "1"}, Node{ID: "2", Role: RoleGate, Kind: "manual", DependsOn: []string{"1"}, Covers: []string{"1"}})
	same(t, "it needs approval", r.Task("2").NeedsApproval(), true)
	ask := TaskWaiting{Of: two, Awaiting: AwaitingApproval}
	replay(t, r, func(r *Run) string { return standings(r) + " " + r.Task("2").Rejection }, []line{
		{TaskLanded{Of: one}, "landed pending "},
		{ask, "landed awaiting-approval "},
		{CommentAdded{Of: two, Comment: Comment{By: "alice", Text: "No."}}, "landed pending alice rejected it:\n\nNo."},
		{ReworkLanded{Of: two, Commit: "rework"}, "landed pending "},
		{ask, "landed awaiting-approval "},
		{TaskReset{Of: one}, "pending pending "},
		{TaskLanded{Of: one}, "landed pending "},
		{TaskLanded{Of: two, Proof: Attested}, "landed approved "},
		{TaskLanded{Of: one}, "landed pending "},
	})
}

func TestAReviewIsHeldAgainAfterItsFindings(t *testing.T) {
	describe := func(r *Run) string { return fmt.Sprint(standings(r), " ", r.Task("1").Rounds, len(r.Findings)) }
	replay(t, planned(Node{ID: "1", Role: RoleReview}), describe, []line{
		{TaskStarted{Of: one, Phase: PhaseReview}, "running 0 0"},
		{FindingsAdded{Of: one, Findings: []Finding{{Title: "a"}, {Title: "b"}}}, "pending 1 2"},
		{TaskLanded{Of: one, Proof: Reported}, "passed 1 2"},
		{Planned{Tasks: []Node{{ID: "1", Role: RoleReview, Hash: "another"}}}, "pending 0 2"},
	})
}

func TestAFixThatFailsIsNoVerification(t *testing.T) {
	verified := func(commit string, result Result, repaired bool) Event {
		return PlanVerified{Of: one, Repaired: repaired, Verification: Verification{Commit: commit, Rows: []RowResult{{ID: "T1", Result: result}}}}
	}
	describe := func(r *Run) string { return fmt.Sprint(r.Verification.Commit, r.Verification.With(ResultFailed)) }
	replay(t, planned(Node{ID: "1", Role: RoleVerification}), describe, []line{
		{verified("tip", ResultFailed, false), "tip[T1]"},
		{verified("bad fix", ResultFailed, true), "tip[T1]"},
		{verified("good fix", ResultPassed, true), "good fix[]"},
	})
}

func TestTheDebtFallsDueOnlyWhileTestsAreOwed(t *testing.T) {
	r := planned(Node{ID: "1"}, Node{ID: "2"}, Node{ID: "3"}, Node{ID: "debt", Role: RoleDebt})
	replay(t, r, func(r *Run) string { return fmt.Sprint(r.Task("debt").Standing(), " ", r.Debts) }, []line{
		{RunStarted{}, "not-run []"},
		{TaskLanded{Of: one, Owes: []Debt{{File: "a", Tasks: []string{"1"}, Red: "r1"}}}, "pending [{a [1] r1 [] []}]"},
		{TaskLanded{Of: two, Owes: []Debt{{File: "a", Tasks: []string{"2"}, Red: "r2"}}}, "pending [{a [1 2] r2 [] []}]"},
		{TaskLanded{Of: three, Paid: []string{"a"}}, "not-run []"},
		{DebtsFound{Debts: []Debt{{File: "b"}}}, "pending [{b []  [] []}]"},
	})
}
