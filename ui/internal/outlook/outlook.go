// Package outlook has what all live views share. An [Outlook] reads a run's state: who is needed, what each
// task is doing, and how long is left. A [Feed] follows a run for many readers, and decides who may send to it.
//
// It knows no screen, page or protocol.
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
	Run        *state.Run
	Live       bool
	Held       map[string]*state.Task // This is the result of [state.Run.Holders].
	NeedingYou []*state.Task          // These tasks need a person.
	Running    int

	holding map[*state.Task]bool // These tasks hold others up. Some may be cancelled.
}

// Of returns the outlook of a run. A run is live while a process is working on it.
func Of(run *state.Run, live bool) Outlook {
	o := Outlook{Run: run, Live: live, Held: run.Holders(), holding: map[*state.Task]bool{}}
	for _, cause := range o.Held {
		o.holding[cause] = true
	}
	for _, t := range run.Nodes {
		if o.NeedsYou(t) {
			o.NeedingYou = append(o.NeedingYou, t)
		}
		if t.Status == state.Running {
			o.Running++
		}
	}
	return o
}

// NeedsYou reports whether only a person can get a task, or those behind it, going.
func (o Outlook) NeedsYou(t *state.Task) bool {
	if o.resumesByItself(t) {
		return false
	}
	return t.Status == state.Waiting || t.Status == state.Blocked || o.holding[t]
}

// resumesByItself reports whether a task will go on by itself.
func (o Outlook) resumesByItself(t *state.Task) bool {
	return o.Live && t.Awaiting == state.AwaitingAgent
}

// LeftOut reports whether a live run was told to work only on other tasks.
func (o Outlook) LeftOut(t *state.Task) bool {
	asked := func(id string) bool { return slices.Contains(o.Run.Only, id) }
	if !o.Live || len(o.Run.Only) == 0 || asked(t.ID) {
		return false
	}
	if slices.ContainsFunc(o.Run.Findings, func(f state.Finding) bool { return f.ID == t.ID && asked(f.Review) }) {
		return false
	}
	parent := o.Run.Task(t.Parent)
	return parent == nil || o.LeftOut(parent)
}

// Ended returns how many of the document's tasks have ended.
func (o Outlook) Ended() (n int) {
	for _, t := range o.Run.Tasks {
		if t.Finished() {
			n++
		}
	}
	return n
}

// Condition says how the run as a whole stands.
func (o Outlook) Condition() Phrase {
	run := o.Run
	active := o.Live && run.Outcome == ""
	switch {
	case run.Paused:
		return Alert.of("paused")
	case active && o.Running > 0:
		return Busy.of("running")
	case active && run.Rebuilding:
		return Busy.of("building the branch from nothing")
	case run.RebuildFailure() != "":
		return Alert.of("the branch fails when built from nothing")
	case slices.ContainsFunc(run.Nodes, o.resumesByItself):
		return Busy.of("waiting for its agent")
	case active && len(o.NeedingYou)+len(o.Held) > 0:
		return Alert.of("waiting for you")
	case active:
		return Busy.of("starting")
	case run.Outcome == state.Finished:
		return Good.of("finished")
	case run.Started.IsZero():
		return Faint.of("not started")
	}
	return Alert.of("stopped")
}

// Reason returns a task's reason without the name of its sub-state.
func Reason(t *state.Task) string { return strings.TrimPrefix(t.Reason, string(t.Awaiting)+": ") }

// Text returns what a task asks for, given what its document says of it, if anything.
func (o Outlook) Text(t *state.Task, written string) string {
	var finding string
	if i := slices.IndexFunc(o.Run.Findings, func(f state.Finding) bool { return f.ID == t.ID }); i >= 0 {
		finding = o.Run.Findings[i].Title + "\n\n" + o.Run.Findings[i].Detail
	}
	return cmp.Or(t.Text, written, finding, t.Title)
}

// SubTasks returns the ids of a task's sub-tasks.
func SubTasks(run *state.Run, t *state.Task) []string {
	return slices.DeleteFunc(slices.Clone(t.DependsOn), func(id string) bool { return run.Task(id) == nil || run.Task(id).Parent != t.ID })
}

// Facts lists a task's kind, settings and spending.
func Facts(t *state.Task) []string {
	facts := []string{"kind " + cmp.Or(string(t.Role), t.Kind)}
	add := func(label, value string) {
		if value != "" {
			facts = append(facts, label+value)
		}
	}
	add("sub-task of ", t.Parent)
	add("model ", t.Model)
	add("effort ", t.Effort)
	if t.Usage != (state.Usage{}) {
		facts = append(facts, say.Usage(t.Usage))
	}
	return facts
}

// Denials returns what a task's agents were denied, each with how to allow it.
func Denials(t *state.Task) []Phrase {
	var lines []Phrase
	for _, d := range t.Denials {
		what, remedy := say.Denial(d)
		lines = append(lines, Alert.of("%s\n  %s", what, remedy))
	}
	return lines
}

// Deferrals returns a line for each time that a task was started too soon.
func Deferrals(t *state.Task) []Phrase {
	var lines []Phrase
	for _, d := range t.Deferrals {
		lines = append(lines, Alert.of("%s", say.Deferral(d)))
	}
	return lines
}

// Notes returns the lines that a task's agents have left for later tasks.
func Notes(t *state.Task) string { return say.Sanitize(strings.Join(t.Work.Notes, "\n")) }

var resultTones = map[state.Result]Tone{state.ResultPassed: Good, state.ResultFailed: Bad, state.ResultWaiting: Alert}

// Rows returns the results of the testing plan, if the node ran it.
func (o Outlook) Rows(t *state.Task) (rows []Phrase) {
	if v := o.Run.Verification; t.Role.Traits().VerifiesPlan || v.By == t.ID {
		for _, r := range v.Rows {
			rows = append(rows, resultTones[r.Result].of("%s %s: %s", r.ID, r.Result, r.Summary))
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
