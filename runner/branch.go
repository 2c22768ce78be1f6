package runner

import (
	"context"
	"errors"
	"reflect"
	"slices"

	"github.com/loop/loop/runner/internal/branch"
	"github.com/loop/loop/runner/internal/report"
	"github.com/loop/loop/runner/internal/schedule"
	"github.com/loop/loop/runner/internal/sys/git"
	"github.com/loop/loop/runner/state"
	"github.com/loop/loop/specs"
)

// A branchWriter moves the run's branch, and keeps the spec's documents on it up to date.
type branchWriter struct {
	site   *site
	tasks  *schedule.Tasks
	events *recorder
	// tips is as the run found it, except that its Branch follows every move.
	tips branch.Tips
}

func (w *branchWriter) move(ctx context.Context, to, reason string) error {
	if err := w.site.branch.Move(ctx, w.tips, to, reason); err != nil {
		return w.recordStrays(err)
	}
	w.tips.Branch = to
	return nil
}

// checkUnmoved returns an error if something else has moved the branch.
func (w *branchWriter) checkUnmoved(ctx context.Context) error {
	return w.recordStrays(w.site.branch.CheckUnmoved(ctx, w.tips))
}

// recordStrays returns an error as it is. If that says that something else moved the branch, it journals the commits.
func (w *branchWriter) recordStrays(err error) error {
	if moved, ok := errors.AsType[*branch.MovedError](err); ok {
		return errors.Join(err, w.events.record(state.BranchStrayed{Commits: moved.Commits}))
	}
	return err
}

// takeInSpec makes a commit on start that has the user's documents, committed or not, with the landed tasks ticked.
// It returns the event to record once the branch is there.
func (w *branchWriter) takeInSpec(ctx context.Context, start string) (state.BranchSet, error) {
	repo := w.site.repo
	set := state.BranchSet{Commit: start, Companions: map[string]string{}}
	changes := map[string]git.File{}
	for _, document := range w.site.documents {
		old, err := repo.File(start, document)
		if err != nil {
			return set, err
		}
		var file git.File // An ignored document is removed, if it was taken in before git came to ignore it.
		switch {
		case w.site.isIgnored(document):
		case document == w.site.document:
			file, err = w.storeTasks(ctx, old)
		default:
			file, set.Companions[document], err = w.storeCompanion(ctx, start, document, old)
		}
		if err != nil {
			return set, err
		}
		if file != old {
			changes[document] = file
		}
	}
	if len(changes) == 0 {
		return set, nil
	}
	tree, err := repo.Overlay(ctx, start, changes)
	if err != nil {
		return set, err
	}
	set.Commit, err = repo.Commit(ctx, tree, w.site.name.SpecMessage(), start)
	return set, err
}

// storeTasks returns the user's task document, with all that runs have added to it.
func (w *branchWriter) storeTasks(ctx context.Context, old git.File) (git.File, error) {
	content, err := w.site.repo.Checkout.ReadFiltered(ctx, w.site.document)
	if err != nil {
		return git.File{}, err
	}
	var landed []string
	for _, t := range w.tasks.State.Tasks {
		if t.Status == state.Landed {
			landed = append(landed, t.ID)
		}
	}
	format := w.tasks.Plan.Spec.Options
	content = format.Tick(amendDocument(content, format, w.tasks.State), landed...)
	return w.site.repo.WriteBlob(ctx, content, old)
}

// storeCompanion returns the version of a companion that the branch is to have, and the blob of the user's version.
func (w *branchWriter) storeCompanion(ctx context.Context, start, document string, old git.File) (git.File, string, error) {
	repo := w.site.repo
	content, err := repo.Checkout.ReadFiltered(ctx, document)
	if err != nil {
		return git.File{}, "", err
	}
	users, err := repo.WriteBlob(ctx, content, old)
	if err != nil {
		return git.File{}, "", err
	}
	// A task may have changed a companion on the branch. That stands until the user edits it.
	if w.tips.Branch != "" && old != (git.File{}) && w.tasks.State.Companions[document] == users.Blob {
		return old, users.Blob, nil
	}
	if document != w.site.testingPlan || start == w.tips.Head {
		return users, users.Blob, nil
	}
	// The results on the branch stay, as ticks do.
	earlier, err := repo.Read(start, document)
	if err != nil {
		return git.File{}, "", err
	}
	file, err := repo.WriteBlob(ctx, specs.KeepResults(content, earlier), old)
	return file, users.Blob, err
}

// writeAmendments commits the findings, sub-tasks and comments that the task document on the branch lacks.
func (w *branchWriter) writeAmendments(ctx context.Context) error {
	if !w.site.commitsDocument() {
		return nil
	}
	repo, fold := w.site.repo, w.tasks.State
	file, err := repo.File(fold.Tip, w.site.document)
	if err != nil {
		return err
	}
	content, err := repo.Read(fold.Tip, w.site.document)
	if err != nil {
		return err
	}
	amended := amendDocument(content, w.tasks.Plan.Spec.Options, fold)
	if len(amended) == len(content) {
		return nil
	}
	file, err = repo.WriteBlob(ctx, amended, file)
	if err != nil {
		return err
	}
	tree, err := repo.Overlay(ctx, fold.Tip, map[string]git.File{w.site.document: file})
	if err != nil {
		return err
	}
	return w.commitDocuments(ctx, tree, w.site.name.SpecMessage())
}

// writeFailedResults commits the papers of a verification that is blocked, if that ran on what the branch has.
func (w *branchWriter) writeFailedResults(ctx context.Context, papers report.Papers) error {
	repo, fold := w.site.repo, w.tasks.State
	if t := fold.Task(fold.Verification.By); t == nil || t.Status != state.Blocked {
		return nil
	}
	changes, err := repo.Changes(fold.Verification.Commit, fold.Tip)
	if err != nil {
		return err
	}
	if slices.ContainsFunc(changes, func(c git.Change) bool { return c.Path != w.site.document }) {
		return nil // The results are written already, or are of other code.
	}
	tree, err := papers.Onto(ctx, repo, fold.Tip)
	if err != nil {
		return err
	}
	return w.commitDocuments(ctx, tree, w.site.name.EvidenceMessage())
}

// commitDocuments moves the branch on to a tree that differs from it only in the spec's documents, if at all.
func (w *branchWriter) commitDocuments(ctx context.Context, tree, message string) error {
	repo, fold := w.site.repo, w.tasks.State
	changes, err := repo.Changes(fold.Tip, tree)
	if err != nil || len(changes) == 0 {
		return err
	}
	commit, err := repo.Commit(ctx, tree, message, fold.Tip)
	if err != nil {
		return err
	}
	if err := w.move(ctx, commit, "amend the spec"); err != nil {
		return err
	}
	return w.events.record(state.BranchSet{Commit: commit, Companions: fold.Companions})
}

// seeCheckoutAgain is for the end of a run, since the user may have reset their branch meanwhile.
func (w *branchWriter) seeCheckoutAgain(ctx context.Context) error {
	tips, err := w.site.branch.Tips(ctx)
	if err != nil {
		return err
	}
	seen, err := w.site.seeCheckout(ctx, tips)
	if err != nil || reflect.DeepEqual(seen.Checkout, w.tasks.State.Checkout) {
		return err
	}
	return w.events.record(seen)
}

// lacksRebuild reports whether a tip has work that has not passed when built from nothing.
func (w *branchWriter) lacksRebuild(tip string) bool {
	fold := w.tasks.State
	hasWork := slices.ContainsFunc(fold.Nodes, func(t *state.Task) bool { return t.Commit != "" && t.Proof != state.Attested })
	switch {
	case !hasWork || fold.Checkout.Merged:
		return false
	case fold.Rebuild.Commit == "" || fold.Rebuild.Failure.Exists():
		return true
	}
	changes, err := w.site.repo.Changes(fold.Rebuild.Commit, tip)
	return err != nil || slices.ContainsFunc(changes, func(c git.Change) bool { return !slices.Contains(w.site.documents, c.Path) })
}
