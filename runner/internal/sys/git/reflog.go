package git

import (
	"context"
	"strings"
)

// Reflog returns where a ref has been, newest first, each with why it moved there. A ref may have no log.
func (r Refs) Reflog(ctx context.Context, ref string) ([]Entry, error) {
	out, err := r.repo.git(ctx, "--no-optional-locks", "log", "--walk-reflogs", "--no-show-signature", "--format=%H %gs", ref, "--")
	var moves []Entry
	for line := range strings.Lines(out) {
		commit, why, _ := strings.Cut(strings.TrimSpace(line), " ")
		moves = append(moves, Entry{commit, why})
	}
	return moves, err
}

// CurrentBranch returns the full name of the branch that the user has checked out, or "HEAD" if there is none.
func (r Refs) CurrentBranch(ctx context.Context) (string, error) {
	return r.repo.git(ctx, "rev-parse", "--symbolic-full-name", "HEAD")
}

// Unmerged returns the commits in the history of tip that are in the history of none of the others, newest first and each before its parents.
func (h History) Unmerged(ctx context.Context, tip string, others ...string) ([]Commit, error) {
	revisions := strings.Join(append([]string{tip}, others...), "\n^") + "\n"
	out, err := call{dir: h.repo.Root, stdin: revisions}.run(ctx, "rev-list", "--topo-order", "--no-commit-header", "--format=%H %P%n%B%x00", "--stdin")
	var commits []Commit
	for _, record := range fields(out) {
		head, message, _ := strings.Cut(strings.TrimSpace(record), "\n")
		if ids := strings.Fields(head); len(ids) > 0 {
			commits = append(commits, Commit{ID: ids[0], Parents: ids[1:], Message: message})
		}
	}
	return commits, err
}

// Copies returns the commits that only one of two histories has, and whose change the other has in a commit of its own.
func (h History) Copies(ctx context.Context, a, b string) ([]Entry, error) {
	marked, err := h.repo.git(ctx, "rev-list", "--cherry-mark", "--no-merges", "--no-commit-header", "--format=%m%H %B%x00", a+"..."+b)
	var copies []Entry
	for _, record := range fields(marked) {
		if entry, isCopy := strings.CutPrefix(strings.TrimSpace(record), "="); isCopy {
			commit, message, _ := strings.Cut(entry, " ")
			copies = append(copies, Entry{commit, message})
		}
	}
	return copies, err
}
