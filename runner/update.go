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

// update returns a commit on start that has the user's head too, or start if it has that already.
func (b baseliner) update(ctx context.Context, start, head string) (string, error) {
	site := b.briefs.site
	if isCurrent, err := site.repo.History.Contains(ctx, start, head); isCurrent || err != nil {
		return start, err
	}
	name := site.name.Branch()
	const format = `nothing was changed. Merge by hand ("git switch %s; git merge %.10s"), switch back, and run again; or run without --update`
	remedy := fmt.Sprintf(format, name, head)

	tree, conflicts, err := site.mergeCode(ctx, start, head)
	if err != nil {
		return "", err
	}
	if len(conflicts) > 0 {
		return "", fmt.Errorf("your commits conflict with %s in %s, so %s", name, strings.Join(conflicts, ", "), remedy)
	}
	merge, err := site.repo.Commit(ctx, tree, site.name.UpdateMessage(head), start, head)
	if err != nil {
		return "", err
	}
	broken, err := b.brokenBy(ctx, merge, start, head)
	if err != nil {
		return "", err
	}
	if len(broken) > 0 {
		const format = `merged with your commits, %s would break: %s ("loop logs %s" shows it). So %s`
		return "", fmt.Errorf(format, name, results.Failure(broken), BaselineLog, remedy)
	}
	return merge, b.events.note("merging your commit %.10s into %s", head, name)
}

// mergeCode merges the user's head into start. The task document, and any
// companion that conflicts, stay as they are in start, because the user's are taken in next.
func (s *site) mergeCode(ctx context.Context, start, head string) (tree string, conflicts []string, err error) {
	tree, conflicts, err = s.repo.Merge(ctx, start, head)
	if err != nil {
		return "", nil, err
	}
	kept := map[string]git.File{}
	for _, document := range s.documents {
		if document != s.document && !slices.Contains(conflicts, document) {
			continue
		}
		kept[document], err = s.repo.File(start, document)
		if err != nil {
			return "", nil, err
		}
	}
	conflicts = slices.DeleteFunc(conflicts, func(file string) bool { return slices.Contains(s.documents, file) })
	if len(conflicts) > 0 {
		return "", conflicts, nil
	}
	tree, err = s.repo.Overlay(ctx, tree, kept)
	return tree, nil, err
}

// brokenBy returns what fails on a merge, and on neither of its parents. The next baseline would excuse that for good.
func (b baseliner) brokenBy(ctx context.Context, merge, start, head string) ([]string, error) {
	broken, err := b.failingOn(ctx, merge, start)
	for _, parent := range []string{start, head} {
		if err != nil || len(broken) == 0 {
			break
		}
		var old []string
		old, err = b.failingOn(ctx, parent, start)
		broken = slices.DeleteFunc(broken, func(id string) bool { return slices.Contains(old, id) })
	}
	return broken, err
}

// failingOn returns the tests and checks that fail on a commit.
func (b baseliner) failingOn(ctx context.Context, commit, base string) ([]string, error) {
	fmt.Fprintf(b.log, "\n── for the update, on %.10s\n", commit)
	project, err := b.briefs.projectAt(commit)
	if err != nil {
		return nil, err
	}
	commands, err := proof.WithChanged(slices.Concat(project.Suite, project.Checks).Texts(), nil)
	if err != nil {
		return nil, err
	}
	trial := b.survey().Trial(commit, commands)
	trial.Base = base
	seen, err := b.env.Judges.Try(ctx, trial)
	if seen.Refusal != nil {
		err = errors.Join(err, b.survey().Untestable(seen.Refusal, nil))
	}
	return seen.Reports.Failing(), err
}
