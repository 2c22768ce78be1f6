package runner

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/loop/loop/runner/internal/schedule"
	"github.com/loop/loop/runner/internal/sys/secrets"
	"github.com/loop/loop/runner/state"
)

// An Alert is something that a person who is away would want to hear of.
type Alert struct {
	Event string `json:"event"` // "question", "waiting", "blocked" or "end"; more may be added
	Spec  string `json:"spec"`
	Task  string `json:"task"`
	Title string `json:"title"`
	Text  string `json:"text"`
	// Outcome is set at the end, which is also when a run that lingers has come to rest.
	Outcome state.Outcome `json:"outcome"`
}

// An alerter says when a run needs a person, and when it has ended.
type alerter struct {
	tasks   *schedule.Tasks
	mask    secrets.Mask
	spec    string
	onAlert func(Alert)

	// notifier is nil until the run has started. Whoever starts it sees all before that.
	notifier *notifier
	// isIdle says that nothing can go on without a person.
	isIdle bool
}

func (a *alerter) start(ctx context.Context, command, dir string) {
	a.notifier = startNotifier(ctx, command, dir)
}

// onEvent tells of a task that has come to need a person. One that waits for an agent does not, and the end tells of budgets.
func (a *alerter) onEvent(event state.Event) {
	switch e := event.(type) {
	case state.TaskBlocked:
		a.sendOfTask("blocked", e.Task, e.Reason)
	case state.TaskWaiting:
		switch e.Awaiting {
		case state.AwaitingAnswer:
			a.sendOfTask("question", e.Task, e.Reason)
		case state.AwaitingApproval, "":
			a.sendOfTask("waiting", e.Task, e.Reason)
		}
	}
}

// setIdle tells of the end if a run that lingers has come to rest.
func (a *alerter) setIdle(isIdle bool) {
	if isIdle && !a.isIdle && a.tasks.Linger {
		a.sendEnd(a.tasks.Outcome(), nil)
	}
	a.isIdle = isIdle
}

// stop tells of the end, and waits for the notify command. It returns a note if that has failed.
func (a *alerter) stop(outcome state.Outcome, err error) []state.Event {
	if a.notifier == nil {
		return nil
	}
	patience := 2 * notifyLimit
	hasToldEnd := a.tasks.Linger && a.isIdle && err == nil
	if outcome == state.Interrupted {
		patience = time.Second
	} else if !hasToldEnd {
		a.sendEnd(outcome, err)
	}
	errNotify := a.notifier.close(patience)
	a.notifier = nil
	if errNotify != nil {
		return []state.Event{state.Noted{Text: errNotify.Error()}}
	}
	return nil
}

func (a *alerter) sendOfTask(event, task, text string) {
	a.send(Alert{Event: event, Task: task, Title: a.tasks.State.Task(task).Title, Text: text})
}

func (a *alerter) sendEnd(outcome state.Outcome, err error) {
	fold := a.tasks.State
	text := fmt.Sprintf("%d of %d tasks landed", fold.Count(state.Landed), len(fold.Tasks))
	if failure := fold.RebuildFailure(); failure != "" {
		text += "; built from nothing, the branch fails: " + failure
	}
	held := slices.IndexFunc(fold.Nodes, func(t *state.Task) bool { return t.Status == state.Blocked || t.Status == state.Waiting })
	if err != nil {
		text += "; " + a.mask.Text(err.Error())
	} else if held >= 0 {
		t := fold.Nodes[held]
		text += "; " + a.mask.Text(fmt.Sprintf("%s is %s: %s", t.Name(), t.Status, t.Reason))
	}
	a.send(Alert{Event: "end", Text: text, Outcome: outcome})
}

func (a *alerter) send(alert Alert) {
	if a.notifier == nil {
		return
	}
	alert.Spec = a.spec
	if a.onAlert != nil {
		a.onAlert(alert)
	}
	a.notifier.send(alert)
}
