package runner

import (
	"context"
	"encoding/json"
	"fmt"
	"regexp"
	"strings"
	"sync"
	"time"

	"github.com/loop/loop/runner/internal/sys/proc"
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

// alertOf tells of a task that has come to need a person. One that waits for an agent does not, and the end tells of budgets.
func (r *run) alertOf(event state.Event) {
	tell := func(what, id, text string) {
		r.alert(Alert{Event: what, Task: id, Title: r.state.Task(id).Title, Text: text})
	}
	switch e := event.(type) {
	case state.TaskBlocked:
		tell("blocked", e.Task, e.Reason)
	case state.TaskWaiting:
		switch e.Awaiting {
		case state.AwaitingAnswer:
			tell("question", e.Task, e.Reason)
		case state.AwaitingApproval, "":
			tell("waiting", e.Task, e.Reason)
		}
	}
}

func (r *run) alert(a Alert) {
	if r.notifier.alerts == nil { // it has not started, so whoever is there sees all
		return
	}
	a.Spec = r.runName
	if r.OnAlert != nil {
		r.OnAlert(a)
	}
	select {
	case r.notifier.alerts <- a:
	default: // a command that hangs must not hold the run up
	}
}

// rest notes whether nothing can go on without a person. For a run that lingers, that is its end.
func (r *run) rest(idle bool) {
	if idle && !r.idle && r.Linger {
		r.alertEnd(r.outcome(), nil)
	}
	r.idle = idle
}

func (r *run) alertEnd(outcome state.Outcome, err error) {
	text := fmt.Sprintf("%d of %d tasks landed", r.state.Count(state.Landed), len(r.state.Tasks))
	for _, t := range r.state.Nodes {
		if err == nil && (t.Status == state.Blocked || t.Status == state.Waiting) {
			err = fmt.Errorf("%s is %s: %s", t.Name(), t.Status, t.Reason)
		}
	}
	if failure := r.state.RebuildFailure(); failure != "" {
		text += "; built from nothing, the branch fails: " + failure
	}
	if err != nil {
		text += "; " + r.mask.Text(err.Error())
	}
	r.alert(Alert{Event: "end", Text: text, Outcome: outcome})
}

// signOff tells of the end, waits for the notify command, and returns a note if that has failed.
func (r *run) signOff(outcome state.Outcome, err error) []state.Event {
	if outcome != state.Interrupted && (err != nil || !r.Linger || !r.idle) {
		r.alertEnd(outcome, err)
	}
	patience := 2 * notifyLimit
	if outcome == state.Interrupted {
		patience = time.Second
	}
	if err := r.notifier.close(patience); err != nil {
		return []state.Event{state.Noted{Text: err.Error()}}
	}
	return nil
}

// A notifier runs the notify command for one alert after another, beside the run.
type notifier struct {
	alerts  chan Alert
	done    sync.WaitGroup
	giveUp  context.CancelFunc
	failure error // the latest
}

const notifyLimit = 30 * time.Second

func (n *notifier) listen(ctx context.Context, command, dir string) {
	// What the command starts, such as a browser, is not the run's to end.
	ctx, n.giveUp = context.WithCancel(proc.Owner("").Own(context.WithoutCancel(ctx)))
	alerts := make(chan Alert, 256)
	n.alerts = alerts
	n.done.Go(func() {
		for a := range alerts {
			if command == "" {
				continue
			}
			if err := notify(ctx, command, dir, a); err != nil {
				n.failure = fmt.Errorf("the notify command `%s` failed: %w", command, err)
			}
		}
	})
}

func (n *notifier) close(patience time.Duration) error {
	if n.alerts == nil {
		return nil
	}
	close(n.alerts)
	n.alerts = nil
	defer n.giveUp()
	defer time.AfterFunc(patience, n.giveUp).Stop()
	n.done.Wait()
	return n.failure
}

var variable = regexp.MustCompile(`\$\{?(\w+)`)

// notify passes the alert only in variables and on stdin, where no shell reads it as a command.
func notify(ctx context.Context, command, dir string, a Alert) error {
	line, _ := json.Marshal(a)
	var env []string
	for _, m := range variable.FindAllStringSubmatch(command, -1) { // a service's key is given to the command that names it
		env = append(env, secrets.Give(m[1])...)
	}
	for name, value := range map[string]string{"EVENT": a.Event, "SPEC": a.Spec, "TASK": a.Task, "TITLE": a.Title, "TEXT": a.Text, "OUTCOME": string(a.Outcome)} {
		env = append(env, fmt.Sprintf("LOOP_%s=%.4000s", name, strings.ReplaceAll(value, "\x00", "")))
	}
	var output proc.Excerpt
	status, err := proc.Run(ctx, proc.Command{Args: []string{"sh", "-c", command}, Dir: dir, Env: env, Stdin: string(line) + "\n", Stdout: &output, Limit: notifyLimit})
	if err == nil && status != 0 {
		return fmt.Errorf("exit status %d: %s", status, proc.LastLine(output.String()))
	}
	return err
}
