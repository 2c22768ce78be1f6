package schedule

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/loop/loop/runner/state"
	"github.com/loop/loop/specs"
)

// replan goes on with a spec that has gained tasks. The caller must journal the event.
func (ts *Tasks) replan(spec *specs.Spec) (state.Planned, error) {
	plan, err := NewPlan(spec, ts.Plan.layout, ts.State)
	if err != nil {
		return state.Planned{}, err
	}
	ts.Plan = plan
	planned := plan.Event()
	for i := range planned.Tasks {
		n := &planned.Tasks[i]
		if known := ts.State.Task(n.ID); known != nil { // What the start found in git still holds.
			n.Displaces = known.Displaces
			n.Stale = known.Stale
			n.Ticked = n.Ticked && known.Ticked
		}
	}
	return planned, nil
}

// AddFindings gives each finding an id that no task or landing has, and grows the plan by them. The caller must journal the event.
func (ts *Tasks) AddFindings(findings []state.Finding) ([]state.Finding, state.Planned, error) {
	findings = slices.Clone(findings)
	spec := ts.Plan.Spec
	number := 0
	for i := range findings {
		f := &findings[i]
		for f.ID == "" || ts.State.Task(f.ID) != nil || ts.IsInHistory(f.ID) {
			number++
			f.ID = fmt.Sprint("F", number)
		}
		var err error
		spec, err = spec.WithFinding(specs.Finding(*f))
		if err != nil {
			return nil, state.Planned{}, err
		}
	}
	planned, err := ts.replan(spec)
	return findings, planned, err
}

// endReviewRound makes tasks of a review's findings, or blocks the review once its rounds are used up.
func (ts *Tasks) endReviewRound(review *state.Task, findings []state.Finding) []state.Event {
	of := state.Of{Task: review.ID}
	findings = slices.Clone(findings)
	var titles []string
	for i := range findings {
		findings[i].Review = review.ID
		titles = append(titles, findings[i].Title)
	}
	if rounds := ts.Config.ReviewRounds; review.Rounds >= rounds {
		const format = "it has findings, and no round is left to mend them (review_rounds is %d): %.600s"
		return []state.Event{state.TaskBlocked{Of: of, Reason: fmt.Sprintf(format, rounds, strings.Join(titles, "; "))}}
	}
	findings, planned, err := ts.AddFindings(findings)
	if err != nil {
		return []state.Event{state.TaskBlocked{Of: of, Reason: err.Error()}}
	}
	return []state.Event{state.FindingsAdded{Of: of, Findings: findings}, planned}
}

// addSubTask grows the plan by one task, and returns its id.
func (ts *Tasks) addSubTask(parent *state.Task, title string) (string, []state.Event, error) {
	stem := subTaskStem(ts.State, parent)
	letter := 'a'
	for ts.State.Task(stem+string(letter)) != nil {
		letter++
	}
	if letter > 'z' {
		return "", nil, errors.New("the ids up to " + stem + "z are taken; add the task to the document")
	}
	sub := state.SubTask{ID: stem + string(letter), Parent: parent.ID, Title: strings.Join(strings.Fields(title), " ")}
	spec, err := ts.Plan.Spec.WithSubTask(sub.Parent, sub.ID, sub.Title)
	if err != nil {
		return "", nil, err
	}
	planned, err := ts.replan(spec)
	if err != nil {
		return "", nil, err
	}
	return sub.ID, []state.Event{state.SubTaskAdded{Of: state.Of{Task: parent.ID}, SubTask: sub}, planned}, nil
}

var numberedID = regexp.MustCompile(`^(.*\d)[a-z]?$`)

// subTaskStem returns what the ids of a task's sub-tasks have before their letter.
// It is "3" for both 3 and 3a, and "user-guide-" for both user-guide and its sub-task user-guide-a.
func subTaskStem(run *state.Run, t *state.Task) string {
	if match := numberedID.FindStringSubmatch(t.ID); match != nil {
		return match[1]
	}
	if parent := run.Task(t.Parent); parent != nil {
		if stem := subTaskStem(run, parent); stem == t.ID[:len(t.ID)-1] {
			return stem
		}
	}
	return t.ID + "-"
}
