package git

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/go-git/go-billy/v5/osfs"
	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/storer"
	"github.com/go-git/go-git/v5/storage/filesystem"
)

// A holder is the repository of whoever works in a worktree. It is read as data: its settings are
// never loaded, and whatever is missing or damaged in it counts as not having been done.
type holder struct {
	w      Worktree
	gitDir string
	linked bool // The worktree is linked to the user's repository, which has the holder's commits too.
}

func holderOf(w Worktree) holder {
	if rec := w.repo.Worktrees.recordOf(w.Dir); rec != "" {
		return holder{w: w, gitDir: string(rec), linked: true}
	}
	return holder{w: w, gitDir: gitFolderOf(w.Dir)}
}

// gitFolderOf returns where a checkout's .git leads.
func gitFolderOf(dir string) string {
	if link := linkedTo(dir); link != "" {
		return link
	}
	return filepath.Join(dir, ".git")
}

// headOf returns the commit that a git folder's HEAD stands for, or "".
func headOf(gitDir string) string {
	head, err := storer.ResolveReference(filesystem.NewStorage(osfs.New(gitDir), nil), plumbing.HEAD)
	if err != nil || head.Hash().IsZero() {
		return ""
	}
	return head.Hash().String()
}

// head returns the commit that the holder's HEAD stands for, or "".
func (h holder) head(ctx context.Context) (string, error) {
	if !h.linked {
		return headOf(h.gitDir), nil
	}
	commit, err := h.w.call("").with("GIT_DIR="+h.gitDir).run(ctx, "rev-parse", "--verify", "--quiet", "HEAD")
	if isExitOne(err) {
		return "", nil
	}
	return commit, err
}

// commitIn returns the commit that a file such as MERGE_HEAD begins with, or "".
func (h holder) commitIn(name string) string {
	id, _, _ := strings.Cut(readText(h.gitDir, name), "\n")
	if !IsHash(id) {
		return ""
	}
	return id
}

// call returns a call that reads the holder's index, with loop's settings.
func (h holder) call(stdin string) call {
	return h.w.call(stdin).with("GIT_INDEX_FILE="+filepath.Join(h.gitDir, "index"), borrowing(h.gitDir))
}

// borrowing returns the variable with which a call can read the objects of another git folder too.
func borrowing(gitDir string) string {
	return "GIT_ALTERNATE_OBJECT_DIRECTORIES=" + strconv.Quote(filepath.Join(gitDir, "objects"))
}

// A holderIndex is what the holder's index says beyond the files.
type holderIndex struct {
	tracked  map[string]bool // It is nil if the index says nothing.
	hidden   []string        // These files are missing only because the checkout is sparse.
	unmerged []string
}

// index reads the holder's index, unless that is still the copy that was lent, or belongs to a repository that was made anew.
func (h holder) index(ctx context.Context) (holderIndex, error) {
	if h.isReinitialized() || !h.hasOwnIndex() {
		return holderIndex{}, nil
	}
	index := holderIndex{tracked: map[string]bool{}}
	if plain := h.plainIndex(); plain != nil {
		for _, path := range plain.names {
			index.tracked[path] = true
		}
		return index, nil
	}
	out, err := h.call("").raw(ctx, "ls-files", "-z", "-t", "--cached")
	if isGitFailure(err) {
		return holderIndex{}, nil
	}
	if err != nil {
		return holderIndex{}, err
	}
	for _, entry := range splitNul(out) {
		tag, path, _ := strings.Cut(entry, " ")
		index.tracked[path] = true
		switch tag {
		case "S":
			if _, err := os.Lstat(filepath.Join(h.w.Dir, path)); err != nil {
				index.hidden = append(index.hidden, path)
			}
		case "M":
			index.unmerged = append(index.unmerged, path)
		}
	}
	index.unmerged = slices.Compact(index.unmerged)
	return index, nil
}

// plainIndex returns the holder's index, or nil if only git can read that.
func (h holder) plainIndex() *plainIndex { return readIndexAt(h.w, filepath.Join(h.gitDir, "index")) }

// isReinitialized reports whether the repository is not the one that was lent, as after "rm -rf .git; git init".
func (h holder) isReinitialized() bool { return !h.linked && !exists(alternatesFile(h.gitDir)) }

// hasOwnIndex reports whether the holder's index exists, and is no longer the copy that was lent.
func (h holder) hasOwnIndex() bool {
	file := filepath.Join(h.gitDir, "index")
	return exists(file) && !isCopy(file, h.w.index())
}

// isCopy reports whether two files have the same time and size, and are not one and the same.
func isCopy(file, original string) bool {
	a, errFile := os.Stat(file)
	b, errOriginal := os.Stat(original)
	if errFile != nil || errOriginal != nil {
		return false
	}
	return a.ModTime().Equal(b.ModTime()) && a.Size() == b.Size() && !os.SameFile(a, b)
}

// restoreSparseFiles writes the files that a sparse checkout hides, so that they do not pass for deleted.
func (h holder) restoreSparseFiles(ctx context.Context, hidden []string) error {
	if len(hidden) == 0 {
		return nil
	}
	_, err := h.call(strings.Join(hidden, "\x00")+"\x00").run(ctx, "checkout-index", "--ignore-skip-worktree-bits", "-z", "--stdin")
	if isGitFailure(err) { // Something else is in a file's place.
		return nil
	}
	return err
}
