package attempt

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/loop/loop/runner/internal/agent"
	"github.com/loop/loop/runner/internal/store"
	"github.com/loop/loop/runner/internal/sys/git"
	"github.com/loop/loop/runner/internal/sys/secrets"
	"github.com/loop/loop/runner/internal/toolchain"
	"github.com/loop/loop/runner/state"
	"github.com/loop/loop/specs"
)

// strict reports whether nothing but red and then green will do.
func (a *attempt) strict() bool { return a.Rules.Strict && a.planned == specs.Code }

// mayAsk reports whether work that falls short of a rule goes to a review and not back to its
// agent: the agent has asked for that, or would be blocked otherwise.
func (a *attempt) mayAsk() bool {
	return a.Work.Paid && !a.strict() && (a.Work.Plea != nil || a.Work.Failures+1 >= a.Attempts)
}

// readPlea returns what a turn said for an exception, if anything. It is JSON, or else just the reason.
func readPlea(ctx context.Context, t agent.Turn) *state.Plea {
	src, _ := os.ReadFile(filepath.Join(t.Private, store.Exception))
	p := state.Plea{Reason: strings.TrimSpace(string(src))}
	if p.Reason == "" {
		return nil
	}
	_ = json.Unmarshal(src, &p)
	p.Reason = fmt.Sprintf("%.2000s", secrets.MaskOf(ctx).Text(p.Reason))
	return &p
}

// asksForKind returns the kind that the agent would have its task be, or "".
func (a *attempt) asksForKind() specs.Kind {
	if p := a.Work.Plea; p != nil && a.Role == "" && !a.strict() && specs.Kind(p.Kind) != a.Task.Kind && a.Task.Kind != specs.Check {
		if kind := specs.Kind(p.Kind); kind == specs.Chore || kind == specs.Tests || kind == specs.Code {
			return kind
		}
	}
	return ""
}

// changeKind has the work so far judged as that of another kind of task. More proof needs no approval.
func (a *attempt) changeKind(kind specs.Kind) error {
	e := state.RedWaived{Of: a.of, Kind: string(kind), Step: state.StepJudge}
	if kind != specs.Code && kind != a.planned && a.planned != specs.Chore {
		e.Exceptions = []state.Exception{{Kind: state.ExceptKind, Subject: fmt.Sprintf("%s, and not %s", kind, a.planned)}}
	}
	if changes, err := a.Repo.Changes(a.Work.Ground(), a.Work.Head); err == nil && len(changes) == 0 {
		e.Step = state.StepTurn
	}
	return a.record(e)
}

// waiveRed lets work go on that has no red to show, as when it was done already, if its tests pass.
func (a *attempt) waiveRed(ctx context.Context, s separation, why *state.Refusal) error {
	commands := a.Rules.Commands(a.Task, s.tests)
	r, err := a.test(ctx, a.Work.Head, commands)
	if err != nil {
		return err
	}
	if r.Refusal != nil || a.Rules.Passing(r.Reports, nil) != nil || a.Rules.Checked(a.Task, r.Reports) != nil {
		return a.refuse(why)
	}
	e := state.RedWaived{Of: a.of, Step: state.StepJudge}
	if len(commands)+len(s.aside) > 0 { // or else it is empty
		e.Exceptions = []state.Exception{{Kind: state.ExceptNoRed, Subject: why.Reason}}
	}
	return a.record(e)
}

// needsItsEdits reports whether the work cannot land with its edits to tests dropped, although its own tests pass so.
func (a *attempt) needsItsEdits(ctx context.Context, c candidate) (bool, error) {
	if a.Work.Phase == state.PhaseFix || a.Work.Plea != nil {
		return true, nil
	}
	if !slices.ContainsFunc(c.restored, func(e git.Change) bool { return e.From != git.File{} && !slices.Contains(a.Work.Red.Files, e.Path) }) {
		return false, nil
	}
	r, err := a.test(ctx, c.commit, a.Rules.Suite)
	return r.Refusal != nil || a.Rules.Passing(r.Reports, nil) != nil, err
}

// amend makes a new red commit with a turn's edits to frozen tests. It reports false unless the
// work passes with them, and they fail without it.
func (a *attempt) amend(ctx context.Context, dropped candidate) (bool, error) {
	a.heading("judging the amended tests")
	c, err := a.candidate(ctx, func(string) bool { return true })
	if err != nil {
		return false, err
	}
	s, err := a.separate(ctx, c.commit)
	if err != nil {
		return false, err
	}
	commands := a.Rules.Commands(a.Task, s.tests)
	if a.Work.Red.Owed {
		commands = a.Work.Red.Commands
	}
	files, err := a.testFiles(s.commit, s.tests)
	if err != nil || len(commands) == 0 {
		return false, err
	}
	r, err := a.test(ctx, c.commit, commands)
	if r.Refusal == nil && err == nil {
		_, r.Refusal = a.Rules.Green(r.Reports, nil, files, !r.Reports.ByExitStatus())
	}
	if r.Refusal != nil || err != nil {
		return false, err
	}
	red, refusal, err := a.seeRed(ctx, s.commit, commands, files)
	if refusal != nil || err != nil {
		return false, err
	}
	red.Owed = a.Work.Red.Owed
	red.Unseparated = s.unseparated
	e := state.RedSeen{Of: a.of, Red: red}
	for _, edit := range dropped.restored {
		amended := state.Exception{Kind: state.ExceptAmended, Subject: edit.Path, Version: edit.To.Blob, Detail: "changed after the tests were frozen"}
		if toolchain.IsSnapshot(edit.Path) {
			amended.Kind = state.ExceptSnapshot
			amended.Detail = "written together with the code"
		}
		e.Amends = append(e.Amends, amended)
	}
	return true, a.record(e)
}

// decideExceptions has one review turn decide them all, or else leaves them to a person.
func (a *attempt) decideExceptions(ctx context.Context) error {
	w := a.Work
	var names []string
	for _, e := range w.Raised {
		names = append(names, e.String())
	}
	list := fmt.Sprintf("%.400s", strings.Join(names, "; "))
	switch {
	case a.ByPerson:
		a.stop = Output{Outcome: NeedsApproval, Reason: "its work has passed, and needs your approval for: " + list}
		return nil
	case w.Verdict == nil:
		a.heading("review of the exceptions")
		return a.turnAside(ctx, state.PhaseReview, w.Green.Commit, a.askExceptions, nil)
	}
	e := state.ExceptionsDecided{Of: a.of, By: "review by " + cmp.Or(w.Agent, "an agent")}
	if w.Verdict.Fault != "" || len(w.Verdict.Findings) > 0 {
		var findings []string
		for _, f := range w.Verdict.Findings {
			findings = append(findings, strings.TrimSpace(f.Title+"\n"+f.Detail))
		}
		if slices.ContainsFunc(w.Raised, func(e state.Exception) bool { return e.Kind == state.ExceptHidden }) {
			findings = nil // they may quote the hidden tests
		}
		e.Refusal = state.Refusal{Reason: "not approved: " + list, Detail: cmp.Or(w.Verdict.Fault, strings.Join(findings, "\n\n"))}
		e.InRed = a.RefusedInRed(a.Repo)
		fmt.Fprintf(a.log, "refused: %s\n%s\n", e.Refusal.Reason, e.Refusal.Detail)
	}
	return a.record(e)
}

// RefusedInRed reports whether the raised exceptions come from the red phase, or from doing without one.
func (in Input) RefusedInRed(repo *git.Repo) bool {
	w := in.Work
	if w.Red.Commit == "" {
		return in.Task.Kind == specs.Code || in.Task.Kind == specs.Tests
	}
	changes, _ := repo.Changes(w.Base, w.Red.Commit)
	return slices.ContainsFunc(w.Raised, func(e state.Exception) bool {
		return slices.ContainsFunc(changes, func(c git.Change) bool {
			isInPile := e.Kind == state.ExceptJunk && strings.HasPrefix(c.Path, e.Subject)
			return c.Path == e.Subject || isInPile || c.From != git.File{} && strings.Contains(e.Subject, "::")
		})
	})
}

// askExceptions gives the reviewer the task's whole change, and what it departs from.
func (a *attempt) askExceptions(ctx context.Context, private string) (ask, error) {
	w := a.Work
	patch, err := a.Repo.Diff(ctx, w.Ground(), w.Green.Commit, a.Rules.Document, longestPatch)
	if w.Unamended != nil && err == nil {
		var amendment string
		amendment, err = a.Repo.Diff(ctx, w.Unamended.Red.Commit, w.Red.Commit, a.Rules.Document, longestPatch)
		patch = "How the frozen tests were amended:\n\n" + amendment + "\n\nThe task's whole change:\n\n" + patch
	}
	var b strings.Builder
	b.WriteString("Another agent built this task, and its tests pass. It lands only if you approve each of these:\n\n")
	for _, e := range w.Raised {
		b.WriteString(indent(strings.TrimSuffix(e.String()+" ("+e.Detail+")", " ()")))
		if e.Kind != state.ExceptHidden {
			continue
		}
		for name, content := range store.UnsealHidden(a.Sealed(a.Task.ID)) {
			patch += fmt.Sprintf("\n\nThe hidden test file %s, which the agent has not seen:\n\n%s", name, content)
		}
	}
	if w.Unamended != nil {
		b.WriteString("\nThe worktree's commits have the tests as amended. The file with the change begins with how they were before.\n")
	}
	if w.Plea != nil {
		fmt.Fprintf(&b, "\nThe agent gives this reason, which is only its word:\n\n%s", indent(w.Plea.Reason))
	}
	fmt.Fprintf(&b, "\nApprove only what the task itself calls for: a test that was wrong or that the task makes wrong, a renaming, work that was "+
		"done already. Refuse whatever lets code pass that does not do what the task and its requirements say. The change is in %s. %s",
		a.changesPlace(private), a.verdictRequest(private))
	return ask{"decide on exceptions", b.String()}, cmp.Or(err, os.WriteFile(filepath.Join(private, store.Changes), []byte(patch), 0o600))
}
