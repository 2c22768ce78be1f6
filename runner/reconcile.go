package runner

import (
	"context"
	"errors"
	"reflect"
	"slices"
	"strings"

	"github.com/loop/loop/runner/internal/branch"
	"github.com/loop/loop/runner/internal/branch/history"
	"github.com/loop/loop/runner/internal/schedule"
	"github.com/loop/loop/runner/state"
	"github.com/loop/loop/specs"
)

// reconcile returns the events that bring a state in line with the user's
// document and with git. On what has landed, git is right and the journal is not.
func (s site) reconcile(ctx context.Context, st *state.Run, planned state.Planned, at tips) ([]state.Event, error) {
	landings := s.landings(at, st.Strays)
	resets := closing(st)
	found := []state.Event(nil)
	for i, n := range s.plan.Nodes {
		known := st.Task(n.ID)
		of := state.Of{Task: n.ID}
		l := landings.latest[n.ID]
		landed := s.hasLanded(n, landings, st)
		if n.Runs() && n.Role != "" && slices.ContainsFunc(n.Covers, func(id string) bool { return landings.latest[id].commit != "" }) {
			n.Ticked = false
			planned.Tasks[i].Ticked = false // the ticks are loop's own, and came with a merge
		}
		replaced := known != nil && l.commit != "" && known.Replaced == l.commit
		if replaced {
			n.Ticked = false
			planned.Tasks[i].Ticked = false
		} else if n.Role == "" && l.commit != "" && !l.merged && !landed {
			planned.Tasks[i].Displaces = l.Title
		}
		if landed && (known == nil || known.Commit != l.commit) {
			found = append(found, state.TaskLanded{
				Of: of, Commit: l.commit, Proof: l.Proof, ByExitStatus: l.ByExitStatus,
				Unseparated: l.Unseparated, Exceptions: l.Trailers["Exception"], Recovered: true, Test: l.Test(),
				With: slices.DeleteFunc(slices.Clone(l.Trailers["With"]), func(id string) bool { return landings.latest[id].commit != "" }),
			})
		}
		// Nobody can edit a finding that no document has. If its text differs, that was lost with a journal.
		if landed && n.Role == "" && !n.Open && n.Task.Kind != specs.Manual && (n.Task.Finding == "" || s.writesFindings()) {
			planned.Tasks[i].Stale = l.staleness(n.Task)
		}
		if landed || known == nil || n.Role != "" && known.Hash != n.Hash { // the last is another node now
			continue
		}
		if work := landings.work[n.ID]; work.Rework && work.commit == known.Work.Offered { // a run was killed just as that landed
			resets = append(resets, state.ReworkLanded{Of: of, Commit: work.commit})
		} else if reason, err := s.outdated(ctx, known, n.Node, at); err != nil {
			return nil, err
		} else if reason != "" {
			resets = append(resets, state.TaskReset{Of: of, Reason: reason})
		}
	}
	debts := landings.debts(func(id string) bool { return s.plan.Node(id) != nil && s.hasLanded(s.plan.Node(id), landings, st) })
	if len(debts)+len(st.Debts) > 0 {
		found = append(found, state.DebtsFound{Debts: debts})
	}
	seen, err := s.seeCheckout(ctx, at)
	return slices.Concat(resets, []state.Event{planned, seen}, found), err
}

// seeCheckout finds out how the user's checkout stands to the branch, and so whether a merge can be advised.
func (s site) seeCheckout(ctx context.Context, at tips) (state.CheckoutSeen, error) {
	var c state.Checkout
	var errDropped, errUncommitted error
	if at.start != at.head {
		c, errDropped = branch.FindDropped(ctx, s.repo, s.name, at.head, at.branch)
	}
	c.Merged = at.start == at.head
	if len(s.documents) > 0 {
		c.Uncommitted, errUncommitted = s.repo.Checkout.Uncommitted(ctx, s.documents...)
	}
	return state.CheckoutSeen{Checkout: c}, errors.Join(errDropped, errUncommitted)
}

// seeCheckoutAgain does so at the end of a run, since the user may have worked on meanwhile.
func (r *run) seeCheckoutAgain(ctx context.Context) error {
	at, err := r.commits(ctx)
	if err != nil {
		return err
	}
	seen, err := r.seeCheckout(ctx, at)
	if err != nil || reflect.DeepEqual(seen.Checkout, r.state.Checkout) {
		return err
	}
	return r.record(seen)
}

// amendments returns the findings and comments that the branch has and the journal lacks.
func (s site) amendments(st *state.Run, at tips) ([]state.Event, error) {
	if !s.writesFindings() {
		return s.landedFindings(st, at), nil
	}
	if st.Branch != "" || at.start == at.head {
		return nil, nil
	}
	src, err := s.repo.Read(at.start, s.document)
	findings, comments := specs.Amendments(src)
	var e state.AmendmentsFound
	for _, f := range findings {
		e.Findings = append(e.Findings, state.Finding(f))
	}
	for _, c := range comments {
		verdict, on, _ := strings.Cut(c.Verdict, " ")
		e.Comments = append(e.Comments, state.Comment{On: on, By: c.By, Approved: verdict == "approved", Text: c.Text, Time: c.Time})
	}
	if len(findings)+len(comments) == 0 {
		return nil, err
	}
	return []state.Event{e}, err
}

// writesFindings reports whether the branch has a task document that they can be written into.
func (s site) writesFindings() bool { return s.commitsDocument() && s.spec.Dialect == ownDialect }

// landedFindings goes by history, where no document on the branch can have them.
func (s site) landedFindings(st *state.Run, at tips) []state.Event {
	findings := slices.Clone(st.Findings)
	for _, l := range slices.Backward(s.landings(at, st.Strays).all) {
		if f, is := l.Finding(); is && !slices.ContainsFunc(findings, func(known state.Finding) bool { return known.ID == f.ID }) {
			findings = append(findings, f)
		}
	}
	if len(findings) == len(st.Findings) {
		return nil
	}
	return []state.Event{state.AmendmentsFound{Findings: findings, Comments: st.Comments}}
}

// closing returns the end of a run that was killed, and so could not record its own.
func closing(st *state.Run) []state.Event {
	if st.Outcome != "" || st.Started.IsZero() {
		return nil
	}
	return []state.Event{state.RunEnded{Outcome: state.Interrupted, At: st.Last}}
}

// hasLanded reports whether git has a node's landing. That of a checkpoint holds only
// while all that it covers is done, and nothing of that has landed after it.
func (s site) hasLanded(n *schedule.Node, past pastLandings, st *state.Run) bool {
	l := past.latest[n.ID]
	if known := st.Task(n.ID); known != nil && known.Replaced == l.commit {
		return false
	}
	if n.Role == "" {
		task := n.Task
		task.Boxed = task.Boxed && s.commitsDocument() // Otherwise no merge has ticked its box.
		return l.holdsFor(task) || s.document == "" && l.commit != ""
	}
	if n.Role == state.RoleDebt && len(past.debts(func(string) bool { return true })) > 0 {
		return false
	}
	return l.commit != "" && l.Hash == n.Hash && !slices.ContainsFunc(n.Covers, func(id string) bool {
		covered := s.plan.Node(id)
		known := st.Task(id)
		done := covered.Role != "" || covered.Ticked || s.hasLanded(covered, past, st) || known != nil && known.Done() && known.Status != state.Landed
		work, worked := past.work[id]
		return !done || worked && work.age < l.age
	})
}

// outdated says why what the journal has of a task that has not landed no longer counts, or returns "".
func (s site) outdated(ctx context.Context, known *state.Task, now state.Node, at tips) (string, error) {
	switch {
	case known.Status != state.Landed && known.Work.Phase == "" && known.Awaiting != state.AwaitingApproval:
		return "", nil
	case known.Hash != now.Hash:
		return "its text has changed", nil
	case known.Awaiting == state.AwaitingApproval && slices.Equal(known.DependsOn, now.DependsOn):
		return "", nil
	case known.Awaiting == state.AwaitingApproval, now.Role != "" && (known.Status == state.Landed || !slices.Equal(known.Covers, now.Covers)):
		return "what it follows has changed", nil
	case known.Status == state.Landed:
		return "its landing is no longer on " + s.name.Branch() + ", or its box was opened again", nil
	}
	if kept, err := s.repo.Refs.List(ctx, s.name.EverKeptBy(known.ID)...); err != nil {
		return "", err
	} else if len(kept) == 0 && known.Work.Head != known.Work.Base {
		return "its saved work has been removed", nil
	}
	if rooted, err := s.repo.History.Contains(ctx, at.start, known.Work.Base); rooted || err != nil {
		return "", err
	}
	return "the commit that it began on is no longer on " + s.name.Branch(), nil
}

// A pastLanding is the latest task commit with some id. The zero one is none.
type pastLanding struct {
	history.Landing
	commit string
	merged bool // into the user's own history
	age    int  // how many landings came after it
}

// pastLandings is what history has of each node.
type pastLandings struct {
	latest map[string]pastLanding // that settles it
	work   map[string]pastLanding // the latest that is more than a person's word
	all    []pastLanding          // newest first
}

// holdsFor reports whether the landing is that of the task which has its id now.
func (l pastLanding) holdsFor(t specs.Task) bool {
	switch {
	case l.commit == "" || t.Done:
		return l.commit != ""
	case l.merged && t.Boxed: // the tick came with the merge, so the user has taken it back
		return false
	}
	return l.resembles(t)
}

// landings reads the spec's landings from history.
func (s site) landings(at tips, strays []string) pastLandings {
	found := pastLandings{latest: map[string]pastLanding{}, work: map[string]pastLanding{}}
	for _, tip := range slices.Compact([]string{at.start, at.head}) {
		for age, merge := range at.merges[tip] {
			if l, ours := s.name.Landing(merge.Message); ours && !slices.Contains(strays, merge.Commit) {
				found.note(pastLanding{l, merge.Commit, tip == at.head, age}, tip == at.start)
			}
		}
	}
	return found
}

// note takes the landings newest first: those where work goes on from, and then those of the user's own history.
func (p *pastLandings) note(l pastLanding, fromStart bool) {
	if fromStart {
		p.all = append(p.all, l)
	}
	if _, seen := p.work[l.Task]; !seen && fromStart && l.Proof != state.Attested {
		p.work[l.Task] = l
	}
	if latest, seen := p.latest[l.Task]; !seen && fromStart && !l.Rework {
		p.latest[l.Task] = l
	} else if latest.commit == l.commit {
		latest.merged = true
		p.latest[l.Task] = latest
	}
}
