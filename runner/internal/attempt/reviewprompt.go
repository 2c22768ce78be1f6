package attempt

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/loop/loop/runner/internal/branch"
	"github.com/loop/loop/runner/internal/proof"
	"github.com/loop/loop/runner/internal/store"
	"github.com/loop/loop/runner/state"
)

// These bounds keep a review's prompt short.
const (
	maxQuotedPatchBytes = 24 << 10
	maxListedTests      = 150
)

const (
	aboutCriteria = `Another agent built this task, and the worktree has its work. loop runs the tests itself, so you need not. ` +
		`Decide what they cannot show: whether the work does what the task says. Look for:

- a value or a special case that is tailored to the tests, so that other inputs would go wrong
- a part of the task or of its requirements that is left out, or is only a stub
- code that nothing calls, where the task has it used
- a test that checks a mock, a copy of the code or nothing at all, in place of the code

A finding must be a fault against this task, which you can point to in the work. These are not findings: style, naming, another design, ` +
		`a wish for more tests of code that is right, a fault that was there before, and anything that the task does not ask for.
`
	aboutRequirements = "\nA requirement may be shared with other tasks. Count it as met if this task's part of it is done, and name only tests that show that part.\n"
	aboutUncited      = `These are not criteria, and give no finding. If a listed test shows one, ` +
		`add that to your verdict as "shows": {"REQUIREMENT": ["ID"]}.` + "\n\n"
	aboutApproving = "\nApprove only what the task itself calls for: a test that was wrong or too weak, or that the task makes wrong, a renaming, " +
		"work that was done already or is done elsewhere, code whose effect no test could show. " +
		"Refuse whatever lets code pass that does not do what the task and its requirements say.\n"
	criteriaVerdict = `Change nothing: any edit is dropped. Write your verdict as JSON to %s, with an entry for each criterion:

    {"approve": true, "findings": [], "criteria": [{"text": "The criterion, as listed", "met": true, "tests": ["ID"]}]}

Under "tests", give the ids of the listed tests that show the criterion, or none if no test does. If a criterion is not met, or for any other finding:

    {"approve": false, "findings": [{"title": "What is wrong", "detail": "Where the fault is, and how to show it."}], "criteria": […]}`
)

// A reviewPrompt writes what the reviewer of green work is told.
type reviewPrompt struct {
	strings.Builder
	a      *attempt
	agenda agenda
}

// askReview gives the reviewer the task's change, its criteria and its exceptions, with all that loop has seen of them.
func askReview(ctx context.Context, a *attempt, p prompter) (ask, error) {
	patch, err := reviewPatch(ctx, a)
	if err != nil {
		return ask{}, err
	}
	r := &reviewPrompt{a: a, agenda: a.agenda()}
	purpose := "decide on exceptions"
	request := p.verdictRequest()
	if r.agenda.criteria {
		purpose = "review the task"
		request = fmt.Sprintf(criteriaVerdict, p.place(store.Verdict))
		r.writeCriteria()
		r.writeEvidence()
	}
	r.writeExceptions()
	r.writeCircumstances()
	if err := r.writeChange(ctx, patch, p.changesPlace()); err != nil {
		return ask{}, err
	}
	r.heading("Your verdict")
	if last := a.Work.Verdict; last != nil {
		fmt.Fprintf(r, "This is the second asking, because %s.\n\n", a.faultIn(*last))
	}
	return ask{purpose, strings.TrimLeft(r.String(), "\n") + request}, writeChanges(p.turn.Private, patch)
}

func (r *reviewPrompt) heading(text string) { fmt.Fprintf(r, "\n## %s\n\n", text) }

func (r *reviewPrompt) writeCriteria() {
	r.WriteString(aboutCriteria)
	r.heading("The criteria")
	duties := r.a.Duties
	r.list(r.a.criteria())
	if len(duties.Cited) > 0 {
		r.WriteString(aboutRequirements)
	}
	if len(duties.Uncited) > 0 && len(r.a.Work.Examined.Passed) > 0 {
		r.heading("Requirements that no task cites")
		r.WriteString(aboutUncited)
		r.list(proof.AsCriteria(duties.Uncited))
	}
}

func (r *reviewPrompt) list(criteria []state.Criterion) {
	var lines []string
	for _, c := range criteria {
		if c.Requirement == "" || c.Requirement == c.Text {
			lines = append(lines, c.Text)
		} else {
			lines = append(lines, c.Requirement+": "+c.Text)
		}
	}
	r.WriteString(indent(lines...))
}

// writeEvidence lists the tests that passed, the task's own first, and the mutants that they missed.
func (r *reviewPrompt) writeEvidence() {
	w := r.a.Work
	r.heading("The tests that loop saw pass")
	own := slices.Sorted(slices.Values(proof.Among(w.Green.Tests, w.Examined.Passed)))
	tests := slices.Concat(own, proof.Without(w.Examined.Passed, own))
	if len(tests) == 0 {
		r.WriteString("There are none of this task's, so cite none.\n")
	} else {
		r.WriteString(indent(tests[:min(len(tests), maxListedTests)]...))
	}
	survivors := w.Examined.Strength.Survivors()
	if len(survivors) == 0 {
		return
	}
	r.heading("Faults that those tests miss")
	r.WriteString("loop changed each of these lines, and the tests still passed. That is a hint of where to look, and no finding in itself.\n\n")
	for _, m := range survivors {
		r.WriteString(indent(fmt.Sprintf("%s:%d", m.File, m.Line), "  is:      "+m.Was, "  changed: "+m.Text))
	}
}

func (r *reviewPrompt) writeExceptions() {
	w := r.a.Work
	if len(w.Raised) == 0 {
		return
	}
	r.heading("Exceptions")
	if r.agenda.exceptions {
		r.WriteString("The suite passes with the work. It lands only if you approve each of these:\n\n")
	} else {
		r.WriteString("A person decides on these after you, and does any step that is left to them. So do not refuse the work over them:\n\n")
	}
	for _, e := range w.Raised {
		r.WriteString(indent(withRemark(e.String(), e.Detail)))
	}
	if r.agenda.exceptions {
		r.WriteString(aboutApproving)
	}
}

func (r *reviewPrompt) writeCircumstances() {
	w := r.a.Work
	if w.Unamended != nil {
		r.WriteString("\nThe worktree's commits have the tests as amended. The change below begins with how they were before.\n")
	}
	if w.Owing {
		r.WriteString("\nIts own tests are to fail, and are kept off the branch until a later task makes them pass. Judge whether they test what the task says.\n")
	}
	if len(w.Owed) > 0 {
		fmt.Fprintf(r, "\nAn earlier task wrote tests ahead of their code, which this worktree lacks:\n\n%s", indent(branch.OwedPaths(w.Owed)...))
	}
	if w.Plea != nil {
		fmt.Fprintf(r, "\nThe agent gives this reason, which is only its word:\n\n%s", indent(w.Plea.Reason))
	}
	steering := r.a.steering()
	if len(steering.Earlier) > 0 {
		r.WriteString("\nThis was said during the work. Where the person departs from the task, go by the person.\n")
		r.WriteString(quoteLines(steering.Earlier, "The agent asked"))
	}
}

// writeChange quotes the change. A second review is given the first one's findings, and what has changed since, so that reviews come to an end.
func (r *reviewPrompt) writeChange(ctx context.Context, patch, place string) error {
	last := r.a.Work.Review
	hadVerdict := len(last.Findings) > 0 || last.IsApproval()
	if !r.agenda.criteria || last.Commit == "" || !hadVerdict {
		r.heading("The change")
		r.quote(patch, fmt.Sprintf("The change is in %s.", place))
		return nil
	}
	r.heading("The last review")
	if last.IsApproval() {
		r.WriteString("It approved an earlier version. Judge only what has changed since, and give no finding in anything else.\n")
	} else {
		r.WriteString("It refused an earlier version over these findings. Judge only whether each is mended or was mistaken, " +
			"and whether what has changed since has a fault. Give no other finding.\n\n" + indent(describeFindings(last.Findings)))
	}
	since, err := changesSince(ctx, r.a, last)
	r.heading("What has changed since")
	r.quote(cmp.Or(since, "Nothing."), fmt.Sprintf("The task's whole change is in %s.", place))
	return err
}

func (r *reviewPrompt) quote(patch, whereToFindIt string) {
	quoted := cutAtLine(strings.TrimSpace(patch), maxQuotedPatchBytes)
	if len(quoted) < len(strings.TrimSpace(patch)) {
		whereToFindIt += " Only the start is quoted here, so read the rest there."
	}
	r.WriteString(whereToFindIt + "\n\n" + indent(cmp.Or(quoted, "Nothing.")))
}

// changesSince returns how the work differs from the version that was reviewed, apart from what other tasks have landed meanwhile.
func changesSince(ctx context.Context, a *attempt, last state.Review) (string, error) {
	from := last.Commit
	if ground := a.Work.Ground(); ground != last.Ground {
		var err error
		from, _, err = a.Repo.Merge(ctx, last.Commit, ground)
		if err != nil {
			return "", err
		}
	}
	return a.Repo.Diff(ctx, from, a.Work.Green.Commit, a.Rules.Document, maxPatchBytes)
}

// reviewPatch returns the task's change, with how its frozen tests were amended and any hidden tests that it would land without.
func reviewPatch(ctx context.Context, a *attempt) (string, error) {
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
	if !showsHiddenTests(w) || !a.agenda().exceptions {
		return patch, nil
	}
	var b strings.Builder
	b.WriteString(patch)
	for name, content := range store.UnsealHidden(a.Sealed(a.Task.ID)) {
		fmt.Fprintf(&b, "\n\nThe hidden test file %s, which the agent has not seen:\n\n%s", name, content)
	}
	return b.String(), nil
}
