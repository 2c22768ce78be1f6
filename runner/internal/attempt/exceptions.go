package attempt

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/loop/loop/runner/internal/branch"
	"github.com/loop/loop/runner/internal/schedule"
	"github.com/loop/loop/runner/internal/store"
	"github.com/loop/loop/runner/internal/sys/git"
	"github.com/loop/loop/runner/state"
	"github.com/loop/loop/specs"
)

var exceptionsStep = step{
	isDue: func(a *attempt) bool { return a.Work.Step == state.StepReview },
	run:   decideExceptions,
}

// decideExceptions has one review turn decide them all, or else leaves them to a person.
func decideExceptions(ctx context.Context, a *attempt) error {
	w := a.Work
	if i := slices.IndexFunc(w.Raised, isManual); i >= 0 {
		left := "its agent has left a step to you"
		if w.Green.Proof == state.Attested {
			left = "its agent has changed nothing, and left the whole task to you"
		}
		reason := left + ". Do that, and then approve the task or reject it: " + w.Raised[i].Subject
		a.out = Output{Outcome: schedule.NeedsApproval, Reason: reason}
		return nil
	}
	if a.ByPerson {
		a.out = Output{Outcome: schedule.NeedsApproval, Reason: "its work has passed, and needs your approval for: " + listExceptions(w.Raised)}
		return nil
	}
	if w.Verdict == nil {
		a.heading("review of the exceptions")
		return takeAside(ctx, a, aside{
			phase: state.PhaseReview, commit: w.Green.Commit,
			ask: func(ctx context.Context, p prompter) (ask, error) { return askExceptions(ctx, a, p) },
		})
	}
	e := state.ExceptionsDecided{Of: a.of, By: "review by " + cmp.Or(w.Agent, "an agent")}
	if w.Verdict.Fault != "" || len(w.Verdict.Findings) > 0 {
		e.Refusal = state.Refusal{Reason: "not approved: " + listExceptions(w.Raised), Detail: whyNotApproved(w)}
		e.InRed = a.RefusedInRed(a.Repo)
		a.logf("refused: %s\n%s", e.Refusal.Reason, e.Refusal.Detail)
	}
	return a.record(e)
}

func isManual(e state.Exception) bool { return e.Kind == state.ExceptManual }

func listExceptions(exceptions []state.Exception) string {
	var names []string
	for _, e := range exceptions {
		names = append(names, e.String())
	}
	return fmt.Sprintf("%.400s", strings.Join(names, "; "))
}

// whyNotApproved returns what the task's agent is told of the verdict.
func whyNotApproved(w state.Work) string {
	if w.Verdict.Fault != "" {
		return w.Verdict.Fault
	}
	if slices.ContainsFunc(w.Raised, func(e state.Exception) bool { return e.Kind == state.ExceptHidden }) {
		return "" // The findings may quote the hidden tests.
	}
	var findings []string
	for _, f := range w.Verdict.Findings {
		findings = append(findings, strings.TrimSpace(f.Title+"\n"+f.Detail))
	}
	return strings.Join(findings, "\n\n")
}

// RefusedInRed reports whether the raised exceptions come from the red phase, or from doing without one.
func (in Input) RefusedInRed(repo *git.Repo) bool {
	if !in.Work.IsFrozen() {
		return in.Task.Kind == specs.Code || in.Task.Kind == specs.Tests
	}
	changes, _ := repo.Changes(in.Work.Base, in.Work.Red.Commit)
	return slices.ContainsFunc(in.Work.Raised, func(e state.Exception) bool {
		return slices.ContainsFunc(changes, func(c git.Change) bool { return mayCause(c, e) })
	})
}

// mayCause reports whether a change may be what an exception is about.
func mayCause(c git.Change, e state.Exception) bool {
	isInJunkFolder := e.Kind == state.ExceptJunk && strings.HasPrefix(c.Path, e.Subject)
	mayEditNamedTest := c.From != git.File{} && strings.Contains(e.Subject, "::")
	return c.Path == e.Subject || isInJunkFolder || mayEditNamedTest
}

// askExceptions gives the reviewer the task's whole change, and the rules that it departs from.
func askExceptions(ctx context.Context, a *attempt, p prompter) (ask, error) {
	w := a.Work
	patch, err := exceptionsPatch(ctx, a)
	if err != nil {
		return ask{}, err
	}
	var b strings.Builder
	b.WriteString("Another agent built this task, and the suite passes with its work. It lands only if you approve each of these:\n\n")
	for _, e := range w.Raised {
		b.WriteString(indent(withRemark(e.String(), e.Detail)))
	}
	if w.Unamended != nil {
		b.WriteString("\nThe worktree's commits have the tests as amended. The file with the change begins with how they were before.\n")
	}
	if w.Owing {
		b.WriteString("\nIts own tests fail, and are kept off the branch until a later task makes them pass.\n")
	}
	if len(w.Owed) > 0 {
		fmt.Fprintf(&b, "\nAn earlier task wrote tests ahead of their code, which this worktree lacks:\n\n%s", indent(branch.OwedPaths(w.Owed)...))
	}
	if w.Plea != nil {
		fmt.Fprintf(&b, "\nThe agent gives this reason, which is only its word:\n\n%s", indent(w.Plea.Reason))
	}
	b.WriteString("\nApprove only what the task itself calls for: a test that was wrong or that the task makes wrong, a renaming, " +
		"work that was done already, code whose effect no test could show. Refuse whatever lets code pass that does not do what the task and its requirements say. ")
	fmt.Fprintf(&b, "The change is in %s. %s", p.changesPlace(), p.verdictRequest())
	return ask{"decide on exceptions", b.String()}, writeChanges(p.turn.Private, patch)
}

// exceptionsPatch returns the task's change, with how its frozen tests were amended and any hidden tests that it would land without.
func exceptionsPatch(ctx context.Context, a *attempt) (string, error) {
	w := a.Work
	patch, err := a.Repo.Diff(ctx, w.Ground(), w.Green.Commit, a.Rules.Document, maxPatchBytes)
	if err != nil {
		return "", err
	}
	if w.Unamended != nil {
		amendment, err := a.Repo.Diff(ctx, w.Unamended.Red.Commit, w.Red.Commit, a.Rules.Document, maxPatchBytes)
		if err != nil {
			return "", err
		}
		patch = "How the frozen tests were amended:\n\n" + amendment + "\n\nThe task's whole change:\n\n" + patch
	}
	var b strings.Builder
	b.WriteString(patch)
	for _, e := range w.Raised {
		if e.Kind != state.ExceptHidden {
			continue
		}
		for name, content := range store.UnsealHidden(a.Sealed(a.Task.ID)) {
			fmt.Fprintf(&b, "\n\nThe hidden test file %s, which the agent has not seen:\n\n%s", name, content)
		}
	}
	return b.String(), nil
}
