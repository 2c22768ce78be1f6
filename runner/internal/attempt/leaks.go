package attempt

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/loop/loop/runner/internal/store"
	"github.com/loop/loop/runner/internal/sys/git"
	"github.com/loop/loop/runner/internal/sys/leak"
	"github.com/loop/loop/runner/state"
)

// refuseLeaks sends back work that has a secret in it, before any test runs, and reports whether it has done so.
func (a *attempt) refuseLeaks(ctx context.Context) (refused bool, err error) {
	ground := a.Work.Ground()
	for _, parent := range a.Work.Parents {
		leaks, err := leak.Since(ctx, a.Repo, ground, parent)
		if err != nil {
			return false, err
		}
		if len(leaks) > 0 {
			return true, a.startOver(leaks)
		}
	}
	changes, err := a.Repo.Changes(ground, a.Work.Head)
	if err != nil {
		return false, err
	}
	leaks, err := leak.InChanges(ctx, a.Repo, ground, slices.DeleteFunc(changes, a.notTheAgents))
	if len(leaks) == 0 || err != nil {
		return false, err
	}
	return true, a.refuse(leaks.Refusal())
}

// startOver is for a secret in a commit that would land beneath the work, such as the frozen tests. No later turn
// could take it out of that. It happens where the secret was not known when that commit was judged.
func (a *attempt) startOver(leaks leak.Leaks) error {
	lesson := *leaks.Refusal()
	fmt.Fprintf(a.log, "refused: %s\n", lesson.Reason)
	lesson.Detail += fmt.Sprintf("\n\nThe worktree now has none of your work, which is in commit %.12s.", a.Work.Head)
	w := a.Work
	switch {
	case w.Red.Commit == "":
		phase, _ := a.Opening()
		return a.record(state.WorkRebased{Of: a.of, Base: w.Ground(), Head: w.Ground(), Failing: w.Failing, Phase: phase, Step: state.StepTurn, Lesson: lesson})
	case w.Reopened, w.Red.Owed: // Beginning again would only lead back here.
		a.stop = Output{Outcome: Blocked, Reason: lesson.Reason}
		return nil
	}
	return a.record(state.TestsReopened{Of: a.of, Base: w.Ground(), Lesson: lesson, Former: w.Head})
}

// concealed returns what a turn has left, with placeholders for the secrets that it wrote. So
// none is ever in a commit, even one that only keeps the turn or takes it to another machine.
func (a *attempt) concealed(ctx context.Context, work git.Work) (_ git.Work, err error) {
	given := cmp.Or(a.handed, a.Work.Head)
	work.Tree, err = leak.Conceal(ctx, a.Repo, given, work.Tree)
	if err == nil && work.Move != "" {
		work.Left, err = leak.Conceal(ctx, a.Repo, given, work.Left)
	}
	return work, err
}

// leakInHidden says why hidden tests will not do if they have a secret, or returns "". It names none of their files.
func leakInHidden(ctx context.Context, tests store.HiddenTests) string {
	if leaks := leak.InFiles(ctx, tests); len(leaks) > 0 {
		return leaks.Refusal().Reason
	}
	return ""
}
