package audit

import (
	"context"
	"errors"
	"slices"

	"github.com/loop/loop/runner/config"
	"github.com/loop/loop/runner/internal/landing"
	"github.com/loop/loop/runner/internal/proof"
	"github.com/loop/loop/runner/internal/sys/git"
	"github.com/loop/loop/runner/internal/sys/pool"
	"github.com/loop/loop/runner/internal/toolchain"
	"github.com/loop/loop/runner/internal/toolchain/results"
	"github.com/loop/loop/runner/state"
	"github.com/loop/loop/specs"
)

// A structureChecker checks what the commits show by themselves. It runs none of the project's commands.
type structureChecker struct {
	subject *subject
	tasks   []specs.Task // The user's checkout has these tasks.
	config  config.Config
}

func (k structureChecker) check(ctx context.Context, c *claim) error {
	if len(c.commit.Parents) < 2 {
		c.verdict = Unproven
		c.note("it is not a merge, so a squash or a rebase has dropped its proof")
		return nil
	}
	changes, err := k.subject.changes(c.base(), c.commit.ID)
	if err != nil {
		return err
	}
	task := k.provenBy(c)
	rules := proof.Rules{Document: k.subject.document, Suite: c.evidence.Suite, TestFiles: k.config.Test.Files}
	change, err := landing.ReadChange(k.subject.repo, rules, task, c.base(), c.commit.ID)
	if err != nil {
		return err
	}
	c.project = change.Rules.Project(task)
	c.project.TrustsRows = true
	c.project.Change = change.Change
	c.project.NamesTests = true
	c.project.IsAsked = func(string) bool { return true } // The task may have been reworded since.
	if c.landing.ByExitStatus {
		c.note("by exit status")
	}
	if c.landing.Trailers.First("Task") != "" && !c.landing.Review().IsApproval() {
		c.note("not reviewed")
	}
	if len(c.evidence.Exceptions) > 0 && len(c.evidence.ApprovedBy) == 0 {
		c.fault("it has exceptions, and names nobody who approved them")
	}
	if err := k.checkProof(c, changes); err != nil {
		return err
	}
	if c.evidence.Red != "" && c.verdict == Holds && len(c.evidence.Tests) == 0 {
		c.fault("it names no test")
	}
	if err := k.checkStrength(ctx, c); err != nil {
		return err
	}
	if err := k.checkExceptions(c, changes); err != nil {
		return err
	}
	return k.checkEscapes(c, changes)
}

// checkProof has one rule for each kind of proof.
func (k structureChecker) checkProof(c *claim, changes []git.Change) error {
	switch c.landing.Proof {
	case state.Attested, state.Reported:
		c.verdict = Word
		if len(changes) > 0 {
			c.fault("it is only someone's word, and changes %s", changes[0].Path)
		}
	case state.RedGreen:
		return k.checkRed(c)
	case state.RedOnly:
		k.checkNoSource(c)
		return k.checkRed(c)
	case state.Covered:
		k.checkNoSource(c)
		if len(changes) > 0 && len(c.evidence.Suite)+len(c.evidence.Tests) == 0 {
			return k.checkNoSuite(c, changes[0].Path)
		}
	case state.Checked:
		if len(c.evidence.Fails) > 0 && !k.isBehind(c, c.evidence.FailsOn) {
			c.fault("the commit on which its tests failed is not behind it")
		}
		if len(changes) > 0 && len(c.evidence.Suite) == 0 {
			return k.checkNoSuite(c, changes[0].Path)
		}
	default:
		c.fault("%q is not a proof that this version of loop knows", c.landing.Proof)
	}
	return nil
}

// isBehind reports whether a commit is in the history of a landing's work, which is its second parent.
func (k structureChecker) isBehind(c *claim, id string) bool {
	return k.subject.reaches(c.commit.Parents[1], id)
}

// task returns the task of a landing, or the zero task if the document does not have it.
func (k structureChecker) task(c *claim) specs.Task {
	if i := slices.IndexFunc(k.tasks, func(t specs.Task) bool { return t.ID == c.landing.Task }); i >= 0 {
		return k.tasks[i]
	}
	return specs.Task{}
}

// provenBy returns a task whose test is the commands that a landing's commit names.
func (k structureChecker) provenBy(c *claim) specs.Task {
	return specs.Task{Test: specs.Test{Paths: k.task(c).Test.Paths, Commands: c.evidence.Tests}}
}

// checkNoSource faults code in a landing of tests, unless it was approved.
func (k structureChecker) checkNoSource(c *claim) {
	isApproved := slices.ContainsFunc(c.evidence.Exceptions, func(e state.Exception) bool { return e.Kind == state.ExceptNoRed })
	for _, f := range c.project.Source {
		// The first release took any file for a test that is named like one.
		if !isApproved && !c.landing.Unseparated && !toolchain.IsTestFile(f.Path) {
			c.fault("it changes %s, which is code, and no test failed without that", f.Path)
		}
	}
}

// checkNoSuite faults a landing that names no suite, unless the project had none yet.
func (k structureChecker) checkNoSuite(c *claim, changed string) error {
	tree := k.subject.repo.At(c.commit.ID)
	project, err := toolchain.Detect(tree, toolchain.GivenIn(k.config.Test))
	if err != nil {
		return err
	}
	for _, command := range project.Suite.Texts() {
		missing, err := toolchain.Missing(tree, command)
		if err != nil {
			return err
		}
		if missing == "" {
			c.fault("it changes %s, and names no suite", changed)
			break
		}
	}
	return nil
}

// checkOnlyTests faults those of a red commit's changes that are neither tests nor what tests need in order to run.
func (k structureChecker) checkOnlyTests(c *claim, red git.Commit, changes []git.Change) error {
	if c.landing.Unseparated {
		return nil
	}
	repo := k.subject.repo
	scaffold, err := toolchain.ScaffoldOf(repo.At(red.Parents[0]), repo.At(red.ID), git.Added(changes))
	if err != nil {
		return err
	}
	debts := slices.Concat(c.evidence.Owed, c.evidence.Paid)
	for _, change := range changes {
		isTest := toolchain.IsTestFile(change.Path) || c.project.IsTest(change.Path) || slices.Contains(debts, change.Path)
		isPlaceholder := change.IsNew() && change.To.IsEmpty() && scaffold.NeedsEmpty(change.Path)
		isProject := isPlaceholder || scaffold.Has(change.Path, change.IsNew()) || toolchain.IsManifest(change.Path)
		if isTest || isProject {
			continue
		}
		file, err := landing.ReadFile(repo, change)
		if err != nil {
			return err
		}
		if !toolchain.MayHaveInlineTests(change.Path) || proof.ChangesCode(file) {
			c.fault("its red commit changes %s, which is neither a test file nor a manifest", change.Path)
		}
	}
	return nil
}

// checkRed requires a red commit that stands on the branch and has only tests. Unless they are owed, those must land whole.
func (k structureChecker) checkRed(c *claim) error {
	red := k.subject.byID[c.evidence.Red]
	if len(red.Parents) != 1 || !k.isBehind(c, red.ID) {
		c.fault("its red commit is not behind it")
		return nil
	}
	if !k.subject.reaches(c.base(), red.Parents[0]) {
		c.fault("its red commit does not stand on the branch")
	}
	changes, err := k.subject.changes(red.Parents[0], red.ID)
	if err != nil {
		return err
	}
	if err := k.checkOnlyTests(c, red, changes); err != nil {
		return err
	}
	if c.landing.Unseparated {
		c.note("its tests share a file with code, so its red commit was not separated")
		if !slices.ContainsFunc(changes, func(change git.Change) bool { return toolchain.MayHaveInlineTests(change.Path) }) {
			c.fault("its red commit has no tests that could not be separated")
		}
	}
	if c.landing.Proof == state.RedOnly {
		return nil
	}
	for _, id := range c.evidence.Failed {
		if !slices.Contains(c.evidence.Passed, id) {
			c.fault("%s was red, and is not said to have passed", results.ShortName(id))
		}
	}
	return k.checkFrozen(c, changes)
}

// checkFrozen compares the tests among a red commit's changes with those that landed, unless other work has changed their files too.
func (k structureChecker) checkFrozen(c *claim, changes []git.Change) error {
	repo := k.subject.repo
	for _, change := range changes {
		onBranch, errBranch := repo.File(c.base(), change.Path)
		landed, errLanded := repo.File(c.commit.ID, change.Path)
		if err := errors.Join(errBranch, errLanded); err != nil {
			return err
		}
		if !c.project.IsTest(change.Path) || onBranch != change.From || landed == change.To {
			continue
		}
		sinceRed, err := landing.ReadFile(repo, git.Change{Path: change.Path, From: change.To, To: landed})
		if err != nil {
			return err
		}
		if proof.MayWeaken(sinceRed) {
			c.fault("%s is not as it was in its red commit %.12s", change.Path, c.evidence.Red)
		}
	}
	return nil
}

// checkExceptions faults the exceptions that the files show, and that the commit does not record.
func (k structureChecker) checkExceptions(c *claim, changes []git.Change) error {
	repo := k.subject.repo
	project, err := landing.ProjectBetween(repo, c.project, c.base(), c.commit.ID)
	if err != nil {
		return err
	}
	for _, change := range changes {
		isRecorded := slices.ContainsFunc(c.evidence.Exceptions, func(e state.Exception) bool { return e.Subject == change.Path })
		wasJudged := slices.Contains(c.owed, change.Path) // An owed file is judged when it is written.
		if isRecorded || wasJudged || !project.Concerns(change.Path) {
			continue
		}
		file, err := landing.ReadFile(repo, change)
		if err != nil {
			return err
		}
		for _, e := range project.In(file) {
			c.fault("it records no approval for %s (%s)", e, e.Detail)
		}
	}
	return nil
}

// checkEscapes faults a path or a link out of the commit, by which a replay might pass on this machine alone.
func (k structureChecker) checkEscapes(c *claim, changes []git.Change) error {
	escape, err := pool.New(k.subject.repo, "", poolName, k.config).Escape(c.commit.ID, changes, k.task(c).Text)
	if escape != nil {
		c.fault("%s", escape.Reason)
	}
	return err
}
