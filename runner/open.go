package runner

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"time"

	"github.com/loop/loop/runner/app/plugin"
	"github.com/loop/loop/runner/command"
	"github.com/loop/loop/runner/internal/agent"
	"github.com/loop/loop/runner/internal/attempt"
	"github.com/loop/loop/runner/internal/fleet"
	"github.com/loop/loop/runner/internal/schedule"
	"github.com/loop/loop/runner/internal/store"
	"github.com/loop/loop/runner/internal/store/journal"
	"github.com/loop/loop/runner/internal/sys/disk"
	"github.com/loop/loop/runner/internal/sys/pool"
	"github.com/loop/loop/runner/internal/sys/secrets"
	"github.com/loop/loop/runner/state"
	"github.com/loop/loop/specs"
)

// A run is one call of Run, Send or AddFeedback. All of it belongs to the goroutine that made the call.
type run struct {
	options Options // Its Config is as the caller gave it. That of tasks is the one to go by.
	site    *site
	mask    secrets.Mask

	tasks    *schedule.Tasks
	events   *recorder
	briefs   *briefer
	branch   *branchWriter
	env      *attempt.Env
	toolbox  *agent.Toolbox
	commands *command.Registry
	alerts   *alerter
	// dispatcher sends attempts to the fleet, once that has been reached.
	dispatcher *fleet.Dispatcher
}

// newRun checks what needs no journal, and writes nothing.
func newRun(ctx context.Context, o Options) (*run, error) {
	if err := o.validate(); err != nil {
		return nil, err
	}
	site, err := locate(ctx, o.Spec)
	if err != nil {
		return nil, err
	}
	if err := site.repo.CheckUsable(ctx); err != nil {
		return nil, err
	}
	settings := o.Config
	settings.Test, err = pool.RelativeTest(ctx, site.repo, settings.Test)
	if err != nil {
		return nil, err
	}

	r := &run{options: o, site: site, mask: secrets.MaskOf(ctx), toolbox: &agent.Toolbox{Kit: o.Kit}}
	r.events = &recorder{observe: r.observe}
	r.tasks = &schedule.Tasks{Settings: schedule.Settings{
		Config:       settings,
		Only:         o.Only,
		SkipOptional: o.SkipOptional,
		Batch:        o.Batch,
		Linger:       o.Linger,
		OnWorkers:    o.Fleet != nil,
	}}
	r.env, err = r.newEnv()
	if err != nil {
		return nil, err
	}
	r.briefs = &briefer{site: site, tasks: r.tasks, mask: r.mask, env: r.env}
	r.tasks.Facts = r.briefs
	r.branch = &branchWriter{site: site, tasks: r.tasks, events: r.events}
	r.alerts = &alerter{tasks: r.tasks, mask: r.mask, spec: site.runName, onAlert: o.OnAlert}
	if !settings.Worktrees.SkipHooks {
		r.briefs.hook, err = site.repo.Checkout.PreCommit(ctx)
	}
	return r, err
}

func (o Options) validate() error {
	switch {
	case o.Spec == nil || o.Cache == "":
		return errors.New("a run needs a Spec and a Cache folder")
	case o.Spec.Has(specs.Error):
		return fmt.Errorf(`%s has errors; "loop plan" shows them`, o.Spec.Path)
	}
	if o.Fleet != nil { // Only the workers need know the agent.
		o.Config.Agent = ""
	}
	return o.Config.Validate()
}

// newEnv returns the run's worktrees and logs. Its agents are chosen later.
func (r *run) newEnv() (*attempt.Env, error) {
	cache, err := filepath.Abs(r.options.Cache)
	if err != nil {
		return nil, err
	}
	repo := r.site.repo
	folder := store.SpecFolder(store.Cache(cache, repo), r.site.name)
	return &attempt.Env{
		Repo:      repo,
		Agents:    pool.New(repo, folder, store.Agents, r.site.withIgnoredDocuments(r.tasks.Config)),
		Judges:    pool.New(repo, folder, store.Judges, r.tasks.Config),
		TaskFiles: store.TaskFiles(folder),
		Log:       func(log store.LogName) io.Writer { return r.mask.Messages(store.LogFile(log.Path(r.site.folder))) },
		Record:    func(e state.TaskEvent) error { return r.events.record(e) },
	}, nil
}

func (r *run) observe(record state.Record) {
	if r.options.OnEvent != nil {
		r.options.OnEvent(record, r.tasks.State)
	}
	r.alerts.onEvent(record.Event)
}

// A purpose is why a journal is opened.
type purpose int

const (
	// toBuild starts a run. It reads the spec by its own options, and begins anew beside a damaged journal.
	toBuild purpose = iota
	// toAmend only answers input or adds tasks. It reads the spec as the last run did.
	toAmend
)

// open locks the journal, and brings the state up to date: with the last run, the user's changes and the inbox.
// The processes of the context that it returns are the run's.
func (r *run) open(ctx context.Context, why purpose) (context.Context, error) {
	patience := inboxInterval
	if why == toBuild {
		patience = lockPatience
	}
	opened, fold, err := journal.Open(ctx, r.site.folder, patience)
	var lost []state.Event
	if errors.Is(err, journal.ErrDamaged) && why == toBuild {
		const remedy = ". A new one begins beside it, with the landed tasks that git has; budgets count from nothing again"
		lost = append(lost, state.JournalLost{Reason: err.Error() + remedy})
		opened, fold, err = journal.Replace(ctx, r.site.folder, patience)
	}
	if err != nil {
		return ctx, err
	}
	r.events.journal = opened
	r.events.state = fold
	r.tasks.State = fold

	ctx = r.site.owner().Own(ctx)
	r.addPlugins(ctx)
	err = r.events.record(lost...)
	if err == nil {
		err = r.resume(ctx, why)
	}
	if err != nil {
		return ctx, errors.Join(err, opened.Close())
	}
	return ctx, nil
}

// lockPatience is how long a start waits for a process that holds the lock only for a moment.
const lockPatience = 2 * time.Second

func (r *run) addPlugins(ctx context.Context) {
	commands := r.options.Commands
	if commands == nil {
		commands = command.NewRegistry()
	}
	host := plugin.Host{Root: r.site.repo.Root, Spec: string(r.site.name), Consent: r.consent().requirePlugin}
	r.commands = host.Add(ctx, commands, r.tasks.Config.Plugins.Commands)
}

func (r *run) resume(ctx context.Context, why purpose) error {
	leftovers := leftovers{site: r.site, events: r.events, env: r.env, cache: r.options.Cache}
	if err := leftovers.clear(ctx); err != nil {
		return err
	}
	if err := r.catchUp(ctx, why); err != nil {
		return err
	}
	_, err := r.readInbox(func(string) (bool, error) { return true, nil })
	return err
}

// catchUp makes the plan, and takes in what has changed since the last run.
func (r *run) catchUp(ctx context.Context, why purpose) error {
	fold := r.tasks.State
	log, err := r.site.branch.Log(ctx)
	if err != nil {
		return err
	}
	r.branch.tips = log.Tips
	r.briefs.history = log
	if err := r.briefs.detectProject(log.Start); err != nil {
		return err
	}
	amendments, err := r.site.findAmendments(r.options.Spec, fold, log)
	if err != nil {
		return err
	}
	if err := r.events.record(amendments...); err != nil {
		return err
	}

	eager := fold.Reading.Eager
	if why == toBuild {
		eager = r.options.Spec.Options.Eager
	}
	layout := r.site.layout(r.tasks.Config)
	r.tasks.Plan, err = schedule.NewPlan(amendSpec(r.options.Spec, fold, eager), layout, fold)
	if err != nil {
		return err
	}
	events, err := r.site.reconcile(ctx, r.tasks.Plan, fold, log, r.tasks.Only)
	if err != nil {
		return err
	}
	return r.events.record(events...)
}

// checkDisk reports a disk that is too full to trust what is done on it.
func (r *run) checkDisk() error { return disk.Check(r.site.repo.Common, r.options.Cache, os.TempDir()) }

// explain names a full disk as the cause of an error, which may itself say anything.
func (r *run) explain(err error) error {
	if err == nil || errors.Is(err, disk.ErrFull) {
		return err
	}
	return errors.Join(r.checkDisk(), err)
}
