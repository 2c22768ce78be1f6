package verify

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/loop/loop/runner/internal/branch"
	"github.com/loop/loop/runner/internal/branch/history"
	"github.com/loop/loop/runner/internal/proof"
	"github.com/loop/loop/runner/internal/store"
	"github.com/loop/loop/runner/state"
	"github.com/loop/loop/specs"
)

// A Standing says how far a requirement is shown by tests.
type Standing string

// The standings of a requirement.
const (
	// Shown means that a review named a passing test for it, and that every task which cites it has landed with an approval.
	Shown Standing = "shown"
	// ShownInPart means that it has a test, and that a task which cites it is still open or has been edited.
	ShownInPart Standing = "in part"
	// PartNotReviewed means that it has a test, and that a task which cites it was not reviewed.
	PartNotReviewed Standing = "part not reviewed"
	// NoTest means that its tasks were reviewed, and that no test which still runs was named for it.
	NoTest Standing = "no test"
	// Changed means that it, or its task, has been edited since the review.
	Changed     Standing = "changed"
	NotReviewed Standing = "not reviewed"
	NotBuilt    Standing = "not built"
	// NoTask means that no task cites it, and that no review named a test for it.
	NoTask Standing = "no task"
)

// A Showing is a requirement with the tests that show it. For a task that cites none, it is one of the task's own criteria.
type Showing struct {
	Requirement string // This is "" for a task's own criterion.
	Text        string
	Tasks       []string
	Tests       []string // Each passed when its task landed, and no later task has removed it.
	Standing    Standing
}

// showings reads from the commits of a spec's landings which test shows which requirement. It needs no journal.
func (c checkout) showings(ctx context.Context, spec *specs.Spec) ([]Showing, error) {
	var landings branch.Landings
	if c.repo != nil {
		log, err := branch.Branch{Repo: c.repo, Name: history.SpecNamed(store.RunName(c.repo, spec))}.LogInAnyClone(ctx)
		if err != nil {
			return nil, err
		}
		landings = log.Landings(nil)
	}
	return newLedger(spec, landings).showings(), nil
}

// A ledger joins a spec to the reviews of its landings.
type ledger struct {
	spec     *specs.Spec
	landings branch.Landings
	citing   specs.Citations
	// reviews has the review of each task that has landed, by the task's index.
	reviews map[int]state.Review
	// claims has what those reviews say of each requirement.
	claims map[string][]claim
	// retired has the age of the newest landing that has removed, skipped or renamed a test.
	retired map[string]int
}

// A claim is a criterion in the review of the task with some index.
type claim struct {
	state.Criterion
	task int
}

func newLedger(spec *specs.Spec, landings branch.Landings) *ledger {
	l := &ledger{spec: spec, landings: landings, reviews: map[int]state.Review{}, claims: map[string][]claim{}, retired: map[string]int{}}
	for _, landing := range slices.Backward(landings.All) {
		for _, test := range landing.Retired() {
			l.retired[test] = landing.Age
		}
	}
	for i, t := range spec.Tasks {
		l.citing.Add(i, t.Requirements)
		if !landings.Latest[t.ID].HoldsFor(t) {
			continue
		}
		l.reviews[i] = landings.Latest[t.ID].Review()
		for _, c := range l.reviews[i].Criteria {
			l.claims[c.Requirement] = append(l.claims[c.Requirement], claim{c, i})
		}
	}
	return l
}

func (l *ledger) showings() []Showing {
	var all []Showing
	cites := map[int]bool{}
	for _, r := range l.spec.Traceable() {
		tasks := l.citing.Of([]string{r.ID}, len(l.spec.Tasks))
		for _, task := range tasks {
			cites[task] = true
		}
		all = append(all, l.show(Showing{Requirement: r.ID, Text: r.Text}, tasks, l.claims[r.ID]))
	}
	for i, t := range l.spec.Tasks {
		if !cites[i] && !t.Shelved {
			all = append(all, l.showOwnCriteria(i)...)
		}
	}
	return all
}

// showOwnCriteria lists what a task's review names, and then any part of the task that the review passes over.
func (l *ledger) showOwnCriteria(task int) []Showing {
	t := l.spec.Tasks[task]
	named := slices.DeleteFunc(slices.Clone(l.reviews[task].Criteria), func(c state.Criterion) bool { return c.Requirement != "" })
	if len(named) == 0 {
		return []Showing{l.show(Showing{Text: t.Title}, []int{task}, nil)}
	}
	var all []Showing
	for _, c := range named {
		all = append(all, l.show(Showing{Text: cmp.Or(c.Text, t.Title)}, []int{task}, []claim{{c, task}}))
	}
	for _, c := range proof.PassedOver(proof.Criteria(t, nil, nil), named) {
		all = append(all, l.show(Showing{Text: c.Text}, []int{task}, nil))
	}
	return all
}

// show fills in a showing from the tasks that are to build it, and from what their reviews and any others claim.
func (l *ledger) show(s Showing, tasks []int, claims []claim) Showing {
	standings := map[Standing]bool{NoTask: len(tasks) == 0}
	for _, task := range tasks {
		s.Tasks = append(s.Tasks, l.spec.Tasks[task].ID)
		standings[l.standingOf(task)] = true
	}
	for _, c := range claims {
		isOfOtherText := c.Text != "" && proof.CriterionText(c.Text) != proof.CriterionText(s.Text)
		if isOfOtherText || l.standingOf(c.task) == Changed {
			standings[Changed] = true
			continue
		}
		s.Tasks = append(s.Tasks, l.spec.Tasks[c.task].ID)
		s.Tests = append(s.Tests, l.stillRunning(c)...)
	}
	s.Tasks = union(s.Tasks, nil)
	s.Tests = union(s.Tests, nil)
	s.Standing = overall(standings, len(s.Tests) > 0)
	return s
}

// standingOf returns the standing of what a task is to build, were there no test for it.
func (l *ledger) standingOf(task int) Standing {
	t := l.spec.Tasks[task]
	review, hasLanded := l.reviews[task]
	switch {
	case !hasLanded && !t.Done:
		return NotBuilt
	case !review.IsApproval():
		return NotReviewed
	case l.landings.Latest[t.ID].Staleness(t) != "":
		return Changed
	}
	return NoTest
}

// overall returns the standing of a requirement, given those of its tasks.
func overall(standings map[Standing]bool, hasTests bool) Standing {
	gaps := []Standing{Changed, NotBuilt, NotReviewed}
	gap := slices.IndexFunc(gaps, func(s Standing) bool { return standings[s] })
	switch {
	case hasTests && standings[NotReviewed]:
		return PartNotReviewed
	case hasTests && gap >= 0:
		return ShownInPart
	case hasTests:
		return Shown
	case gap >= 0:
		return gaps[gap]
	case standings[NoTask]:
		return NoTask
	}
	return NoTest
}

// stillRunning returns the tests of a claim that no later landing has retired, by themselves or with the test that they are a part of.
func (l *ledger) stillRunning(c claim) []string {
	age := l.landings.Latest[l.spec.Tasks[c.task].ID].Age
	return slices.DeleteFunc(slices.Clone(c.Tests), func(test string) bool {
		for retired, when := range l.retired {
			if when < age && strings.HasPrefix(test+"/", retired+"/") {
				return true
			}
		}
		return false
	})
}
