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
	linked bool // to the user's repository, which then has the holder's commits too
}

func (w Worktree) holder() holder {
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
	if saysNo(err) {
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

// call is for reading the holder's index, with loop's settings.
func (h holder) call(stdin string) call {
	return h.w.call(stdin).with("GIT_INDEX_FILE="+filepath.Join(h.gitDir, "index"), borrowing(h.gitDir))
}

// borrowing returns the variable with which a call can read the objects of another git folder too.
func borrowing(gitDir string) string {
	return "GIT_ALTERNATE_OBJECT_DIRECTORIES=" + strconv.Quote(filepath.Join(gitDir, "objects"))
}

// A holderIndex is what the holder's index says beyond the files.
type holderIndex struct {
	tracked  map[string]bool // nil if it says nothing
	hidden   []string        // files that are missing only because the checkout is sparse
	unmerged []string
}

// index reads the holder's, unless that is still the copy that was lent, or belongs to a repository that was made anew.
func (h holder) index(ctx context.Context) (holderIndex, error) {
	if h.isMadeAnew() || !h.hasOwnIndex() {
		return holderIndex{}, nil
	}
	out, err := h.call("").raw(ctx, "ls-files", "-z", "-t", "--cached")
	if isRefusal(err) {
		return holderIndex{}, nil
	} else if err != nil {
		return holderIndex{}, err
	}
	index := holderIndex{tracked: map[string]bool{}}
	for _, entry := range fields(out) {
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

// isMadeAnew reports whether the repository is not the one that was lent, as after "rm -rf .git; git init".
func (h holder) isMadeAnew() bool { return !h.linked && !exists(alternatesFile(h.gitDir)) }

// hasOwnIndex is false if the holder's index is gone, or is still the copy that was lent.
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

// reveal writes the files that a sparse checkout hides, so that they do not pass for deleted.
func (h holder) reveal(ctx context.Context, hidden []string) error {
	if len(hidden) == 0 {
		return nil
	}
	_, err := h.call(strings.Join(hidden, "\x00")+"\x00").run(ctx, "checkout-index", "--ignore-skip-worktree-bits", "-z", "--stdin")
	if isRefusal(err) { // something else is in a file's place
		return nil
	}
	return err
}

// A headMove is one line of the log of the holder's HEAD.
type headMove struct {
	from, to string // from is "" at the start of a repository that was made anew
	action   string // such as "checkout", "commit (amend)" or "rebase (pick)"
	madeHere bool   // the commit that it went to is new
}

// moves returns how HEAD has moved since it was at a commit, and reports whether there is a log of that.
func (h holder) moves(since string) (moves []headMove, logged bool) {
	last := since
	if h.isMadeAnew() {
		last = ""
	}
	for _, line := range lines(filepath.Join(h.gitDir, "logs", "HEAD")) {
		head, message, _ := strings.Cut(line, "\t")
		ids := strings.Fields(head)
		if len(ids) < 2 || plumbing.NewHash(ids[1]).IsZero() {
			continue
		}
		from := ids[0]
		if plumbing.NewHash(from).IsZero() { // git logs no move to an unborn branch
			from = last
		}
		last = ids[1]
		action, outcome, _ := strings.Cut(message, ": ")
		moves = append(moves, headMove{from: from, to: last, action: action, madeHere: makesCommit(action, outcome)})
	}
	logged = len(moves) > 0
	if h.linked { // its log goes back to before this holder
		moves = moves[slices.IndexFunc(moves, func(m headMove) bool { return m.to == since })+1:]
	}
	return moves, logged
}

func makesCommit(action, outcome string) bool {
	verb, _, _ := strings.Cut(action, " ")
	_, step, _ := strings.Cut(action, " (")
	switch {
	case verb == "commit":
		return true
	case slices.Contains([]string{"", "checkout", "reset", "Branch"}, verb):
		return false
	case slices.Contains([]string{"start)", "finish)", "abort)", "reset)"}, step):
		return false
	}
	return !strings.HasPrefix(strings.ToLower(outcome), "fast-forward")
}

// An operation is a merge, a rebase or the like that the holder has begun and not finished.
type operation struct {
	name      string // "" if there is none
	merged    string // the commit that is being merged
	picked    string // the commit whose change is being applied
	reverses  bool   // that change is applied backwards
	origin    string // where HEAD was before a rebase
	autostash string // a commit with the files as they were before it began
}

func (h holder) operation() operation {
	for _, folder := range []string{"rebase-merge", "rebase-apply"} {
		if origin := h.commitIn(folder + "/orig-head"); origin != "" {
			return operation{name: "rebase", picked: h.commitIn("REBASE_HEAD"), origin: origin, autostash: h.commitIn(folder + "/autostash")}
		}
	}
	if merged := h.commitIn("MERGE_HEAD"); merged != "" {
		return operation{name: "merge", merged: merged, autostash: h.commitIn("MERGE_AUTOSTASH")}
	}
	if picked := h.commitIn("CHERRY_PICK_HEAD"); picked != "" {
		return operation{name: "cherry-pick", picked: picked}
	}
	if picked := h.commitIn("REVERT_HEAD"); picked != "" {
		return operation{name: "revert", picked: picked, reverses: true}
	}
	if merged := squashedIn(readText(h.gitDir, "SQUASH_MSG")); merged != "" {
		return operation{name: "merge", merged: merged}
	}
	return operation{}
}

// squashedIn returns the commit that "git merge --squash" has merged, if a message has the text that git then proposes, or else "".
func squashedIn(message string) string {
	_, commits, _ := strings.Cut(message, "Squashed commit of the following:\n\ncommit ")
	if words := strings.Fields(commits); len(words) > 0 && IsHash(words[0]) {
		return words[0]
	}
	return ""
}
