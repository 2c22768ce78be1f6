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
	"github.com/loop/loop/runner/internal/schedule"
	"github.com/loop/loop/runner/internal/store/journal"
	"github.com/loop/loop/runner/internal/sys/secrets"
	"github.com/loop/loop/runner/state"
)

// An Input is what a person says to a task: a slash command, or else a message for its agent.
type Input struct {
	Task, Text string
	Sender     string
}

// A Reply is the run's answer to an input.
type Reply struct {
	Text   string
	Failed bool // Nothing has changed.
	Queued bool // A live run is too busy to answer, and will do so later.
	Live   bool // A run is at work. Otherwise, what needs an agent waits for the next run.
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
	if w.journalUnreadable {
		return Reply{}, errors.New(w.state.Lost)
	}
	ctx = o.withSecrets(ctx)
	in.Text = secrets.MaskOf(ctx).Text(in.Text)
	if !w.specHas(in.Task) && w.state.Task(in.Task) == nil {
		return Reply{}, schedule.UnknownTask(o.Spec, in.Task)
	}
	if err := w.checkPlugins(o.Config.Plugins, in.Text); err != nil {
		return Reply{}, err
	}
	row, err := journal.Post(ctx, w.site.folder, journal.Input{Sender: in.Sender, Task: in.Task, Text: in.Text})
	if err != nil {
		return Reply{}, err
	}
	return w.awaitReply(ctx, o, row, patience.Done())
}

// awaitReply returns the answer to a row of the inbox. It has the row answered here whenever no run is live.
func (w *Watcher) awaitReply(ctx context.Context, o Options, row int64, timeout <-chan struct{}) (Reply, error) {
	for {
		live, errAnswer := answerUnlessLive(ctx, o, w.site.folder)
		records, errRead := w.journal.Next(ctx)
		for _, record := range records {
			handled, ok := record.Event.(state.InputHandled)
			if !ok || handled.Row != row {
				continue
			}
			if errAnswer != nil {
				handled.Reply += "; but " + errAnswer.Error()
			}
			return Reply{Text: handled.Reply, Failed: handled.Failed, Live: live}, nil
		}
		if errAnswer != nil {
			return Reply{}, fmt.Errorf("%w; your input is kept for the next run", errAnswer)
		}
		if errRead != nil {
			return Reply{}, errRead
		}
		select {
		case <-timeout:
			return Reply{Text: "the run is busy, and will take this from its inbox later", Queued: true, Live: true}, nil
		case <-time.After(inboxInterval):
		}
	}
}

// checkPlugins refuses a command whose plugin a live run has not loaded.
// The command would bypass the plugin's guard, or reach an agent as a message.
func (w *Watcher) checkPlugins(plugins config.Plugins, text string) error {
	host := plugin.Host{Root: w.site.repo.Root}
	for _, c := range plugins.Commands {
		if strings.Fields(text)[0] == "/"+c.Name && !slices.Contains(w.state.Agreed, host.Line(c)) && journal.Live(w.site.folder) {
			return fmt.Errorf(`the live run has not taken in what %s says of /%s; stop it, and "loop run" goes on with that`, c.Dir, c.Name)
		}
	}
	return nil
}

// answerUnlessLive answers the inbox, unless a run is live to do so.
func answerUnlessLive(ctx context.Context, o Options, folder string) (live bool, err error) {
	if journal.Live(folder) {
		return true, nil
	}
	r, err := newRun(ctx, o.forAmending())
	if err != nil {
		return false, err
	}
	ctx, err = r.open(ctx, toAmend)
	if errors.Is(err, journal.ErrLive) {
		return true, nil
	}
	if err != nil {
		return false, err
	}
	err = r.refreshBranch(ctx)
	return false, errors.Join(err, r.events.journal.Close())
}
