package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/loop/loop/runner/config"
	"github.com/loop/loop/runner/internal/branch"
	"github.com/loop/loop/runner/internal/sys/git"
	"github.com/loop/loop/runner/internal/sys/secrets"
	"github.com/loop/loop/runner/state"
	"github.com/loop/loop/specs"
)

func (r *run) checkBranchIsFree(ctx context.Context) error {
	at, err := r.repo.Refs.CheckedOutAt(ctx, r.name.Ref())
	if at != "" {
		return fmt.Errorf(`%s is checked out in %s, and loop must move it; switch to another branch there, or look at it with "git switch --detach %[1]s"`, r.name.Branch(), at)
	}
	if err != nil || r.tips.branch != "" {
		return err
	}
	inTheWay, err := r.repo.Resolve(ctx, "refs/heads/loop")
	if inTheWay != "" {
		return fmt.Errorf(`git cannot have %s beside the branch "loop"; rename that one with "git branch -m loop NAME"`, r.name.Branch())
	}
	return err
}

// moveBranch moves the branch by compare-and-swap.
func (r *run) moveBranch(ctx context.Context, from, to, why string) error {
	if from == to {
		return nil
	}
	if err := r.checkBranchIsFree(ctx); err != nil {
		return err
	}
	if err := r.checkNoLeak(ctx, from, to); err != nil {
		return err
	}
	err := r.repo.Refs.Swap(ctx, r.name.Ref(), to, from, "loop: "+why)
	if err == nil {
		return nil
	}
	return cmp.Or(r.checkBranch(ctx, from), err)
}

// checkBranch stops the run if something else has moved the branch. What that put there is never taken for a landing.
func (r *run) checkBranch(ctx context.Context, tip string) error {
	now, err := r.repo.Resolve(ctx, r.name.Ref())
	switch {
	case err != nil || now == tip:
		return err
	case now == "":
		return fmt.Errorf(`something else deleted %s during the run; bring it back with "git branch %[1]s %.12s"`, r.name.Branch(), tip)
	}
	var strayed state.BranchStrayed
	commits, err := r.repo.History.Between(ctx, cmp.Or(tip, r.tips.head), now)
	for _, c := range commits {
		strayed.Commits = append(strayed.Commits, c.Commit)
	}
	return errors.Join(fmt.Errorf(`something else moved %s to %s during the run; undo that with "git branch -f %[1]s %.12[3]s", or run again to go on from there`,
		r.name.Branch(), now, cmp.Or(tip, r.tips.head)), err, r.record(strayed))
}

// prepareBranch takes the user's documents in, and takes the baseline. The
// branch moves only after that, so a broken environment leaves no trace on it.
func (r *run) prepareBranch(ctx context.Context) (err error) {
	start := r.tips.start
	if r.Update {
		start, err = r.update(ctx, start)
		if err != nil {
			return err
		}
	}
	if err := r.noteOmissions(ctx, start); err != nil {
		return err
	}
	tip, companions, err := r.takeInSpec(ctx, start)
	if err != nil {
		return err
	}
	err = r.takeBaseline(ctx, tip)
	if hint := secrets.Hint(ctx, r.Config.Keys()); hint != "" && (err != nil || len(r.state.Baseline.Failing) > 0) {
		err = errors.Join(err, r.note("%s", hint))
	}
	if err != nil {
		return err
	}
	if err := r.moveBranch(ctx, r.tips.branch, tip, "start"); err != nil {
		return err
	}
	r.tips.branch = tip
	return r.record(state.BranchSet{Commit: tip, Companions: companions})
}

// refreshBranch does what needs no agent and no test: it takes the user's documents
// in, as after a last tick by hand, and does what people have asked for.
func (r *run) refreshBranch(ctx context.Context) error {
	asked := slices.ContainsFunc(r.state.Nodes, func(t *state.Task) bool { return awaitsTick(t) || awaitsWorktree(t) })
	if r.tips.start == r.tips.head && !asked { // no branch, or one that is merged or checked out
		return nil
	}
	tip, companions, err := r.takeInSpec(ctx, r.tips.start)
	if err != nil {
		return err
	}
	if err := r.moveBranch(ctx, r.tips.branch, tip, "take in the spec"); err != nil {
		return err
	}
	r.tips.branch = tip
	if err := r.record(state.BranchSet{Commit: tip, Companions: companions, Untested: tip != r.state.Tip}); err != nil {
		return err
	}
	return r.tend(ctx, func(string) bool { return false })
}

// amended puts back into a task document what the run has added: findings, sub-tasks and comments.
func (r *run) amended(document []byte) []byte {
	for _, f := range r.state.Findings {
		document = r.spec.Options.AddFinding(document, specs.Finding(f))
	}
	for _, sub := range r.state.SubTasks {
		document = r.spec.Options.AddSubTask(document, sub.Parent, sub.ID, sub.Title)
	}
	for _, c := range r.state.Comments {
		verdict := map[bool]string{true: "approved ", false: "rejected "}[c.Approved] + c.On
		document = r.spec.Options.AddComment(document, specs.Comment{By: c.By, Verdict: verdict, Time: c.Time, Text: c.Text})
	}
	return document
}

// takeInSpec returns a commit on start that has the user's documents, committed
// or not, with the landed tasks ticked; and the hash of each companion.
func (r *run) takeInSpec(ctx context.Context, start string) (commit string, companions map[string]string, err error) {
	var landed []string
	for _, t := range r.state.Tasks {
		if t.Status == state.Landed {
			landed = append(landed, t.ID)
		}
	}
	files, err := r.removalsOfIgnored(start)
	if err != nil {
		return "", nil, err
	}
	companions = map[string]string{}
	for _, path := range r.documents {
		if r.isIgnored(path) {
			continue
		}
		content, errContent := r.repo.Checkout.ReadFiltered(ctx, path)
		there, errThere := r.repo.File(start, path)
		if err := errors.Join(errContent, errThere); err != nil {
			return "", nil, err
		}
		if path == r.document {
			content = r.spec.Options.Tick(r.amended(content), landed...)
		}
		file, err := r.repo.Store(ctx, content, there)
		if err != nil {
			return "", nil, err
		}
		// A task may have changed a companion on the branch. That stands until the user edits it.
		untouched := r.tips.branch != "" && r.state.Companions[path] == file.Blob && there != git.File{}
		if path != r.document {
			companions[path] = file.Blob
		}
		if !untouched && path == r.testingPlan && start != r.tips.head { // the results on the branch stay, as ticks do
			earlier, err := r.repo.Read(start, path)
			if err == nil {
				file, err = r.repo.Store(ctx, specs.KeepResults(content, earlier), there)
			}
			if err != nil {
				return "", nil, err
			}
		}
		if file != there && !untouched {
			files[path] = file
		}
	}
	if len(files) == 0 {
		return start, companions, nil
	}
	tree, err := r.repo.Overlay(ctx, start, files)
	if err != nil {
		return "", nil, err
	}
	commit, err = r.repo.Commit(ctx, tree, r.name.SpecMessage(), start)
	return commit, companions, err
}

// noteOmissions says what a person might expect to be part of the run, and is not.
func (r *run) noteOmissions(ctx context.Context, start string) error {
	var notes []string
	changed, errChanged := r.repo.Checkout.Uncommitted(ctx)
	ahead, errAhead := r.repo.History.Between(ctx, start, r.tips.head)
	if err := errors.Join(errChanged, errAhead); err != nil {
		return err
	}
	taken := append([]string{config.FileName}, r.documents...)
	changed = slices.DeleteFunc(changed, func(path string) bool { return slices.Contains(taken, path) || strings.HasPrefix(path, ".loop/") })
	if len(changed) > 0 {
		if len(changed) > 3 {
			changed = append(changed[:3], "…")
		}
		notes = append(notes, "uncommitted changes are not part of the run: "+strings.Join(changed, ", "))
	}
	if c := r.state.Checkout; len(c.Dropped) > 0 {
		notes = append(notes, branch.DescribeDropped(r.name, c.Dropped)+"; to build without that: "+branch.DroppedRemedy(r.name, r.spec.Path, c.Dropped[0].ID))
	} else if len(ahead) > 0 {
		notes = append(notes, fmt.Sprintf("your branch has commits that %s lacks; if the tasks need them, run with --update", r.name.Branch()))
	}
	if len(r.ignored) > 0 {
		notes = append(notes, "git ignores these documents, so they are not committed or ticked: "+strings.Join(r.ignored, ", "))
	}
	for _, t := range r.state.Tasks {
		if t.Stale != "" {
			notes = append(notes, fmt.Sprintf("task %s is stale: %s", t.ID, t.Stale))
		}
	}
	var personal []string
	for _, t := range r.open() {
		if r.needsPerson(t.ID) != "" {
			personal = append(personal, t.ID)
		}
	}
	if len(personal) > 0 {
		notes = append(notes, "these tasks will wait for a person, and hold up what depends on them: "+strings.Join(personal, ", "))
	}
	var prose []string
	for _, n := range r.plan.Nodes {
		if n.Role == state.RoleProse {
			prose = append(prose, n.ID)
		}
	}
	if len(prose) > 0 {
		notes = append(notes, "these checkpoints are only prose, so nothing checks them: "+strings.Join(prose, ", "))
	}
	for _, note := range notes {
		if err := r.note("%s", note); err != nil {
			return err
		}
	}
	return nil
}
