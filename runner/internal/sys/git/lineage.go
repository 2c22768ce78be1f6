package git

import (
	"context"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing/object"
)

// A lineage tells the commits that a holder has made from those that it has only moved to.
type lineage struct {
	holder
	given   string
	log     []headMove
	theirs  *objects        // the holder's store
	own     map[string]bool // the commits that are known to be the holder's
	fetched []string
}

// ownName is that of the holder's commits which were copied to the user's store, and would pass for the user's there.
const ownName = "own-commits"

func (h holder) lineage(given string, log []headMove) *lineage {
	l := &lineage{holder: h, given: given, log: log, theirs: &objects{folder: h.gitDir}, own: map[string]bool{}}
	if h.linked {
		l.theirs = h.w.objects
	}
	h.w.Recall(ownName, &l.own)
	for _, move := range log {
		if move.madeHere {
			l.own[move.to] = true
		}
	}
	for _, line := range lines(filepath.Join(h.gitDir, "FETCH_HEAD")) {
		id, _, _ := strings.Cut(line, "\t")
		l.fetched = append(l.fetched, id)
	}
	return l
}

// A descent is how a commit comes from the user's history.
type descent struct {
	own   []string // the holder's commits, newest first
	bases []string // the other commits on which those were made; none if the history does not say
}

// descent follows a commit through the holder's own. An amended commit follows the one that it replaces, whose files it began with.
func (l *lineage) descent(tip string) (d descent) {
	seen := map[string]bool{}
	for queue := []string{tip}; len(queue) > 0; queue = queue[1:] {
		id := queue[0]
		if seen[id] {
			continue
		}
		seen[id] = true
		users := l.w.objects.commit(id)
		commit := users
		if commit == nil {
			commit = l.theirs.commit(id)
		}
		switch {
		case commit == nil: // the history is damaged, and says nothing
		case id == l.given, !l.own[id] && (users != nil || slices.Contains(l.fetched, id)):
			d.bases = append(d.bases, id)
		case l.amended(id) != "":
			d.own = append(d.own, id)
			queue = append(queue, l.amended(id))
		default:
			d.own = append(d.own, id)
			queue = append(queue, l.sources(commit)...)
		}
	}
	return d
}

// sources returns the commits from whose files the holder made one of its own. Besides its
// parents, those are the commit that an orphan branch was started at, and one that was squashed.
func (l *lineage) sources(commit *object.Commit) (ids []string) {
	for _, parent := range commit.ParentHashes {
		ids = append(ids, parent.String())
	}
	made := l.lastMove(func(m headMove) bool { return m.madeHere && m.to == commit.Hash.String() })
	if len(ids) == 0 && made != nil && made.from != "" {
		ids = append(ids, made.from)
	}
	picked := made != nil && made.action == "cherry-pick" // its message tells of someone else's merge
	if squashed := squashedIn(commit.Message); squashed != "" && !picked {
		ids = append(ids, squashed)
	}
	return ids
}

// amended returns the commit that one was made from with "git commit --amend", or "".
func (l *lineage) amended(id string) string {
	for _, move := range l.log {
		if move.to == id && move.from != id && move.action == "commit (amend)" {
			return move.from
		}
	}
	return ""
}

// onLine reports whether a commit is the given one, or has only the holder's own on top of that. It is also true of one whose origin is unknown.
func (l *lineage) onLine(id string) bool {
	return !slices.ContainsFunc(l.descent(id).bases, func(base string) bool { return base != l.given })
}

// lastMove returns the latest move of HEAD that passes a test, or nil.
func (l *lineage) lastMove(test func(headMove) bool) *headMove {
	for _, move := range slices.Backward(l.log) {
		if test(move) {
			return &move
		}
	}
	return nil
}

// fetch copies commits of the holder's to the user's store, where they can be merged. No ref there points at them.
func (l *lineage) fetch(ctx context.Context, commits ...string) error {
	var missing []string
	for _, id := range commits {
		if id == "" || l.w.objects.commit(id) != nil {
			continue
		}
		missing = append(missing, id)
		for _, own := range l.descent(id).own {
			l.own[own] = true
		}
	}
	if len(missing) == 0 {
		return nil
	}
	if err := l.w.Remember(ownName, l.own); err != nil {
		return err
	}
	wanted := l.w.call(strings.Join(missing, "\n") + "\n^" + l.given + "\n")
	pack, err := wanted.with(borrowing(l.gitDir)).raw(ctx, "pack-objects", "--revs", "--stdout", "--quiet")
	if err != nil {
		return err
	}
	_, err = l.w.call(pack).run(ctx, "unpack-objects", "-q")
	return err
}
