package attempt

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/loop/loop/runner/internal/agent"
	"github.com/loop/loop/runner/internal/schedule"
	"github.com/loop/loop/runner/internal/store"
	"github.com/loop/loop/runner/internal/sys/secrets"
	"github.com/loop/loop/runner/state"
)

// planningStep takes the one turn of the planning node. Whatever that leaves is its answer, and the scheduler checks it.
var planningStep = step{
	isDue: func(a *attempt) bool { return a.Work.Phase == state.PhasePlan },
	run: func(ctx context.Context, a *attempt) error {
		if a.Work.Reply != nil {
			a.out = Output{Outcome: schedule.Answered}
			return nil
		}
		a.heading("planning")
		return takeAside(ctx, a, aside{
			phase: state.PhasePlan, commit: a.Work.Base, mayFail: true,
			ask: func(_ context.Context, p prompter) (ask, error) { return askOrder(a.Listing, p.place(store.Plan)), nil },
			conclude: func(t agent.Turn, fault string, ended *state.TurnEnded) {
				ended.Reply = readReply(ctx, t, fault)
			},
		})
	},
}

// maxReplyBytes is several times what the answer for the most tasks that a turn is asked about takes.
const maxReplyBytes = 1 << 20

func readReply(ctx context.Context, t agent.Turn, fault string) *state.Reply {
	if fault != "" {
		fault = "the agent " + fault
	}
	name := filepath.Join(t.Private, store.Plan)
	info, err := os.Lstat(name)
	if err != nil {
		return &state.Reply{Fault: fault}
	}
	if !info.Mode().IsRegular() || info.Size() > maxReplyBytes {
		return &state.Reply{Fault: "the answer is not a plain file of at most 1 MB"}
	}
	src, err := os.ReadFile(name)
	if err != nil {
		return &state.Reply{Fault: "the answer cannot be read"}
	}
	return &state.Reply{Text: secrets.MaskOf(ctx).Text(string(src)), Fault: fault}
}

// aboutPlanning is the brief of a planning turn.
func (p prompter) aboutPlanning() string {
	text := fmt.Sprintf("You are planning the work in %s, in a git worktree of the project. No task is to be built now. ", p.in.Rules.Document)
	if companions := p.in.Companions; len(companions) > 0 {
		text += fmt.Sprintf("With that document belong %s.", strings.Join(companions[:min(len(companions), maxListedFiles)], ", "))
	}
	return strings.TrimSpace(text) + "\n"
}
