// Package outlook reads a run's state as every live view does: who is needed, what each task is doing, and how long is left.
//
// It knows no screen and no page, and changes nothing.
package outlook

import (
	"cmp"
	"slices"
	"strings"

	"github.com/loop/loop/runner/state"
	"github.com/loop/loop/ui/internal/say"
)

// An Outlook holds until its run's state changes.
type Outlook struct {
	Run     *state.Run
	Live    bool
	Held    map[string]*state.Task // see [state.Run.Holders]
	Needy   []*state.Task
	Running int

	holding map[*state.Task]bool // the tasks that hold others up, cancelled ones too
}

// Of returns the outlook of a run, at which a process is at work if it is live.
func Of(run *state.Run, live bool) Outlook {
	o := Outlook{Run: run, Live: live, Held: run.Holders(), holding: map[*state.Task]bool{}}
	for _, cause := range o.Held {
		o.holding[cause] = true
	}
	for _, t := range run.Nodes {
		if o.NeedsYou(t) {
			o.Needy = append(o.Needy, t)
		}
		if t.Status == state.Running {
			o.Running++
		}
	}
	return o
}

// NeedsYou reports whether only a person can get a task, or those behind it, going.
func (o Outlook) NeedsYou(t *state.Task) bool {
	return !o.waitsItOut(t) && (t.Status == state.Waiting || t.Status == state.Blocked || o.holding[t])
}

// waitsItOut reports whether a task will go on by itself.
func (o Outlook) waitsItOut(t *state.Task) bool { return o.Live && t.Awaiting == state.AwaitingAgent }

// LeftOut reports whether a live run was told to work only on other tasks.
func (o Outlook) LeftOut(t *state.Task) bool {
	asked := func(id string) bool { return slices.Contains(o.Run.Only, id) }
	if !o.Live || len(o.Run.Only) == 0 || asked(t.ID) || slices.ContainsFunc(o.Run.Findings, func(f state.Finding) bool { return f.ID == t.ID && asked(f.Review) }) {
		return false
	}
	parent := o.Run.Task(t.Parent)
	return parent == nil || o.LeftOut(parent)
}

// Ended returns how many of the document's tasks have.
func (o Outlook) Ended() (n int) {
	for _, t := range o.Run.Tasks {
		if t.Finished() {
			n++
		}
	}
	return n
}

// Condition says how the run as a whole stands.
func (o Outlook) Condition() Words {
	switch run := o.Run; {
	case run.Paused:
		return Alert.of("paused")
	case o.Live && run.Outcome == "" && o.Running > 0:
		return Busy.of("running")
	case o.Live && run.Outcome == "" && run.Rebuilding:
		return Busy.of("building the branch from nothing")
	case run.RebuildFailure() != "":
		return Alert.of("the branch fails when built from nothing")
	case slices.ContainsFunc(run.Nodes, o.waitsItOut):
		return Busy.of("waiting for its agent")
	case o.Live && run.Outcome == "" && len(o.Needy)+len(o.Held) > 0:
		return Alert.of("waiting for you")
	case o.Live && run.Outcome == "":
		return Busy.of("starting")
	case run.Outcome == state.Finished:
		return Good.of("finished")
	case run.Started.IsZero():
		return Faint.of("not started")
	}
	return Alert.of("stopped")
}

// Reason is a task's, without the name of its sub-state.
func Reason(t *state.Task) string { return strings.TrimPrefix(t.Reason, string(t.Awaiting)+": ") }

// Text returns what a task asks for, given what its document says of it, if anything.
func (o Outlook) Text(t *state.Task, written string) string {
	var finding string
	if i := slices.IndexFunc(o.Run.Findings, func(f state.Finding) bool { return f.ID == t.ID }); i >= 0 {
		finding = o.Run.Findings[i].Title + "\n\n" + o.Run.Findings[i].Detail
	}
	return cmp.Or(t.Text, written, finding, t.Title)
}

// SubTasks returns the ids of a task's.
func SubTasks(run *state.Run, t *state.Task) []string {
	return slices.DeleteFunc(slices.Clone(t.DependsOn), func(id string) bool { return run.Task(id) == nil || run.Task(id).Parent != t.ID })
}

// Facts lists a task's kind, settings and spending.
func Facts(t *state.Task) []string {
	facts := []string{"kind " + cmp.Or(string(t.Role), t.Kind)}
	for _, fact := range [][2]string{{"sub-task of ", t.Parent}, {"model ", t.Model}, {"effort ", t.Effort}} {
		if fact[1] != "" {
			facts = append(facts, fact[0]+fact[1])
		}
	}
	if t.Usage != (state.Usage{}) {
		facts = append(facts, say.Usage(t.Usage))
	}
	return facts
}

// Denials returns what a task's agents were denied, each with how to allow it.
func Denials(t *state.Task) []Words {
	var lines []Words
	for _, d := range t.Denials {
		what, remedy := say.Denial(d)
		lines = append(lines, Alert.of("%s\n  %s", what, remedy))
	}
	return lines
}

// Rows returns the results of the testing plan, if it was that node which ran it.
func (o Outlook) Rows(t *state.Task) (rows []Words) {
	if v := o.Run.Verification; t.Role.Traits().VerifiesPlan || v.By == t.ID {
		for _, r := range v.Rows {
			tone := map[state.Result]Tone{state.ResultPassed: Good, state.ResultFailed: Bad, state.ResultWaiting: Alert}[r.Result]
			rows = append(rows, tone.of("%s %s: %s", r.ID, r.Result, r.Summary))
		}
	}
	return rows
}

// Change returns the commits between which a task's work is, or none.
func Change(t *state.Task) (from, to string) {
	switch w := t.Work; {
	case say.SavedWork(t) != "" && t.Status != state.Landed && len(w.Parents) > 1:
		return w.Parents[1], w.Head
	case say.SavedWork(t) != "" && t.Status != state.Landed:
		return w.Base, w.Head
	case t.Commit != "":
		return t.Commit + "^", t.Commit
	}
	return "", ""
}
