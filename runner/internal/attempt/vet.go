package attempt

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/loop/loop/runner/internal/store"
	"github.com/loop/loop/runner/internal/sys/git"
	"github.com/loop/loop/runner/state"
)

var (
	// ErrUnproven says that an event is a judgement in the work's favour. None is taken from
	// another machine: [Env.Run] makes it here, from the last saved turn, with commits of its own.
	ErrUnproven = errors.New("it must be judged here")
	// ErrForged says that no attempt would record an event where the work stands.
	ErrForged = errors.New("no attempt would record that")
)

func forged(format string, args ...any) error {
	return fmt.Errorf("%w: %s", ErrForged, fmt.Sprintf(format, args...))
}

// A Claim is an event that an attempt on another machine would record.
type Claim struct {
	Event state.Event
	// InTurn says that a turn has started, and not ended.
	InTurn bool
	// Hidden has the tests that a [state.HiddenJudged] is about.
	Hidden store.HiddenTests
}

// Vet returns what may be recorded for a claim. That is only ever an account of a turn, or a judgement against the work.
func (env *Env) Vet(ctx context.Context, in Input, c Claim) (state.TaskEvent, error) {
	event, ofTask := c.Event.(state.TaskEvent)
	if !ofTask || event.TaskID() != in.Task.ID {
		return nil, forged("a %T that is not its own task's", c.Event)
	}
	if _, ends := event.(state.TurnEnded); ends != c.InTurn {
		return nil, forged("a %T out of turn", event)
	}
	a := env.newAttempt(in)
	switch e := event.(type) {
	case state.TurnEnded:
		return vetEnding(a, e)
	case state.TurnSaved:
		return e, vetSaving(ctx, a, e)
	}
	if in.Work.Unsaved != "" {
		return nil, forged("a %T before the last turn is saved", event)
	}
	switch e := event.(type) {
	case state.TurnStarted:
		if !isTurnDue(a, e.Aside) || (e.Aside == "") == (e.Worktree == "") {
			return nil, forged("a turn that is not due")
		}
		if e.Fresh && (e.Aside != "" || !a.needsFreshConversation()) {
			return nil, forged("a fresh conversation that is not due")
		}
		return e, nil
	case state.WorkRefused:
		if in.Work.Step != state.StepJudge && in.Work.Step != state.StepTurn {
			return nil, forged("a refusal of work that has passed")
		}
		if e.Blameless || len(e.Dropped) > 0 { // One would pay for a turn, and the other would stand in the commit.
			return nil, ErrUnproven
		}
		return e, nil
	case state.HiddenJudged:
		return vetHidden(ctx, a, e, c.Hidden)
	case state.RedSeen, state.GreenSeen, state.RedWaived, state.TestsReopened, state.WorkRebased, state.WorkMoved, state.BaseLanded,
		state.LandingRefused, state.PlanVerified, state.ExceptionsDecided, state.TurnAdded, state.WorkExamined, state.WorkReviewed:
		return nil, ErrUnproven
	}
	return nil, forged("a %T", event)
}

// isTurnDue reports whether the work may have a turn: of its own, or one aside.
func isTurnDue(a *attempt, aside state.Phase) bool {
	switch aside {
	case "":
		return a.Work.Step == state.StepTurn && a.Work.Phase != state.PhasePlan && a.Work.Failures < a.Attempts
	case state.PhaseReview:
		return a.needsReviewTurn()
	case state.PhaseHidden:
		return needsHiddenTests(a)
	case state.PhasePlan:
		return a.Work.Phase == state.PhasePlan && a.Work.Reply == nil
	}
	return false
}

func vetEnding(a *attempt, e state.TurnEnded) (state.TaskEvent, error) {
	reviews := e.Aside == state.PhaseReview || e.Aside == "" && a.Work.Phase == state.PhaseReview
	switch {
	case (e.Aside == "") != (a.Work.Unsaved != ""), e.Aside != "" && !isTurnDue(a, e.Aside), e.Read < 0:
		return nil, forged("the end of a turn that did not start so")
	case e.Verdict != nil && !reviews:
		return nil, forged("a verdict that nobody asked for")
	case e.Verdict != nil && (len(e.Verdict.Findings) > maxFindings || slices.ContainsFunc(e.Verdict.Findings, isMalformedFinding)):
		return nil, forged("findings that no reviewer could give")
	case e.Verdict != nil && len(e.Verdict.Criteria) > maxCriteria:
		return nil, forged("more criteria than a verdict has")
	case e.Reply != nil && (e.Aside != state.PhasePlan || len(e.Reply.Text) > 2*maxReplyBytes):
		return nil, forged("an answer that no planning turn could give")
	case e.Plea != nil && len(e.Plea.Needs) > maxNeeds:
		return nil, forged("more needs than a turn names")
	case len(e.Denials) > state.MaxDenials, slices.ContainsFunc(e.Denials, isMalformedDenial):
		return nil, forged("denials that no turn could have")
	case !mayHaveNoted(a.Work, e):
		return nil, forged("notes that no turn could have left")
	}
	return e, nil
}

func isMalformedFinding(f state.Finding) bool {
	isTaskAlready := f.ID != "" || f.Review != ""
	return isTaskAlready || f.Title == "" || strings.Contains(f.Title, "\n")
}

func isMalformedDenial(d state.Denial) bool {
	return slices.ContainsFunc([]string{d.What, d.Why, d.Setting}, func(part string) bool {
		return strings.Contains(part, "\n") || utf8.RuneCountInString(part) > state.MaxDenialRunes
	})
}

// vetSaving keeps the commit of a turn. Only its tree is ever used, so its message and its author do not matter.
func vetSaving(ctx context.Context, a *attempt, e state.TurnSaved) error {
	switch {
	case a.Work.Unsaved == "":
		return forged("a turn saved that was not taken")
	case len(e.Ignored) > maxIgnored:
		return forged("more ignored files than a turn names")
	case e.Commit == "" || e.Commit == a.Work.Head:
		return nil
	case a.Work.Phase == state.PhaseReview || !git.IsHash(e.Commit):
		return forged("%.80q as the commit of a %s turn", e.Commit, a.Work.Phase)
	}
	parents, err := a.Repo.Parents(e.Commit)
	if err != nil {
		return forged("the commit %.10s, which it did not send", e.Commit)
	}
	if !slices.Equal(parents, []string{a.Work.Head}) {
		return forged("the commit %.10s, which does not follow %.10s", e.Commit, a.Work.Head)
	}
	return a.Repo.Refs.Set(ctx, a.trees.refOf("turn", e.Commit), e.Commit)
}

// vetHidden judges hidden tests again, and seals them here if they hold. They will land, so they must be new test files and nothing else.
func vetHidden(ctx context.Context, a *attempt, e state.HiddenJudged, tests store.HiddenTests) (state.TaskEvent, error) {
	if !needsHiddenTests(a) {
		return nil, forged("hidden tests that nobody asked for")
	}
	if e.Fault != "" {
		return e, nil
	}
	j, err := newHiddenJudge(a)
	if err != nil {
		return nil, err
	}
	for name := range tests {
		isInGitFolder := slices.Contains(strings.Split(strings.ToLower(name), "/"), ".git")
		if !fs.ValidPath(name) || isInGitFolder || !j.isNewTestFile(name) {
			return nil, forged("a hidden test that is not a new test file")
		}
	}
	if err := a.detectProject(); err != nil {
		return nil, err
	}
	a.Rules.Baseline.Failing = a.Work.Failing
	e.Fault, err = j.sealIfRed(ctx, tests)
	return e, err
}
