// Package audit replays the proofs in a spec's history.
//
// It goes by git alone: it needs no journal and no agent, and changes no ref and no file of the checkout.
package audit

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/loop/loop/runner/config"
	"github.com/loop/loop/runner/internal/branch/history"
	"github.com/loop/loop/runner/internal/store"
	"github.com/loop/loop/runner/internal/sys/git"
	"github.com/loop/loop/runner/internal/sys/leak"
	"github.com/loop/loop/runner/internal/sys/pool"
	"github.com/loop/loop/runner/internal/sys/sandbox"
	"github.com/loop/loop/runner/internal/sys/secrets"
	"github.com/loop/loop/runner/state"
	"github.com/loop/loop/specs"
)

// Options say what to audit.
type Options struct {
	// Spec needs only its Name for the work of "loop do", which is then looked for around the working directory.
	Spec   *specs.Spec
	Config config.Config // for set-up, worktrees, the sandbox, test files, keys, time-outs and jobs
	Quick  bool          // check the commits, and run nothing
	// Consent is shown the commands, which come from commit messages, and returns nil to agree. If it is nil, none are agreed to.
	Consent func(commands []string) error
}

// A Verdict is what an audit made of one landing.
type Verdict string

// The verdicts.
const (
	Holds    Verdict = "holds"
	Mismatch Verdict = "mismatch"
	Word     Verdict = "word"     // an agent's or a person's, which cannot be replayed
	Unproven Verdict = "unproven" // history has no proof, as after a squash
)

// An Entry is a landing, or a tick that has none.
type Entry struct {
	ID         string      `json:"id"`
	Title      string      `json:"title"`
	Commit     string      `json:"commit"`
	Proof      state.Proof `json:"proof"`
	Verdict    Verdict     `json:"verdict"`
	Faults     []string    `json:"faults"`
	Notes      []string    `json:"notes"`
	Exceptions []string    `json:"exceptions"`
	ApprovedBy []string    `json:"approved_by"`
}

// A Commit is one that is part of no proof.
type Commit struct {
	ID      string `json:"commit"`
	Subject string `json:"subject"`
}

// A Report is what an audit found.
type Report struct {
	Spec, Ref, Tip string
	Quick          bool
	Entries        []Entry  // oldest first, and then the ticks
	Others         []Commit // since the spec's first commit
	Owed           []string // test files
}

// Count returns how many entries have a verdict.
func (r Report) Count(v Verdict) int {
	return len(slices.DeleteFunc(slices.Clone(r.Entries), func(e Entry) bool { return e.Verdict != v }))
}

type auditor struct {
	Options
	repo      *git.Repo
	name      history.Spec
	document  string // "" for the work of "loop do"
	tip       string
	atTip     *specs.Spec // the task document there
	commits   map[string]git.Commit
	landings  []*landing
	foreign   []*landing // of other specs
	worktrees *pool.Pool
	runs      runs
}

// A landing is a commit that claims a proof.
type landing struct {
	history.Landing
	git.Commit
	open  []state.Debt // when it landed
	entry Entry
}

// Run audits the spec's branch, or where there is none, all that HEAD has. A mismatch is in the report; the error is for what kept the audit from being made.
func Run(ctx context.Context, o Options) (Report, error) {
	a := &auditor{Options: o, commits: map[string]git.Commit{}}
	ctx = leak.Know(ctx, store.Checkout(o.Spec.Path), o.Config)
	report, err := a.open(ctx)
	if err != nil {
		return report, err
	}
	a.Config.Test, err = pool.RelativeTest(ctx, a.repo, a.Config.Test)
	if err != nil {
		return report, err
	}
	all, err := a.repo.History.Ancestors(a.tip)
	if err != nil {
		return report, err
	}
	var debts []state.Debt
	for _, c := range all {
		a.commits[c.ID] = c
		spec := history.SpecOf(c.Message)
		if l, isLanding := spec.Landing(c.Message); isLanding && spec == a.name {
			a.landings = append(a.landings, &landing{Landing: l, Commit: c, open: debts})
			debts = state.Settle(debts, l.Debts(), l.Trailers["Paid"])
		} else if isLanding {
			l.Task = string(spec) + " " + l.Task
			a.foreign = append(a.foreign, &landing{Landing: l, Commit: c})
		}
	}
	if a.Spec.Path == "" && len(a.landings) == 0 {
		return report, fmt.Errorf(`there is no spec %q, and no work has landed under that name; if "loop do" built it elsewhere, fetch %s`, a.Spec.Name, a.name.Branch())
	}
	for _, l := range a.landings {
		if err := a.checkStructure(l); err != nil {
			return report, err
		}
		a.readAsToday(ctx, l)
	}
	if !o.Quick {
		if err := a.replayAll(ctx); err != nil {
			return report, err
		}
	}
	for _, l := range a.landings {
		if len(l.entry.Faults) > 0 {
			l.entry.Verdict = Mismatch
		}
		report.Entries = append(report.Entries, l.entry)
	}
	for _, t := range a.atTip.Tasks {
		if t.Done && !slices.ContainsFunc(a.landings, func(l *landing) bool { return l.Task == t.ID && !l.Rework }) {
			report.Entries = append(report.Entries, Entry{ID: t.ID, Title: t.Title, Verdict: Unproven, Notes: []string{"its box is ticked, and history has no landing"}})
		}
	}
	for _, d := range debts {
		report.Owed = append(report.Owed, d.File)
	}
	report.Others, err = a.others(ctx, all)
	return report, err
}

// readAsToday mends what the first release may have left in a landing's trailers: a secret in a test's
// name, which a replay reports masked, and the path of the user's checkout, which a replay would test.
func (a *auditor) readAsToday(ctx context.Context, l *landing) {
	mask := secrets.MaskOf(ctx)
	for _, key := range []string{"Passed", "Failed", "Excused", "Flaky"} {
		for i, id := range l.Trailers[key] {
			l.Trailers[key][i] = mask.Text(id)
		}
	}
	for _, key := range []string{"Test", "Fails", "Suite", "Check", "Hidden-Test"} {
		commands, err := pool.RelativeCommands(a.repo, l.Trailers[key])
		if err != nil {
			l.fault("%v", err)
		}
		l.Trailers[key] = commands
	}
}

// open finds the repository, and the commit to audit.
func (a *auditor) open(ctx context.Context) (r Report, err error) {
	a.repo, err = git.Open(ctx, store.Checkout(a.Spec.Path))
	if err != nil {
		return r, err
	}
	runName := store.RunName(a.repo, a.Spec)
	a.name = history.SpecNamed(runName)
	if shallow, err := a.repo.History.IsShallow(ctx); shallow || err != nil {
		return r, cmp.Or(err, errors.New(`this clone is shallow, and the proofs are in its history; run "git fetch --unshallow", or in GitHub Actions set "fetch-depth: 0"`))
	}
	head, errHead := a.repo.Resolve(ctx, "HEAD")
	own, errOwn := a.repo.Resolve(ctx, a.name.Ref())
	fetched, errFetched := a.repo.Resolve(ctx, "refs/remotes/origin/"+a.name.Branch())
	if err := errors.Join(errHead, errOwn, errFetched); err != nil || head+own == "" {
		return r, cmp.Or(err, errors.New("the repository has no commits"))
	}
	r = Report{Spec: runName, Ref: "HEAD", Tip: head, Quick: a.Quick}
	if own != "" {
		r.Ref, r.Tip = a.name.Branch(), own
	} else if merged, _ := a.repo.History.Contains(ctx, head, cmp.Or(fetched, head)); !merged {
		r.Ref = "origin/" + a.name.Branch()
		r.Tip = fetched
	}
	if a.Spec.Path == "" || store.IsAdHoc(a.Spec.Path) {
		a.tip, a.atTip = r.Tip, &specs.Spec{}
		return r, nil
	}
	a.document, err = a.repo.Path(a.Spec.Path)
	if err != nil {
		return r, err
	}
	src, err := a.repo.Read(r.Tip, a.document)
	a.tip, a.atTip = r.Tip, a.Spec.Options.Parse(a.Spec.Path, src)
	return r, err
}

// others returns the commits, from the spec's first on, that are neither a landing nor behind one, and change more than the spec's documents.
func (a *auditor) others(ctx context.Context, all []git.Commit) ([]Commit, error) {
	first := slices.IndexFunc(all, func(c git.Commit) bool { return a.name.Trailers(c.Message) != nil })
	if first < 0 {
		return nil, nil
	}
	// What the tip reaches without going behind a landing.
	reached := map[string]bool{a.tip: true}
	var others []Commit
	for _, c := range slices.Backward(all[first:]) {
		if !reached[c.ID] {
			continue
		}
		_, isLanding := history.SpecOf(c.Message).Landing(c.Message)
		for i, parent := range c.Parents {
			reached[parent] = reached[parent] || i == 0 || !isLanding
		}
		if isLanding || len(c.Parents) == 0 || history.SpecOf(c.Message).Trailers(c.Message).One("Kind") == "spec" && history.SpecOf(c.Message) != a.name {
			continue
		}
		changes, err := a.ownChanges(ctx, c)
		if err != nil {
			return nil, err
		}
		if subject, _, _ := strings.Cut(c.Message, "\n"); len(changes) > 0 {
			others = append(others, Commit{c.ID, subject})
		}
	}
	slices.Reverse(others)
	return others, nil
}

// ownChanges returns what a commit changes: for a merge, beyond what git would make of its parents.
func (a *auditor) ownChanges(ctx context.Context, c git.Commit) (_ []git.Change, err error) {
	before := c.Parents[0]
	if len(c.Parents) == 2 {
		before, _, err = a.repo.Merge(ctx, c.Parents[0], c.Parents[1])
		if err != nil {
			before = c.Parents[0] // they have no history in common
		}
	}
	return a.changes(before, c.ID)
}

// replayAll gets consent, and replays the landings side by side in worktrees that it then removes.
func (a *auditor) replayAll(ctx context.Context) (err error) {
	open := slices.DeleteFunc(slices.Clone(a.landings), func(l *landing) bool { return l.entry.Verdict != Holds || len(l.entry.Faults) > 0 })
	var commands []string
	for _, l := range open {
		commands = slices.Concat(commands, l.tests(), l.Trailers["Fails"], l.Trailers["Suite"], l.breaksNothing())
	}
	if len(commands) == 0 {
		return nil
	}
	if a.Consent == nil {
		return errors.New("nobody has agreed to the commands that would run")
	}
	slices.Sort(commands)
	a.worktrees = pool.New(a.repo, "", "audit", a.Config)
	setup, err := a.setupOf(open)
	if err != nil {
		return err
	}
	if err := a.Consent(slices.Concat(sandbox.Exemptions(a.Config.Sandbox, a.repo.Root), setup, slices.Compact(commands))); err != nil {
		return err
	}
	folder, err := os.MkdirTemp("", "loop-audit-")
	if err != nil {
		return err
	}
	a.worktrees.Folder = folder
	defer func() { err = errors.Join(err, a.worktrees.Remove(context.WithoutCancel(ctx)), os.RemoveAll(folder)) }()
	if err := a.checkEnvironment(ctx, open); err != nil {
		return err
	}
	jobs, ctx := errgroup.WithContext(ctx)
	jobs.SetLimit(max(1, a.Config.Jobs))
	for _, l := range open {
		jobs.Go(func() error {
			if err := a.replay(ctx, l); err != nil {
				return fmt.Errorf("cannot replay %.12s: %w", l.ID, err)
			}
			return nil
		})
	}
	return jobs.Wait()
}
