package attempt

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/loop/loop/runner/internal/schedule"
	"github.com/loop/loop/runner/state"
	"github.com/loop/loop/specs"
)

func verdict(text string) string { return "echo '" + text + `' > "$PRIVATE/VERDICT.json"` }

// awaitReview builds the task, and has its review fall due with some exceptions.
func awaitReview(raised ...state.Exception) func(*fixture) {
	return func(f *fixture) {
		f.in.Rules.Review = true
		f.in.Task.Text = "Add the feature.\n  - It is a file"
		f.in.Duties = specs.Duties{
			Cited:   []specs.Requirement{{ID: "R1.1", Text: "It SHALL exist."}},
			Uncited: []specs.Requirement{{ID: "FR2", Text: "It MUST be plain."}},
		}
		f.run(writeTest, writeCode)
		f.in.Work.Apply(state.ReviewDue{})
		if len(raised) > 0 {
			f.in.Work.Apply(state.ExceptionsRaised{Exceptions: raised})
		}
	}
}

func oneAttempt(f *fixture) { f.in.Attempts = 1 }

func TestTheReviewOfATask(t *testing.T) {
	const once, twice = "review turn, WorkReviewed", "review turn, review turn, WorkReviewed"
	junk := state.Exception{Kind: state.ExceptJunk, Subject: "feature"}
	unseen := verdict(`{"approve": true, "criteria": [{"text": "It is a file", "met": true, "tests": ["TestMadeUp"]}]}`)
	runStories(t, map[string]story{
		"it approves, and its edits are dropped": {
			given: awaitReview(), turns: []string{"echo theirs > more; " + approve},
			events: once, outcome: schedule.Ready, files: builtFiles, reviewer: "scripted",
			told: []string{"tailored to the tests", "    It is a file\n    R1.1: It SHALL exist.", "FR2: It MUST be plain.", "    sh run.sh", "+made"},
		},
		"a finding goes back to the agent": {
			given: awaitReview(), turns: []string{object, "echo better > feature"},
			events: once + ", green turn, proof red-green", outcome: schedule.Ready, files: builtFiles, told: []string{"It is wrong", "See line 1."},
		},
		"a criterion that is not met refuses, and uses an attempt": {
			given: all(awaitReview(), oneAttempt), turns: []string{verdict(`{"approve": true, "criteria": [{"text": "It is a file", "met": false}]}`)},
			events: once, outcome: schedule.Blocked, reason: "This is not met: It is a file",
		},
		"a refusal in broken JSON refuses": {
			given: all(awaitReview(), oneAttempt), turns: []string{verdict(`{"approve": false, "findings": [`)},
			events: once, outcome: schedule.Blocked, reason: "the review refuses it",
		},
		"so does a criterion that is unmet in words": {
			given: all(awaitReview(), oneAttempt), turns: []string{verdict(`{"approve": true, "criteria": [{"text": "It is a file", "met": "no"}]}`)},
			events: once, outcome: schedule.Blocked, reason: "the review refuses it",
		},
		"without a verdict it is asked again": {
			given: awaitReview(), turns: []string{doNothing, approve},
			events: twice, outcome: schedule.Ready, files: builtFiles, reviewer: "scripted", told: []string{"second asking, because " + noVerdict},
		},
		"after that the task is not reviewed": {
			given: awaitReview(), turns: []string{timeOut, doNothing}, events: twice, outcome: schedule.Ready, files: builtFiles,
		},
		"a test that loop did not see makes no verdict": {
			given: awaitReview(), turns: []string{unseen, unseen},
			events: twice, outcome: schedule.Ready, files: builtFiles, told: []string{`cites "TestMadeUp"`},
		},
		"one turn decides the exceptions too": {
			given: awaitReview(junk), turns: []string{approve},
			events: once, outcome: schedule.Ready, files: builtFiles, reviewer: "scripted", told: []string{"## The criteria", "junk: feature"},
		},
		"an exception needs a verdict": {
			given: all(awaitReview(junk), oneAttempt), turns: []string{doNothing, doNothing},
			events: twice, outcome: schedule.Blocked, reason: "not approved: junk: feature",
		},
		"a person decides the exceptions after it": {
			given: all(awaitReview(junk), func(f *fixture) { f.in.ByPerson = true }), turns: []string{approve},
			events: once, outcome: schedule.NeedsApproval, reason: "junk: feature", reviewer: "scripted",
		},
	})
}

func TestASecondReviewSeesTheFindingsAndWhatChangedSince(t *testing.T) {
	refusedAndMended := all(awaitReview(), func(f *fixture) {
		f.run(object, "echo better >> feature")
		f.in.Work.Apply(state.ReviewDue{})
	})
	runStories(t, map[string]story{
		"it approves": {
			given: refusedAndMended, turns: []string{approve},
			events: "review turn, WorkReviewed", outcome: schedule.Ready, files: builtFiles, reviewer: "scripted",
			told: []string{"Give no other finding.\n\n    It is wrong", "## What has changed since", "     made\n    +better"},
		},
		"it is due for work that is handed in as it was": {
			given: all(awaitReview(), func(f *fixture) {
				f.run(object, doNothing)
				f.in.Work.Apply(state.ReviewDue{})
			}),
			turns: []string{object}, events: "review turn, WorkReviewed", outcome: schedule.Blocked, reason: "It is wrong",
			told: []string{"    Nothing."},
		},
		"silence does not undo a refusal": {
			given: refusedAndMended, turns: []string{doNothing, doNothing},
			events: "review turn, review turn, WorkReviewed", outcome: schedule.Blocked, reason: "It is wrong",
		},
	})
}

func TestAnApprovalKeepsTheCriteriaWithTheirTests(t *testing.T) {
	f := newFixture(t)
	awaitReview()(f)
	out := f.run(verdict(`{"approve": true, "shows": {"FR2": ["sh run.sh"], "FR9": []}, "criteria": [` +
		`{"text": "It is a file", "met": true}, {"text": "R1.1: exists", "met": true, "tests": ["sh run.sh"]}]}`))
	want := []state.Criterion{
		{Text: "It is a file"},
		{Requirement: "R1.1", Text: "It SHALL exist.", Tests: []string{"sh run.sh"}},
		{Requirement: "FR2", Text: "It MUST be plain.", Tests: []string{"sh run.sh"}},
	}
	if diff := cmp.Diff(want, out.Work.Review.Criteria); diff != "" {
		t.Error(diff)
	}
}

func TestARefusalQuotesNoFindingAboutHiddenTests(t *testing.T) {
	f := newFixture(t)
	awaitReview(state.Exception{Kind: state.ExceptHidden, Subject: "they fail"})(f)
	f.in.Attempts = 1
	work := f.run(object).Work
	kept := work.Refusal.Reason + work.Refusal.Detail + describeFindings(work.Review.Findings)
	if !work.Refusal.Exists() || strings.Contains(kept, "It is wrong") || strings.Contains(kept, "See line 1") {
		t.Errorf("the agent may read %q", kept)
	}
}

func TestFindingsStandUntilAReviewHasSeenThemMended(t *testing.T) {
	junk := state.ExceptionsRaised{Exceptions: []state.Exception{{Kind: state.ExceptJunk, Subject: "feature"}}}
	for name, refuse := range map[string]func(f *fixture){
		"of a chore that would need no review": func(f *fixture) {
			f.in.Rules.Review = true
			f.in.Task.Kind = specs.Chore
			f.run("echo text > NOTES.md")
			f.in.Work.Apply(junk)
			f.run(object, "echo more >> NOTES.md")
		},
		"of a review that had only exceptions to decide": func(f *fixture) {
			awaitReview()(f)
			f.run(approve)
			f.in.Work.Apply(junk)
			f.run(object, "echo more >> feature")
		},
	} {
		f := newFixture(t)
		refuse(f)
		if w := f.in.Work; !w.LacksReview() || describeFindings(w.Review.Findings) != "It is wrong\nSee line 1." {
			t.Errorf("%s: the review is %+v", name, w.Review)
		}
	}
}
