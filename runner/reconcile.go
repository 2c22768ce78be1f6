package runner

import (
	"context"
	"fmt"
	"slices"

	"github.com/loop/loop/runner/internal/history"
	"github.com/loop/loop/runner/state"
	"github.com/loop/loop/specs"
)

// reconcile returns the events that bring a state in line with the user's
// document and with git. On what has landed, git is right and the journal is not.
func (s site) reconcile(ctx context.Context, st *state.Run, at tips) ([]state.Event, error) {
	landings, err := s.landings(ctx, at)
	if err != nil {
		return nil, err
	}
	plan := state.Planned{Spec: s.spec.Name, Document: s.document, Branch: s.name.Branch()}
	resets, found := closing(st), []state.Event(nil)
	for _, t := range s.spec.Tasks {
		node := s.node(t)
		known, of, l := st.Task(t.ID), state.Of{Task: t.ID}, landings[t.ID]
		landed := l.holdsFor(t) || s.document == "" && l.commit != ""
		if l.commit != "" && !l.merged && !landed {
			node.Displaces = l.Title
		}
		plan.Tasks = append(plan.Tasks, node)

		if landed && (known == nil || known.Commit != l.commit) {
			found = append(found, state.TaskLanded{Of: of, Commit: l.commit, Proof: l.Proof, ByExitStatus: l.ByExitStatus, Recovered: true})
		}
		if landed && !t.Done && !node.Open && l.Hash != node.Hash {
			found = append(found, state.Noted{Text: "the text of task " + t.ID + " has changed since it landed; add a task for whatever is new in it"})
		}
		if landed || known == nil {
			continue
		}
		if reason, err := s.outdated(ctx, known, node, at); err != nil {
			return nil, err
		} else if reason != "" {
			resets = append(resets, state.TaskReset{Of: of, Reason: reason})
		}
	}
	var uncommitted []string
	if len(s.documents) > 0 {
		uncommitted, err = s.repo.Uncommitted(ctx, s.documents...)
	}
	seen := state.CheckoutSeen{Checkout: state.Checkout{Merged: at.start == at.head, Uncommitted: uncommitted}}
	return slices.Concat(resets, []state.Event{plan, seen}, found), err
}

// closing returns the end of a run that was killed, and so could not record its own.
func closing(st *state.Run) []state.Event {
	if st.Outcome != "" || st.Started.IsZero() {
		return nil
	}
	return []state.Event{state.RunEnded{Outcome: state.Interrupted, At: st.Last}}
}

func (s site) node(t specs.Task) state.Node {
	return state.Node{
		ID: t.ID, Title: t.Title, Group: t.Group, Kind: string(t.Kind), DependsOn: t.DependsOn(), Ticked: t.Done,
		Hash: history.Hash(t), Parent: t.Parent, Open: s.document == "" && t.Parent == "",
	}
}

// outdated says why what the journal has of a task that has not landed no longer counts, or returns "".
func (s site) outdated(ctx context.Context, known *state.Task, now state.Node, at tips) (string, error) {
	switch {
	case known.Status != state.Landed && known.Work.Phase == "":
		return "", nil
	case known.Hash != now.Hash:
		return "its text has changed", nil
	case known.Status == state.Landed:
		return "its landing is no longer on " + s.name.Branch() + ", or its box was opened again", nil
	}
	if rooted, err := s.repo.Contains(ctx, at.start, known.Work.Base); rooted || err != nil {
		return "", err
	}
	return "the commit that it began on is no longer on " + s.name.Branch(), nil
}

// A pastLanding is the latest task commit with some id. The zero one is none.
type pastLanding struct {
	history.Landing
	commit string
	merged bool // into the user's own history
}

// holdsFor reports whether the landing is that of the task which has its id now.
func (l pastLanding) holdsFor(t specs.Task) bool {
	switch {
	case l.commit == "" || t.Done:
		return l.commit != ""
	case l.merged && t.Boxed: // the tick came with the merge, so the user has taken it back
		return false
	}
	return l.Titled(t)
}

// landings reads the spec's task commits from history.
func (s site) landings(ctx context.Context, at tips) (map[string]pastLanding, error) {
	found := map[string]pastLanding{}
	for _, tip := range slices.Compact([]string{at.start, at.head}) {
		if tip == "" {
			continue
		}
		merges, err := s.repo.Merges(ctx, tip, s.name.Marker())
		if err != nil {
			return nil, fmt.Errorf("cannot read the history of %s: %w", s.name.Branch(), err)
		}
		for _, merge := range merges {
			l, ours := s.name.Landing(merge.Message)
			if latest, seen := found[l.Task]; ours && (!seen && tip == at.start || latest.commit == merge.Commit) {
				found[l.Task] = pastLanding{l, merge.Commit, tip == at.head}
			}
		}
	}
	return found, nil
}
