package audit

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/loop/loop/runner/internal/branch"
	"github.com/loop/loop/runner/internal/proof"
	"github.com/loop/loop/runner/internal/sys/git"
	"github.com/loop/loop/runner/internal/sys/pool"
	"github.com/loop/loop/runner/internal/toolchain"
	"github.com/loop/loop/runner/internal/toolchain/results"
	"github.com/loop/loop/runner/internal/toolchain/runners"
	"github.com/loop/loop/runner/state"
	"github.com/loop/loop/specs"
)

func (l *landing) fault(format string, args ...any) {
	l.entry.Faults = append(l.entry.Faults, fmt.Sprintf(format, args...))
}

func (l *landing) note(format string, args ...any) {
	l.entry.Notes = append(l.entry.Notes, fmt.Sprintf(format, args...))
}

// checkStructure checks what the commits show by themselves.
func (a *auditor) checkStructure(l *landing) error {
	l.entry = Entry{ID: l.Task, Title: l.Title, Commit: l.ID, Proof: l.Proof, Verdict: Holds, Exceptions: l.Trailers["Exception"], ApprovedBy: l.Trailers["Approved-By"]}
	if len(l.Parents) < 2 {
		l.entry.Verdict = Unproven
		l.note("it is no merge, so a squash or a rebase has dropped its proof")
		return nil
	}
	changes, err := a.changes(l.Parents[0], l.ID)
	if err != nil {
		return err
	}
	if l.ByExitStatus {
		l.note("by exit status")
	}
	if len(l.entry.Exceptions) > 0 && len(l.entry.ApprovedBy) == 0 {
		l.fault("it has exceptions, and names nobody who approved them")
	}
	switch l.Proof {
	case state.Attested, state.Reported:
		l.entry.Verdict = Word
		if len(changes) > 0 {
			l.fault("it is only someone's word, and changes %s", changes[0].Path)
		}
	case state.RedGreen:
		err = a.checkRed(l)
	case state.RedOnly:
		err = errors.Join(a.checkOnlyTests(l, "it", l.Parents[0], l.ID, changes), a.checkRed(l))
	case state.Covered:
		err = a.checkOnlyTests(l, "it", l.Parents[0], l.ID, changes)
	case state.Checked:
		if failed := l.Trailers.One("Fails-On"); len(l.Trailers["Fails"]) > 0 && !a.isBehind(l, failed) {
			l.fault("the commit on which its tests failed is not behind it")
		}
	default:
		l.fault("%q is no proof that this version of loop knows", l.Proof)
	}
	if l.Proof == state.Checked && len(changes) > 0 && len(l.Trailers["Suite"]) == 0 {
		err = errors.Join(err, a.checkUntested(l, changes[0].Path))
	}
	if l.Proof != state.Checked && l.entry.Verdict == Holds && len(l.Trailers["Test"]) == 0 {
		l.fault("it names no test")
	}
	return errors.Join(err, a.checkExceptions(l, changes), a.checkEscapes(l, changes))
}

// checkEscapes faults a path or a link out of the commit, by which a replay might pass on this machine alone.
func (a *auditor) checkEscapes(l *landing, changes []git.Change) error {
	var text string
	if i := slices.IndexFunc(a.Spec.Tasks, func(t specs.Task) bool { return t.ID == l.Task }); i >= 0 {
		text = a.Spec.Tasks[i].Text
	}
	escape, err := pool.New(a.repo, "", "audit", a.Config).Escape(l.ID, changes, text)
	if escape != nil {
		l.fault("%s", escape.Reason)
	}
	return err
}

// checkUntested faults a landing that names no suite, unless the project had none yet.
func (a *auditor) checkUntested(l *landing, changed string) error {
	project, err := toolchain.Detect(a.repo.At(l.ID), toolchain.GivenIn(a.Config.Test))
	if err != nil {
		return err
	}
	for _, command := range project.Suite.Texts() {
		missing, err := toolchain.Missing(a.repo.At(l.ID), command)
		if err != nil {
			return err
		}
		if missing == "" {
			l.fault("it changes %s, and names no suite", changed)
			break
		}
	}
	return nil
}

// changes returns what differs between two commits, the spec's documents and evidence apart.
func (a *auditor) changes(from, to string) ([]git.Change, error) {
	changes, err := a.repo.Changes(from, to)
	if a.document == "" {
		return changes, err
	}
	folder := path.Dir(a.document)
	return slices.DeleteFunc(changes, func(c git.Change) bool {
		return c.Path == a.document || path.Ext(c.Path) == ".md" && (path.Dir(c.Path) == folder || path.Dir(c.Path) == path.Join(folder, "evidence"))
	}), err
}

// isBehind reports whether a commit is in the history of a landing's second parent.
func (a *auditor) isBehind(l *landing, id string) bool { return a.reaches(l.Parents[1], id) }

func (a *auditor) reaches(from, id string) bool {
	seen := map[string]bool{}
	for queue := []string{from}; len(queue) > 0; queue = queue[1:] {
		if queue[0] == id {
			return true
		}
		if !seen[queue[0]] {
			seen[queue[0]] = true
			queue = append(queue, a.commits[queue[0]].Parents...)
		}
	}
	return false
}

func (a *auditor) project(l *landing) proof.Project {
	var task specs.Task
	if i := slices.IndexFunc(a.Spec.Tasks, func(t specs.Task) bool { return t.ID == l.Task }); i >= 0 {
		task.Test.Paths = a.Spec.Tasks[i].Test.Paths
	}
	task.Test.Commands = l.Trailers["Test"]
	return proof.Rules{Document: a.document, Suite: l.Trailers["Suite"], TestFiles: a.Config.Test.Files}.Project(task)
}

// checkOnlyTests faults the changes from one commit to another that are neither tests nor what those need in order to run.
func (a *auditor) checkOnlyTests(l *landing, what, from, to string, changes []git.Change) error {
	project := a.project(l)
	scaffold, err := toolchain.ScaffoldOf(a.repo.At(from), a.repo.At(to), git.Added(changes))
	if err != nil {
		return err
	}
	for _, c := range changes {
		isTest := project.IsTest(c.Path) || slices.Contains(slices.Concat(l.Trailers["Owed"], l.Trailers["Paid"]), c.Path)
		isScaffold := scaffold.Has(c.Path, c.IsNew()) || c.IsNew() && c.To.IsEmpty() && scaffold.NeedsEmpty(c.Path)
		isProject := isScaffold || toolchain.IsManifest(c.Path)
		if !isTest && !isProject && !l.Unseparated {
			l.fault("%s changes %s, which is neither a test file nor a manifest", what, c.Path)
		}
	}
	return nil
}

func (a *auditor) checkRed(l *landing) error {
	red := a.commits[l.Trailers.One("Red")]
	if len(red.Parents) != 1 || !a.isBehind(l, red.ID) {
		l.fault("its red commit is not behind it")
		return nil
	}
	if !a.reaches(l.Parents[0], red.Parents[0]) {
		l.fault("its red commit does not stand on the branch")
	}
	changes, err := a.changes(red.Parents[0], red.ID)
	err = errors.Join(err, a.checkOnlyTests(l, "its red commit", red.Parents[0], red.ID, changes))
	if l.Unseparated {
		l.note("its tests share a file with code, so its red commit was not separated")
		if !slices.ContainsFunc(changes, func(c git.Change) bool { return toolchain.MayHaveInlineTests(c.Path) }) {
			l.fault("its red commit has no tests that could not be separated")
		}
	}
	if l.Proof == state.RedOnly {
		return err
	}
	for _, id := range l.Trailers["Failed"] {
		if !slices.Contains(l.Trailers["Passed"], id) {
			l.fault("%s was red, and is not said to have passed", results.ShortName(id))
		}
	}
	return errors.Join(err, a.checkFrozen(l, red, changes))
}

// checkFrozen compares the red tests with those that landed, unless other work has changed their files too.
func (a *auditor) checkFrozen(l *landing, red git.Commit, changes []git.Change) (err error) {
	project := a.project(l)
	for _, c := range changes {
		onBranch, errBranch := a.repo.File(l.Parents[0], c.Path)
		landed, errLanded := a.repo.File(l.ID, c.Path)
		err = errors.Join(err, errBranch, errLanded)
		if project.IsTest(c.Path) && onBranch == c.From && landed != c.To {
			l.fault("%s is not as it was in its red commit %.12s", c.Path, red.ID)
		}
	}
	return err
}

// checkExceptions looks for those that the files show, and that the commit does not record.
func (a *auditor) checkExceptions(l *landing, changes []git.Change) error {
	project, errReach := a.project(l).Between(a.repo.At(l.Parents[0]), a.repo.At(l.ID))
	paths, errPaths := a.repo.Paths(l.Parents[0])
	newlyTested, err := toolchain.NewlyTested(a.repo.At(l.Parents[0]), a.repo.At(l.ID))
	err = errors.Join(err, errReach, errPaths)
	project.NewlyTested = newlyTested
	project.Untested = !slices.ContainsFunc(paths, runners.HoldsTests)
	for _, c := range changes {
		recorded := slices.ContainsFunc(l.entry.Exceptions, func(e string) bool { return strings.HasSuffix(e, ": "+c.Path) })
		if recorded || !project.Concerns(c.Path) || slices.Contains(branch.OwedPaths(l.open), c.Path) { // an owed file was judged when it was written
			continue
		}
		before, errBefore := a.repo.Content(c.From)
		after, errAfter := a.repo.Content(c.To)
		err = errors.Join(err, errBefore, errAfter)
		for _, e := range project.In(proof.File{Path: c.Path, Before: before, After: after}) {
			l.fault("it records no approval for %s (%s)", e, e.Detail)
		}
	}
	return err
}
