package attempt

import (
	"errors"
	"io"
	"strings"
	"testing"
	"time"

	"github.com/loop/loop/runner/internal/proof"
	"github.com/loop/loop/runner/internal/store"
	"github.com/loop/loop/runner/internal/sys/git"
	"github.com/loop/loop/runner/internal/sys/git/gittest"
	"github.com/loop/loop/runner/internal/sys/pool"
	"github.com/loop/loop/runner/internal/toolchain"
	"github.com/loop/loop/runner/state"
	"github.com/loop/loop/specs"
)

func TestWhatAWorkerClaimsIsVetted(t *testing.T) {
	dir := gittest.New(t, gittest.Files{"tasks.md": "", "tests/old.sh": ""})
	repo, err := git.Open(t.Context(), dir)
	check(t, err)
	base := gittest.Sh(t, dir, "git rev-parse HEAD")
	child := gittest.Sh(t, dir, "git commit-tree -m turn -p HEAD HEAD^{tree}")
	orphan := gittest.Sh(t, dir, "git commit-tree -m turn HEAD^{tree}")
	scratch := t.TempDir()
	w := Env{
		Repo: repo, Judges: &pool.Pool{Repo: repo, Folder: scratch, Name: "judge", Limit: time.Minute},
		Log: func(store.LogName) io.Writer { return io.Discard }, TaskFiles: store.TaskFiles(scratch),
	}
	input := func(work state.Work) Input {
		work.Base, work.Head = base, base
		rules := proof.Rules{Document: "tasks.md", Given: toolchain.Given{Suite: []string{"test ! -f tests/new.sh || sh tests/new.sh"}}, Hidden: true}
		return Input{Spec: "s", Task: specs.Task{ID: "1", Kind: specs.Code}, Work: work, Rules: rules, Attempts: 2, ByPerson: true}
	}
	of := state.Of{Task: "1"}
	due, unsaved := state.Work{Phase: state.PhaseRed, Step: state.StepTurn}, state.Work{Phase: state.PhaseRed, Step: state.StepTurn, Unsaved: "there"}
	judged, raised := state.Work{Phase: state.PhaseGreen, Step: state.StepJudge}, state.Work{Phase: state.PhaseGreen, Step: state.StepReview}
	red := state.Work{Phase: state.PhaseGreen, Step: state.StepTurn, Red: state.Red{Commit: base}}
	review := state.Work{Phase: state.PhaseReview, Step: state.StepTurn, Unsaved: "there"}
	sealing := func(name string) Claim {
		return Claim{Event: state.HiddenJudged{Of: of}, Hidden: store.HiddenTests{name: []byte("false")}}
	}

	for name, c := range map[string]struct {
		work  state.Work
		claim Claim
		want  error
	}{
		"a turn":                 {due, Claim{Event: state.TurnStarted{Of: of, Worktree: "there"}}, nil},
		"its end":                {unsaved, Claim{Event: state.TurnEnded{Of: of}, InTurn: true}, nil},
		"its denials":            {unsaved, Claim{Event: state.TurnEnded{Of: of, Denials: []state.Denial{{What: "git push"}}}, InTurn: true}, nil},
		"a denial of two lines":  {unsaved, Claim{Event: state.TurnEnded{Of: of, Denials: []state.Denial{{What: "a\nb"}}}, InTurn: true}, ErrForged},
		"denials without end":    {unsaved, Claim{Event: state.TurnEnded{Of: of, Denials: make([]state.Denial, 21)}, InTurn: true}, ErrForged},
		"its commit":             {unsaved, Claim{Event: state.TurnSaved{Of: of, Commit: child}}, nil},
		"a refusal":              {judged, Claim{Event: state.WorkRefused{Of: of}}, nil},
		"red":                    {judged, Claim{Event: state.RedSeen{Of: of, Red: state.Red{Commit: child}}}, ErrUnproven},
		"green":                  {judged, Claim{Event: state.GreenSeen{Of: of, Green: state.Green{Commit: child}}}, ErrUnproven},
		"no need of red":         {judged, Claim{Event: state.RedWaived{Of: of}}, ErrUnproven},
		"an approval":            {raised, Claim{Event: state.ExceptionsDecided{Of: of, By: "alice"}}, ErrUnproven},
		"a verification":         {judged, Claim{Event: state.PlanVerified{Of: of}}, ErrUnproven},
		"a landing":              {judged, Claim{Event: state.TaskLanded{Of: of, Commit: child}}, ErrForged},
		"a person's word":        {judged, Claim{Event: state.TaskAttested{Of: of}}, ErrForged},
		"a flaky test":           {judged, Claim{Event: state.FlakySeen{Of: of, Tests: []string{"any"}}}, ErrForged},
		"consent":                {due, Claim{Event: state.CommandsAgreed{Commands: []string{"any"}}}, ErrForged},
		"another task's turn":    {due, Claim{Event: state.TurnStarted{Of: state.Of{Task: "2"}, Worktree: "there"}}, ErrForged},
		"a turn before judging":  {judged, Claim{Event: state.TurnStarted{Of: of, Worktree: "there"}}, ErrForged},
		"a person's review":      {raised, Claim{Event: state.TurnStarted{Of: of, Aside: state.PhaseReview}}, ErrForged},
		"a verdict without one":  {raised, Claim{Event: state.TurnEnded{Of: of, Aside: state.PhaseReview, Verdict: &state.Verdict{}}}, ErrForged},
		"a verdict on its own":   {unsaved, Claim{Event: state.TurnEnded{Of: of, Verdict: &state.Verdict{}}, InTurn: true}, ErrForged},
		"a finding with an id":   {review, Claim{Event: state.TurnEnded{Of: of, Verdict: &state.Verdict{Findings: []state.Finding{{ID: "1", Title: "x"}}}}, InTurn: true}, ErrForged},
		"fewer than no messages": {unsaved, Claim{Event: state.TurnEnded{Of: of, Read: -1}, InTurn: true}, ErrForged},
		"green of no saved turn": {unsaved, Claim{Event: state.GreenSeen{Of: of}}, ErrForged},
		"a commit of no turn":    {judged, Claim{Event: state.TurnSaved{Of: of, Commit: child}}, ErrForged},
		"a commit from nowhere":  {unsaved, Claim{Event: state.TurnSaved{Of: of, Commit: orphan}}, ErrForged},
		"a commit not sent":      {unsaved, Claim{Event: state.TurnSaved{Of: of, Commit: strings.Repeat("1", 40)}}, ErrForged},
		"a name for a commit":    {unsaved, Claim{Event: state.TurnSaved{Of: of, Commit: "--all"}}, ErrForged},
		"a reviewer's edits":     {review, Claim{Event: state.TurnSaved{Of: of, Commit: child}}, ErrForged},
		"hidden tests too soon":  {due, sealing("tests/new.sh"), ErrForged},
		"code as a hidden test":  {red, sealing("main.go"), ErrForged},
		"an old test as one":     {red, sealing("tests/old.sh"), ErrForged},
		"one from outside":       {red, sealing("tests/../../tests/new.sh"), ErrForged},
	} {
		if _, err := w.Vet(t.Context(), input(c.work), c.claim); !errors.Is(err, c.want) {
			t.Errorf("%s: got %v, want %v", name, err, c.want)
		}
	}

	for _, c := range []struct {
		test string
		kept bool
	}{{"true", false}, {"false", true}} {
		e, err := w.Vet(t.Context(), input(red), Claim{Event: state.HiddenJudged{Of: of}, Hidden: store.HiddenTests{"tests/new.sh": []byte(c.test)}})
		check(t, err)
		if sealed := store.UnsealHidden(w.Sealed("1")); (e.(state.HiddenJudged).Fault == "") != c.kept || (len(sealed) > 0) != c.kept {
			t.Errorf("the hidden test %q gave %+v, and sealed %q", c.test, e, sealed)
		}
	}
}
