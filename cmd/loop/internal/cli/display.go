package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/user"
	"runtime/debug"
	"sync"
	"time"

	"github.com/spf13/cobra"

	"github.com/loop/loop/runner"
	"github.com/loop/loop/runner/app/plugin"
	"github.com/loop/loop/runner/command"
	"github.com/loop/loop/runner/config"
	"github.com/loop/loop/runner/state"
	"github.com/loop/loop/specs"
	"github.com/loop/loop/ui"
	"github.com/loop/loop/ui/tui"
)

// A display is how a run is shown: as the dashboard, as lines, or as JSON.
type display struct {
	plain  bool
	format *enumFlag
	banner string
}

func addDisplayFlags(cmd *cobra.Command) *display {
	d := &display{format: formatFlag(cmd, "text", "json")}
	cmd.Flags().BoolVar(&d.plain, "plain", false, "print one line an event, without colour, in place of the dashboard")
	return d
}

func (d *display) json() bool { return d.format.value == "json" }

func (d *display) dashboard() bool { return !d.plain && !d.json() && canShowDashboard() }

func canShowDashboard() bool { return isTerminal(os.Stdin) && isTerminal(os.Stdout) && tui.Available() }

// printer returns a printer for f. With --format json it is always for stderr, because stdout has only JSON.
func (d *display) printer(f *os.File) ui.Printer {
	if d.json() {
		f = os.Stderr
	}
	p := printerFor(f)
	p.Colour = p.Colour && !d.plain
	return p
}

// events returns a function that writes each event: as JSON on stdout, or as a line on f.
func (d *display) events(f *os.File) func(state.Record, *state.Run) {
	if d.json() {
		return func(r state.Record, _ *state.Run) { _ = ui.EventJSON(os.Stdout, r) }
	}
	return d.printer(f).Event
}

// run runs a spec and shows it.
func (d *display) run(ctx context.Context, o runner.Options) (run *state.Run, err error) {
	progress := d.printer(os.Stderr)
	masked(ctx, progress).Diagnostics(o.Spec)
	if d.dashboard() {
		return d.runOnDashboard(ctx, o)
	}
	o.OnEvent = d.events(os.Stderr)
	run, err = runner.Run(ctx, o)
	if err == nil {
		progress.Message("")
	}
	return run, err
}

// runOnDashboard opens the dashboard once the run has started, so that consent
// and early errors have the terminal as it was.
func (d *display) runOnDashboard(ctx context.Context, o runner.Options) (run *state.Run, err error) {
	runCtx, stopRun := context.WithCancel(ctx)
	defer stopRun()
	showCtx, stopShowing := context.WithCancel(ctx)
	defer stopShowing()

	started := make(chan struct{})
	ended := make(chan struct{})
	open := sync.OnceFunc(func() { close(started) })
	var notes []state.Record // These are printed again afterwards, since the dashboard shows only the last.
	o.Linger = true
	o.OnEvent = func(r state.Record, _ *state.Run) {
		switch r.Event.(type) {
		case state.RunStarted:
			open()
		case state.Noted, state.JournalLost:
			notes = append(notes, r)
		}
	}
	go func() {
		defer close(ended)
		defer func() {
			if p := recover(); p != nil {
				err = fmt.Errorf("this is a bug in loop: %v\n%s", p, debug.Stack())
			}
			if err != nil {
				stopShowing()
			}
		}()
		run, err = runner.Run(runCtx, o)
	}()
	var showErr error
	select {
	case <-started:
		dashboard := dashboardOptions(showCtx, o.Spec, o.Config.Plugins, func() (runner.Options, error) { return o, nil })
		dashboard.Banner = d.banner
		dashboard.Ended = ended
		showErr = tui.Show(showCtx, dashboard)
		stopRun()
	case <-ended:
	}
	<-ended
	for _, note := range notes {
		d.printer(os.Stderr).Event(note, run)
	}
	if err != nil || errors.Is(showErr, context.Canceled) {
		return run, err
	}
	return run, showErr
}

// dashboardOptions calls options each time that the person sends something.
func dashboardOptions(ctx context.Context, spec *specs.Spec, plugins config.Plugins, options func() (runner.Options, error)) tui.Options {
	return tui.Options{
		Spec: spec, Commands: slashCommands(ctx, plugins), NoColour: os.Getenv("NO_COLOR") != "",
		Send: func(ctx context.Context, task, text string) (runner.Reply, error) {
			o, err := options()
			if err != nil {
				return runner.Reply{}, err
			}
			return sendWithoutTerminal(ctx, o, runner.Input{Task: task, Text: text, Sender: sender()})
		},
	}
}

// slashCommands lists the built-in commands and the plugins'.
func slashCommands(ctx context.Context, plugins config.Plugins) []command.Command {
	return plugin.Host{}.Add(ctx, command.NewRegistry(), plugins.Commands).Commands()
}

// sendWithoutTerminal sends input for a surface that has no terminal on which to ask for consent.
func sendWithoutTerminal(ctx context.Context, o runner.Options, in runner.Input) (runner.Reply, error) {
	o.Consent = func([]runner.Command) error {
		return errors.New(`nobody has agreed to its program; give this command with "loop send", which asks`)
	}
	return runner.Send(ctx, o, in)
}

// sender returns the name under which input from this terminal is journalled.
func sender() string {
	if u, err := user.Current(); err == nil && u.Username != state.FromAgent && u.Username != state.FromLoop {
		return u.Username
	}
	return "you"
}

// follow writes a run's events from its first, for as long as it is live.
func (d *display) follow(ctx context.Context, spec *specs.Spec) error {
	w, err := runner.Watch(ctx, spec)
	if err != nil {
		return err
	}
	defer w.Close()
	var run state.Run
	write := d.events(os.Stdout)
	for {
		records, live, err := w.Next(ctx)
		for _, r := range records {
			run.Apply(r)
			if r.Kind != "" {
				write(r, &run)
			}
		}
		if err != nil {
			return err
		}
		if !live {
			d.printer(os.Stdout).Status(&run, false, spec.Path)
			return nil
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(200 * time.Millisecond):
		}
	}
}
