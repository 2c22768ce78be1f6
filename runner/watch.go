package runner

import (
	"context"
	"io"
	"path/filepath"
	"slices"

	"github.com/loop/loop/runner/config"
	"github.com/loop/loop/runner/internal/schedule"
	"github.com/loop/loop/runner/internal/store"
	"github.com/loop/loop/runner/internal/store/journal"
	"github.com/loop/loop/runner/internal/sys/git"
	"github.com/loop/loop/runner/internal/sys/leak"
	"github.com/loop/loop/runner/internal/sys/secrets"
	"github.com/loop/loop/runner/state"
	"github.com/loop/loop/specs"
)

// Root returns the top of the git checkout that a spec belongs to.
func Root(ctx context.Context, spec *specs.Spec) (string, error) {
	repo, err := git.Open(ctx, store.Checkout(spec.Path))
	if err != nil {
		return "", err
	}
	return repo.Root, nil
}

// A Watcher follows a spec's run from any process, and records nothing.
// Next belongs to one goroutine; Output, Diff and Redact may be called from any.
type Watcher struct {
	spec    *specs.Spec
	site    *site
	journal journal.Reader
	state   state.Run

	journalUnreadable bool
	sawLive           bool
	// reconciled says that the state has been brought up to date since a run was last live.
	reconciled bool
}

// Watch starts to follow a spec's run, whether that is live, over or yet to begin.
func Watch(ctx context.Context, spec *specs.Spec) (*Watcher, error) {
	s, err := locate(ctx, spec)
	if err != nil {
		return nil, err
	}
	return &Watcher{spec: spec, site: s, journal: journal.Reader{Folder: s.folder}}, nil
}

// watchFromNow is [Watch] for a caller that wants the state, and not the records that led to it.
func watchFromNow(ctx context.Context, spec *specs.Spec) (*Watcher, error) {
	w, err := Watch(ctx, spec)
	if err == nil {
		w.state = w.journal.Skip(ctx)
	}
	return w, err
}

// Skip passes over all but the latest few hundred records, and returns the state from which [Watcher.Next]
// then goes on. So a long journal opens as fast as a short one. It must come before the first Next.
func (w *Watcher) Skip(ctx context.Context) (run state.Run, err error) {
	w.state = w.journal.Skip(ctx)
	content, err := w.state.MarshalBinary() // The caller folds into a copy of its own.
	if err == nil {
		err = run.UnmarshalBinary(content)
	}
	return run, err
}

// Close releases the journal.
func (w *Watcher) Close() error { return w.journal.Close() }

// Next returns the records since the last call, at first all, and whether a run
// is live. Where none is, they go on to the state that the next run would start
// from, by records that are in no journal and so have no Kind.
func (w *Watcher) Next(ctx context.Context) (records []state.Record, live bool, err error) {
	live = journal.Live(w.site.folder) // This comes first, so that a run's last records are not missed.
	records, err = w.read(ctx)
	if err != nil {
		return nil, live, err
	}
	for _, r := range records {
		w.state.Apply(r)
	}
	if live && len(w.state.Tasks) > 0 {
		w.reconciled = false
		w.sawLive = true
		return records, live, nil
	}
	if w.reconciled {
		return records, live, nil
	}
	events, err := w.catchUp(ctx)
	for _, e := range events {
		records = append(records, state.Record{Event: e})
		w.state.Apply(records[len(records)-1])
	}
	w.reconciled = true
	return records, live, err
}

// read goes on without a journal that cannot be read, and says so once.
func (w *Watcher) read(ctx context.Context) ([]state.Record, error) {
	records, err := w.journal.Next(ctx)
	told := w.journalUnreadable
	w.journalUnreadable = journal.IsUnreadable(err)
	if !w.journalUnreadable {
		return records, err
	}
	if !told {
		records = []state.Record{{Event: state.JournalLost{Reason: err.Error() + ". This shows only what git has"}}}
	}
	return records, nil
}

// catchUp reconciles the state with the spec and git. Once this watcher has seen
// a run at work, that run's plan is newer than the spec that it holds.
func (w *Watcher) catchUp(ctx context.Context) ([]state.Event, error) {
	if w.sawLive {
		return endOfKilledRun(&w.state), nil
	}
	s := w.site
	log, err := s.branch.Log(ctx)
	if err != nil {
		return nil, err
	}
	found, err := s.findAmendments(w.spec, &w.state, log)
	if err != nil {
		return nil, err
	}
	for _, e := range found {
		w.state.Apply(state.Record{Event: e})
	}
	layout := s.layout(config.Config{Review: w.state.Reviews, InDocumentOrder: w.state.Reading.InDocumentOrder})
	layout.Gates = w.state.Gates
	layout.KeepsKinds = w.state.Reading.KeepsKinds
	if w.state.Branch == "" { // No run has made a plan yet.
		if settings, err := config.Load(filepath.Join(s.repo.Root, config.FileName)); err == nil {
			layout = s.layout(settings)
		}
	}
	spec := amendSpec(w.spec, &w.state, w.state.Reading.Eager)
	plan, _ := schedule.NewPlan(spec, layout, &w.state) // A gate that no longer fits is the next run's error.
	events, err := s.reconcile(ctx, plan, &w.state, log, nil)
	// These come from the spec as it is written, and not through a journal.
	mask := secrets.MaskOf(leak.WithSecrets(ctx, s.repo.Root, config.Config{}))
	return secrets.Masked(mask, append(found, events...)), err
}

// Output returns the end of a task's log. With a phase, red or green, it has only what the tests showed then.
func (w *Watcher) Output(task string, phase state.Phase) string {
	log := w.logOf(task)
	if phase != "" {
		log = store.PhaseLog(task, phase)
	}
	return store.LogTail(log.Find(w.site.folder), 64<<10)
}

// logOf returns the log of a task, or the run's own log of that name if the spec has no such task.
// It must not read the state, which Next may be changing on another goroutine.
func (w *Watcher) logOf(task string) store.LogName {
	if (task == BaselineLog || task == RebuildLog) && !w.specHas(task) {
		return store.LogName(task)
	}
	return store.TaskLog(task)
}

func (w *Watcher) specHas(task string) bool {
	return slices.ContainsFunc(w.spec.Tasks, func(t specs.Task) bool { return t.ID == task })
}

// Diff returns the start of the patch between two commits, less the task document.
func (w *Watcher) Diff(ctx context.Context, from, to string) (string, error) {
	return w.site.repo.Diff(ctx, from, to, w.site.document, 256<<10)
}

// Redact returns text as it may be shared: without what looks like a secret, and without the paths of the checkout and of homes.
func (w *Watcher) Redact(text string) string { return secrets.Redact(text, w.site.repo.Root) }

// Status returns the state of a spec's run, and whether a process is at work on
// it. If none is, the state is what the next run would start from, so it also
// holds in a clone that has no journal.
func Status(ctx context.Context, spec *specs.Spec) (run *state.Run, live bool, err error) {
	w, err := watchFromNow(ctx, spec)
	if err != nil {
		return nil, false, err
	}
	defer w.Close()
	_, live, err = w.Next(ctx)
	return &w.state, live, err
}

// Log writes what a task's agent and tests have printed, as they printed it. With
// follow it goes on until the task is settled or no run is live.
func Log(ctx context.Context, out io.Writer, spec *specs.Spec, task string, follow bool) error {
	w, err := watchFromNow(ctx, spec)
	if err != nil {
		return err
	}
	defer w.Close()
	if _, _, err := w.Next(ctx); err != nil {
		return err
	}
	if w.state.Task(task) == nil && task != BaselineLog && task != RebuildLog {
		return schedule.UnknownTask(spec, task)
	}
	return store.CopyLog(ctx, out, w.logOf(task).Find(w.site.folder), func() bool {
		_, live, err := w.Next(ctx)
		if !follow || err != nil {
			return false
		}
		t := w.state.Task(task)
		isSettled := t != nil && t.Status != state.Pending && t.Status != state.Running
		return live && !isSettled
	})
}
