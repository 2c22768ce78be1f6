package runner

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/loop/loop/runner/app/plugin"
	"github.com/loop/loop/runner/config"
	"github.com/loop/loop/runner/internal/store/journal"
	"github.com/loop/loop/runner/internal/sys/secrets"
	"github.com/loop/loop/runner/state"
	"github.com/loop/loop/specs"
)

// An Input is what a person says to a task: a slash command, or else a message for its agent.
type Input struct {
	Task, Text string
	Sender     string
}

// A Reply is the run's answer to an input.
type Reply struct {
	Text   string
	Failed bool // nothing has changed
	Queued bool // a live run is too busy to answer, and will do so later
	Live   bool // a run is at work; otherwise what needs an agent waits for the next
}

// LongestInput is how many bytes an input's text may have.
const LongestInput = 64 << 10

const replyWait = 10 * time.Second

// Send puts an input into the journal's inbox, where it survives anything, and
// waits for the reply. A live run gives that. If there is none, Send answers in
// its place, by o's settings and commands; it then starts no agent and no test,
// and a plugin's program only with consent.
// The end of ctx cuts only the waiting short.
func Send(ctx context.Context, o Options, in Input) (Reply, error) {
	if strings.TrimSpace(in.Text) == "" || len(in.Text) > LongestInput {
		return Reply{}, fmt.Errorf("an input needs some text, and at most %d KB of it", LongestInput>>10)
	}
	patience, stop := context.WithTimeout(ctx, replyWait)
	defer stop()
	ctx = context.WithoutCancel(ctx)
	w, err := watchFromNow(ctx, o.Spec)
	if err != nil {
		return Reply{}, err
	}
	defer w.Close()
	if _, _, err := w.Next(ctx); err != nil {
		return Reply{}, err
	}
	if w.unreadable {
		return Reply{}, errors.New(w.state.Lost)
	}
	ctx = o.knowSecrets(ctx)
	in.Text = secrets.MaskOf(ctx).Text(in.Text)
	if !slices.ContainsFunc(o.Spec.Tasks, func(t specs.Task) bool { return t.ID == in.Task }) && w.state.Task(in.Task) == nil {
		return Reply{}, unknownTask(o.Spec, in.Task)
	}
	if err := w.checkPlugins(o.Config.Plugins, in.Text); err != nil {
		return Reply{}, err
	}
	row, err := journal.Post(ctx, w.site.folder, journal.Input{Sender: in.Sender, Task: in.Task, Text: in.Text})
	for err == nil {
		live, trouble := standIn(ctx, o, w.site.folder)
		var records []state.Record
		records, err = w.journal.Next(ctx)
		for _, record := range records {
			if e, ok := record.Event.(state.InputHandled); ok && e.Row == row {
				if trouble != nil {
					e.Reply += "; but " + trouble.Error()
				}
				return Reply{Text: e.Reply, Failed: e.Failed, Live: live}, nil
			}
		}
		if trouble != nil {
			return Reply{}, fmt.Errorf("%w; your input is kept for the next run", trouble)
		}
		select {
		case <-patience.Done():
			return Reply{Text: "the run is busy, and will take this from its inbox later", Queued: true, Live: true}, err
		case <-time.After(inboxPace):
		}
	}
	return Reply{}, err
}

// checkPlugins refuses a command in which a plugin has a say that a live run knows nothing of. That would pass a guard, or reach an agent as a message.
func (w *Watcher) checkPlugins(plugins config.Plugins, text string) error {
	host := plugin.Host{Root: w.site.repo.Root}
	for _, c := range plugins.Commands {
		if strings.Fields(text)[0] == "/"+c.Name && !slices.Contains(w.state.Agreed, host.Line(c)) && journal.Live(w.site.folder) {
			return fmt.Errorf(`the live run has not taken in what %s says of /%s; stop it, and "loop run" goes on with that`, c.Dir, c.Name)
		}
	}
	return nil
}

// standIn answers the inbox, unless a run is live to do so.
func standIn(ctx context.Context, o Options, folder string) (live bool, err error) {
	if journal.Live(folder) {
		return true, nil
	}
	o.Only, o.OnEvent = nil, nil
	r, err := preflight(ctx, o)
	if err != nil {
		return false, err
	}
	ctx, err = r.takeOver(ctx, inboxPace)
	if errors.Is(err, journal.ErrLive) {
		return true, nil
	} else if err != nil {
		return false, err
	}
	return false, errors.Join(r.refreshBranch(ctx), r.journal.Close())
}
