package git

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/object"
)

// History answers questions about the commit graph of a repository.
type History struct{ repo *Repo }

// A Commit is a commit's id, message and parents.
type Commit struct {
	ID, Message string
	Parents     []string
}

// An Entry is a commit and its message.
type Entry struct {
	Commit, Message string
}

// IsShallow reports whether the repository lacks the start of its history.
func (h History) IsShallow(ctx context.Context) (bool, error) {
	answer, err := h.repo.git(ctx, "rev-parse", "--is-shallow-repository")
	return answer == "true", err
}

// RootCommit returns the first commit of the checkout's history, which all clones of a repository share.
func (h History) RootCommit(ctx context.Context) (string, error) {
	shallow, err := h.IsShallow(ctx)
	if err != nil {
		return "", err
	}
	if shallow {
		return "", fmt.Errorf(`%s is a shallow clone, and commits cannot travel without their history; run "git fetch --unshallow"`, h.repo.Root)
	}
	return h.repo.git(ctx, "rev-list", "--first-parent", "--max-parents=0", "HEAD")
}

// Contains reports whether ancestor is in the history of commit, or is commit.
func (h History) Contains(ctx context.Context, commit, ancestor string) (bool, error) {
	if known, err := h.repo.Resolve(ctx, ancestor); known == "" {
		return false, err
	}
	_, err := h.repo.git(ctx, "merge-base", "--is-ancestor", ancestor, commit)
	if isExitOne(err) {
		return false, nil
	}
	return err == nil, err
}

// maxNearCommits is more than a task makes on top of its base.
const maxNearCommits = 16

// IsNearAncestor reports whether ancestor is commit, or among the first few of its ancestors. It starts no process.
func (h History) IsNearAncestor(ancestor, commit string) bool {
	if !IsHash(ancestor) || !IsHash(commit) {
		return false
	}
	near := []string{commit}
	for i := 0; i < len(near) && i < maxNearCommits; i++ {
		if near[i] == ancestor {
			return true
		}
		parents, _ := h.repo.Parents(near[i]) // A shallow history ends with a commit that cannot be read.
		near = append(near, parents...)
	}
	return false
}

// MergeBase returns the last commit that two have in common, or the first of them if their histories never meet.
func (h History) MergeBase(ctx context.Context, a, b string) (string, error) {
	out, err := h.repo.git(ctx, "merge-base", a, b)
	if isExitOne(err) {
		return a, nil
	}
	return strings.TrimSpace(out), err
}

// Between returns the commits that to has and from has not, newest first.
func (h History) Between(ctx context.Context, from, to string) ([]Entry, error) {
	return h.log(ctx, from+".."+to)
}

// Beyond returns the commits that tip reaches and none of the others do, newest first.
func (h History) Beyond(ctx context.Context, tip string, others ...string) ([]Entry, error) {
	return h.log(ctx, slices.Concat([]string{tip, "--not"}, others, []string{"--"})...)
}

// Merges returns the merges in a commit's history whose message contains text, newest first.
func (h History) Merges(ctx context.Context, commit, text string) ([]Entry, error) {
	return h.log(ctx, "--merges", "--date-order", "--fixed-strings", "--grep="+text, commit)
}

func (h History) log(ctx context.Context, args ...string) ([]Entry, error) {
	out, err := h.repo.git(ctx, append([]string{"rev-list", "--no-commit-header", "--format=%H %B%x00"}, args...)...)
	var entries []Entry
	for _, record := range splitNul(out) {
		if commit, message, ok := strings.Cut(strings.TrimSpace(record), " "); ok {
			entries = append(entries, Entry{commit, message})
		}
	}
	return entries, err
}

// Unmerged returns the commits in the history of tip that are in the history of none of the others, newest first and each before its parents.
func (h History) Unmerged(ctx context.Context, tip string, others ...string) ([]Commit, error) {
	revisions := strings.Join(append([]string{tip}, others...), "\n^") + "\n"
	out, err := call{dir: h.repo.Root, stdin: revisions}.run(ctx, "rev-list", "--topo-order", "--no-commit-header", "--format=%H %P%n%B%x00", "--stdin")
	var commits []Commit
	for _, record := range splitNul(out) {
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
	for _, record := range splitNul(marked) {
		if entry, isCopy := strings.CutPrefix(strings.TrimSpace(record), "="); isCopy {
			commit, message, _ := strings.Cut(entry, " ")
			copies = append(copies, Entry{commit, message})
		}
	}
	return copies, err
}

// Ancestors returns a commit and all its ancestors, each after its parents, and those of a first parent first.
func (h History) Ancestors(tip string) (history []Commit, err error) {
	err = h.repo.objects.read(func(store *objectStore) error {
		read := map[string]Commit{}
		done := map[string]bool{}
		history = nil
		for stack := []string{tip}; len(stack) > 0; {
			id := stack[len(stack)-1]
			c, known := read[id]
			if known {
				stack = stack[:len(stack)-1]
				if !done[id] {
					history = append(history, c)
					done[id] = true
				}
				continue
			}
			commit, err := object.GetCommit(store, plumbing.NewHash(id))
			if err != nil {
				return err
			}
			c = Commit{ID: id, Message: commit.Message}
			for _, parent := range commit.ParentHashes {
				c.Parents = append(c.Parents, parent.String())
			}
			read[id] = c
			for _, parent := range slices.Backward(c.Parents) {
				stack = append(stack, parent)
			}
		}
		return nil
	})
	return history, err
}
