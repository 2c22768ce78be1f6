package pull

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/loop/loop/runner/state"
	"github.com/loop/loop/specs"
)

// A Highlight is a landing that a reviewer should read before the others.
type Highlight struct {
	Task    *state.Task
	Reasons []string
	Files   []string // The landing changed these files, apart from the task document.
}

// maxFoundations is how many tasks are named only because others build on them.
const maxFoundations = 3

// highlights puts first what is least proven, and then what most is built on.
func (p Proposal) highlights() ([]Highlight, error) {
	var doubtful, sound []Highlight
	dependants := map[string]int{}
	for _, t := range p.Run.Nodes {
		if t.IsTask() && t.Commit != "" {
			for _, id := range t.DependsOn {
				dependants[id]++
			}
		}
		if reasons := weaknesses(t); len(reasons) > 0 && t.Commit != "" {
			doubtful = append(doubtful, Highlight{Task: t, Reasons: reasons})
		} else if t.IsTask() && t.Commit != "" {
			sound = append(sound, Highlight{Task: t})
		}
	}
	slices.SortStableFunc(doubtful, func(a, b Highlight) int {
		return cmp.Or(len(b.Task.Exceptions)-len(a.Task.Exceptions), len(b.Reasons)-len(a.Reasons))
	})
	slices.SortStableFunc(sound, func(a, b Highlight) int { return dependants[b.Task.ID] - dependants[a.Task.ID] })
	for _, r := range sound[:min(len(sound), maxFoundations)] {
		if dependants[r.Task.ID] > 0 {
			doubtful = append(doubtful, Highlight{Task: r.Task, Reasons: []string{"other tasks build on it"}})
		}
	}
	for i, r := range doubtful {
		changes, err := p.repo.ChangesOf(r.Task.Commit)
		if err != nil {
			return nil, err
		}
		for _, c := range changes {
			if c.Path != p.Run.Document {
				doubtful[i].Files = append(doubtful[i].Files, c.Path)
			}
		}
	}
	return doubtful, nil
}

// weaknesses returns the ways in which a node's proof is weaker than loop's best.
func weaknesses(t *state.Task) (reasons []string) {
	isWork := t.IsTask() && t.Proof != state.Attested && t.Kind != string(specs.Check)
	for _, d := range []struct {
		holds  bool
		reason string
	}{
		{len(t.Exceptions) > 0, "it was allowed an exception (" + strings.Join(t.Exceptions, "; ") + ")"},
		{t.Proof == state.Reported && !t.Role.Traits().ReviewsTasks, "it rests on an agent's word"},
		{t.Proof == state.Attested && !t.NeedsApproval(), "it rests on a person's word"},
		{t.Proof == state.Checked && t.Kind == string(specs.Code), "no test failed before its code was written"},
		{len(t.Strength.Survivors()) > 0, describeSurvivors(t.Strength)},
		{isWork && !t.Review.IsApproval(), "it was not reviewed"},
		{t.Proof == state.Covered, "its tests were never seen to fail"},
		{len(t.Undone) > 0, "its edits to " + strings.Join(t.Undone, ", ") + " were undone"},
		{t.Stale != "", "it is stale: " + t.Stale},
		{t.Unseparated, "its tests and its code came in one commit"},
		{t.ByExitStatus && t.Proof == state.RedGreen, "its tests showed only an exit status"},
	} {
		if d.holds {
			reasons = append(reasons, d.reason)
		}
	}
	return reasons
}

func describeSurvivors(s state.Strength) string {
	var places []string
	for _, m := range s.Survivors() {
		places = append(places, fmt.Sprintf("%s:%d", m.File, m.Line))
	}
	return "its tests do not notice a fault at " + strings.Join(places, ", ")
}
