package pool

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/loop/loop/runner/internal/store"
	"github.com/loop/loop/runner/internal/sys/git"
	"github.com/loop/loop/runner/state"
)

// These are the places that a commit must not lead to, in the words of a refusal.
const (
	intoWorktree = "one of loop's own folders"
	intoCheckout = "the user's checkout"
	outside      = "a place outside the repository"
)

// maxEscapesShown bounds the detail of a refusal.
const maxEscapesShown = 20

// Escape returns a refusal if changes, which lead to a commit, add a path or a link by which a test could read other files than
// that commit's: those of a worktree, or of the user's checkout. A folder that the task's text names is taken for the project's own.
func (p *Pool) Escape(commit string, changes []git.Change, task string) (*state.Refusal, error) {
	f := escapeFinder{pool: p, commit: commit, task: task, spellings: spellingsOf(p.checkoutRoots())}
	var found []escape
	for _, c := range changes {
		escapes, err := f.inChange(c)
		if err != nil {
			return nil, err
		}
		found = append(found, escapes...)
	}
	found, err := p.withoutMoved(found, changes)
	if len(found) == 0 || err != nil {
		return nil, err
	}
	var detail strings.Builder
	detail.WriteString("A commit must pass in any clone. Use paths within the repository, from its root or from the file that has them.\n")
	for _, e := range found[:min(len(found), maxEscapesShown)] {
		fmt.Fprintf(&detail, "\n%s: %.300s", e.file, e.text)
	}
	return &state.Refusal{Reason: found[0].file + " " + found[0].how, Detail: detail.String()}, nil
}

// HiddenEscape is [Pool.Escape] for tests that are laid beside a commit. It returns the fault in words that quote nothing of them, or "".
func (p *Pool) HiddenEscape(commit string, tests store.HiddenTests, task string) string {
	f := escapeFinder{pool: p, commit: commit, task: task, spellings: spellingsOf(p.checkoutRoots())}
	for _, file := range slices.Sorted(maps.Keys(tests)) {
		if found := f.inText(file, string(tests[file])); len(found) > 0 {
			return "a hidden test " + found[0].how
		}
	}
	return ""
}

// An escape is a line of a file, or the target of a link, that leads out of the commit.
type escape struct{ file, text, how string }

// withoutMoved leaves out what the changed files had before, since that is not the change's doing.
func (p *Pool) withoutMoved(found []escape, changes []git.Change) ([]escape, error) {
	for _, c := range changes {
		if len(found) == 0 || c.From.IsSubmodule() {
			continue
		}
		before, err := p.Repo.Content(c.From)
		if err != nil {
			return nil, err
		}
		lines := map[string]bool{}
		for line := range strings.Lines(string(before)) {
			lines[strings.TrimSpace(line)] = true
		}
		found = slices.DeleteFunc(found, func(e escape) bool { return lines[e.text] })
	}
	return found, nil
}
