package attempt

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/loop/loop/runner/internal/agent"
	"github.com/loop/loop/runner/internal/proof"
	"github.com/loop/loop/runner/internal/schedule"
	"github.com/loop/loop/runner/internal/sys/git"
	"github.com/loop/loop/runner/state"
	"github.com/loop/loop/specs"
)

var decisionStep = step{
	isDue: func(a *attempt) bool { return a.Work.Step == state.StepReview },
	run:   decide,
}

// maxAskings is how often a reviewer is asked before it is taken to have no verdict.
const maxAskings = 2

// An agenda is what a review of green work has to decide.
type agenda struct {
	// criteria says that it decides whether the task is done.
	criteria bool
	// exceptions says that it decides on the raised exceptions, and no person does.
	exceptions bool
}

func (g agenda) isEmpty() bool { return g == agenda{} }

func (in Input) agenda() agenda {
	w := in.Work
	needsPerson := in.ByPerson || slices.ContainsFunc(w.Raised, isManual)
	return agenda{criteria: in.isReviewed() && w.LacksReview(), exceptions: len(w.Raised) > 0 && !needsPerson}
}

// isReviewed reports whether the work is a task's, and the settings have tasks reviewed.
func (in Input) isReviewed() bool {
	return in.Rules.Review && in.Role == state.RoleTask && !in.Rework
}

func (in Input) criteria() []state.Criterion {
	return proof.Criteria(in.Task, in.Parts, in.Duties.Cited)
}

// needsReviewTurn reports whether a reviewer is to be asked, for the first time or again.
func (in Input) needsReviewTurn() bool {
	w := in.Work
	if w.Step != state.StepReview || in.agenda().isEmpty() {
		return false
	}
	return w.Verdict == nil || !isRefusal(*w.Verdict) && in.faultIn(*w.Verdict) != "" && w.Askings < maxAskings
}

func isRefusal(v state.Verdict) bool { return v.Refuses || len(v.Findings) > 0 }

// faultIn says why something that does not refuse is not an approval either, or returns "".
func (in Input) faultIn(v state.Verdict) string {
	if test := proof.Uncited(v.Criteria, in.Work.Examined.Passed); test != "" && in.agenda().criteria {
		return fmt.Sprintf("the reviewer cites %.200q, which is not among the tests that loop saw pass", test)
	}
	return v.Fault
}

// decide has one review turn decide on the task's criteria and its exceptions. It leaves to a person what only they can approve.
func decide(ctx context.Context, a *attempt) error {
	w := a.Work
	agenda := a.agenda()
	switch {
	case a.needsReviewTurn():
		a.heading("review")
		return takeAside(ctx, a, aside{
			phase: state.PhaseReview, commit: w.Green.Commit, mayFail: !agenda.exceptions,
			ask:      func(ctx context.Context, p prompter) (ask, error) { return askReview(ctx, a, p) },
			conclude: func(t agent.Turn, fault string, ended *state.TurnEnded) { ended.Verdict = verdictOf(ctx, t, fault) },
		})
	case agenda.criteria, agenda.exceptions && a.isReviewed() && isRefusal(*w.Verdict): // The next review goes on from these findings.
		return a.record(concludeReview(a))
	case agenda.exceptions:
		e := state.ExceptionsDecided{Of: a.of, By: a.approver(), Refusal: refusalOf(a)}
		e.InRed = e.Refusal.Exists() && a.RefusedInRed(a.Repo)
		return a.record(e)
	case len(w.Raised) == 0: // Reviews have been switched off since this one fell due.
		return a.record(state.WorkReviewed{Of: a.of})
	}
	a.out = Output{Outcome: schedule.NeedsApproval, Reason: askPerson(w)}
	return nil
}

// verdictOf returns the verdict of a review turn. If the turn has a fault, a refusal that it left still counts, and an approval does not.
func verdictOf(ctx context.Context, t agent.Turn, fault string) *state.Verdict {
	if v := readVerdict(ctx, t); fault == "" || isRefusal(v) {
		return &v
	}
	return &state.Verdict{Fault: "the reviewer " + fault}
}

func (in Input) reviewer() string { return cmp.Or(in.Work.Agent, "an agent") }

func (in Input) approver() string { return "review by " + in.reviewer() }

func askPerson(w state.Work) string {
	i := slices.IndexFunc(w.Raised, isManual)
	if i < 0 {
		return "its work has passed, and needs your approval for: " + listExceptions(w.Raised)
	}
	left := "its agent has left a step to you"
	if w.Green.Proof == state.Attested {
		left = "its agent has changed nothing, and left the whole task to you"
	}
	return left + ". Do that, and then approve the task or reject it: " + w.Raised[i].Subject
}

// concludeReview returns what the last verdict means for the task.
func concludeReview(a *attempt) state.WorkReviewed {
	w := a.Work
	e := state.WorkReviewed{Of: a.of, Review: state.Review{Commit: w.Green.Commit, Ground: w.Ground()}, Refusal: refusalOf(a)}
	switch fault := a.faultIn(*w.Verdict); {
	case e.Refusal.Exists():
		e.InRed = len(w.Raised) > 0 && a.RefusedInRed(a.Repo)
		e.Review.Findings = w.Verdict.Findings
		if !isRefusal(*w.Verdict) { // Nobody has looked at this version, so the next review goes on from the last.
			e.Review = w.Review
		} else if len(w.Verdict.Findings) == 0 || showsHiddenTests(w) { // The task's agent may come to read what is kept.
			e.Review = state.Review{Findings: []state.Finding{{Title: e.Refusal.Reason}}}
		}
	case fault != "":
		a.logf("it lands without a review: %s", fault)
	default:
		e.Review.By = a.reviewer()
		asked := slices.Concat(a.criteria(), proof.AsCriteria(a.Duties.Uncited))
		for _, c := range w.Verdict.Criteria {
			if known := proof.Identify(c, asked); known.Text != "" {
				e.Review.Criteria = append(e.Review.Criteria, known)
			}
		}
		if a.agenda().exceptions {
			e.Approver = a.approver()
		}
	}
	return e
}

// refusalOf returns what the task's agent is told of the last verdict, or nothing if the work may go on.
// Without a verdict, exceptions are refused, and so is work whose last review had findings.
func refusalOf(a *attempt) state.Refusal {
	w := a.Work
	verdict, agenda := *w.Verdict, a.agenda()
	fault := a.faultIn(verdict)
	findings := verdict.Findings
	if !isRefusal(verdict) && fault != "" && agenda.criteria {
		findings = w.Review.Findings
	}
	isRefused := verdict.Refuses || len(findings) > 0 || fault != "" && agenda.exceptions
	if !isRefused {
		return state.Refusal{}
	}
	refusal := state.Refusal{Code: state.RefusedByReview, Reason: "the review refuses it", Detail: cmp.Or(describeFindings(findings), fault)}
	switch {
	case agenda.exceptions:
		refusal.Reason = "not approved: " + listExceptions(w.Raised)
	case len(findings) > 0:
		refusal.Reason += fmt.Sprintf(": %.300s", findings[0].Title)
	}
	if len(findings) > 0 && showsHiddenTests(w) { // The findings may quote them.
		refusal.Detail = ""
	}
	a.logf("refused: %s\n%s", refusal.Reason, refusal.Detail)
	return refusal
}

func describeFindings(findings []state.Finding) string {
	var texts []string
	for _, f := range findings {
		texts = append(texts, strings.TrimSpace(f.Title+"\n"+f.Detail))
	}
	return strings.Join(texts, "\n\n")
}

func showsHiddenTests(w state.Work) bool {
	return slices.ContainsFunc(w.Raised, func(e state.Exception) bool { return e.Kind == state.ExceptHidden })
}

func isManual(e state.Exception) bool { return e.Kind == state.ExceptManual }

func listExceptions(exceptions []state.Exception) string {
	var names []string
	for _, e := range exceptions {
		names = append(names, e.String())
	}
	return fmt.Sprintf("%.400s", strings.Join(names, "; "))
}

// RefusedInRed reports whether the raised exceptions come from the red phase, or from doing without one.
func (in Input) RefusedInRed(repo *git.Repo) bool {
	raised := slices.DeleteFunc(slices.Clone(in.Work.Raised), func(e state.Exception) bool { return slices.Contains(proof.DoubtKinds, e.Kind) })
	if !in.Work.IsFrozen() {
		return len(raised) > 0 && (in.Task.Kind == specs.Code || in.Task.Kind == specs.Tests)
	}
	changes, _ := repo.Changes(in.Work.Base, in.Work.Red.Commit)
	return slices.ContainsFunc(raised, func(e state.Exception) bool {
		return slices.ContainsFunc(changes, func(c git.Change) bool { return mayCause(c, e) })
	})
}

// mayCause reports whether a change may be what an exception is about.
func mayCause(c git.Change, e state.Exception) bool {
	isInJunkFolder := e.Kind == state.ExceptJunk && strings.HasPrefix(c.Path, e.Subject)
	mayEditNamedTest := c.From != git.File{} && strings.Contains(e.Subject, "::")
	return c.Path == e.Subject || isInJunkFolder || mayEditNamedTest
}
