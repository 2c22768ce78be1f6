package git

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"
)

// A headMove is one line of the log of the holder's HEAD.
type headMove struct {
	from, to string // In a repository that was made anew, the first move is from "".
	action   string // Examples are "checkout", "commit (amend)" or "rebase (pick)"
	madeHere bool   // The move has made the commit that it went to.
}

// moves returns how HEAD has moved since it was at a commit, and reports whether there is a log of that.
func (h holder) moves(since string) (moves []headMove, logged bool) {
	last := since
	if h.isReinitialized() {
		last = ""
	}
	for _, line := range readLines(filepath.Join(h.gitDir, "logs", "HEAD")) {
		head, message, _ := strings.Cut(line, "\t")
		ids := strings.Fields(head)
		if len(ids) < 2 || plumbing.NewHash(ids[1]).IsZero() {
			continue
		}
		from := ids[0]
		if plumbing.NewHash(from).IsZero() { // Git logs no move to an unborn branch.
			from = last
		}
		last = ids[1]
		action, outcome, _ := strings.Cut(message, ": ")
		moves = append(moves, headMove{from: from, to: last, action: action, madeHere: makesCommit(action, outcome)})
	}
	logged = len(moves) > 0
	if h.linked { // Its log goes back to before this holder.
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
	name      string // It is empty if nothing is under way.
	merged    string // This commit is being merged.
	picked    string // This commit's change is being applied.
	reverses  bool   // The picked change is applied backwards.
	origin    string // HEAD was here before a rebase.
	autostash string // This commit has the files as they were before the operation.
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
