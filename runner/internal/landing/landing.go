// Package landing merges a task's work onto the branch's tip, and tests the result.
//
// It moves no branch: it offers a commit that has passed, or says why there is none.
package landing

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/loop/loop/runner/internal/branch/history"
	"github.com/loop/loop/runner/internal/proof"
	"github.com/loop/loop/runner/internal/report"
	"github.com/loop/loop/runner/internal/store"
	"github.com/loop/loop/runner/internal/sys/git"
	"github.com/loop/loop/runner/internal/sys/leak"
	"github.com/loop/loop/runner/internal/sys/pool"
	"github.com/loop/loop/runner/internal/toolchain"
	"github.com/loop/loop/runner/internal/toolchain/results"
	"github.com/loop/loop/runner/state"
	"github.com/loop/loop/specs"
)

// A Landing is one task's try for the branch.
type Landing struct {
	Repo     *git.Repo
	Judges   *pool.Pool
	Hook     git.Hook // that must pass, if there is one
	Log      io.Writer
	Record   func(state.TaskEvent) error // is told what holds whether or not it lands
	Spec     history.Spec
	Rules    proof.Rules
	Node     state.Node
	Task     specs.Task
	Rework   bool
	Papers   report.Papers // land with it
	Work     state.Work
	Tip      string
	Debts    []state.Debt     // all that are open
	Earlier  []state.TaskTest // of the tasks that have landed
	Hidden   store.HiddenTests
	Attempts int
	Format   specs.Options // of the task document
	With     []string      // the other tasks of its batch
	Carrier  string        // the task whose landing has this one's work
}

func (l *Landing) of() state.Of { return state.Of{Task: l.Task.ID} }

// An offer is a landing as it takes shape.
type offer struct {
	history.Record
	merged  string              // the work with the tip
	tree    string              // what is to land of that
	commit  string              // with that tree, to test
	own     []string            // the commands to run beside the suite
	earlier map[string]git.File // each owed file as it was before this task
	hidden  store.HiddenTests   // that have passed
	raised  []state.Exception
	landed  state.TaskLanded

	rewritten   bool     // by the hook
	beyondSuite []string // the tests that its own commands have passed, and that the suite does not run

	before, after toolchain.Project  // as the tip has it, and as the tree does
	checks        toolchain.Commands // that are to run
	files         []string           // that it adds or changes
}

// Try returns a [state.TaskLanded] or a [state.ReworkLanded] to record once the branch is
// at its commit. Any other event sends the task back to its attempt.
func (l *Landing) Try(ctx context.Context) (state.TaskEvent, error) {
	o, conflicts, err := l.merge(ctx)
	if err != nil {
		return nil, err
	}
	var refusal *state.Refusal
	switch {
	case l.Work.Green.Proof == state.RedOnly:
		if back, err := l.incur(ctx, o, conflicts); back != nil || err != nil {
			return back, err
		}
	case len(conflicts) > 0:
		return l.sendBack(ctx, o.merged, conflicts, &state.Refusal{
			Reason: "it conflicts with the branch in " + strings.Join(conflicts, ", "),
			Detail: "Resolve each conflict so that both sides keep their meaning, and remove the markers.",
		})
	default:
		refusal, err = l.pay(ctx, o)
	}
	if refusal == nil && err == nil {
		refusal, err = l.format(ctx, o)
	}
	if refusal == nil && err == nil {
		refusal, err = l.passHook(ctx, o)
	}
	if refusal == nil && err == nil && len(o.Exceptions) == 0 {
		refusal, err = l.examine(ctx, o)
	}
	switch pending := l.Work.Unapproved(o.Exceptions); {
	case err != nil:
		return nil, err
	case refusal != nil:
		return l.sendBack(ctx, o.merged, nil, refusal)
	case len(pending) > 0:
		fmt.Fprintf(l.Log, "exceptions: %v\n", pending)
		return state.ExceptionsRaised{Of: l.of(), Exceptions: pending}, nil
	}
	e, err := l.conclude(ctx, o)
	if l.Rework {
		return state.ReworkLanded{Of: e.Of, Commit: e.Commit, Mended: e.Mended}, err
	}
	return e, err
}

// merge begins an offer.
func (l *Landing) merge(ctx context.Context) (_ *offer, conflicts []string, err error) {
	fmt.Fprintf(l.Log, "\n── landing on %.10s\n", l.Tip)
	merged, conflicts, err := l.Repo.Merge(ctx, l.Work.Green.Commit, l.Tip)
	if err != nil {
		return nil, nil, err
	}
	o := &offer{Record: history.Record{Node: l.Node, Task: l.Task, Rework: l.Rework, Work: l.Work, With: l.With}, merged: merged, tree: merged, own: l.Work.Green.Commands}
	o.before, err = toolchain.Detect(l.Repo.At(l.Tip), l.Rules.Given)
	if err != nil {
		return nil, nil, err
	}
	return o, slices.DeleteFunc(conflicts, func(path string) bool { return path == l.Rules.Document }), l.detect(o)
}

// shape ticks the task in the offer's tree, settles what is to run on that, and makes the commit to run it on.
func (l *Landing) shape(ctx context.Context, o *offer) (*state.Refusal, error) {
	changes, errChanges := l.changes(l.Tip, o.tree)
	meanwhile, errMeanwhile := l.changes(l.Work.Green.Commit, o.tree)
	err := errors.Join(errChanges, errMeanwhile, l.detect(o)) // Owed tests may have joined the tree.
	if l.Task.Kind == specs.Check && len(meanwhile) == 0 {    // they have just passed on these files
		o.own = nil
	}
	if err == nil && (l.Node.IsTask() || len(changes) > 0) {
		o.files = remaining(changes)
		o.Checks, err = proof.WithChanged(l.Rules.Each, o.files)
		err = errors.Join(err, l.planCommands(o))
	}
	if err == nil {
		o.tree, err = l.withDocument(ctx, o.tree, !l.Rework)
	}
	if err != nil {
		return nil, err
	}
	if l.Rules.Strict && l.Node.Kind == string(specs.Code) && (o.Work.Green.Proof != state.RedGreen || len(changes) == 0) {
		return &state.Refusal{Reason: "the settings require red-green, and no test that it makes pass would land with it"}, nil
	}
	if len(changes) == 0 && len(o.Owed) == 0 && l.Task.Kind != specs.Check {
		o.raised = append(o.raised, state.Exception{Kind: state.ExceptEmpty, Subject: "it changes nothing"})
	}
	o.commit, err = l.Repo.Commit(ctx, o.tree, l.Spec.WorkMessage(l.Task.ID, l.Task.Title, state.PhaseGreen), l.Tip, l.Work.Green.Commit)
	if err != nil {
		return nil, err
	}
	leaks, err := leak.Since(ctx, l.Repo, l.Tip, o.commit) // The hook or a formatter may have added one.
	return leaks.Refusal(), err
}

// examine tests the offer's tree, and finds its exceptions.
func (l *Landing) examine(ctx context.Context, o *offer) (*state.Refusal, error) {
	if refusal, err := l.shape(ctx, o); refusal != nil || err != nil {
		return refusal, err
	}
	suite, refusal, err := l.test(ctx, o, o.Suite)
	if refusal == nil && err == nil {
		refusal, err = l.keepEarlier(ctx, o, suite)
	}
	if refusal == nil && err == nil {
		refusal, err = l.passChecks(ctx, o)
	}
	switch {
	case refusal != nil && o.rewritten:
		refusal.Reason = "on the merged tree, as the pre-commit hook rewrites it, " + refusal.Reason
	case refusal != nil:
		refusal.Reason = "on the merged tree, " + refusal.Reason
	case err == nil:
		refusal, err = l.tryHidden(ctx, o)
	}
	if refusal != nil || err != nil {
		return refusal, err
	}
	if len(suite) > 0 {
		o.landed.Mended = l.Rules.Mended(suite)
		o.noteEmptySuites(suite)
	}
	o.Exceptions, err = l.exceptions(ctx, o, suite)
	return nil, err
}

// changes returns what differs between two trees, the task document apart.
func (l *Landing) changes(from, to string) ([]git.Change, error) {
	changes, err := l.Repo.Changes(from, to)
	return slices.DeleteFunc(changes, func(c git.Change) bool { return c.Path == l.Rules.Document }), err
}

func remaining(changes []git.Change) []string {
	var files []string
	for _, c := range changes {
		if c.To != (git.File{}) {
			files = append(files, c.Path)
		}
	}
	return files
}

// conclude makes the commit. Papers are added only now: no agent could mend what a linter finds in them.
func (l *Landing) conclude(ctx context.Context, o *offer) (e state.TaskLanded, err error) {
	files := map[string]git.File{}
	for name, content := range o.hidden {
		files[name], err = l.Repo.Store(ctx, content, git.File{})
		if err != nil {
			return e, err
		}
	}
	if len(files) > 0 {
		o.tree, err = l.Repo.Overlay(ctx, o.tree, files)
	}
	if err == nil {
		err = l.addPapers(ctx, o)
	}
	if err != nil {
		return e, err
	}
	e, green := o.landed, o.Work.Green
	e.Of = l.of()
	e.Proof = green.Proof
	e.ByExitStatus = green.ByExitStatus
	e.Unseparated = o.Work.Red.Unseparated
	e.Paid = o.Paid
	e.Flaky = o.Flaky
	e.With = l.With
	test := o.ownTest()
	e.Test = &test
	for _, approved := range o.Exceptions {
		e.Exceptions = append(e.Exceptions, approved.String())
	}
	e.Commit, err = l.Repo.Commit(ctx, o.tree, l.Spec.LandingMessage(o.Record), l.Tip, green.Commit)
	return e, err
}

// Attest returns the landing of a person's word, or of a task whose work has landed with its carrier:
// the tip with the task's box ticked, and nothing else.
func (l *Landing) Attest(ctx context.Context) (state.TaskLanded, error) {
	landed := state.TaskLanded{Of: state.Of{Task: l.Task.ID}, Proof: state.Attested}
	if l.Carrier != "" {
		landed.Proof = state.Checked
	}
	tree, err := l.withDocument(ctx, l.Tip, true)
	if err == nil && l.Node.Role.Traits().Papers == state.AttestedResults {
		tree, err = l.Papers.Onto(ctx, l.Repo, tree)
	}
	if err != nil {
		return landed, err
	}
	tick, err := l.Repo.Commit(ctx, tree, l.Spec.WorkMessage(l.Task.ID, l.Task.Title, state.PhaseGreen), l.Tip)
	if err != nil {
		return landed, err
	}
	record := history.Record{Node: l.Node, Task: l.Task, Carrier: l.Carrier, Work: state.Work{Green: state.Green{Proof: landed.Proof}}}
	landed.Commit, err = l.Repo.Commit(ctx, tree, l.Spec.LandingMessage(record), l.Tip, tick)
	return landed, err
}

func (l *Landing) try(ctx context.Context, commit string, commands []string, doubt func(string) int) (pool.Result, error) {
	r, err := l.Judges.Try(ctx, pool.Trial{
		Owner: l.Task.ID, Base: l.Tip, Commit: commit, Commands: commands, Log: l.Log, Doubt: doubt, Excused: l.Rules.Excused(l.Work.Red.Tests),
	})
	if err != nil {
		return r, err
	}
	return r, l.reportFlaky(r.Flaky)
}

func (l *Landing) reportFlaky(tests []string) error {
	if len(tests) == 0 {
		return nil
	}
	return l.Record(state.FlakySeen{Of: l.of(), Tests: tests})
}

// test runs the task's tests, a suite and the checkpoints, each command once unless it may be flaky, and returns the suite's reports.
func (l *Landing) test(ctx context.Context, o *offer, commands []string) (results.Reports, *state.Refusal, error) {
	without := func(all, others []string) []string {
		return slices.DeleteFunc(slices.Clone(all), func(c string) bool { return slices.Contains(others, c) })
	}
	own := slices.Compact(without(o.own, commands))
	wanted := o.Work.Green.Tests
	tests := slices.Concat(own, commands)
	r, err := l.try(ctx, o.commit, slices.Concat(tests, without(o.Checks, tests)), l.Rules.Doubt(nil))
	o.Flaky = r.Flaky
	if r.Refusal != nil || err != nil || len(r.Reports) == 0 {
		return nil, r.Refusal, err
	}
	suite := r.Reports[len(own):len(tests)]
	o.beyondSuite = l.Rules.PassedBeyond(r.Reports[:len(own)], suite)
	if refusal := proof.OwnFlaky(r.Flaky, wanted, own); refusal != nil {
		return suite, refusal, nil
	}
	if refusal := l.Rules.Passing(r.Reports[:len(tests)], wanted); refusal != nil {
		return suite, refusal, nil
	}
	refusal := l.Rules.Passing(r.Reports[len(tests):], nil)
	if refusal != nil {
		refusal.Reason = "the checkpoint after each task fails: " + refusal.Reason
	}
	return suite, refusal, nil
}

// withDocument puts in the tip's task document, which is never merged as text, and may tick the task in it.
func (l *Landing) withDocument(ctx context.Context, tree string, tick bool) (string, error) {
	if l.Rules.Document == "" {
		return l.Repo.Tree(tree)
	}
	file, errFile := l.Repo.File(l.Tip, l.Rules.Document)
	content, errContent := l.Repo.Read(l.Tip, l.Rules.Document)
	if err := errors.Join(errFile, errContent); err != nil {
		return "", err
	}
	if tick {
		content = l.Format.Tick(content, l.Task.ID)
	}
	file, err := l.Repo.Store(ctx, content, file)
	if err != nil {
		return "", err
	}
	return l.Repo.Overlay(ctx, tree, map[string]git.File{l.Rules.Document: file})
}

// sendBack prepares phase fix: the task's work with the tip merged in.
func (l *Landing) sendBack(ctx context.Context, merged string, conflicts []string, why *state.Refusal) (state.TaskEvent, error) {
	fmt.Fprintf(l.Log, "refused: %s\n", why.Reason)
	work := l.Work.Green.Commit
	parent, err := l.withoutJunk(ctx, work)
	if err != nil {
		return nil, err
	}
	e := state.LandingRefused{Of: state.Of{Task: l.Task.ID}, Refusal: *why, Merge: work, Parents: []string{parent}, Conflicts: conflicts, Failing: l.Rules.Baseline.Failing}
	if current, err := l.Repo.History.Contains(ctx, work, l.Tip); current || err != nil {
		return e, err
	}
	// The agent could not know what landed meanwhile. Only its first failure is
	// excused, though, or broken work would be paid for again at every landing.
	e.Blameless = len(conflicts) > 0 || !l.Work.Clashed
	e.Parents = []string{parent, l.Tip}
	tree, err := l.withDocument(ctx, merged, false)
	if err != nil {
		return nil, err
	}
	e.Merge, err = l.Repo.Commit(ctx, tree, l.Spec.WorkMessage(l.Task.ID, l.Task.Title, state.PhaseFix), e.Parents...)
	if err != nil {
		return nil, err
	}
	return e, l.Repo.Refs.Set(ctx, l.Spec.Keep(l.Task.ID, "merge", e.Merge), e.Merge)
}
