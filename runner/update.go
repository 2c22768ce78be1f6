package runner

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/loop/loop/runner/internal/proof"
	"github.com/loop/loop/runner/internal/sys/git"
	"github.com/loop/loop/runner/internal/toolchain/results"
)

// update returns a commit on start that has the user's newer ones too, or start if there are none.
func (r *run) update(ctx context.Context, start string) (string, error) {
	head := r.tips.head
	if current, err := r.repo.History.Contains(ctx, start, head); current || err != nil {
		return start, err
	}
	byHand := fmt.Sprintf(`nothing was changed. Merge by hand ("git switch %s; git merge %.10s"), switch back, and run again; or run without --update`, r.name.Branch(), head)
	tree, conflicts, err := r.repo.Merge(ctx, start, head)
	if err != nil {
		return "", err
	}
	kept := map[string]git.File{} // the spec's documents are never merged as text: the user's are taken in next
	for _, path := range r.documents {
		if path == r.document || slices.Contains(conflicts, path) {
			kept[path], err = r.repo.File(start, path)
		}
		if err != nil {
			return "", err
		}
	}
	conflicts = slices.DeleteFunc(conflicts, func(path string) bool { return slices.Contains(r.documents, path) })
	if len(conflicts) > 0 {
		return "", fmt.Errorf("your commits conflict with %s in %s, so %s", r.name.Branch(), strings.Join(conflicts, ", "), byHand)
	}
	tree, err = r.repo.Overlay(ctx, tree, kept)
	if err != nil {
		return "", err
	}
	merge, err := r.repo.Commit(ctx, tree, r.name.UpdateMessage(head), start, head)
	if err != nil {
		return "", err
	}
	if broken, err := r.brokenBy(ctx, merge, start, head); err != nil {
		return "", err
	} else if len(broken) > 0 {
		return "", fmt.Errorf(`merged with your commits, %s would break: %s ("loop logs %s" shows it). So %s`, r.name.Branch(), results.Failure(broken), BaselineLog, byHand)
	}
	return merge, r.note("merging your commit %.10s into %s", head, r.name.Branch())
}

// brokenBy returns what fails on a merge, and on none of its parents. The next baseline would excuse that for good.
func (r *run) brokenBy(ctx context.Context, merge string, parents ...string) (broken []string, err error) {
	for i, commit := range append([]string{merge}, parents...) {
		log := r.workshop.Log(BaselineLog)
		fmt.Fprintf(log, "\n── for the update, on %.10s\n", commit)
		project, err := r.projectAt(commit)
		if err != nil {
			return nil, err
		}
		commands := slices.Concat(project.Suite, project.Checks).Texts()
		commands, err = proof.WithChanged(commands, nil)
		if err != nil {
			return nil, err
		}
		trial := baselineTrial(commit, commands, log)
		trial.Base = parents[0]
		seen, err := r.workshop.Judges.Try(ctx, trial)
		if seen.Refusal != nil {
			err = errors.Join(err, brokenEnvironment(seen.Refusal))
		}
		if failing := seen.Reports.Failing(); i == 0 {
			broken = failing
		} else {
			broken = slices.DeleteFunc(broken, func(id string) bool { return slices.Contains(failing, id) })
		}
		if err != nil || len(broken) == 0 {
			return nil, err
		}
	}
	return broken, nil
}
